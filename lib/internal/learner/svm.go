package learner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/joint"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/ssvm"
)

func init() { register("svm", SVM{}, loadSVM) }

// HardMargin is the least C that allows no slack.
const HardMargin = math.MaxFloat64

// A Margin holds the settings that every structured SVM has.
type Margin struct {
	C      float64
	Solver Solver
}

func (m Margin) name(features any) string {
	penalty := fmt.Sprintf("C = %.4g", m.C)
	if m.C >= HardMargin {
		penalty = "hard margin"
	}
	return fmt.Sprintf("SVM(%v, %s%v)", features, penalty, m.Solver)
}

func (m Margin) check() error {
	switch {
	case !(m.C > 0):
		return fmt.Errorf("the cost C is %v, want a positive number or HardMargin", m.C)
	case m.Solver.SquareSlack && m.C >= HardMargin:
		return errors.New("a hard margin has no slack to square")
	case m.Solver.Algorithm == FrankWolfe && (m.Solver.SquareSlack || m.C >= HardMargin):
		return errors.New("FrankWolfe needs a linear slack and a finite C: use CuttingPlanes")
	}
	return nil
}

// cost returns C as the solvers take it.
func (m Margin) cost() float64 {
	if m.C >= HardMargin {
		return math.Inf(1)
	}
	return m.C
}

func (m Margin) usesSlack() bool { return m.Solver.RescaleSlack || m.Solver.SquareSlack }

func (m Margin) checkOracle(layout loss.Layout) error {
	if layout.MarginOnly && m.usesSlack() {
		return fmt.Errorf("there is no oracle for SlackRescaling or SquaredSlack with %s", layout.Name)
	}
	return nil
}

// SVM predicts argmax_z ⟨w, Ψ(x, z)⟩, where w minimises ½‖w‖² + (C/n) Σ ξ_i subject to
//
//	⟨w, Ψ(x_i, y_i) − Ψ(x_i, z)⟩ ≥ L(z, y_i) − ξ_i   for every i and z
//
// with the Ψ of the loss's oracle, on the kernel's features.
type SVM struct {
	Kernel kernel.Spec
	Margin
}

func (s SVM) String() string                          { return s.name(s.Kernel) }
func (s SVM) Check(*loss.Loss) error                  { return errors.Join(s.check(), s.Kernel.Check()) }
func (s SVM) CheckSize(_ *loss.Loss, size Size) error { return checkKernel(s.Kernel, size.Parts) }

func (s SVM) Fit(ctx context.Context, l *loss.Loss, train dataset.Data) (Predictor, error) {
	oracle, err := l.Oracle(loss.Need{Structured: train.PartWidth > 0, Slack: s.usesSlack()})
	if err != nil {
		return nil, err
	}
	parts, starts := train.Parts()
	examples := make([]ssvm.Example, train.Len())
	err = linalg.Each(ctx, len(examples), true, func(i int) error {
		count := starts[i+1] - starts[i]
		err := oracle.CheckParts(count)
		if err == nil {
			examples[i], err = oracle.Example(train.Y[i], count)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", i, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	e, err := s.solve(ctx, oracle.Layout, parts, starts, examples, 1)
	if err != nil {
		return nil, err
	}
	e.PartWidth = train.PartWidth
	return svmPipeline(l, oracle, e)
}

// solve records a history of unit times the objective.
func (s SVM) solve(ctx context.Context, layout loss.Layout, parts rows.Rows, starts []int, examples []ssvm.Example, unit float64) (expansion, error) {
	if err := s.checkOracle(layout); err != nil {
		return expansion{}, err
	}
	p := ssvm.Problem{Starts: starts, Examples: examples, Shared: layout.Shared, NonNegative: layout.NonNegative, C: s.cost()}
	if s.Solver.NoPairs && layout.Shared > 0 {
		p.Shared = 0
		for i, e := range examples {
			examples[i] = joint.WithoutShared(e, layout.Shared)
		}
	}
	d := design{kernel: s.Kernel, intercept: !s.Solver.NoIntercept}
	var err error
	if p.Basis, err = d.svmBasis(ctx, parts, layout.Outputs); err != nil {
		return expansion{}, err
	}
	solution, history, err := s.Solver.solveDual(ctx, p, unit)
	if err != nil {
		return expansion{}, err
	}
	e := d.expansion(solution.Weights, append(solution.Shared, make([]float64, layout.Shared-p.Shared)...), layout.Outputs)
	e.History = history
	return e, nil
}

func svmPipeline(l *loss.Loss, oracle loss.Oracle, e expansion) (Predictor, error) {
	p, err := e.pipeline("svm", e)
	if err != nil {
		return nil, err
	}
	p.addFact("Ψ", oracle.Name)
	if oracle.Outputs == LabelCount(l) && l.PredictsLabels() {
		p.PerLabel = slices.Clone
	}
	p.Serial = l.Serial
	p.Ties = func(z any, scores []float64) Ties { return tiesOf(l, true, z, scores) }
	p.Decode = func(_ context.Context, _ rows.Row, scores []float64) (any, error) {
		if err := oracle.CheckParts(len(scores) / oracle.Outputs); err != nil {
			return nil, err
		}
		return oracle.Best(append(scores, e.Shared...)), nil
	}
	return p, nil
}

func loadSVM(_ context.Context, l *loss.Loss, state spec.Record) (Predictor, error) {
	var e expansion
	if err := state.Unpack(&e); err != nil {
		return nil, err
	}
	oracle, err := l.Oracle(loss.Need{Structured: e.PartWidth > 0})
	if err != nil {
		return nil, err
	}
	return svmPipeline(l, oracle, e)
}
