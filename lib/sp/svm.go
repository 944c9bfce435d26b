package sp

import (
	"errors"
	"math"

	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/model"
)

// HardMargin is the C of an SVM that allows no slack. Every output z must then be
// beaten by a margin of L(z, y_i) or, with SlackRescaling, of 1.
const HardMargin = math.MaxFloat64

// SVM returns the structured support vector machine for the loss. It predicts
// argmax_z ⟨w, Ψ(x, z)⟩, where w minimises ½‖w‖² + (C/n) Σ ξ_i subject to
//
//	⟨w, Ψ(x_i, y_i) − Ψ(x_i, z)⟩ ≥ L(z, y_i) − ξ_i   for every i and z
//
// The joint feature map Ψ is the usual one for the outputs, built on the features
// of the kernel k: a score for each class, for each label of a set, for each item
// of a ranking, or for each part of a sequence, a grid or a pose, with weights on
// neighbouring parts. JointMap takes a Ψ of your own.
//
// Loss-augmented inference is always exact. A loss that has no fast oracle is
// enumerated, and Fit fails if it has too many outputs for that. A fit that does
// not converge gives a model that says so.
func (l Loss[Z, Y]) SVM(k Kernel, c float64, options ...SVMOption) Learner[Z, Y] {
	return Learner[Z, Y]{svm(l.loss, k, c, options)}
}

func svm(l *loss.Loss, k Kernel, c float64, options []SVMOption) *model.Learner {
	s := solverOf(options, SVMOption.applyToSVM)
	return model.NewLearner(orZero(l), learner.SVM{Kernel: k.spec, Margin: learner.Margin{C: c, Solver: s.Solver}}, s.err)
}

// A JointMap is a joint feature map of your own, for one loss.
type JointMap[Z, Y any] struct{ joint *jointMap }

type jointMap struct {
	learner.JointMap
	loss *loss.Loss
	err  error
}

// JointMap returns the joint feature map Ψ(x, z) = psi(x, z), whose values must all
// be of one length. Without an oracle, outputs are searched by enumeration, and a
// fit calls psi once for each training row and output. Your functions are called
// from one goroutine at a time, and must not change their arguments.
func (l Loss[Z, Y]) JointMap(psi func(x []float64, z Z) []float64) JointMap[Z, Y] {
	m := &jointMap{loss: l.loss}
	if psi != nil {
		m.Psi = adapt(featuresFunc[Z](psi)).features
	}
	return JointMap[Z, Y]{m}
}

// WithOracle returns the map with exact inference of your own, which serves
// margin rescaling with a linear slack:
//
//	best(w, x)         = argmax_z ⟨w, Ψ(x, z)⟩
//	augmented(w, x, y) = argmax_z ⟨w, Ψ(x, z)⟩ + L(z, y)
func (m JointMap[Z, Y]) WithOracle(best func(w, x []float64) Z, augmented func(w, x []float64, y Y) Z) JointMap[Z, Y] {
	with := *orZero(m.joint)
	with.Best = adapt(oracleFunc[Z](best)).oracle
	with.Augmented = adapt(augmentedFunc[Z, Y](augmented)).augmented
	if best == nil || augmented == nil {
		with.err = errHalfOracle
	}
	return JointMap[Z, Y]{&with}
}

var errHalfOracle = errors.New("an oracle needs both functions: plain inference cannot stand in for loss-augmented")

// SVM returns the structured SVM on the map, as Loss.SVM describes it. It adds no
// intercept. Its model gives w by SharedWeights, and cannot be saved.
func (m JointMap[Z, Y]) SVM(c float64, options ...SVMOption) Learner[Z, Y] {
	return Learner[Z, Y]{orZero(m.joint).svm(c, options)}
}

func (m *jointMap) svm(c float64, options []SVMOption) *model.Learner {
	s := solverOf(options, SVMOption.applyToSVM)
	return model.NewLearner(orZero(m.loss), learner.JointSVM{JointMap: m.JointMap, Margin: learner.Margin{C: c, Solver: s.Solver}}, errors.Join(m.err, s.err))
}
