package weights

import (
	"context"
	"errors"
	"math"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/rows"
)

const (
	// roughError bounds the error E in ΦᵀΦ as a share of the penalty P. The fit is then
	// the exact one for the penalty P + E, which lies between (1 ± roughError)·P.
	// Such bounds add, so they also hold for sums that were made in parts.
	roughError = 1e-3

	// leastRoughRows repay the block that is wasted when float32 is refused.
	leastRoughRows = 8192
)

// A rowPenalty is λ·L·Lᵀ, which is each row's share of the penalty.
type rowPenalty struct {
	lambda float64
	factor linalg.Matrix // L; empty for the identity
}

var errNotRough = errors.New("these sums need float64")

// roughSums is sums with the products of ΦᵀΦ in float32. If that is no faster, or
// errs by more than roughError, it leaves second alone and returns errNotRough.
func (r *featureRidge) roughSums(ctx context.Context, x rows.Rows, second linalg.Matrix, u *embedding.Embedding) (linalg.Matrix, error) {
	n, width := x.Len(), second.Rows
	if r.penalty.lambda == 0 || n < leastRoughRows || !linalg.RoughIsFaster(width) || memory.Check("sums", 3*float64(width)*float64(width)) != nil {
		return linalg.Matrix{}, errNotRough
	}
	gram, err := linalg.NewRoughGram(ctx, width, r.penalty.factor)
	if err != nil {
		return linalg.Matrix{}, err
	}
	var sum linalg.Matrix
	nextCheck := 0
	cross, err := r.features.pass(ctx, x, width, u, func(from int, phi linalg.Matrix) (err error) {
		if from == 0 && linalg.SparseGram(phi) {
			return errNotRough
		}
		done := from + phi.Rows
		if err := gram.Add(ctx, phi); err != nil || done < min(nextCheck, n) {
			return err
		}
		// The last check decides. Earlier ones give up early on a pass that is likely
		// to fail it, since rounding errors grow as the root of the rows.
		var bound float64
		nextCheck = 8 * done
		sum, bound, err = gram.Sum(ctx)
		if err == nil && !(bound*math.Sqrt(float64(n)/float64(done)) <= roughError*float64(n)*r.penalty.lambda) {
			return errNotRough
		}
		return err
	})
	for i := 0; i < width && err == nil; i++ {
		linalg.Axpy(1, sum.Row(i)[:i+1], second.Row(i)[:i+1])
	}
	return cross, err
}
