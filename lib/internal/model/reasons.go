package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
)

// reasons explains the prediction z at x, which is the one row of the data d,
// encoded and scaled. A feature's term is what the score loses when that feature
// alone is set to 0. If the score is linear, it is their sum and a constant.
func (m *Model) reasons(ctx context.Context, d dataset.Data, x rows.Rows, z any) ([]result.Reason, error) {
	aspects, err := m.Pipeline().Aspects(ctx, m.Loss, x, z, m.Train.Y)
	if err != nil {
		return nil, fmt.Errorf("cannot explain a model of %s: %w", m.Learner.Name, err)
	}
	whole, err := aspects.Scores(ctx, x)
	if err != nil {
		return nil, err
	}
	row := x.At(0).Compact()
	terms := linalg.New(whole.Cols, len(row.Index))
	for batch := range slices.Chunk(order.UpTo(len(row.Index)), min(aspects.Batch, 128)) {
		without := rows.Sparse{Columns: x.Width()}
		for _, k := range batch {
			values := slices.Clone(row.Value)
			values[k] = 0
			without.Rows = append(without.Rows, rows.Row{Index: row.Index, Value: values})
		}
		scores, err := aspects.Scores(ctx, without)
		if err != nil {
			return nil, err
		}
		for i, k := range batch {
			for a := range whole.Cols {
				terms.Set(a, k, whole.At(0, a)-scores.At(i, a))
			}
		}
	}
	reasons := make([]result.Reason, whole.Cols)
	for a, name := range aspects.Names {
		r := result.Reason{For: name, Score: whole.At(0, a)}
		r.Terms, r.Passages = m.attribute(d, rows.Row{Index: row.Index, Value: terms.Row(a)})
		slices.SortStableFunc(r.Terms, func(s, t result.Term) int { return cmp.Compare(math.Abs(t.Score), math.Abs(s.Score)) })
		reasons[a] = r
	}
	return reasons, nil
}

// attribute names the terms of the encoded features as the user knows them.
func (m *Model) attribute(d dataset.Data, terms rows.Row) (named []result.Term, passages []result.Passage) {
	if a, ok := m.Encoder.(dataset.Attributor); ok {
		return a.Attribute(d.Source, terms)
	}
	for j, score := range terms.NonZeros() {
		name := fmt.Sprint("feature ", j)
		if m.Encoder == nil && j < len(m.Train.FeatureNames) {
			name = m.Train.FeatureNames[j]
		}
		named = append(named, result.Term{Name: name, Score: score})
	}
	return named, nil
}
