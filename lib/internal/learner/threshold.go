package learner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/weights"
)

func init() { register("threshold", Threshold{}, loadThreshold) }

// thresholdSteps divides the range 0 to 1 of the thresholds that are tried.
const thresholdSteps = 100

// Threshold predicts the labels whose estimated probabilities exceed the one
// threshold of least leave-one-out loss.
type Threshold struct{ Weights weights.Weighting }

func (t Threshold) String() string { return "threshold, " + t.Weights.String() }

func (t Threshold) Check(l *loss.Loss) error {
	return cmp.Or(serves("Threshold", output.Set, l), t.Weights.Check())
}

func (t Threshold) CheckSize(_ *loss.Loss, size Size) error {
	return t.Weights.CheckSize(size.Parts, size.Width)
}

func (t Threshold) Fit(ctx context.Context, l *loss.Loss, train dataset.Data) (Predictor, error) {
	if train.PartWidth > 0 {
		return nil, loss.ErrWholeSets
	}
	s := thresholdState{Y: output.As[[]bool](train.Y)}
	s.X, s.Sparse = rows.Store(train.X)
	labels, x := recipeOf(l, train)
	labels.Threshold = true
	p := labels.thresholding()
	p.X = x
	r, heldOut, err := regress(ctx, t.Weights, p)
	if err != nil {
		return nil, err
	}
	s.Threshold, _, err = bestThreshold(ctx, l, train.Y, heldOut)
	return s.pipeline(r), err
}

// thresholding returns the problem, without its X, that judges estimates at their best threshold.
func (r recipe) thresholding() weights.Problem {
	ys := r.Labels.Data.Y
	p := r.decoding(loss.Decoder{U: thresholdState{Y: output.As[[]bool](ys)}.embedding()})
	p.Losses = func(ctx context.Context, sampled []int, theta linalg.Matrix) ([]float64, error) {
		_, losses, err := bestThreshold(ctx, r.Loss.Loss, order.Pick(ys, sampled), theta)
		return losses, err
	}
	return p
}

type thresholdState struct {
	X         rows.Dense
	Sparse    *rows.Sparse `cbor:",omitempty"` // in place of X
	Y         [][]bool
	Weigher   spec.Record
	Threshold float64
}

func (s thresholdState) embedding() *embedding.Embedding {
	return embedding.New(len(s.Y), len(s.Y[0]), func(theta []float64, weight float64, i int) { output.AddMembers(theta, weight, s.Y[i]) })
}

// bestThreshold returns the threshold of least total loss, the nearest to ½ in a
// tie, and each row's loss at it.
func bestThreshold(ctx context.Context, l *loss.Loss, ys []any, scores linalg.Matrix) (float64, []float64, error) {
	level := func(step int) float64 { return float64(step) / thresholdSteps }
	table := linalg.New(thresholdSteps, len(ys))
	err := linalg.Each(ctx, len(ys), l.Serial, func(i int) (err error) {
		z, row, value := make([]bool, scores.Cols), scores.Row(i), 0.0
		// The set grows as the threshold falls, and most steps leave it as it was.
		next := 2.0
		for step := thresholdSteps - 1; step > 0 && err == nil; step-- {
			if next > level(step) {
				next = 0
				for j, score := range row {
					if z[j] = score > level(step); !z[j] && score > next {
						next = score
					}
				}
				value, err = l.FiniteValue(z, ys[i])
			}
			table.Set(step, i, value)
		}
		return err
	})
	best := thresholdSteps / 2
	for distance := range thresholdSteps / 2 {
		for _, step := range []int{thresholdSteps/2 - distance, thresholdSteps/2 + distance} {
			if floats.Sum(table.Row(step)) < floats.Sum(table.Row(best)) {
				best = step
			}
		}
	}
	return level(best), slices.Clone(table.Row(best)), err
}

func (s thresholdState) pipeline(r weights.Regressor) *Pipeline {
	p := regressing(r, func(weigher spec.Record) (spec.Record, error) {
		return spec.Pack("threshold", thresholdState{s.X, s.Sparse, s.Y, weigher, s.Threshold})
	})
	p.addFact("threshold", s.Threshold)
	p.decodeAbove(s.Threshold)
	return p
}

// decodeAbove has the pipeline predict the labels whose scores exceed a threshold.
func (p *Pipeline) decodeAbove(threshold float64) {
	p.PerLabel = slices.Clone
	p.Decode = func(_ context.Context, _ rows.Row, scores []float64) (any, error) {
		z := make([]bool, len(scores))
		for j, score := range scores {
			z[j] = score > threshold
		}
		return z, nil
	}
}

func loadThreshold(ctx context.Context, _ *loss.Loss, state spec.Record) (Predictor, error) {
	var s thresholdState
	if err := state.Unpack(&s); err != nil {
		return nil, err
	}
	x, err := rows.Restore(s.X, s.Sparse)
	if err != nil || x.Len() != len(s.Y) {
		return nil, errors.Join(spec.ErrDamaged, err)
	}
	r, err := loadRegressor(ctx, s.Weigher, x, s.embedding())
	if err != nil {
		return nil, err
	}
	return s.pipeline(r), nil
}
