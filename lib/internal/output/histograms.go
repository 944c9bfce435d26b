package output

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/histogram"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/minimize"
)

// Tolerance is how far a histogram's sum or a unit vector's length may be
// from 1. It lets through what was computed in single precision.
const Tolerance = 1e-6

// Histograms is the space of histograms with the given number of bins, whose
// masses sum to 1 within 1e-6.
func Histograms(bins int) Space {
	return Space{
		Spec: sized("histograms", bins), Type: Histogram,
		Name: fmt.Sprintf("histograms of %d bins", bins), Shape: Shape{Kind: "histogram", Size: bins},
		Err: limit.Count("bins", bins), Size: math.Inf(1),
		Member: func(v any) error {
			h := v.([]float64)
			if len(h) != bins {
				return fmt.Errorf("the histogram has %d bins, but the loss is on %d", len(h), bins)
			}
			if err := checkMasses(h); err != nil {
				return err
			}
			if sum := floats.Sum(h); math.Abs(sum-1) > Tolerance {
				return fmt.Errorf("the histogram sums to %.8g, want 1: HistogramOf scales it", sum)
			}
			return nil
		},
		Format: func(h any, _ []string) string { return formatCoordinates(h.([]float64)) },
		Random: func(rng *rand.Rand) any {
			h := make([]float64, bins)
			for j := range h {
				h[j] = rng.ExpFloat64() - 0.2 // so that some bins are empty
			}
			return histogram.Clip(h)
		},
		Minimize: func(ctx context.Context, f func(any) float64, labels []any) (any, error) {
			starts := append(histogram.Landmarks(bins), FewRows(As[[]float64](labels))...)
			return minimize.Outcome(ctx, minimize.SearchSimplex(ctx, func(z []float64) float64 { return f(z) }, starts, minimize.Defaults()))
		},
	}
}

func checkMasses(masses []float64) error {
	for j, mass := range masses {
		if !(mass >= 0 && linalg.Finite(mass)) {
			return fmt.Errorf("bin %d is %v, want a mass of 0 or more", j, mass)
		}
	}
	return nil
}

// HistogramOf returns the given masses, such as counts, scaled to sum to 1.
func HistogramOf(masses []float64) ([]float64, error) {
	if err := checkMasses(masses); err != nil {
		return nil, err
	}
	if floats.Sum(masses) == 0 {
		return nil, errors.New("the histogram has no mass")
	}
	return Normalized(masses), nil
}

// Normalized returns a copy of h whose sum is 1 to within rounding.
func Normalized(h []float64) []float64 { return histogram.Clip(slices.Clone(h)) }
