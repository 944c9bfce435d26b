package learner

import (
	"context"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linear"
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

// WeighLabels gives LabelScores from any weights: the sum of α_i over the
// training rows that have each class or label.
func WeighLabels(ctx context.Context, w weights.Weigher, ys []any, count int, x rows.Rows) ([][]float64, error) {
	u := embedding.New(len(ys), count, func(theta []float64, weight float64, i int) { addLabel(theta, weight, ys[i]) })
	p := Pipeline{Description: Description{QS: true}, Scorer: &weights.Sums{Weigher: w, U: u}, PerLabel: slices.Clone[[]float64]}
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

// perLabel returns nil for a coding that does not tell how likely each class or
// label is. Probabilities become logits, on which a calibration need not bend.
func (f *LinearFit) perLabel(l *loss.Loss) func(code []float64) []float64 {
	count, c := LabelCount(l), f.Coding
	if count == 0 || !c.ByLabel() && !c.ByItem() {
		return nil
	}
	return func(code []float64) []float64 {
		scores := make([]float64, count)
		if c.ByItem() {
			copy(scores, code)
		} else {
			for j, y := range c.Labels.Values {
				addLabel(scores, code[j], y)
			}
		}
		if f.Model.Link == linear.Logistic || f.Model.Link == linear.Softmax {
			const least = 1e-9
			for j, p := range scores {
				if scores[j] = math.Log(max(p, least)); l.Labels.Type == output.Set {
					scores[j] -= math.Log(max(1-p, least))
				}
			}
		}
		return scores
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
