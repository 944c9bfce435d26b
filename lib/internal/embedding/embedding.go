// Package embedding holds the matrix U in which the weights meet a decoder: a
// weighting estimates θ = Σ α_i U_i, and the decoder needs nothing else.
package embedding

import (
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

// An Embedding has one row for each training row or part. It is given lazily,
// because it can be far larger than the labels and is often sparse.
type Embedding struct {
	Rows, Width int

	// Add does theta += weight·U_i. It is safe for concurrent use.
	Add func(theta []float64, weight float64, i int)

	Identity bool // θ is α itself
	Groups   bool // each row is a unit vector
}

// New returns the embedding whose rows add gives.
func New(rows, width int, add func(theta []float64, weight float64, i int)) *Embedding {
	return &Embedding{Rows: rows, Width: width, Add: add}
}

// Identity serves a decoder that takes the n weights as they are.
func Identity(n int) *Embedding {
	return &Embedding{Rows: n, Width: n, Identity: true,
		Add: func(theta []float64, weight float64, i int) { theta[i] += weight }}
}

// Groups sums the weights of each of the given number of groups.
func Groups(group []int, groups int) *Embedding {
	return &Embedding{Rows: len(group), Width: groups, Groups: true,
		Add: func(theta []float64, weight float64, i int) { theta[group[i]] += weight }}
}

// Dense has the given rows, which must be of one length.
func Dense(rows [][]float64) *Embedding {
	return &Embedding{Rows: len(rows), Width: len(rows[0]),
		Add: func(theta []float64, weight float64, i int) {
			for j, v := range rows[i] {
				theta[j] += weight * v
			}
		}}
}

// Sum returns θ = Σ alpha[i]·U_i.
func (u *Embedding) Sum(alpha []float64) []float64 {
	theta := make([]float64, u.Width)
	u.SumInto(theta, alpha)
	return theta
}

// SumInto adds Σ alpha[i]·U_i to theta.
func (u *Embedding) SumInto(theta, alpha []float64) {
	for i, a := range alpha {
		if a != 0 {
			u.Add(theta, a, i)
		}
	}
}

// Block returns rows from to to of U.
func (u *Embedding) Block(from, to int) linalg.Matrix {
	b := linalg.New(to-from, u.Width)
	for i := from; i < to; i++ {
		u.Add(b.Row(i-from), 1, i)
	}
	return b
}

// Scaled returns the embedding with each row multiplied by its factor.
func (u *Embedding) Scaled(factors []float64) *Embedding {
	return &Embedding{Rows: u.Rows, Width: u.Width,
		Add: func(theta []float64, weight float64, i int) { u.Add(theta, weight*factors[i], i) }}
}

// AsRows returns U, as sparse rows if most of it is 0.
func (u *Embedding) AsRows() rows.Rows {
	const sample = 256
	if rows.Density(rows.Dense(u.Block(0, min(u.Rows, sample)).ToRows())) > 0.5 {
		return rows.Dense(u.Block(0, u.Rows).ToRows())
	}
	sparse, row := rows.Sparse{Columns: u.Width, Rows: make([]rows.Row, u.Rows)}, make([]float64, u.Width)
	for i := range sparse.Rows {
		clear(row)
		u.Add(row, 1, i)
		sparse.Rows[i] = rows.Row{Value: row}.Compact()
	}
	return sparse
}

// Range returns rows from to to of U, lazily.
func (u *Embedding) Range(from, to int) *Embedding {
	return New(to-from, u.Width, func(theta []float64, weight float64, i int) { u.Add(theta, weight, from+i) })
}
