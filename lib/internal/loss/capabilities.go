package loss

import (
	"context"
	"errors"
)

// errAbsent is what a capability returns when these settings do not have it.
var errAbsent = errors.ErrUnsupported

// A Paired rule checks what the spaces cannot: that z and y suit each other.
type Paired interface {
	Agree(z, y any) error
}

// A Decodable rule has a decoder for whole rows. It is given checked labels.
type Decodable interface {
	Bind(ctx context.Context, ys []any) (Decoder, error)
}

// A ByParts rule has a decoder for structured inputs, whose weights fall on
// parts. Row i has parts[i] of them, and the embedding has a row for each.
type ByParts interface {
	BindParts(ctx context.Context, ys []any, parts []int) (Decoder, error)
}

// A Decomposable rule knows L = F Uᵀ + c in closed form.
type Decomposable interface {
	Affine() (Affine, error)
}

// An Augmentable rule gives a structured SVM its joint feature map and its
// loss-augmented inference.
type Augmentable interface {
	Oracle(need Need) (Oracle, error)
}

// A Divisible rule is a sum over tasks, each of which QS fits to its own rows.
type Divisible interface {
	Tasks() (TaskSplit, error)
}

// A wrapper is a rule that is made from another loss. A new capability goes in
// this list, and then no wrapper compiles until it says what becomes of it.
type wrapper interface {
	Rule
	Paired
	Decodable
	ByParts
	Decomposable
	Augmentable
	Divisible
}

// capabilities gives any rule every method, with errAbsent for those that it
// lacks, so that a wrapper passes one on by calling it.
type capabilities struct{ Rule }

var _ wrapper = capabilities{}

func (c capabilities) Agree(z, y any) error {
	if r, ok := c.Rule.(Paired); ok {
		return r.Agree(z, y)
	}
	return nil
}

func (c capabilities) Bind(ctx context.Context, ys []any) (Decoder, error) {
	if r, ok := c.Rule.(Decodable); ok {
		return r.Bind(ctx, ys)
	}
	return Decoder{}, errAbsent
}

func (c capabilities) BindParts(ctx context.Context, ys []any, parts []int) (Decoder, error) {
	if r, ok := c.Rule.(ByParts); ok {
		return r.BindParts(ctx, ys, parts)
	}
	return Decoder{}, errAbsent
}

func (c capabilities) Affine() (Affine, error) {
	if r, ok := c.Rule.(Decomposable); ok {
		return r.Affine()
	}
	return Affine{}, errAbsent
}

func (c capabilities) Oracle(need Need) (Oracle, error) {
	if r, ok := c.Rule.(Augmentable); ok {
		return r.Oracle(need)
	}
	return Oracle{}, errAbsent
}

func (c capabilities) Tasks() (TaskSplit, error) {
	if r, ok := c.Rule.(Divisible); ok {
		return r.Tasks()
	}
	return TaskSplit{}, errAbsent
}
