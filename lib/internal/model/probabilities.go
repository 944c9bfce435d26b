package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync/atomic"

	"github.com/structpred/structpred/lib/internal/calibrate"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/folds"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/rows"
)

// ErrNoProbabilities is wrapped by the error of a model that cannot give probabilities.
var ErrNoProbabilities = errors.New("the model has no probabilities")

// A calibration refits on folds of the training rows, until it has held out all
// of them or enough: more would cost time, and change little.
const (
	calibrationFolds = 5
	enoughRows       = 10_000
	enoughScores     = 500_000
	leastRows        = 1000 // however many labels there are
)

// prepareCalibration keeps what a calibration would need.
func (f *Fitted) prepareCalibration(c learner.Choice, d learner.Description) {
	if learner.LabelCount(f.Learner.Loss) == 0 || f.Train.PartWidth > 0 || !d.QS && d.LabelScores == nil {
		return
	}
	spec, scaling := learner.Settle(c.Spec, d, f.Rows, f.Width)
	if f.Settled = (&Learner{Name: f.Learner.Name, Loss: f.Learner.Loss, Spec: spec, Scaling: cmp.Or(scaling, c.Scaling)}); !d.QS {
		f.given = f.Train
	}
}

// training returns the encoded training rows, or none if a file left them out.
func (f *Fitted) training() dataset.Data {
	if f.given.Len() > 0 {
		return f.given
	}
	return f.Train
}

// SetCalibration gives a fit that nobody shares yet its calibration, which may be nil.
func (f *Fitted) SetCalibration(c *calibrate.Map) {
	f.calibration = new(atomic.Pointer[calibrate.Map])
	f.calibration.Store(c)
}

// KnownCalibration returns the calibration if that takes no work, and otherwise nil.
func (m *Model) KnownCalibration() *calibrate.Map {
	// A loss that reuses the fit may have more classes.
	if c := m.calibration.Load(); c != nil && c.Width() == learner.LabelCount(m.Loss) {
		return c
	}
	return nil
}

func (m *Model) checkScores() error {
	switch {
	case m.Predictor == nil:
		return ErrEmpty
	case learner.LabelCount(m.Loss) == 0:
		return fmt.Errorf("%w: they are for classes and sets of labels, not for %s", ErrNoProbabilities, m.Loss.Labels.Name)
	case m.Train.PartWidth > 0:
		return fmt.Errorf("%w: they are for whole rows, and its rows are made of parts", ErrNoProbabilities)
	case m.Weigher == nil && m.Predictor.Describe().LabelScores == nil:
		return fmt.Errorf("%w: %s has no score for each class or label, as QS has", ErrNoProbabilities, m.Learner.Name)
	}
	return nil
}

// LabelScores returns what the calibration maps, for rows from Encode.
func (m *Model) LabelScores(ctx context.Context, x rows.Rows) ([][]float64, error) {
	if err := m.checkScores(); err != nil {
		return nil, err
	}
	if own := m.Predictor.Describe().LabelScores; own != nil {
		return own(ctx, x)
	}
	return learner.WeighLabels(ctx, m.Weigher, m.Train.Y, learner.LabelCount(m.Loss), x)
}

func (m *Model) scoreInputs(ctx context.Context, d dataset.Data) (scores [][]float64, notes []string, err error) {
	x, notes, err := m.Encode(ctx, d)
	if err == nil {
		scores, err = m.LabelScores(ctx, x)
	}
	return scores, notes, err
}

// Calibration returns the map from LabelScores to probabilities. The first call
// fits it to the scores that training rows get from fits without them.
func (m *Model) Calibration(ctx context.Context) (*calibrate.Map, error) {
	if err := m.checkScores(); err != nil {
		return nil, err
	}
	if c := m.KnownCalibration(); c != nil {
		return c, nil
	}
	train := m.training()
	if train.Len() == 0 || m.Settled == nil {
		return nil, fmt.Errorf("%w: it was saved before it was calibrated; give Calibrated some rows that it was not trained on", ErrNoProbabilities)
	}
	scores, ys, err := m.heldOutScores(ctx, train)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w: it cannot be fitted again on folds of its %d training rows (%w); "+
			"give Calibrated some rows that it was not trained on", ErrNoProbabilities, train.Len(), err))
	}
	c, err := fitCalibration(ctx, scores, ys)
	if err == nil {
		m.calibration.Store(c)
	}
	return c, err
}

