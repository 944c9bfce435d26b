package sp

import (
	"context"

	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/scale"
)

// A Learner is a method with its settings, such as loss.QS(weights). It holds
// no fitted state, so it can be fitted to any number of data sets.
type Learner[Z, Y any] struct{ learner *model.Learner }

func learnerOf(l *model.Learner) *model.Learner {
	if l == nil {
		return &model.Learner{Loss: new(loss.Loss)}
	}
	return l
}

// String returns the name of the learner.
func (l Learner[Z, Y]) String() string { return learnerOf(l.learner).Name }

// Named returns the learner with the name that tables and curves should show.
func (l Learner[Z, Y]) Named(name string) Learner[Z, Y] {
	return Learner[Z, Y]{learnerOf(l.learner).Named(name)}
}

// Standardized returns a learner that gives each feature mean 0 and variance 1
// on its training rows. Its models take rows as they were, and scale them alike.
func (l Learner[Z, Y]) Standardized() Learner[Z, Y] { return l.Scaled(ZScores) }

// Scaled is Standardized with any Scaling, such as the one that AutoRidge chose.
// It replaces the scaling that l had.
func (l Learner[Z, Y]) Scaled(s Scaling) Learner[Z, Y] {
	return Learner[Z, Y]{learnerOf(l.learner).Scaled(scale.Kind(s))}
}

// Fit learns a model, which may keep its own copy of train. Data of more than
// four million numbers is kept without copying, and must not be changed afterwards.
func (l Learner[Z, Y]) Fit(ctx context.Context, train Data[Y]) (Model[Z, Y], error) {
	m, err := learnerOf(l.learner).Fit(live(ctx), plainData(&train))
	return Model[Z, Y]{m}, err
}

// newLearner returns the learner with these settings, for a loss.
func newLearner(l *loss.Loss, s learner.Spec) *model.Learner {
	return model.NewLearner(orZero(l), s, nil)
}

// QS returns the quadratic surrogate estimator for the loss:
//
//	f(x) = argmin_z Σ α_i(x) L(z, y_i)
//
// with the weights α learnt by w. For structured inputs the weights fall on
// the parts.
func (l Loss[Z, Y]) QS(w Weighting) Learner[Z, Y] {
	return Learner[Z, Y]{newLearner(l.loss, learner.QS{Weights: w.weighting})}
}

// Threshold returns the threshold baseline (THBM) for a loss on label sets. The
// weights w estimate each label's probability alone, and the labels whose
// estimates exceed one threshold are predicted. The threshold is the one among
// 0.01, 0.02, …, 0.99 with the least leave-one-out loss on the training rows. A
// weighting that tunes itself judges each candidate at its own best threshold.
func (l Loss[Z, Y]) Threshold(w Weighting) Learner[Z, Y] {
	return Learner[Z, Y]{newLearner(l.loss, learner.Threshold{Weights: w.weighting})}
}

// ChainQS returns QS for sequences whose positions are the parts of their rows.
// The weights w estimate each position's classes from its own part. A chain is
// then fitted to their leave-one-out estimates by maximum likelihood: one factor
// on the estimates, and a score for each pair of neighbouring classes. It is
// decoded by the mode for the 0-1 loss, and otherwise by the marginals.
func (l Loss[Z, Y]) ChainQS(w Weighting) Learner[Z, Y] {
	return Learner[Z, Y]{newLearner(l.loss, learner.ChainQS{Weights: w.weighting})}
}

// CRF returns a conditional random field on chains, for a loss on sequences whose
// positions are the parts of their rows. It takes ρ(y|x) ∝ exp ⟨w, Ψ(x, y)⟩, with
// the Ψ of SVM, and minimises by L-BFGS
//
//	−(1/n) Σ log ρ(y_i | x_i) + λ‖w‖²
//
// The loss plays no part in the fit, and only chooses the default ChainDecoding.
// On sentences it learns tags or trees, with the Linear kernel, by a few passes of AdaGrad.
func (l Loss[Z, Y]) CRF(k Kernel, lambda float64, options ...CRFOption) Learner[Z, Y] {
	return Learner[Z, Y]{crf(l.loss, k, lambda, options)}
}

func crf(l *loss.Loss, k Kernel, lambda float64, options []CRFOption) *model.Learner {
	s := solverOf(options, CRFOption.applyToCRF)
	return model.NewLearner(orZero(l), learner.CRF{Kernel: k.spec, Lambda: lambda, Solver: s.Solver}, s.err)
}

// BySize returns the learner that, given n training rows, is learner(n). It lets a
// setting follow the theory along a learning curve, as λ = n^(−1/2) does.
func (l Loss[Z, Y]) BySize(name string, learner func(n int) Learner[Z, Y]) Learner[Z, Y] {
	s := model.BySize{Name: name}
	if learner != nil {
		s.Of = func(n int) *model.Learner { return learnerOf(learner(n).learner) }
	}
	return Learner[Z, Y]{newLearner(l.loss, s)}
}
