package datafile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A record is a line of a delimited file, in cells.
type record struct {
	line    int
	cells   []string
	filled  int // cells that are not empty
	numbers int
	comment bool
	err     error // why it could not be split
}

// A layout is what the first lines of a delimited file show about the rest.
type layout struct {
	dialect
	header *record  // nil if there is none
	body   []record // the first rows
	width  int      // cells in a row
	unique []int    // columns of a header with numbers, whose names no row may have

	promised int      // rows, if a first line gives their number
	classes  []string // if that line names them
}

// commentMark starts a comment, or a header as numpy writes it. A bare # could start a cell.
const commentMark = "# "

func splitSample(sample []line, d dialect) []record {
	var records []record
	lines := &lineReader{ahead: sample}
	for l, ok := lines.next(); ok; l, ok = lines.next() {
		text, comment := strings.CutPrefix(l.text, commentMark)
		cells, err := d.record(nil, text, lines)
		r := record{line: l.number, cells: cells, comment: comment, err: err}
		for _, cell := range cells {
			if cell != "" {
				r.filled++
			}
			if looksNumeric(cell) {
				r.numbers++
			}
		}
		if err != nil && !comment { // taken for data, whose reading reports the error
			r.filled, r.numbers = 1, 1
		}
		if r.filled > 0 {
			records = append(records, r)
		}
	}
	return records
}

// commonWidth returns the most frequent number of cells, and its frequency. Unless
// the table may be prose, it counts only rows with numbers, if there are any, and the line above them.
func commonWidth(records []record, prose bool) (width, count int) {
	numeric := !prose && slices.ContainsFunc(records, func(r record) bool { return r.numbers > 0 })
	counts := map[int]int{}
	for i, r := range records {
		if numeric && r.numbers == 0 && (i+1 == len(records) || records[i+1].numbers == 0) {
			continue
		}
		n := len(r.cells)
		if counts[n]++; counts[n] > count || counts[n] == count && n > width {
			width, count = n, counts[n]
		}
	}
	return width, count
}

// findSeparator returns the separator that finds the most numbers in rows of one width.
func findSeparator(sample []line, quotes quoting) rune {
	best, bestScore := ',', -1
	for _, separator := range "\t;,| " {
		if !slices.ContainsFunc(sample, func(l line) bool { return strings.ContainsRune(l.text, separator) }) {
			continue
		}
		records := splitSample(sample, dialect{separator, quotes})
		width, count := commonWidth(records, false)
		score := count
		for _, r := range records {
			if len(r.cells) == width {
				score += r.numbers
			}
		}
		if width > 1 && score > bestScore {
			best, bestScore = separator, score
		}
	}
	return best
}

// noSeparator is in no text, so a line is one cell.
const noSeparator = '\x1f'

// findProseSeparator is findSeparator for a table whose cells may hold any of
// the marks, and numbers between them. It returns the one that gives the most
// rows one width, and only among equals counts the numbers.
func findProseSeparator(sample []line, r Request) rune {
	if len(r.Features) == 1 && slices.ContainsFunc(splitSample(sample[:min(len(sample), 2)], dialect{noSeparator, r.quoting()}), func(top record) bool {
		return top.holdsAll(r.Features)
	}) {
		return noSeparator
	}
	best, bestShare, bestNumbers := ',', 0.0, 0
	for _, separator := range "\t;,| " {
		records := splitSample(sample, dialect{separator, r.quoting()})
		width, _ := commonWidth(slices.DeleteFunc(slices.Clone(records), func(r record) bool { return len(r.cells) < 2 }), true)
		count, numbers := 0, 0
		for _, r := range records {
			if len(r.cells) == width {
				count, numbers = count+1, numbers+r.numbers
			}
		}
		share := float64(count) / float64(len(records))
		if separator == ' ' && 2*numbers < count*width && bestShare >= 0.5 {
			continue // words have spaces between them anyway
		}
		if width > 1 && (share > bestShare || share == bestShare && numbers > bestNumbers) {
			best, bestShare, bestNumbers = separator, share, numbers
		}
	}
	return best
}

