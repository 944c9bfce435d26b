package kernel

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
)

// Matrix returns the matrix of k(x[i], y[j]), for rows that it checks.
func (s Spec) Matrix(ctx context.Context, x, y [][]float64) (*mat.Dense, error) {
	if len(x) == 0 || len(y) == 0 || len(x[0]) == 0 {
		return nil, errors.New("a kernel matrix needs at least one row on each side, and one feature")
	}
	for side, list := range [][][]float64{x, y} {
		for i, row := range list {
			if err := rows.Check(row, len(x[0]), false, "x[0] has"); err != nil {
				return nil, fmt.Errorf("%c[%d]: %w", "xy"[side], i, err)
			}
		}
	}
	basis, err := NewBasis(s, rows.Dense(y))
	if err != nil {
		return nil, err
	}
	m, err := basis.Cross(ctx, rows.Dense(x))
	if err != nil {
		return nil, err
	}
	return mat.NewDense(m.Rows, m.Cols, m.Data), nil
}

// Between is one value of Matrix, with NaN for an error, and with no set-up for a Gaussian.
func (s Spec) Between(x, y []float64) float64 {
	if s.Kind == Gaussian && len(x) == len(y) {
		return math.Exp(-s.Gamma * linalg.SquaredDistance(x, y))
	}
	m, err := s.Matrix(context.Background(), [][]float64{x}, [][]float64{y})
	if err != nil {
		return math.NaN()
	}
	return m.At(0, 0)
}

// Savable returns an error unless the kernel can go into a model file.
func (s Spec) Savable() error {
	if s.CallsUser() {
		return fmt.Errorf("the kernel %v: %w", s, spec.ErrNone)
	}
	return nil
}

// MarshalCBOR refuses a kernel that is not plain data.
func (s Spec) MarshalCBOR() ([]byte, error) {
	if err := s.Savable(); err != nil {
		return nil, err
	}
	type fields Spec
	return spec.Marshal(fields(s))
}

// Join returns the Sum or Product of two kernels. It keeps a long one flat, so
// that it needs only one scratch block.
func (s Spec) Join(kind Kind, other Spec) Spec {
	parts := []Spec{s}
	if s.Kind == kind {
		parts = slices.Clip(s.Parts)
	}
	return Spec{Kind: kind, Parts: append(parts, other)}
}
