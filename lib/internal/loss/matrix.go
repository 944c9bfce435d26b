package loss

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/mat"

	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
)

// Limits on the sides of a loss matrix: to list it, and to take its SVD.
const (
	maxMatrixSide = 1 << 12
	maxSVDValues  = 1 << 20
)

// A Matrix holds L(z, y), with a row for each prediction and a column for
// each label.
type Matrix struct {
	Loss        string
	Values      *mat.Dense
	Predictions []string // each row's z, in words
	Labels      []string // each column's y
}

// Matrix returns every value of the loss, in the order of the spaces' All. It
// refuses a matrix of more than 4096×4096 values.
func (l *Loss) Matrix(ctx context.Context) (Matrix, error) {
	zs, ys, err := l.enumerate(maxMatrixSide * maxMatrixSide)
	if err != nil {
		return Matrix{}, err
	}
	return l.MatrixOf(ctx, zs, ys)
}

// MatrixOf returns the loss of each of the given predictions for each of the
// given labels. It shows a part of a loss that is too large for Matrix.
func (l *Loss) MatrixOf(ctx context.Context, predictions, labels []any) (Matrix, error) {
	if err := l.CheckLabels(labels); err != nil {
		return Matrix{}, err
	}
	if len(predictions) == 0 {
		return Matrix{}, errors.New("there are no predictions")
	}
	if err := l.Predictions.CheckAll("prediction", predictions); err != nil {
		return Matrix{}, err
	}
	if err := limit.Table(len(predictions), len(labels)); err != nil {
		return Matrix{}, err
	}
	table, err := l.Tabulate(ctx, predictions, labels)
	if err != nil {
		return Matrix{}, err
	}
	return Matrix{Loss: l.Name, Values: denseOf(table),
		Predictions: l.Predictions.Texts(predictions, l.LabelNames), Labels: l.Labels.Texts(labels, l.LabelNames)}, nil
}

// enumerate lists both spaces, if they make at most limit pairs.
func (l *Loss) enumerate(most float64) (zs, ys []any, err error) {
	if err := l.Err(); err != nil {
		return nil, nil, err
	}
	if rows, columns := l.Predictions.Size, l.Labels.Size; l.Predictions.Each != nil && l.Labels.Each != nil && rows*columns > most {
		return nil, nil, fmt.Errorf("the matrix of %s is too large to enumerate: it is %s×%s, and the limit is %s values",
			l.Name, limit.Text(rows), limit.Text(columns), limit.Text(most))
	}
	if zs, err = l.Predictions.All(); err == nil {
		ys, err = l.Labels.All()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", l.Name, err)
	}
	return zs, ys, nil
}

func denseOf(m linalg.Matrix) *mat.Dense {
	var d mat.Dense
	d.SetRawMatrix(blas64.General(m))
	return &d
}

// Spectrum returns the singular values of the matrix, largest first.
func (m Matrix) Spectrum() ([]float64, error) {
	svd, err := factorSVD(m.Values, mat.SVDNone)
	if err != nil {
		return nil, err
	}
	return svd.Values(nil), nil
}

// Rank returns the rank of the matrix.
func (m Matrix) Rank() (int, error) {
	values, err := m.Spectrum()
	return numericalRank(values), err
}

// AffineDimension returns the dimension of the smallest affine space that holds
// the matrix's rows. No consistent convex surrogate needs more dimensions.
func (m Matrix) AffineDimension() (int, error) {
	if m.Values == nil || m.Values.IsEmpty() {
		return 0, errNoMatrix
	}
	var offsets mat.Dense
	offsets.Apply(func(_, j int, v float64) float64 { return v - m.Values.At(0, j) }, m.Values)
	return Matrix{Values: &offsets}.Rank()
}

var errNoMatrix = errors.New("the matrix is empty")

func factorSVD(m *mat.Dense, kind mat.SVDKind) (*mat.SVD, error) {
	if m == nil || m.IsEmpty() {
		return nil, errNoMatrix
	}
	if rows, columns := m.Dims(); rows*columns > maxSVDValues {
		return nil, fmt.Errorf("a %d×%d matrix is too large for an SVD: the limit is %d values", rows, columns, maxSVDValues)
	}
	var svd mat.SVD
	if !svd.Factorize(m, kind) {
		return nil, errors.New("the SVD failed")
	}
	return &svd, nil
}

// numericalRank counts the singular values that are not rounding error.
func numericalRank(values []float64) int {
	rank := 0
	for _, v := range values {
		if v > 1e-11*values[0] {
			rank++
		}
	}
	return rank
}
