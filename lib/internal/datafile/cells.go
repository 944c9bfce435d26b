package datafile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Cells is a column of a file as it is written. Its methods read it as one kind
// of value or another, and their errors name the line.
type Cells struct {
	Name     string
	Declared []string // its values, if the file lists them
	Gaps     []string // marks of a missing value, besides the usual ones
	Unit     string   // a word that may follow each number

	file  *Table
	dates *datePattern
	text  strings.Builder
	ends  []uint32
}

// Find returns the position in t.Cells of each name, or -1 for one that is not there.
func (t *Table) Find(names []string) ([]int, error) {
	own := make([]string, len(t.Cells))
	for j, c := range t.Cells {
		own[j] = c.Name
	}
	index, columns := indexNames(own), make([]int, len(names))
	for k, name := range names {
		if columns[k] = index.find(name); columns[k] == repeated {
			return nil, t.Error(fmt.Errorf("several columns are named %s", quote(name)))
		}
	}
	return columns, nil
}

// Lacks is the error for columns that are needed, and not there.
func (t *Table) Lacks(names []string) error {
	if len(names) == 1 {
		return t.Error(fmt.Errorf("no column is named %s; the columns are %s", quote(names[0]), mentionAll(t.ColumnNames())))
	}
	return t.Error(fmt.Errorf("the columns %s are missing; the columns are %s", mentionAll(names), mentionAll(t.ColumnNames())))
}

// ColumnNames lists all the columns that the table was read from, if they have names.
func (t *Table) ColumnNames() []string {
	names := slices.Clone(t.columnNames)
	if names == nil {
		for _, c := range t.Cells {
			names = append(names, c.Name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (c *Cells) add(cell string) error {
	if int64(c.text.Len())+int64(len(cell)) > math.MaxUint32 {
		return fmt.Errorf("column %s exceeds the limit of 4 GiB", mention(c.Name))
	}
	c.text.WriteString(cell)
	c.ends = append(c.ends, uint32(c.text.Len()))
	return nil
}

// Release frees the cells, and leaves the column empty.
func (c *Cells) Release() { c.text, c.ends = strings.Builder{}, nil }

// Len returns the number of cells.
func (c *Cells) Len() int { return len(c.ends) }

// At returns cell i.
func (c *Cells) At(i int) string {
	if i == 0 {
		return c.text.String()[:c.ends[0]]
	}
	return c.text.String()[c.ends[i-1]:c.ends[i]]
}

// Errorf describes cell i, in a sentence that begins with the column and the cell.
func (c *Cells) Errorf(i int, format string, args ...any) error {
	return c.failAt(i, fmt.Errorf("is %s, %s", quote(c.At(i)), fmt.Sprintf(format, args...)))
}

func (c *Cells) failAt(i int, err error) error {
	return c.file.valueError(value{place: c.file.place(i)}, fmt.Errorf("column %s %w", mention(c.Name), err))
}

// A Form is what one cell looks like.
type Form uint8

// The forms of a cell.
const (
	Gap     Form = iota
	Excuse       // a word such as "none": a gap among numbers, and a value among words
	Number       // perhaps with a currency or a per cent sign
	Boolean      // true, false, yes or no
	Date
	Word // anything else
	forms
)

var excuses = []string{"na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "missing", "unknown", "-", "--", "–", "—", ".", `\n`}

// Form returns the form of cell i.
func (c *Cells) Form(i int) Form {
	text := c.At(i)
	if c.isGap(text) {
		return Gap
	}
	if c.dates != nil {
		return Date
	}
	if _, ok := parseShortDecimal(text); ok {
		return Number
	}
	if len(text) > 48 && text[0] > '9' {
		return Word
	}
	if amount, _ := c.cutUnit(text); looksNumeric(amount) {
		return Number
	}
	if _, ok := parseAnswer(text); ok {
		return Boolean
	}
	switch {
	case isExcuse(text):
		return Excuse
	case strings.ContainsAny(text, "0123456789") && isDate(text):
		return Date
	}
	return Word
}

func (c *Cells) isGap(text string) bool { return isMissing(text) || slices.Contains(c.Gaps, text) }

func isExcuse(text string) bool {
	return slices.ContainsFunc(excuses, func(excuse string) bool { return strings.EqualFold(excuse, text) })
}

// A Census counts the cells of each Form.
type Census [forms]int

// Census returns the census of the column.
func (c *Cells) Census() (count Census) {
	for i := range c.ends {
		count[c.Form(i)]++
	}
	return count
}

// cutUnit parts a number from the currency or per cent sign that a spreadsheet puts on it.
func (c *Cells) cutUnit(text string) (amount string, unit rune) {
	if amount, ok := strings.CutSuffix(text, c.Unit); ok && c.Unit != "" {
		return strings.TrimSpace(amount), 0
	}
	body := strings.TrimPrefix(text, "-")
	if first, size := utf8.DecodeRuneInString(body); unicode.Is(unicode.Sc, first) {
		return text[:len(text)-len(body)] + strings.TrimSpace(body[size:]), first
	}
	if last, size := utf8.DecodeLastRuneInString(text); last == '%' || unicode.Is(unicode.Sc, last) {
		return strings.TrimSpace(text[:len(text)-size]), last
	}
	return text, 0
}

// A measure is a number and its unit. Without a space or decimals it could be a code, as 3A is.
var measure = regexp.MustCompile(`^[-+]?(?:[\d.,]*\d[ \x{a0}]|\d*[.,]\d+)([\pL°][^\s\d]{0,11})$`)

// UnitAt returns the unit of cell i, such as the mm of 39.1 mm, or "".
func (c *Cells) UnitAt(i int) string {
	if parts := measure.FindStringSubmatch(c.At(i)); parts != nil {
		return strings.Clone(parts[1])
	}
	return ""
}

// parseAnswer is parseBoolean, with yes and no.
func parseAnswer(text string) (float64, bool) {
	switch {
	case strings.EqualFold(text, "yes"):
		return 1, true
	case strings.EqualFold(text, "no"):
		return 0, true
	}
	return parseBoolean(text)
}
