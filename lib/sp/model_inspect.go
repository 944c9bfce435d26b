package sp

import (
	"context"
	"slices"

	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/model"
)

// Alpha returns the weights α_i(x) of a QS model, one for each training row.
// If the inputs are structured, x is one part, and so is each training row.
func (m Model[Z, Y]) Alpha(x []float64) (Weights, error) {
	return orZero(m.model).Alpha(context.Background(), x)
}

// AlphaContext is Alpha, and stops when ctx does.
func (m Model[Z, Y]) AlphaContext(ctx context.Context, x []float64) (Weights, error) {
	return orZero(m.model).Alpha(live(ctx), x)
}

// Scores returns what a model that is not QS decodes: a surrogate's g(x), or the
// score of each class, label or item. For a structured input it holds the scores
// of each part in turn.
func (m Model[Z, Y]) Scores(x []float64) ([]float64, error) {
	return orZero(m.model).Scores(context.Background(), x)
}

// Marginals returns the probability of each class at each position of a
// sequence, under a model from CRF or ChainQS.
func (m Model[Z, Y]) Marginals(x []float64) ([][]float64, error) {
	return orZero(m.model).Marginals(context.Background(), x)
}

// SharedWeights returns the weights that belong to no single part. For a chain on
// k classes, element a·(k+1)+b scores class b after class a, and class k stands
// before and after every sequence. For a grid they are the costs of a horizontal
// and of a vertical change. For a pose they multiply r/2, (r/2)², c/2 and (c/2)²
// for the offset (r, c) of each joint but the root. For a JointMap they are w.
// Other models have none, which is an error.
func (m Model[Z, Y]) SharedWeights() ([]float64, error) { return orZero(m.model).SharedWeights() }

// Convergence returns the history of the solver that fitted the model.
func (m Model[Z, Y]) Convergence() (Convergence, error) {
	c, err := orZero(m.model).Convergence()
	return convergenceOf(c), err
}

// Explain returns the reasons for a QS model's prediction at x: the weights α,
// the training rows that count most, and the estimated risks of the best outputs.
func (m Model[Z, Y]) Explain(x []float64) (Explanation, error) {
	return explain(context.Background(), m.model, x)
}

// ExplainContext is Explain, and stops when ctx does.
func (m Model[Z, Y]) ExplainContext(ctx context.Context, x []float64) (Explanation, error) {
	return explain(ctx, m.model, x)
}

func explain(ctx context.Context, m *model.Model, x []float64) (Explanation, error) {
	e, err := orZero(m).Explain(live(ctx), x)
	if minimize.Failed(err) {
		return Explanation{}, err
	}
	return explanationOf(m, e, x), err
}

func explanationOf(m *model.Model, e model.Explanation, x []float64) Explanation {
	all := Explanation{
		Loss: m.Loss.Name, Input: slices.Clone(x), Prediction: e.Prediction, Alpha: e.Alpha, Influential: e.Influential,
		Candidates: each(e.Candidates, func(c model.Candidate) Candidate { return Candidate(c) }), Reasons: each(e.Reasons, reasonOf),
		FeatureNames: m.Train.FeatureNames, ImageWidth: m.Train.ImageWidth,
	}
	if e.Alpha != nil {
		all.Labels = m.Loss.Labels.Texts(m.Train.Y, m.Loss.LabelNames)
	}
	if e.Reasons == nil {
		all.X = m.Train.Dense()
	}
	return all
}

// Regions returns the model's decisions over the part of the plane that holds
// data, whose rows must have two features.
func (m Model[Z, Y]) Regions(ctx context.Context, data Data[Y]) (Regions, error) {
	r, err := orZero(m.model).Regions(live(ctx), plainData(&data))
	return Regions(r), err
}
