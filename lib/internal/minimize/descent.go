package minimize

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Descent is the limited-memory BFGS method, a step at a time: its caller
// decides when to stop. Unlike gonum's, it backs away from points where f is not
// defined, and never calls f from another goroutine.
type Descent struct {
	Point // the lowest so far; Step reuses its slices

	f           Func
	steps       Steps
	pairs       []curvaturePair // the latest is last
	direction   []float64
	trial, best Point
}

// A Point has a function's value and gradient at X.
type Point struct {
	X, Gradient []float64
	Value       float64
}

// Steps describes the steps of a Descent.
type Steps struct {
	First, Longest float64 // lengths: of a step down the gradient (0 for the gradient's own), and of any
	Remembered     int     // how many estimate the curvature
}

// A curvaturePair is a step s, and the change y that it made in the gradient.
type curvaturePair struct {
	s, y []float64
	sy   float64
}

// NewDescent evaluates f at start.
func NewDescent(f Func, start []float64, steps Steps) *Descent {
	vector := func() []float64 { return make([]float64, len(start)) }
	d := &Descent{f: f, steps: steps, direction: vector()}
	for _, p := range []*Point{&d.Point, &d.trial, &d.best} {
		p.X, p.Gradient = vector(), vector()
	}
	copy(d.X, start)
	d.Value = f(d.X, d.Gradient)
	return d
}

// Step moves to a lower point, or else forgets the curvature. It is stuck when
// even the gradient promises no gain above rounding; defined then says whether f
// had a value at the last point tried.
func (d *Descent) Step(ctx context.Context, rounding float64) (stuck, defined bool) {
	floats.ScaleTo(d.direction, -1, d.Gradient)
	if len(d.pairs) > 0 {
		d.precondition(d.direction)
	} else if d.steps.First > 0 {
		floats.Scale(d.steps.First/floats.Norm(d.Gradient, 2), d.direction)
	}
	if defined = d.lineSearch(ctx, rounding); d.best.Value < d.Value {
		d.remember()
		d.Point, d.best = d.best, d.Point
		return false, defined
	}
	stuck, d.pairs = len(d.pairs) == 0, nil
	return stuck, defined
}

// lineSearch sets best to a point that meets the weak Wolfe conditions. Such a
// step crosses any kink in its way, from which the method learns to follow the
// kink. It gives up when the gain would be below rounding.
func (d *Descent) lineSearch(ctx context.Context, rounding float64) (defined bool) {
	slope := floats.Dot(d.direction, d.Gradient)
	longest := d.steps.Longest / floats.Norm(d.direction, 2)
	lo, hi := 0.0, math.Inf(1)
	d.best.Value, defined = d.Value, true
	for step := min(1, longest); -slope*(step-lo) > rounding && lo < step && step < hi && ctx.Err() == nil; {
		d.trial.Value = d.f(floats.AddScaledTo(d.trial.X, d.X, step, d.direction), d.trial.Gradient)
		if defined = !math.IsNaN(d.trial.Value); d.trial.Value < d.Value+1e-4*step*slope {
			d.best, d.trial, lo = d.trial, d.best, step
			if floats.Dot(d.direction, d.best.Gradient) >= 0.9*slope {
				break
			}
		} else {
			hi = step
		}
		step = min(lo+(hi-lo)/3, max(4*lo, step), longest)
	}
	return defined
}

// remember adds the step to best, in place of the oldest if there are enough.
func (d *Descent) remember() {
	var p curvaturePair
	if len(d.pairs) < d.steps.Remembered {
		p.s, p.y = make([]float64, len(d.X)), make([]float64, len(d.X))
	} else {
		p = d.pairs[0]
		d.pairs = slices.Delete(d.pairs, 0, 1)
	}
	p.sy = floats.Dot(floats.SubTo(p.s, d.best.X, d.X), floats.SubTo(p.y, d.best.Gradient, d.Gradient))
	if p.sy <= 1e-10*math.Sqrt(floats.Dot(p.s, p.s))*math.Sqrt(floats.Dot(p.y, p.y)) {
		d.pairs = nil // a concave stretch, where the old pairs would keep steps short
		return
	}
	d.pairs = append(d.pairs, p)
}

// precondition multiplies v by the estimate of the inverse Hessian: the two-loop
// recursion, from the multiple s·y/y·y of the identity.
func (d *Descent) precondition(v []float64) {
	shares := make([]float64, len(d.pairs))
	for k, p := range slices.Backward(d.pairs) {
		shares[k] = floats.Dot(p.s, v) / p.sy
		floats.AddScaled(v, -shares[k], p.y)
	}
	last := d.pairs[len(d.pairs)-1]
	floats.Scale(last.sy/floats.Dot(last.y, last.y), v)
	for k, p := range d.pairs {
		floats.AddScaled(v, shares[k]-floats.Dot(p.y, v)/p.sy, p.s)
	}
}
