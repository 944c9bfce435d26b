package table

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/structpred/structpred/lib/internal/datafile"
)

// Choices are what the caller says about the columns of a file.
type Choices struct {
	Given []Field // only their names and kinds count; a later one wins
	Infer bool    // the kinds of the others; if not, they must be numbers without gaps
	Order datafile.DateOrder
}

// Infer makes a table from the cells of a file, and frees them.
func Infer(file *datafile.Table, choices Choices) (*Table, error) {
	given, err := choices.locate(file)
	if err != nil {
		return nil, err
	}
	t := &Table{Columns: make([]Column, len(file.Cells))}
	for j, cells := range file.Cells {
		kind, ok := given[j]
		if ok && kind == Number || !ok && choices.Infer {
			findUnit(cells)
		}
		switch {
		case ok:
		case choices.Infer:
			kind, err = inferKind(cells, j == 0 && len(file.Cells) > 1)
		default:
			err = requireNumbers(cells)
		}
		if err != nil {
			return nil, err
		}
		if t.Columns[j], err = convert(cells, Field{Name: cells.Name, Kind: kind, Unit: cells.Unit, Order: choices.Order, Gaps: cells.Gaps}); err != nil {
			return nil, err
		}
		cells.Release()
	}
	if !slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Kind.IsFeature() }) {
		return nil, file.Error(errors.New("no column is left for the features, since each is empty or seems to identify its rows; say what they are with sp.TextColumns, sp.CategoryColumns or sp.NumberColumns"))
	}
	return t, file.SettleNumbers()
}

// locate returns the given kinds by column. It also checks that each column has a name of its own.
func (c Choices) locate(file *datafile.Table) (map[int]Kind, error) {
	var names []string
	for _, f := range c.Given {
		names = append(names, f.Name)
	}
	for _, cells := range file.Cells {
		names = append(names, cells.Name)
	}
	places, err := file.Find(names)
	if err != nil {
		return nil, err
	}
	given := map[int]Kind{}
	for k, f := range c.Given {
		switch {
		case places[k] >= 0:
			given[places[k]] = f.Kind
		case slices.ContainsFunc(file.ColumnNames(), func(name string) bool { return strings.EqualFold(name, f.Name) }):
			return nil, file.Error(fmt.Errorf("column %q cannot be read as %v, since it holds the labels or is skipped; sp.LabelColumns says where the labels are", f.Name, f.Kind))
		default:
			return nil, file.Lacks([]string{f.Name})
		}
	}
	return given, nil
}

func requireNumbers(cells *datafile.Cells) error {
	for i := range cells.Len() {
		if form := cells.Form(i); form != datafile.Number && form != datafile.Boolean {
			return cells.Errorf(i, "which is not a number; sp.AutoColumns() takes gaps, categories and dates as they come")
		}
	}
	return nil
}

// findUnit sets the unit of a column in which one of the first cells has one,
// if that makes numbers of most of them.
func findUnit(cells *datafile.Cells) {
	for i := 0; i < min(cells.Len(), 100) && cells.Unit == ""; i++ {
		cells.Unit = cells.UnitAt(i)
	}
	if cells.Unit == "" {
		return
	}
	if count := cells.Census(); count[datafile.Number] <= count[datafile.Word] {
		cells.Unit = ""
	}
}

// fewValues is as many as a column can have and still plainly be a category.
const fewValues = 32

// inferKind looks only at the cells and the name of one column, never at the labels.
func inferKind(cells *datafile.Cells, first bool) (Kind, error) {
	if slices.ContainsFunc(cells.Declared, func(value string) bool { return value != "0" && value != "1" }) {
		return Category, nil
	}
	count := cells.Census()
	switch filled := cells.Len() - count[datafile.Gap] - count[datafile.Excuse]; {
	case count[datafile.Gap] == cells.Len():
		return Empty, nil
	case filled == 0:
		return Category, nil
	case count[datafile.Number] == filled:
		return numbersKind(cells, first), nil
	case count[datafile.Boolean] == filled:
		return Boolean, nil
	case count[datafile.Date] == filled:
		return Date, nil
	case 2*count[datafile.Number] > filled:
		return kindDespiteStrays(cells, datafile.Number, "numbers")
	case 2*count[datafile.Date] > filled:
		return kindDespiteStrays(cells, datafile.Date, "dates")
	}
	return wordsKind(cells), nil
}

