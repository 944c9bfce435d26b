package sp

import (
	"context"
	"fmt"

	"github.com/structpred/structpred/lib/internal/calibrate"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/evaluate"
	"github.com/structpred/structpred/lib/internal/model"
)

// Probabilities has a row for each input, and a column for each class or label.
// A row's probabilities of classes sum to 1; each label has its own.
type Probabilities [][]float64

// Probabilities returns the probability of each class or label for each row of
// data, whose labels are not used and may be missing.
//
// They are calibrated on held-out predictions: the first call fits the model
// again on up to five folds of its training rows, with whatever settings it
// chose. The likeliest class need not be the model's prediction, which is made
// for its loss and from its own scores.
func (m Model[Z, Y]) Probabilities(ctx context.Context, data Data[Y]) (Probabilities, error) {
	return probabilities(live(ctx), orZero(m.model), unlabelled(&data))
}

//go:noinline
func probabilities(ctx context.Context, m *model.Model, d dataset.Data) (Probabilities, error) {
	p, notes, err := m.Probabilities(ctx, d)
	model.Warn(ctx, notes)
	return p, err
}

// Calibrated returns the model with its probabilities calibrated on held, which
// it must not have been trained on. That takes no further fit, and is right where
// random folds are not: when rows come in groups, or drift with time.
func (m Model[Z, Y]) Calibrated(ctx context.Context, held Data[Y]) (Model[Z, Y], error) {
	calibrated, err := orZero(m.model).Calibrated(live(ctx), plainData(&held))
	return Model[Z, Y]{calibrated}, err
}

// Decide returns each row's decision of least expected cost, where costs[z][y] is
// the cost of deciding z when the class is y, as in CostMatrix. There may be more
// decisions than classes, such as one to ask a person.
func (p Probabilities) Decide(costs [][]float64) ([]int, error) { return calibrate.Decide(p, costs) }

// DecideLabels is Decide for each label by itself, with 2×2 costs in which 0 is
// absent and 1 is present: costs[0][1] is the cost of a miss.
func (p Probabilities) DecideLabels(costs [][]float64) ([]Set, error) {
	sets, err := calibrate.DecideLabels(p, costs)
	return each(sets, func(s []bool) Set { return s }), err
}

// A Reliability compares probabilities with how often they came true. Of ten
// equal ranges of probability, it lists those that hold any.
type Reliability struct {
	Of string // what was forecast: "the likeliest class", the second of two, or "each label"

	Counts              []int     // of the forecasts in each range
	Predicted, Observed []float64 // their mean, and the share that came true

	Error, LogLoss float64 // Error is the mean gap between those two, the expected calibration error
	Notes          []string
}

// Reliability checks the model's Probabilities on test. It is shown as a reliability diagram.
func (m Model[Z, Y]) Reliability(ctx context.Context, test Data[Y]) (Reliability, error) {
	r, err := evaluate.Reliability(live(ctx), orZero(m.model), plainData(&test))
	return Reliability(r), err
}

// String returns the ranges as a table.
func (r Reliability) String() string {
	title := fmt.Sprintf("Reliability for %s: calibration error %.4f, log loss %.4f", r.Of, r.Error, r.LogLoss)
	return sheet(title, []string{"predicted", "observed", "count"}, len(r.Counts), false, func(k int) []string {
		return []string{number(item(r.Predicted, k)), number(item(r.Observed, k)), fmt.Sprint(r.Counts[k])}
	}, r.Notes)
}
