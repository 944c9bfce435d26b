package sp

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/loss"
)

// A LossMatrix holds L(z, y), with a row for each prediction and a column for
// each label.
type LossMatrix struct {
	Loss        string
	Values      *mat.Dense
	Predictions []string // each row's z, in words
	Labels      []string // each column's y
}

// Matrix returns every value of the loss, in the order of the spaces' All. It
// refuses a matrix of more than 4096×4096 values.
func (l Loss[Z, Y]) Matrix() (LossMatrix, error) { return l.MatrixContext(context.Background()) }

// MatrixContext is Matrix, and stops when ctx does.
func (l Loss[Z, Y]) MatrixContext(ctx context.Context) (LossMatrix, error) {
	m, err := orZero(l.loss).Matrix(live(ctx))
	return LossMatrix(m), err
}

// MatrixOf returns the loss of each of the given predictions for each of the
// given labels. It shows a part of a loss that is too large for Matrix.
func (l Loss[Z, Y]) MatrixOf(predictions []Z, labels []Y) (LossMatrix, error) {
	return l.MatrixOfContext(context.Background(), predictions, labels)
}

// MatrixOfContext is MatrixOf, and stops when ctx does.
func (l Loss[Z, Y]) MatrixOfContext(ctx context.Context, predictions []Z, labels []Y) (LossMatrix, error) {
	m, err := orZero(l.loss).MatrixOf(live(ctx), plainList(predictions), plainList(labels))
	return LossMatrix(m), err
}

// Spectrum returns the singular values of the matrix, largest first.
func (m LossMatrix) Spectrum() ([]float64, error) { return loss.Matrix(m).Spectrum() }

// Rank returns the rank of the matrix.
func (m LossMatrix) Rank() (int, error) { return loss.Matrix(m).Rank() }

// AffineDimension returns the dimension of the smallest affine space that holds
// the matrix's rows. No consistent convex surrogate needs more dimensions.
func (m LossMatrix) AffineDimension() (int, error) { return loss.Matrix(m).AffineDimension() }

// A Decomposition writes a loss as L = F Uᵀ + C, where F has a row of Rank
// numbers for each prediction and U one for each label. F and U can be huge,
// so they are made only on request.
type Decomposition struct {
	Loss string
	Rank float64 // r, a float because it is 2^m for the 0-1 loss
	C    float64
	A    float64 // √r · max ‖F_z‖ · max |U_yj|, the loss's constant in the bound on excess risk

	Rows, Columns float64 // of L: the numbers of predictions and of labels

	of     *loss.Loss
	affine loss.Affine
}

// Decomposition returns the loss's affine decomposition. The built-in discrete
// losses have one in closed form, at any size. Any other finite loss gets one
// from the SVD of its matrix, of at most 2²⁰ values.
func (l Loss[Z, Y]) Decomposition() (Decomposition, error) {
	return decompose(context.Background(), l.loss)
}

// DecompositionContext is Decomposition, and stops when ctx does.
func (l Loss[Z, Y]) DecompositionContext(ctx context.Context) (Decomposition, error) {
	return decompose(ctx, l.loss)
}

func decompose(ctx context.Context, l *loss.Loss) (Decomposition, error) {
	a, err := orZero(l).Decompose(live(ctx))
	if err != nil {
		return Decomposition{}, err
	}
	return Decomposition{Loss: l.Name, Rank: a.Rank, C: a.C, A: a.A(), Rows: l.Predictions.Size, Columns: l.Labels.Size, of: l, affine: a}, nil
}

var errNoDecomposition = errors.New("the decomposition is empty: get one from a loss")

// F returns the factor with a row for each prediction, in the order of the
// space's All.
func (d Decomposition) F() (*mat.Dense, error) {
	if d.of == nil {
		return nil, errNoDecomposition
	}
	return loss.Factor("F", &d.of.Predictions, d.affine.Rank, d.affine.F)
}

// U returns the factor with a row for each label.
func (d Decomposition) U() (*mat.Dense, error) {
	if d.of == nil {
		return nil, errNoDecomposition
	}
	return loss.Factor("U", &d.of.Labels, d.affine.Rank, d.affine.U)
}

// Matrix returns the matrix L that is decomposed.
func (d Decomposition) Matrix() (LossMatrix, error) { return d.MatrixContext(context.Background()) }

// MatrixContext is Matrix, and stops when ctx does.
func (d Decomposition) MatrixContext(ctx context.Context) (LossMatrix, error) {
	if d.of == nil {
		return LossMatrix{}, errNoDecomposition
	}
	m, err := d.of.Matrix(live(ctx))
	return LossMatrix(m), err
}

// String gives r, c and A.
func (d Decomposition) String() string {
	return fmt.Sprintf("%s: L = F Uᵀ + c with r = %s, c = %.6g, A = %.6g", d.Loss, limit.Text(d.Rank), d.C, d.A)
}
