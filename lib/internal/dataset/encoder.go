package dataset

import (
	"context"

	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/table"
)

// A Source holds inputs that are not yet numbers, such as a table's columns.
type Source interface {
	Len() int
	Pick(indices []int) Source

	// Fit learns an encoder from these inputs alone. A learner calls it on its
	// training rows, so nothing leaks from the rows that are held out.
	Fit(ctx context.Context) (Encoder, error)
}

// An Appendable Source can be joined to another of its kind.
type Appendable interface {
	Append(more Source) (Source, error)
}

// A Selectable Source has a column for each of the data's FeatureNames.
type Selectable interface {
	Select(features []int) (Source, []table.Field)
}

// A Describable Source adds its own lines to the data's summary.
type Describable interface {
	Describe(*result.Summary)
}

// A Stepper is a Source whose encoder puts every column on one scale, and can also
// give a number step features, with which a linear model follows any function of it.
type Stepper interface {
	Numbers() int // how many columns would get steps
	WithSteps(steps int) Source
}

// An Encoder turns a Source into rows. A model keeps it, and may call it from
// many goroutines.
type Encoder interface {
	// Encode also returns what the user should know, such as how many values it had not seen.
	Encode(ctx context.Context, s Source) (x rows.Rows, notes []string, err error)

	// Save returns the state that the loader of its kind is given.
	Save() (spec.Record, error)
}

// PartWidth returns the width of a part of the rows that e gives, or 0 if they have none.
func PartWidth(e Encoder) int {
	if parted, ok := e.(interface{ PartWidth() int }); ok {
		return parted.PartWidth()
	}
	return 0
}

// An Attributor is an Encoder that can name its features as the user knows them.
type Attributor interface {
	// Attribute is given a source of one input, and what each of its features adds to a score.
	Attribute(s Source, terms rows.Row) ([]result.Term, []result.Passage)
}

var encoders = map[string]func(spec.Record) (Encoder, error){}

// RegisterEncoder names a kind of encoder in saved files. Call it from init.
func RegisterEncoder(kind string, load func(spec.Record) (Encoder, error)) { encoders[kind] = load }

// LoadEncoder undoes Encoder.Save.
func LoadEncoder(state spec.Record) (Encoder, error) {
	load, ok := encoders[state.Kind]
	if !ok {
		return nil, state.Unknown("encoder")
	}
	return load(state)
}
