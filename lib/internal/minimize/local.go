package minimize

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Func returns its value at x, and fills gradient unless that is nil.
// It returns NaN where it is not defined.
type Func func(x, gradient []float64) float64

// Limits say when a descent stops.
type Limits struct {
	Iterations int
	Tolerance  float64 // on the gradient's norm, in the units of Scale
	Scale      float64 // the size of a typical change in the objective
	Starts     int     // how many of the starting points to descend from
}

// A Result is the end of a descent.
type Result struct {
	X         []float64
	Value     float64
	Converged bool
	Kink      bool // it converged for want of a step that helps, and not to a small gradient
}

// Best descends from the starts of lowest value, and returns the best result.
// There must be at least one start.
func Best(ctx context.Context, f Func, starts [][]float64, limit int, descend func(start []float64) Result) Result {
	ranked := make([]Result, len(starts))
	for i, x := range starts {
		if ranked[i].X = x; len(starts) > limit && ctx.Err() == nil {
			ranked[i].Value = orInf(f(x, nil))
		}
	}
	slices.SortStableFunc(ranked, func(a, b Result) int { return cmp.Compare(a.Value, b.Value) })
	ranked = slices.CompactFunc(ranked, func(a, b Result) bool { return slices.Equal(a.X, b.X) })
	best := descend(ranked[0].X)
	for _, start := range ranked[1:min(limit, len(ranked))] {
		if ctx.Err() != nil {
			break
		}
		if r := descend(start.X); r.Value < orInf(best.Value) {
			best = r
		}
	}
	return best
}

// LBFGS descends from start by the limited-memory BFGS method. It has converged
// when the gradient is small, or when steps have ceased to lower the value, as
// at a kink. Steps are at most 1 long, so x should be scaled to suit.
func LBFGS(ctx context.Context, f Func, start []float64, limits Limits) Result {
	d := NewDescent(f, start, Steps{First: 0.1, Longest: 1, Remembered: 40})
	earlier := math.Inf(1)
	for iteration := 0; ; iteration++ {
		if iteration%50 == 0 {
			if earlier-d.Value <= 1e-3*limits.Tolerance*limits.Scale {
				return Result{X: d.X, Value: d.Value, Converged: true, Kink: true}
			}
			earlier = d.Value
		}
		switch norm := floats.Norm(d.Gradient, 2); {
		case math.IsNaN(d.Value + norm):
			return Result{X: d.X, Value: d.Value}
		case norm <= limits.Tolerance*limits.Scale:
			return Result{X: d.X, Value: d.Value, Converged: true}
		case iteration >= limits.Iterations || ctx.Err() != nil:
			return Result{X: d.X, Value: d.Value}
		}
		if stuck, defined := d.Step(ctx, 1e-14*limits.Scale); stuck {
			return Result{X: d.X, Value: d.Value, Converged: defined && ctx.Err() == nil, Kink: true}
		}
	}
}

// Differenced gives f a gradient by central differences.
func Differenced(f func(x []float64) float64) Func {
	return func(x, gradient []float64) float64 {
		if gradient != nil {
			moved := slices.Clone(x)
			for j, at := range x {
				h := 1e-6 * max(math.Abs(at), 1)
				moved[j] = at + h
				above := f(moved)
				moved[j] = at - h
				gradient[j] = (above - f(moved)) / (2 * h)
				moved[j] = at
			}
		}
		return f(x)
	}
}

// Spread returns the range of f over a few of the points: a Scale for a
// function of which nothing else is known.
func Spread(f func(x []float64) float64, points [][]float64) float64 {
	lo, hi := math.Inf(1), math.Inf(-1)
	for i := 0; i < len(points); i += 1 + len(points)/16 {
		if v := f(points[i]); !math.IsNaN(v) && !math.IsInf(v, 0) {
			lo, hi = min(lo, v), max(hi, v)
		}
	}
	if hi < lo {
		return 1
	}
	return cmp.Or(hi-lo, math.Abs(hi), 1)
}
