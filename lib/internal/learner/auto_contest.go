package learner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/internal/cluster"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linear"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/weights"
)

// A contest scores methods on the same held-out training rows, from the simplest
// up. A later one takes the lead only if it wins by a standard error, since it
// costs more to fit, to store and to explain.
type contest struct {
	loss  *loss.Loss
	train dataset.Data
	folds []linear.Fold

	leader       entry
	overtaken    string // the leader before it, if there was one
	challenged   bool   // whether a later method failed to take the lead
	tried        []result.Fact
	firstFault   error
	clusterFault error  // which is no method's, and must not change the choice
	noKernel     string // why none was tried
}

type entry struct {
	Choice
	name  string
	trial linear.Trial
}

// maxWeighted is the most rows for a kernel whose decoder needs a weight for each.
const maxWeighted = 20_000

func runContest(ctx context.Context, l *loss.Loss, train dataset.Data) (Choice, error) {
	ctx, bar := progress.Start(ctx, "choosing a method", 0)
	defer bar.Finish()
	c := &contest{loss: l, train: train, folds: linear.Folds(train.Len())}
	plain := Encoded{X: train.X}
	if train.Source != nil {
		var err error
		if plain, err = Encode(ctx, train.Source); err != nil {
			return Choice{}, fmt.Errorf("training data: %w", err)
		}
	}
	if dataset.PartWidth(plain.Encoder) > 0 {
		return c.onSparseParts(ctx, plain)
	}
	d, err := l.Bind(ctx, train.Y, nil)
	if err != nil {
		return Choice{}, err
	}
	if err := c.enterLinear(ctx, plain, bar); err != nil {
		return Choice{}, err
	}
	switch {
	case rows.IsSparse(plain.X):
		c.noKernel = "the rows are sparse, so no kernel was tried"
	case d.U.Identity && train.Len() > maxWeighted:
		c.noKernel = "with a kernel, this loss would weigh every training row for each prediction"
	default:
		c.enter(c.kernelEntry(ctx, plain, d))
	}
	return c.verdict(ctx)
}

// enter records how a method did. One that fails, for want of memory say, is out.
func (c *contest) enter(e entry, err error) {
	outcome := fmt.Sprintf("%.4g", e.trial.Risk)
	if _, outside := errors.AsType[cluster.Error](err); outside {
		c.clusterFault = err
	} else if err != nil {
		outcome, c.firstFault = "failed: "+err.Error(), cmp.Or(c.firstFault, err)
	} else if c.leader.Spec == nil || e.trial.Beats(c.leader.trial) {
		c.leader, c.overtaken, c.challenged = e, c.leader.name, false
	} else {
		c.challenged = true
	}
	c.tried = append(c.tried, result.Fact{Name: "tried", Value: e.name + ": " + outcome})
}

func (c *contest) verdict(ctx context.Context) (Choice, error) {
	if ctx.Err() != nil || c.clusterFault != nil || c.leader.Spec == nil {
		return Choice{}, cmp.Or(ctx.Err(), c.clusterFault, c.firstFault)
	}
	held, choice := len(c.leader.trial.Losses), c.leader.Choice
	why := fmt.Sprintf("its risk on %d held-out training rows was %.4g", held, c.leader.trial.Risk)
	if c.overtaken != "" {
		why += fmt.Sprintf(", a standard error or more below that of %q", c.overtaken)
	}
	if c.challenged {
		why += ", and no costlier method was lower by a standard error"
	}
	if len(c.tried) == 1 {
		c.tried = nil
	}
	if c.noKernel != "" {
		why = c.noKernel + "; " + why
	}
	choice.Facts = append([]result.Fact{{Name: "chose", Value: c.leader.name}, {Name: "because", Value: why}}, c.tried...)
	return choice, nil
}

