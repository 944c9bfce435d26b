package weights

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/linear"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
)

func init() { register("linear ridge", LinearRidge{}, refit) }

// LinearRidge is ridge regression on the features, with an intercept that is not
// penalised. With the mean row x̄ taken from every row of X,
//
//	α(x) = 1/n + (XXᵀ + nλI)⁻¹ X (x − x̄)
//
// It is solved iteratively, in memory that follows the non-zeros.
type LinearRidge struct{ Lambda float64 }

func (s LinearRidge) String() string { return fmt.Sprintf("linear ridge(λ = %.4g)", s.Lambda) }
func (s LinearRidge) Check() error   { return kernel.Positive("λ", s.Lambda) }

func (s LinearRidge) Fit(ctx context.Context, p Problem) (Weigher, error) {
	r := &linearRidge{LinearRidge: s, x: p.X}
	if p.U == nil || p.U.Identity || !r.CheaperToRegress(p.U.Width, 1) {
		return r, nil
	}
	var err error
	r.first = p.U
	r.model, err = r.solve(ctx, p.U.AsRows(), thetaTolerance)
	return r, err
}

// These are fractions of the objective, so about the squares of the relative errors.
const (
	thetaTolerance = 1e-8
	alphaTolerance = 1e-12
)

type linearRidge struct {
	LinearRidge
	x     rows.Rows
	first *embedding.Embedding // the one that was regressed on during the fit, or nil
	model linear.Model         // of first
}

func (r *linearRidge) penalty() float64 { return float64(r.x.Len()) * r.Lambda }

func (r *linearRidge) solve(ctx context.Context, u rows.Rows, tolerance float64) (linear.Model, error) {
	m, err := linear.Fit(ctx, r.x, u, linear.Settings{Penalty: r.penalty(), Tolerance: tolerance})
	if err == nil && !m.Converged {
		progress.Warn(ctx, "%v did not converge: use a larger λ, or features on one scale", r)
	}
	return m, err
}

// Alpha regresses the products X(x − x̄). The residuals of that fit are nλ(α − 1/n).
func (r *linearRidge) Alpha(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
	n := r.x.Len()
	mean, centred := make([]float64, r.x.Width()), make([]float64, r.x.Width())
	for i := range n {
		r.x.At(i).AddTo(mean, 1/float64(n))
	}
	products := linalg.New(n, x.Len())
	err := linalg.For(linalg.Serial(ctx), x.Len(), 1, func(k, _ int) {
		x.At(k).AddTo(floats.ScaleTo(centred, -1, mean), 1)
		for i := range n {
			products.Set(i, k, r.x.At(i).Dot(centred))
		}
	})
	if err != nil {
		return linalg.Matrix{}, err
	}
	m, err := r.solve(ctx, rows.Dense(products.ToRows()), alphaTolerance)
	if err != nil {
		return linalg.Matrix{}, err
	}
	fitted, err := m.EstimateAll(ctx, r.x)
	floats.Sub(products.Data, fitted.Data)
	floats.Scale(1/r.penalty(), products.Data)
	floats.AddConst(1/float64(n), products.Data)
	return products.Transpose(), err
}

// maxLeftOut bounds leverages, which take a solve for each row.
const maxLeftOut = 5000

func (r *linearRidge) leverages(ctx context.Context, x rows.Rows) ([]float64, error) {
	if x.Len() > maxLeftOut {
		return nil, fmt.Errorf("%v can leave out each of at most %d rows, and there are %d: use sp.Nystrom", r, maxLeftOut, x.Len())
	}
	return diagonalOfAlpha(ctx, r, x)
}

func (r *linearRidge) CheaperToRegress(width, inputs int) bool {
	return width <= max(inputs, 4*maxCoefficients/max(r.x.Width(), 1))
}

func (r *linearRidge) Regress(ctx context.Context, u *embedding.Embedding) (Regression, error) {
	if u == r.first {
		return r.model.EstimateAll, nil
	}
	m, err := r.solve(ctx, u.AsRows(), thetaTolerance)
	return m.EstimateAll, err
}

func (r *linearRidge) Describe() Description {
	return Description{SumsToOne: true, Facts: []result.Fact{
		{Name: "λ", Value: fmt.Sprintf("%.4g", r.Lambda)}, {Name: "solver", Value: "iterative, with an intercept"},
	}}
}

func (r *linearRidge) Save() (spec.Record, error) { return specs.Pack(r.LinearRidge) }
