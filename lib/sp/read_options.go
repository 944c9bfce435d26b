package sp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/reading"
)

// A ReadOption tells a reader, such as [ReadLabelSets], what a file does not
// say about itself.
type ReadOption interface {
	setRead(*reading.Options) error
}

type readOption func(*reading.Options) error

func (set readOption) setRead(o *reading.Options) error { return set(o) }

// readSetting returns an option that cannot be wrong.
func readSetting(set func(*datafile.Request)) ReadOption {
	return readOption(func(o *reading.Options) error { set(&o.Request); return nil })
}

// checkedReadSetting returns an option that fails with the message unless ok.
func checkedReadSetting(ok bool, set func(*datafile.Request), format string, args ...any) ReadOption {
	if !ok {
		return readOption(func(*reading.Options) error { return fmt.Errorf(format, args...) })
	}
	return readSetting(set)
}

// LabelsFirst says that the first m columns hold the labels.
func LabelsFirst(m int) ReadOption {
	return checkedReadSetting(m > 0, func(r *datafile.Request) { r.LabelsFirst = m }, "LabelsFirst(%d): want at least 1 column", m)
}

// LabelsLast says that the last m columns hold the labels.
func LabelsLast(m int) ReadOption {
	return checkedReadSetting(m > 0, func(r *datafile.Request) { r.LabelsLast = m }, "LabelsLast(%d): want at least 1 column", m)
}

// LabelColumns names the columns that hold the labels. Here and in the other
// options, the columns of a file without a header are named "1", "2" and so on.
func LabelColumns(names ...string) ReadOption {
	names = slices.Clone(names)
	return checkedReadSetting(len(names) > 0, func(r *datafile.Request) { r.LabelColumns = names }, "LabelColumns: want at least 1 name")
}

// LabelFile gives the Mulan XML file that names a table's label columns, or the
// npy file that holds the labels of an npy file of features.
func LabelFile(path string) ReadOption {
	return checkedReadSetting(path != "", func(r *datafile.Request) { r.LabelFile = path }, "LabelFile: the path is empty")
}

// LabelNames lists all the classes, labels or items, in the order in which they
// are to be numbered. If the file has numbers in their place, it names them.
func LabelNames(names ...string) ReadOption {
	names = slices.Clone(names)
	return checkedReadSetting(len(names) > 0, func(r *datafile.Request) { r.Labels, r.LabelCount = names, 0 }, "LabelNames: want at least 1 name")
}

// LabelCount says that there are m classes or labels, even if the file does not use them all.
func LabelCount(m int) ReadOption {
	return checkedReadSetting(m > 0, func(r *datafile.Request) { r.LabelCount = m }, "LabelCount(%d): want at least 1", m)
}

// FeatureCount says that there are d features, even if a sparse file does not use them all.
func FeatureCount(d int) ReadOption {
	return checkedReadSetting(d > 0, func(r *datafile.Request) { r.FeatureCount = d }, "FeatureCount(%d): want at least 1", d)
}

// FirstFeature says whether a LIBSVM file counts features from 0 or from 1. By
// default it counts from 1 unless feature 0 occurs in it.
func FirstFeature(index int) ReadOption {
	return checkedReadSetting(index == 0 || index == 1, func(r *datafile.Request) { r.FirstFeature = &index }, "FirstFeature(%d): want 0 or 1", index)
}

// SkipColumns leaves out the named columns.
func SkipColumns(names ...string) ReadOption {
	names = slices.Clone(names)
	return readSetting(func(r *datafile.Request) { r.SkipColumns = append(r.SkipColumns, names...) })
}

// OneHot replaces each named column by one feature for each of its values, named
// like "site=hill", that is 1 or 0. They follow the other features.
func OneHot(names ...string) ReadOption {
	names = slices.Clone(names)
	return readSetting(func(r *datafile.Request) { r.OneHot = append(r.OneHot, names...) })
}

// GroupColumn names the column that tells which query or sequence a row belongs
// to. The default is a column named qid, query or sequence.
func GroupColumn(name string) ReadOption {
	return readSetting(func(r *datafile.Request) { r.GroupColumn = name })
}

