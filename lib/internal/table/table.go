// Package table holds inputs as they come: named columns of numbers, booleans,
// dates, categories, text and identifiers, any of which may have gaps.
//
// [Infer] decides what each column of a file is. [Read] reads
// another file as columns that are known already, by name. Package encode turns
// a table into rows.
package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/structpred/structpred/lib/internal/datafile"
)

// A Kind is what a column holds. Model files store its number.
type Kind uint8

// The kinds of column.
const (
	Number Kind = iota
	Boolean
	Date
	Category
	Text
	Identifier // tells rows apart, and is no feature
	Empty      // had only gaps, and is no feature
	kinds
)

func (k Kind) String() string {
	if k >= kinds {
		return "unknown kind"
	}
	return [kinds]string{"number", "boolean", "date", "category", "text", "identifier", "empty"}[k]
}

// Numeric reports whether a column of this kind has Numbers.
func (k Kind) Numeric() bool { return k <= Date }

// IsFeature reports whether a model uses a column of this kind.
func (k Kind) IsFeature() bool { return k < Identifier }

// A Field is all that it takes to read a column from another file. It is plain data.
type Field struct {
	Name  string
	Kind  Kind
	Unit  string // a word that may follow each number
	Order datafile.DateOrder
	Gaps  []string // marks of a missing value, besides the usual ones
}

// A Column has its cells in Numbers, Codes or Texts, as its kind requires.
type Column struct {
	Field
	Numbers []float64 // NaN is a gap; a boolean is 0 or 1, and a date is in Unix seconds
	Codes   []int32   // of a category, into Values; -1 is a gap
	Values  []string  // may hold some that no row has
	Texts   []string  // "" is a gap
}

// Len returns the number of cells.
func (c *Column) Len() int { return len(c.Numbers) + len(c.Codes) + len(c.Texts) }

// Gap reports whether cell i is missing.
func (c *Column) Gap(i int) bool {
	switch {
	case c.Kind.Numeric():
		return math.IsNaN(c.Numbers[i])
	case c.Kind == Category:
		return c.Codes[i] < 0
	}
	return c.Texts[i] == ""
}

// Text returns cell i as text, which is "" for a gap.
func (c *Column) Text(i int) string {
	switch {
	case c.Gap(i):
		return ""
	case c.Kind.Numeric():
		return c.Kind.Format(c.Numbers[i])
	case c.Kind == Category:
		return c.Values[c.Codes[i]]
	}
	return c.Texts[i]
}

// Format writes a value of a numeric kind so that it reads back the same.
func (k Kind) Format(v float64) string {
	switch k {
	case Boolean:
		return strconv.FormatBool(v != 0)
	case Date:
		date := time.UnixMicro(int64(math.Round(v * 1e6))).UTC().Format("2006-01-02 15:04:05.999999")
		return strings.TrimSuffix(date, " 00:00:00")
	}
	if math.Abs(v) >= 1 && math.Abs(v) < 1e15 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strconv.FormatFloat(v, 'g', -1, 64)
}

// A Table has one or more columns of one length. It is read-only, so goroutines may share it.
type Table struct {
	Columns []Column
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.Columns[0].Len() }

// Fields describes the columns.
func (t *Table) Fields() []Field {
	fields := make([]Field, len(t.Columns))
	for j, c := range t.Columns {
		fields[j] = c.Field
	}
	return fields
}

// FeatureNames names the columns that are features.
func (t *Table) FeatureNames() (names []string) {
	for _, c := range t.Columns {
		if c.Kind.IsFeature() {
			names = append(names, c.Name)
		}
	}
	return names
}

// Select returns the table with only the given ones among its FeatureNames, and
// after them the columns that are no features.
func (t *Table) Select(features []int) *Table {
	var used, others []Column
	for _, c := range t.Columns {
		if c.Kind.IsFeature() {
			used = append(used, c)
		} else {
			others = append(others, c)
		}
	}
	return &Table{Columns: append(pick(used, features), others...)}
}

// Find returns the column of that name, in any letter case if none has it exactly, or nil.
func (t *Table) Find(name string) *Column {
	j := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
	if j < 0 {
		j = slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
	}
	if j < 0 {
		return nil
	}
	return &t.Columns[j]
}

// Match returns the column for a field, which is most likely column j. It fails
// if there is none, or one of another kind.
func (t *Table) Match(f Field, j int) (*Column, error) {
	var c *Column
	if j < len(t.Columns) && t.Columns[j].Name == f.Name {
		c = &t.Columns[j]
	} else if c = t.Find(f.Name); c == nil {
		return nil, fmt.Errorf("the data lacks the column %q; read it with sp.Like", f.Name)
	}
	if c.Kind != f.Kind {
		return nil, fmt.Errorf("column %q was read as %v here, but as %v before; read the data with sp.Like", f.Name, c.Kind, f.Kind)
	}
	return c, nil
}

// Pick returns the given rows, in that order.
func (t *Table) Pick(indices []int) *Table {
	picked := &Table{Columns: slices.Clone(t.Columns)}
	for j := range picked.Columns {
		c := &picked.Columns[j]
		c.Numbers, c.Codes, c.Texts = pick(c.Numbers, indices), pick(c.Codes, indices), pick(c.Texts, indices)
	}
	return picked
}

func pick[T any](cells []T, indices []int) []T {
	if len(cells) == 0 {
		return nil
	}
	picked := make([]T, len(indices))
	for k, i := range indices {
		picked[k] = cells[i]
	}
	return picked
}

// Append returns the rows of t and then those of u, which must have t's columns.
func (t *Table) Append(u *Table) (*Table, error) {
	joined := &Table{Columns: slices.Clone(t.Columns)}
	for j := range joined.Columns {
		c := &joined.Columns[j]
		more, err := u.Match(c.Field, j)
		if err != nil {
			return nil, err
		}
		c.Numbers, c.Texts = slices.Concat(c.Numbers, more.Numbers), slices.Concat(c.Texts, more.Texts)
		c.appendCodes(more)
	}
	return joined, nil
}

func (c *Column) appendCodes(more *Column) {
	c.Codes, c.Values = slices.Clip(c.Codes), slices.Clip(c.Values)
	known := make(map[string]int32, len(c.Values))
	for code, value := range c.Values {
		known[value] = int32(code)
	}
	for _, code := range more.Codes {
		if code >= 0 {
			value := more.Values[code]
			if _, ok := known[value]; !ok {
				known[value], c.Values = int32(len(c.Values)), append(c.Values, value)
			}
			code = known[value]
		}
		c.Codes = append(c.Codes, code)
	}
}
