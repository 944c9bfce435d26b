package evaluate

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
)

// rounding bounds what is left of losses that cancel, as a share of their size.
const rounding = 1e-13

// Importance returns how far the risk on test rises when each column is shuffled.
// A row's rise is its mean over the repeats, and the standard error is over the
// rows, so it allows for the choice of rows as well as of shuffles.
func Importance(ctx context.Context, m *model.Model, test dataset.Data, repeats int, seed uint64) (result.Importance, error) {
	if err := CheckRepeats(repeats); err != nil {
		return result.Importance{}, err
	}
	_, base, notes, err := tested(ctx, m, test)
	if err != nil {
		return result.Importance{}, err
	}
	columns, err := test.Permutables()
	if err != nil {
		return result.Importance{}, err
	}
	if len(columns) == 0 || columns[0].Cells < 2 {
		return result.Importance{}, errors.New("it takes a column and two rows to shuffle anything")
	}
	ctx, bar := progress.Start(ctx, "shuffling columns", len(columns)*repeats)
	defer bar.Finish()
	r := result.Importance{Loss: m.Loss.Name, Risk: stat.Mean(base, nil), Notes: notes}
	for _, c := range columns {
		rises := make([]float64, len(base))
		for repeat := range repeats {
			test.Inputs = c.Permuted(shuffled(c.Cells, seed, repeat))
			_, losses, _, err := tested(ctx, m, test)
			if err != nil {
				return result.Importance{}, err
			}
			for i, v := range losses {
				rises[i] += (v - base[i]) / float64(repeats)
			}
			bar.Add(1)
		}
		rise := result.EstimateOf(rises)
		if math.Abs(rise.Mean) < rounding*(math.Abs(r.Risk)+floats.Norm(rises, 1)/float64(len(rises))) {
			rise.Mean = 0
		}
		r.Columns, r.Rises, r.StdErrs = append(r.Columns, c.Name), append(r.Rises, rise.Mean), append(r.StdErrs, rise.StdErr)
	}
	return r, nil
}

// tested returns the predictions, their losses, and what to say beside a figure from them.
func tested(ctx context.Context, m *model.Model, test dataset.Data) (_ learner.Predictions, losses []float64, notes []string, err error) {
	p, early := m.Test(ctx, test)
	if minimize.Failed(early) {
		return p, nil, nil, early
	}
	losses, err = p.Losses(m.Loss, test.Y)
	return p, losses, m.Caveats(p, early), err
}