// InFolds keeps only the rows whose column "fold" holds one of the numbers. The
// OCR table has such a column, with folds 0 to 9.
func InFolds(folds ...int) ReadOption {
	folds = slices.Clone(folds)
	return checkedReadSetting(len(folds) > 0, func(r *datafile.Request) { r.Folds = folds }, "InFolds: want at least 1 fold")
}

// LabelSpace makes [ReadVectors] refuse a row whose label is not in the space.
func LabelSpace(space Space[Vector]) ReadOption {
	return readOption(func(r *reading.Options) error {
		if r.Kind != datafile.Vectors {
			return errors.New("LabelSpace applies only to ReadVectors and ReadHistograms")
		}
		r.CheckVector = func(v []float64) error { return space.Check(v) }
		return nil
	})
}

// Header says whether a delimited file starts with the names of its columns. By
// default it does if a line above the data has words and no numbers, or has
// numbers unlike those below it and words that occur nowhere else.
func Header(present bool) ReadOption {
	return readSetting(func(r *datafile.Request) { r.Header = &present })
}

// SkipLines ignores the first n lines of a text file.
func SkipLines(n int) ReadOption {
	return checkedReadSetting(n >= 0, func(r *datafile.Request) { r.SkipLines = n }, "SkipLines(%d): want at least 0", n)
}

// Quoted says whether double quotes enclose cells in a delimited file, or are
// ordinary characters. By default they enclose them, except for a cell of one
// quote alone among lines that are whole rows.
func Quoted(enclose bool) ReadOption {
	return readSetting(func(r *datafile.Request) { r.Quoted = &enclose })
}

// Separator gives the character between the cells of a delimited file; ' '
// stands for any run of spaces and tabs. By default the first lines decide
// among tab, semicolon, comma, bar and space.
func Separator(mark rune) ReadOption {
	return checkedReadSetting(canSeparate(mark), func(r *datafile.Request) { r.Separator = mark }, "Separator(%q): it cannot separate cells", mark)
}

// ListSeparator gives the character between the labels in a cell. By default it
// is the first of semicolon, bar and comma that occurs in the column.
func ListSeparator(mark rune) ReadOption {
	return checkedReadSetting(canSeparate(mark), func(r *datafile.Request) { r.ListSeparator = mark }, "ListSeparator(%q): it cannot separate labels", mark)
}

func canSeparate(mark rune) bool {
	return mark > 0 && !unicode.IsDigit(mark) && !strings.ContainsRune("\"\r\n", mark)
}

// DecimalMark says whether a delimited file writes one half as 0.5 or as 0,5.
// The other of the two marks may then group thousands.
func DecimalMark(mark rune) ReadOption {
	return checkedReadSetting(mark == '.' || mark == ',', func(r *datafile.Request) { r.DecimalMark = mark }, "DecimalMark(%q): want '.' or ','", mark)
}

// Arrays names the array of an npz file that holds the features, and then the
// one that holds the labels, if any. The defaults are X and Y, in either case.
func Arrays(names ...string) ReadOption {
	names = slices.Clone(names)
	return checkedReadSetting(len(names) == 1 || len(names) == 2, func(r *datafile.Request) { r.Arrays = names }, "Arrays: got %d names, want 1 or 2", len(names))
}

// ReadContext makes a reader stop, with ctx's error, when ctx is cancelled. In a
// cell, an interrupt stops a reader without it.
func ReadContext(ctx context.Context) ReadOption {
	return checkedReadSetting(ctx != nil, func(r *datafile.Request) { r.Context = ctx }, "ReadContext: the context is nil")
}

func readOptions(kind datafile.Kind, options []ReadOption) (reading.Options, error) {
	o := reading.Options{Request: datafile.Request{Kind: kind}}
	for _, option := range options {
		if option == nil {
			return o, errors.New("a read option is nil")
		}
		if err := option.setRead(&o); err != nil {
			return o, err
		}
	}
	return o, nil
}