// A tally describes some of the cells of a column.
type tally struct{ cells, distinct int }

func tallyOf(cells *datafile.Cells, counts func(datafile.Form) bool) (t tally) {
	seen := map[string]struct{}{}
	for i := range cells.Len() {
		if counts(cells.Form(i)) {
			seen[cells.At(i)] = struct{}{}
			t.cells++
		}
	}
	t.distinct = len(seen)
	return t
}

func isFilled(form datafile.Form) bool { return form != datafile.Gap }

// plainCategory reports whether a few values recur.
func (t tally) plainCategory() bool { return t.distinct <= fewValues && 2*t.distinct <= t.cells }

// unique reports whether there are enough cells to see that hardly any recurs.
func (t tally) unique() bool { return t.cells >= 20 && 10*t.distinct >= 9*t.cells }

// kindDespiteStrays judges a column in which most cells have one form. A few
// others are more likely slips or marks than proof that it holds categories.
func kindDespiteStrays(cells *datafile.Cells, usual datafile.Form, plural string) (Kind, error) {
	isStray := func(form datafile.Form) bool { return form != usual && form != datafile.Gap && form != datafile.Excuse }
	all, strays := tallyOf(cells, isFilled), tallyOf(cells, isStray)
	often := strays.cells > 2*strays.distinct // as 3+ is among 0, 1 and 2
	if all.plainCategory() && often || namesIdentifier(cells.Name) || 10*strays.cells > all.cells && strays.distinct > 3 {
		return wordsKind(cells), nil
	}
	i := 0
	for !isStray(cells.Form(i)) {
		i++
	}
	return 0, cells.Errorf(i, "but %d of its %d values are %s; correct it, give it to sp.MissingValues if it marks a gap, or give sp.CategoryColumns(%q)",
		all.cells-strays.cells, all.cells, plural, cells.Name)
}

var (
	identifierName = regexp.MustCompile(`(?i)(^|[^\pL])(id|uuid|guid)$|^id[^\pL]|^(index|idx|key|row|rowid|#|no\.?|nr\.?|unnamed: \d+)$|` +
		`^(sample|record|row|case|patient|subject|serial|order|invoice|account|customer|phone)[ _.]?(id|number|num|no\.?|nr\.?)$`)
	camelIdentifier = regexp.MustCompile(`\p{Ll}(Id|ID)$`)
)

func namesIdentifier(name string) bool {
	return identifierName.MatchString(name) || camelIdentifier.MatchString(name)
}

// numbersKind tells measurements from numbers that only name things: those under
// a name such as "id", those with leading zeros, and a first column that counts the rows.
func numbersKind(cells *datafile.Cells, first bool) Kind {
	padded, counts := false, first && cells.Len() >= 20
	start := 0
	if cells.At(0) == "1" {
		start = 1
	}
	for i := range cells.Len() {
		text := cells.At(i)
		if form := cells.Form(i); form == datafile.Number && strings.Trim(strings.TrimSuffix(text, ".0"), "0123456789") != "" {
			return Number
		}
		padded = padded || len(text) > 1 && text[0] == '0' && text[1] != '.'
		counts = counts && text == strconv.Itoa(start+i)
	}
	switch {
	case counts:
		return Identifier
	case padded, namesIdentifier(cells.Name):
		return wordsKind(cells)
	}
	return Number
}

// wordsKind tells categories, which recur, from identifiers and text, which do not.
func wordsKind(cells *datafile.Cells) Kind {
	t := tallyOf(cells, isFilled)
	if t.plainCategory() {
		return Category
	}
	words, sampled := 0, 0
	for i := 0; i < cells.Len(); i += 1 + t.cells/1000 {
		if isFilled(cells.Form(i)) {
			words, sampled = words+countWords(cells.At(i)), sampled+1
		}
	}
	switch mean := float64(words) / float64(cmp.Or(sampled, 1)); {
	case namesIdentifier(cells.Name):
		return Identifier
	case mean >= 2.5 && 2*t.distinct > t.cells, mean >= 5:
		return Text
	case t.unique():
		return Identifier
	}
	return Category
}

// countWords takes two characters for a word in scripts that have no spaces.
func countWords(text string) int {
	unspaced := 0
	for _, r := range text {
		if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar) {
			unspaced++
		}
	}
	return max(len(strings.Fields(text)), unspaced/2)
}
