package learner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/cluster"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/linear"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/target"
)

// A heat is the search for a linear model on one form of the inputs.
type heat struct {
	Name    string
	Scaling scale.Kind
	Steps   int // for each number of a table
}

// A finisher is the best setting of a heat for one coding of the labels.
type finisher struct {
	Name  string
	Spec  Linear
	Trial linear.Trial
	Fault string

	encoded Encoded // if the heat was run in this process
}

func heatsFor(plain Encoded) (heats []heat) {
	for _, scaling := range linearScalings(plain) {
		h := heat{Name: "linear", Scaling: scaling}
		if scaling != scale.Unscaled {
			h.Name += " on " + scaling.String()
		}
		heats = append(heats, h)
	}
	if table, ok := plain.Source.(dataset.Stepper); ok {
		if steps := stepsFor(table.Numbers(), plain.X); steps > 0 {
			heats = append(heats, heat{Name: fmt.Sprintf("linear, with up to %d steps for each number", steps), Steps: steps})
		}
	}
	return heats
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

// enterLinear runs the heats, and enters their finishers.
func (c *contest) enterLinear(ctx context.Context, plain Encoded, bar *progress.Task) error {
	f, heats := fieldOf(c.loss, c.train), heatsFor(plain)
	f.plain = plain
	job, err := linearHeats.Open(ctx, f)
	if err != nil {
		return err
	}
	finishers, err := job.Map(ctx, heats, bar)
	if err != nil {
		return err
	}
	for k, h := range heats {
		for _, one := range finishers[k] {
			if one.Fault != "" {
				c.enter(entry{name: one.Name}, errors.New(one.Fault))
				continue
			}
			if one.encoded.X == nil {
				if one.encoded, err = f.encoded(ctx, h); err != nil {
					return err
				}
			}
			c.enter(entry{Choice{Spec: one.Spec, Scaling: h.Scaling, Encoded: one.encoded}, one.Name, one.Trial}, nil)
		}
	}
	return nil
}

var linearHeats = cluster.Define("linear heat", func(_ context.Context, f field) (func(context.Context, heat) ([]finisher, error), error) {
	return func(ctx context.Context, h heat) ([]finisher, error) {
		finishers, err := f.run(ctx, h)
		if err != nil {
			finishers = []finisher{{Name: h.Name, Fault: err.Error()}}
		}
		return finishers, ctx.Err()
	}, nil
})

// encoded returns the inputs in the form that a heat takes.
func (f field) encoded(ctx context.Context, h heat) (Encoded, error) {
	switch train := f.Train.Data; {
	case train.Source == nil:
		return Encoded{X: train.X}, nil
	case h.Steps > 0:
		return Encode(ctx, train.Source.(dataset.Stepper).WithSteps(h.Steps))
	case f.plain.X == nil:
		return Encode(ctx, train.Source)
	}
	return f.plain, nil
}

func (f field) run(ctx context.Context, h heat) (finishers []finisher, _ error) {
	e, err := f.encoded(ctx, h)
	if err != nil {
		return nil, err
	}
	all, err := codings(ctx, f.Loss.Loss, f.Train.Data.Y, e.X.Width())
	if err != nil {
		return nil, err
	}
	_, table := e.Source.(dataset.Stepper)
	x, _ := Linear{Damp: table}.prepare(h.Scaling.Learn(e.X).Apply(e.X))
	folds := linear.Folds(x.Len())
	for _, t := range all {
		one := finisher{Name: h.Name, encoded: e}
		if len(all) > 1 {
			one.Name += ", for " + t.String()
		}
		search := linear.Search{X: x, U: t.U, Folds: folds, Losses: f.lossesOf(t.Coding)}
		if table { // whose text and rare categories have norm 1, whatever its numbers add
			search.Through = 1
		}
		if trials, err := search.Run(ctx, linear.LinkFor(x, t.U)); err != nil {
			one.Fault = err.Error()
		} else {
			one.Trial = trials[linear.Best(trials)]
			one.Spec = Linear{t.Kind, one.Trial.Link, one.Trial.Penalty, table}
		}
		finishers = append(finishers, one)
	}
	return finishers, nil
}

func (f field) lossesOf(coding *target.Coding) func(context.Context, []int, linalg.Matrix) ([]float64, error) {
	l, ys := f.Loss.Loss, f.Train.Data.Y
	return func(ctx context.Context, held []int, estimates linalg.Matrix) ([]float64, error) {
		losses := make([]float64, len(held))
		return losses, linalg.Each(ctx, len(held), l.Serial, func(k int) error {
			z, err := coding.Decode(ctx, coding.Code(estimates.Row(k)))
			if !minimize.Failed(err) {
				losses[k], err = l.FiniteValue(z, ys[held[k]])
			}
			return err
		})
	}
}
