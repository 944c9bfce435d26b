package sp

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/store"
)

// A Model is a fitted Learner: a function from inputs to predictions.
type Model[Z, Y any] struct{ model *model.Model }

// Fitted is the part of a model that does not depend on its loss. Another loss
// on the same labels turns it back into a model with Reuse.
type Fitted[Y any] struct{ fitted *model.Fitted }

// Loss returns the loss that the model predicts for.
func (m Model[Z, Y]) Loss() Loss[Z, Y] { return Loss[Z, Y]{orZero(m.model).Loss} }

// Fitted returns the fit, for another loss to Reuse.
func (m Model[Z, Y]) Fitted() Fitted[Y] { return Fitted[Y]{orZero(m.model).Fitted} }

// Reuse returns a model that decodes an existing QS fit for this loss. The
// weights α do not depend on the loss, so nothing is factorised again; settings
// that were tuned for the first loss stay as they are. TraceNorm's weights are
// the exception, and the model then carries a note.
func (l Loss[Z, Y]) Reuse(fitted Fitted[Y]) (Model[Z, Y], error) {
	return l.ReuseContext(context.Background(), fitted)
}

// ReuseContext is Reuse, and stops when ctx does.
func (l Loss[Z, Y]) ReuseContext(ctx context.Context, fitted Fitted[Y]) (Model[Z, Y], error) {
	m, err := fitted.fitted.Reuse(live(ctx), orZero(l.loss))
	return Model[Z, Y]{m}, err
}

// Predict returns the prediction for one input. PredictAll is faster for many.
func (m Model[Z, Y]) Predict(x []float64) (Z, error) {
	return m.PredictContext(context.Background(), x)
}

// PredictContext is Predict, and stops when ctx does.
func (m Model[Z, Y]) PredictContext(ctx context.Context, x []float64) (Z, error) {
	z, err := orZero(m.model).Predict(live(ctx), x)
	return typed[Z](z), err
}

// PredictAll returns the prediction for each row of x.
func (m Model[Z, Y]) PredictAll(ctx context.Context, x [][]float64) ([]Z, error) {
	p, err := orZero(m.model).PredictRows(live(ctx), x)
	return typedList[Z](orZero(m.model).Deliver(ctx, p)), err
}

// PredictData returns the prediction for each row of data, whose features must be
// those of the training data. Its labels are not used, and may be missing.
func (m Model[Z, Y]) PredictData(ctx context.Context, data Data[Y]) ([]Z, error) {
	p, err := orZero(m.model).PredictInputs(live(ctx), unlabelled(&data))
	return typedList[Z](orZero(m.model).Deliver(ctx, p)), err
}

// Risk returns the mean loss of the model's predictions on test. Where a ranking's
// items have equal scores, its loss is averaged over their orders.
func (m Model[Z, Y]) Risk(ctx context.Context, test Data[Y]) (float64, error) {
	return orZero(m.model).Risk(live(ctx), plainData(&test))
}

// Decoded returns the model's predictions on test beside the true labels.
func (m Model[Z, Y]) Decoded(ctx context.Context, test Data[Y]) (Decoded, error) {
	d, zs, err := decoded(live(ctx), orZero(m.model), plainData(&test))
	if err == nil {
		d.Predicted, d.Truth = typedList[Z](zs), slices.Clone(test.Y)
	}
	return d, err
}

// decoded returns all but the typed fields of a Decoded, and the predictions.
func decoded(ctx context.Context, m *model.Model, test dataset.Data) (Decoded, []any, error) {
	p, early := m.Test(ctx, test)
	if minimize.Failed(early) {
		return Decoded{}, nil, early
	}
	l, names := m.Loss, test.LabelNames
	losses, err := p.Losses(l, test.Y)
	if err != nil {
		return Decoded{}, nil, err
	}
	if len(names) < len(l.LabelNames) {
		names = l.LabelNames
	}
	return Decoded{
		Loss: l.Name, Losses: losses, Risk: stat.Mean(losses, nil),
		PredictedShape: Shape(l.Predictions.Shape), TruthShape: Shape(l.Labels.Shape),
		PredictedText: l.Predictions.Texts(p.Outputs, names), TruthText: l.Labels.Texts(test.Y, names),
		X: test.Dense(), Texts: test.Texts(), FeatureNames: test.FeatureNames, LabelNames: names,
		PartWidth: test.PartWidth, ImageWidth: test.ImageWidth,
		Sentences: sentencesOf(test, l.Labels.Type, names, p.Outputs), Notes: m.Caveats(p, early),
	}, p.Outputs, nil
}

// Summary describes the model, with whatever it chose for itself.
func (m Model[Z, Y]) Summary() Summary { return summaryOf(orZero(m.model).Summary()) }

// String returns the summary as text.
func (m Model[Z, Y]) String() string { return orZero(m.model).Summary().String() }

// Save writes the model to a file, which Loss.Load reads. The file appears whole
// or not at all. A QS model's file holds its training data. A model that needs a
// function of yours, other than its loss, cannot be saved.
func (m Model[Z, Y]) Save(path string) error { return m.SaveContext(context.Background(), path) }

// SaveContext is Save, and stops when ctx does.
func (m Model[Z, Y]) SaveContext(ctx context.Context, path string) error {
	return save(live(ctx), orZero(m.model), path)
}

func save(ctx context.Context, m *model.Model, path string) error {
	// Auto's linear model is quick to calibrate, and its file has no rows to do it from later.
	if _, linear := m.Pipeline().Scorer.(*learner.LinearFit); linear {
		if _, err := m.Calibration(ctx); err != nil && !errors.Is(err, model.ErrNoProbabilities) {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return store.Save(m, path)
}

// Load reads a model that Model.Save wrote, and refuses a damaged file. A QS
// model can be loaded by any loss on the same labels, as with Reuse. Any other
// model needs the loss that it was trained for, under whatever name.
func (l Loss[Z, Y]) Load(path string) (Model[Z, Y], error) {
	return l.LoadContext(context.Background(), path)
}

// LoadContext is Load, and stops when ctx does.
func (l Loss[Z, Y]) LoadContext(ctx context.Context, path string) (Model[Z, Y], error) {
	m, err := store.Load(live(ctx), orZero(l.loss), path)
	return Model[Z, Y]{m}, err
}
