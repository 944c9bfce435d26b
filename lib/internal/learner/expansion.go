package learner

import (
	"context"
	"errors"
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
	Kernel     kernel.Spec
	Rows       rows.Dense   // the training parts that have weight; nil if the weights are on features
	SparseRows *rows.Sparse `cbor:",omitempty"` // in place of Rows
	Weights    []float64    // a row for each output
	Bias       []float64
	Shared     []float64
	PartWidth  int
	History    result.Convergence
}

// pipeline starts a predictor on the expansion. Its saved state, which holds
// the expansion, is of the given kind.
func (e expansion) pipeline(kind string, state any) (*Pipeline, error) {
	outputs := len(e.Bias)
	if outputs == 0 || len(e.Weights)%outputs != 0 {
		return nil, fmt.Errorf("got %d weights for %d outputs", len(e.Weights), outputs)
	}
	scorer := &expansionScorer{expansion: e, weights: linalg.View(outputs, len(e.Weights)/outputs, e.Weights)}
	if e.Rows != nil || e.SparseRows != nil {
		centers, err := rows.Restore(e.Rows, e.SparseRows)
		if err != nil {
			return nil, errors.Join(spec.ErrDamaged, err)
		}
		if scorer.basis, err = kernel.NewBasis(e.Kernel, centers); err != nil {
			return nil, err
		}
	}
	p := &Pipeline{
		Description: Description{Shared: e.Shared, History: e.History}, Scorer: scorer, PartWidth: e.PartWidth,
		State: func() (spec.Record, error) { return spec.Pack(kind, state) },
	}
	if e.Rows != nil {
		p.Resting = e.Bias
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
	if s.basis != nil {
		if features, err = s.basis.Cross(ctx, parts); err != nil {
			return scores, err
		}
	} else if raw, _ := explicit(s.Kernel, parts); rows.IsSparse(raw) {
		return s.sparseScores(raw), ctx.Err()
	} else {
		features = linalg.FromRows(rows.Expand(raw))
	}
	if scores, err = linalg.Mul(ctx, linalg.NoTrans, linalg.Trans, features, s.weights); err != nil {
		return scores, err
	}
	for i := range scores.Rows {
		floats.Add(scores.Row(i), s.Bias)
	}
	return scores, nil
}

func (s *expansionScorer) sparseScores(x rows.Rows) linalg.Matrix {
	scores := linalg.New(x.Len(), len(s.Bias))
	for i := range scores.Rows {
		for k, bias := range s.Bias {
			scores.Set(i, k, bias+x.At(i).Dot(s.weights.Row(k)))
		}
	}
	return scores
}
