package evaluate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/measures"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/result"
)

// Report scores the model on test by the measures that suit its outputs. The
// cutoffs are the k of NDCG@k.
func Report(ctx context.Context, m *model.Model, test dataset.Data, cutoffs []int) (result.Report, error) {
	if k := slices.IndexFunc(cutoffs, func(k int) bool { return k < 1 }); k >= 0 {
		return result.Report{}, fmt.Errorf("got a cutoff of %d, want 1 or more", cutoffs[k])
	}
	p, losses, notes, err := tested(ctx, m, test)
	if err != nil {
		return result.Report{}, err
	}
	r := report{result.Report{Title: fmt.Sprintf("%s, on %d test rows", m.Learner.Name, test.Len()), Notes: notes}, m.Loss.LabelNames}
	r.add("risk ("+m.Loss.Name+")", stat.Mean(losses, nil))
	predictions, labels := m.Loss.Predictions, m.Loss.Labels
	alike := m.Loss.SameType() && predictions.Shape.Size == labels.Shape.Size
	switch t, scheme := labels.Type, schemeOf(test, r.names, labels.Shape.Size); {
	case alike && t == output.Class:
		r.classes(output.As[int](p.Outputs), output.As[int](test.Y), labels.Shape.Size)
	case alike && t == output.Set:
		r.sets(output.As[[]bool](p.Outputs), output.As[[]bool](test.Y))
	case alike && (t == output.Tree || t == output.LabeledTree):
		if len(test.LabelNames) > len(r.names) { // it may have relations that training lacked
			r.names = test.LabelNames
		}
		r.trees(p.Outputs, test.Y)
	case alike && t == output.Sequence && scheme != nil:
		r.spans(scheme, output.As[[]int](p.Outputs), output.As[[]int](test.Y))
	case alike && t == output.Sequence:
		r.sequences(output.As[[]int](p.Outputs), output.As[[]int](test.Y), labels.Shape.Size)
	case alike && t == output.Real:
		r.reals(output.As[float64](p.Outputs), output.As[float64](test.Y))
	case predictions.Type == output.Ranking && (t == output.Set || labels.Shape.Kind == "grades"):
		if err := r.rankings(p, test.Y, cutoffs); err != nil {
			return result.Report{}, err
		}
	}
	if predictions.Type == output.Class || predictions.Type == output.Set {
		if p, _, err := m.Probabilities(ctx, test); err == nil {
			r.add("log loss", logLoss(p, test.Y))
		} else if errors.Is(err, model.ErrNoProbabilities) {
			r.Notes = append(r.Notes, "there is no log loss, since "+err.Error())
		} else {
			return result.Report{}, err
		}
	}
	return r.Report, nil
}

type report struct {
	result.Report
	names []string
}

func (r *report) add(name string, value float64) {
	r.Measures = append(r.Measures, result.Measure{Name: name, Value: value})
}

// list adds a line for each label, and their means. Unless all are wanted, those
// that are neither predicted nor true are left out, as scikit-learn does with classes.
func (r *report) list(labels []measures.Counts, all bool) {
	var listed []measures.Counts
	var pooled measures.Counts
	undefined := 0
	for j, c := range labels {
		if !all && c == (measures.Counts{}) {
			continue
		}
		name := strconv.Itoa(j)
		if j < len(r.names) {
			name = r.names[j]
		}
		if c.Predicted == 0 || c.True == 0 {
			undefined++
		}
		pooled.Add(c)
		listed, r.Labels = append(listed, c), append(r.Labels, result.LabelScore{Name: name, Precision: c.Precision(), Recall: c.Recall(), F1: c.F1(), Support: c.True})
	}
	r.add("micro precision", pooled.Precision())
	r.add("micro recall", pooled.Recall())
	r.add("micro F1", pooled.F1())
	r.add("macro precision", measures.Macro(listed, measures.Counts.Precision))
	r.add("macro recall", measures.Macro(listed, measures.Counts.Recall))
	r.add("macro F1", measures.Macro(listed, measures.Counts.F1))
	if undefined > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("a label that is never predicted or never true scores 0, which lowers the macro means: here %d of %d", undefined, len(listed)))
	}
}

func (r *report) classes(zs, ys []int, count int) {
	t := measures.NewTally(count)
	for i, y := range ys {
		t.AddClass(zs[i], y)
	}
	r.add("accuracy", t.Accuracy())
	r.list(t.Labels, false)
}

func (r *report) sets(zs, ys [][]bool) {
	t, empty := measures.NewTally(len(ys[0])), 0
	for i, y := range ys {
		if t.AddSet(zs[i], y); output.SizeOf(y)+output.SizeOf(zs[i]) == 0 {
			empty++
		}
	}
	r.add("accuracy", t.Accuracy())
	r.add("per-example F1", t.ExampleF1())
	if r.list(t.Labels, true); empty > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("a row with no label that is given none has a per-example F1 of 1: here %d of %d", empty, len(ys)))
	}
}

// sequences scores each position as a class, if the predictions have the labels' lengths.
func (r *report) sequences(zs, ys [][]int, count int) {
	if slices.EqualFunc(zs, ys, func(z, y []int) bool { return len(z) == len(y) }) {
		r.classes(slices.Concat(zs...), slices.Concat(ys...), count)
	}
}

func (r *report) reals(zs, ys []float64) {
	n := float64(len(ys))
	r.add("mean absolute error", floats.Distance(zs, ys, 1)/n)
	r.add("root mean squared error", floats.Distance(zs, ys, 2)/math.Sqrt(n))
	if floats.Min(ys) < floats.Max(ys) {
		r.add("R²", stat.RSquaredFrom(zs, ys, nil))
	}
}

// rankings goes through the losses, which average over the orders of tied items.
func (r *report) rankings(p learner.Predictions, ys []any, cutoffs []int) error {
	_, graded := ys[0].([]float64)
	relevant, empty := slices.Clone(ys), 0
	for i, y := range ys {
		if graded {
			set := make([]bool, len(y.([]float64)))
			for j, grade := range y.([]float64) {
				set[j] = grade > 0
			}
			relevant[i] = set
		}
		if output.SizeOf(relevant[i].([]bool)) == 0 {
			empty++
		}
	}
	if empty > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("a row with no relevant item scores 0: here %d of %d", empty, len(ys)))
	}
	score := func(name string, s loss.Spec, labels []any) error {
		losses, err := p.Losses(loss.New(s), labels)
		r.add(name, 1-stat.Mean(losses, nil))
		return err
	}
	for _, k := range cutoffs {
		if err := score(fmt.Sprint("NDCG@", k), loss.NDCG{Relevance: loss.Relevance{Items: output.AnyLength, Graded: graded}, K: int64(k)}, ys); err != nil {
			return err
		}
	}
	return score("MAP", loss.AveragePrecision{Relevance: loss.Relevance{Items: output.AnyLength}}, relevant)
}

func logLoss(p [][]float64, ys []any) float64 {
	if _, classes := ys[0].(int); classes {
		return measures.ClassLogLoss(p, output.As[int](ys))
	}
	return measures.LabelLogLoss(p, output.As[[]bool](ys))
}
