package ridgepath

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/structpred/structpred/lib/internal/linalg"
)

func random(rng *rand.Rand, rows, cols int) linalg.Matrix {
	m := linalg.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	return m
}

// refit predicts a row by gonum's solution of the ridge regression on all the others.
func refit(t *testing.T, x, targets linalg.Matrix, row int, shift float64) []float64 {
	others := mat.NewDense(x.Rows, x.Cols, slices.Clone(x.Data))
	clear(others.RawRowView(row))
	var normal, cross, w, prediction mat.Dense
	normal.Mul(others.T(), others)
	for j := range x.Cols {
		normal.Set(j, j, normal.At(j, j)+shift)
	}
	cross.Mul(others.T(), mat.NewDense(targets.Rows, targets.Cols, targets.Data))
	if err := w.Solve(&normal, &cross); err != nil {
		t.Fatal(err)
	}
	prediction.Mul(mat.NewDense(1, x.Cols, x.Row(row)), &w)
	return prediction.RawRowView(0)
}

// forms makes the linear kernel's path in both ways.
var forms = map[string]func(context.Context, *Problem, linalg.Matrix, []float64) (*Path, error){
	"primal": func(ctx context.Context, p *Problem, x linalg.Matrix, shifts []float64) (*Path, error) {
		return p.Primal(ctx, x, shifts)
	},
	"dual": func(ctx context.Context, p *Problem, x linalg.Matrix, shifts []float64) (*Path, error) {
		for i := range x.Rows {
			for j := range i + 1 {
				p.Gram().Set(i, j, floats.Dot(x.Row(i), x.Row(j)))
			}
		}
		return p.Dual(ctx, shifts)
	},
}

func firstRows(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

func TestPredictionsEqualRefits(t *testing.T) {
	shifts := []float64{0.01, -1e6, 3, 0.5} // no system with the second can be solved
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		rows, cols, targets int // the shifts make one batch with 3 targets, two with 100, and none with 130
		heldOut             []int
	}{{2, 1, 3, firstRows(2)}, {9, 20, 100, firstRows(9)}, {9, 20, 130, firstRows(9)}, {75, 40, 3, firstRows(75)}, {75, 40, 3, []int{1, 33, 74}}} {
		for name, form := range forms {
			p := &Problem{Targets: random(rng, c.rows, c.targets), HeldOut: c.heldOut}
			for range 2 { // the second kernel finds the workspace used
				x, out := random(rng, c.rows, c.cols), linalg.New(len(c.heldOut), c.targets)
				path, err := form(t.Context(), p, x, shifts)
				if err != nil {
					t.Fatal(err)
				}
				if err := path.Predict(t.Context(), out, 1); !errors.Is(err, linalg.ErrNotPositive) {
					t.Errorf("%s: a negative shift gave the error %v", name, err)
				}
				for _, k := range []int{0, 3, 2} {
					if err := path.Predict(t.Context(), out, k); err != nil {
						t.Fatal(err)
					}
					for i, row := range c.heldOut {
						if want := refit(t, x, p.Targets, row, shifts[k]); !floats.EqualApprox(out.Row(i), want, 1e-8) {
							t.Fatalf("%s, %d×%d, shift %v: row %d is %v, want %v", name, c.rows, c.cols, shifts[k], row, out.Row(i), want)
						}
					}
				}
			}
		}
	}
}

func TestAnIsolatedRowKeepsNoTraceOfItsTarget(t *testing.T) {
	const n = 40
	x := linalg.New(n, n)
	x.AddDiagonal(0.7)
	for name, form := range forms {
		p, out := &Problem{Targets: random(rand.New(rand.NewPCG(2, 2)), n, 2), HeldOut: firstRows(n)}, linalg.New(n, 2)
		path, err := form(t.Context(), p, x, []float64{0.3})
		if err == nil {
			err = path.Predict(t.Context(), out, 0)
		}
		if err != nil || floats.Norm(out.Data, 1) != 0 {
			t.Errorf("%s: got %v, %v; want exact zeros", name, out.Data, err)
		}
	}
}

func TestACancelledPathIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	x := random(rand.New(rand.NewPCG(3, 3)), 50, 40)
	for name, form := range forms {
		if _, err := form(ctx, &Problem{Targets: x, HeldOut: firstRows(50)}, x, []float64{1}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}
