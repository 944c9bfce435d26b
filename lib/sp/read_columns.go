package sp

import (
	"slices"

	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/reading"
	"github.com/structpred/structpred/lib/internal/table"
)

// AutoColumns takes a table as it comes: numbers with gaps, categories, booleans,
// dates and text. Identifiers, and rows without a label, are left out. The data's
// Summary shows what each column was taken for, and [NumberColumns],
// [CategoryColumns], [BooleanColumns], [DateColumns], [TextColumns],
// [IdentifierColumns] and [SkipColumns] override that.
//
// The data's X is nil. Fit learns from the training rows alone how to turn the
// columns into features, and the model keeps that.
func AutoColumns() ReadOption {
	return readOption(func(o *reading.Options) error { o.Columns.Infer = true; return nil })
}

// TextColumns reads the named columns as text, whose features are its words, pairs
// of words and character trigrams. Without [AutoColumns], any other column must
// hold numbers. The data's X is nil.
func TextColumns(names ...string) ReadOption { return columnsOf(table.Text, "TextColumns", names) }

// NumberColumns reads the named columns as numbers, which may have gaps. The data's X is nil.
func NumberColumns(names ...string) ReadOption {
	return columnsOf(table.Number, "NumberColumns", names)
}

// CategoryColumns reads the named columns as categories, even if those are
// written as numbers. Unlike [OneHot], it allows gaps, and values that training
// never saw. The data's X is nil.
func CategoryColumns(names ...string) ReadOption {
	return columnsOf(table.Category, "CategoryColumns", names)
}

// BooleanColumns reads the named columns as true and false, yes and no, or 1 and 0. The data's X is nil.
func BooleanColumns(names ...string) ReadOption {
	return columnsOf(table.Boolean, "BooleanColumns", names)
}

// DateColumns reads the named columns as dates, with or without times. The data's X is nil.
func DateColumns(names ...string) ReadOption { return columnsOf(table.Date, "DateColumns", names) }

// IdentifierColumns keeps the named columns in the data, but makes no features of
// them. The data's X is nil.
func IdentifierColumns(names ...string) ReadOption {
	return columnsOf(table.Identifier, "IdentifierColumns", names)
}

func columnsOf(kind table.Kind, option string, names []string) ReadOption {
	if len(names) == 0 {
		return checkedReadSetting(false, nil, "%s: want at least 1 name", option)
	}
	fields := each(names, func(name string) table.Field { return table.Field{Name: name, Kind: kind} })
	return readOption(func(o *reading.Options) error { o.Columns.Given = append(o.Columns.Given, fields...); return nil })
}

// MissingValues gives more marks of a gap, such as "-999", to [AutoColumns]. A
// model remembers them.
func MissingValues(marks ...string) ReadOption {
	marks = slices.Clone(marks)
	return readSetting(func(r *datafile.Request) { r.Gaps = append(r.Gaps, marks...) })
}

// DayFirst says whether 01/02/2024 is in February or in January, for a column
// whose dates do not show it.
func DayFirst(first bool) ReadOption {
	order := datafile.MonthFirst
	if first {
		order = datafile.DayFirst
	}
	return readOption(func(o *reading.Options) error { o.Columns.Order = order; return nil })
}

// KeepSparse holds the rows by their non-zeros, so that the data's X is nil. A
// matrix from SciPy, and a LIBSVM or ARFF file too large to expand, are held so anyway.
func KeepSparse() ReadOption {
	return readSetting(func(r *datafile.Request) { r.Storage = datafile.Sparse })
}
