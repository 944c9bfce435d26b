package output

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/random"
)

// Vectors is the space of vectors of the given size. A loss on it is decoded
// within the smallest box that holds the training labels.
func Vectors(size int) Space {
	s := vectorSpace(fmt.Sprintf("vectors of size %d", size), size)
	s.Spec = sized("vectors", size)
	s.Random = func(rng *rand.Rand) any { return random.Normal(rng, size) }
	s.Among = func(rng *rand.Rand, labels []any) any { return pointIn(rng, minimize.Around(As[[]float64](labels))) }
	s.Minimize = func(ctx context.Context, f func(any) float64, labels []any) (any, error) {
		if len(labels) == 0 {
			return nil, errNoStart
		}
		box := minimize.Around(As[[]float64](labels))
		starts := append(box.Sample(64), FewRows(As[[]float64](labels))...)
		return minimize.Outcome(ctx, box.Search(ctx, func(z []float64) float64 { return f(z) }, starts, minimize.Defaults()))
	}
	return s
}

// vectorSpace starts a space whose outputs are finite vectors of one size.
func vectorSpace(name string, size int) Space {
	return Space{
		Type: Vector, Name: name, Shape: Shape{Kind: "vector", Size: size}, Err: limit.Count("coordinates", size), Size: math.Inf(1),
		Member: func(v any) error { return CheckCoordinates(v.([]float64), size, false) },
		Format: func(v any, _ []string) string { return formatCoordinates(v.([]float64)) },
	}
}

// CheckCoordinates refuses a vector of another size, or with a coordinate that is no real.
func CheckCoordinates(v []float64, size int, mayBeMissing bool) error {
	if len(v) != size {
		return fmt.Errorf("got %d coordinates, but the loss is on %d", len(v), size)
	}
	for j, x := range v {
		if mayBeMissing && math.IsNaN(x) {
			continue
		}
		if err := CheckReal(x); err != nil {
			return fmt.Errorf("coordinate %d: %w", j, err)
		}
	}
	return nil
}

func formatCoordinates(v []float64) string {
	const shown = 8
	text := fmt.Sprintf("%.3g", v[:min(len(v), shown)])
	if len(v) > shown {
		text = text[:len(text)-1] + " …]"
	}
	return text
}

// FewRows returns a fixed sample of at most 128 of the rows.
func FewRows(rows [][]float64) [][]float64 { return order.Pick(rows, random.Sample(0, len(rows), 128)) }

func pointIn(rng *rand.Rand, box minimize.Box) []float64 {
	v := make([]float64, len(box.Lo))
	for j := range v {
		v[j] = random.Uniform(rng, box.Lo[j], box.Hi[j])
	}
	return v
}

// Unobserved returns the label in which every value is missing.
func Unobserved(size int) []float64 { return slices.Repeat([]float64{math.NaN()}, size) }

// Observed returns the positions in y that are not NaN.
func Observed(y []float64) []int {
	return slices.DeleteFunc(order.UpTo(len(y)), func(t int) bool { return math.IsNaN(y[t]) })
}

// TaskValues is the space of labels in which NaN marks a task as not observed.
func TaskValues(size int) Space {
	s := vectorSpace(fmt.Sprintf("values of %d tasks", size), size)
	s.Spec = sized("task values", size)
	s.Member = func(v any) error {
		y := v.([]float64)
		err := CheckCoordinates(y, size, true)
		if err == nil && len(Observed(y)) == 0 {
			err = errors.New("every task's value is NaN")
		}
		return err
	}
	s.Random = func(rng *rand.Rand) any {
		y := Unobserved(size)
		y[rng.IntN(size)] = rng.NormFloat64()
		return y
	}
	return s
}
