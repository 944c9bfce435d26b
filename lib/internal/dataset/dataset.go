// Package dataset holds labelled examples on their way to a learner.
package dataset

import (
	"slices"

	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/table"
)

// Inputs are rows of numbers, or what an Encoder will turn into them.
type Inputs struct {
	X      rows.Rows // nil if Source is set
	Source Source
}

// Len returns the number of inputs.
func (in Inputs) Len() int {
	switch {
	case in.Source != nil:
		return in.Source.Len()
	case in.X != nil:
		return in.X.Len()
	}
	return 0
}

// Pick returns the given inputs, in that order.
func (in Inputs) Pick(indices []int) Inputs {
	if in.Source != nil {
		return Inputs{Source: in.Source.Pick(indices)}
	}
	return Inputs{X: in.X.Pick(indices)}
}

// Dense returns the inputs if they are dense rows, and otherwise nil.
func (in Inputs) Dense() [][]float64 {
	x, _ := in.X.(rows.Dense)
	return x
}

// IsSparse reports whether the inputs are sparse rows.
func (in Inputs) IsSparse() bool {
	_, sparse := in.X.(rows.Sparse)
	return sparse
}

// Texts returns a text for each input, or nil if the inputs hold none.
func (in Inputs) Texts() []string {
	if s, ok := in.Source.(interface{ Texts() []string }); ok {
		return s.Texts()
	}
	return nil
}

// A Header describes the columns and labels of some data, as the fields of sp.Data do.
type Header struct {
	Name                     string
	FeatureNames, LabelNames []string
	PartWidth, ImageWidth    int
	Origin                   *Origin // nil unless the data was read from a file
}

// An Origin is what it takes to read another file as the data's own was read.
type Origin struct {
	datafile.Origin
	Fields []table.Field // nil unless the inputs are a table
	Sparse bool

	SkipsUnlabeled bool
	Unlabeled      int // rows that were left out
}

// Data pairs inputs with labels, in the plain forms of package output.
type Data struct {
	Inputs
	Y []any
	Header
}

// Pick returns the given examples, in that order, sharing their features and labels.
func (d Data) Pick(indices []int) Data {
	d.Inputs, d.Y = d.Inputs.Pick(indices), order.Pick(d.Y, indices)
	return d
}

// Width returns the number of features of a row, or of a part. It is 0 for
// inputs that are not yet encoded.
func (d Data) Width() int {
	if d.PartWidth > 0 || d.X == nil {
		return d.PartWidth
	}
	return d.X.Width()
}

// Parts returns every part of every row, which are the rows themselves unless
// the inputs are structured. Row i has the parts from starts[i] up to starts[i+1].
func (d Data) Parts() (_ rows.Rows, starts []int) { return rows.Parts(d.X, d.PartWidth) }

// PartCounts returns the number of parts of each row, or nil if there are none.
func (d Data) PartCounts() []int {
	if d.PartWidth == 0 {
		return nil
	}
	counts := make([]int, d.Len())
	for i := range counts {
		counts[i] = d.X.At(i).PartCount(d.PartWidth)
	}
	return counts
}

// maxSnapshot is the most features, over all rows, that a fit copies.
const maxSnapshot = 4_000_000

// Snapshot returns a copy of d that later changes to d do not reach, unless d is
// too large to hold twice.
func (d Data) Snapshot() Data {
	x, values := d.Dense(), 0
	for _, row := range x {
		values += len(row)
	}
	if values > maxSnapshot {
		return d
	}
	if x != nil { // users hold no other inputs in a form that they can change
		all, copied := make([]float64, 0, values), make(rows.Dense, len(x))
		for i, row := range x {
			all = append(all, row...)
			copied[i] = slices.Clip(all[len(all)-len(row):])
		}
		d.X = copied
	}
	d.Y = output.Map(d.Y, output.Clone)
	return d
}
