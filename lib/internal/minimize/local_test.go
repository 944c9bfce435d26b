package minimize

import (
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

var tight = Limits{Iterations: 500, Tolerance: 1e-7, Scale: 1, Starts: 2}

func square(v float64) float64 { return v * v }

func rosenbrock(x []float64) float64 { return 100*square(x[1]-x[0]*x[0]) + square(1-x[0]) }

// distanceTo returns ‖x − target‖², whose minimiser on a convex set is the projection of target.
func distanceTo(target ...float64) func([]float64) float64 {
	return func(x []float64) float64 { return square(floats.Distance(x, target, 2)) }
}

func TestKnownMinima(t *testing.T) {
	ctx, box, third := t.Context(), Box{Lo: []float64{0, -1, 2}, Hi: []float64{1, 3, 2}}, [][]float64{{1. / 3, 1. / 3, 1. / 3}, {0, 0, 1}}
	onBall := func(x []float64) []float64 { return floats.ScaleTo(x, 1/max(1, floats.Norm(x, 2)), x) }
	kinked := func(x []float64) float64 { return 5*math.Abs(x[0]-x[1]) + square(x[0]+x[1]-2) }
	barrier := func(x []float64) float64 { return 100*x[0] - math.Log(x[0]) } // NaN below 0
	wells := Differenced(func(x []float64) float64 { return square(x[0]*x[0]-1) + square(x[0]-1)/10 })
	for name, c := range map[string]struct {
		got  Result
		want []float64
	}{
		"a bent valley":   {LBFGS(ctx, Differenced(rosenbrock), []float64{-1.2, 1}, tight), []float64{1, 1}},
		"a kink":          {LBFGS(ctx, Differenced(kinked), []float64{4, -3}, tight), []float64{1, 1}},
		"a domain's edge": {LBFGS(ctx, Differenced(barrier), []float64{0.7}, tight), []float64{0.01}},
		"box":             {box.Minimize(ctx, Differenced(distanceTo(2, 0.5, 0)), box.Sample(8), tight), []float64{1, 0.5, 2}},
		"box, searched":   {box.Search(ctx, distanceTo(2, 0.5, 0), box.Sample(8), tight), []float64{1, 0.5, 2}},
		"simplex":         {OnSimplex(ctx, Differenced(distanceTo(0.9, 0.5, -1)), third, tight), []float64{0.7, 0.3, 0}},
		"simplex, searched": {SearchSimplex(ctx, func(x []float64) float64 { return math.Sqrt(x[2]) - 3*math.Sqrt(x[0]) - 4*math.Sqrt(x[1]) }, third, tight),
			[]float64{0.36, 0.64, 0}},
		"ball": {Projected(ctx, distanceTo(3, 4), onBall, [][]float64{{-5, 0}, {0, -1}}, tight), []float64{0.6, 0.8}},
		// The lowest start is in the wrong well, and comes twice.
		"two wells": {Best(ctx, wells, [][]float64{{-3}, {-1}, {-1}, {1.5}}, 2, func(x []float64) Result { return LBFGS(ctx, wells, x, tight) }), []float64{1}},
	} {
		if !c.got.Converged || !floats.EqualApprox(c.got.X, c.want, 1e-4) {
			t.Errorf("%s: got %+v, want %v", name, c.got, c.want)
		}
	}
}

func TestADescentThatStopsEarlySaysSo(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	short, start := tight, []float64{-1.2, 1}
	short.Iterations = 3
	for name, r := range map[string]Result{
		"few iterations": LBFGS(t.Context(), Differenced(rosenbrock), start, short),
		"cancelled":      LBFGS(cancelled, Differenced(rosenbrock), start, tight),
		"undefined":      LBFGS(t.Context(), Differenced(func(x []float64) float64 { return math.Log(x[0]) }), start, tight),
	} {
		if r.Converged {
			t.Errorf("%s: got %+v", name, r)
		}
	}
	if !slices.Equal(start, []float64{-1.2, 1}) {
		t.Errorf("the start became %v", start)
	}
}

// With a condition number of 1000, steps down the gradient would need thousands of evaluations.
func TestADescentLearnsTheCurvature(t *testing.T) {
	const n = 30
	evaluations := 0
	bowl := func(x, gradient []float64) (sum float64) {
		evaluations++
		for j := range x {
			gradient[j] = math.Pow(1000, float64(j)/(n-1)) * (x[j] - 50)
			sum += gradient[j] * (x[j] - 50) / 2
		}
		return sum
	}
	d := NewDescent(bowl, make([]float64, n), Steps{First: 1, Longest: math.Inf(1), Remembered: 15})
	for d.Value > 1e-6 {
		before := d.Value
		if stuck, _ := d.Step(t.Context(), 0); stuck || d.Value >= before || evaluations > 300 {
			t.Fatalf("after %d evaluations the value went from %v to %v", evaluations, before, d.Value)
		}
	}
}

func TestAStartOnTheBoundaryIsKeptExactly(t *testing.T) {
	if r := OnSimplex(t.Context(), Differenced(distanceTo(2, 0)), [][]float64{{1, 0}}, tight); !slices.Equal(r.X, []float64{1, 0}) {
		t.Errorf("got %+v", r)
	}
}

func TestAroundLeavesOutNaN(t *testing.T) {
	if b := Around([][]float64{{math.NaN(), 4}, {1, math.NaN()}, {-2, 5}}); !slices.Equal(b.Lo, []float64{-2, 4}) || !slices.Equal(b.Hi, []float64{1, 5}) {
		t.Errorf("got %v", b)
	}
}

func TestHeaviest(t *testing.T) {
	weights := []float64{0.1, -3, 0, 2, -1, 0.5}
	if up, down := Heaviest(weights, 1, 2), Heaviest(weights, -1, 5); !slices.Equal(up, []int{3, 5}) || !slices.Equal(down, []int{1, 4}) {
		t.Errorf("got %v and %v", up, down)
	}
}
