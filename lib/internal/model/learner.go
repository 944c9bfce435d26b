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
	if err := cmp.Or(CheckData(l.Loss, train), ctx.Err()); err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("training data: %w", err))
	}
	choice, err := l.choose(ctx, train)
	if err != nil {
		return nil, err
	}
	fitted := &Fitted{Learner: l, Choice: choice.Facts}
	if err := fitted.take(ctx, choice, train); err != nil {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("training data: %w", err))
	}
	if train = fitted.Train; choice.Scaling != scale.Unscaled && train.X != nil {
		parts, _ := train.Parts()
		fitted.Scaling = choice.Scaling.Learn(parts)
		train.X = fitted.Scaling.Apply(train.X)
	}
	Warn(ctx, l.Loss.Misgivings(train.LabelNames))
	p, err := choice.Spec.Fit(ctx, l.Loss, train)
	if err != nil {
		return nil, err
	}
	fitted.prepareCalibration(choice, p.Describe())
	if d := p.Describe(); d.QS {
		if fitted.Weigher = d.Weigher; d.Weigher.Describe().ForOneLoss {
			fitted.Only = new(l.Loss.Identity())
		}
	} else {
		fitted.Train = dataset.Data{Header: train.Header}
	}
	return New(l.Loss, fitted, p), nil
}

// choose returns the method to fit, which is the learner's own unless that is a Chooser.
func (l *Learner) choose(ctx context.Context, train dataset.Data) (learner.Choice, error) {
	if c, err := learner.ForSentences(l.Spec, l.Loss, l.Scaling, train); err != nil || c.Spec != nil {
		return c, err
	}
	chooser, ok := l.Spec.(learner.Chooser)
	switch {
	case !ok:
		return learner.Choice{Spec: l.Spec, Scaling: l.Scaling}, nil
	case l.Scaling != scale.Unscaled:
		return learner.Choice{}, fmt.Errorf("%v chooses the scaling itself: leave out Standardized and Scaled", l.Spec)
	}
	return chooser.Choose(ctx, l.Loss, train)
}

// take encodes the checked training data, and keeps its own copy.
func (f *Fitted) take(ctx context.Context, c learner.Choice, train dataset.Data) (err error) {
	if direct, ok := c.Spec.(learner.Direct); train.Source != nil && (!ok || !direct.Reads(train.Source)) {
		if c.Encoder == nil {
			if c.Encoded, err = learner.Encode(ctx, train.Source); err != nil {
				return err
			}
		}
		f.Encoder, train.Inputs, train.PartWidth = c.Encoder, dataset.Inputs{X: c.X}, dataset.PartWidth(c.Encoder)
	}
	if e, ok := c.Spec.(learner.Expander); ok {
		if train, err = e.Expand(f.Learner.Loss, train); err != nil {
			return err
		}
	}
	f.Train, f.Rows, f.Width = train.Snapshot(), train.Len(), train.Width()
	return nil
}
