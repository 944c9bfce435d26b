package model

import (
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/reading"
)

// Likeness returns what a file must agree with for the model to take it.
func (m *Model) Likeness() (reading.Likeness, error) {
	if m.Predictor == nil {
		return reading.Likeness{}, ErrEmpty
	}
	like := reading.Likeness{Header: m.Train.Header, Width: m.Width, Sparse: m.Train.Origin != nil && m.Train.Origin.Sparse}
	if a, ok := m.Predictor.(*learner.Annotator); ok {
		like.Sentences = new(a.Source())
	}
	labels := m.Loss.Labels
	if like.LabelNames == nil && len(m.Loss.LabelNames) == labels.Shape.Size {
		like.LabelNames = m.Loss.LabelNames
	}
	if like.LabelNames == nil && like.PartWidth == 0 && (labels.Type == output.Set || labels.Type == output.Class) {
		like.LabelCount = labels.Shape.Size
	}
	return like, nil
}
