package surrogate

import (
	"context"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

// Features is the matrix Φ that a linear fit multiplies, with a row for each training part.
type Features interface {
	Size() (rows, cols int)
	scores(ctx context.Context, scores, w linalg.Matrix) error   // sets scores = Φwᵀ
	gradient(ctx context.Context, w, slopes linalg.Matrix) error // sets w = slopesᵀΦ
}

// Dense features are stored in full.
type Dense linalg.Matrix

func (d Dense) Size() (rows, cols int) { return d.Rows, d.Cols }

func (d Dense) scores(ctx context.Context, scores, w linalg.Matrix) error {
	return linalg.Gemm(ctx, linalg.NoTrans, linalg.Trans, 1, linalg.Matrix(d), w, 0, scores)
}

func (d Dense) gradient(ctx context.Context, w, slopes linalg.Matrix) error {
	return linalg.Gemm(ctx, linalg.Trans, linalg.NoTrans, 1, slopes, linalg.Matrix(d), 0, w)
}

// Sparse features are those of X, and then a constant 1 if there is an Intercept.
type Sparse struct {
	X         rows.Sparse
	Intercept bool
}

func (s Sparse) Size() (rows, cols int) {
	return s.X.Len(), s.X.Width() + int(linalg.Indicator(s.Intercept))
}

func (s Sparse) scores(ctx context.Context, scores, w linalg.Matrix) error {
	return linalg.For(ctx, w.Rows, 1, func(k, _ int) {
		own, bias := w.Row(k), 0.0
		if s.Intercept {
			bias = own[s.X.Width()]
		}
		for i, row := range s.X.Rows {
			scores.Set(i, k, bias+row.Dot(own))
		}
	})
}

func (s Sparse) gradient(ctx context.Context, w, slopes linalg.Matrix) error {
	return linalg.For(ctx, w.Rows, 1, func(k, _ int) {
		own, sum := w.Row(k), 0.0
		clear(own)
		for i, row := range s.X.Rows {
			row.AddTo(own, slopes.At(i, k))
			sum += slopes.At(i, k)
		}
		if s.Intercept {
			own[s.X.Width()] = sum
		}
	})
}
