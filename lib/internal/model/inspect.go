package model

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/weights"
)

// Alpha returns the weights of a QS model at a row, or at one part.
func (m *Model) Alpha(ctx context.Context, x []float64) ([]float64, error) {
	if err := m.CheckInput(x); err != nil {
		return nil, err
	}
	if m.Weigher == nil {
		return nil, m.NoWeights()
	}
	if len(x) != m.Width {
		return nil, fmt.Errorf("the weights fall on parts: got %d features, want one part of %d", len(x), m.Width)
	}
	alpha, err := m.Weigher.Alpha(ctx, m.one(x))
	if err != nil {
		return nil, err
	}
	return slices.Clone(alpha.Row(0)), nil
}

// Pipeline returns the model's pipeline, which is empty if it predicts in another way.
func (m *Model) Pipeline() *learner.Pipeline {
	if p, ok := m.Predictor.(*learner.Pipeline); ok {
		return p
	}
	return new(learner.Pipeline)
}

// Scores returns what a model that is not QS decodes.
func (m *Model) Scores(ctx context.Context, x []float64) (scores []float64, err error) {
	if err := m.CheckInput(x); err != nil {
		return nil, err
	}
	p := m.Pipeline()
	if p.QS || p.Scorer == nil {
		return nil, fmt.Errorf("a model of %s has no scores", m.Learner.Name)
	}
	err = p.Each(progress.Quiet(ctx), m.one(x), true, func(_ int, own []float64) error {
		scores = own
		return nil
	})
	return scores, err
}

// Marginals returns the probability of each class at each position of a sequence.
func (m *Model) Marginals(ctx context.Context, x []float64) ([][]float64, error) {
	if m.Predictor != nil && m.TakesSource() {
		return nil, errors.New("marginals are given for a row of numbers, and this model reads sentences")
	}
	if m.Pipeline().Field == nil {
		return nil, errors.New("only a model from CRF or ChainQS has marginals")
	}
	scores, err := m.Scores(ctx, x)
	if err != nil {
		return nil, err
	}
	return slices.Collect(slices.Chunk(m.Pipeline().Marginals(scores), m.Loss.Labels.Shape.Size)), nil
}

// SharedWeights returns the weights that belong to no single part.
func (m *Model) SharedWeights() ([]float64, error) {
	if m.Predictor == nil {
		return nil, ErrEmpty
	}
	if shared := m.Predictor.Describe().Shared; len(shared) > 0 {
		return slices.Clone(shared), nil
	}
	return nil, fmt.Errorf("a model of %s has no shared weights", m.Learner.Name)
}

// Convergence returns the history of the solver that fitted the model.
func (m *Model) Convergence() (result.Convergence, error) {
	if m.Predictor == nil {
		return result.Convergence{}, ErrEmpty
	}
	if history := m.Predictor.Describe().History; len(history.Passes) > 0 {
		return history, nil
	}
	return result.Convergence{}, fmt.Errorf("a model of %s is fitted in closed form, with no passes", m.Learner.Name)
}

// Tuning returns the search of a model whose weighting tuned itself.
func (m *Model) Tuning() (*weights.Tuning, error) {
	if m.Predictor == nil {
		return nil, ErrEmpty
	}
	if w := m.Predictor.Describe().Weigher; w != nil && w.Describe().Tuning != nil {
		return w.Describe().Tuning, nil
	}
	return nil, fmt.Errorf("only a model fitted with AutoRidge has a tuning grid, and this one is %s", m.Learner.Name)
}
