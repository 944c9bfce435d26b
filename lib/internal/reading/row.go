package reading

import (
	"slices"
	"strconv"

	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/rows"
)

// omitsZeros reports whether the inputs came in a form that lists only their non-zeros.
func (l Likeness) omitsZeros() bool {
	return l.Sparse || l.Origin != nil && l.Origin.FirstFeature != nil
}

// firstNumber returns the name of column 0, where the columns have only numbers.
func (l Likeness) firstNumber() int {
	switch {
	case l.Origin != nil && l.Origin.FirstFeature != nil:
		return *l.Origin.FirstFeature
	case l.Sparse:
		return 0
	}
	return 1
}

// Columns names the columns that a file must have. It is nil for sparse rows without names.
func (l Likeness) Columns() []string {
	if l.FeatureNames != nil || l.Sparse {
		return slices.Clone(l.FeatureNames)
	}
	names := make([]string, l.Width)
	for j := range names {
		names[j] = strconv.Itoa(l.firstNumber() + j)
	}
	return names
}

// Row returns one input, from its cells under the names of their columns.
func Row(like Likeness, names, cells []string) (dataset.Data, error) {
	if like.omitsZeros() {
		return sparseRow(like, names, cells)
	}
	var o Options
	o.Follow(like)
	o.Features = like.Columns()
	r, err := o.request()
	if err != nil {
		return dataset.Data{}, err
	}
	file, err := datafile.ReadRow(names, cells, r)
	if err != nil {
		return dataset.Data{}, err
	}
	return o.inputs(file, o.fields())
}

// sparseRow takes a feature that is not named for 0, and passes over a name that is no feature.
func sparseRow(like Likeness, names, cells []string) (dataset.Data, error) {
	type entry struct{ place, cell int }
	var entries []entry
	for k, name := range names {
		place := slices.Index(like.FeatureNames, name)
		if number, _ := strconv.Atoi(name); like.FeatureNames == nil && strconv.Itoa(number) == name {
			place = number - like.firstNumber()
		}
		if place >= 0 && place < like.Width {
			entries = append(entries, entry{place, k})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.place - b.place })
	var row rows.Row
	for _, e := range entries {
		file, err := datafile.ReadRow(names[e.cell:e.cell+1], cells[e.cell:e.cell+1], datafile.Request{})
		if err != nil {
			return dataset.Data{}, err
		}
		row.Index, row.Value = append(row.Index, int32(e.place)), append(row.Value, file.X[0][0])
	}
	return dataset.Data{Inputs: dataset.Inputs{X: rows.Sparse{Columns: like.Width, Rows: []rows.Row{row}}}}, nil
}
