package sp

import (
	"context"

	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/store"
)

// LossKind returns the kind of a loss's spec, or nothing if it has none.
func LossKind[Z, Y any](l Loss[Z, Y]) string { return l.loss.Label().Spec.Kind }

// FromSpec builds a loss again from its spec.
func FromSpec[Z, Y any](l Loss[Z, Y]) (Loss[Z, Y], error) {
	built, err := loss.Build(l.loss.Label().Spec)
	return Loss[Z, Y]{built}, err
}

// LearnerKind returns the kind of a learner's spec, or nothing if it has none.
func LearnerKind[Z, Y any](l Learner[Z, Y]) string {
	record, _ := learner.Record(l.learner.Spec)
	return record.Kind
}

// PredictorKind returns the kind of a model's saved state.
func PredictorKind[Z, Y any](m Model[Z, Y]) string {
	record, _ := m.model.Predictor.Save()
	return record.Kind
}

// SavedLoss builds the loss that a model's file holds.
func SavedLoss[Z, Y any](ctx context.Context, path string) (Loss[Z, Y], error) {
	m, err := store.Load(ctx, nil, path)
	return Loss[Z, Y]{orZero(m).Loss}, err
}
