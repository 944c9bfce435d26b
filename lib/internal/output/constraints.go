package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/random"
)

// Parametric is the curve or surface that point traces as its parameters range
// from lower to upper: a constraint for Multitask. Its Check tests only the size
// of a vector, and not whether it is on the surface.
func Parametric(name string, lower, upper []float64, point func(t []float64) []float64) Space {
	box := minimize.Box{Lo: slices.Clone(lower), Hi: slices.Clone(upper)}
	if err := checkParameters(box); err != nil || point == nil {
		return Space{Type: Vector, Name: name, Err: cmp.Or(err, errors.New("the function is nil"))}
	}
	s := vectorSpace(name, len(point(slices.Clone(lower))))
	s.Random = func(rng *rand.Rand) any { return slices.Clone(point(pointIn(rng, box))) }
	s.Minimize = func(ctx context.Context, f func(any) float64, _ []any) (any, error) {
		guard := vectorGuard{what: "a point of " + name, size: s.Shape.Size}
		at := func(t []float64) []float64 { return guard.pass(point(slices.Clone(t))) }
		objective := func(t []float64) float64 { return f(at(t)) }
		r := minimize.Result{Converged: true}
		if len(box.Lo) == 1 {
			r.X = []float64{minimize.Scan(func(t float64) float64 { return objective([]float64{t}) }, box.Lo[0], box.Hi[0], nil)}
			r.Value = objective(r.X)
		} else {
			r = box.Search(ctx, objective, box.Sample(256), minimize.Defaults())
		}
		r.X = at(r.X)
		return guard.result(ctx, r)
	}
	return s
}

func checkParameters(box minimize.Box) error {
	if len(box.Lo) != len(box.Hi) || len(box.Lo) == 0 {
		return fmt.Errorf("got %d lower and %d upper bounds, want one of each for every parameter", len(box.Lo), len(box.Hi))
	}
	for j := range box.Lo {
		if err := Interval(box.Lo[j], box.Hi[j]).Err; err != nil {
			return fmt.Errorf("parameter %d: %w", j, err)
		}
	}
	return nil
}

// Projection is the bounded set of vectors onto which project maps: a constraint
// for Multitask. project returns the set's nearest point, and may change its
// argument.
func Projection(name string, size int, project func(v []float64) []float64) Space {
	s := vectorSpace(name, size)
	if project == nil {
		s.Err = errors.New("the function is nil")
	}
	s.Random = func(rng *rand.Rand) any { return slices.Clone(project(random.Normal(rng, size))) }
	s.Member = func(value any) error {
		v := value.([]float64)
		if err := CheckCoordinates(v, size, false); err != nil {
			return err
		}
		if p := project(slices.Clone(v)); len(p) != size || !(floats.Distance(p, v, 2) <= Tolerance*(1+floats.Norm(v, 2))) {
			return fmt.Errorf("%s is not in %s: it projects to %s", formatCoordinates(v), name, formatCoordinates(p))
		}
		return nil
	}
	s.Minimize = func(ctx context.Context, f func(any) float64, labels []any) (any, error) {
		near := slices.DeleteFunc(As[[]float64](labels), floats.HasNaN)
		if len(near) == 0 {
			return nil, errNoStart
		}
		guard := vectorGuard{what: "the projection onto " + name, size: size}
		starts := append(minimize.Around(near).Sample(64), FewRows(near)...)
		return guard.result(ctx, minimize.Projected(ctx, func(z []float64) float64 { return f(z) },
			func(v []float64) []float64 { return guard.pass(project(v)) }, starts, minimize.Defaults()))
	}
	return s
}

// A vectorGuard keeps what a user's function returns from derailing a search,
// and remembers the first fault.
type vectorGuard struct {
	what string
	size int
	err  error
}

// pass returns a copy of v, or zeros if v is not a finite vector of the right size.
func (g *vectorGuard) pass(v []float64) []float64 {
	if err := CheckCoordinates(v, g.size, false); err != nil {
		g.err = cmp.Or(g.err, fmt.Errorf("%s: %w", g.what, err))
		return make([]float64, g.size)
	}
	return slices.Clone(v)
}

func (g *vectorGuard) result(ctx context.Context, r minimize.Result) ([]float64, error) {
	if g.err != nil {
		return nil, g.err
	}
	return minimize.Outcome(ctx, r)
}
