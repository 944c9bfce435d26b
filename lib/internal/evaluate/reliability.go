package evaluate

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/calibrate"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/result"
)

// Reliability compares the model's probabilities on test with how often they came true.
func Reliability(ctx context.Context, m *model.Model, test dataset.Data) (result.Reliability, error) {
	if m.Predictor == nil {
		return result.Reliability{}, model.ErrEmpty
	}
	if err := model.CheckData(m.Loss, test); err != nil {
		return result.Reliability{}, fmt.Errorf("test data: %w", err)
	}
	p, notes, err := m.Probabilities(ctx, test)
	if err != nil {
		return result.Reliability{}, err
	}
	r := result.Reliability{LogLoss: logLoss(p, test.Y), Notes: notes}
	var forecasts []float64
	var happened []bool
	for i, row := range p {
		switch class, isClass := test.Y[i].(int); {
		case !isClass:
			r.Of, forecasts, happened = "each label", append(forecasts, row...), append(happened, test.Y[i].([]bool)...)
		case len(row) == 2:
			r.Of, forecasts, happened = "the class "+m.Loss.Labels.Text(1, m.Loss.LabelNames), append(forecasts, row[1]), append(happened, class == 1)
		default:
			r.Of, forecasts, happened = "the likeliest class", append(forecasts, floats.Max(row)), append(happened, class == floats.MaxIdx(row))
		}
	}
	bins := calibrate.Bins(forecasts, happened, 10)
	r.Error = calibrate.Error(bins)
	for _, b := range bins {
		r.Counts, r.Predicted, r.Observed = append(r.Counts, b.Count), append(r.Predicted, b.Predicted), append(r.Observed, b.Observed)
	}
	return r, nil
}
