package encode

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/table"
)

const kind = "table"

func init() {
	dataset.RegisterEncoder(kind, load)
	dataset.RegisterSource(kind, Source{})
}

// A Source is a table as the inputs of a data set.
type Source struct {
	Table *table.Table
	Spec  Spec // of the encoder that Fit learns

	// Surprises, if set, takes what Encode would return as notes, so that the
	// counts of many blocks add up.
	Surprises *Surprises
}

func (s Source) Len() int { return s.Table.Len() }

func (s Source) Pick(indices []int) dataset.Source {
	s.Table = s.Table.Pick(indices)
	return s
}

// Columns and WithColumns make it a dataset.Tabular.
func (s Source) Columns() *table.Table { return s.Table }

func (s Source) WithColumns(t *table.Table) dataset.Source {
	s.Table = t
	return s
}

func (s Source) Fit(ctx context.Context) (dataset.Encoder, error) {
	e, err := s.Spec.Fit(ctx, s.Table)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// Numbers counts the columns that would get steps: those of three or more numbers.
func (s Source) Numbers() (n int) {
	for _, c := range s.Table.Columns {
		var seen []float64
		for i := 0; c.Kind.Numeric() && i < len(c.Numbers) && len(seen) < 3; i++ {
			if !c.Gap(i) && !slices.Contains(seen, c.Numbers[i]) {
				seen = append(seen, c.Numbers[i])
			}
		}
		n += count(len(seen) == 3)
	}
	return n
}

// WithSteps returns the source whose encoder gives a number up to so many steps.
func (s Source) WithSteps(steps int) dataset.Source {
	s.Spec.Steps = steps
	return s
}

var errNoTable = errors.New("the data is not a table of named columns, as the first was; read it with sp.Like")

// Append returns the rows of s and then those of more.
func (s Source) Append(more dataset.Source) (_ dataset.Source, err error) {
	other, ok := more.(Source)
	if !ok {
		return nil, errNoTable
	}
	s.Table, err = s.Table.Append(other.Table)
	return s, err
}

// Select returns the given features alone. Columns that are no features stay.
func (s Source) Select(features []int) (dataset.Source, []table.Field) {
	s.Table = s.Table.Select(features)
	return s, s.Table.Fields()
}

// maxDescribed is as many columns as a summary lists.
const maxDescribed = 100

// Describe adds a line for each column: what it was taken for, and what it holds.
func (s Source) Describe(summary *result.Summary) {
	columns := s.Table.Columns
	for _, c := range columns[:min(len(columns), maxDescribed)] {
		text := fmt.Sprintf("%v, %s", c.Kind, c.Describe())
		if gaps := c.Gaps(); gaps > 0 && gaps < c.Len() && c.Kind.IsFeature() {
			text += fmt.Sprintf("; %d missing", gaps)
		}
		summary.Add(c.Name, "%s", text)
	}
	if rest := columns[min(len(columns), maxDescribed):]; len(rest) > 0 {
		summary.Add("…", "%s", table.CountKinds(rest))
	}
	summary.Notes = append(summary.Notes, table.Notes(s.Table.Fields())...)
}

// Encode is Rows for a Source.
func (e *Encoder) Encode(ctx context.Context, source dataset.Source) (x rows.Rows, notes []string, err error) {
	s, ok := source.(Source)
	switch {
	case !ok:
		return nil, nil, errNoTable
	case s.Surprises != nil:
		x, err = e.encode(ctx, s.Table, s.Surprises)
		return x, nil, err
	}
	return e.Rows(ctx, s.Table)
}

// Save returns the encoder's State, for a model's file.
func (e *Encoder) Save() (spec.Record, error) { return spec.Pack(kind, e.state) }

func load(record spec.Record) (dataset.Encoder, error) {
	var state State
	if err := record.Unpack(&state); err != nil {
		return nil, err
	}
	e, err := New(state)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", spec.ErrDamaged, err)
	}
	return e, nil
}
