package sp

import (
	"context"
	"fmt"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/evaluate"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/order"
)

// An Importance says how much a model leans on each column.
type Importance struct {
	Loss string
	Risk float64 // with no column shuffled

	Columns        []string  // in the data's order
	Rises, StdErrs []float64 // of the risk, with standard errors over the rows

	Notes []string
}

// An ImportanceOption is a setting of Importance: Repeats (5 by default) or Seed.
type ImportanceOption interface{ applyToImportance(*evaluate.Folds) }

func (r Repeats) applyToImportance(s *evaluate.Folds) { r.applyToFolds(s) }
func (v Seed) applyToImportance(s *evaluate.Folds)    { v.applyToFolds(s) }

// Importance returns how far the risk on test rises when each column is shuffled
// among the rows. A table's column is shuffled whole, however many features it
// becomes. Columns that say the same stand in for each other, so each can seem
// to matter little.
func (m Model[Z, Y]) Importance(ctx context.Context, test Data[Y], options ...ImportanceOption) (Importance, error) {
	return importance(live(ctx), orZero(m.model), plainData(&test), options)
}

func importance(ctx context.Context, m *model.Model, test dataset.Data, options []ImportanceOption) (Importance, error) {
	set := evaluate.Folds{Repeats: 5}
	for _, o := range options {
		o.applyToImportance(&set)
	}
	r, err := evaluate.Importance(ctx, m, test, set.Repeats, set.Seed)
	return Importance(r), err
}

// String lists the columns, those that matter most first.
func (r Importance) String() string {
	title, largest := fmt.Sprintf("Rise in the risk (%s, %.4g) when a column is shuffled", r.Loss, r.Risk), order.Descending(r.Rises)
	return sheet(title, nil, len(largest), true, func(k int) []string {
		j := largest[k]
		return []string{item(r.Columns, j), Estimate{Mean: r.Rises[j], StdErr: item(r.StdErrs, j)}.String()}
	}, r.Notes)
}
