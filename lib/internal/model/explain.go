package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
)

// The sizes of an Explanation.
const (
	influentialRows = 8
	shownCandidates = 8
	explainedValues = 1 << 20 // the most values of the loss that Explain computes
	continuousTries = 32      // training labels tried when the space has no end
)

// An Explanation holds the reasons for a prediction. Only QS has the last three.
type Explanation struct {
	Prediction string
	Reasons    []result.Reason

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
	if m.Predictor != nil && (m.Weigher == nil || m.TakesSource()) {
		return Explanation{}, fmt.Errorf("%w; use ExplainAt", cmp.Or(m.CheckInput(x), m.NoWeights()))
	}
	alpha, err := m.Alpha(ctx, x)
	if err != nil {
		return Explanation{}, err
	}
	z, early := m.Predict(ctx, x)
	if minimize.Failed(early) {
		return Explanation{}, early
	}
	e, err := m.explainWeights(ctx, z, alpha)
	return e, cmp.Or(err, early)
}

// ExplainAt returns the reasons for the prediction at one row of some data.
func (m *Model) ExplainAt(ctx context.Context, d dataset.Data, row int) (Explanation, error) {
	if m.Predictor == nil {
		return Explanation{}, ErrEmpty
	}
	if _, direct := m.Predictor.(learner.SourcePredictor); direct || m.Train.PartWidth > 0 {
		return Explanation{}, errors.New("cannot explain a prediction for an input made of parts, such as a sentence's words: Decoded shows it")
	}
	if err := dataset.CheckIndices([]int{row}, d.Len()); err != nil {
		return Explanation{}, err
	}
	ctx, d.Inputs = progress.Quiet(ctx), d.Inputs.Pick([]int{row})
	x, notes, err := m.Encode(ctx, d)
	if err != nil {
		return Explanation{}, err
	}
	p, early := m.Predictor.Predict(ctx, x)
	if minimize.Failed(early) {
		return Explanation{}, early
	}
	Warn(ctx, append(notes, p.Notes...))
	z := p.Outputs[0]
	e := Explanation{Prediction: m.Loss.Predictions.Text(z, m.Loss.LabelNames)}
	if m.Weigher != nil {
		alpha, err := m.Weigher.Alpha(ctx, x)
		if err == nil {
			e, err = m.explainWeights(ctx, z, slices.Clone(alpha.Row(0)))
		}
		if err != nil || m.Encoder == nil && m.Train.Dense() != nil {
			return e, cmp.Or(err, early)
		}
	}
	e.Reasons, err = m.reasons(ctx, d, x, z)
	return e, cmp.Or(err, early)
}

func (m *Model) explainWeights(ctx context.Context, z any, alpha []float64) (Explanation, error) {
	sizes := make([]float64, len(alpha))
	for i, a := range alpha {
		sizes[i] = math.Abs(a)
	}
	candidates, err := bestCandidates(ctx, m.Loss, z, alpha, m.Train.Y)
	if err != nil {
		return Explanation{}, err
	}
	return Explanation{candidates[0].Output, nil, alpha, order.Top(sizes, min(influentialRows, len(sizes))), candidates}, nil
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
