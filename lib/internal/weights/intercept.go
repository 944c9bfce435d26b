package weights

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
)

func init() { register("intercept", Intercept{}, loadIntercept) }

// Intercept gives a weighting a constant term that is not penalised:
//
//	α′(x) = α(x) + (1 − Σ α_i(x))·v
//
// For ridge regression the constant is vᵀU with v ∝ (K + nλI)⁻¹1, and that is in
// proportion to the residuals of a regression on ones, which any weigher can give.
type Intercept struct{ Of Weighting }

// WithIntercept returns the weighting with one intercept.
func (w Weighting) WithIntercept() Weighting {
	if _, has := w.Spec.(Intercept); has || w.Spec == nil {
		return w
	}
	return Weighting{Spec: Intercept{Weighting{Spec: w.Spec}}, Err: w.Err}
}

func (s Intercept) String() string               { return s.Of.String() + " with an intercept" }
func (s Intercept) Check() error                 { return s.Of.Check() }
func (s Intercept) CheckSize(n, width int) error { return s.Of.CheckSize(n, width) }

func (s Intercept) Fit(ctx context.Context, p Problem) (Weigher, error) {
	p.Intercept = true
	inner, err := s.Of.Fit(ctx, p)
	if err != nil || inner.Describe().SumsToOne {
		return inner, err
	}
	return withIntercept(ctx, inner, p.X)
}

type interceptWeights struct {
	Weigher
	total Regression // Σ α_i(x)
	rest  []float64  // 1 − Σ α_i at each training row
	v     []float64
}

func withIntercept(ctx context.Context, inner Weigher, x rows.Rows) (Weigher, error) {
	n := x.Len()
	total, err := inner.Regress(ctx, embedding.Groups(make([]int, n), 1))
	if err != nil {
		return nil, err
	}
	sums, err := total.everywhere(ctx, x, 1)
	if err != nil {
		return nil, err
	}
	w := &interceptWeights{Weigher: inner, total: total, rest: sums.Data, v: equalWeights(n)}
	for i, sum := range w.rest {
		w.rest[i] = 1 - sum
	}
	if sum := floats.Sum(w.rest); sum > leastResidual*float64(n) && !inner.Describe().ForOneLoss {
		floats.ScaleTo(w.v, 1/sum, w.rest)
	}
	return w, nil
}

// Residuals whose mean is below leastResidual are rounding error, and leave nothing for the constant to do.
const leastResidual = 1e-12

func equalWeights(n int) []float64 { return slices.Repeat([]float64{1 / float64(n)}, n) }

func (w *interceptWeights) Alpha(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
	alpha, err := w.Weigher.Alpha(ctx, x)
	for i := 0; i < alpha.Rows && err == nil; i++ {
		linalg.Axpy(1-floats.Sum(alpha.Row(i)), w.v, alpha.Row(i))
	}
	return alpha, err
}

func (w *interceptWeights) Regress(ctx context.Context, u *embedding.Embedding) (Regression, error) {
	inner, err := w.Weigher.Regress(ctx, u)
	constant := u.Sum(w.v)
	return func(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
		theta, err := inner(ctx, x)
		if err != nil {
			return theta, err
		}
		sums, err := w.total(ctx, x)
		for i := 0; i < theta.Rows && err == nil; i++ {
			linalg.Axpy(1-sums.At(i, 0), constant, theta.Row(i))
		}
		return theta, err
	}, err
}

func (w *interceptWeights) leverages(ctx context.Context, x rows.Rows) ([]float64, error) {
	own, err := leverages(ctx, w.Weigher, x)
	for i := range own {
		own[i] += w.rest[i] * w.v[i]
	}
	return own, err
}

func (w *interceptWeights) Describe() Description {
	d := w.Weigher.Describe()
	d.Linear, d.SumsToOne = false, true
	return d
}

func (w *interceptWeights) Save() (spec.Record, error) {
	inner, err := w.Weigher.Save()
	if err != nil {
		return spec.Record{}, err
	}
	return spec.Pack("intercept", inner)
}

func loadIntercept(ctx context.Context, state spec.Record, x rows.Rows) (Weigher, error) {
	var saved spec.Record
	if err := state.Unpack(&saved); err != nil {
		return nil, err
	}
	inner, err := Load(ctx, saved, x)
	if err != nil {
		return nil, err
	}
	return withIntercept(ctx, inner, x)
}
