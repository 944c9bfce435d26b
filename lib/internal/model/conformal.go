package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/calibrate"
	"github.com/structpred/structpred/lib/internal/conformal"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/result"
)

// A Conformal is a model with what held-out rows say of its mistakes. Its zero value is empty.
type Conformal struct {
	Model         *Model
	Level, Radius float64
	Losses        []float64 // of the held-out rows, in order of size

	// With probabilities, a set holds the labels that are at most so strange.
	// Without, it holds those within the radius.
	byProbability bool
	threshold     float64
	notes         []string
}

// ErrTooMany is wrapped by the error for sets that cannot be listed.
var ErrTooMany = errors.New("the sets are too large to list")

// maxMembers bounds one row's set of label sets.
const maxMembers = 1 << 14

// A forecast is what a model says of some inputs.
type forecast struct {
	learner.Predictions
	logits [][]float64 // nil without probabilities
}

func (c *Conformal) forecast(ctx context.Context, d dataset.Data) (forecast, error) {
	m := c.Model
	p, early := m.PredictInputs(ctx, d)
	if minimize.Failed(early) {
		return forecast{}, early
	}
	if !c.byProbability && c.listable() == nil {
		// Sets are balls around the outputs, so the radius must be in their own losses, not in means over ties.
		p = learner.Predictions{Outputs: p.Outputs, Notes: p.Notes}
	}
	p.Notes = m.Caveats(p, early)
	f, err := forecast{Predictions: p}, error(nil)
	if c.byProbability {
		f.logits, _, err = m.mapScores(ctx, d, calibrate.Map.Logits)
	}
	return f, err
}

// Conformal measures the model on held-out data.
func (m *Model) Conformal(ctx context.Context, held dataset.Data, level float64) (*Conformal, error) {
	if err := m.checkTest(held); err != nil {
		return nil, err
	}
	if err := conformal.CheckLevel(level, held.Len()); err != nil {
		return nil, err
	}
	_, none := m.Calibration(ctx)
	if none != nil && !errors.Is(none, ErrNoProbabilities) {
		return nil, none
	}
	c := &Conformal{Model: m, Level: level, byProbability: none == nil}
	f, err := c.forecast(ctx, held)
	if err != nil {
		return nil, err
	}
	if c.Losses, err = f.Losses(m.Loss, held.Y); err != nil {
		return nil, err
	}
	Warn(ctx, m.notHeldOut(held))
	if c.notes = append(f.Notes, m.notHeldOut(held)...); c.byProbability {
		strangeness := make([]float64, len(held.Y))
		for i, y := range held.Y {
			strangeness[i] = c.strangeness(f, i, y)
		}
		c.threshold = conformal.Threshold(strangeness, level)
	} else if t := m.Loss.Labels.Type; t == output.Class || t == output.Set {
		c.notes = append(c.notes, none.Error())
	}
	slices.Sort(c.Losses)
	c.Radius = conformal.Threshold(c.Losses, level)
	return c, nil
}

// anchor returns the label that is in every set of row i: the prediction if
// that is a label, and otherwise the likeliest.
func (c *Conformal) anchor(f forecast, i int) any {
	switch l := c.Model.Loss; {
	case l.PredictsLabels():
		return f.Outputs[i]
	case l.Labels.Type == output.Class:
		return floats.MaxIdx(f.logits[i])
	}
	likeliest := make([]bool, len(f.logits[i]))
	for j, odds := range f.logits[i] {
		likeliest[j] = odds > 0
	}
	return likeliest
}

func (c *Conformal) strangeness(f forecast, i int, y any) float64 {
	if class, ok := y.(int); ok {
		return conformal.Class(f.logits[i], c.anchor(f, i).(int), class)
	}
	return conformal.Set(f.logits[i], c.anchor(f, i).([]bool), y.([]bool))
}

// Sets returns the prediction set of each input. It needs no labels.
func (c *Conformal) Sets(ctx context.Context, d dataset.Data) ([][]any, error) {
	if c.Model == nil {
		return nil, errNoConformal
	}
	if err := c.listable(); err != nil {
		return nil, err
	}
	f, err := c.forecast(ctx, d)
	if err != nil {
		return nil, err
	}
	Warn(ctx, f.Notes)
	return c.sets(ctx, f)
}

var errNoConformal = errors.New("the conformal predictor is empty: make one with model.Conformal")

func (c *Conformal) listable() error {
	if err := c.Model.Loss.Labels.Enumerable(); err != nil && !c.byProbability {
		return fmt.Errorf("%w (%w): use Radius", ErrTooMany, err)
	}
	return nil
}

func (c *Conformal) sets(ctx context.Context, f forecast) ([][]any, error) {
	l, sets := c.Model.Loss, make([][]any, len(f.Outputs))
	var all []any
	if !c.byProbability {
		all = slices.Collect(l.Labels.Each)
	}
	var members atomic.Int64
	err := linalg.Each(ctx, len(sets), l.Serial, func(i int) (err error) {
		if c.byProbability {
			sets[i], err = c.likely(f, i)
		} else {
			sets[i], err = c.ball(f.Outputs[i], all)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", i, err)
		}
		// Each member is held twice on its way to the user.
		if err := memory.Check("listing them", float64(members.Add(int64(len(sets[i]))))*float64(16+l.Labels.Shape.Size/8)); err != nil {
			return fmt.Errorf("%w: %w", ErrTooMany, err)
		}
		return nil
	})
	return sets, err
}