func findLayout(sample []line, r Request) (layout, error) {
	l := layout{dialect: dialect{r.Separator, r.quoting()}}
	if hint, ok := strings.CutPrefix(strings.Trim(sample[0].text, `" `), "sep="); ok && utf8.RuneCountInString(hint) == 1 {
		sample = sample[1:] // a line for Excel
		if l.separator == 0 {
			l.separator, _ = utf8.DecodeRuneInString(hint)
		}
	}
	switch {
	case l.separator != 0:
	case r.Raw:
		l.separator = findProseSeparator(sample, r)
	default:
		l.separator = findSeparator(sample, l.quotes)
	}
	records := splitSample(sample, l.dialect)
	if len(records) == 0 {
		return l, errNoRows
	}
	l.width, _ = commonWidth(records, r.Raw)
	start := slices.IndexFunc(records, func(top record) bool { return r.Raw && !isNumbering(r.Features) && top.holdsMost(r.Features) })
	named := start >= 0 && (r.Header == nil || *r.Header)
	switch start = max(start, 0); {
	case named:
		l.header, start = &records[start], start+1
	case r.Header == nil:
		l.header, start = findHeader(records, l.width)
	case *r.Header:
		if start = slices.IndexFunc(records, func(r record) bool { return len(r.cells) >= l.width-1 }); start >= 0 {
			l.header = &records[start]
		}
		start++
	default:
		start = 0
	}
	l.body = slices.DeleteFunc(slices.Clone(records[start:]), func(r record) bool { return r.comment })
	if len(l.body) == 0 {
		return l, errNoRows
	}
	if first := l.body[0]; first.err != nil {
		return l, atLine(first.line, first.err)
	}
	if named || l.takeSizes() || r.Header != nil {
		return l, nil
	}
	err := l.confirmHeader(records[:start], r)
	return l, err
}

// couldBeRow reports whether a comment is shaped like a row whose first cell
// starts with #, and whether its other cells are like those of the rows, too.
func (l layout) couldBeRow(comment line) (shaped, alike bool) {
	row := l.body[0]
	if l.header != nil && comment.number <= l.header.line || looksNumeric(row.cells[0]) {
		return false, false
	}
	cells, _ := dialect{l.separator, max(l.quotes, closedQuotes)}.split(nil, comment.text)
	if len(cells) != len(row.cells) {
		return false, false
	}
	alike = len(cells) == 1 || row.numbers > 0 && slices.EqualFunc(cells, row.cells, func(a, b string) bool { return looksNumeric(a) == looksNumeric(b) })
	for j := 1; j < len(cells) && !alike; j++ {
		alike = slices.Contains(below(l.body, j), cells[j])
	}
	return true, alike
}

// fields describes the columns. It sets aside those that are only a
// spreadsheet's padding, which it returns too, and the row names that pandas
// and R write in an unnamed first column.
func (l layout) fields() (h header, padding []int, err error) {
	h = header{fields: make([]field, l.width), named: l.header != nil}
	if h.named {
		names := l.header.cells
		for len(names) > l.width && names[len(names)-1] == "" {
			names = names[:len(names)-1]
		}
		if len(names) > l.width || !l.emptyFrom(len(names)) {
			return h, nil, atLine(l.header.line, fmt.Errorf("the header has %d names, but the rows have %d cells", len(names), l.width))
		}
		for j, name := range names {
			if h.fields[j].name, err = cleanName(name); err != nil {
				return h, nil, atLine(l.header.line, err)
			}
		}
	}
	for j := range h.fields {
		switch f := &h.fields[j]; {
		case f.name != "":
		case l.all(j, func(cell string) bool { return cell == "" }):
			f.role, padding = ignored, append(padding, j)
		case h.named && j == 0 && l.all(j, isRowName):
			f.role = ignored
		default:
			f.name = strconv.Itoa(j + 1)
		}
	}
	return h, padding, nil
}

func isRowName(cell string) bool {
	_, whole := wholeNumber(cell)
	return whole || !looksNumeric(cell)
}

// all reports whether every sampled cell of column j passes the test.
func (l layout) all(j int, test func(string) bool) bool {
	return !slices.ContainsFunc(l.body, func(r record) bool { return j < len(r.cells) && !test(r.cells[j]) })
}

func (l layout) emptyFrom(first int) bool {
	for j := first; j < l.width; j++ {
		if !l.all(j, func(cell string) bool { return cell == "" }) {
			return false
		}
	}
	return true
}
