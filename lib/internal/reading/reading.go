// Package reading takes a file to the inputs of a data set: dense rows, sparse
// rows, or a table that an encoder has yet to turn into rows. It is also where a
// second file is made to agree with the first.
package reading

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/structpred/structpred/lib/internal/conll"
	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/encode"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/table"
)

// Options are all that a caller says about a file.
type Options struct {
	datafile.Request
	Columns table.Choices
	Words   Words
	Like    *Likeness
}

// A Likeness is what a file must agree with: some data, or a model's training data.
type Likeness struct {
	dataset.Header
	Width      int // of a row or a part; 0 for a table
	LabelCount int // 0 if the labels do not show it
	Sparse     bool
	Sentences  *conll.Source // how they were read, if the inputs are sentences
}

// Follow makes the file agree with like. Later options may change the names and counts.
func (o *Options) Follow(like Likeness) {
	o.Like = &like
	o.Features, o.FeatureCount, o.Labels, o.LabelCount = like.FeatureNames, like.Width, like.LabelNames, cmp.Or(like.LabelCount, o.LabelCount)
	if like.Origin != nil {
		o.Request.Like = like.Origin.Origin
	}
}

// fields returns the columns of the table to agree with, if there is one.
func (o Options) fields() []table.Field {
	if o.Like == nil || o.Like.Origin == nil || o.Like.Origin.Fields == nil {
		return nil
	}
	return table.Ordered(o.Like.Origin.Fields, o.Columns.Order)
}

// AsksForTable reports whether an option chose the kinds of columns.
func (o Options) AsksForTable() bool { return o.Columns.Infer || len(o.Columns.Given) > 0 }

// request returns what to ask of the file. A likeness decides what its columns are.
func (o Options) request() (datafile.Request, error) {
	r := o.Request
	r.SkipUnlabeled = o.Columns.Infer && r.Kind != datafile.Unlabeled
	switch fields := o.fields(); {
	case min(r.LabelsFirst, 1)+min(r.LabelsLast, 1)+min(len(r.LabelColumns), 1)+min(len(r.LabelFile), 1) > 1:
		return r, errors.New("give only one of LabelsFirst, LabelsLast, LabelColumns and LabelFile")
	case o.Words.given():
		return r, errors.New("WordColumn, FeatureColumns and WordFeatures apply only to ReadTagged")
	case o.Like != nil && o.Like.Sentences != nil:
		return r, errors.New("what was given to Like is made of sentences: use ReadTagged or ReadTrees")
	case fields != nil:
		table.Require(&r, fields)
		r.OneHot, r.SkipUnlabeled = nil, r.SkipUnlabeled || o.Like.Origin.SkipsUnlabeled
	case o.Like != nil && o.Like.Sparse:
		r.Storage = datafile.Sparse
	case o.Like == nil && o.AsksForTable():
		r.Raw, r.OneHot = true, nil
	case !o.AsksForTable() && (len(r.Gaps) > 0 || o.Columns.Order != datafile.UnknownOrder):
		return r, errors.New("MissingValues and DayFirst apply only to data that is read with sp.AutoColumns()")
	}
	if !r.HasParts() {
		r.Storage = cmp.Or(r.Storage, datafile.DenseOrSparse)
	} else if r.Raw || r.SkipUnlabeled || r.Storage == datafile.Sparse {
		return r, errors.New("the parts of queries and sequences are dense rows of numbers, so AutoColumns, TextColumns and KeepSparse do not apply; sp.OneHot does")
	}
	return r, nil
}

// Read reads the inputs of a file. Its labels are left for the caller to take from file.
func Read(path string, o Options) (file *datafile.Table, d dataset.Data, err error) {
	r, err := o.request()
	if err == nil {
		file, err = datafile.Read(path, r)
	}
	if err == nil {
		d, err = o.inputs(file, o.fields())
	}
	if err == nil {
		d.Origin.SkipsUnlabeled = r.SkipUnlabeled
	}
	return file, d, err
}

// Matrix reads dense rows without labels.
func Matrix(path string, o Options) ([][]float64, error) {
	r, err := o.request()
	switch {
	case err != nil:
		return nil, err
	case r.Raw:
		return nil, errors.New("ReadMatrix returns only numbers, not a table that needs encoding; to predict for such a file, use the model's PredictFile")
	}
	r.Storage = datafile.Dense
	file, err := datafile.Read(path, r)
	if err != nil {
		return nil, err
	}
	return file.X, nil
}

// Stream calls visit with the inputs of each block of rows, which must have a
// likeness to follow. Inputs that are made of parts come in one block.
func Stream(name string, content io.Reader, o Options, visit func(file *datafile.Table, d dataset.Data) error) error {
	o.Kind, o.Grouped = datafile.Unlabeled, o.Like.PartWidth > 0
	r, err := o.request()
	if err != nil {
		return err
	}
	r.SkipUnlabeled = false
	for _, name := range r.Carry {
		if r.Features == nil && !o.Grouped { // every other column is a feature
			r.SkipColumns = append(slices.Clip(r.SkipColumns), name)
		}
	}
	fields := o.fields()
	return datafile.Stream(name, content, r, func(file *datafile.Table) error {
		d, err := o.inputs(file, fields)
		if err != nil {
			return err
		}
		fields = d.Origin.Fields // what one block shows about its dates holds for the next
		return visit(file, d)
	})
}

// inputs returns the features of a file, as the given fields if there are any.
func (o Options) inputs(file *datafile.Table, fields []table.Field) (d dataset.Data, err error) {
	d.Header = dataset.Header{
		Name: file.Name, FeatureNames: file.FeatureNames, ImageWidth: file.ImageWidth,
		Origin: &dataset.Origin{Origin: file.Origin, Unlabeled: file.Unlabeled, Sparse: file.Sparse.Len() > 0},
	}
	var t *table.Table
	switch {
	case fields != nil:
		t, err = table.Read(file, fields)
	case file.Cells != nil:
		t, err = table.Infer(file, o.choices())
	case d.Origin.Sparse:
		d.X = file.Sparse
	case o.HasParts():
		d.PartWidth = len(file.X[0])
		d.X, err = joinParts(file)
	default:
		d.X = rows.Dense(file.X)
	}
	if t != nil && err == nil {
		d.Source, d.Origin.Fields, d.FeatureNames = encode.Source{Table: t}, t.Fields(), t.FeatureNames()
	}
	return d, err
}

// choices counts the columns that were given to OneHot as categories.
func (o Options) choices() table.Choices {
	c := o.Columns
	for _, name := range o.OneHot {
		c.Given = append(slices.Clip(c.Given), table.Field{Name: name, Kind: table.Category})
	}
	return c
}

// joinParts makes one row from each group of a file's rows.
func joinParts(file *datafile.Table) (rows.Dense, error) {
	groups, err := file.Groups()
	x, width := make(rows.Dense, len(groups)), len(file.X[0])
	for g, members := range groups {
		x[g] = make([]float64, 0, len(members)*width)
		for _, i := range members {
			x[g], file.X[i] = append(x[g], file.X[i]...), nil // so that the features are never held twice
		}
	}
	return x, err
}
