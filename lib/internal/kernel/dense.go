package kernel

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

// A finisher turns a run of inner products or distances into kernel values, in
// place. It is called while they are still in the cache. Nil leaves them alone.
type finisher func(values []float64)

// blockCols is the width of the tile that is computed and then finished.
const blockCols = 240

// finish applies f to columns [lo, hi) of row i, as far as they are needed.
func (f finisher) finish(b block, i, lo, hi int) {
	if hi = min(hi, b.cols(i)); f != nil && lo < hi {
		f(b.out.Row(i)[lo:hi])
	}
}

// zeroDiagonal makes each row's distance from itself exact, within columns [lo, hi).
func (b block) zeroDiagonal(i, lo, hi int) {
	if own := b.cols(i) - 1; b.gram && lo <= own && own < hi {
		b.out.Set(i, own, 0)
	}
}

// products computes inner products with the rows.
func products(x rows.Rows, f finisher) filler {
	if index := sparseIndex(x); index != nil {
		return index.products(f)
	}
	basis := linalg.FromRows(rows.Expand(x))
	return func(ctx context.Context, b block) error {
		x := linalg.Borrow(b.x.Len(), basis.Cols)
		defer linalg.Return(x)
		for i, row := range rows.Expand(b.x) {
			copy(x.Row(i), row)
		}
		return multiply(ctx, b, x, basis, func(i, lo, hi int) { f.finish(b, i, lo, hi) })
	}
}

// multiply sets b.out to x·basisᵀ, a tile at a time, and calls then on each row of each tile.
func multiply(ctx context.Context, b block, x, basis linalg.Matrix, then func(i, lo, hi int)) error {
	for lo := 0; lo < b.out.Cols; lo += blockCols {
		hi := min(lo+blockCols, b.out.Cols)
		tile := b.out.Slice(0, x.Rows, lo, hi)
		if err := linalg.Gemm(ctx, linalg.NoTrans, linalg.Trans, 1, x, basis.RowSlice(lo, hi), 0, tile); err != nil {
			return err
		}
		for i := range x.Rows {
			then(i, lo, hi)
		}
	}
	return nil
}

// maxExpanded is the most numbers that sparse rows are expanded to, for the sake of centring them.
const maxExpanded = 1 << 25

// distances computes squared Euclidean distances to the rows for Gaussian, and
// L1 distances for Laplacian.
// Errors in them matter as they do in exp(−γd).
func distances(kind Kind, gamma float64, x rows.Rows, f finisher) filler {
	index := sparseIndex(x)
	switch sparse := index != nil && (index.nearOrigin() || rows.IsSparse(x) && x.Len()*x.Width() > maxExpanded); {
	case sparse && kind == Laplacian:
		return index.manhattan(gamma, f)
	case sparse:
		return index.squaredDistances(gamma, f)
	case kind == Laplacian:
		return manhattan(rows.Expand(x), f)
	}
	return squaredDistances(gamma, rows.Expand(x), f)
}

// squaredDistances takes ‖x − y‖² as the inner product of (−2x, ‖x‖², 1) and
// (y, 1, ‖y‖²). Both are first centred, or features such as timestamps would
// lose every digit of their differences.
func squaredDistances(gamma float64, train [][]float64, f finisher) filler {
	d := len(train[0])
	center := make([]float64, d)
	for _, row := range train {
		linalg.Axpy(1/float64(len(train)), row, center)
	}
	basis, norms := linalg.New(len(train), d+2), make([]float64, len(train))
	for j, row := range train {
		y := basis.Row(j)
		floats.SubTo(y[:d], row, center)
		norms[j] = linalg.Dot(y[:d], y[:d])
		y[d], y[d+1] = 1, norms[j]
	}
	r := newRemeasurer(gamma, norms)
	return func(ctx context.Context, b block) error {
		inputs := linalg.Borrow(b.x.Len(), d+2)
		defer linalg.Return(inputs)
		dense := rows.Expand(b.x)
		for i, row := range dense {
			x := inputs.Row(i)
			floats.SubTo(x[:d], row, center)
			x[d], x[d+1] = linalg.Dot(x[:d], x[:d]), 1
			floats.Scale(-2, x[:d])
		}
		return multiply(ctx, b, inputs, basis, func(i, lo, hi int) {
			r.correct(b, i, lo, hi, inputs.At(i, d), func(j int) float64 { return linalg.SquaredDistance(dense[i], train[j]) })
			b.zeroDiagonal(i, lo, hi)
			f.finish(b, i, lo, hi)
		})
	}
}

func manhattan(train [][]float64, f finisher) filler {
	basis := linalg.FromRows(train)
	step := max(1<<14/basis.Cols/16, 1) * 16 // rows that stay in the second-level cache
	return func(ctx context.Context, b block) error {
		inputs := rows.Expand(b.x)
		for lo := 0; lo < b.out.Cols && ctx.Err() == nil; lo += step {
			hi := min(lo+step, b.out.Cols)
			for i, x := range inputs {
				linalg.Manhattan(b.out.Row(i)[lo:hi], basis.RowSlice(lo, hi), x)
				f.finish(b, i, lo, hi)
			}
		}
		return ctx.Err()
	}
}
