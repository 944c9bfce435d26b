package weights

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/order"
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

// HeldOut returns each training row's estimate with the weights h_j of the row
// and its copies taken out: (θ − Σ h_j·U_j)/(1 − Σ h_j). For ridge weights that is
// the fit without them.
func (r Regressor) HeldOut(ctx context.Context) (linalg.Matrix, error) {
	own, err := leverages(ctx, r.Weigher, r.x)
	if err != nil {
		return linalg.Matrix{}, err
	}
	heldOut, err := r.Theta.everywhere(ctx, r.x, r.u.Width)
	if err != nil {
		return linalg.Matrix{}, err
	}
	const least = 1e-10 // of the weight that is left
	taken := make([]float64, r.u.Width)
	takeOut := func(copies []int) bool {
		rest := 1 - floats.Sum(order.Pick(own, copies))
		if !(rest > least) {
			return false
		}
		clear(taken)
		for _, j := range copies {
			r.u.Add(taken, own[j], j)
		}
		for _, i := range copies {
			floats.Sub(heldOut.Row(i), taken)
			floats.Scale(1/rest, heldOut.Row(i))
		}
		return true
	}
	for _, copies := range rows.Copies(r.x) {
		if takeOut(copies) {
			continue
		}
		// The copies are all of the row's neighbours, so only it can go.
		if i := slices.IndexFunc(copies, func(i int) bool { return !takeOut([]int{i}) }); i >= 0 {
			return linalg.Matrix{}, fmt.Errorf("training row or part %d has all of its own weight, so it cannot be held out: "+
				"use a larger λ, a wider kernel or more neighbours", copies[i])
		}
	}
	return heldOut, nil
}

// everywhere applies the regression to any number of rows, a batch at a time.
func (r Regression) everywhere(ctx context.Context, x rows.Rows, width int) (linalg.Matrix, error) {
	all, batch := linalg.New(x.Len(), width), BatchSize(width)
	for from := 0; from < x.Len(); from += batch {
		to := min(from+batch, x.Len())
		theta, err := r(ctx, rows.Range(x, from, to))
		if err != nil {
			return linalg.Matrix{}, err
		}
		all.RowSlice(from, to).CopyFrom(theta)
	}
	return all, nil
}

// A leveraged weigher has a cheaper way to α_i(x_i) than the whole of α.
type leveraged interface {
	leverages(ctx context.Context, x rows.Rows) ([]float64, error)
}

// leverages returns α_i(x_i) for each of the training rows x.
func leverages(ctx context.Context, w Weigher, x rows.Rows) ([]float64, error) {
	if fast, ok := w.(leveraged); ok {
		return fast.leverages(ctx, x)
	}
	return diagonalOfAlpha(ctx, w, x)
}

func diagonalOfAlpha(ctx context.Context, w Weigher, x rows.Rows) ([]float64, error) {
	return inBatches(ctx, x.Len(), func(own []float64, from int) error {
		alpha, err := w.Alpha(ctx, rows.Range(x, from, from+len(own)))
		for i := 0; i < len(own) && err == nil; i++ {
			own[i] = alpha.At(i, from+i)
		}
		return err
	})
}

// inBatches returns n leverages, which fill gives from a row on.
func inBatches(ctx context.Context, n int, fill func(own []float64, from int) error) ([]float64, error) {
	_, bar := progress.Start(ctx, "holding out each row", n)
	defer bar.Finish()
	own, batch := make([]float64, n), min(BatchSize(n), 256)
	for from := 0; from < n; from += batch {
		to := min(from+batch, n)
		if err := fill(own[from:to], from); err != nil {
			return nil, err
		}
		bar.Add(to - from)
	}
	return own, nil
}
