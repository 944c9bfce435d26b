package sp

import (
	"context"
	"errors"

	"github.com/structpred/structpred/lib/internal/output"
)

// The generic types only convert, to and from the plain forms of package
// output. Whatever is in a generic method is compiled again for each pair of
// output types, so the work belongs in lib/internal, and these functions are
// kept from being inlined.

// plainAt returns the plain form of the output that p points to, or nil if that
// is the output itself.
func plainAt(p any) any {
	switch p := p.(type) {
	case *Set:
		return []bool(*p)
	case *Ranking:
		return []int(*p)
	case *Sequence:
		return []int(*p)
	case *Tree:
		return []int(*p)
	case *LabeledTree:
		return each(*p, func(d Dependency) output.Dependency { return output.Dependency(d) })
	case *Grades:
		return []float64(*p)
	case *Histogram:
		return []float64(*p)
	case *Vector:
		return []float64(*p)
	case *Grid:
		return [][]bool(*p)
	case *Pose:
		return each(*p, func(j Joint) output.Joint { return output.Joint(j) })
	}
	return nil
}

// setTyped undoes plainAt, and reports whether there was anything to undo.
func setTyped(p, v any) bool {
	switch p := p.(type) {
	case *Set:
		*p = v.([]bool)
	case *Ranking:
		*p = v.([]int)
	case *Sequence:
		*p = v.([]int)
	case *Tree:
		*p = v.([]int)
	case *LabeledTree:
		*p = each(v.([]output.Dependency), func(d output.Dependency) Dependency { return Dependency(d) })
	case *Grades:
		*p = v.([]float64)
	case *Histogram:
		*p = v.([]float64)
	case *Vector:
		*p = v.([]float64)
	case *Grid:
		*p = v.([][]bool)
	case *Pose:
		*p = each(v.([]output.Joint), func(j output.Joint) Joint { return Joint(j) })
	default:
		return false
	}
	return true
}

//go:noinline
func plain[T any](v T) any {
	if p := plainAt(&v); p != nil {
		return p
	}
	return v
}

//go:noinline
func typed[T any](v any) (t T) {
	if v != nil && !setTyped(&t, v) {
		t = v.(T)
	}
	return t
}

//go:noinline
func plainList[T any](values []T) []any { return each(values, plain) }

//go:noinline
func typedList[T any](values []any) []T { return each(values, typed[T]) }

// each returns f of each value. Nil stays nil.
func each[From, To any](values []From, f func(From) To) []To {
	if values == nil {
		return nil
	}
	mapped := make([]To, len(values))
	for i, v := range values {
		mapped[i] = f(v)
	}
	return mapped
}

// orZero lets the zero value of a type that holds a pointer report that it is empty.
//
//go:noinline
func orZero[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

// live replaces a nil context by one that has ended, with an error that says so.
func live(ctx context.Context) context.Context {
	if ctx != nil {
		return ctx
	}
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	return nilContext{ended}
}

type nilContext struct{ context.Context }

var errNilContext = errors.New("the context is nil: pass ctx, or context.Background()")

func (nilContext) Err() error { return errNilContext }
