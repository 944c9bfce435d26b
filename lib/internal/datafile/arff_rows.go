package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// checkSparseSize counts the rows of a sparse file before any is expanded,
// since a few bytes of it can stand for megabytes.
func checkSparseSize(lines *lineReader, columns int) error {
	rows, sparse := 0, false
	for i := 0; i < len(lines.ahead) || sparse || rows == 0; i++ {
		if i == len(lines.ahead) {
			if _, ok := lines.lookAhead(); !ok {
				break
			}
		}
		if l := lines.ahead[i]; !isARFFComment(l.text) {
			rows++
			sparse = strings.HasPrefix(strings.TrimSpace(l.text), "{")
			if err := checkSize(rows, columns); err != nil {
				return atLine(l.number, err)
			}
		}
	}
	return nil
}

// arffRows reads the lines that follow @data.
type arffRows struct {
	*builder
	cells    []string
	setOn    []int // the line that last gave a value to each column
	implicit []int // the columns in which an omitted cell is more than a zero feature
}

func newARFFRows(b *builder) *arffRows {
	r := &arffRows{builder: b, setOn: make([]int, len(b.sinks))}
	for j, s := range b.sinks {
		if b.needsEveryCell() || s.role != asFeature || s.nominal != nil && s.nominal[s.values[0]] != 0 {
			r.implicit = append(r.implicit, j)
		}
	}
	return r
}

func (r *arffRows) add(l line) error {
	text := strings.TrimSpace(l.text)
	switch text[0] {
	case '%':
		return nil
	case '{':
		return r.addSparse(l.number, text[1:])
	}
	if err := r.splitAtCommas(text); err != nil && !r.splitAtSpaces(text, "\t") && !r.splitAtSpaces(text, " \t") {
		return err
	}
	return r.addLine(l.number, r.cells)
}

func (r *arffRows) splitAtCommas(text string) (err error) {
	var rest string
	if len(text) < maxColumns && !strings.ContainsAny(text, `'"%{`) {
		r.cells = splitPlain(r.cells[:0], text, ',')
	} else if r.cells, rest, err = splitARFF(r.cells[:0], text, ",{"); err != nil {
		return err
	}
	if err := checkRowEnd(rest); err != nil {
		return err
	}
	if n := len(r.sinks); len(r.cells) == n+1 && r.cells[n] == "" {
		r.cells = r.cells[:n]
	}
	if len(r.cells) != len(r.sinks) {
		return fmt.Errorf("the row has %d values, but the header declares %d attributes", len(r.cells), len(r.sinks))
	}
	return nil
}

// splitAtSpaces reports whether the row has a value for each attribute if spaces
// part them as commas do, which is how Weka reads it.
func (r *arffRows) splitAtSpaces(text, spaces string) bool {
	for r.cells = r.cells[:0]; text != "" && text[0] != '%' && len(r.cells) <= len(r.sinks); {
		cell, rest, err := cutARFFValue(text, ",{"+spaces)
		if err != nil || cell == "" {
			return false
		}
		r.cells, text = append(r.cells, cell), strings.TrimPrefix(rest, ",")
	}
	return len(r.cells) == len(r.sinks)
}

func (r *arffRows) addSparse(number int, text string) error {
	if r.fold != absent {
		return errors.New("sp.InFolds does not apply to sparse rows")
	}
	set := r.setText
	if r.needsEveryCell() {
		r.cells = slices.Grow(r.cells[:0], len(r.sinks))[:len(r.sinks)]
		set = func(j int, cell string) error { r.cells[j] = cell; return nil }
	} else if err := r.beginRow(number); err != nil {
		return err
	}
	for text = strings.TrimSpace(text); !strings.HasPrefix(text, "}"); {
		if text == "" {
			return errors.New("the sparse row has no closing }")
		}
		index, rest := cutWord(text)
		j, err := strconv.Atoi(index)
		if err != nil || j < 0 || j >= len(r.sinks) {
			return fmt.Errorf("got %s, want the index of an attribute, from 0 to %d", quote(index), len(r.sinks)-1)
		}
		if r.setOn[j] == number {
			return fmt.Errorf("attribute %d occurs twice", j)
		}
		r.setOn[j] = number
		cell, rest, err := cutARFFValue(rest, ",}\t")
		if err != nil {
			return err
		}
		if err := set(j, cell); err != nil {
			return err
		}
		text = strings.TrimSpace(strings.TrimPrefix(rest, ","))
	}
	for _, j := range r.implicit {
		if r.setOn[j] == number {
			continue
		}
		if err := set(j, r.sinks[j].zero()); err != nil {
			return err
		}
	}
	if err := checkRowEnd(strings.TrimLeft(text[1:], ", \t")); err != nil || !r.needsEveryCell() {
		return err
	}
	return r.addLine(number, r.cells)
}

// zero returns the cell that a sparse row omits.
func (f field) zero() string {
	switch {
	case len(f.values) > 0:
		return f.values[0]
	case f.dates != nil:
		return time.Unix(0, 0).UTC().Format(f.dates.layout)
	}
	return "0"
}

func checkRowEnd(rest string) error {
	switch {
	case rest == "" || rest[0] == '%':
		return nil
	case rest[0] == '{':
		return errors.New("weights on rows are not supported")
	}
	return fmt.Errorf("got %s, want a comma or the end of the row", quote(rest))
}
