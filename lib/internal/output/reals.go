package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/random"
)

// MaxReal leaves room to square a residual that is divided by a scale.
const MaxReal = 1e75

// Reals is the space of real numbers, up to 1e75 in size. A loss on it is
// decoded within the span of the training labels, since with negative weights
// there may be no minimum on the whole line.
func Reals() Space {
	return Space{
		Spec: sized("reals"), Type: Real, Name: "reals", Shape: Shape{Kind: "real", Size: 1}, Size: math.Inf(1),
		Member: func(v any) error { return CheckReal(v.(float64)) },
		Random: func(rng *rand.Rand) any { return 2 * rng.NormFloat64() },
		Among: func(rng *rand.Rand, labels []any) any {
			ys := As[float64](labels)
			return random.Uniform(rng, slices.Min(ys), slices.Max(ys))
		},
		Minimize: func(ctx context.Context, f func(any) float64, labels []any) (any, error) {
			if len(labels) == 0 {
				return 0.0, errNoStart
			}
			ys := As[float64](labels)
			return scanReals(ctx, func(z float64) float64 { return f(z) }, slices.Min(ys), slices.Max(ys), ys)
		},
	}
}

var errNoStart = errors.New("no label is a possible prediction, so the search has nowhere to start: use OverCandidates or WithDecoder")

// CheckReal refuses NaN, and a number beyond MaxReal.
func CheckReal(v float64) error {
	if !(math.Abs(v) <= MaxReal) {
		return fmt.Errorf("got %v, want a number of at most %v in size", v, MaxReal)
	}
	return nil
}

func scanReals(ctx context.Context, f func(float64) float64, lo, hi float64, points []float64) (float64, error) {
	z := minimize.Scan(f, lo, hi, points)
	_, err := minimize.Outcome(ctx, minimize.Result{Value: f(z), Converged: true})
	return z, err
}

// Interval is the space of the reals from lo to hi, ends included.
func Interval(lo, hi float64) Space {
	s := Reals()
	s.Spec = Spec{Kind: "interval", Bounds: []float64{lo, hi}}
	s.Name, s.Among = fmt.Sprintf("reals from %v to %v", lo, hi), nil
	if s.Err = cmp.Or(CheckReal(lo), CheckReal(hi)); s.Err == nil && lo > hi {
		s.Err = fmt.Errorf("the interval from %v to %v is empty", lo, hi)
	}
	s.Member = func(value any) error {
		if v := value.(float64); !(v >= lo && v <= hi) {
			return fmt.Errorf("got %v, want %v to %v", v, lo, hi)
		}
		return nil
	}
	s.Random = func(rng *rand.Rand) any { return random.Uniform(rng, lo, hi) }
	s.Minimize = func(ctx context.Context, f func(any) float64, labels []any) (any, error) {
		return scanReals(ctx, func(z float64) float64 { return f(z) }, lo, hi, As[float64](labels))
	}
	return s
}
