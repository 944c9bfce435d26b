package surrogate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/minimize"
)

// A Risk is a convex function that is not negative. It sets grad to its gradient.
type Risk func(ctx context.Context, grad, w []float64) (float64, error)

// Settings control Minimize.
type Settings struct {
	Lambda        float64
	Tolerance     float64 // of the gap between the bounds, as a fraction of the upper
	MaxIterations int
	Report        func(upper, lower float64, evaluations int) // after each iteration; may be nil
}

// Minimize minimises risk(w) + λ‖w‖² by L-BFGS, from w = 0. Strong convexity puts
// the minimum within ‖gradient‖²/4λ of any value, which tells it when to stop.
func Minimize(ctx context.Context, risk Risk, size int, set Settings) (w []float64, converged bool, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var failure error
	fail := func(err error) float64 {
		failure = err
		stop()
		return math.NaN()
	}
	upper, lower, evaluations := math.Inf(1), 0.0, 0
	objective := func(w, grad []float64) float64 {
		evaluations++
		value, err := risk(ctx, grad, w)
		if err != nil {
			return fail(err)
		}
		value += set.Lambda * floats.Dot(w, w)
		floats.AddScaled(grad, 2*set.Lambda, w)
		squares := floats.Dot(grad, grad)
		// After the start, an overflow only tells the line search to take a shorter step.
		if math.IsNaN(value) || math.IsInf(upper, 1) && !(value+squares < math.Inf(1)) {
			return fail(errors.New("the objective is not finite: the features may be too large"))
		}
		if bound := value - squares/(4*set.Lambda); bound > lower {
			lower = bound
		}
		return value
	}
	d := minimize.NewDescent(objective, make([]float64, size), minimize.Steps{First: 1, Longest: math.Inf(1), Remembered: 15})
	upper = d.Value
	for iteration := 1; ; iteration++ {
		stuck, _ := d.Step(ctx, 1e-16*upper)
		if ctx.Err() != nil {
			return nil, false, cmp.Or(failure, ctx.Err())
		}
		if upper = d.Value; set.Report != nil {
			set.Report(upper, lower, evaluations)
		}
		evaluations = 0
		if converged = upper-lower <= set.Tolerance*upper; converged || stuck || iteration >= set.MaxIterations {
			return d.X, converged, nil
		}
	}
}

// Linear returns the risk of scores that are linear in the features. Its w has a
// row of weights for each output, and then any that are shared. mean is given
// the scores, with a row for each row of features, and the shared weights. It
// sets its gradients in both.
func Linear(features Features, outputs int, mean func(ctx context.Context, grad, scores linalg.Matrix, sharedGrad, shared []float64) (float64, error)) Risk {
	n, width := features.Size()
	scores, slopes, own := linalg.New(n, outputs), linalg.New(n, outputs), outputs*width
	return func(ctx context.Context, grad, w []float64) (float64, error) {
		if err := features.scores(ctx, scores, linalg.View(outputs, width, w)); err != nil {
			return 0, err
		}
		value, err := mean(ctx, slopes, scores, grad[own:], w[own:])
		if err != nil {
			return 0, err
		}
		return value, features.gradient(ctx, linalg.View(outputs, width, grad), slopes)
	}
}

// Risk returns the mean of S(W·features_i, codes_i) as a function of W.
func (l Loss) Risk(features Features, codes [][]float64) Risk {
	n := float64(len(codes))
	return Linear(features, len(codes[0]), func(ctx context.Context, grad, scores linalg.Matrix, _, _ []float64) (sum float64, _ error) {
		for i, code := range codes {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			v := l.Value(grad.Row(i), scores.Row(i), code)
			if v < 0 || math.IsNaN(v) {
				return 0, fmt.Errorf("the surrogate is %v at g = %.4g, want 0 or more", v, scores.Row(i))
			}
			sum += v
		}
		floats.Scale(1/n, grad.Data)
		return sum / n, nil
	})
}

// LeastSquares returns the W that minimises the squared Risk plus λ‖W‖².
func LeastSquares(ctx context.Context, features linalg.Matrix, codes [][]float64, lambda float64) ([]float64, error) {
	normal := linalg.New(features.Cols, features.Cols)
	if err := linalg.AddGram(ctx, features, normal); err != nil {
		return nil, err
	}
	normal.AddDiagonal(float64(features.Rows) * lambda)
	if err := linalg.Cholesky(ctx, normal); err != nil {
		return nil, err
	}
	w, err := linalg.Mul(ctx, linalg.Trans, linalg.NoTrans, linalg.FromRows(codes), features)
	if err == nil {
		err = linalg.CholeskySolveRows(ctx, normal, w)
	}
	return w.Data, err
}
