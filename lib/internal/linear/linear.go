// Package linear fits scores f(x) = xW + b to many columns of targets u at once,
// on dense or sparse rows. It minimises
//
//	Σ_i [A(f(x_i)) − u_i·f(x_i)] + (penalty/2)·‖W‖²
//
// where the Link sets the convex function A, and ∇A(f(x)) then estimates E[u | x].
// The penalty is the nλ of ridge regression, and spares the intercept b.
//
// Narrow rows are solved by preconditioned L-BFGS (primal.go), and wide ones by
// coordinate ascent in the dual (dual.go). No result depends on the number of cores.
package linear

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

// Settings are what a fit is given besides its data.
type Settings struct {
	Link    Link
	Penalty float64

	// Tolerance is about how far above its minimum the objective may end, as a
	// fraction. If it is 0, the fit stops once more work would not predict better.
	Tolerance float64
}

// A Model is a fit, as plain data that holds no training row.
type Model struct {
	Link    Link
	Penalty float64
	Weights []float64 // W, with a row for each feature
	Bias    []float64

	// Column c was fitted as (u_c − Low[c]) / Span[c], which is in the link's range.
	Low, Span []float64

	Converged bool
}

// Fit fits the targets u, which have a row for each row of x.
func Fit(ctx context.Context, x, u rows.Rows, set Settings) (Model, error) {
	if !(set.Penalty > 0) || math.IsInf(set.Penalty, 1) {
		return Model{}, fmt.Errorf("the penalty is %v, want a positive number", set.Penalty)
	}
	d, err := newDesign(ctx, x)
	if err != nil {
		return Model{}, err
	}
	s, err := newSolver(d, u, set.Link)
	if err != nil {
		return Model{}, err
	}
	if err := s.solve(ctx, set.Penalty, cmp.Or(set.Tolerance, d.tolerance())); err != nil {
		return Model{}, err
	}
	return s.model(set.Penalty), nil
}

// Outputs returns the number of columns of u.
func (m Model) Outputs() int { return len(m.Bias) }

// Check reports whether a model from a file is whole, and takes so many features.
func (m Model) Check(features int) error {
	outputs := m.Outputs()
	if m.Link < Identity || m.Link > Softmax || outputs == 0 || len(m.Low) != outputs || len(m.Span) != outputs ||
		len(m.Weights)%outputs != 0 || len(m.Weights)/outputs != features ||
		slices.ContainsFunc([][]float64{m.Weights, m.Bias, m.Low, m.Span}, func(v []float64) bool { return !linalg.AllFinite(v) }) {
		return errors.New("the coefficients of the linear model are damaged")
	}
	return nil
}

// Scores sets f to the scores of x.
func (m Model) Scores(f []float64, x rows.Row) {
	copy(f, m.Bias)
	gather(f, m.Weights, x)
}

// Estimate sets dst to the estimate of E[u | x].
func (m Model) Estimate(dst []float64, x rows.Row) {
	m.Scores(dst, x)
	m.Link.estimate(dst, m.Low, m.Span)
}

// EstimateAll returns a row of estimates for each row of x.
func (m Model) EstimateAll(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
	estimates := linalg.New(x.Len(), m.Outputs())
	return estimates, linalg.For(ctx, x.Len(), 64, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			m.Estimate(estimates.Row(i), x.At(i))
		}
	})
}
