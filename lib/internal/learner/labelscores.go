package learner

import (
	"context"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/surrogate"
	"github.com/structpred/structpred/lib/internal/weights"
)

// LabelCount returns the number of classes, or of labels in a set, and 0 for a loss on anything else.
func LabelCount(l *loss.Loss) int {
	if t := l.Labels.Type; t != output.Class && t != output.Set {
		return 0
	}
	return l.Labels.Shape.Size
}

func (p *Pipeline) labelScores(ctx context.Context, x rows.Rows) ([][]float64, error) {
	all := make([][]float64, x.Len())
	return all, p.Each(ctx, x, false, func(i int, scores []float64) error {
		all[i] = p.PerLabel(scores)
		return nil
	})
}

func labelMarks(ys []any, count int) *embedding.Embedding {
	return embedding.New(len(ys), count, func(theta []float64, weight float64, i int) { addLabel(theta, weight, ys[i]) })
}

// WeighLabels gives LabelScores from any weights: the sum of α_i over the
// training rows that have each class or label.
func WeighLabels(ctx context.Context, w weights.Weigher, ys []any, count int, x rows.Rows) ([][]float64, error) {
	p := Pipeline{Description: Description{QS: true}, Scorer: &weights.Sums{Weigher: w, U: labelMarks(ys, count)}, PerLabel: slices.Clone[[]float64]}
	return p.labelScores(ctx, x)
}

// perLabel returns nil for a coding whose coordinates are not classes or labels.
func (f Framework) perLabel(l *loss.Loss) func(g []float64) []float64 {
	switch classes := l.Labels.Type == output.Class; {
	case f.Coding == SignCoding && classes:
		return func(g []float64) []float64 { return []float64{0, g[0]} }
	case f.Coding == SignCoding || f.Coding == OneHotCoding && classes:
		return slices.Clone
	case f.Coding == SimplexCoding && classes:
		return surrogate.NewSimplex(LabelCount(l)).Scores
	}
	return nil
}

// scoreLabels gives p its LabelScores, if the coding tells how likely each class or label is.
func (f *LinearFit) scoreLabels(p *Pipeline, l *loss.Loss) {
	count, c := LabelCount(l), f.Coding
	switch classes := l.Labels.Type == output.Class; {
	case count == 0:
	case c.ByItem():
		p.LabelScores = f.unlinked(count, func(column int) int { return column })
	case c.ByLabel() && classes:
		p.LabelScores = f.unlinked(count, func(column int) int { return c.Labels.Values[column].(int) })
	case c.ByLabel():
		p.PerLabel = func(code []float64) []float64 {
			scores := make([]float64, count)
			for j, y := range c.Labels.Values {
				addLabel(scores, code[j], y)
			}
			return scores
		}
	}
}

// unlinked takes the scores before their link, which squeezes or cuts off the
// unlikely. What was not regressed gets the row's lowest, or its highest if it is the rule.
func (f *LinearFit) unlinked(count int, labelOf func(column int) int) func(context.Context, rows.Rows) ([][]float64, error) {
	return func(ctx context.Context, x rows.Rows) ([][]float64, error) {
		if err := f.checkWidth(x); err != nil {
			return nil, err
		}
		all := make([][]float64, x.Len())
		return all, linalg.Each(ctx, x.Len(), false, func(i int) error {
			raw := make([]float64, f.Model.Outputs())
			if f.Model.Scores(raw, x.At(i)); !linalg.AllFinite(raw) {
				return fmt.Errorf("row %d: the scores are not finite: the features may be too large", i)
			}
			low, high := linalg.Bounds(raw)
			scores := slices.Repeat([]float64{low}, count+1) // the F-score's code has a column for the empty set
			for column, mean := range f.Coding.Means {
				if mean > 0.5 {
					scores[labelOf(column)] = high
				}
			}
			for k, column := range f.Coding.Columns {
				scores[labelOf(column)] = raw[k]
			}
			all[i] = scores[:count:count]
			return nil
		})
	}
}

// addLabel adds weight to the score of a class, or of each label in a set.
func addLabel(scores []float64, weight float64, y any) {
	if class, ok := y.(int); ok {
		scores[class] += weight
	} else {
		output.AddMembers(scores, weight, y.([]bool))
	}
}

// Settle returns the learner that fits as s did on n rows, without its search,
// and any scaling that the search chose. On other rows a search may choose
// otherwise, and its scores would then be on another scale.
func Settle(s Spec, fit Description, n, width int) (Spec, scale.Kind) {
	scaling := scale.Unscaled
	settle := func(w weights.Weighting) weights.Weighting {
		if auto, ok := w.Spec.(weights.Auto); ok {
			choice := fit.Weigher.Describe().Tuning
			w, scaling = auto.Settled(choice, n, width), choice.Scaling
		}
		return w
	}
	switch tuned := s.(type) {
	case QS:
		s = QS{settle(tuned.Weights)}
	case Threshold:
		s = Threshold{settle(tuned.Weights)}
	}
	return s, scaling
}
