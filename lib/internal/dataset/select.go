package dataset

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/structpred/structpred/lib/internal/folds"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/table"
)

// CheckIndices refuses a row that is not among n.
func CheckIndices(indices []int, n int) error {
	for _, i := range indices {
		if i < 0 || i >= n {
			return fmt.Errorf("there is no row %d: the data has %d rows", i, n)
		}
	}
	return nil
}

// Split divides n rows at random.
func Split(n int, testFraction float64, seed uint64) (train, test []int, err error) {
	held, err := folds.Held(testFraction, n)
	if err != nil {
		return nil, nil, err
	}
	shuffled := random.New(seed).Perm(n)
	return shuffled[held:], shuffled[:held], nil
}

// Concat returns the inputs of several data sets in turn, under the first's
// header and the longest list of label names. It is given the numbers of their
// labels, and leaves the labels out.
func Concat(sets []Data, labels []int) (Data, error) {
	first := sets[0]
	if err := Paired(first.Len(), labels[0]); err != nil {
		return Data{}, err
	}
	all := Data{Header: first.Header, Inputs: first.Inputs}
	if first.Source == nil && !first.IsSparse() {
		all.X = rows.Dense(slices.Clone(first.Dense()))
	}
	for k, other := range sets[1:] {
		err := Paired(other.Len(), labels[k+1])
		if err == nil && first.Len() > 0 && other.Len() > 0 {
			err = other.SameColumns(first.Header, first.Width(), "the first")
		}
		if err == nil {
			all.Inputs, err = all.append(other.Inputs)
		}
		if err != nil {
			return Data{}, fmt.Errorf("data set %d: %w", k+2, err)
		}
		if all.Origin == nil && other.Source != nil { // the first was empty
			all.Origin = other.Origin
		}
		if len(other.LabelNames) > len(all.LabelNames) {
			all.LabelNames = other.LabelNames
		}
	}
	return all, nil
}

// append returns the inputs and then more. It may reuse the storage of dense
// ones, and makes sparse rows if either has them.
func (in Inputs) append(more Inputs) (_ Inputs, err error) {
	source, appendable := in.Source.(Appendable)
	switch {
	case more.Len() == 0:
	case in.Len() == 0 && more.Dense() == nil:
		return more, nil
	case appendable:
		in.Source, err = source.Append(more.Source)
	case in.Source != nil || more.Source != nil:
		err = errors.New("inputs of these kinds cannot be joined; read a second file with the option sp.Like(first)")
	case in.IsSparse() || more.IsSparse():
		joined := rows.Sparse{Columns: more.X.Width()}
		for _, x := range []rows.Rows{in.X, more.X} {
			for i := range x.Len() {
				joined.Rows = append(joined.Rows, selectColumns(x.At(i), nil))
			}
		}
		in.X = joined
	default:
		in.X = rows.Dense(append(in.Dense(), more.Dense()...))
	}
	return in, err
}

// selectColumns returns a sparse row that has column j of row at each of
// places[j]. Nil leaves every column where it is.
func selectColumns(row rows.Row, places map[int32][]int32) (selected rows.Row) {
	if places == nil && row.Index != nil {
		return row
	}
	values := map[int32]float64{}
	for k, v := range row.Value {
		j := int32(k)
		if row.Index != nil {
			j = row.Index[k]
		}
		if places == nil && v != 0 {
			values[j] = v
		}
		for _, place := range places[j] {
			values[place] = v
		}
	}
	selected.Index = slices.Sorted(maps.Keys(values))
	for _, j := range selected.Index {
		selected.Value = append(selected.Value, values[j])
	}
	return selected
}

// Features returns checked data with only the given features of each row or part.
func (d Data) Features(columns []int) (Data, error) {
	if len(columns) == 0 {
		return Data{}, errors.New("no features were chosen")
	}
	width := d.Width()
	source, isTable := d.Source.(Selectable)
	if isTable {
		width = len(slices.DeleteFunc(slices.Clone(d.Origin.Fields), func(f table.Field) bool { return !f.Kind.IsFeature() }))
	}
	for _, j := range columns {
		if j < 0 || j >= width {
			return Data{}, fmt.Errorf("there is no feature %d: the data has %d, numbered from 0", j, width)
		}
	}
	kept := d
	kept.FeatureNames, kept.ImageWidth = nil, 0
	switch {
	case isTable:
		kept.Origin = new(*d.Origin)
		kept.Source, kept.Origin.Fields = source.Select(columns)
	case d.IsSparse():
		x, places := rows.Sparse{Columns: len(columns), Rows: make([]rows.Row, d.Len())}, map[int32][]int32{}
		for place, j := range columns {
			places[int32(j)] = append(places[int32(j)], int32(place))
		}
		for i := range x.Rows {
			x.Rows[i] = selectColumns(d.X.At(i), places)
		}
		kept.X = x
	default:
		x := make(rows.Dense, d.Len())
		for i, row := range d.Dense() {
			for part := range slices.Chunk(row, width) {
				x[i] = append(x[i], order.Pick(part, columns)...)
			}
		}
		kept.X = x
	}
	if len(d.FeatureNames) == width {
		kept.FeatureNames = order.Pick(d.FeatureNames, columns)
	}
	if d.PartWidth > 0 {
		kept.PartWidth = len(columns)
	}
	return kept, nil
}

// Standardize scales checked data by the z-scores of a reference.
func (d Data) Standardize(reference Data) (Data, error) {
	if d.Dense() == nil || reference.Dense() == nil {
		return Data{}, errors.New("only dense rows can be standardised here: Fit does it for the numbers of a table, and centring would fill sparse rows")
	}
	if err := d.SameColumns(reference.Header, reference.Width(), "the reference"); err != nil {
		return Data{}, err
	}
	parts, _ := reference.Parts()
	d.X = scale.ZScores.Learn(parts).Apply(d.X)
	return d, nil
}
