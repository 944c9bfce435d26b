package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/rows"
)

// CheckInput refuses a row that the model cannot take.
func (m *Model) CheckInput(x []float64) error {
	switch {
	case m.Predictor == nil:
		return ErrEmpty
	case m.TakesSource():
		return errors.New("the model encodes its inputs, so it takes data and not a row of numbers: use PredictData")
	}
	return rows.Check(x, m.Width, m.Train.PartWidth > 0, "the training rows have")
}

// TakesSource reports whether the model's inputs are not rows of numbers.
func (m *Model) TakesSource() bool {
	_, direct := m.Predictor.(learner.SourcePredictor)
	return direct || m.Encoder != nil
}

var errUnlike = errors.New("its columns were not read as those of the training data were; read it with the option sp.Like(model)")

// one returns a checked input as the predictor takes it.
func (m *Model) one(x []float64) rows.Rows { return m.Scaling.Apply(rows.Dense{x}) }

// Predict returns the prediction for one input, and warns of anything odd in it.
func (m *Model) Predict(ctx context.Context, x []float64) (any, error) {
	if err := cmp.Or(m.CheckInput(x), ctx.Err()); err != nil {
		return nil, err
	}
	p, err := m.Predictor.Predict(progress.Quiet(ctx), m.one(x))
	if minimize.Failed(err) {
		return nil, err
	}
	Warn(ctx, p.Notes)
	return p.Outputs[0], err
}

// Warn reports notes for a call whose result has no place for them.
func Warn(ctx context.Context, notes []string) {
	for _, note := range notes {
		progress.Warn(ctx, "%s", note)
	}
}

// Deliver returns predictions to a user who may score them, and warns of what would mislead.
func (m *Model) Deliver(ctx context.Context, p learner.Predictions) []any {
	Warn(ctx, p.Notes)
	if p.HasTies() && m.Train.PartWidth > 0 {
		progress.Warn(ctx, "some parts have equal scores and keep their order, which flatters a file that is sorted by relevance: Risk averages over their orders")
	}
	return p.Outputs
}

// PredictRows returns the prediction for each row of numbers.
func (m *Model) PredictRows(ctx context.Context, x [][]float64) (learner.Predictions, error) {
	if m.Predictor == nil {
		return learner.Predictions{}, ErrEmpty
	}
	for i, row := range x {
		if err := m.CheckInput(row); err != nil {
			return learner.Predictions{}, fmt.Errorf("row %d: %w", i, err)
		}
	}
	if err := ctx.Err(); err != nil || len(x) == 0 {
		return learner.Predictions{}, err
	}
	return m.Predictor.Predict(ctx, m.Scaling.Apply(rows.Dense(x)))
}

// Encode checks the inputs of some data against the training data, and returns
// them as the predictor takes them, with the encoder's notes. It needs no labels.
func (m *Model) Encode(ctx context.Context, d dataset.Data) (_ rows.Rows, notes []string, err error) {
	switch err = d.CheckInputs(); {
	case m.Predictor == nil:
		return nil, nil, ErrEmpty
	case err != nil:
	case (d.Source == nil) != (m.Encoder == nil) || m.Encoder == nil && m.TakesSource():
		err = errUnlike
	case d.Source != nil:
		d.X, notes, err = m.Encoder.Encode(ctx, d.Source)
		d.Source, d.FeatureNames = nil, nil // the encoder has matched the columns
		d.PartWidth = dataset.PartWidth(m.Encoder)
	}
	if err == nil {
		err = d.SameColumns(m.Train.Header, m.Width, "the training data")
	}
	if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), fmt.Errorf("test data: %w", err))
	}
	return m.Scaling.Apply(d.X), notes, ctx.Err()
}

// PredictInputs returns the prediction for each input of some data. It needs no labels.
func (m *Model) PredictInputs(ctx context.Context, d dataset.Data) (learner.Predictions, error) {
	if direct, ok := m.Predictor.(learner.SourcePredictor); ok && d.Source != nil && d.CheckInputs() == nil {
		return direct.PredictSource(ctx, d.Source)
	}
	x, notes, err := m.Encode(ctx, d)
	if err != nil {
		return learner.Predictions{}, err
	}
	p, err := m.Predictor.Predict(ctx, x)
	p.Notes = append(notes, p.Notes...)
	return p, err
}

// Test is PredictInputs for data whose labels must suit the loss.
func (m *Model) Test(ctx context.Context, test dataset.Data) (learner.Predictions, error) {
	if err := m.checkTest(test); err != nil {
		return learner.Predictions{}, err
	}
	return m.PredictInputs(ctx, test)
}

func (m *Model) checkTest(test dataset.Data) error {
	if m.Predictor == nil {
		return ErrEmpty
	}
	err := CheckData(m.Loss, test)
	if _, direct := m.Predictor.(learner.SourcePredictor); direct { // Encode compares the labels of the others
		err = cmp.Or(test.SameLabels(m.Train.Header, "the training data"), err)
	}
	if err != nil {
		return fmt.Errorf("test data: %w", err)
	}
	return nil
}

// Risk returns the mean loss of the model's predictions on test.
func (m *Model) Risk(ctx context.Context, test dataset.Data) (float64, error) {
	p, early := m.Test(ctx, test)
	if minimize.Failed(early) {
		return 0, early
	}
	losses, err := p.Losses(m.Loss, test.Y)
	if err != nil {
		return 0, err
	}
	Warn(ctx, p.Notes)
	risk := stat.Mean(losses, nil)
	if early != nil {
		err = fmt.Errorf("the risk is %.6g, but %w", risk, early)
	}
	return risk, err
}

// Caveats lists what should be said beside any figure from some predictions,
// given the error that came with them.
func (m *Model) Caveats(p learner.Predictions, early error) []string {
	notes := slices.Concat(m.Summary().Notes, p.Notes)
	if p.HasTies() {
		notes = append(notes, "some items have equal scores, and the loss is averaged over their orders")
	}
	if early != nil {
		notes = append(notes, early.Error())
	}
	return notes
}
