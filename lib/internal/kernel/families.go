package kernel

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/rows"
)

func (s Spec) filler(x rows.Rows) (filler, error) {
	switch s.Kind {
	case Linear:
		return products(x, nil), nil
	case Polynomial:
		return products(x, func(dots []float64) {
			for j, dot := range dots {
				dots[j] = power(s.Gamma*dot+s.Offset, s.Degree)
			}
		}), nil
	case Gaussian, Laplacian:
		return distances(s.Kind, s.Gamma, x, func(d []float64) { linalg.Decay(s.Gamma, d) }), nil
	case Cosine:
		dots := products(UnitRows(x), nil)
		return func(ctx context.Context, b block) error {
			b.x = UnitRows(b.x)
			return dots(ctx, b)
		}, nil
	case Sum:
		return s.combined(x, floats.Add)
	case Product:
		return s.combined(x, floats.Mul)
	case Scaled:
		fill, err := s.Parts[0].filler(x)
		return func(ctx context.Context, b block) error {
			err := fill(ctx, b)
			for i := range b.x.Len() {
				floats.Scale(s.Factor, b.row(i))
			}
			return err
		}, err
	case Precomputed:
		if x.Width() != 1 {
			return nil, fmt.Errorf("training row 0: %w", notRowNumbers(x.Width()))
		}
		return lookUp(s.Table, rows.Expand(x))
	case Func:
		if err := memory.Check("giving sparse rows to a kernel's function", float64(x.Len())*float64(x.Width())); rows.IsSparse(x) && err != nil {
			return nil, err
		}
		return callUser(s.Func, rows.Expand(x)), nil
	}
	return nil, s.Check()
}

func power(x float64, degree int) float64 {
	result := 1.0
	for ; degree > 0; degree >>= 1 {
		if degree&1 == 1 {
			result *= x
		}
		x *= x
	}
	return result
}

// UnitRows returns copies of the rows, scaled to length 1. A row of zeros stays so.
func UnitRows(x rows.Rows) rows.Rows {
	return rows.Map(x, func(row rows.Row) {
		if norm := floats.Norm(row.Value, 2); norm > 0 {
			for k := range row.Value {
				row.Value[k] /= norm
			}
		}
	})
}

func (s Spec) combined(x rows.Rows, combine func(dst, src []float64)) (filler, error) {
	parts := make([]filler, len(s.Parts))
	for p, part := range s.Parts {
		var err error
		if parts[p], err = part.filler(x); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context, b block) error {
		if err := parts[0](ctx, b); err != nil {
			return err
		}
		other := b
		other.out = linalg.Borrow(b.out.Rows, b.out.Cols)
		defer linalg.Return(other.out)
		for _, fill := range parts[1:] {
			if err := fill(ctx, other); err != nil {
				return err
			}
			for i := range b.x.Len() {
				combine(b.row(i), other.row(i))
			}
		}
		return nil
	}, nil
}

// callUser also tries the first column both ways round, since a Gram matrix is
// read from one triangle and would hide a function that is not symmetric.
func callUser(k func(x, y []float64) float64, train [][]float64) filler {
	return func(ctx context.Context, b block) error {
		for i, x := range rows.Expand(b.x) {
			out := b.row(i)
			for j := range out {
				if err := ctx.Err(); err != nil {
					return err
				}
				if out[j] = k(x, train[j]); out[j]-out[j] != 0 {
					return fmt.Errorf("the kernel's function returned %v against training row %d, want a finite number", out[j], j)
				}
			}
			if own := len(out) - 1; b.gram {
				if back := k(train[0], x); differ(out[0], back, out[own]) {
					return fmt.Errorf("the kernel is not symmetric: it is %v for rows %d and 0, but %v for rows 0 and %d", out[0], own, back, own)
				}
			}
		}
		return nil
	}
}

// differ allows for values that passed through single precision.
func differ(a, b, diagonal float64) bool {
	return !(math.Abs(a-b) <= 1e-6*max(math.Abs(a), math.Abs(diagonal)))
}

func checkTable(table [][]float64) error {
	if len(table) == 0 || len(table[0]) == 0 {
		return fmt.Errorf("the precomputed matrix has %d rows and no columns", len(table))
	}
	cols := len(table[0])
	if len(table) < cols {
		return fmt.Errorf("the precomputed matrix is %d×%d, want at least as many rows as columns", len(table), cols)
	}
	for i, row := range table {
		if len(row) != cols {
			return fmt.Errorf("row %d of the precomputed matrix has %d values, but row 0 has %d", i, len(row), cols)
		}
		for j, v := range row {
			if v-v != 0 {
				return fmt.Errorf("the precomputed matrix has %v in row %d, column %d", v, i, j)
			}
		}
		for j := 0; j < i && i < cols; j++ {
			if differ(row[j], table[j][i], row[i]) {
				return fmt.Errorf("the precomputed matrix is not symmetric: it has %v at (%d, %d) and %v at (%d, %d)", row[j], i, j, table[j][i], j, i)
			}
		}
	}
	return nil
}

func lookUp(table, train [][]float64) (filler, error) {
	columns := make([]int, len(train))
	for j, row := range train {
		var err error
		if columns[j], err = index(row, len(table[0])); err != nil {
			return nil, fmt.Errorf("training row %d: %w", j, err)
		}
	}
	return func(_ context.Context, b block) error {
		for i, x := range rows.Expand(b.x) {
			at, err := index(x, len(table))
			if err != nil {
				return err
			}
			out := b.row(i)
			for j := range out {
				out[j] = table[at][columns[j]]
			}
		}
		return nil
	}, nil
}

func notRowNumbers(features int) error {
	return fmt.Errorf("got %d features, but the input of a precomputed kernel is one row number, as made by RowNumbers", features)
}

func index(x []float64, limit int) (int, error) {
	if len(x) != 1 {
		return 0, notRowNumbers(len(x))
	}
	if v := x[0]; v != math.Floor(v) || v < 0 || v >= float64(limit) {
		return 0, fmt.Errorf("got %v, but the precomputed kernel wants a row number from 0 to %d", v, limit-1)
	}
	return int(x[0]), nil
}
