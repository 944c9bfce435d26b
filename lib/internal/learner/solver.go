package learner

import (
	"context"
	"slices"

	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/ssvm"
	"github.com/structpred/structpred/lib/internal/surrogate"
)

// An Algorithm solves a structured SVM. Its numbers are part of the model file format.
type Algorithm int

// The algorithms; 0 leaves the choice to the problem.
const (
	CuttingPlanes Algorithm = iota + 1
	FrankWolfe
)

// A ChainDecoding predicts a sequence from its probabilities.
type ChainDecoding int

// The decodings; 0 leaves the choice to the loss.
const (
	ByMode ChainDecoding = iota + 1
	ByMarginals
)

// A Solver holds the settings of the iterative fits.
type Solver struct {
	Tolerance                 float64 // 0 for the algorithm's default
	Passes                    int     // likewise
	Seed                      uint64
	NoIntercept, NoPairs      bool
	RescaleSlack, SquareSlack bool
	Algorithm                 Algorithm
	Decoding                  ChainDecoding
}

// String lists the settings that change the model, for a learner's name.
func (s Solver) String() (text string) {
	for _, part := range []struct {
		set  bool
		text string
	}{
		{s.RescaleSlack, "slack rescaling"}, {s.SquareSlack, "squared slack"},
		{s.Algorithm == CuttingPlanes, "cutting planes"}, {s.Algorithm == FrankWolfe, "Frank-Wolfe"},
		{s.NoIntercept, "no intercept"}, {s.NoPairs, "no pair weights"},
		{s.Decoding == ByMode, "by the mode"}, {s.Decoding == ByMarginals, "by the marginals"},
	} {
		if part.set {
			text += ", " + part.text
		}
	}
	return text
}

func (s Solver) limits(tolerance float64) (float64, int) {
	if s.Tolerance > 0 {
		tolerance = s.Tolerance
	}
	if s.Passes > 0 {
		return tolerance, s.Passes
	}
	return tolerance, 1000
}

// A recorder keeps a solver's history, and shows it as it grows.
type recorder struct {
	result.Convergence
	bar *progress.Task
}

func startRecording(ctx context.Context, solver string) (context.Context, *recorder) {
	ctx, bar := progress.Start(ctx, solver, 0)
	return ctx, &recorder{result.Convergence{Solver: solver}, bar}
}

func (r *recorder) record(p result.Pass) {
	r.Passes = append(r.Passes, p)
	r.bar.Show(result.Convergence{Solver: r.Solver, Passes: slices.Clip(r.Passes)})
	r.bar.Add(1)
}

func (r *recorder) conclude(ctx context.Context, converged bool) result.Convergence {
	r.Converged = converged
	r.bar.Show(r.Convergence)
	if !converged {
		progress.Warn(ctx, "%s", r.Warning())
	}
	return r.Convergence
}

// solveDual runs a structured SVM solver. The history is of unit times its objective.
func (s Solver) solveDual(ctx context.Context, p ssvm.Problem, unit float64) (ssvm.Solution, result.Convergence, error) {
	p.RescaleSlack, p.SquareSlack = s.RescaleSlack, s.SquareSlack
	set := ssvm.Settings{Seed: s.Seed, FrankWolfe: s.Algorithm == FrankWolfe || s.Algorithm == 0 && p.IsSeparable()}
	set.Tolerance, set.MaxPasses = s.limits(1e-3)
	name := "cutting planes"
	if set.FrankWolfe {
		name = "Frank-Wolfe"
	}
	ctx, r := startRecording(ctx, name)
	defer r.bar.Finish()
	set.Report = func(p ssvm.Pass) {
		r.record(result.Pass{Primal: unit * p.Primal, Dual: unit * p.Dual, OracleCalls: p.OracleCalls})
	}
	solution, err := ssvm.Solve(ctx, p, set)
	if err != nil {
		return solution, result.Convergence{}, err
	}
	return solution, r.conclude(ctx, solution.Converged), nil
}

// minimize minimises a smooth risk of size weights, plus λ‖w‖².
func (s Solver) minimize(ctx context.Context, risk surrogate.Risk, size int, lambda float64) ([]float64, result.Convergence, error) {
	set := surrogate.Settings{Lambda: lambda}
	set.Tolerance, set.MaxIterations = s.limits(1e-5)
	ctx, r := startRecording(ctx, "L-BFGS")
	defer r.bar.Finish()
	set.Report = func(upper, lower float64, evaluations int) {
		r.record(result.Pass{Primal: upper, Dual: lower, OracleCalls: evaluations})
	}
	w, converged, err := surrogate.Minimize(ctx, risk, size, set)
	if err != nil {
		return nil, result.Convergence{}, err
	}
	return w, r.conclude(ctx, converged), nil
}
