package weights

import (
	"context"
	"errors"
	"fmt"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
)

func init() { register("ridge", Ridge{}, refit) }

// Ridge is α(x) = (K + nλI)⁻¹ k_x. Its file leaves out the factor, which is
// usually far larger than the data.
type Ridge struct {
	Kernel kernel.Spec
	Lambda float64
}

func (r Ridge) String() string { return fmt.Sprintf("ridge(%v, λ = %.4g)", r.Kernel, r.Lambda) }

func (r Ridge) Check() error { return errors.Join(r.Kernel.Check(), kernel.Positive("λ", r.Lambda)) }

func (r Ridge) CheckSize(n, width int) error {
	if !primal(r.Kernel, n, width) {
		return checkExactFit(n)
	}
	if err := memory.Check(fmt.Sprintf("a linear fit on %d features", width), float64(width)*float64(width)); err != nil {
		return fmt.Errorf("%w; use sp.LinearRidge(λ) instead", err)
	}
	return nil
}

// primal reports whether ridge regression on n rows is best solved on their features.
func primal(k kernel.Spec, n, width int) bool { return k.Kind == kernel.Linear && width < n }

func (r Ridge) Fit(ctx context.Context, p Problem) (Weigher, error) {
	n := p.X.Len()
	if primal(r.Kernel, n, p.X.Width()) {
		return r.fitPrimal(ctx, p)
	}
	ctx, bar := progress.Start(ctx, "fitting", 2)
	defer bar.Finish()
	basis, err := kernel.NewBasis(r.Kernel, p.X)
	if err != nil {
		return nil, err
	}
	factor, err := linalg.NewStaircase(n, func(step linalg.Matrix) error { return basis.GramInto(ctx, step) })
	if err != nil {
		return nil, err
	}
	bar.Add(1)
	factor.AddDiagonal(float64(n) * r.Lambda)
	if err := factor.Cholesky(ctx); err != nil {
		return nil, ExplainFactorization(err, r.Lambda)
	}
	bar.Add(1)
	return &dualRidge{r, basis, factor}, nil
}

func (r Ridge) Save() (spec.Record, error) { return specs.Pack(r) }

func (r Ridge) describe(solver string) Description {
	return Description{Linear: r.Kernel.Kind == kernel.Linear, Facts: []result.Fact{
		{Name: "kernel", Value: r.Kernel.String()}, {Name: "λ", Value: fmt.Sprintf("%.4g", r.Lambda)}, {Name: "solver", Value: solver},
	}}
}

func checkExactFit(n int) error {
	if err := memory.Check(fmt.Sprintf("an exact fit on %d rows", n), linalg.StaircaseValues(n)); err != nil {
		return fmt.Errorf("%w; use Nyström weights instead: sp.Nystrom(kernel, λ, 2000), or sp.AutoRidge(sp.Centers(2000)); or on sparse rows sp.LinearRidge(λ)", err)
	}
	return nil
}

// ExplainFactorization says what a failed factorisation means to a user.
func ExplainFactorization(err error, lambda float64) error {
	if errors.Is(err, linalg.ErrNotPositive) {
		return fmt.Errorf("the matrix K + nλI is not positive definite at λ = %v: either λ is too small for features of this size, "+
			"or the kernel is not positive semidefinite", lambda)
	}
	return err
}

// dualRidge holds the Cholesky factor of K + nλI.
type dualRidge struct {
	Ridge
	basis  *kernel.Basis
	factor linalg.Staircase
}

func (r *dualRidge) Alpha(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
	k, err := r.basis.Cross(ctx, x)
	if err == nil {
		err = r.factor.Solve(ctx, linalg.ByRows, k)
	}
	return k, err
}

// CheaperToRegress also accepts any regression that costs less than the fit
// did, since it is kept and makes every later prediction cheap.
func (r *dualRidge) CheaperToRegress(width, inputs int) bool {
	n := r.basis.Len()
	return width <= max(n/6, 32) || float64(width)*float64(n+inputs) < float64(inputs)*float64(n)
}

func (r *dualRidge) Regress(ctx context.Context, u *embedding.Embedding) (Regression, error) {
	coefficients := u.Block(0, u.Rows)
	if err := r.factor.Solve(ctx, linalg.ByColumns, coefficients); err != nil {
		return nil, err
	}
	return linearIn(r.basis.CrossInto, coefficients), nil
}

func (r *dualRidge) Describe() Description { return r.describe("exact") }

// leverages uses 1 − h_i = nλ‖L⁻¹e_i‖². L⁻¹e_i is 0 before i, which leaves a
// sixth of the work of α.
func (r *dualRidge) leverages(ctx context.Context, _ rows.Rows) ([]float64, error) {
	n := r.basis.Len()
	return inBatches(ctx, n, func(own []float64, from int) error {
		units := linalg.New(len(own), n-from)
		units.Slice(0, len(own), 0, len(own)).AddDiagonal(1)
		err := r.factor.From(from).Forward(ctx, linalg.ByRows, units)
		for i := range own {
			own[i] = 1 - float64(n)*r.Lambda*linalg.Dot(units.Row(i), units.Row(i))
		}
		return err
	})
}

// primalRidge is Ridge with the linear kernel.
type primalRidge struct {
	Ridge
	featureRidge
}

func (r Ridge) fitPrimal(ctx context.Context, p Problem) (Weigher, error) {
	penalty := linalg.New(p.X.Width(), p.X.Width())
	penalty.AddDiagonal(float64(p.X.Len()) * r.Lambda)
	w := &primalRidge{r, featureRidge{x: p.X, features: rawFeatures}}
	if err := w.solve(ctx, penalty, p.U, w.ownMoments); err != nil {
		return nil, ExplainFactorization(err, r.Lambda)
	}
	return w, nil
}

func (r *primalRidge) Describe() Description {
	return r.describe(fmt.Sprintf("exact, as a %d×%[1]d system", r.factor.Rows))
}
