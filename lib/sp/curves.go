package sp

import (
	"context"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/evaluate"
	"github.com/structpred/structpred/lib/internal/model"
)

// A CurveOption is a setting of a learning curve: Sizes (by default up to six,
// halving from all of the training rows), Repeats (3) or Seed.
type CurveOption interface{ applyToCurve(*evaluate.Sizes) }

func (n Sizes) applyToCurve(s *evaluate.Sizes) {
	s.Sizes = slices.Compact(slices.Sorted(slices.Values(n)))
}
func (r Repeats) applyToCurve(s *evaluate.Sizes) { s.Repeats = int(r) }
func (v Seed) applyToCurve(s *evaluate.Sizes)    { s.Seed = uint64(v) }

// sizesOf applies the options to sizes that halve from largest.
func sizesOf(largest, repeats int, options []CurveOption) evaluate.Sizes {
	set := evaluate.Sizes{Sizes: evaluate.HalvingSizes(largest), Repeats: repeats}
	for _, o := range options {
		o.applyToCurve(&set)
	}
	return set
}

// LearningCurve returns the test risk of each learner, under each loss, against
// the number of training rows. Each repeat shuffles train and takes ever longer
// prefixes of it. The bands are standard errors over the repeats.
func (c Comparison[Z, Y]) LearningCurve(ctx context.Context, train, test Data[Y], options ...CurveOption) (Curve, error) {
	return learningCurve(ctx, orZero(c.comparison), plainData(&train), plainData(&test), options)
}

// LearningCurve is Comparison.LearningCurve for one learner under its own loss.
func (l Learner[Z, Y]) LearningCurve(ctx context.Context, train, test Data[Y], options ...CurveOption) (Curve, error) {
	return learningCurve(ctx, alone(l.learner), plainData(&train), plainData(&test), options)
}

func learningCurve(ctx context.Context, c *evaluate.Comparison, train, test dataset.Data, options []CurveOption) (Curve, error) {
	return curveOf(c.LearningCurve(live(ctx), train, test, sizesOf(train.Len(), 3, options)))
}

// ValidationCurve returns the cross-validated risk of learner(v) for each value v
// of the named setting, beside its risk on the rows that it was fitted to.
func (l Loss[Z, Y]) ValidationCurve(ctx context.Context, data Data[Y], setting string, values []float64,
	learner func(value float64) Learner[Z, Y], options ...FoldOption) (Curve, error) {
	var at func(float64) *model.Learner
	if learner != nil {
		at = func(value float64) *model.Learner { return learnerOf(learner(value).learner) }
	}
	return curveOf(evaluate.ValidationCurve(live(ctx), orZero(l.loss), plainData(&data), setting, values, at, foldsOf(options)))
}
