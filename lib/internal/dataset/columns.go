package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/table"
)

// A Tabular Source is made of named columns.
type Tabular interface {
	Source
	Columns() *table.Table
	WithColumns(t *table.Table) Source // of the same fields
}

// Column returns the column of that name: a table's, or a feature of whole rows.
func (d Data) Column(name string) (*table.Column, error) {
	names := d.FeatureNames
	if source, ok := d.Source.(Tabular); ok {
		if c := source.Columns().Find(name); c != nil {
			return c, nil
		}
		names = nil
		for _, c := range source.Columns().Columns {
			names = append(names, c.Name)
		}
	} else if j := slices.Index(names, name); j >= 0 && j < d.Width() && d.PartWidth == 0 {
		c := &table.Column{Field: table.Field{Name: name}, Numbers: make([]float64, d.Len())}
		for i := range c.Numbers {
			if row := d.X.At(i); row.Index == nil && len(row.Value) > j {
				c.Numbers[i] = row.Value[j]
			} else if k, found := slices.BinarySearch(row.Index, int32(j)); found {
				c.Numbers[i] = row.Value[k]
			}
		}
		return c, nil
	}
	return nil, fmt.Errorf("no column has one value a row and the name %q: the data has %d names%s", name, len(names), firstNames(names))
}

// A Permutable is a column of some inputs, whose cells can be put in another order.
type Permutable struct {
	Name  string
	Cells int // one for each row, or for each part

	// Permuted returns the inputs with cell from[i] in place i. They are valid
	// until the next call, on any column.
	Permuted func(from []int) Inputs
}

// maxPermuted is the most columns that are permuted, each of which costs several passes over the data.
const maxPermuted = 5000

// Permutables lists the columns that a model may use.
func (d Data) Permutables() (columns []Permutable, _ error) {
	if source, ok := d.Source.(Tabular); ok {
		all := source.Columns().Columns
		for j, c := range all {
			if c.Kind.IsFeature() {
				columns = append(columns, Permutable{c.Name, d.Len(), func(from []int) Inputs {
					changed := slices.Clone(all)
					changed[j] = (&table.Table{Columns: all[j : j+1]}).Pick(from).Columns[0]
					return Inputs{Source: source.WithColumns(&table.Table{Columns: changed})}
				}})
			}
		}
		return columns, nil
	}
	width := d.Width()
	switch {
	case d.X == nil:
		return nil, errors.New("the inputs have no columns to permute")
	case width > maxPermuted:
		return nil, fmt.Errorf("there are %d features, and the most that are permuted is %d", width, maxPermuted)
	}
	if err := memory.Check("a dense copy of the data", 2*float64(d.Len())*float64(width)); err != nil {
		return nil, err
	}
	given, copied := rows.Expand(d.X), make(rows.Dense, d.Len())
	var before, after [][]float64 // the parts of each
	for i, row := range given {
		copied[i] = slices.Clone(row)
		before, after = slices.AppendSeq(before, slices.Chunk(row, width)), slices.AppendSeq(after, slices.Chunk(copied[i], width))
	}
	last := 0
	for j := range width {
		name := "feature " + strconv.Itoa(j)
		if j < len(d.FeatureNames) {
			name = d.FeatureNames[j]
		}
		columns = append(columns, Permutable{name, len(before), func(from []int) Inputs {
			for i, part := range after {
				part[last] = before[i][last]
				part[j] = before[from[i]][j]
			}
			last = j
			return Inputs{X: copied}
		}})
	}
	return columns, nil
}

// Strata returns what a stratified split spreads evenly: each row's class, its
// labels, or for a real the tenth of the labels that it lies in.
func Strata(ys []any) ([][]int, error) {
	strata, numbers := make([][]int, len(ys)), map[any]int{}
	var sorted []float64
	for _, y := range ys {
		if v, ok := y.(float64); ok {
			sorted = append(sorted, v)
		}
	}
	slices.Sort(sorted)
	for i, y := range ys {
		switch v := y.(type) {
		case []bool:
			strata[i] = output.Members(v)
			continue
		case float64:
			below, _ := slices.BinarySearch(sorted, v)
			y = 10 * below / len(sorted)
		case int, string:
		default:
			return nil, errors.New("only classes, sets of labels and reals can be stratified")
		}
		if _, ok := numbers[y]; !ok {
			numbers[y] = len(numbers)
		}
		strata[i] = []int{numbers[y]}
	}
	return strata, nil
}
