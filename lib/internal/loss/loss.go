package loss

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/result"
)

// A Spec holds a loss's settings. If they are exported fields of plain data and
// the type is registered, the loss can be saved, compared and built again.
type Spec interface {
	// Define must serve any settings. If the Info has a fault, the Rule is not used.
	Define() (Info, Rule)
}

// A Rule gives a loss's values. Of is given only outputs that lie in their
// spaces and agree.
type Rule interface {
	Of(z, y any) float64
}

// An Info describes a loss.
type Info struct {
	Name, Formula       string // plain text, for display alone
	Predictions, Labels output.Space
	LabelNames          []string
	Fault               error // what was wrong with the settings

	Serial  bool // the rule calls users' code, so stay on the caller's goroutine
	Ordered bool // the values depend on the order in which classes are numbered
	Decoding

	// Digest tells cost matrices apart in a model of format 1, which has no specs.
	Digest string
}

// A Decoding describes how a loss is minimised.
type Decoding struct {
	Searched    bool   // from its values alone
	OwnDecoder  bool   // by a user's function
	ByMode      bool   // the most probable output is the best one
	Approximate string // how the decoder may miss the minimum; empty if it cannot
}

// Exact reports whether the decoder is sure to find the minimum.
func (d Decoding) Exact() bool { return d.Approximate == "" && !d.OwnDecoder }

// on returns the Info of a loss whose predictions and labels share a space.
func on(space output.Space, name, formula string) Info {
	return Info{Name: name, Formula: formula, Predictions: space, Labels: space}
}

// A Loss is a loss ready for use. It does not change, and its zero value is
// empty, which every use reports.
type Loss struct {
	Info
	spec Spec
	rule capabilities
}

// New returns the loss that s defines.
func New(s Spec) *Loss {
	info, rule := s.Define()
	_, whole := rule.(Decodable)
	_, byParts := rule.(ByParts)
	info.Searched = info.Searched || !whole && !byParts
	return &Loss{Info: info, spec: s, rule: capabilities{rule}}
}

// Spec returns the settings that the loss was made from.
func (l *Loss) Spec() Spec { return l.spec }

// With returns a copy of the loss with a change to how it is described.
func (l *Loss) With(change func(*Info)) *Loss {
	changed := *l
	change(&changed.Info)
	return &changed
}

// Named returns the loss under another name.
func (l *Loss) Named(name string) *Loss { return l.With(func(info *Info) { info.Name = name }) }

// WithFault returns the loss whose every use reports err.
func (l *Loss) WithFault(err error) *Loss { return l.With(func(info *Info) { info.Fault = err }) }

// WithLabelNames returns the loss with names for its labels, classes or items.
func (l *Loss) WithLabelNames(names []string) *Loss {
	return l.With(func(info *Info) {
		if size := l.Labels.Shape.Size; l.Fault == nil && size > 0 && len(names) != size && len(names) != l.Predictions.Shape.Size {
			info.Fault = fmt.Errorf("got %d label names, want %d", len(names), size)
		}
		info.LabelNames = slices.Clone(names)
	})
}

// WithImageWidth returns the loss with its outputs drawn as images.
func (l *Loss) WithImageWidth(columns int) *Loss {
	return l.With(func(info *Info) {
		if size := l.Labels.Shape.Size; l.Fault == nil && (columns < 1 || size%columns != 0) {
			info.Fault = fmt.Errorf("outputs of size %d are not images of %d columns: want a width that divides the size", size, columns)
		}
		info.Predictions.Shape.Columns, info.Labels.Shape.Columns = columns, columns
	})
}

// Err reports what was wrong with the arguments that made the loss, if anything.
func (l *Loss) Err() error {
	for _, err := range []error{l.Fault, l.Labels.Err, l.Predictions.Err} {
		if err != nil {
			return fmt.Errorf("%s: %w", l.Name, err)
		}
	}
	if l.rule.Rule == nil {
		return errors.New("the loss is empty: make one with a function such as Hamming")
	}
	return nil
}

