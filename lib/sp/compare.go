package sp

import (
	"context"
	"slices"

	"github.com/structpred/structpred/lib/internal/evaluate"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/result"
)

// A Comparison is a list of learners, and of losses to score them by. Its
// methods give every learner the same training and test rows.
type Comparison[Z, Y any] struct{ comparison *evaluate.Comparison }

// Compare returns a comparison of learners under this loss. A learner may have
// been made for another loss: it is then decoded for one and scored by the other.
func (l Loss[Z, Y]) Compare(learners ...Learner[Z, Y]) Comparison[Z, Y] {
	c := &evaluate.Comparison{Losses: []*loss.Loss{orZero(l.loss)}}
	for _, one := range learners {
		c.Learners = append(c.Learners, learnerOf(one.learner))
	}
	return Comparison[Z, Y]{c}
}

func alone(l *model.Learner) *evaluate.Comparison { return new(evaluate.Alone(learnerOf(l))) }

// AlsoUnder returns the comparison with more losses to score by.
func (c Comparison[Z, Y]) AlsoUnder(losses ...Loss[Z, Y]) Comparison[Z, Y] {
	more := *orZero(c.comparison)
	for _, l := range losses {
		more.Losses = append(slices.Clip(more.Losses), orZero(l.loss))
	}
	return Comparison[Z, Y]{&more}
}

// String lists the learners and the losses.
func (c Comparison[Z, Y]) String() string { return orZero(c.comparison).String() }

// Test fits each learner to train and returns its risk on test under each loss.
// The standard errors are over the test rows.
func (c Comparison[Z, Y]) Test(ctx context.Context, train, test Data[Y]) (Table, error) {
	return tableOf(orZero(c.comparison).Test(live(ctx), plainData(&train), plainData(&test)))
}

// A FoldOption is a setting of a cross-validation: Folds (5 by default),
// Repeats (1), Seed, or any other [SplitOption].
type FoldOption interface{ applyToFolds(*evaluate.Folds) }

func (f Folds) applyToFolds(s *evaluate.Folds)   { s.Folds = int(f) }
func (r Repeats) applyToFolds(s *evaluate.Folds) { s.Repeats = int(r) }
func (v Seed) applyToFolds(s *evaluate.Folds)    { s.Seed = uint64(v) }

func foldsOf(options []FoldOption) evaluate.Folds {
	set := evaluate.Folds{Folds: 5, Repeats: 1}
	for _, o := range options {
		o.applyToFolds(&set)
	}
	return set
}

// CrossValidate returns each learner's risk under each loss by k-fold
// cross-validation, on shuffled rows unless a [SplitOption] says otherwise: the
// mean over folds, with its standard error over folds. Repeats reshuffle the same
// rows, so they steady the mean but do not shrink the standard error.
func (c Comparison[Z, Y]) CrossValidate(ctx context.Context, data Data[Y], options ...FoldOption) (Table, error) {
	return tableOf(orZero(c.comparison).CrossValidate(live(ctx), plainData(&data), foldsOf(options)))
}

// CrossValidate is Comparison.CrossValidate for one learner under its own loss.
func (l Learner[Z, Y]) CrossValidate(ctx context.Context, data Data[Y], options ...FoldOption) (Estimate, error) {
	return onlyRisk(alone(l.learner).CrossValidate(live(ctx), plainData(&data), foldsOf(options)))
}

func onlyRisk(t result.Table, err error) (Estimate, error) {
	if err != nil {
		return Estimate{}, err
	}
	risk := Estimate(t.Cells[0][0])
	risk.Notes = t.Notes
	return risk, nil
}
