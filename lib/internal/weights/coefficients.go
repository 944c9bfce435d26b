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
//	θ(x) = Bias + Σ φ_t(x)·W_t   over the Terms t
type Coefficients struct {
	Terms []Term
	Bias  []float64
}

// A Term's features φ are the kernel's values at its centres. Without centres
// they are the input itself, which for the cosine kernel has norm 1.
type Term struct {
	Scaling       scale.Transform // comes first
	Kernel        kernel.Spec
	Centers       rows.Dense   `cbor:",omitempty"`
	SparseCenters *rows.Sparse `cbor:",omitempty"` // in place of Centers
	Weights       []float64    // a row for each feature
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
	t, bias, factor := Term{Kernel: k}, make([]float64, w.Cols), 1.0
	switch {
	case k.Kind == kernel.Cosine:
		centers = kernel.UnitRows(centers)
	case k.Kind == kernel.Polynomial && k.Degree == 1:
		t.Kernel, factor = kernel.Spec{Kind: kernel.Linear}, k.Gamma
		for i := range w.Rows {
			linalg.Axpy(k.Offset, w.Row(i), bias)
		}
	case k.Kind != kernel.Linear:
		t.Centers, t.SparseCenters = rows.Store(centers)
		t.Weights = slices.Concat(w.ToRows()...)
		return Coefficients{[]Term{t}, bias}, k.Savable()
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
	t.Weights = sum.Data
	return Coefficients{[]Term{t}, bias}, nil
}

func checkCoefficients(features, outputs int) error {
	return memory.Check("the table of coefficients", 3*float64(features)*float64(outputs))
}

func onFeatures(weights, bias []float64) Coefficients {
	return Coefficients{[]Term{{Kernel: kernel.Spec{Kind: kernel.Linear}, Weights: weights}}, bias}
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

// solvedFor moves the whitening L from the features to the weights: (k·L⁻ᵀ)·W = k·(WᵀL⁻¹)ᵀ.
func (r *nystromRidge) solvedFor(ctx context.Context, u *embedding.Embedding) (Coefficients, error) {
	w, err := r.weightsFor(ctx, u)
	if err == nil && r.whitening.Rows > 0 {
		w = w.Transpose()
		err = linalg.SolveRight(ctx, linalg.NoTrans, r.whitening, w)
		w = w.Transpose()
	}
	if err != nil {
		return Coefficients{}, err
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
	for t := range c.Terms {
		c.Terms[t].Scaling = r.tuning.Transform
	}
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

func (w *taskWeights) solvedFor(ctx context.Context, u *embedding.Embedding) (Coefficients, error) {
	all := Coefficients{Bias: make([]float64, u.Width)}
	for t, members := range w.rows {
		c, err := Solve(ctx, w.weighers[t], embedding.New(len(members), u.Width, func(theta []float64, weight float64, i int) { u.Add(theta, weight, members[i]) }))
		if err != nil {
			return Coefficients{}, err
		}
		all.Terms = append(all.Terms, c.Terms...)
		floats.Add(all.Bias, c.Bias)
	}
	return all, nil
}

// HasCenters reports whether any row is kept.
func (c Coefficients) HasCenters() bool { return slices.ContainsFunc(c.Terms, Term.hasCenters) }

func (t Term) hasCenters() bool { return t.Centers != nil || t.SparseCenters != nil }

// Regression returns θ for rows of the given width. The coefficients may come from a damaged file.
func (c Coefficients) Regression(width int) (Regression, error) {
	terms := make([]Regression, len(c.Terms))
	for k, t := range c.Terms {
		var err error
		if terms[k], err = t.regression(width, len(c.Bias)); err != nil {
			return nil, errors.Join(spec.ErrDamaged, err)
		}
	}
	return func(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
		theta := linalg.New(x.Len(), len(c.Bias))
		for i := range theta.Rows {
			copy(theta.Row(i), c.Bias)
		}
		for k, term := range terms {
			part, err := term(ctx, c.Terms[k].Scaling.Apply(x))
			if err != nil {
				return theta, err
			}
			floats.Add(theta.Data, part.Data)
		}
		return theta, nil
	}, nil
}

var errShape = errors.New("the coefficients do not suit the features")

func (t Term) regression(width, outputs int) (Regression, error) {
	if outputs == 0 || len(t.Weights)%outputs != 0 || !t.Scaling.Suits(width) {
		return nil, errShape
	}
	w := linalg.View(len(t.Weights)/outputs, outputs, t.Weights)
	if t.hasCenters() {
		centers, err := rows.Restore(t.Centers, t.SparseCenters)
		if err != nil || centers.Width() != width || centers.Len() != w.Rows {
			return nil, errors.Join(errShape, err)
		}
		basis, err := kernel.NewBasis(t.Kernel, centers)
		return linearIn(basis.CrossInto, w), err
	}
	if w.Rows != width {
		return nil, errShape
	}
	return func(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
		if t.Kernel.Kind == kernel.Cosine {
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
