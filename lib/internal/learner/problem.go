package learner

import (
	"context"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/weights"
)

// problemOf describes the problem to a weighting that tunes itself on the loss.
func problemOf(l *loss.Loss, train dataset.Data, d loss.Decoder) weights.Problem {
	r, parts := recipeOf(l, train)
	p := r.decoding(d)
	p.X = parts
	return p
}

func init() { weights.RegisterRecipe("labels", recipe{}) }

// A recipe is the labels' side of a problem.
type recipe struct {
	Loss      loss.Portable
	Labels    dataset.Portable // without inputs
	Parts     []int            // of each row, or nil
	Threshold bool             // the labels are decoded by the best threshold, and not by the loss
}

func recipeOf(l *loss.Loss, train dataset.Data) (_ recipe, parts rows.Rows) {
	parts, _ = train.Parts()
	labels := dataset.Portable{Data: dataset.Data{Y: train.Y}, Type: l.Labels.Type}
	return recipe{Loss: loss.Portable{Loss: l}, Labels: labels, Parts: train.PartCounts()}, parts
}

func (r recipe) Problem(ctx context.Context) (weights.Problem, error) {
	if r.Threshold {
		return r.thresholding(), nil
	}
	d, err := r.Loss.Loss.Bind(ctx, r.Labels.Data.Y, r.Parts)
	return r.decoding(d), err
}

// decoding returns the problem, without its X, whose estimates d decodes.
func (r recipe) decoding(d loss.Decoder) weights.Problem {
	l, ys := r.Loss.Loss, r.Labels.Data.Y
	starts := order.UpTo(len(ys) + 1)
	for i, count := range r.Parts {
		starts[i+1] = starts[i] + count
	}
	sample := func(seed uint64, limit int) (sampled []int) {
		n := len(ys)
		examples := min(max(int(float64(n)*float64(limit)/float64(starts[n])), 1), n)
		for _, i := range random.Sample(seed, n, examples) {
			for row := starts[i]; row < starts[i+1]; row++ {
				sampled = append(sampled, row)
			}
		}
		return sampled
	}
	losses := func(ctx context.Context, sampled []int, theta linalg.Matrix) ([]float64, error) {
		var examples, offsets []int
		for k, row := range sampled {
			if i, first := slices.BinarySearch(starts, row); first {
				examples, offsets = append(examples, i), append(offsets, k)
			}
		}
		offsets = append(offsets, len(sampled))
		losses := make([]float64, len(examples))
		return losses, linalg.Each(ctx, len(examples), l.Serial, func(k int) error {
			own, err := joinRows(theta, offsets[k], offsets[k+1], true)
			if err != nil {
				return err
			}
			z, err := d.Decode(ctx, own)
			if minimize.Failed(err) {
				return err
			}
			if ties := tiesOf(l, d.Sorts, z, own); ties != nil {
				z = ties.shuffled(z, uint64(examples[k]))
			}
			losses[k], err = l.FiniteValue(z, ys[examples[k]])
			return err
		})
	}
	profile := func(ctx context.Context) (*embedding.Embedding, error) { return l.Profile(ctx, ys) }
	return weights.Problem{Recipe: r, U: d.U, Loss: l.Name, Sample: sample, Losses: losses, Profile: profile}
}

// regress fits a weighting, and returns its estimate of the embedding at any
// input and at each training row held out.
func regress(ctx context.Context, w weights.Weighting, p weights.Problem) (r weights.Regressor, heldOut linalg.Matrix, err error) {
	weigher, err := w.Fit(ctx, p)
	if err == nil {
		r, err = weights.NewRegressor(ctx, weigher, p.X, p.U)
	}
	if err == nil {
		heldOut, err = r.HeldOut(ctx)
	}
	return r, heldOut, err
}

func loadRegressor(ctx context.Context, state spec.Record, x rows.Rows, u *embedding.Embedding) (weights.Regressor, error) {
	weigher, err := weights.Load(ctx, state, x)
	if err != nil {
		return weights.Regressor{}, err
	}
	return weights.NewRegressor(ctx, weigher, x, u)
}

// regressing starts a pipeline on a regressor's estimates. state is given its saved weigher.
func regressing(r weights.Regressor, state func(weigher spec.Record) (spec.Record, error)) *Pipeline {
	return &Pipeline{
		Description: Description{Facts: r.Weigher.Describe().Facts, Weigher: r.Weigher}, Scorer: r,
		State: func() (spec.Record, error) {
			weigher, err := r.Weigher.Save()
			if err != nil {
				return spec.Record{}, err
			}
			return state(weigher)
		},
	}
}
