package evaluate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/folds"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/result"
)

// Sizes holds the settings of a learning curve.
type Sizes struct {
	Sizes   []int // increasing
	Repeats int
	Seed    uint64
}

// HalvingSizes returns up to six sizes that halve from n, in increasing order.
func HalvingSizes(n int) []int {
	sizes := []int{n}
	for n /= 2; n >= 8 && len(sizes) < 6; n /= 2 {
		sizes = append(sizes, n)
	}
	slices.Reverse(sizes)
	return sizes
}

// LearningCurve returns the test risk of each learner, under each loss, against
// the number of training rows. Each repeat shuffles train and takes ever longer
// prefixes of it. The bands are standard errors over the repeats.
func (c Comparison) LearningCurve(ctx context.Context, train, test dataset.Data, set Sizes) (result.Curve, error) {
	if err := c.checkSplit(train, test); err != nil {
		return result.Curve{}, err
	}
	n := train.Len()
	if err := CheckRepeats(set.Repeats); err != nil {
		return result.Curve{}, err
	}
	if len(set.Sizes) == 0 || set.Sizes[0] < 1 || slices.Max(set.Sizes) > n {
		return result.Curve{}, fmt.Errorf("got the sizes %v, want sizes from 1 to %d, the number of training rows", set.Sizes, n)
	}
	// The repeats at the full size would all hold the same rows, so it is fitted once.
	count := len(set.Sizes) * set.Repeats
	if slices.Max(set.Sizes) == n {
		count -= set.Repeats - 1
	}
	s, err := c.run(ctx, "learning curve", splits{train, &test, count, func(k int) folds.Split {
		rows := shuffled(n, set.Seed, k%set.Repeats)[:set.Sizes[k/set.Repeats]]
		slices.Sort(rows)
		return folds.Split{Train: rows}
	}})
	if err != nil {
		return result.Curve{}, err
	}
	curve := result.Curve{Title: "Learning curve", XLabel: "training rows", YLabel: "test risk", LogX: true, Notes: s.notes}
	if len(c.Losses) == 1 {
		curve.YLabel += ": " + c.Losses[0].Name
	}
	for i, name := range c.Names() {
		for j, loss := range c.Losses {
			series := result.Series{Name: name}
			if len(c.Losses) > 1 {
				series.Name += ": " + loss.Name
			}
			for repeats := range slices.Chunk(s.risks[i][j], set.Repeats) {
				series.Append(float64(set.Sizes[len(series.X)]), meanOfMeans(repeats))
			}
			if set.Repeats == 1 {
				series.StdErr = nil
			}
			curve.Series = append(curve.Series, series)
		}
	}
	return curve, nil
}

// ValidationCurve returns the cross-validated risk of learner(v) for each value v
// of the named setting, beside its risk on the rows that it was fitted to.
func ValidationCurve(ctx context.Context, l *loss.Loss, data dataset.Data, setting string, values []float64,
	learner func(value float64) *model.Learner, set Folds) (result.Curve, error) {
	if len(values) == 0 || learner == nil {
		return result.Curve{}, errors.New("a validation curve needs values, and a function that makes a learner from each")
	}
	values = slices.Sorted(slices.Values(values))
	c := Comparison{make([]*model.Learner, len(values)), []*loss.Loss{l}}
	for i, v := range values {
		c.Learners[i] = learner(v).Named(fmt.Sprintf("%s = %.4g", setting, v))
	}
	heldOut, err := c.CrossValidate(ctx, data, set)
	if err != nil {
		return result.Curve{}, err
	}
	fitted, err := c.Test(ctx, data, data)
	if err != nil {
		return result.Curve{}, err
	}
	validation, training := result.Series{Name: "cross-validation"}, result.Series{Name: "training rows"}
	for i, v := range values {
		validation.Append(v, heldOut.Cells[i][0])
		training.Append(v, fitted.Cells[i][0])
	}
	return result.Curve{
		Title: "Validation curve", XLabel: setting, YLabel: "risk: " + l.Name,
		LogX:   values[0] > 0 && slices.Max(values) >= 100*values[0],
		Series: []result.Series{validation, training}, Notes: heldOut.Notes,
	}, nil
}
