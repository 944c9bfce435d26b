package result

import (
	"fmt"
	"math"

	"github.com/structpred/structpred/lib/internal/linalg"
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

// Gap returns the last duality gap, as a fraction of the primal.
func (c Convergence) Gap() float64 {
	if len(c.Passes) == 0 {
		return math.Inf(1)
	}
	last := c.Passes[len(c.Passes)-1]
	switch {
	case math.IsInf(last.Primal, 1):
		return last.Primal
	case last.Primal <= last.Dual:
		return 0
	}
	return (last.Primal - last.Dual) / last.Primal
}

// String says whether the solver converged, and at what cost.
func (c Convergence) String() string {
	verdict, calls := "not converged", 0
	if c.Converged {
		verdict = "converged"
	}
	for _, p := range c.Passes {
		calls += p.OracleCalls
	}
	return fmt.Sprintf("%s: %s after %d passes and %d oracle calls, with a relative gap of %.2g", c.Solver, verdict, len(c.Passes), calls, c.Gap())
}

// Curve returns the primal and the dual against the pass.
func (c Convergence) Curve() Curve {
	primal, dual := Series{Name: "primal"}, Series{Name: "dual"}
	for i, p := range c.Passes {
		if linalg.Finite(p.Primal) {
			primal.X, primal.Y = append(primal.X, float64(i+1)), append(primal.Y, p.Primal)
		}
		dual.X, dual.Y = append(dual.X, float64(i+1)), append(dual.Y, p.Dual)
	}
	return Curve{Title: "Convergence", XLabel: "pass", YLabel: "objective", Series: []Series{primal, dual}, Notes: []string{c.String()}}
}

// Warning says what to do about a solver that did not converge.
func (c Convergence) Warning() string {
	if math.IsInf(c.Gap(), 1) {
		return fmt.Sprintf("%s did not converge: no hard margin was found in %d passes, so the data may not be separable", c.Solver, len(c.Passes))
	}
	return fmt.Sprintf("%s did not converge: the relative gap is %.2g after %d passes; "+
		"raise MaxIterations, regularise more, or standardise the features", c.Solver, c.Gap(), len(c.Passes))
}
