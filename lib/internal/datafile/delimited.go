package datafile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats/scalar"
)

// readDelimited reads CSV, TSV and tables set out with spaces.
func (t *Table) readDelimited(lines *lineReader, sample []line) error {
	l, err := findLayout(sample, t.request)
	if err != nil {
		return err
	}
	h, padding, err := l.fields()
	if err != nil {
		return err
	}
	t.givenNames = l.classes
	var words *ocrWords
	if isOCR(l) {
		words = t.describeOCR(&h)
	}
	b, err := t.newBuilder(h)
	if err != nil {
		return err
	}
	b.notation = &notation{told: t.request.DecimalMark, doubtsPoints: l.separator == ';'}
	needed := l.width // cells up to the last that is not padding
	for i := len(padding) - 1; i >= 0 && padding[i] == needed-1; i-- {
		needed--
	}
	var cells []string
	var lastLine int
	var lastName string
	err = lines.each(func(row line) (err error) {
		if strings.HasPrefix(row.text, commentMark) {
			if _, alike := l.couldBeRow(row); alike {
				return fmt.Errorf("%s could be a comment or a row; delete it, or put its first cell in double quotes", quote(row.text))
			}
			return nil
		}
		if row.number < l.body[0].line {
			return nil
		}
		if cells, err = l.record(cells[:0], row.text, lines); err != nil || allEmpty(cells) {
			return err
		}
		if len(cells) < needed || !allEmpty(cells[needed:]) {
			return l.wrongWidth(row, len(cells), needed)
		}
		for _, j := range padding {
			if j < needed && cells[j] != "" {
				return fmt.Errorf("column %d holds %s, but has no name and is empty in the first rows", j+1, quote(cells[j]))
			}
		}
		if words != nil {
			if err := words.follow(cells); err != nil {
				return err
			}
		}
		lastLine, lastName = row.number, cells[0]
		return b.addLine(row.number, cells[:needed])
	})
	switch {
	case err != nil:
		return err
	case words != nil && words.position > 0:
		return atLine(lines.scanned, errWordCutShort)
	case isSummary(lastName, t.X):
		return atLine(lastLine, fmt.Errorf("the row %s sums up the others, and is not an example; delete it", quote(lastName)))
	case l.promised > 0 && l.promised != len(t.X):
		return fmt.Errorf("the first line promises %d rows, but the file has %d", l.promised, len(t.X))
	}
	return b.finish()
}

func (l layout) wrongWidth(row line, got, want int) error {
	err := fmt.Errorf("the table has %d columns separated by %q, but this row has %d: %s", want, l.separator, got, quote(row.text))
	if plain, _ := (dialect{l.separator, neverQuotes}).split(nil, row.text); len(plain) == want {
		return fmt.Errorf("%w; %s", err, ifPlainQuotes)
	}
	return err
}

var summaryWord = regexp.MustCompile(`(?i)^((grand )?totals?|sum|summe|gesamt|average|mean):?$`)

// isSummary reports whether the last row of x is called a total or a mean, and holds one.
func isSummary(name string, x [][]float64) bool {
	if len(x) < 3 || !summaryWord.MatchString(name) {
		return false
	}
	rows, last := x[:len(x)-1], x[len(x)-1]
	for j, v := range last {
		sum := 0.0
		for _, row := range rows {
			sum += row[j]
		}
		const shown = 0.005 // a spreadsheet saves only the digits that it shows
		if v != 0 && (scalar.EqualWithinRel(v, sum, shown) || scalar.EqualWithinRel(v, sum/float64(len(rows)), shown)) {
			return true
		}
	}
	return false
}

func allEmpty(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" })
}

// takeSizes removes the line with which scikit-learn starts its own files: the
// numbers of rows and of features, and then the names of the classes.
func (l *layout) takeSizes() bool {
	first := l.body[0]
	if l.header != nil || len(l.body) < 2 || len(first.cells) < 4 || first.numbers != 2 || l.body[1].numbers != l.width {
		return false
	}
	rows, ok := wholeNumber(first.cells[0])
	if features, _ := wholeNumber(first.cells[1]); !ok || rows < 1 || features != l.width-1 {
		return false
	}
	l.body, l.promised = l.body[1:], rows
	l.classes = slices.DeleteFunc(first.cells[2:], func(name string) bool { return name == "" })
	return true
}
