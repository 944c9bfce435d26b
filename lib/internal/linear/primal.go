package linear

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/rows"
)

const (
	primalTolerance = 2e-6
	maxIterations   = 500

	// The rows are summed in at most so many chunks, whatever the number of cores.
	maxChunks      = 16
	leastChunkRows = 1024
)

// precondition sets factor to L, where LLᵀ is the Hessian of the objective if A
// has its typical curvature at every row. For ridge that is exact.
func (s *solver) precondition(ctx context.Context, penalty float64) error {
	if s.factor.Rows == 0 {
		s.factor = linalg.New(s.gram.Rows, s.gram.Cols)
	}
	floats.ScaleTo(s.factor.Data, s.link.curvature(), s.gram.Data)
	for j := range s.factor.Rows - 1 {
		s.factor.Set(j, j, s.factor.At(j, j)*(1+1e-10)+penalty) // positive definite in spite of rounding
	}
	return linalg.Cholesky(ctx, s.factor)
}

// A primal descends by L-BFGS in v, where [W; b] = start + L⁻ᵀv. In v the Hessian
// is near the identity, so the objective is about ‖gradient‖²/2 above its minimum.
type primal struct {
	*panel
	w []float64 // row-major, and its last row is the panel's bias
}

func newPrimal(p *panel) *primal {
	w := append(make([]float64, p.x.Width()*p.width()), p.bias...)
	p.bias = w[len(w)-p.width():]
	return &primal{p, w}
}

func (p *primal) scores(f []float64, x rows.Row) {
	copy(f, p.bias)
	gather(f, p.w, x)
}

func (p *primal) copyTo(w linalg.Matrix) { w.CopyFrom(linalg.View(w.Rows, w.Cols, p.w)) }

func (p *primal) solve(ctx context.Context, penalty, tolerance float64) bool {
	start, size := slices.Clone(p.w), len(p.w)
	chunks := linalg.New(min(max(p.x.Len()/leastChunkRows, 1), maxChunks), size+1)
	// The solves fail only if ctx is cancelled.
	solve := func(op linalg.Op, v []float64) {
		_ = linalg.SolveLeft(ctx, op, p.factor, linalg.View(p.factor.Rows, p.width(), v))
	}
	moveTo := func(v []float64) {
		copy(p.w, v)
		solve(linalg.Trans, p.w)
		floats.Add(p.w, start)
	}
	objective := func(v, gradient []float64) float64 {
		moveTo(v)
		value := p.objective(ctx, gradient, chunks, penalty)
		solve(linalg.NoTrans, gradient)
		return value
	}
	d := minimize.NewDescent(objective, make([]float64, size), minimize.Steps{Longest: math.Inf(1), Remembered: 10})
	// The floor is for a minimum of 0, as when the targets are constant.
	floor := max(1e-6*d.Value, 1e-20)
	closed := func() bool {
		return floats.Dot(d.Gradient, d.Gradient) <= 2*tolerance*max(d.Value, floor)
	}
	stuck := false
	for k := 0; k < maxIterations && !stuck && !closed(); k++ {
		stuck, _ = d.Step(ctx, 1e-15*d.Value)
	}
	moveTo(d.X)
	return stuck || closed()
}

// objective returns the objective at w, and sets its gradient. Each row of
// chunks takes the gradient of some rows, and then their loss.
func (p *primal) objective(ctx context.Context, gradient []float64, chunks linalg.Matrix, penalty float64) float64 {
	n, size := p.x.Len(), len(p.w)
	err := linalg.For(ctx, chunks.Rows, 1, func(k, _ int) {
		chunks.Set(k, size, p.sumRows(ctx, chunks.Row(k)[:size], k*n/chunks.Rows, (k+1)*n/chunks.Rows))
	})
	if err != nil {
		return math.NaN()
	}
	weights := p.w[:size-p.width()]
	value := penalty / 2 * floats.Dot(weights, weights)
	clear(gradient)
	floats.ScaleTo(gradient[:len(weights)], penalty, weights)
	for k := range chunks.Rows {
		floats.Add(gradient, chunks.Row(k)[:size])
		value += chunks.At(k, size)
	}
	return value
}

func (p *primal) sumRows(ctx context.Context, gradient []float64, from, to int) (loss float64) {
	m := p.width()
	clear(gradient)
	padded := make([]float64, 3*m+32)[16:] // apart from the cache lines of other goroutines
	f, mean, u := padded[:m], padded[m:2*m], padded[2*m:3*m]
	for i := from; i < to && (i%256 != 0 || ctx.Err() == nil); i++ {
		x := p.x.At(i)
		p.targets(u, p.u.At(i))
		p.scores(f, x)
		p.link.mean(mean, f)
		loss += p.link.loss(f, mean, u)
		floats.Sub(mean, u)
		scatter(gradient, x, mean)
		floats.Add(gradient[len(gradient)-m:], mean)
	}
	return loss
}
