package learner

import (
	"context"
	"errors"
	"fmt"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/weights"
)

// maxObservations bounds the observed values of a multitask fit.
const maxObservations = 1 << 20

// Expand gives a loss that is a sum over tasks one row for each observation.
func (QS) Expand(l *loss.Loss, train dataset.Data) (dataset.Data, error) {
	tasks, ok := l.Tasks()
	if !ok {
		return train, nil
	}
	var from []int
	var labels []any
	for i, y := range output.As[[]float64](train.Y) {
		most := min(maxObservations, limit.MaxTable/max(len(y), 1))
		tasks.Split(y, func(_ int, _ float64, label []float64) {
			if len(from) <= most {
				from, labels = append(from, i), append(labels, label)
			}
		})
		if len(from) > most {
			return train, fmt.Errorf("by row %d there are more than %d observations, the limit for labels of this size", i, most)
		}
	}
	if len(from) == 0 {
		return train, errors.New("no row holds an observation")
	}
	train.Inputs, train.Y = train.Inputs.Pick(from), labels
	return train, nil
}

// fitTasks learns each task's weights from expanded data.
func (q QS) fitTasks(ctx context.Context, tasks loss.TaskSplit, train dataset.Data) (weights.Weigher, error) {
	members, values := make(map[int][]int), dataset.Data{Inputs: train.Inputs, Y: make([]any, train.Len())}
	for i, y := range train.Y {
		tasks.Split(y.([]float64), func(task int, value float64, _ []float64) {
			members[task], values.Y[i] = append(members[task], i), value
		})
	}
	return weights.FitTasks(ctx, train.Len(), members, func(ctx context.Context, own []int) (weights.Weigher, error) {
		one := values.Pick(own)
		d, err := tasks.Each.Bind(ctx, one.Y, nil)
		if err != nil {
			return nil, err
		}
		return q.Weights.Fit(ctx, problemOf(tasks.Each, one, d))
	})
}
