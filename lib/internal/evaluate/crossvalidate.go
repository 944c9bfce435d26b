package evaluate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
)

// Folds holds the settings of a cross-validation.
type Folds struct {
	Folds, Repeats int
	Seed           uint64
	Design
}

const maxRepeats = 10_000

// CheckRepeats refuses too few repeats, or too many.
func CheckRepeats(repeats int) error {
	if repeats < 1 || repeats > maxRepeats {
		return fmt.Errorf("got %d repeats, want 1 to %d", repeats, maxRepeats)
	}
	return nil
}

// CrossValidate returns each learner's risk under each loss by k-fold
// cross-validation: the mean over folds, with its standard
// error over folds. Repeats reshuffle the same rows, so they steady the mean
// but do not shrink the standard error.
func (c Comparison) CrossValidate(ctx context.Context, data dataset.Data, set Folds) (result.Table, error) {
	if err := cmp.Or(c.Check(), CheckRepeats(set.Repeats)); err != nil {
		return result.Table{}, err
	}
	if err := model.CheckData(c.Losses[0], data); err != nil {
		return result.Table{}, err
	}
	plan, err := set.Plan(data)
	if err != nil {
		return result.Table{}, err
	}
	s, err := c.run(ctx, "cross-validating", splits{data, nil, set.Repeats * set.Folds, plan.At})
	if err != nil {
		return result.Table{}, err
	}
	title := fmt.Sprintf("Risk by %d-fold cross-validation%s ± standard error", set.Folds, set.words())
	t := c.table(title, s, func(folds []result.Estimate) result.Estimate {
		all, variance := meanOfMeans(folds), 0.0
		for repeat := range slices.Chunk(folds, set.Folds) {
			variance += math.Pow(meanOfMeans(repeat).StdErr, 2) / float64(set.Repeats)
		}
		all.StdErr = math.Sqrt(variance)
		return all
	})
	if t.Overlap = plan.overlap; set.Groups == nil && set.Times == nil {
		t.Notes = append(t.Notes, copiesNotes(data)...)
	}
	return t, nil
}

// copiesNotes warns if a tenth of the rows are copies, which folds put on both sides.
func copiesNotes(data dataset.Data) []string {
	if data.X == nil {
		return nil
	}
	copies := data.Len() - len(rows.Copies(data.X))
	if 10*copies < data.Len() {
		return nil
	}
	return []string{fmt.Sprintf("%d of the %d rows have the features of an earlier row, so the risk may flatter: remove the copies, or keep them in one fold with Groups", copies, data.Len())}
}

// shuffled returns the order of n rows in the given repeat.
func shuffled(n int, seed uint64, repeat int) []int { return generator(seed, repeat).Perm(n) }

func generator(seed uint64, repeat int) *rand.Rand {
	const oddGoldenRatio = 0x9e3779b97f4a7c15 // keeps the repeats of nearby seeds apart
	return random.New(seed + uint64(repeat)*oddGoldenRatio)
}

func meanOfMeans(estimates []result.Estimate) result.Estimate {
	means := make([]float64, len(estimates))
	for i, e := range estimates {
		means[i] = e.Mean
	}
	return result.EstimateOf(means)
}
