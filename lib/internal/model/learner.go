package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/scale"
)

// A Learner is a method with its settings, for one loss. It does not change.
type Learner struct {
	Name    string
	Loss    *loss.Loss
	Spec    learner.Spec
	Scaling scale.Kind
	Fault   error // what was wrong with options that the Spec does not show
}

// NewLearner returns the learner under the name of its spec.
func NewLearner(l *loss.Loss, s learner.Spec, fault error) *Learner {
	return &Learner{Name: s.String(), Loss: l, Spec: s, Fault: fault}
}

// Named returns the learner under another name.
func (l Learner) Named(name string) *Learner {
	l.Name = name
	return &l
}

// Scaled returns the learner with s in place of its scaling.
func (l Learner) Scaled(s scale.Kind) *Learner {
	suffixes := [...]string{scale.ZScores: ", standardised", scale.UnitRange: ", unit range"}
	if err := s.Check(); err != nil {
		l.Fault = errors.Join(l.Fault, err)
	} else if s != l.Scaling {
		l.Name, l.Scaling = strings.TrimSuffix(l.Name, suffixes[l.Scaling])+suffixes[s], s
	}
	return &l
}

// Check returns what is wrong with the learner or its loss, if anything.
func (l *Learner) Check() error {
	if l.Spec == nil {
		return errors.New("the learner is empty: make one with a method such as loss.QS")
	}
	return cmp.Or(errors.Join(l.Fault, l.Spec.Check(l.Loss)), l.Loss.Err())
}

// CheckSize refuses checked data that is known to be too large for the memory.
func (l *Learner) CheckSize(train dataset.Data) error {
	sized, ok := l.Spec.(learner.Sized)
	if !ok || train.X == nil {
		return nil
	}
	parts, _ := train.Parts()
	return sized.CheckSize(l.Loss, learner.Size{Rows: train.Len(), Parts: parts.Len(), Width: train.Width()})
}

// CheckData checks data by itself, and its labels against a loss.
func CheckData(l *loss.Loss, d dataset.Data) error {
	if err := d.Check(); err != nil {
		return err
	}
	return l.CheckLabels(d.Y)
}

// Fit learns a model.
func (l *Learner) Fit(ctx context.Context, train dataset.Data) (*Model, error) {
	if err := l.Check(); err != nil {
		return nil, err
	}
	fitted := &Fitted{Learner: l}
	if err := fitted.take(ctx, train); err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("training data: %w", err))
	}
	if train = fitted.Train; l.Scaling != scale.Unscaled {
		parts, _ := train.Parts()
		fitted.Scaling = l.Scaling.Learn(parts)
		train.X = fitted.Scaling.Apply(train.X)
	}
	p, err := l.Spec.Fit(ctx, l.Loss, train)
	if err != nil {
		return nil, err
	}
	if d := p.Describe(); d.QS {
		if fitted.Weigher = d.Weigher; d.Weigher.Describe().ForOneLoss {
			fitted.Only = new(l.Loss.Identity())
		}
	} else {
		fitted.Train = dataset.Data{Header: train.Header}
	}
	return New(l.Loss, fitted, p), nil
}

// take checks the training data, encodes it, and keeps its own copy.
func (f *Fitted) take(ctx context.Context, train dataset.Data) (err error) {
	if err := cmp.Or(CheckData(f.Learner.Loss, train), ctx.Err()); err != nil {
		return err
	}
	if source := train.Source; source != nil {
		if f.Encoder, err = source.Fit(ctx); err != nil {
			return err
		}
		train.Source = nil
		if train.X, _, err = f.Encoder.Encode(ctx, source); err != nil {
			return err
		}
	}
	if e, ok := f.Learner.Spec.(learner.Expander); ok {
		if train, err = e.Expand(f.Learner.Loss, train); err != nil {
			return err
		}
	}
	f.Train, f.Rows, f.Width = train.Snapshot(), train.Len(), train.Width()
	return nil
}
