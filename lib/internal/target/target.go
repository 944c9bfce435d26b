// Package target codes labels as the few numbers that a linear model regresses,
// and decodes their estimates for a loss.
//
// A loss's own decoder is bound to all the training labels. A Coding is rebuilt
// from a handful of them, so a model that uses one need keep no training row.
package target

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/spec"
)

// A Kind is a way to code labels. Its text is part of the model file format.
type Kind string

// The kinds.
const (
	// Embedding takes the rows U_y of the loss's own decoder, so it loses nothing.
	Embedding Kind = "embedding"

	// FScore takes a number for each label, where the embedding has one for each
	// label and size. See fscore.go.
	FScore Kind = "f-score"

	// OneHot has a column for each class, or for each distinct label.
	OneHot Kind = "one-hot"

	// Landmarks is OneHot on the nearest of a few training labels, for a decoder
	// that would need a weight for each training row.
	Landmarks Kind = "landmarks"

	// Mean takes a real label as it is, and predicts its estimate.
	Mean Kind = "mean"
)

// A State is a Coding as plain data.
type State struct {
	Kind   Kind
	Labels output.Stored // that the decoder is bound to
	Size   int           // of a typical label set, for FScore

	// Only these columns of the code are regressed. The others take their training
	// mean from Means, which has them all.
	Columns []int
	Means   []float64
}

// A Coding decodes estimates. It is safe for concurrent use if its loss is.
type Coding struct {
	State
	loss    *loss.Loss
	decoder loss.Decoder
}

// New returns the coding of a state, which may come from a damaged file.
func New(ctx context.Context, l *loss.Loss, s State) (*Coding, error) {
	c := &Coding{State: s, loss: l}
	if s.Labels.Type != l.Labels.Type {
		return nil, fmt.Errorf("%w: its labels are not those of %s", spec.ErrDamaged, l.Name)
	}
	var err error
	if c.decoder, err = l.Bind(ctx, s.Labels.Values, nil); err != nil {
		return nil, err
	}
	_, isFScore := l.Spec().(loss.FScore)
	var width int
	switch {
	case s.Kind == Embedding:
		width = c.decoder.U.Width
	case s.Kind == OneHot || s.Kind == Landmarks:
		width = c.decoder.U.Rows
	case s.Kind == FScore && isFScore && s.Size > 0:
		width = l.Labels.Shape.Size + 1
	case s.Kind == Mean && l.Labels.Type == output.Real && len(s.Labels.Values) == 2:
		width = 1
	}
	if width == 0 || len(s.Means) != width || slices.ContainsFunc(s.Columns, func(j int) bool { return j < 0 || j >= width }) {
		return nil, errors.Join(spec.ErrDamaged, fmt.Errorf("the coding %.20q does not suit %s", s.Kind, l.Name))
	}
	return c, nil
}

// Code returns the whole code, given the estimates of its Columns.
func (c *Coding) Code(estimates []float64) []float64 {
	code := slices.Clone(c.Means)
	for k, j := range c.Columns {
		code[j] = estimates[k]
	}
	return code
}

// Decode returns the prediction for an estimate of the whole code. Its errors are a loss.Decoder's.
func (c *Coding) Decode(ctx context.Context, code []float64) (any, error) {
	switch c.Kind {
	case FScore:
		return decodeFScore(code, c.Size, c.loss.Spec().(loss.FScore).BothEmpty), nil
	case OneHot, Landmarks:
		return c.decoder.Decode(ctx, c.decoder.U.Sum(code))
	case Mean:
		low, high := c.Labels.Values[0].(float64), c.Labels.Values[1].(float64)
		return c.loss.Decode(ctx, []float64{1}, []any{max(low, min(code[0], high))})
	default:
		return c.decoder.Decode(ctx, code)
	}
}

// String says what is regressed.
func (c *Coding) String() string {
	switch c.Kind {
	case FScore:
		return fmt.Sprintf("%d labels, weighted for the F-score", c.loss.Labels.Shape.Size)
	case OneHot:
		return fmt.Sprintf("which of %d labels it is", len(c.Labels.Values))
	case Landmarks:
		return fmt.Sprintf("the nearest of %d labels", len(c.Labels.Values))
	case Mean:
		return "the label itself"
	}
	if len(c.Columns) == 1 {
		return "1 column of the loss's embedding"
	}
	return fmt.Sprintf("%d columns of the loss's embedding", len(c.Columns))
}

// ByLabel reports whether column j of the code is for the whole label Labels.Values[j].
func (c *Coding) ByLabel() bool { return c.Kind == OneHot || c.Kind == Landmarks }

// ByItem reports whether column j of the code is for label j of a set, or item j of a ranking.
func (c *Coding) ByItem() bool {
	items := c.loss.Labels.Type == output.Set || c.loss.Labels.Type == output.Grades
	return c.Kind == FScore || c.Kind == Embedding && items && len(c.Means) == c.loss.Labels.Shape.Size
}
