package weights

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/spec"
)

// Coefficients are one regression as plain data, with nothing left to solve:
//
//	θ(x) = φ(x)·Weights + Bias
//
// The features φ are the kernel's values at the centres. Without centres they are
// the input itself, which for the cosine kernel has norm 1.
type Coefficients struct {
	Scaling       scale.Transform // comes first
	Kernel        kernel.Spec
	Centers       rows.Dense   `cbor:",omitempty"`
	SparseCenters *rows.Sparse `cbor:",omitempty"` // in place of Centers
	Weights       []float64    // a row for each feature
	Bias          []float64
}

// A solved weigher can give its regression on an embedding as Coefficients.
type solved interface {
	solvedFor(ctx context.Context, u *embedding.Embedding) (Coefficients, error)
}

// Solve returns the regression of u. The error is errors.ErrUnsupported for
// weights, such as those of nearest neighbours, that have no such form.
func Solve(ctx context.Context, w Weigher, u *embedding.Embedding) (Coefficients, error) {
	if s, ok := w.(solved); ok {
		return s.solvedFor(ctx, u)
	}
	return Coefficients{}, errors.ErrUnsupported
}

// Expansion returns x ↦ Σ k(x, c_i)·w_i. If the kernel is linear, it adds up the
// centres, so that none is kept.
func Expansion(k kernel.Spec, centers rows.Rows, w linalg.Matrix) (Coefficients, error) {
	c, factor := Coefficients{Kernel: k, Bias: make([]float64, w.Cols)}, 1.0
	switch {
	case k.Kind == kernel.Cosine:
		centers = kernel.UnitRows(centers)
	case k.Kind == kernel.Polynomial && k.Degree == 1:
		c.Kernel, factor = kernel.Spec{Kind: kernel.Linear}, k.Gamma
		for i := range w.Rows {
			linalg.Axpy(k.Offset, w.Row(i), c.Bias)
		}
	case k.Kind != kernel.Linear:
		c.Centers, c.SparseCenters = rows.Store(centers)
		c.Weights = slices.Concat(w.ToRows()...)
		return c, k.Savable()
	}
	if err := checkCoefficients(centers.Width(), w.Cols); err != nil {
		return Coefficients{}, err
	}
	sum := linalg.New(centers.Width(), w.Cols)
	for i := range w.Rows {
		for j, v := range centers.At(i).NonZeros() {
			linalg.Axpy(factor*v, w.Row(i), sum.Row(j))
		}
	}
	c.Weights = sum.Data
	return c, nil
}

func checkCoefficients(features, outputs int) error {
	return memory.Check("the table of coefficients", 3*float64(features)*float64(outputs))
}

func onFeatures(weights, bias []float64) Coefficients {
	return Coefficients{Kernel: kernel.Spec{Kind: kernel.Linear}, Weights: weights, Bias: bias}
}

func (r *dualRidge) solvedFor(ctx context.Context, u *embedding.Embedding) (Coefficients, error) {
	if err := checkCoefficients(u.Rows, u.Width); err != nil {
		return Coefficients{}, err
	}
	w := u.Block(0, u.Rows)
	if err := r.factor.Solve(ctx, linalg.ByColumns, w); err != nil {
		return Coefficients{}, err
	}
	return Expansion(r.Kernel, r.basis.Rows(), w)
}

// weightsFor returns (ΦᵀΦ + penalty)⁻¹ ΦᵀU.
func (r *featureRidge) weightsFor(ctx context.Context, u *embedding.Embedding) (linalg.Matrix, error) {
	if err := checkCoefficients(r.factor.Rows, u.Width); err != nil {
		return linalg.Matrix{}, err
	}
	w, err := r.features.moments(ctx, r.x, r.factor.Rows, linalg.Matrix{}, u)
	if err != nil {
		return w, err
	}
	return w, linalg.CholeskySolve(ctx, r.factor, w)
}

func (r *primalRidge) solvedFor(ctx context.Context, u *embedding.Embedding) (Coefficients, error) {
	w, err := r.weightsFor(ctx, u)
	return onFeatures(slices.Concat(w.ToRows()...), make([]float64, u.Width)), err
}

func (r *nystromRidge) solvedFor(ctx context.Context, u *embedding.Embedding) (Coefficients, error) {
	w, err := r.weightsFor(ctx, u)
	if err != nil {
		return Coefficients{}, err
	}
	return r.expansion(ctx, w)
}

