package learner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/ssvm"
	"github.com/structpred/structpred/lib/internal/surrogate"
)

// A design holds the training parts as a solver sees them.
type design struct {
	kernel    kernel.Spec
	intercept bool
	centers   rows.Rows // nil if the solver's weights are on features
}

// explicit returns the features behind a kernel, if they are as few as the inputs'.
func explicit(k kernel.Spec, parts rows.Rows) (rows.Rows, bool) {
	switch k.Kind {
	case kernel.Cosine:
		return kernel.UnitRows(parts), true
	case kernel.Linear:
		return parts, true
	}
	return nil, false
}

// checkKernel refuses a kernel whose matrix on the parts would not fit in memory.
func checkKernel(k kernel.Spec, parts int) error {
	if k.Kind == kernel.Linear || k.Kind == kernel.Cosine {
		return nil
	}
	return checkGram(parts)
}

func checkGram(parts int) error {
	if err := memory.Check(fmt.Sprintf("a kernel matrix of %d rows", parts), float64(parts)*float64(parts)); err != nil {
		return fmt.Errorf("%w; the Linear kernel needs none", err)
	}
	return nil
}

// gram returns the full kernel matrix, plus 1 for an intercept. The weights
// are then on the parts.
func (d *design) gram(ctx context.Context, parts rows.Rows) (linalg.Matrix, error) {
	if err := checkGram(parts.Len()); err != nil {
		return linalg.Matrix{}, err
	}
	d.centers = parts
	basis, err := kernel.NewBasis(d.kernel, parts)
	if err != nil {
		return linalg.Matrix{}, err
	}
	gram, err := basis.Gram(ctx)
	if err != nil {
		return linalg.Matrix{}, err
	}
	gram.MirrorLower()
	if d.intercept {
		floats.AddConst(1, gram.Data)
	}
	return gram, nil
}

// svmBasis returns the parts for the dual solvers.
func (d *design) svmBasis(ctx context.Context, parts rows.Rows, outputs int) (ssvm.Basis, error) {
	if err := checkScores(parts.Len(), parts.Width(), outputs); err != nil {
		return nil, err
	}
	if features, ok := explicit(d.kernel, parts); ok {
		return ssvm.NewLinear(features, outputs, d.intercept), nil
	}
	gram, err := d.gram(ctx, parts)
	return ssvm.NewKernel(gram, outputs), err
}

func checkScores(parts, width, outputs int) error {
	return memory.Check(fmt.Sprintf("%d scores for each of %d rows", outputs, parts), 3*float64(outputs)*float64(parts+width))
}

// features returns a row of features for each part. For a kernel they are the
// Cholesky factor of its matrix, so that a linear solver serves both forms.
func (d *design) features(ctx context.Context, parts rows.Rows) (surrogate.Features, error) {
	raw, ok := explicit(d.kernel, parts)
	switch {
	case ok && rows.IsSparse(raw):
		return surrogate.Sparse{X: rows.Compact(raw), Intercept: d.intercept}, nil
	case ok && raw.Width() <= 2*raw.Len():
		features := linalg.New(raw.Len(), raw.Width()+int(linalg.Indicator(d.intercept)))
		for i := range features.Rows {
			features.Set(i, features.Cols-1, 1)
			copy(features.Row(i), raw.At(i).Value)
		}
		return surrogate.Dense(features), nil
	}
	factor, err := d.gram(ctx, parts)
	if err != nil {
		return nil, err
	}
	// Repeated rows and smooth kernels leave the matrix singular. This shift is
	// above its rounding error, and far below any useful nλ.
	largest := 1e-100
	for i := range parts.Len() {
		largest = max(largest, factor.At(i, i))
	}
	factor.AddDiagonal(1e-13 * float64(parts.Len()) * largest)
	if err = linalg.Cholesky(ctx, factor); errors.Is(err, linalg.ErrNotPositive) {
		err = fmt.Errorf("the kernel %v is not positive semidefinite on these rows", d.kernel)
	}
	for i := range parts.Len() {
		clear(factor.Row(i)[i+1:])
	}
	return surrogate.Dense(factor), err
}

// onFeatures returns the expansion with weights w on what features returned.
func (d *design) onFeatures(ctx context.Context, features surrogate.Features, w []float64, outputs int) (expansion, error) {
	_, width := features.Size()
	own := outputs * width
	if d.centers != nil {
		if err := linalg.SolveRight(ctx, linalg.NoTrans, linalg.Matrix(features.(surrogate.Dense)), linalg.View(outputs, width, w)); err != nil {
			return expansion{}, err
		}
	}
	return d.expansion(w[:own], w[own:], outputs), nil
}

// expansion takes weights on the features, or on the rows if there are any.
func (d *design) expansion(weights, shared []float64, outputs int) expansion {
	s := expansion{Kernel: d.kernel, Bias: make([]float64, outputs), Shared: slices.Clone(shared)}
	w := linalg.View(outputs, len(weights)/outputs, weights)
	used := make([]bool, w.Cols)
	var support []int
	for j := range used {
		used[j] = d.centers == nil || j == 0
		for k := 0; k < outputs && !used[j]; k++ {
			used[j] = w.At(k, j) != 0
		}
		if used[j] && d.centers != nil {
			support = append(support, j)
		}
	}
	if d.centers != nil {
		s.Rows, s.SparseRows = rows.Store(d.centers.Pick(support))
	}
	for k := range outputs {
		row := w.Row(k)
		if d.intercept && d.centers != nil {
			s.Bias[k] = floats.Sum(row)
		} else if d.intercept {
			row, s.Bias[k] = row[:len(row)-1], row[len(row)-1]
		}
		for j, v := range row {
			if used[j] {
				s.Weights = append(s.Weights, v)
			}
		}
	}
	return s
}
