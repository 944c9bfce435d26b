// Package encode turns a table into rows of numbers. An [Encoder] is fitted on
// the training rows alone, and then treats every table in the same way.
//
// Each column of the table becomes a block of features:
//
//	number    its z-score, and optionally steps
//	boolean   0 or 1, less the training mean
//	date      as a number, and one-hot its month, weekday and hour where those recur
//	category  one-hot, over the values seen in training
//	text      see package text
//
// A gap leaves its block at zero, which for a number is the training mean. If
// the column had gaps in training, a last feature flags them.
package encode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/structpred/structpred/lib/internal/encode/text"
	"github.com/structpred/structpred/lib/internal/table"
)

// A Spec is an encoder's settings. Its zero value suits kernels.
type Spec struct {
	// Steps is the most step features that a number gets, with which a linear
	// model can follow any function of it.
	Steps int
	// StepHeight weighs a step against a z-score, under one penalty. The default is 1/2.
	StepHeight float64
}

// A State is all that an encoder learnt, as plain data.
type State struct {
	Spec    Spec
	Columns []Coding
	Sparse  bool
}

// An Encoder applies a State. It is safe for concurrent use.
type Encoder struct {
	state  State
	blocks []Block
	values []lookup // for each category
}

// A Block is the features From to To (exclusive) that come from one column.
type Block struct {
	table.Field
	From, To int
	Text     *text.Featurizer // of a column of text; its feature 0 is From
}

// Dense rows suit kernels, and are used while they are not much of a waste.
const (
	maxDenseWaste = 16      // features for each column
	smallDense    = 1 << 20 // values in all
)

// Fit learns an encoder from the training rows.
func (s Spec) Fit(ctx context.Context, t *table.Table) (*Encoder, error) {
	s.StepHeight = cmp.Or(s.StepHeight, 0.5)
	state := State{Spec: s, Columns: make([]Coding, len(t.Columns))}
	width := 0
	for j := range t.Columns {
		c, err := s.fitColumn(ctx, &t.Columns[j])
		if err != nil {
			return nil, err
		}
		state.Columns[j], width = c, width+c.width()
		state.Sparse = state.Sparse || len(c.Steps) > 0 || c.Vocabulary.Width() > 0
	}
	if width == 0 {
		return nil, errors.New("the training rows have no feature: each column is constant in them, or is text in which no word recurs")
	}
	state.Sparse = state.Sparse || width > maxDenseWaste*len(t.Columns) && width*t.Len() > smallDense
	return New(state)
}

// New returns the encoder of a state, which may come from a damaged file.
func New(state State) (*Encoder, error) {
	e := &Encoder{state: state, values: make([]lookup, len(state.Columns))}
	width := 0
	for j, c := range state.Columns {
		if !c.valid() || !(math.Abs(state.Spec.StepHeight) < farthest) {
			return nil, fmt.Errorf("the encoding of column %q is damaged", c.Field.Name)
		}
		b := Block{Field: c.Field, From: width, To: width + c.width()}
		switch c.Field.Kind {
		case table.Category:
			e.values[j] = newLookup(c.Values)
		case table.Text:
			var err error
			if b.Text, err = text.New(c.Vocabulary); err != nil {
				return nil, err
			}
		}
		e.blocks, width = append(e.blocks, b), b.To
	}
	if width == 0 {
		return nil, errors.New("the encoder has no features")
	}
	return e, nil
}

// State returns what [New] needs. The caller must not change it.
func (e *Encoder) State() State { return e.state }

// Width returns the number of features.
func (e *Encoder) Width() int { return e.blocks[len(e.blocks)-1].To }

// Blocks returns a block for each column. That of a column that is not used is empty.
func (e *Encoder) Blocks() []Block { return slices.Clone(e.blocks) }

// Fields describes the columns of the training table.
func (e *Encoder) Fields() []table.Field {
	fields := make([]table.Field, len(e.blocks))
	for j, b := range e.blocks {
		fields[j] = b.Field
	}
	return fields
}

// Name describes feature j, as in "age", "age ≥ 40.5", "site=hill" or "age is missing".
func (e *Encoder) Name(j int) string {
	k := sort.Search(len(e.blocks), func(k int) bool { return e.blocks[k].To > j })
	return e.state.Columns[k].name(j - e.blocks[k].From)
}
