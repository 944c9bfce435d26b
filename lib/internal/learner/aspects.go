package learner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/weights"
)

// Aspects are the scores that account for one prediction: one for a class or a
// number, and one for each label of a set.
type Aspects struct {
	Names  []string
	Scores weights.Regression // a column for each name
	Batch  int
}

const maxAspects = 4

// Aspects returns those of the prediction z at the one row of x, which has no
// parts. The training labels ys are needed only for QS.
func (p *Pipeline) Aspects(ctx context.Context, l *loss.Loss, x rows.Rows, z any, ys []any) (Aspects, error) {
	if p.Scorer == nil {
		return Aspects{}, errors.New("it gives no scores to explain")
	}
	if p.QS {
		return weightedAspects(ctx, l, p.Weigher, z, ys)
	}
	score, batch, err := p.Scorer.Plan(ctx, 1)
	if err != nil {
		return Aspects{}, err
	}
	at, err := score(ctx, x)
	if err != nil {
		return Aspects{}, err
	}
	scores, name := at.Row(0), func(j int) string { return fmt.Sprint("score ", j) }
	columns := []int{floats.MaxIdx(scores)}
	byItem := len(scores) == l.Predictions.Shape.Size && (p.Coder == nil || p.Coder.ByItem)
	if fit, ok := p.Scorer.(*LinearFit); ok {
		switch c := fit.Coding; {
		case c.ByLabel():
			name = func(j int) string { return l.Labels.Text(c.Labels.Values[j], l.LabelNames) }
			if j := slices.IndexFunc(c.Labels.Values, func(y any) bool { return output.Near(y, z) }); j >= 0 {
				columns[0] = j
			}
		case len(c.Columns) == 1:
			columns[0], name = c.Columns[0], func(int) string { return "a higher prediction" }
		}
		if score, byItem = fit.rawScores, fit.Coding.ByItem(); byItem {
			scores = scores[:l.Labels.Shape.Size]
		}
	}
	if byItem {
		columns, name = itemsOf(z, scores), func(j int) string { return output.NameOf(j, l.LabelNames) }
	}
	a := Aspects{Batch: batch, Scores: func(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
		all, err := score(ctx, x)
		chosen := linalg.New(all.Rows, len(columns))
		for i := range all.Rows {
			copy(chosen.Row(i), order.Pick(all.Row(i), columns))
		}
		return chosen, err
	}}
	for _, j := range columns {
		a.Names = append(a.Names, name(j))
	}
	return a, nil
}

// itemsOf returns a class, the best labels of a set, or else the item of the highest score.
func itemsOf(z any, scores []float64) []int {
	best := order.Descending(scores)
	switch z := z.(type) {
	case int:
		if z < len(scores) {
			return []int{z}
		}
	case []bool:
		if members := slices.DeleteFunc(slices.Clone(best), func(j int) bool { return !z[j] }); len(members) > 0 {
			return members[:min(len(members), maxAspects)]
		}
	}
	return best[:1]
}

// weightedAspects scores a label of a set by Σ α_i 1(y_i has it), a number by
// Σ α_i y_i, and any other prediction by how far its estimated risk is below the
// risk under equal weights.
func weightedAspects(ctx context.Context, l *loss.Loss, w weights.Weigher, z any, ys []any) (a Aspects, err error) {
	var of []func(y any) float64
	add := func(name string, f func(y any) float64) { a.Names, of = append(a.Names, name), append(of, f) }
	if set, ok := z.([]bool); ok && l.SameType() {
		for j, in := range set {
			if in && len(of) < maxAspects {
				add(output.NameOf(j, l.LabelNames), func(y any) float64 { return linalg.Indicator(y.([]bool)[j]) })
			}
		}
	}
	if l.Labels.Type == output.Real {
		add("a higher prediction", func(y any) float64 { return y.(float64) })
	}
	if of == nil {
		add(l.Predictions.Text(z, l.LabelNames), func(y any) float64 { return -l.Of(z, y) })
	}
	u := linalg.New(len(of), len(ys))
	for k, f := range of {
		err = linalg.Each(ctx, len(ys), l.Serial, func(i int) error { u.Set(k, i, f(ys[i])); return nil })
		floats.AddConst(-stat.Mean(u.Row(k), nil), u.Row(k))
	}
	if err == nil {
		a.Scores, a.Batch, err = (&weights.Sums{Weigher: w, U: embedding.Dense(u.Transpose().ToRows())}).Plan(ctx, len(ys))
	}
	return a, err
}

// rawScores returns the scores before the link, which are sums of a term for each feature.
func (f *LinearFit) rawScores(_ context.Context, x rows.Rows) (linalg.Matrix, error) {
	all, scores := linalg.New(x.Len(), len(f.Coding.Means)), make([]float64, f.Model.Outputs())
	for i := range all.Rows {
		f.Model.Scores(scores, x.At(i))
		for k, j := range f.Coding.Columns {
			all.Set(i, j, scores[k])
		}
	}
	return all, nil
}
