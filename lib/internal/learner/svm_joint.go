package learner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/joint"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/ssvm"
)

// A JointMap is a user's joint feature map, and perhaps their inference.
type JointMap struct {
	Psi       func(x []float64, z any) []float64
	Best      func(w, x []float64) any // nil, like Augmented, to enumerate
	Augmented func(w, x []float64, y any) any
}

// JointSVM is the structured SVM on a JointMap. It has no spec.
type JointSVM struct {
	JointMap
	Margin
}

func (s JointSVM) String() string { return s.name("your Ψ") }

func (s JointSVM) Check(*loss.Loss) error {
	switch {
	case s.Psi == nil:
		return errors.New("the joint feature map is nil")
	case s.Solver.NoPairs:
		return errors.New("PairWeights does not apply to a joint feature map of your own")
	}
	return errors.Join(s.check(), s.checkOracle(loss.Layout{Name: "an oracle of your own", MarginOnly: s.Best != nil}))
}

func (s JointSVM) Fit(ctx context.Context, l *loss.Loss, train dataset.Data) (Predictor, error) {
	f := &jointFit{JointMap: s.JointMap, loss: l}
	examples, err := f.examples(ctx, rows.Expand(train.X), train.Y)
	if err != nil {
		return nil, err
	}
	solution, history, err := s.Solver.solveDual(ctx, ssvm.Problem{
		Basis: ssvm.NewLinear(rows.Dense{}, 1, false), Starts: make([]int, len(examples)+1), Examples: examples, Shared: f.length, C: s.cost(),
	}, 1)
	if err != nil {
		return nil, err
	}
	width := train.X.Width()
	p := &Pipeline{
		Description: Description{Shared: solution.Shared, History: history}, Serial: true,
		Decode: func(_ context.Context, x rows.Row, _ []float64) (any, error) {
			return f.predict(solution.Shared, x.Expand(width))
		},
	}
	p.addFact("Ψ", fmt.Sprintf("your own, of length %d", f.length))
	return p, nil
}

// A jointFit is a JointMap with the length of its values known.
type jointFit struct {
	JointMap
	loss   *loss.Loss
	length int
	listed *loss.Enumeration // nil with an oracle
}

func (f *jointFit) features(x []float64, z any) ([]float64, error) {
	features := f.Psi(x, z)
	if f.length == 0 {
		f.length = max(len(features), 1)
	}
	if err := rows.Check(features, f.length, false, "its first value had"); err != nil {
		return nil, fmt.Errorf("Ψ(x, %s): %w", f.loss.Predictions.Text(z, f.loss.LabelNames), err)
	}
	return features, nil
}

func (f *jointFit) examples(ctx context.Context, xs [][]float64, ys []any) (examples []ssvm.Example, err error) {
	example := f.withOracle
	if f.Best == nil {
		if f.listed, err = f.loss.Enumeration(); err != nil {
			return nil, err
		}
		example = func(x []float64, y any) (ssvm.Example, error) { return f.enumerated(ctx, x, y, len(ys)) }
	}
	ctx, bar := progress.Start(ctx, "tabulating Ψ", len(ys))
	defer bar.Finish()
	examples = make([]ssvm.Example, len(ys))
	return examples, linalg.Each(ctx, len(ys), true, func(i int) (err error) {
		if examples[i], err = example(xs[i], ys[i]); err != nil {
			return fmt.Errorf("row %d: %w", i, err)
		}
		bar.Add(1)
		return nil
	})
}

// enumerated returns one of so many rows as an example.
func (f *jointFit) enumerated(ctx context.Context, x []float64, y any, rows int) (ssvm.Example, error) {
	list, size := make(joint.List, len(f.listed.Outputs)), 0
	for i, z := range f.listed.Outputs {
		features, err := f.features(x, z)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		list[i] = joint.Embed(features)
		size += 3 + 2*len(list[i])
	}
	if err := memory.Check("Ψ for every training row and output", float64(size)*float64(rows)); err != nil {
		return nil, fmt.Errorf("%w; use WithOracle", err)
	}
	return f.listed.Example(list, y)
}

func (f *jointFit) withOracle(x []float64, y any) (ssvm.Example, error) {
	embed := func(z any) (joint.Embedding, float64, error) {
		loss, err := f.loss.Value(z, y)
		if err != nil {
			return nil, 0, fmt.Errorf("the oracle's answer: %w", err)
		}
		features, err := f.features(x, z)
		return joint.Embed(features), loss, err
	}
	// The right output is the label itself or, if that is no prediction, its decoding.
	right := y
	if !f.loss.SameType() || f.loss.Predictions.Member(right) != nil {
		var err error
		if right, err = f.loss.Decode(context.Background(), []float64{1}, []any{y}); err != nil {
			return nil, err
		}
	}
	truth, least, err := embed(right)
	return joint.Oracle{Right: truth, Find: func(w []float64) (joint.Embedding, float64, error) {
		z, loss, err := embed(f.Augmented(slices.Clone(w), x, y))
		return z, loss - least, err
	}}, err
}

func (f *jointFit) predict(w, x []float64) (best any, err error) {
	if f.Best != nil {
		best = f.Best(slices.Clone(w), x)
		if err := f.loss.Predictions.Member(best); err != nil {
			return best, fmt.Errorf("the oracle's answer: %w", err)
		}
		return output.Clone(best), nil
	}
	highest := math.Inf(-1)
	for i, z := range f.listed.Outputs {
		features, err := f.features(x, z)
		if err != nil {
			return best, err
		}
		if score := floats.Dot(w, features); i == 0 || score > highest {
			best, highest = z, score
		}
	}
	return output.Clone(best), nil
}
