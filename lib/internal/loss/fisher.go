package loss

import (
	"context"
	"errors"
	"fmt"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/mixture"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/random"
)

func init() { register("fisher embedding", Fisher{}) }

// Fisher is ‖c(z) − c(y)‖², where c is the Fisher score of a mixture of Gaussians.
type Fisher struct {
	Mixture    mixture.Mixture
	Components int // that were asked for
}

// FitFisher fits the mixture to some outputs.
func FitFisher(ctx context.Context, outputs []any, components int, seed uint64) (*Loss, error) {
	if len(outputs) == 0 {
		return nil, errors.New("there are no outputs to fit the mixture to")
	}
	space := output.Vectors(len(outputs[0].([]float64)))
	if err := errors.Join(space.Err, space.CheckAll("row", outputs), limit.Table(len(outputs), components)); err != nil {
		return nil, err
	}
	if distinct, _ := space.Distinct(outputs); components < 1 || components > len(distinct) {
		return nil, fmt.Errorf("got %d components, want 1 to %d, the number of different outputs", components, len(distinct))
	}
	m, converged := mixture.Fit(ctx, output.As[[]float64](outputs), components, random.New(seed))
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !converged {
		progress.Warn(ctx, "the mixture of %d Gaussians did not converge", components)
	}
	return New(Fisher{m, components}), nil
}

func (f Fisher) Define() (Info, Rule) {
	m := f.Mixture
	info := on(output.Vectors(len(m[0].Mean)), fmt.Sprintf("Fisher embedding(%d components)", f.Components), "‖c(z) − c(y)‖², where c is the Fisher score")
	info.Approximate = localMinima
	return info, composed{func(z, y []float64) float64 { return linalg.SquaredDistance(m.Score(z), m.Score(y)) }, f.bind}
}

// bind refines the closed-form pre-image of each component.
func (f Fisher) bind(ys []any) (Decoder, error) {
	m, points := f.Mixture, output.As[[]float64](ys)
	box := minimize.Around(points)
	u := embedding.Dense(output.MapRows(ys, func(y []float64) []float64 { return append(m.Score(y), 1) }))
	others := append(box.Sample(64), output.FewRows(points)...)
	return Decoder{U: u, Decode: func(ctx context.Context, theta []float64) (any, error) {
		theta = minimize.UnitWeights(theta)
		target, total := theta[:len(theta)-1], theta[len(theta)-1]
		starts := m.PreImages(target)
		for i, start := range starts {
			starts[i] = box.Clamp(start)
		}
		return minimize.Outcome(ctx, box.Minimize(ctx, m.Objective(total, target), append(starts, others...), scaledLimits(theta)))
	}}, nil
}