// expansion moves the whitening L from the features to their weights: (k·L⁻ᵀ)·W = k·(WᵀL⁻¹)ᵀ.
func (r *nystromRidge) expansion(ctx context.Context, w linalg.Matrix) (Coefficients, error) {
	if r.whitening.Rows > 0 {
		w = w.Transpose()
		if err := linalg.SolveRight(ctx, linalg.NoTrans, r.whitening, w); err != nil {
			return Coefficients{}, err
		}
		w = w.Transpose()
	}
	return Expansion(r.ridge.Kernel, r.centers, w)
}

func (r *linearRidge) solvedFor(ctx context.Context, u *embedding.Embedding) (Coefficients, error) {
	if err := checkCoefficients(r.x.Width(), u.Width); err != nil {
		return Coefficients{}, err
	}
	m, err := r.solve(ctx, u.AsRows(), thetaTolerance)
	if err != nil {
		return Coefficients{}, err
	}
	bias := make([]float64, u.Width)
	m.Estimate(bias, rows.Row{})
	for row := range slices.Chunk(m.Weights, u.Width) {
		floats.Mul(row, m.Span)
	}
	return onFeatures(m.Weights, bias), nil
}

func (r *tunedRidge) solvedFor(ctx context.Context, u *embedding.Embedding) (Coefficients, error) {
	c, err := Solve(ctx, r.Weigher, u)
	c.Scaling = r.tuning.Transform
	return c, err
}

// solvedFor uses α′·U = α·(U − 1cᵀ) + c, where c = vᵀU.
func (w *interceptWeights) solvedFor(ctx context.Context, u *embedding.Embedding) (Coefficients, error) {
	constant := u.Sum(w.v)
	c, err := Solve(ctx, w.Weigher, embedding.New(u.Rows, u.Width, func(theta []float64, weight float64, i int) {
		u.Add(theta, weight, i)
		linalg.Axpy(-weight, constant, theta)
	}))
	if err == nil {
		floats.Add(c.Bias, constant)
	}
	return c, err
}

func (w *traceNormWeights) solvedFor(ctx context.Context, u *embedding.Embedding) (Coefficients, error) {
	outputs := linalg.New(w.Solution.Outputs.Rows, u.Width)
	for r := range outputs.Rows {
		u.SumInto(outputs.Row(r), w.Solution.Outputs.Row(r))
	}
	product, err := linalg.Mul(ctx, linalg.Trans, linalg.NoTrans, w.Solution.Inputs, outputs)
	if err != nil {
		return Coefficients{}, err
	}
	return Expansion(w.Kernel, w.basis.Rows(), product)
}

// HasCenters reports whether any row is kept.
func (c Coefficients) HasCenters() bool { return c.Centers != nil || c.SparseCenters != nil }

// Regression returns θ for rows of the given width. The coefficients may come from a damaged file.
func (c Coefficients) Regression(width int) (Regression, error) {
	product, err := c.product(width)
	if err != nil {
		return nil, errors.Join(spec.ErrDamaged, err)
	}
	return func(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
		theta, err := product(ctx, c.Scaling.Apply(x))
		for i := range theta.Rows {
			floats.Add(theta.Row(i), c.Bias)
		}
		return theta, err
	}, nil
}

var errShape = errors.New("the coefficients do not suit the features")

// product returns x ↦ φ(x)·Weights.
func (c Coefficients) product(width int) (Regression, error) {
	outputs := len(c.Bias)
	if outputs == 0 || len(c.Weights)%outputs != 0 || !c.Scaling.Suits(width) {
		return nil, errShape
	}
	w := linalg.View(len(c.Weights)/outputs, outputs, c.Weights)
	if c.HasCenters() {
		centers, err := rows.Restore(c.Centers, c.SparseCenters)
		if err != nil || centers.Width() != width || centers.Len() != w.Rows {
			return nil, errors.Join(errShape, err)
		}
		basis, err := kernel.NewBasis(c.Kernel, centers)
		return linearIn(basis.CrossInto, w), err
	}
	if w.Rows != width {
		return nil, errShape
	}
	return func(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
		if c.Kernel.Kind == kernel.Cosine {
			x = kernel.UnitRows(x)
		}
		if !rows.IsSparse(x) {
			return linearIn(rawFeatures, w)(ctx, x)
		}
		theta := linalg.New(x.Len(), outputs)
		for i := range theta.Rows {
			for j, v := range x.At(i).NonZeros() {
				linalg.Axpy(v, w.Row(j), theta.Row(i))
			}
		}
		return theta, ctx.Err()
	}, nil
}
