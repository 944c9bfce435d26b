package weights

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/rows"
)

// A Regressor is a fitted weighting that serves one embedding, for the methods
// that build on its estimates.
type Regressor struct {
	Weigher Weigher
	Theta   Regression
	x       rows.Rows
	u       *embedding.Embedding
}

// NewRegressor regresses u with weights that were fitted to the rows x.
func NewRegressor(ctx context.Context, w Weigher, x rows.Rows, u *embedding.Embedding) (Regressor, error) {
	theta, err := w.Regress(ctx, u)
	return Regressor{w, theta, x, u}, err
}

// Plan gives Theta, as Sums.Plan would.
func (r Regressor) Plan(context.Context, int) (Regression, int, error) {
	return r.Theta, BatchSize(r.u.Width), nil
}

// HeldOut returns each training row's estimate with its own weight h taken out:
// (θ − h·U_i)/(1 − h). For ridge weights that is the fit without the row.
func (r Regressor) HeldOut(ctx context.Context) (linalg.Matrix, error) {
	own, err := leverages(ctx, r.Weigher, r.x)
	if err != nil {
		return linalg.Matrix{}, err
	}
	heldOut, batch := linalg.New(r.x.Len(), r.u.Width), BatchSize(r.u.Width)
	for from := 0; from < r.x.Len(); from += batch {
		to := min(from+batch, r.x.Len())
		theta, err := r.Theta(ctx, rows.Range(r.x, from, to))
		if err != nil {
			return linalg.Matrix{}, err
		}
		heldOut.RowSlice(from, to).CopyFrom(theta)
	}
	for i, h := range own {
		if !(1-h > 1e-10) {
			return linalg.Matrix{}, fmt.Errorf("training row or part %d has all of its own weight, so it cannot be held out: "+
				"use a larger λ, a wider kernel or more neighbours", i)
		}
		r.u.Add(heldOut.Row(i), -h, i)
		floats.Scale(1/(1-h), heldOut.Row(i))
	}
	return heldOut, nil
}

// A leveraged weigher has a cheaper way to α_i(x_i) than the whole of α.
type leveraged interface {
	// leverages fills own for the training rows that start at from.
	leverages(ctx context.Context, own []float64, from int) error
}

// leverages returns α_i(x_i) for each training row.
func leverages(ctx context.Context, w Weigher, x rows.Rows) ([]float64, error) {
	if tuned, ok := w.(*tunedRidge); ok {
		return leverages(ctx, tuned.Weigher, tuned.tuning.Transform.Apply(x))
	}
	n := x.Len()
	ctx, bar := progress.Start(ctx, "holding out each row", n)
	defer bar.Finish()
	own, batch := make([]float64, n), min(BatchSize(n), 256)
	for from := 0; from < n; from += batch {
		to := min(from+batch, n)
		if fast, ok := w.(leveraged); ok {
			if err := fast.leverages(ctx, own[from:to], from); err != nil {
				return nil, err
			}
		} else {
			alpha, err := w.Alpha(ctx, rows.Range(x, from, to))
			if err != nil {
				return nil, err
			}
			for i := from; i < to; i++ {
				own[i] = alpha.At(i-from, i)
			}
		}
		bar.Add(to - from)
	}
	return own, nil
}
