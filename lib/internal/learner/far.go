package learner

import (
	"context"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
)

// Far from every training row a kernel underflows to 0. The scores are then the
// same whatever the input, and so is the prediction.

// restingTest returns the test of whether an input's scores are those of such a place.
func (p *Pipeline) restingTest() func(scores []float64) bool {
	switch {
	case p.Weigher != nil && !p.Weigher.Describe().SumsToOne:
		return isZero
	case p.Resting == nil:
		return func([]float64) bool { return false }
	}
	return func(scores []float64) bool {
		for part := range slices.Chunk(scores, len(p.Resting)) {
			if !slices.Equal(part, p.Resting) {
				return false
			}
		}
		return true
	}
}

// farNotes counts the rows that restingTest marked.
func (p *Pipeline) farNotes(ctx context.Context, x rows.Rows, far []bool) []string {
	first := slices.Index(far, true)
	if first < 0 {
		return nil
	}
	if p.Weigher != nil { // θ is 0 also where weights cancel
		parts, _ := rows.Parts(rows.Range(x, first, first+1), p.PartWidth)
		if alpha, err := p.Weigher.Alpha(ctx, rows.Range(parts, 0, 1)); err != nil || !isZero(alpha.Row(0)) {
			return nil
		}
	}
	const advice = "scale the features as the training rows were, or widen the kernel"
	if len(far) == 1 {
		return []string{"no training row has any weight at this input, so its prediction is arbitrary: " + advice}
	}
	return []string{fmt.Sprintf("no training row has any weight at %d of the %d inputs (the first is row %d), so their predictions are arbitrary: %s",
		output.SizeOf(far), len(far), first, advice)}
}
