package learner

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/weights"
)

// An expansion gives each part of an input a score for each of several outputs,
// linear in its features or in a kernel's values. It is what an SVM, a CRF or a
// surrogate learns.
type expansion struct {
	Kernel    kernel.Spec
	Rows      rows.Dense // the training parts that have weight; nil if the weights are on features
	Weights   []float64  // a row for each output
	Bias      []float64
	Shared    []float64
	PartWidth int
	History   result.Convergence
}

// pipeline starts a predictor on the expansion. Its saved state, which holds
// the expansion, is of the given kind.
func (e expansion) pipeline(kind string, state any) (*Pipeline, error) {
	outputs := len(e.Bias)
	if outputs == 0 || len(e.Weights)%outputs != 0 {
		return nil, fmt.Errorf("got %d weights for %d outputs", len(e.Weights), outputs)
	}
	scorer := &expansionScorer{expansion: e, weights: linalg.View(outputs, len(e.Weights)/outputs, e.Weights)}
	if e.Rows != nil {
		var err error
		if scorer.basis, err = kernel.NewBasis(e.Kernel, e.Rows); err != nil {
			return nil, err
		}
	}
	p := &Pipeline{
		Description: Description{Shared: e.Shared, History: e.History}, Scorer: scorer, PartWidth: e.PartWidth,
		State: func() (spec.Record, error) { return spec.Pack(kind, state) },
	}
	p.addFact("kernel", e.Kernel)
	return p, nil
}

type expansionScorer struct {
	expansion
	weights linalg.Matrix
	basis   *kernel.Basis // nil if the weights are on features
}

func (s *expansionScorer) Plan(context.Context, int) (weights.Regression, int, error) {
	return s.scores, weights.BatchSize(max(s.weights.Cols, s.weights.Rows)), nil
}

func (s *expansionScorer) scores(ctx context.Context, parts rows.Rows) (scores linalg.Matrix, err error) {
	var features linalg.Matrix
	if s.basis == nil {
		raw, _ := explicit(s.Kernel, parts)
		features = linalg.FromRows(raw)
	} else if features, err = s.basis.Cross(ctx, parts); err != nil {
		return scores, err
	}
	if scores, err = linalg.Mul(ctx, linalg.NoTrans, linalg.Trans, features, s.weights); err != nil {
		return scores, err
	}
	for i := range scores.Rows {
		floats.Add(scores.Row(i), s.Bias)
	}
	return scores, nil
}
