package loss

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
)

func init() { register("multitask", Multitask{}) }

// A TaskSplit says that a loss is a sum over the observations in a label, each
// of one task, so that QS should fit weights to every task's own rows.
type TaskSplit struct {
	// Split yields each observation in y, with a label that holds it alone.
	Split func(y []float64, yield func(task int, value float64, label []float64))

	Each *Loss // on one task's values, for weights that tune themselves
}

// Tasks returns the loss's split, if it has one.
func (l *Loss) Tasks() (split TaskSplit, ok bool) {
	split, err := l.rule.Tasks()
	return split, err == nil
}

// Multitask is Σ_t Loss(z_t, y_t) over the tasks where y_t is not NaN, for
// predictions that lie in Constraint.
type Multitask struct {
	Loss       *Loss
	Constraint output.Space
}

// OnEachTask returns the Multitask loss.
func (l *Loss) OnEachTask(constraint output.Space) *Loss { return New(Multitask{l, constraint}) }

func (m Multitask) Define() (Info, Rule) {
	info := Info{
		Name: "multitask " + m.Loss.Name, Formula: "Σ_t ℓ(z_t, y_t), over the observed tasks",
		Predictions: m.Constraint, Labels: output.TaskValues(m.Constraint.Shape.Size),
		Fault: cmp.Or(m.Loss.Err(), m.Constraint.Valid()), Serial: m.Loss.Serial || !m.free(),
	}
	switch {
	case m.free():
		info.Approximate = m.Loss.Approximate
	case m.Constraint.Each == nil:
		info.Approximate = "it is a numerical search of the constraint, which may miss a narrow minimum"
	default:
		info.Searched = true
	}
	return info, &m
}

// free reports whether the tasks are independent.
func (m *Multitask) free() bool { return m.Constraint.Spec.Kind == "vectors" }

func (m *Multitask) Of(z, y any) (sum float64) {
	for t, value := range y.([]float64) {
		if !math.IsNaN(value) {
			sum += m.Loss.Of(z.([]float64)[t], value)
		}
	}
	return sum
}

func (m *Multitask) Tasks() (TaskSplit, error) { return TaskSplit{splitValues, m.Loss}, nil }

func splitValues(y []float64, yield func(task int, value float64, label []float64)) {
	for _, t := range output.Observed(y) {
		label := output.Unobserved(len(y))
		label[t] = y[t]
		yield(t, y[t], label)
	}
}

// A column holds the rows that observe one task, and their values.
type column struct {
	rows   []int
	values []any
}

func (m *Multitask) Bind(ctx context.Context, ys []any) (Decoder, error) {
	if m.Constraint.Each != nil {
		return Decoder{}, errAbsent
	}
	columns := make([]column, m.Constraint.Shape.Size)
	for i, y := range output.As[[]float64](ys) {
		for _, t := range output.Observed(y) {
			if err := m.Loss.Labels.Member(y[t]); err != nil {
				return Decoder{}, fmt.Errorf("row %d: task %d: %w", i, t, err)
			}
			columns[t].rows, columns[t].values = append(columns[t].rows, i), append(columns[t].values, y[t])
		}
	}
	if m.free() {
		return m.bindIndependent(ctx, len(ys), columns)
	}
	return m.bindConstrained(ys, columns)
}

func (m *Multitask) bindIndependent(ctx context.Context, n int, columns []column) (_ Decoder, err error) {
	decoders := make([]Decoder, len(columns))
	for t, c := range columns {
		if decoders[t], err = m.Loss.Bind(ctx, c.values, nil); err != nil {
			return Decoder{}, fmt.Errorf("task %d: %w", t, err)
		}
	}
	return Decoder{U: embedding.Identity(n), Decode: func(ctx context.Context, alpha []float64) (_ any, early error) {
		z := make([]float64, len(decoders))
		for t, d := range decoders {
			value, err := d.Decode(ctx, d.U.Sum(order.Pick(alpha, columns[t].rows)))
			if minimize.Failed(err) {
				return nil, fmt.Errorf("task %d: %w", t, err)
			}
			z[t], early = value.(float64), cmp.Or(early, err)
		}
		return z, early
	}}, nil
}

func (m *Multitask) bindConstrained(ys []any, columns []column) (Decoder, error) {
	if m.Constraint.Minimize == nil {
		return Decoder{}, fmt.Errorf("there is no way to search %s: use OverCandidates or WithDecoder", m.Constraint.Name)
	}
	lo, hi := make([]float64, len(columns)), make([]float64, len(columns)) // the search starts between these
	for t, c := range columns {
		if values := output.As[float64](c.values); len(values) > 0 {
			lo[t], hi[t] = floats.Min(values), floats.Max(values)
		}
	}
	near := append(slices.DeleteFunc(slices.Clone(ys), func(y any) bool { return floats.HasNaN(y.([]float64)) }), lo, hi)
	return Decoder{U: embedding.Identity(len(ys)), Decode: func(ctx context.Context, alpha []float64) (any, error) {
		alpha = minimize.UnitWeights(alpha)
		weights := make([][]float64, len(columns))
		for t, c := range columns {
			weights[t] = order.Pick(alpha, c.rows)
		}
		return m.Constraint.Minimize(ctx, func(z any) (sum float64) {
			for t, value := range z.([]float64) {
				sum += m.Loss.Objective(value, weights[t], columns[t].values)
			}
			return sum
		}, near)
	}}, nil
}
