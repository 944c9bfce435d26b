package loss

import (
	"cmp"
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/output"
)

// An Effort holds those limits of an iterative decoder that the user set.
type Effort struct {
	Iterations, Starts *int
	Tolerance          *float64
}

// over returns the limits, with the defaults for those that are not set.
func (e Effort) over(limits minimize.Limits) (minimize.Limits, error) {
	limits.Iterations, limits.Starts = *cmp.Or(e.Iterations, &limits.Iterations), *cmp.Or(e.Starts, &limits.Starts)
	limits.Tolerance = *cmp.Or(e.Tolerance, &limits.Tolerance)
	switch {
	case limits.Iterations < 1:
		return limits, fmt.Errorf("MaxIterations is %d, want 1 or more", limits.Iterations)
	case limits.Starts < 1:
		return limits, fmt.Errorf("the number of Starts is %d, want 1 or more", limits.Starts)
	case !(limits.Tolerance > 0 && limits.Tolerance < 1):
		return limits, fmt.Errorf("the Tolerance is %v, want a number between 0 and 1", limits.Tolerance)
	}
	return limits, nil
}

// The caveats of the iterative decoders.
const (
	localSearch = "negative weights can make local minima, and it descends from only a few starts"
	localMinima = "it has local minima, and descends from only a few starts"
)

// searching describes the decoding of a loss from its values alone.
func searching(predictions output.Space) Decoding {
	if predictions.Each == nil && predictions.Minimize != nil {
		return Decoding{Searched: true, Approximate: "it is a numerical search, which may miss a narrow minimum"}
	}
	return Decoding{Searched: true}
}

// A descent decodes weights that are at most 1 in size.
type descent func(ctx context.Context, alpha []float64) minimize.Result

// descentDecoder decodes the weights of n labels by an iterative method.
func descentDecoder(n int, descend descent) Decoder {
	return Decoder{U: embedding.Identity(n), Decode: func(ctx context.Context, alpha []float64) (any, error) {
		return minimize.Outcome(ctx, descend(ctx, minimize.UnitWeights(alpha)))
	}}
}

func scaledLimits(alpha []float64) minimize.Limits {
	limits := minimize.Defaults()
	limits.Scale = floats.Norm(alpha, 1)
	return limits
}

// A composed rule is a value and a decoder that Define has put together.
type composed struct {
	of   func(z, y []float64) float64
	bind func(ys []any) (Decoder, error)
}

func (c composed) Of(z, y any) float64 { return c.of(z.([]float64), y.([]float64)) }

func (c composed) Bind(_ context.Context, ys []any) (Decoder, error) { return c.bind(ys) }
