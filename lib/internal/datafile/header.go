package datafile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// findHeader looks among the lines above the data for the names of the columns,
// and returns where the data starts. A line with numbers is passed over, as a
// title, only if a header follows it: otherwise it may be a damaged row.
func findHeader(records []record, width int) (header *record, start int) {
	full := 0
	for _, r := range records[len(records)/2:] {
		full = max(full, r.filled)
	}
	for i := range records {
		r := &records[i]
		switch {
		case r.isNames() && r.filled >= max(full-1, 1) && len(r.cells) >= width-1 && (!r.comment || len(r.cells) == width):
			header, start = r, i+1
			// A line that lacks a name may yet be a title, unless it is that of the rows.
			if !r.comment && (r.filled >= full || r.cells[0] == "" && r.filled > 1) {
				return header, start
			}
		case r.comment:
		case header == nil && r.isNames() && start == i:
			start = i + 1
		case r.filled >= full && len(r.cells) >= width || r.startsWithNumber():
			return header, start
		}
	}
	return header, start
}

// isNames reports whether the record is words, not values.
func (r record) isNames() bool {
	missing := 0
	for _, cell := range r.cells {
		if cell != "" && isMissing(cell) {
			missing++
		}
	}
	text := strings.Join(r.cells, "")
	garbledNumbers := strings.ContainsFunc(text, unicode.IsDigit) && !strings.ContainsFunc(text, unicode.IsLetter)
	return r.numbers == 0 && 2*missing < r.filled && !garbledNumbers
}

func (r record) startsWithNumber() bool { return r.err != nil || looksNumeric(r.cells[0]) }

// holdsAll reports whether the record has a cell for each of the names.
func (r record) holdsAll(names []string) bool {
	index := indexNames(r.cells)
	return !slices.ContainsFunc(names, func(name string) bool { return index.find(name) == absent })
}

// holdsMost reports whether the record has a cell for more than half of the names.
func (r record) holdsMost(names []string) bool {
	index := indexNames(r.cells)
	return 2*len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return index.find(name) == absent })) > len(names)
}

// A verdict says what a line at the top of a table is.
type verdict uint8

const (
	aRow verdict = iota
	aHeader
	unclear
)

var errUnclearHeader = errors.New("this could be a row or the names of the columns; give sp.Header(true) or sp.Header(false)")

// confirmHeader takes a second look at the top of the table, where a header may
// have numbers in it, and a row may have none.
func (l *layout) confirmHeader(titles []record, r Request) error {
	if l.header != nil {
		switch judgeWords(*l.header, l.body, r) {
		case aHeader:
			return nil
		case unclear:
			return atLine(l.header.line, errUnclearHeader)
		}
		l.header, l.body = nil, slices.Insert(l.body, 0, *l.header)
		return nil
	}
	v := judgeNumbers(l.body[0], l.body[1:], r)
	if v == aHeader {
		l.header, l.body = &l.body[0], l.body[1:]
		for j, cell := range l.header.cells {
			if cell != "" && !looksNumeric(cell) {
				l.unique = append(l.unique, j)
			}
		}
		return nil
	}
	if n := len(titles); n > 0 && titles[n-1].filled > 1 && !titles[n-1].comment {
		last := titles[n-1]
		advice := fmt.Sprintf("if it is only a title, give sp.SkipLines(%d)", last.line)
		if len(last.cells) == l.width && last.cells[0] == "" {
			advice = `if the others are row names, give sp.Header(true) and their numbers, as in sp.SkipColumns("2"); ` + advice
		}
		return atLine(last.line, fmt.Errorf("the header has %d names, but the rows have %d cells; %s", last.filled, l.width, advice))
	}
	if v == unclear || countsColumns(l.body) || namesLabels(l.body) {
		return atLine(l.body[0].line, errUnclearHeader)
	}
	return nil
}

// confirmUnique fails if a row has a word whose absence made a header of the first line.
func (l layout) confirmUnique(cells []string) error {
	for _, j := range l.unique {
		if j < len(cells) && cells[j] == l.header.cells[j] {
			return placed{atLine(l.header.line, errUnclearHeader)}
		}
	}
	return nil
}

// below returns the cells of column j that are not gaps.
func below(rows []record, j int) []string {
	var cells []string
	for _, r := range rows {
		if j < len(r.cells) && !isMissing(r.cells[j]) {
			cells = append(cells, r.cells[j])
		}
	}
	return cells
}

// every reports whether there are cells, and all pass the test.
func every(cells []string, test func(string) bool) bool {
	return len(cells) > 0 && !slices.ContainsFunc(cells, func(cell string) bool { return !test(cell) })
}

// repeats reports whether the cells take few values, as a column of classes does.
func repeats(cells []string) bool {
	return len(cells) > len(slices.Compact(slices.Sorted(slices.Values(cells))))*3/2
}

// judgeWords judges a top line that has no numbers. It is a row if its cells are
// values of their columns, and none of them is a word above numbers.
func judgeWords(top record, rows []record, r Request) verdict {
	if named := r.namedColumns(); top.comment || len(named) > 0 && top.holdsAll(named) {
		return aHeader
	}
	unlike := slices.DeleteFunc(slices.Clone(rows), func(row record) bool { return slices.Equal(row.cells, top.cells) })
	values, others := 0, 0
	for j, cell := range top.cells {
		switch column := below(unlike, j); {
		case isMissing(cell):
		case isBoolean(cell) && every(column, isBoolean), isDate(cell) && every(column, isDate), slices.Contains(column, cell) && repeats(below(rows, j)):
			values++
		case every(column, looksNumeric), every(column, isBoolean), every(column, isDate), slices.Contains(usualLabelNames, strings.ToLower(cell)):
			return aHeader
		default:
			others++
		}
	}
	switch {
	case values == 0:
		return aHeader
	case values > others:
		return aRow
	}
	return unclear
}