// SameType reports whether a label is of the type of a prediction.
func (l *Loss) SameType() bool { return l.Predictions.Type == l.Labels.Type }

// PredictsLabels reports whether the predictions and the labels are one space.
func (l *Loss) PredictsLabels() bool { return l.SameType() && l.Predictions.Name == l.Labels.Name }

// Of returns L(z, y), for outputs that are known to be in their spaces and to agree.
func (l *Loss) Of(z, y any) float64 { return l.rule.Of(z, y) }

// Value returns L(z, y) for any outputs of the right types.
func (l *Loss) Value(z any, y any) (float64, error) {
	if err := l.Predictions.Member(z); err != nil {
		return 0, fmt.Errorf("prediction: %w", err)
	}
	if err := l.Labels.Member(y); err != nil {
		return 0, fmt.Errorf("label: %w", err)
	}
	return l.FiniteValue(z, y)
}

// FiniteValue is Value for a z and a y that are known to be in their spaces.
func (l *Loss) FiniteValue(z any, y any) (float64, error) {
	if err := l.rule.Agree(z, y); err != nil {
		return 0, err
	}
	v := l.rule.Of(z, y)
	if !linalg.Finite(v) {
		return 0, fmt.Errorf("the loss of predicting %s for %s is %v, want a finite number",
			l.Predictions.Text(z, l.LabelNames), l.Labels.Text(y, l.LabelNames), v)
	}
	return v, nil
}

// Each returns L(zs[i], ys[i]) for every i.
func (l *Loss) Each(zs []any, ys []any) ([]float64, error) {
	if err := l.Err(); err != nil {
		return nil, err
	}
	if len(zs) != len(ys) {
		return nil, fmt.Errorf("got %d predictions for %d labels", len(zs), len(ys))
	}
	if len(ys) == 0 {
		return nil, errors.New("there are no rows to score")
	}
	losses := make([]float64, len(ys))
	for i := range ys {
		var err error
		if losses[i], err = l.Value(zs[i], ys[i]); err != nil {
			return nil, fmt.Errorf("%s: row %d: %w", l.Name, i, err)
		}
	}
	return losses, nil
}

// Mean returns the mean of Each.
func (l *Loss) Mean(zs, ys []any) (float64, error) {
	losses, err := l.Each(zs, ys)
	if err != nil {
		return 0, err
	}
	return stat.Mean(losses, nil), nil
}

// CheckLabels refuses a loss with a fault, an empty list, and a label that is off its space.
func (l *Loss) CheckLabels(ys []any) error {
	if err := l.Err(); err != nil {
		return err
	}
	if len(ys) == 0 {
		return errors.New("there are no labels")
	}
	if err := l.Labels.CheckAll("row", ys); err != nil {
		return fmt.Errorf("%s: %w", l.Name, err)
	}
	return nil
}

// Summary describes the loss: its formula, its spaces and its decoder.
func (l *Loss) Summary() result.Summary {
	s := result.Summary{Title: l.Name}
	if err := l.Err(); err != nil {
		s.Notes = []string{err.Error()}
		return s
	}
	if l.Formula != "" {
		s.Add("L(z, y)", "%s", l.Formula)
	}
	s.Add("predictions", "%s", l.Predictions.Name)
	s.Add("labels", "%s", l.Labels.Name)
	s.Add("decoder", "%s", l.decoderKind())
	return s
}

func (l *Loss) decoderKind() string {
	switch {
	case l.OwnDecoder:
		return "your own, which Check can test"
	case l.Approximate != "":
		return "approximate: " + l.Approximate
	case !l.Searched:
		return "exact"
	case l.Predictions.Enumerable() == nil:
		return "exact, by enumeration"
	}
	return "none: give it candidates or a decoder"
}