func (m *Model) heldOutScores(ctx context.Context, train dataset.Data) (scores [][]float64, ys []any, err error) {
	n, rng := train.Len(), random.New(0)
	labels, _ := dataset.Strata(train.Y) // classes and sets always have them
	splits, err := folds.Rows{Len: n, Labels: labels}.Folds(max(min(calibrationFolds, n), 2), rng)
	if err != nil {
		return nil, nil, err
	}
	wanted := min(n, max(min(enoughRows, enoughScores/learner.LabelCount(m.Loss)), leastRows))
	ctx, bar := progress.Start(ctx, "calibrating", wanted)
	defer bar.Finish()
	ctx = progress.With(ctx, func(progress.Report) {}) // the first fit gave the same warnings
	for _, s := range splits {
		if len(ys) == wanted {
			break
		}
		fold, err := m.Settled.Fit(ctx, train.Pick(s.Train))
		if err != nil {
			return nil, nil, err
		}
		fold.Loss = m.Loss
		held := train.Pick(order.Pick(s.Test, rng.Perm(len(s.Test))[:min(len(s.Test), wanted-len(ys))]))
		own, _, err := fold.scoreInputs(ctx, held)
		if err != nil {
			return nil, nil, err
		}
		scores, ys = append(scores, own...), append(ys, held.Y...)
		bar.Add(len(own))
	}
	return scores, ys, nil
}

func fitCalibration(ctx context.Context, scores [][]float64, ys []any) (_ *calibrate.Map, err error) {
	var c calibrate.Map
	if _, classes := ys[0].(int); classes {
		c, err = calibrate.Classes(ctx, scores, output.As[int](ys))
	} else {
		c, err = calibrate.Labels(ctx, scores, output.As[[]bool](ys))
	}
	return &c, err
}

// Calibrated returns the model with a calibration that is fitted to held-out data.
func (m *Model) Calibrated(ctx context.Context, held dataset.Data) (*Model, error) {
	if err := cmp.Or(m.checkScores(), m.checkTest(held)); err != nil {
		return nil, err
	}
	scores, notes, err := m.scoreInputs(ctx, held)
	if err != nil {
		return nil, err
	}
	c, err := fitCalibration(ctx, scores, held.Y)
	if err != nil {
		return nil, err
	}
	Warn(ctx, append(notes, m.notHeldOut(held)...))
	fitted := *m.Fitted
	fitted.SetCalibration(c)
	return New(m.Loss, &fitted, m.Predictor), nil
}

// notHeldOut has a note if the data, by its size, its labels and its first row, is the training data.
func (m *Model) notHeldOut(held dataset.Data) []string {
	train := m.training()
	if len(train.Y) != len(held.Y) || m.Encoder == nil && train.X != nil && held.X != nil && !reflect.DeepEqual(train.X.At(0), held.X.At(0)) || !reflect.DeepEqual(train.Y, held.Y) {
		return nil
	}
	return []string{"the held-out rows seem to be the training rows, on which a model looks better than it is: set some aside with Split before fitting"}
}

// Probabilities returns the probability of each class or label for each input. It needs no labels.
func (m *Model) Probabilities(ctx context.Context, d dataset.Data) (p [][]float64, notes []string, err error) {
	return m.mapScores(ctx, d, calibrate.Map.Probabilities)
}

func (m *Model) mapScores(ctx context.Context, d dataset.Data, f func(calibrate.Map, []float64) []float64) ([][]float64, []string, error) {
	if err := m.checkScores(); err != nil {
		return nil, nil, err
	}
	scores, notes, err := m.scoreInputs(ctx, d)
	if err != nil {
		return nil, nil, err
	}
	c, err := m.Calibration(ctx)
	if err != nil {
		return nil, nil, err
	}
	for i, row := range scores {
		scores[i] = f(*c, row)
	}
	return scores, notes, nil
}
