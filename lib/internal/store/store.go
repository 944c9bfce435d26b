// Package store saves and loads models. docs/saving.md describes the formats.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/structpred/structpred/lib/internal/archive"
	"github.com/structpred/structpred/lib/internal/calibrate"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/weights"
)

// file is the content of a saved model, in format 2.
type file struct {
	Loss       loss.Identity // without its values if the model is QS, which any loss can decode
	LabelNames []string      // of the loss
	Table      *loss.Loss    `cbor:",omitempty"` // the values of a loss that has no spec, if Export wrote them
	Exported   bool          `cbor:",omitempty"`

	Learner     string      // its name
	LearnerSpec spec.Record // of no Kind if it has none
	ScalingKind scale.Kind
	Choice      []result.Fact `cbor:",omitempty"`

	Rows, Width int
	Header      dataset.Header
	Encoder     spec.Record // of no Kind if the inputs came as rows
	Scaling     scale.Transform
	State       spec.Record // of the weigher if QS is set, and otherwise of the predictor

	Calibration *calibrate.Map // nil unless the model had been calibrated

	Settled        spec.Record // with which a QS model can still be calibrated; may be of no Kind
	SettledScaling scale.Kind

	// The training rows and labels are kept only for QS. The labels always have their type.
	QS     bool
	X      rows.Dense
	Sparse *rows.Sparse `cbor:",omitempty"` // in place of X
	Labels output.Stored
	Only   *loss.Identity
}

// Save writes a model to a file, whole or not at all.
func Save(m *model.Model, path string) error {
	if m.Predictor == nil {
		return model.ErrEmpty
	}
	f, err := pack(m, m.Table)
	if err != nil {
		return fmt.Errorf("cannot save a model of %s: %w", m.Learner.Name, err)
	}
	content, err := spec.Marshal(f)
	if err != nil {
		return err
	}
	return archive.Write(path, content)
}

func pack(m *model.Model, table *loss.Loss) (f file, err error) {
	f = file{
		Exported: m.Exported, Table: table,
		LabelNames: m.Loss.LabelNames, Learner: m.Learner.Name, ScalingKind: m.Learner.Scaling, Choice: m.Choice,
		Rows: m.Rows, Width: m.Width, Header: m.Train.Header, Scaling: m.Scaling,
		QS: m.Weigher != nil, Labels: output.Stored{Type: m.Loss.Labels.Type, Values: m.Train.Y}, Only: m.Only,
		Calibration: m.KnownCalibration(),
	}
	if f.State, err = m.Predictor.Save(); err == nil && m.Encoder != nil {
		f.Encoder, err = m.Encoder.Save()
	}
	if err != nil {
		return f, err
	}
	if record, err := learner.Record(m.Learner.Spec); err == nil {
		f.LearnerSpec = record
	}
	if f.QS && m.Settled != nil {
		if record, err := learner.Record(m.Settled.Spec); err == nil {
			f.Settled, f.SettledScaling = record, m.Settled.Scaling
		}
	}
	if f.QS {
		f.Loss = m.Loss.Label()
		f.X, f.Sparse = rows.Store(m.Train.X)
	} else {
		f.Loss = m.Loss.Identity()
	}
	return f, nil
}

// Load reads a model for a loss. If l is nil, the loss is built from the file's spec.
func Load(ctx context.Context, l *loss.Loss, path string) (*model.Model, error) {
	if l != nil && l.Err() != nil {
		return nil, l.Err()
	}
	if l == nil {
		if err := checkSize(path); err != nil {
			return nil, err
		}
	}
	envelope, err := archive.Read(ctx, path)
	if err != nil {
		return nil, err
	}
	m, err := open(ctx, l, envelope)
	if errors.Is(err, spec.ErrUnknown) {
		err = fmt.Errorf("%w: %s", err, envelope.Advice())
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s: %w", path, err))
	}
	return m, nil
}

func open(ctx context.Context, l *loss.Loss, envelope archive.Envelope) (_ *model.Model, err error) {
	defer func() {
		if fault := recover(); fault != nil { // sizes that disagree, under a checksum that holds
			if l != nil && l.Serial {
				panic(fault) // it may be the user's own
			}
			err = fmt.Errorf("%w: %v", spec.ErrDamaged, fault)
		}
	}()
	var f file
	if envelope.Format == 1 {
		f, err = migrate(envelope.Content, l)
	} else {
		err = spec.Unmarshal(envelope.Content, &f)
	}
	if err != nil {
		return nil, err
	}
	if l != nil {
		if err := f.checkLoss(l); err != nil {
			return nil, err
		}
		return f.model(ctx, l)
	}
	own, err := f.ownLoss()
	if err != nil {
		return nil, err
	}
	m, err := f.model(ctx, own)
	if err != nil {
		return nil, err
	}
	return m, tryOut(ctx, m)
}

