package linear

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

const (
	dualTolerance = 0.01
	batchRows     = 32
	maxPasses     = 1000

	// The intercept moves as the weight of a constant feature would, whose square
	// is this share of the mean ‖x‖².
	constantShare = 0.1
)

// A dual writes W = Σ_i x_iᵀ a_i. At the minimum Σ a_i = 0, and every residual
//
//	r_i = u_i − ∇A(f(x_i)) − penalty·a_i
//
// is 0. A pass solves r_i = 0 for a_i, a row at a time in random order. The
// intercept is the multiplier of Σ a_i = 0 in an augmented Lagrangian.
//
// Fetching W from memory takes most of the time, so it is kept in single precision.
type dual struct {
	*panel
	w      [][]linalg.Line // a table for each linalg.LineWidth columns
	a      []float32       // row-major
	sum    []float64       // Σ a_i
	order  []int32
	random *rand.Rand
	sink   float32 // keeps the compiler from dropping the loads of fetch
}

func newDual(p *panel) *dual {
	n := p.x.Len()
	d := &dual{panel: p, a: make([]float32, n*p.width()), sum: make([]float64, p.width()),
		order: upTo(n), random: rand.New(rand.NewPCG(1, 1))}
	for c := 0; c < p.width(); c += linalg.LineWidth {
		d.w = append(d.w, make([]linalg.Line, p.x.Width()))
	}
	return d
}

// solve makes passes until Σ‖r_i‖² is small beside Σ‖penalty·a_i‖² + penalty·‖W‖².
// For ridge these are twice the duality gap, and about twice the objective.
func (d *dual) solve(ctx context.Context, penalty, tolerance float64) bool {
	r, constant := newRowProblem(d.link, penalty, d.width()), constantShare*d.scale
	batch := make([]example, 0, batchRows)
	for range maxPasses {
		floats.AddScaled(d.bias, constant, d.sum)
		d.random.Shuffle(len(d.order), func(i, j int) { d.order[i], d.order[j] = d.order[j], d.order[i] })
		var residuals, size float64
		for indices := range slices.Chunk(d.order, batchRows) {
			if ctx.Err() != nil {
				return false
			}
			for _, e := range d.fetch(batch, indices) {
				d.targets(r.u, e.u)
				d.scores(r.f, e.x)
				for c, a := range e.a {
					r.a[c] = float64(a)
				}
				size += floats.Dot(r.a, r.f) - floats.Dot(r.a, d.bias)
				residuals += r.solve(e.squares + constant)
				d.move(e.x, r.step)
				for c, step := range r.step {
					a := r.a[c] + step
					e.a[c], size = float32(a), size+penalty*a*a
					d.sum[c] += step
					d.bias[c] += constant * step
				}
			}
		}
		if residuals <= tolerance*penalty*size+1e-20 {
			return true
		}
	}
	return false
}

// An example is all that a step reads of one row.
type example struct {
	x, u    rows.Row
	a       []float32
	squares float64
}

// fetch returns the given rows, and reads a number from each of their cache
// lines. The processor then waits for all those lines at once, instead of in turn.
func (d *dual) fetch(batch []example, indices []int32) []example {
	m := d.width()
	for _, i := range indices {
		batch = append(batch, example{d.x.At(int(i)), d.u.At(int(i)), d.a[int(i)*m:][:m], d.squares[i]})
	}
	sink := d.sink
	for i := range batch {
		e := &batch[i]
		sink += e.a[0] + e.a[m-1] + touch(e.u) + touch(e.x)
	}
	d.sink = sink
	return batch
}

func touch(r rows.Row) float32 {
	var sum uint64
	for k := 0; k < min(len(r.Value), 128); k += 8 {
		sum += math.Float64bits(r.Value[k]) + uint64(r.Column(k))
	}
	return float32(sum & 1)
}

func (d *dual) scores(f []float64, x rows.Row) {
	var sum linalg.Line
	for t, table := range d.w {
		linalg.GatherLines(&sum, table, d.indices(x), x.Value)
		from := t * linalg.LineWidth
		for c, bias := range d.bias[from:min(from+linalg.LineWidth, len(f))] {
			f[from+c] = bias + float64(sum[c])
		}
	}
}

// move adds xᵀ·step to W.
func (d *dual) move(x rows.Row, step []float64) {
	for t, table := range d.w {
		var line linalg.Line
		for c, v := range step[t*linalg.LineWidth : min((t+1)*linalg.LineWidth, len(step))] {
			line[c] = float32(v)
		}
		linalg.ScatterLines(&line, table, d.indices(x), x.Value)
	}
}

func (d *dual) copyTo(w linalg.Matrix) {
	for j := range w.Rows {
		row := w.Row(j)
		for c := range row {
			row[c] = float64(d.w[c/linalg.LineWidth][j][c%linalg.LineWidth])
		}
	}
}

func upTo(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}
