package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/structpred/structpred/lib/internal/calibrate"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/weights"
)

// A Model is a function from inputs to predictions. Its zero value is empty.
type Model struct {
	Loss *loss.Loss
	*Fitted
	Predictor learner.Predictor
}

// Fitted is the part of a model that does not depend on its loss.
type Fitted struct {
	Learner *Learner      // from a file it may have only its Name
	Choice  []result.Fact // what a learner.Chooser chose, and why
	Rows    int
	Width   int          // of an encoded row, or of a part
	Train   dataset.Data // encoded but not scaled; only its Header unless the method is QS

	Encoder dataset.Encoder // nil if the inputs came as rows
	Scaling scale.Transform
	Weigher weights.Weigher // nil unless the method is QS
	Only    *loss.Identity  // the one loss that the weights suit; nil if they suit any

	// These are set in a model from a file that Export wrote, and the first in one that was fitted to files.
	Exported bool
	Table    *loss.Loss // which decodes in place of a user's own loss

	// A calibration fits Settled, the method without its search, to folds of the
	// training rows. It is nil if the labels have no probabilities.
	Settled     *Learner
	given       dataset.Data // Train, if the method is not QS
	calibration *atomic.Pointer[calibrate.Map]
}

// ErrEmpty is the error of any use of an empty model.
var ErrEmpty = errors.New("the model is empty: make one with Fit")

// New returns the model, whose loss takes its label names from the training data.
func New(l *loss.Loss, fitted *Fitted, p learner.Predictor) *Model {
	if names := fitted.Train.LabelNames; len(names) >= len(l.LabelNames) { // a cost matrix may name more predictions than classes
		l = l.With(func(info *loss.Info) { info.LabelNames = names })
	}
	if fitted.calibration == nil {
		fitted.SetCalibration(nil)
	}
	return &Model{l, fitted, p}
}

// Reuse returns the model that decodes a QS fit for a loss.
func (f *Fitted) Reuse(ctx context.Context, l *loss.Loss) (*Model, error) {
	if f == nil || f.Rows == 0 {
		return nil, ErrEmpty
	}
	if f.Weigher == nil {
		return nil, f.NoWeights()
	}
	d, err := l.Bind(ctx, f.Train.Y, f.Train.PartCounts())
	if err != nil {
		return nil, err
	}
	p := learner.Decoding(l, d, f.Weigher, f.Train.PartWidth)
	if f.Only != nil {
		if same, _ := l.Matches(*f.Only); !same {
			p.Notes = append(p.Notes, "trace-norm weights suit only the loss that they were learnt for: fit again for this one")
		}
	}
	return New(l, f, p), nil
}

func (f *Fitted) String() string {
	if f == nil {
		return ErrEmpty.Error()
	}
	return fmt.Sprintf("%s, fitted to %d rows", f.Learner.Name, f.Rows)
}

// NoWeights is the error for a fit that is not QS.
func (f *Fitted) NoWeights() error {
	if f.Exported {
		return errors.New("an exported model has no weights α, nor has one from FitFiles; the file that Save writes of a QS model from Fit keeps them")
	}
	return fmt.Errorf("only a QS model has weights α, and this one is %s", f.Learner.Name)
}

// Summary describes the model, with whatever it chose for itself.
func (m *Model) Summary() result.Summary {
	if m.Predictor == nil {
		return result.Summary{Title: "Model", Notes: []string{ErrEmpty.Error()}}
	}
	d := m.Predictor.Describe()
	s := result.Summary{Title: m.Learner.Name, Notes: slices.Concat(d.Notes, m.Loss.Misgivings(m.Train.LabelNames))}
	s.Add("loss", "%s", m.Loss.Name)
	features := "features"
	if m.Train.PartWidth > 0 {
		features = "features a part"
	}
	if m.Width > 0 {
		s.Add("trained on", "%d rows of %d %s", m.Rows, m.Width, features)
	} else {
		s.Add("trained on", "%d rows", m.Rows)
	}
	s.Facts = slices.Concat(s.Facts, m.Choice, d.Facts)
	return s
}
