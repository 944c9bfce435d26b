package ssvm_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/structpred/structpred/lib/internal/joint"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/ssvm"
)

// noisyImages returns a problem with few weights whose labels cannot be separated.
// The images show a band or, so that the bounds on the weights bind, a chessboard.
func noisyImages(c float64, chessboard bool) ssvm.Problem {
	const n, side = 20, 8
	rng, grid := rand.New(rand.NewPCG(1, 1)), joint.Grid{Rows: side, Columns: side}
	p := ssvm.Problem{Starts: []int{0}, Shared: grid.Shared(), NonNegative: true, C: c}
	var parts [][]float64
	for range n {
		y, edge := make([]bool, side*side), rng.IntN(2*side)
		for pixel := range y {
			diagonal, x := pixel/side+pixel%side, 1.2*rng.NormFloat64()-1
			if y[pixel] = !chessboard && diagonal > edge || chessboard && diagonal%2 == 0; y[pixel] {
				x += 2
			}
			parts = append(parts, []float64{x})
		}
		p.Starts, p.Examples = append(p.Starts, len(parts)), append(p.Examples, grid.Example(y))
	}
	p.Basis = ssvm.NewLinear(rows.Dense(parts), 1, true)
	return p
}

func noisyClasses(c float64, square bool) ssvm.Problem {
	rng, list := rand.New(rand.NewPCG(2, 2)), joint.List{joint.Unit(0), joint.Unit(1), joint.Unit(2)}
	p := ssvm.Problem{Starts: []int{0}, C: c, SquareSlack: square}
	var parts [][]float64
	for i := range 60 {
		losses := []float64{1, 1, 1}
		losses[i%3] = 0
		parts = append(parts, []float64{30 * (float64(i%3) + rng.NormFloat64()), rng.NormFloat64()})
		p.Starts, p.Examples = append(p.Starts, i+1), append(p.Examples, list.Example(losses, i%3))
	}
	p.Basis = ssvm.NewLinear(rows.Dense(parts), 3, true)
	return p
}

func TestFewWeightsConvergeAtAnyC(t *testing.T) {
	for _, c := range []float64{0.01, 100, 1e4} {
		for name, p := range map[string]ssvm.Problem{
			"band": noisyImages(c, false), "chessboard": noisyImages(c, true),
			"classes": noisyClasses(c, false), "classes with a squared slack": noisyClasses(c, true),
		} {
			last, passes := ssvm.Pass{Dual: math.Inf(-1)}, 0
			solution, err := ssvm.Solve(t.Context(), p, ssvm.Settings{Tolerance: 1e-3, MaxPasses: 60, Report: func(pass ssvm.Pass) {
				if pass.Dual < last.Dual-1e-9*c {
					t.Errorf("%s, C = %v: the dual fell from %v to %v", name, c, last.Dual, pass.Dual)
				}
				last, passes = pass, passes+1
			}})
			if t.Logf("%s, C = %v: %d passes, %+v", name, c, passes, last); err != nil || !solution.Converged {
				t.Errorf("%s, C = %v: not converged: %v", name, c, err)
			}
		}
	}
}
