package learner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/chain"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/surrogate"
	"github.com/structpred/structpred/lib/internal/weights"
)

func init() {
	register("crf", CRF{}, loadCRF)
	register("chain qs", ChainQS{}, loadChainQS)
}

// CRF takes ρ(y|x) ∝ exp ⟨w, Ψ(x, y)⟩ on chains, and minimises −(1/n) Σ log ρ(y_i | x_i) + λ‖w‖².
type CRF struct {
	Kernel kernel.Spec
	Lambda float64
	Solver Solver
}

func (c CRF) String() string {
	return fmt.Sprintf("CRF(%v, λ = %.4g%v)", c.Kernel, c.Lambda, c.Solver)
}

func (c CRF) Check(l *loss.Loss) error {
	t := output.Sequence
	if l.Labels.Type == output.Tree || l.Labels.Type == output.LabeledTree {
		t = l.Labels.Type
	}
	return cmp.Or(serves("CRF", t, l), errors.Join(c.Kernel.Check(), kernel.Positive("λ", c.Lambda)))
}

func (c CRF) CheckSize(_ *loss.Loss, size Size) error { return checkKernel(c.Kernel, size.Parts) }

func (c CRF) Fit(ctx context.Context, l *loss.Loss, train dataset.Data) (Predictor, error) {
	if l.Labels.Type != output.Sequence {
		return nil, errNotSentences
	}
	classes := l.Labels.Shape.Size
	if _, err := (loss.Sequence{Classes: classes}).BindParts(ctx, train.Y, train.PartCounts()); err != nil {
		return nil, err
	}
	parts, _ := train.Parts()
	if err := checkScores(parts.Len(), train.PartWidth, classes); err != nil {
		return nil, err
	}
	d := design{kernel: c.Kernel, intercept: !c.Solver.NoIntercept}
	features, err := d.features(ctx, parts)
	if err != nil {
		return nil, err
	}
	_, width := features.Size()
	size := classes * width
	if !c.Solver.NoPairs {
		size += chain.PairCount(classes)
	}
	w, history, err := c.Solver.minimize(ctx, surrogate.Linear(features, classes, sequencesOf(classes, train.Y).LogLoss), size, c.Lambda)
	if err != nil {
		return nil, err
	}
	e, err := d.onFeatures(ctx, features, w, classes)
	if err != nil {
		return nil, err
	}
	if c.Solver.NoPairs {
		e.Shared = make([]float64, chain.PairCount(classes))
	}
	e.PartWidth, e.History = train.PartWidth, history
	return crfState{e, c.Solver.Decoding == ByMode || c.Solver.Decoding == 0 && l.ByMode}.predictor()
}

func sequencesOf(classes int, ys []any) surrogate.Sequences {
	return surrogate.Sequences{Classes: classes, Labels: output.As[[]int](ys)}
}

type crfState struct {
	Scorer expansion
	ByMode bool
}

func (s crfState) predictor() (Predictor, error) {
	p, err := s.Scorer.pipeline("crf", s)
	if err != nil {
		return nil, err
	}
	return p.onChain(len(s.Scorer.Bias), s.ByMode), nil
}

func loadCRF(_ context.Context, _ *loss.Loss, state spec.Record) (Predictor, error) {
	var s crfState
	if err := state.Unpack(&s); err != nil {
		return nil, err
	}
	return s.predictor()
}

// onChain has the pipeline decode a chain, whose pair scores are its shared weights.
func (p *Pipeline) onChain(classes int, byMode bool) *Pipeline {
	p.Field = new(chain.NewField(classes, p.Shared))
	if byMode {
		p.addFact("decoded", "by the mode")
	} else {
		p.addFact("decoded", "by the marginals")
	}
	p.Decode = func(_ context.Context, _ rows.Row, scores []float64) (any, error) {
		if byMode {
			return chain.Chain{Classes: classes, Unary: scores, Pairs: p.Shared}.Best(), nil
		}
		return loss.BestClasses(classes, p.Marginals(scores)), nil
	}
	return p
}

// ChainQS estimates each position's classes by a weighting, and fits a chain to
// the leave-one-out estimates by maximum likelihood.
type ChainQS struct{ Weights weights.Weighting }

// pairPrior is the variance of the Gaussian prior on ChainQS's pair scores. It is
// wide: one standard deviation makes a pair seven times as likely.
const pairPrior = 4

func (c ChainQS) String() string { return "chain QS, " + c.Weights.String() }

func (c ChainQS) Check(l *loss.Loss) error {
	return cmp.Or(serves("ChainQS", output.Sequence, l), c.Weights.Check())
}

func (c ChainQS) CheckSize(_ *loss.Loss, size Size) error {
	return c.Weights.CheckSize(size.Parts, size.Width)
}

func (c ChainQS) Fit(ctx context.Context, l *loss.Loss, train dataset.Data) (Predictor, error) {
	// A weighting that tunes itself sees positions alone, so it counts them alone.
	positions := loss.Sequence{Classes: l.Labels.Shape.Size, Length: output.AnyLength}
	d, err := positions.BindParts(ctx, train.Y, train.PartCounts())
	if err != nil {
		return nil, err
	}
	problem := problemOf(loss.New(positions), train, d)
	r, heldOut, err := regress(ctx, c.Weights, problem)
	if err != nil {
		return nil, err
	}
	sequences := sequencesOf(positions.Classes, train.Y)
	w, history, err := Solver{}.minimize(ctx, sequences.Stacked(heldOut), 1+chain.PairCount(positions.Classes), 1/(2*pairPrior*float64(train.Len())))
	if err != nil {
		return nil, err
	}
	s := chainQSState{Classes: slices.Concat(sequences.Labels...), Sharpness: surrogate.Sharpness(w), Pairs: w[1:], History: history}
	s.Parts, s.Sparse = rows.Store(problem.X)
	return s.predictor(l, r, train.PartWidth), nil
}

type chainQSState struct {
	Parts     rows.Dense
	Sparse    *rows.Sparse `cbor:",omitempty"` // in place of Parts
	Classes   []int        // of each part
	Weigher   spec.Record
	Sharpness float64
	Pairs     []float64
	History   result.Convergence
}

func (s chainQSState) predictor(l *loss.Loss, r weights.Regressor, partWidth int) Predictor {
	estimates := r.Theta
	r.Theta = func(ctx context.Context, parts rows.Rows) (linalg.Matrix, error) {
		scores, err := estimates(ctx, parts)
		floats.Scale(s.Sharpness, scores.Data)
		return scores, err
	}
	p := regressing(r, func(weigher spec.Record) (spec.Record, error) {
		state := s
		state.Weigher = weigher
		return spec.Pack("chain qs", state)
	})
	p.PartWidth, p.Shared, p.History = partWidth, s.Pairs, s.History
	return p.onChain(l.Labels.Shape.Size, l.ByMode)
}

func loadChainQS(ctx context.Context, l *loss.Loss, state spec.Record) (Predictor, error) {
	var s chainQSState
	if err := state.Unpack(&s); err != nil {
		return nil, err
	}
	parts, err := rows.Restore(s.Parts, s.Sparse)
	if err != nil || parts.Len() != len(s.Classes) {
		return nil, errors.Join(spec.ErrDamaged, err)
	}
	r, err := loadRegressor(ctx, s.Weigher, parts, embedding.Groups(s.Classes, l.Labels.Shape.Size))
	if err != nil {
		return nil, err
	}
	return s.predictor(l, r, parts.Width()), nil
}
