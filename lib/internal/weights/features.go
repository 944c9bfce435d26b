package weights

import (
	"context"
	"errors"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/rows"
)

// A featureMap writes the features φ(x) of each input to a row of phi.
type featureMap func(ctx context.Context, phi linalg.Matrix, x rows.Rows) error

func rawFeatures(_ context.Context, phi linalg.Matrix, x rows.Rows) error {
	for i := range x.Len() {
		clear(phi.Row(i))
		x.At(i).AddTo(phi.Row(i), 1)
	}
	return nil
}

// streamRows is the height of a block of about 16 MB, cut from n rows of this width.
func streamRows(width, n int) int { return min(max(1<<21/max(width, 1)/256*256, 32), 1024, n) }

// stream calls use on the features of each block of x in turn. The blocks
// share one buffer.
func (f featureMap) stream(ctx context.Context, x rows.Rows, width int, use func(from int, phi linalg.Matrix) error) error {
	height := streamRows(width, x.Len())
	buffer := linalg.Borrow(height, width)
	defer linalg.Return(buffer)
	for from := 0; from < x.Len(); from += height {
		block := rows.Range(x, from, min(from+height, x.Len()))
		phi := buffer.RowSlice(0, block.Len())
		if err := f(ctx, phi, block); err != nil {
			return err
		}
		if err := use(from, phi); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// linearIn returns the regression θ(x) = φ(x)·coefficients.
func linearIn(f featureMap, coefficients linalg.Matrix) Regression {
	return func(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
		theta := linalg.New(x.Len(), coefficients.Cols)
		// An exact fit's factor is in memory too, so these blocks are kept to about 6 MB.
		step := max(750_000/coefficients.Rows, 48)
		for start := 0; start < x.Len(); start += step {
			err := f.stream(ctx, rows.Range(x, start, min(start+step, x.Len())), coefficients.Rows, func(from int, phi linalg.Matrix) error {
				return linalg.Gemm(ctx, linalg.NoTrans, linalg.NoTrans, 1, phi, coefficients, 0, theta.RowSlice(start+from, start+from+phi.Rows))
			})
			if err != nil {
				return linalg.Matrix{}, err
			}
		}
		return theta, nil
	}
}

// moments makes one pass over x. It adds the lower triangle of ΦᵀΦ to second,
// unless that is empty, and returns ΦᵀU, unless u is nil.
func (f featureMap) moments(ctx context.Context, x rows.Rows, width int, second linalg.Matrix, u *embedding.Embedding) (linalg.Matrix, error) {
	return f.pass(ctx, x, width, u, func(_ int, phi linalg.Matrix) error {
		if second.Rows == 0 {
			return nil
		}
		return linalg.AddGram(ctx, phi, second)
	})
}

// pass shows each block of Φ to use, and returns ΦᵀU, unless u is nil.
func (f featureMap) pass(ctx context.Context, x rows.Rows, width int, u *embedding.Embedding, use func(from int, phi linalg.Matrix) error) (linalg.Matrix, error) {
	ctx, bar := progress.Start(ctx, "fitting", x.Len())
	defer bar.Finish()
	var cross linalg.Matrix // UᵀΦ, whose rows suit a sparse U
	if u != nil {
		cross = linalg.New(u.Width, width)
	}
	err := f.stream(ctx, x, width, func(from int, phi linalg.Matrix) error {
		defer bar.Add(phi.Rows)
		if err := use(from, phi); err != nil || u == nil {
			return err
		}
		return addTransposedProduct(ctx, u, from, phi, cross)
	})
	return cross.Transpose(), err
}

// addTransposedProduct adds Uᵀ·phi to sum, for as many rows of U as phi has,
// starting at from.
func addTransposedProduct(ctx context.Context, u *embedding.Embedding, from int, phi, sum linalg.Matrix) error {
	buffer := linalg.Borrow(streamRows(u.Width, phi.Rows), u.Width)
	defer linalg.Return(buffer)
	for at := 0; at < phi.Rows; at += buffer.Rows {
		block := buffer.RowSlice(0, min(buffer.Rows, phi.Rows-at))
		for i := range block.Rows {
			clear(block.Row(i))
			u.Add(block.Row(i), 1, from+at+i)
		}
		if err := linalg.AddCross(ctx, block, phi.RowSlice(at, at+block.Rows), sum); err != nil {
			return err
		}
	}
	return nil
}

// featureRidge is ridge regression on few features, so that
//
//	α(x) = Φ (ΦᵀΦ + penalty)⁻¹ φ(x)
//
// It never holds Φ, which has a row for each training row.
type featureRidge struct {
	x        rows.Rows
	features featureMap
	factor   linalg.Matrix // Cholesky's, of ΦᵀΦ + penalty
	penalty  rowPenalty    // if set during the fit, it lets float32 be tried

	first        *embedding.Embedding // the one that was regressed on during the fit, or nil
	coefficients linalg.Matrix        // of first
}

// maxCoefficients bounds the values in a regression's coefficients. A wider
// embedding goes through α.
const maxCoefficients = 1 << 25

// sums adds the lower triangle of ΦᵀΦ over the rows x to second, and returns ΦᵀU, unless u is nil.
func (r *featureRidge) sums(ctx context.Context, x rows.Rows, second linalg.Matrix, u *embedding.Embedding) (linalg.Matrix, error) {
	if cross, err := r.roughSums(ctx, x, second, u); !errors.Is(err, errNotRough) {
		return cross, err
	}
	return r.features.moments(ctx, x, second.Rows, second, u)
}

// A pass does what featureMap.moments does, over all the training rows.
type pass func(ctx context.Context, second linalg.Matrix, u *embedding.Embedding) (linalg.Matrix, error)

func (r *featureRidge) ownMoments(ctx context.Context, second linalg.Matrix, u *embedding.Embedding) (linalg.Matrix, error) {
	return r.sums(ctx, r.x, second, u)
}

// solve takes over penalty, of which it reads the lower triangle.
func (r *featureRidge) solve(ctx context.Context, penalty linalg.Matrix, u *embedding.Embedding, moments pass) error {
	r.factor = penalty
	if u != nil && !u.Identity && r.CheaperToRegress(u.Width, 1) {
		r.first = u
	}
	var err error
	r.coefficients, err = moments(ctx, r.factor, r.first)
	if r.penalty = (rowPenalty{}); err != nil {
		return err
	}
	if err := linalg.Cholesky(ctx, r.factor); err != nil || r.first == nil {
		return err
	}
	return linalg.CholeskySolve(ctx, r.factor, r.coefficients)
}

func (r *featureRidge) Alpha(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
	solved, alpha := linalg.New(x.Len(), r.factor.Rows), linalg.New(x.Len(), r.x.Len())
	if err := r.features(ctx, solved, x); err != nil {
		return linalg.Matrix{}, err
	}
	if err := linalg.CholeskySolveRows(ctx, r.factor, solved); err != nil {
		return linalg.Matrix{}, err
	}
	return alpha, r.features.stream(ctx, r.x, r.factor.Rows, func(from int, phi linalg.Matrix) error {
		return linalg.Gemm(ctx, linalg.NoTrans, linalg.Trans, 1, solved, phi, 0, alpha.Slice(0, x.Len(), from, from+phi.Rows))
	})
}

// CheaperToRegress ignores the number of inputs, because even one α takes a
// whole pass over the training rows.
func (r *featureRidge) CheaperToRegress(width, _ int) bool {
	return width <= maxCoefficients/r.factor.Rows
}

func (r *featureRidge) Regress(ctx context.Context, u *embedding.Embedding) (Regression, error) {
	if u == r.first {
		return linearIn(r.features, r.coefficients), nil
	}
	coefficients, err := r.features.moments(ctx, r.x, r.factor.Rows, linalg.Matrix{}, u)
	if err != nil {
		return nil, err
	}
	return linearIn(r.features, coefficients), linalg.CholeskySolve(ctx, r.factor, coefficients)
}

// leverages uses h_i = ‖L⁻¹φ_i‖², which takes one pass over the rows and not one for each.
func (r *featureRidge) leverages(ctx context.Context, _ rows.Rows) ([]float64, error) {
	own := make([]float64, r.x.Len())
	return own, r.features.stream(ctx, r.x, r.factor.Rows, func(from int, phi linalg.Matrix) error {
		err := linalg.SolveRight(ctx, linalg.Trans, r.factor, phi)
		for i := range phi.Rows {
			own[from+i] = linalg.Dot(phi.Row(i), phi.Row(i))
		}
		return err
	})
}