func (f file) model(ctx context.Context, l *loss.Loss) (*model.Model, error) {
	fitted, err := f.fitted(l)
	if err != nil {
		return nil, err
	}
	if !f.QS {
		p, err := learner.Load(ctx, cmp.Or(f.Table, l), f.State)
		return model.New(l, fitted, p), err
	}
	if err := checkTraining(fitted.Train); err != nil {
		return nil, errors.Join(spec.ErrDamaged, err)
	}
	parts, _ := rows.Parts(f.Scaling.Apply(fitted.Train.X), f.Header.PartWidth)
	if fitted.Weigher, err = weights.Load(ctx, f.State, parts); err != nil {
		return nil, err
	}
	fitted.Table = nil // any loss decodes the weights
	return fitted.Reuse(ctx, l)
}

// checkTraining allows for the sparse rows of parts that only an encoder makes.
// A few bytes of those could stand for any number of empty parts.
func checkTraining(d dataset.Data) error {
	if d.PartWidth > 0 && rows.IsSparse(d.X) {
		const valuesPerPart = 6
		parts := 0.0
		for _, count := range d.PartCounts() {
			parts += float64(count)
		}
		if err := memory.Check("its training data", valuesPerPart*parts); err != nil {
			return err
		}
		d.PartWidth = 0
	}
	return d.Check()
}

// ownLoss builds the loss that the model was saved with.
func (f file) ownLoss() (*loss.Loss, error) {
	l, err := f.Table, error(nil)
	switch {
	case f.Loss.Spec.Kind != "":
		l, err = loss.Build(f.Loss.Spec)
	case l == nil:
		err = fmt.Errorf("the file does not hold its loss, %s: open it with that loss's Load, and write it again with Export", f.Loss.Name)
	}
	if err != nil {
		return nil, err
	}
	if l.Labels.Type != f.Labels.Type {
		return nil, spec.ErrDamaged
	}
	return l.With(func(info *loss.Info) { info.Name, info.LabelNames = f.Loss.Name, f.LabelNames }), nil
}

// checkLoss refuses a loss that cannot serve the model.
func (f file) checkLoss(l *loss.Loss) error {
	if f.Labels.Type != l.Labels.Type {
		return fmt.Errorf("the model's labels are %s, but those of %s are %s", f.Loss.Labels, l.Name, l.Labels.Name)
	}
	if f.QS {
		return nil
	}
	switch same, err := l.Matches(f.Loss); {
	case same || err != nil:
		return err
	case f.Loss.Name == l.Name && f.Loss.Predictions == l.Predictions.Name && f.Loss.Labels == l.Labels.Name:
		return fmt.Errorf("the model was trained for another %s, with other costs", l.Name)
	}
	return fmt.Errorf("the model was trained for %s on %s, not for %s on %s", f.Loss.Name, f.Loss.Labels, l.Name, l.Labels.Name)
}

// fitted returns all of the fit but its weigher.
func (f file) fitted(l *loss.Loss) (_ *model.Fitted, err error) {
	fitted := &model.Fitted{
		Learner: &model.Learner{Name: f.Learner, Loss: l, Scaling: f.ScalingKind},
		Rows:    f.Rows, Width: f.Width, Train: dataset.Data{Header: f.Header}, Scaling: f.Scaling, Only: f.Only, Choice: f.Choice,
		Exported: f.Exported, Table: f.Table,
	}
	if f.QS {
		fitted.Train.X, fitted.Train.Y = f.X, f.Labels.Values
	}
	if f.QS && f.Sparse != nil {
		if fitted.Train.X, err = rows.Restore(nil, f.Sparse); err != nil || fitted.Train.Width() != f.Width {
			return nil, errors.Join(spec.ErrDamaged, err)
		}
	}
	if !f.Scaling.Suits(f.Width) {
		return nil, spec.ErrDamaged
	}
	if fitted.SetCalibration(f.Calibration); f.Calibration != nil && f.Calibration.Check() != nil {
		return nil, spec.ErrDamaged
	}
	if f.Settled.Kind != "" {
		fitted.Settled = (&model.Learner{Name: f.Learner, Loss: l}).Scaled(f.SettledScaling)
		if fitted.Settled.Spec, err = learner.Build(f.Settled); err != nil {
			return nil, err
		}
	}
	if f.LearnerSpec.Kind != "" {
		if fitted.Learner.Spec, err = learner.Build(f.LearnerSpec); err != nil {
			return nil, err
		}
	}
	if f.Encoder.Kind != "" {
		fitted.Encoder, err = dataset.LoadEncoder(f.Encoder)
	}
	return fitted, err
}
