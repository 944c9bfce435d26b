package minimize

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
)

// ErrNotConverged is wrapped by the error of an iterative method that stopped
// early. Its other result is still set, to the best found.
var ErrNotConverged = errors.New("did not converge")

// Failed reports whether err leaves its call without a result.
func Failed(err error) bool { return err != nil && !errors.Is(err, ErrNotConverged) }

// Defaults returns the limits of a decoder whose user gave none.
func Defaults() Limits { return Limits{Iterations: 1000, Tolerance: 1e-7, Starts: 8} }

// UnitWeights returns the weights scaled so that the largest has size 1. That
// moves no minimum, and far from the data they can be small enough to underflow.
func UnitWeights(alpha []float64) []float64 {
	scaled := make([]float64, len(alpha))
	if largest := floats.Norm(alpha, math.Inf(1)); largest > 0 {
		for i, a := range alpha {
			scaled[i] = a / largest
		}
	}
	return scaled
}

// Outcome returns the end of a descent, with an error if it stopped early.
func Outcome(ctx context.Context, r Result) ([]float64, error) {
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case !linalg.Finite(r.Value):
		return nil, fmt.Errorf("the weighted loss is %v wherever the decoder looked", r.Value)
	case !r.Converged:
		return r.X, fmt.Errorf("the descent %w", ErrNotConverged)
	}
	return r.X, nil
}
