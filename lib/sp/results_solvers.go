package sp

import (
	"fmt"
	"strings"

	"github.com/structpred/structpred/lib/internal/result"
)

// A Convergence is the history of an iterative fit. The least objective lies
// between each pass's Dual and Primal.
type Convergence struct {
	Solver    string
	Passes    []Pass
	Converged bool // the gap came within the tolerance; false too while the fit runs
}

// A Pass is the state of a solver after one pass over the training rows.
type Pass struct {
	Primal float64 // the least objective so far; +Inf until a hard margin is met
	Dual   float64 // a lower bound on the objective

	// OracleCalls counts the pass's loss-augmented inferences or, for L-BFGS, its
	// evaluations of the objective.
	OracleCalls int
}

//go:noinline
func convergenceOf(c result.Convergence) Convergence {
	return Convergence{c.Solver, each(c.Passes, func(p result.Pass) Pass { return Pass(p) }), c.Converged}
}

func (c Convergence) plain() result.Convergence {
	return result.Convergence{Solver: c.Solver, Passes: each(c.Passes, func(p Pass) result.Pass { return result.Pass(p) }), Converged: c.Converged}
}

// Gap returns the last duality gap, as a fraction of the primal.
func (c Convergence) Gap() float64 { return c.plain().Gap() }

// String says whether the solver converged, and at what cost.
func (c Convergence) String() string { return c.plain().String() }

// Curve returns the primal and the dual against the pass.
func (c Convergence) Curve() Curve {
	curve, _ := curveOf(c.plain().Curve(), nil)
	return curve
}

// A Triangle holds a decision for each distribution ρ on three labels.
type Triangle struct {
	Title   string
	Corners [3]string // the labels
	Outputs []string  // the decisions, in words

	// Outputs[Decisions[i][j]] is decided at ρ = (i, j, n−i−j)/n, where n+1 is
	// len(Decisions) and row i has n+1−i entries. Undecided marks a tie.
	Decisions [][]int

	Notes []string
}

// Undecided marks the distributions at which a surrogate's minimiser leaves a tie.
const Undecided = -1

// A Verdict says what a framework decides when the distribution of labels is known.
type Verdict struct {
	Framework string
	Labels    []string
	Rho       []float64 // the probability of each label

	Minimizer []float64 // the g of least expected surrogate loss
	Decisions []string  // what it decodes to; several if it leaves a tie
	Bayes     string    // the prediction of least expected loss
	Excess    float64   // by how much the worst of Decisions is worse
}

// Summary describes the verdict.
func (v Verdict) Summary() Summary {
	s := Summary{Title: v.Framework}
	s.add("ρ", "%.3g", v.Rho)
	s.add("minimiser", "%.3g", v.Minimizer)
	s.add("decodes to", "%s", strings.Join(v.Decisions, " or "))
	s.add("Bayes decision", "%s", v.Bayes)
	s.add("excess risk", "%.3g", v.Excess)
	return s
}

// String returns the summary as text.
func (v Verdict) String() string { return v.Summary().String() }

// A Consistency is the outcome of a search for a distribution on which a
// framework is not Fisher consistent.
type Consistency struct {
	Framework      string
	Consistent     bool     // no counter-example was found, which is evidence and not proof
	Tried          int      // distributions
	CounterExample *Verdict // nil if Consistent
}

// Summary describes the outcome.
func (c Consistency) Summary() Summary {
	if c.CounterExample == nil {
		return Summary{Title: fmt.Sprintf("%s: consistent on all %d distributions tried", c.Framework, c.Tried)}
	}
	s := c.CounterExample.Summary()
	s.Title = c.Framework + ": not consistent"
	return s
}

// String returns the summary as text.
func (c Consistency) String() string { return c.Summary().String() }

// An Inequality holds both sides of the comparison inequality for one model:
//
//	Excess ≤ Bound = Q·√SurrogateExcess
type Inequality struct {
	Excess          float64 // E(f) − E(f*)
	SurrogateExcess float64 // R(g) − R(g*), for the squared surrogate risk R
	Q               float64 // 2·max_z ‖F_z‖₂
	Bound           float64
}

// String gives both sides.
func (q Inequality) String() string {
	relation := "≤"
	if q.Excess > q.Bound {
		relation = ">"
	}
	return fmt.Sprintf("excess risk %.4g %s %.4g = %.4g·√%.4g", q.Excess, relation, q.Bound, q.Q, q.SurrogateExcess)
}

// Rates are learning curves of excess risk.
type Rates struct {
	Curve  Curve     // a series for each learner, and the n^(−1/4) bound as a reference
	Slopes []float64 // of each learner's log excess risk against log n; NaN if it reaches 0 too soon
}