// judgeNumbers judges a top line that has numbers, which may be names: years,
// wavelengths. It is a header if two things show it: its words occur nowhere
// below, and its numbers are unlike those below. A strong sign alone leaves it unclear.
func judgeNumbers(top record, rows []record, r Request) verdict {
	if len(rows) == 0 {
		return aRow
	}
	if len(r.Features) > 0 && !isNumbering(r.Features) && top.holdsAll(r.Features) {
		return aHeader
	}
	var numeric []int
	strangers, overNumbers := 0, 0
	for j, cell := range top.cells {
		switch column := below(rows, j); {
		case cell == "" && (j == 0 || len(column) == 0):
		case looksNumeric(cell):
			numeric = append(numeric, j)
		case isMissing(cell), slices.Contains(column, cell), isBoolean(cell) && every(column, isBoolean):
			return aRow
		case every(column, looksNumeric) && !strings.ContainsFunc(cell, unicode.IsDigit):
			overNumbers++
		case repeats(column):
			strangers++
		}
	}
	signs := compareNumbers(top, rows, numeric)
	switch unlike := signs.apart || signs.ordered && (signs.even || len(numeric) >= 6) || signs.whole && len(numeric) >= 3 && len(rows) >= 10; {
	case (strangers > 0 && len(rows) >= 3 || overNumbers > 0) && unlike, overNumbers > 1 && len(rows) > 1:
		return aHeader
	case strangers > 0 && unlike, overNumbers > 0 && len(rows) >= 3, signs.years:
		return unclear
	case signs.apart && signs.rising && len(numeric) >= 2 && len(rows) >= 3:
		return unclear
	}
	return aRow
}

// numberSigns are the ways in which the numbers of a top line look like names.
// None is set unless they are all different.
type numberSigns struct {
	apart   bool // most are far outside the range of their columns
	whole   bool // they are whole, in columns of fractions
	rising  bool // they increase or decrease strictly
	ordered bool // there are three or more, rising, and few other rows are
	even    bool // there are three or more, equally spaced
	years   bool // they are ordered and even, whole and at least 100
}

func compareNumbers(top record, rows []record, columns []int) (s numberSigns) {
	names, ok := top.numbersAt(columns)
	if !ok || len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return s
	}
	low, high := slices.Repeat([]float64{math.Inf(1)}, len(names)), slices.Repeat([]float64{math.Inf(-1)}, len(names))
	complete, rising, fractions := 0, 0, 0
	for _, r := range rows {
		values, ok := r.numbersAt(columns)
		if !ok {
			continue
		}
		complete++
		if isMonotone(values) {
			rising++
		}
		for k, v := range values {
			low[k], high[k] = min(low[k], v), max(high[k], v)
			if isFraction(v) {
				fractions++
			}
		}
	}
	if complete < 2 {
		return s
	}
	far := 0
	for k, v := range names {
		// The fewer the rows, the less their range says.
		if reach := (high[k] - low[k]) * (1 + 16/float64(complete)); reach > 0 && (v < low[k]-reach || v > high[k]+reach) {
			far++
		}
	}
	whole := !slices.ContainsFunc(names, isFraction)
	s.apart, s.whole, s.rising = 4*far > 3*len(names), whole && 20*fractions >= 19*complete*len(names), isMonotone(names)
	s.ordered, s.even = s.rising && len(names) >= 3 && 2*rising < complete, len(names) >= 3
	for k := 2; k < len(names); k++ {
		s.even = s.even && math.Abs(names[k]-2*names[k-1]+names[k-2]) <= 1e-9*math.Abs(names[k])
	}
	s.years = s.ordered && s.even && whole && slices.Min(names) >= 100
	return s
}

func (r record) numbersAt(columns []int) (values []float64, ok bool) {
	for _, j := range columns {
		if j >= len(r.cells) {
			return nil, false
		}
		v, err := parseNumber(strings.Replace(r.cells[j], ",", ".", 1))
		if err != nil {
			return nil, false
		}
		values = append(values, v)
	}
	return values, len(values) > 0
}

func isFraction(v float64) bool { return v != math.Trunc(v) }

func isMonotone(values []float64) bool {
	for k := 2; k < len(values); k++ {
		if (values[k]-values[k-1])*(values[1]-values[0]) <= 0 {
			return false
		}
	}
	return true
}

// isNumbering reports whether names are what a file without names gets: small whole numbers.
func isNumbering(names []string) bool {
	return every(names, func(name string) bool { k, ok := wholeNumber(name); return ok && k >= 0 && k <= 2*len(names)+8 })
}

// namesLabels reports whether the first row alone has a word such as "class".
func namesLabels(body []record) bool {
	return slices.ContainsFunc(body[0].cells, func(cell string) bool {
		return slices.Contains(usualLabelNames, strings.ToLower(cell)) &&
			!slices.ContainsFunc(body[1:], func(r record) bool { return slices.Contains(r.cells, cell) })
	})
}

// countsColumns reports whether the first row is 0, 1, 2…, which is how pandas
// writes columns without names, in a table where that would be an odd row.
func countsColumns(body []record) bool {
	cells := body[0].cells
	if cells[0] == "" {
		cells = cells[1:]
	}
	run := 0
	for run < len(cells) && cells[run] == strconv.Itoa(run) {
		run++
	}
	if run < 2 || run < body[0].numbers || len(body) < 2 {
		return false
	}
	return run >= 5 || !slices.ContainsFunc(body[1:], func(r record) bool {
		return !slices.ContainsFunc(r.cells, func(cell string) bool { return looksNumeric(cell) && strings.ContainsAny(cell, ".,") })
	})
}