func (c *Conformal) likely(f forecast, i int) ([]any, error) {
	if class, ok := c.anchor(f, i).(int); ok {
		return output.List(conformal.Classes(f.logits[i], class, c.threshold)), nil
	}
	sets, ok := conformal.Sets(f.logits[i], c.anchor(f, i).([]bool), c.threshold, maxMembers)
	if !ok {
		return nil, fmt.Errorf("%w: it takes more than %d sets of labels to be so sure; use Radius, or a lower coverage", ErrTooMany, maxMembers)
	}
	return slices.DeleteFunc(output.List(sets), func(y any) bool { return c.Model.Loss.Labels.Member(y) != nil }), nil
}

// ball lists the labels within the radius of z, nearest first.
func (c *Conformal) ball(z any, all []any) (members []any, _ error) {
	var losses []float64
	for _, y := range all {
		v, err := c.Model.Loss.FiniteValue(z, y)
		if err != nil {
			return nil, err
		}
		if c.within(v) {
			members, losses = append(members, output.Clone(y)), append(losses, v)
		}
	}
	nearest := order.UpTo(len(members))
	slices.SortStableFunc(nearest, func(a, b int) int { return cmp.Compare(losses[a], losses[b]) })
	return order.Pick(members, nearest), nil
}

func (c *Conformal) within(loss float64) bool { return loss <= c.Radius }

// Coverage checks the radius, and the sets if they can be listed, on labelled data.
func (c *Conformal) Coverage(ctx context.Context, test dataset.Data) (result.Coverage, error) {
	if c.Model == nil {
		return result.Coverage{}, errNoConformal
	}
	if err := c.Model.checkTest(test); err != nil {
		return result.Coverage{}, err
	}
	f, err := c.forecast(ctx, test)
	if err != nil {
		return result.Coverage{}, err
	}
	l, n := c.Model.Loss, float64(test.Len())
	r := result.Coverage{Loss: l.Name, Level: c.Level, Radius: c.Radius, Notes: f.Notes}
	if r.Losses, err = f.Losses(l, test.Y); err != nil {
		return r, err
	}
	if l.SameType() && l.Labels.Type == output.Real {
		r.Predicted, r.Truth = output.As[float64](f.Outputs), output.As[float64](test.Y)
	}
	var sets [][]any
	if c.listable() == nil {
		if sets, err = c.sets(ctx, f); errors.Is(err, ErrTooMany) {
			sets, r.Notes = nil, append(r.Notes, err.Error())
		} else if err != nil {
			return r, err
		}
	}
	const examples, shown = 12, 6
	for i, y := range test.Y {
		covered := c.within(r.Losses[i])
		if r.Within += linalg.Indicator(covered); sets == nil {
			continue
		}
		if c.byProbability {
			covered = c.strangeness(f, i, y) <= c.threshold
		}
		if r.Covered, r.Sizes = r.Covered+linalg.Indicator(covered), append(r.Sizes, len(sets[i])); i < examples {
			members := l.Labels.Texts(sets[i][:min(len(sets[i]), shown)], l.LabelNames)
			r.Examples = append(r.Examples, result.SetExample{Truth: l.Labels.Text(y, l.LabelNames), Members: members, Covered: covered})
		}
	}
	r.Within, r.Covered = r.Within/n, r.Covered/n
	return r, nil
}

// Summary says what is guaranteed, and how.
func (c *Conformal) Summary() result.Summary {
	if c.Model == nil {
		return result.Summary{Title: "Conformal predictor", Notes: []string{errNoConformal.Error()}}
	}
	s := result.Summary{Title: fmt.Sprintf("Conformal predictor for %.6g%% of new rows", 100*c.Level), Notes: c.notes}
	s.Add("model", "%s", c.Model.Learner.Name)
	s.Add("held-out rows", "%d", len(c.Losses))
	s.Add("radius", "%.4g (loss: %s)", c.Radius, c.Model.Loss.Name)
	switch {
	case c.byProbability && math.IsInf(c.threshold, -1):
		s.Add("sets", "the prediction alone, which is right often enough")
	case c.byProbability:
		s.Add("sets", "the prediction, and whatever has a probability of at least %.3g", math.Exp(-c.threshold))
	case c.listable() == nil:
		s.Add("sets", "whatever is within the radius")
	}
	return s
}

// Curve returns the radius that each level of coverage would need.
func (c *Conformal) Curve() result.Curve {
	if c.Model == nil {
		return result.Curve{Notes: []string{errNoConformal.Error()}}
	}
	const points = 200
	n, needed := len(c.Losses), result.Series{}
	for k := range min(n, points) {
		rank := (k + 1) * n / min(n, points)
		needed.X, needed.Y = append(needed.X, float64(rank)/float64(n+1)), append(needed.Y, c.Losses[rank-1])
	}
	chosen := result.Series{Name: "chosen", X: []float64{c.Level}, Y: []float64{c.Radius}, Reference: true}
	return result.Curve{XLabel: "coverage", YLabel: "radius: " + c.Model.Loss.Name, Series: []result.Series{needed, chosen}}
}
