package weights

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
)

func init() { loaders["tasks"] = loadTaskWeights }

// FitTasks gives each of n rows its weight within its own task. members lists
// the rows of each task, and fit is given those of one.
func FitTasks(ctx context.Context, n int, members map[int][]int, fit func(ctx context.Context, rows []int) (Weigher, error)) (Weigher, error) {
	ctx, bar := progress.Start(ctx, "fitting the tasks", len(members))
	defer bar.Finish()
	all := &taskWeights{n: n}
	for _, task := range slices.Sorted(maps.Keys(members)) {
		one, err := fit(ctx, members[task])
		if err != nil {
			return nil, fmt.Errorf("task %d, of %d rows: %w", task, len(members[task]), err)
		}
		all.rows, all.weighers = append(all.rows, members[task]), append(all.weighers, one)
		bar.Add(1)
	}
	return all, nil
}

type taskWeights struct {
	n        int
	rows     [][]int
	weighers []Weigher
}

func (w *taskWeights) Alpha(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
	all := linalg.New(x.Len(), w.n)
	for t, one := range w.weighers {
		alpha, err := one.Alpha(ctx, x)
		if err != nil {
			return all, err
		}
		for i := range x.Len() {
			row := all.Row(i)
			for k, a := range alpha.Row(i) {
				row[w.rows[t][k]] = a
			}
		}
	}
	return all, nil
}

func (w *taskWeights) CheaperToRegress(int, int) bool { return false }

func (w *taskWeights) Regress(_ context.Context, u *embedding.Embedding) (Regression, error) {
	return throughAlpha(w, u), nil
}

// Describe gives a setting once if all the tasks share it.
func (w *taskWeights) Describe() Description {
	all, each := w.weighers[0].Describe(), make([]Description, len(w.weighers))
	for t, one := range w.weighers {
		each[t] = one.Describe()
	}
	for k, fact := range all.Facts {
		if slices.ContainsFunc(each, func(d Description) bool { return !slices.Contains(d.Facts, fact) }) {
			all.Facts[k].Value = "differs between tasks; the first has " + fact.Value
		}
	}
	all.Facts = slices.Insert(all.Facts, 0, result.Fact{Name: "tasks", Value: fmt.Sprintf("%d, each with its own weights", len(w.rows))})
	if all.Tuning != nil {
		all.Tuning = stackTunings(each)
	}
	return all
}

// stackTunings puts the tasks' searches one below another. Its choice is the
// first task's, and its notes give every task's.
func stackTunings(tasks []Description) *Tuning {
	all := *tasks[0].Tuning
	all.Rows, all.Risks, all.Notes = nil, nil, nil
	for t, d := range tasks {
		if d.Tuning == nil {
			continue
		}
		for _, row := range d.Tuning.Rows {
			all.Rows = append(all.Rows, fmt.Sprintf("task %d: %s", t, row))
		}
		all.Risks = append(all.Risks, d.Tuning.Risks...)
		choice := fmt.Sprintf("task %d chose %s, λ = %.4g", t, d.Tuning.Rows[d.Tuning.BestRow], d.Tuning.Lambda)
		all.Notes = append(all.Notes, strings.Join(append([]string{choice}, d.Tuning.Notes...), "; "))
	}
	return &all
}

type taskWeightsState struct {
	Rows    [][]int
	Weights []spec.Record
}

func (w *taskWeights) Save() (spec.Record, error) {
	state := taskWeightsState{Rows: w.rows}
	for _, one := range w.weighers {
		s, err := one.Save()
		if err != nil {
			return spec.Record{}, err
		}
		state.Weights = append(state.Weights, s)
	}
	return spec.Pack("tasks", state)
}

func loadTaskWeights(ctx context.Context, s spec.Record, x rows.Rows) (Weigher, error) {
	var state taskWeightsState
	if err := s.Unpack(&state); err != nil {
		return nil, err
	}
	if len(state.Rows) == 0 || len(state.Rows) != len(state.Weights) || !slices.Equal(slices.Sorted(slices.Values(slices.Concat(state.Rows...))), order.UpTo(x.Len())) {
		return nil, spec.ErrDamaged
	}
	all := &taskWeights{n: x.Len(), rows: state.Rows}
	for t, members := range state.Rows {
		if len(members) == 0 || state.Weights[t].Kind == s.Kind {
			return nil, spec.ErrDamaged
		}
		one, err := Load(ctx, state.Weights[t], x.Pick(members))
		if err != nil {
			return nil, err
		}
		all.weighers = append(all.weighers, one)
	}
	return all, nil
}
