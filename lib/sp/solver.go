package sp

import (
	"fmt"
	"math"

	"github.com/structpred/structpred/lib/internal/learner"
)

type (
	// An SVMOption is an SVMVariant, an SVMSolver, Intercept, PairWeights, Seed,
	// Tolerance (of the relative duality gap; 0.001) or MaxIterations (1000 passes).
	SVMOption interface{ applyToSVM(*solverSettings) }

	// A SurrogateOption is Intercept, Seed, Tolerance (of the relative duality
	// gap; 0.001 for a hinge, and otherwise 1e-5) or MaxIterations (1000 passes).
	SurrogateOption interface{ applyToSurrogate(*solverSettings) }

	// A CRFOption is a ChainDecoding, Intercept, PairWeights, Tolerance (of the
	// relative duality gap; 1e-5) or MaxIterations (1000 passes).
	CRFOption interface{ applyToCRF(*solverSettings) }

	// Intercept says whether 1 is added to the kernel, which gives each score a
	// constant term that is regularised like the rest. The default is true.
	Intercept bool

	// PairWeights says whether a chain, a grid or a pose has weights on
	// neighbouring parts. Without them each part is predicted alone. The default
	// is true.
	PairWeights bool
)

// An SVMVariant changes the problem that a structured SVM solves. The two can be
// combined.
type SVMVariant int

// The variants, with Δ = L(z, y_i) and δΨ = Ψ(x_i, y_i) − Ψ(x_i, z).
const (
	SlackRescaling SVMVariant = iota + 1 // the constraints are ⟨w, δΨ⟩ ≥ 1 − ξ_i/Δ
	SquaredSlack                         // the penalty is (C/2n) Σ ξ_i², and √Δ stands for Δ
)

// An SVMSolver is an algorithm for the structured SVM. The default is
// CuttingPlanes, except under the Hamming loss on sets, where each label of each
// row is a block of its own and FrankWolfe is much faster.
type SVMSolver int

// The solvers.
const (
	CuttingPlanes SVMSolver = iota + 1 // serves every variant
	FrankWolfe                         // block-coordinate; needs a linear slack and a finite C
)

// A ChainDecoding is a way to predict a sequence from its probabilities. The default
// is the one that suits the loss: ByMode for 0-1, and otherwise ByMarginals.
type ChainDecoding int

// The decodings.
const (
	ByMode      ChainDecoding = iota + 1 // the most probable sequence
	ByMarginals                          // the most probable class at each position
)

type solverSettings struct {
	learner.Solver
	err error
}

func solverOf[Option any](options []Option, apply func(Option, *solverSettings)) (s solverSettings) {
	for _, o := range options {
		apply(o, &s)
	}
	return s
}

func (t Tolerance) applyToSVM(s *solverSettings) {
	if s.Tolerance = float64(t); !(t > 0 && t < 1) {
		s.err = fmt.Errorf("the tolerance is %v, want a fraction above 0 and below 1", float64(t))
	}
}

func (n MaxIterations) applyToSVM(s *solverSettings) {
	if s.Passes = min(int(n), math.MaxInt32); n < 1 {
		s.err = fmt.Errorf("MaxIterations is %d, want 1 or more", int(n))
	}
}

func (v SVMVariant) applyToSVM(s *solverSettings) {
	s.RescaleSlack, s.SquareSlack = s.RescaleSlack || v == SlackRescaling, s.SquareSlack || v == SquaredSlack
	if v != SlackRescaling && v != SquaredSlack {
		s.err = fmt.Errorf("there is no SVMVariant %d", int(v))
	}
}

func (v SVMSolver) applyToSVM(s *solverSettings) {
	if s.Algorithm = learner.Algorithm(v); v != CuttingPlanes && v != FrankWolfe {
		s.err = fmt.Errorf("there is no SVMSolver %d", int(v))
	}
}

func (d ChainDecoding) applyToCRF(s *solverSettings) {
	if s.Decoding = learner.ChainDecoding(d); d != ByMode && d != ByMarginals {
		s.err = fmt.Errorf("there is no ChainDecoding %d", int(d))
	}
}

func (v Seed) applyToSVM(s *solverSettings)                { s.Seed = uint64(v) }
func (b Intercept) applyToSVM(s *solverSettings)           { s.NoIntercept = !bool(b) }
func (b PairWeights) applyToSVM(s *solverSettings)         { s.NoPairs = !bool(b) }
func (v Seed) applyToSurrogate(s *solverSettings)          { v.applyToSVM(s) }
func (b Intercept) applyToSurrogate(s *solverSettings)     { b.applyToSVM(s) }
func (t Tolerance) applyToSurrogate(s *solverSettings)     { t.applyToSVM(s) }
func (n MaxIterations) applyToSurrogate(s *solverSettings) { n.applyToSVM(s) }
func (b Intercept) applyToCRF(s *solverSettings)           { b.applyToSVM(s) }
func (b PairWeights) applyToCRF(s *solverSettings)         { b.applyToSVM(s) }
func (t Tolerance) applyToCRF(s *solverSettings)           { t.applyToSVM(s) }
func (n MaxIterations) applyToCRF(s *solverSettings)       { n.applyToSVM(s) }
