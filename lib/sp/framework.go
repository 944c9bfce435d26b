package sp

import (
	"context"

	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/theory"
)

// A Framework stands in for a loss with an encoding of the labels as vectors, a
// convex surrogate loss on those, and a decoding. Learner fits it to data. Its
// other methods say what it would do with unlimited data.
type Framework[Z, Y any] struct{ study *theory.Study }

func studyOf(s *theory.Study) *theory.Study {
	if s == nil {
		return &theory.Study{Loss: new(loss.Loss)}
	}
	return s
}

// Framework returns the framework with a built-in coding.
func (l Loss[Z, Y]) Framework(coding Coding, s Surrogate) Framework[Z, Y] {
	return Framework[Z, Y]{&theory.Study{Loss: orZero(l.loss), Framework: learner.Framework{Coding: learner.Coding(coding), Surrogate: s.surrogate}}}
}

// FrameworkFunc returns the framework with an encoding and a decoding of your own.
// Codes must all be of one length. The hinge and logistic surrogates apply to each
// coordinate, and need codes of ±1. Its models cannot be saved.
func (l Loss[Z, Y]) FrameworkFunc(encode func(Y) []float64, s Surrogate, decode func(g []float64) Z) Framework[Z, Y] {
	f := l.Framework(0, s)
	own := &f.study.Framework
	if own.Own, own.Encode = true, from(encode); decode != nil {
		own.Decode = func(g []float64) any { return plain(decode(g)) }
	}
	return f
}

// String returns the name of the framework.
func (f Framework[Z, Y]) String() string { return studyOf(f.study).String() }

// Learner returns the learner that decodes the g, in the space of the kernel k,
// which minimises
//
//	(1/n) Σ S(g(x_i), c(y_i)) + λ‖g‖²
//
// The squared surrogate is solved in closed form, a hinge in the dual as an SVM
// is, and any other by L-BFGS.
func (f Framework[Z, Y]) Learner(k Kernel, lambda float64, options ...SurrogateOption) Learner[Z, Y] {
	return Learner[Z, Y]{surrogated(studyOf(f.study), k, lambda, options)}
}

func surrogated(study *theory.Study, k Kernel, lambda float64, options []SurrogateOption) *model.Learner {
	s := solverOf(options, SurrogateOption.applyToSurrogate)
	return model.NewLearner(study.Loss, learner.Surrogated{Framework: study.Framework, Kernel: k.spec, Lambda: lambda, Solver: s.Solver}, s.err)
}

// Verdict returns what the framework decides with unlimited data, at an input
// whose labels have the probabilities rho, in the order of the space's All.
func (f Framework[Z, Y]) Verdict(rho ...float64) (Verdict, error) {
	v, err := studyOf(f.study).Verdict(context.Background(), rho)
	return Verdict(v), err
}

// Consistency searches 2000 seeded distributions (500 for a surrogate of your own
// in several dimensions) for one where decoding the surrogate's minimiser is not a
// Bayes decision. A minimiser that leaves a tie counts by its worst outcome.
func (f Framework[Z, Y]) Consistency(ctx context.Context) (Consistency, error) {
	c, err := studyOf(f.study).Consistency(live(ctx))
	return Consistency{c.Framework, c.Consistent, c.Tried, (*Verdict)(c.CounterExample)}, err
}

// Triangle returns the Bayes decision, argmin_z Σ_y L(z, y) ρ(y), for every
// distribution ρ on the loss's three labels.
func (l Loss[Z, Y]) Triangle(ctx context.Context) (Triangle, error) {
	t, err := theory.BayesTriangle(live(ctx), orZero(l.loss))
	return Triangle(t), err
}

// Triangle returns the decoded minimiser for every distribution on three labels.
// It is Undecided where the minimiser leaves a tie that could end badly.
func (f Framework[Z, Y]) Triangle(ctx context.Context) (Triangle, error) {
	t, err := studyOf(f.study).Triangle(live(ctx))
	return Triangle(t), err
}

// Calibration returns the calibration function of the framework, and of any
// others beside it: H(ε) is the least excess surrogate risk, at one input, that
// allows an excess risk of ε there. A framework is consistent if H(ε) > 0 for every
// ε > 0. The values come from a numerical search, for at most 16 outputs, and can
// only be too high.
func (f Framework[Z, Y]) Calibration(ctx context.Context, others ...Framework[Z, Y]) (Curve, error) {
	studies := []*theory.Study{studyOf(f.study)}
	for _, other := range others {
		studies = append(studies, studyOf(other.study))
	}
	return curveOf(theory.Calibration(live(ctx), studies))
}
