package weights

import (
	"context"
	"sync/atomic"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

// A batch of inputs is sized so that its weights take at most batchValues
// numbers, and so that an interrupt is seen soon.
const (
	batchValues = 1 << 22
	BatchRows   = 1024
)

// BatchSize returns how many inputs to take at a time, if each gives so many numbers.
func BatchSize(width int) int { return min(max(batchValues/max(width, 1), 1), BatchRows) }

// Sums computes θ = α·U, by a regression on U or by forming α.
type Sums struct {
	Weigher    Weigher
	U          *embedding.Embedding
	regression atomic.Pointer[Regression]
}

// Plan returns the cheaper way to serve so many inputs, and its batch size.
func (s *Sums) Plan(ctx context.Context, inputs int) (Regression, int, error) {
	if s.U.Identity || !s.Weigher.CheaperToRegress(s.U.Width, inputs) {
		return throughAlpha(s.Weigher, s.U), BatchSize(max(s.U.Rows, s.U.Width)), nil
	}
	if s.regression.Load() == nil {
		r, err := s.Weigher.Regress(ctx, s.U)
		if err != nil {
			return nil, 0, err
		}
		s.regression.Store(&r)
	}
	return *s.regression.Load(), BatchSize(s.U.Width), nil
}

// throughAlpha returns the regression that forms α.
func throughAlpha(w Weigher, u *embedding.Embedding) Regression {
	return func(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
		alpha, err := w.Alpha(ctx, x)
		if err != nil || u.Identity {
			return alpha, err
		}
		theta := linalg.New(x.Len(), u.Width)
		return theta, linalg.Each(ctx, x.Len(), false, func(i int) error {
			u.SumInto(theta.Row(i), alpha.Row(i))
			return nil
		})
	}
}
