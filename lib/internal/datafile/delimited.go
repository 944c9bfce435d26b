package datafile

import (
	"errors"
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
	t.notation = &notation{told: t.request.DecimalMark, doubtsPoints: l.separator == ';'}
	b.notation = t.notation
	needed := l.width // cells up to the last that is not padding
	for i := len(padding) - 1; i >= 0 && padding[i] == needed-1; i-- {
		needed--
	}
	var cells []string
	var lastLine int
	var lastName string
	err = lines.each(func(row line) (err error) {
		if strings.HasPrefix(row.text, commentMark) {
			// Text may well start with #, and numbers do not.
			switch shaped, alike := l.couldBeRow(row); {
			case alike && t.request.Raw:
			case alike, shaped && t.request.Raw:
				return fmt.Errorf("%s could be a comment or a row; delete it, or put its first cell in double quotes", quote(row.text))
			default:
				return nil
			}
		} else if row.number < l.body[0].line {
			return nil
		}
		// In a table of one column, "" is how a gap is told from an empty line.
		if cells, err = l.record(cells[:0], row.text, lines); err != nil || allEmpty(cells) && (l.width > 1 || !t.request.Raw) {
			return err
		}
		if t.request.Raw && l.header != nil && l.width > 1 && slices.Equal(cells, l.header.cells) {
			return errors.New("the header is repeated here; delete it")
		}
		if t.request.SkipUnlabeled && every(cells, func(cell string) bool { return cell == "" || cell == "-" }) {
			t.Unlabeled++ // a row of dashes, such as that of the units of columns without any
			return nil
		}
		if len(cells) < needed || !allEmpty(cells[needed:]) {
			return l.wrongWidth(row, len(cells), needed)
		}
		if err := l.confirmUnique(cells); err != nil {
			return err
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
	case t.endsInSummary(lastName, lastLine):
		return atLine(lastLine, fmt.Errorf("the row %s sums up the others, and is not an example; delete it", quote(lastName)))
	case l.promised > 0 && l.promised != t.earlier+t.rows+t.Unlabeled:
		return fmt.Errorf("the first line promises %d rows, but the file has %d", l.promised, t.earlier+t.rows+t.Unlabeled)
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

// endsInSummary reports whether the last row is called a total or a mean, and holds one.
func (t *Table) endsInSummary(name string, line int) bool {
	if t.rows < 3 || t.earlier > 0 || t.lines[t.rows-1] != line || !summaryWord.MatchString(name) {
		return false
	}
	x := t.X
	if x == nil {
		x = make([][]float64, t.rows)
		for i := range x {
			for _, c := range t.Cells {
				v, _ := parseNumber(strings.Replace(c.At(i), ",", ".", 1)) // anything else adds nothing
				x[i] = append(x[i], v)
			}
		}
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
