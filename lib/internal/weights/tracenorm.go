package weights

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/tracenorm"
)

func init() { register("trace norm", TraceNorm{}, loadTraceNorm) }

// TraceNorm minimises (1/n) Σ ‖W φ(x_i) − U_i‖² + λ‖W‖_*.
type TraceNorm struct {
	Kernel kernel.Spec
	Lambda float64
}

func (s TraceNorm) String() string {
	return fmt.Sprintf("trace norm(%v, λ = %.4g)", s.Kernel, s.Lambda)
}
func (s TraceNorm) Check() error { return Ridge(s).Check() }

func (s TraceNorm) CheckSize(n, _ int) error { return checkTraceNorm(n, 0) }

func checkTraceNorm(n, outputs int) error {
	return memory.Check(fmt.Sprintf("a trace-norm fit on %d rows", n), float64(n)*float64(3*n+outputs))
}

func (s TraceNorm) Fit(ctx context.Context, p Problem) (Weigher, error) {
	k, lambda, u := s.Kernel, s.Lambda, p.U
	var err error
	if u.Identity {
		if u, err = p.Profile(ctx); err != nil {
			return nil, err
		}
	}
	if err := checkTraceNorm(p.X.Len(), u.Width); err != nil {
		return nil, err
	}
	basis, err := kernel.NewBasis(k, p.X)
	if err != nil {
		return nil, err
	}
	gram, err := basis.Gram(ctx)
	if err != nil {
		return nil, err
	}
	targets := u.Block(0, u.Rows)
	if p.Intercept {
		mean := u.Sum(equalWeights(u.Rows))
		for i := range targets.Rows {
			floats.Sub(targets.Row(i), mean)
		}
	}
	fit, err := tracenorm.Fit(ctx, gram, targets, lambda)
	if err != nil {
		return nil, ExplainFactorization(err, lambda)
	}
	if !fit.Converged() {
		progress.Warn(ctx, "the trace-norm fit did not converge: its relative duality gap is %.2g", fit.Gap)
	}
	if fit.Rank == 0 {
		return nil, fmt.Errorf("λ = %v is so large that every weight is 0", lambda)
	}
	return &traceNormWeights{traceNormState{k, lambda, fit}, basis}, nil
}

type traceNormState struct {
	Kernel   kernel.Spec
	Lambda   float64
	Solution tracenorm.Solution
}

type traceNormWeights struct {
	traceNormState
	basis *kernel.Basis
}

func (w *traceNormWeights) Alpha(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
	return w.through(w.Solution.Outputs)(ctx, x)
}

// through returns the map from x to outputsᵀ·Inputs·k_x.
func (w *traceNormWeights) through(outputs linalg.Matrix) Regression {
	latent := linearIn(w.basis.CrossInto, w.Solution.Inputs.Transpose())
	return func(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
		h, err := latent(ctx, x)
		if err != nil {
			return h, err
		}
		return linalg.Mul(ctx, linalg.NoTrans, linalg.NoTrans, h, outputs)
	}
}

func (w *traceNormWeights) CheaperToRegress(width, _ int) bool { return width <= w.basis.Len() }

func (w *traceNormWeights) Regress(ctx context.Context, u *embedding.Embedding) (Regression, error) {
	outputs := linalg.New(w.Solution.Outputs.Rows, u.Width)
	for r := range outputs.Rows {
		u.SumInto(outputs.Row(r), w.Solution.Outputs.Row(r))
	}
	return w.through(outputs), ctx.Err()
}

func (w *traceNormWeights) Describe() Description {
	solver := "converged"
	if !w.Solution.Converged() {
		solver = fmt.Sprintf("did not converge: the relative duality gap is %.2g", w.Solution.Gap)
	}
	d := Ridge{w.Kernel, w.Lambda}.describe(solver)
	d.Facts, d.ForOneLoss = append(d.Facts, result.Fact{Name: "rank", Value: fmt.Sprint(w.Solution.Rank)}), true
	return d
}

func (w *traceNormWeights) Save() (spec.Record, error) {
	return spec.Pack("trace norm", w.traceNormState)
}

func loadTraceNorm(_ context.Context, s spec.Record, x rows.Rows) (Weigher, error) {
	w := new(traceNormWeights)
	err := s.Unpack(&w.traceNormState)
	if err != nil {
		return nil, err
	}
	for _, m := range []linalg.Matrix{w.Solution.Inputs, w.Solution.Outputs} {
		if m.Rows < 1 || m.Rows != w.Solution.Inputs.Rows || m.Cols != x.Len() || m.Stride != m.Cols || len(m.Data)/m.Cols != m.Rows {
			return nil, spec.ErrDamaged
		}
	}
	w.basis, err = kernel.NewBasis(w.Kernel, x)
	return w, err
}
