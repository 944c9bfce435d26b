package learner

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/linear"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/target"
	"github.com/structpred/structpred/lib/internal/weights"
)

// A contest scores methods on the same held-out training rows, from the simplest
// up. A later one takes the lead only if it wins by a standard error, since it
// costs more to fit, to store and to explain.
type contest struct {
	loss  *loss.Loss
	train dataset.Data
	folds []linear.Fold

	leader     entry
	overtaken  string // the leader before it, if there was one
	challenged bool   // whether a later method failed to take the lead
	tried      []result.Fact
	firstFault error
	noKernel   string // why none was tried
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
	for _, scaling := range linearScalings(plain) {
		c.enterLinear(ctx, "linear", plain, scaling)
		bar.Add(1)
	}
	if table, ok := train.Source.(dataset.Stepper); ok {
		if steps := stepsFor(table.Numbers(), plain.X); steps > 0 {
			name := fmt.Sprintf("linear, with up to %d steps for each number", steps)
			if e, err := Encode(ctx, table.WithSteps(steps)); err != nil {
				c.enter(entry{name: name}, err)
			} else {
				c.enterLinear(ctx, name, e, scale.Unscaled)
			}
			bar.Add(1)
		}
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

// stepsFor returns how many step features to give each of so many numbers in the
// rows: few enough to keep the rows narrow, and their non-zeros, about a quarter
// of the steps, within maxStepValues.
func stepsFor(numbers int, plain rows.Rows) int {
	const most, mostIfWide, least, narrow, maxStepValues = 128, 16, 4, 1500, 50e6
	if numbers == 0 {
		return 0
	}
	n := plain.Len()
	steps := min(most, n/8, narrow/numbers, int(4*maxStepValues/float64(n)/float64(numbers)))
	if !linear.Narrow(plain) {
		steps = min(steps, mostIfWide)
	}
	if steps < least {
		return 0
	}
	return steps
}

// linearScalings lists the scalings to try under one penalty for all features.
// Z-scores would blow up the rare ones among features that share a scale.
func linearScalings(e Encoded) []scale.Kind {
	if _, table := e.Source.(dataset.Stepper); table || scale.AllBinary(e.X) {
		return []scale.Kind{scale.Unscaled}
	}
	switch useful := scale.Useful(e.X); {
	case rows.IsSparse(e.X):
		return useful
	case slices.Contains(useful, scale.UnitRange):
		return []scale.Kind{scale.ZScores}
	}
	return []scale.Kind{scale.UnitRange}
}

// enter records how a method did. One that fails, for want of memory say, is out.
func (c *contest) enter(e entry, err error) {
	outcome := fmt.Sprintf("%.4g", e.trial.Risk)
	if err != nil {
		outcome, c.firstFault = "failed: "+err.Error(), cmp.Or(c.firstFault, err)
	} else if c.leader.Spec == nil || e.trial.Beats(c.leader.trial) {
		c.leader, c.overtaken, c.challenged = e, c.leader.name, false
	} else {
		c.challenged = true
	}
	c.tried = append(c.tried, result.Fact{Name: "tried", Value: e.name + ": " + outcome})
}

func (c *contest) verdict(ctx context.Context) (Choice, error) {
	if ctx.Err() != nil || c.leader.Spec == nil {
		return Choice{}, cmp.Or(ctx.Err(), c.firstFault)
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

func (c *contest) enterLinear(ctx context.Context, name string, e Encoded, scaling scale.Kind) {
	if scaling != scale.Unscaled {
		name += " on " + scaling.String()
	}
	all, err := codings(ctx, c.loss, c.train.Y, e.X.Width())
	if err != nil {
		c.enter(entry{name: name}, err)
		return
	}
	_, table := e.Source.(dataset.Stepper)
	x, _ := Linear{Damp: table}.prepare(scaling.Learn(e.X).Apply(e.X))
	for _, t := range all {
		candidate := entry{Choice: Choice{Scaling: scaling, Encoded: e}, name: name}
		if len(all) > 1 {
			candidate.name += ", for " + t.String()
		}
		search := linear.Search{X: x, U: t.U, Folds: c.folds, Losses: c.lossesOf(t.Coding)}
		if table { // whose text and rare categories have norm 1, whatever its numbers add
			search.Through = 1
		}
		trials, err := search.Run(ctx, linear.LinkFor(x, t.U))
		if err == nil {
			candidate.trial = trials[linear.Best(trials)]
			candidate.Spec = Linear{t.Kind, candidate.trial.Link, candidate.trial.Penalty, table}
		}
		c.enter(candidate, err)
	}
}

func (c *contest) lossesOf(coding *target.Coding) func(context.Context, []int, linalg.Matrix) ([]float64, error) {
	return func(ctx context.Context, held []int, estimates linalg.Matrix) ([]float64, error) {
		losses := make([]float64, len(held))
		return losses, linalg.Each(ctx, len(held), c.loss.Serial, func(k int) error {
			z, err := coding.Decode(ctx, coding.Code(estimates.Row(k)))
			if !minimize.Failed(err) {
				losses[k], err = c.loss.FiniteValue(z, c.train.Y[held[k]])
			}
			return err
		})
	}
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
	for _, fold := range c.folds {
		train, held := data.Pick(fold.Train), data.Pick(fold.Held)
		p, err := on(train).Fit(progress.Quiet(ctx), c.loss, train)
		if err != nil {
			return err
		}
		predicted, err := p.Predict(ctx, held.X)
		if minimize.Failed(err) {
			return err
		}
		losses, err := c.loss.Each(predicted.Outputs, held.Y)
		if err != nil {
			return err
		}
		e.trial.Losses = append(e.trial.Losses, losses...)
	}
	e.trial.Risk = stat.Mean(e.trial.Losses, nil)
	return nil
}
