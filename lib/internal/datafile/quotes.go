package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A quoting says what a double quote at the start of a cell means.
type quoting uint8

const (
	guessQuotes  quoting = iota // it encloses the cell, unless whole rows would vanish into it
	alwaysQuotes                // it encloses the cell
	closedQuotes                // it encloses the cell if the line closes it
	neverQuotes                 // it is a character like any other
)

func (r Request) quoting() quoting {
	switch {
	case r.Quoted == nil:
		return guessQuotes
	case *r.Quoted:
		return alwaysQuotes
	}
	return neverQuotes
}

const ifPlainQuotes = "if quotes are ordinary characters in this file, give sp.Quoted(false)"

var errOpenQuote = errors.New("a quote is not closed; " + ifPlainQuotes)

// maxQuotedLines bounds the search for the end of a cell with line breaks in it.
const maxQuotedLines = 10000

// record is split for a record that may go on in the next lines.
func (d dialect) record(cells []string, text string, lines *lineReader) ([]string, error) {
	record, err := d.split(cells, text)
	if !errors.Is(err, errOpenQuote) {
		return record, err
	}
	joined := []byte(text)
	var taken []line
	for errors.Is(err, errOpenQuote) && len(taken) < maxQuotedLines && len(joined) < maxLineBytes {
		l, ok := lines.next()
		if !ok {
			break
		}
		taken, joined = append(taken, l), append(append(joined, '\n'), l.text...)
		if strings.Count(l.text, `"`)%2 == 1 {
			record, err = d.split(cells, string(joined))
		}
	}
	if d.quotes == alwaysQuotes {
		return record, err
	}
	first, last, alike := d.splitApart(text, taken)
	switch lone := slices.Contains(first, `"`); {
	case len(first) < 2 || 2*alike < len(taken):
	case lone && (err != nil || len(record) == len(first) && slices.Contains(last, `"`)):
		lines.unread(taken)
		return append(cells, first...), nil
	case err != nil || len(record) != len(first) || len(last) != len(first):
	case d.separator == '\t' || shareNumericColumn(first, last) || alike == len(taken) && alike >= 3:
		return nil, fmt.Errorf("the quote here is closed on line %d, which makes one cell of what could be %d rows; give sp.Quoted(true) if it is one cell, or sp.Quoted(false)",
			taken[len(taken)-1].number, len(taken)+1)
	}
	return record, err
}

// splitApart reads the lines of a record as if each were a row. It returns the
// first and the last, and how many of the others are as wide as the first.
func (d dialect) splitApart(text string, others []line) (first, last []string, alike int) {
	d.quotes = closedQuotes
	first, _ = d.split(nil, text) // a line that cannot be split has no cells, and is no row
	for _, l := range others {
		if last, _ = d.split(last[:0], l.text); len(last) == len(first) {
			alike++
		}
	}
	return first, last, alike
}

func shareNumericColumn(a, b []string) bool {
	for j := range a {
		if looksNumeric(a[j]) && looksNumeric(b[j]) {
			return true
		}
	}
	return false
}

// cutQuoted takes a quoted cell, in which "" stands for ", from the start of text.
func cutQuoted(text string) (cell, rest string, closed bool) {
	for end := 1; ; end++ {
		next := strings.IndexByte(text[end:], '"')
		if next < 0 {
			return "", "", false
		}
		end += next + 1
		if !strings.HasPrefix(text[end:], `"`) {
			return strings.ReplaceAll(text[1:end-1], `""`, `"`), text[end:], true
		}
	}
}
