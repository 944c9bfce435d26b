package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/order"
)

// The sizes of an Explanation.
const (
	influentialRows = 8
	shownCandidates = 8
	explainedValues = 1 << 20 // the most values of the loss that Explain computes
	continuousTries = 32      // training labels tried when the space has no end
)

// An Explanation holds the reasons for a QS model's prediction.
type Explanation struct {
	Alpha       []float64
	Influential []int       // the training rows of largest |α|, largest first
	Candidates  []Candidate // the prediction, and then its closest rivals
}

// A Candidate is an output z with its estimated risk, Σ α_i L(z, y_i).
type Candidate struct {
	Output string
	Risk   float64
}

// Explain returns the reasons for a QS model's prediction at x.
func (m *Model) Explain(ctx context.Context, x []float64) (Explanation, error) {
	if m.Predictor != nil && m.Train.PartWidth > 0 {
		return Explanation{}, fmt.Errorf("cannot explain a prediction for an input made of parts: Alpha gives the weights of one part of %d features", m.Train.PartWidth)
	}
	alpha, err := m.Alpha(ctx, x)
	if err != nil {
		return Explanation{}, err
	}
	z, early := m.Predict(ctx, x)
	if minimize.Failed(early) {
		return Explanation{}, early
	}
	sizes := make([]float64, len(alpha))
	for i, a := range alpha {
		sizes[i] = math.Abs(a)
	}
	candidates, err := bestCandidates(ctx, m.Loss, z, alpha, m.Train.Y)
	if err != nil {
		return Explanation{}, err
	}
	return Explanation{alpha, order.Top(sizes, min(influentialRows, len(sizes))), candidates}, early
}

// bestCandidates returns z and its closest rivals, by estimated risk.
func bestCandidates(ctx context.Context, l *loss.Loss, z any, alpha []float64, ys []any) ([]Candidate, error) {
	unique, group := l.Labels.Distinct(ys)
	theta := embedding.Groups(group, len(unique)).Sum(alpha)
	tries := explainedValues / len(unique)
	if l.Predictions.Each == nil {
		tries = min(tries, continuousTries)
	}
	outputs := []any{z}
	if l.Predictions.Size <= float64(tries) {
		outputs = slices.AppendSeq(outputs, l.Predictions.Each)
	} else if l.SameType() {
		for _, i := range order.Top(theta, min(tries, len(theta))) {
			if l.Predictions.Member(unique[i]) == nil {
				outputs = append(outputs, unique[i])
			}
		}
	}
	outputs, _ = l.Predictions.Distinct(outputs)
	risks := make([]float64, len(outputs))
	err := linalg.Each(ctx, len(outputs), true, func(i int) error {
		risks[i] = l.Objective(outputs[i], theta, unique)
		return nil
	})
	best := order.UpTo(len(outputs))
	slices.SortStableFunc(best[1:], func(a, b int) int { return cmp.Compare(risks[a], risks[b]) })
	var candidates []Candidate
	for _, i := range best[:min(shownCandidates, len(best))] {
		candidates = append(candidates, Candidate{l.Predictions.Text(outputs[i], l.LabelNames), risks[i]})
	}
	return candidates, err
}