// onSparseParts tries a linear CRF for sequences, and otherwise linear ridge on
// the parts, at smaller penalties for as long as each wins.
func (c *contest) onSparseParts(ctx context.Context, e Encoded) (Choice, error) {
	data := dataset.Data{Inputs: dataset.Inputs{X: e.X}, Y: c.train.Y, Header: dataset.Header{PartWidth: dataset.PartWidth(e.Encoder)}}
	c.noKernel = "the parts are sparse, so no kernel was tried"
	for penalty := 10.0; penalty > 1e-4; penalty /= 10 {
		on := func(train dataset.Data) Spec {
			if serves("", output.Sequence, c.loss) == nil {
				return CRF{Kernel: kernel.Spec{Kind: kernel.Linear}, Lambda: penalty / 10 / float64(train.Len())}
			}
			parts, _ := train.Parts()
			return QS{weights.Weighting{Spec: weights.LinearRidge{Lambda: penalty / float64(parts.Len())}}}
		}
		candidate := entry{Choice: Choice{Spec: on(data), Encoded: e}, name: on(data).String()}
		err := c.score(ctx, &candidate, data, on)
		if c.enter(candidate, err); c.leader.name != candidate.name {
			break
		}
	}
	return c.verdict(ctx)
}

// kernelEntry tunes kernel ridge by leaving one out, and then scores it on the folds.
func (c *contest) kernelEntry(ctx context.Context, e Encoded, d loss.Decoder) (entry, error) {
	data := dataset.Data{Inputs: dataset.Inputs{X: e.X}, Y: c.train.Y}
	search := weights.Auto{SearchRows: searchRows}
	if e.Encoder != nil {
		search.Scalings = []scale.Kind{scale.Unscaled}
	}
	tuning, err := search.Search(ctx, problemOf(c.loss, data, d))
	if err != nil {
		return entry{name: "kernel ridge"}, err
	}
	on := func(train dataset.Data) Spec { // nλ stays as it is
		lambda := tuning.Lambda * float64(data.Len()) / float64(train.Len())
		if data.Len() > exactRows && (tuning.Kernel.Kind != kernel.Linear || data.Width() > nystromCenters) {
			return QS{weights.Weighting{Spec: weights.Nystrom{Kernel: tuning.Kernel, Lambda: lambda, Count: nystromCenters}}}
		}
		return QS{weights.Weighting{Spec: weights.Ridge{Kernel: tuning.Kernel, Lambda: lambda}}}
	}
	candidate := entry{Choice: Choice{Spec: on(data), Scaling: tuning.Scaling, Encoded: e}}
	if candidate.name = candidate.Spec.String(); tuning.Scaling != scale.Unscaled {
		candidate.name += " on " + tuning.Scaling.String()
	}
	data.X = tuning.Transform.Apply(data.X)
	err = c.score(ctx, &candidate, data, on)
	return candidate, err
}

// score sets the trial of a method, which on gives for each fold's training rows.
func (c *contest) score(ctx context.Context, e *entry, data dataset.Data, on func(train dataset.Data) Spec) error {
	job, err := foldFits.Open(ctx, fieldOf(c.loss, data))
	if err != nil {
		return err
	}
	pieces := make([]foldFit, len(c.folds))
	for k, fold := range c.folds {
		pieces[k].Fold = fold
		if pieces[k].Spec, err = Record(on(data.Pick(fold.Train))); err != nil {
			return err
		}
	}
	losses, err := job.Map(ctx, pieces, nil)
	e.trial.Losses = slices.Concat(losses...)
	e.trial.Risk = stat.Mean(e.trial.Losses, nil)
	return err
}

// A field is what the pieces of a contest share.
type field struct {
	Loss  loss.Portable
	Train dataset.Portable

	plain Encoded // Train's inputs, if they have been encoded in this process
}

func fieldOf(l *loss.Loss, train dataset.Data) field {
	return field{Loss: loss.Portable{Loss: l}, Train: dataset.Portable{Data: train, Type: l.Labels.Type}}
}

// A foldFit is a method on one fold. Its result is the loss at each held-out row.
type foldFit struct {
	Spec spec.Record
	Fold linear.Fold
}

var foldFits = cluster.Define("fold", func(_ context.Context, f field) (func(context.Context, foldFit) ([]float64, error), error) {
	l, data := f.Loss.Loss, f.Train.Data
	return func(ctx context.Context, piece foldFit) ([]float64, error) {
		s, err := Build(piece.Spec)
		if err != nil {
			return nil, err
		}
		p, err := s.Fit(progress.Quiet(ctx), l, data.Pick(piece.Fold.Train))
		if err != nil {
			return nil, err
		}
		held := data.Pick(piece.Fold.Held)
		predicted, err := p.Predict(ctx, held.X)
		if minimize.Failed(err) {
			return nil, err
		}
		return l.Each(predicted.Outputs, held.Y)
	}, nil
})
