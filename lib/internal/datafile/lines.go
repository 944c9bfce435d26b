package datafile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

type line struct {
	number int // from 1
	text   string
}

// A lineReader returns the lines of a text that are not blank, and can look ahead.
type lineReader struct {
	scanner *bufio.Scanner // nil if there are only the lines ahead
	skip    int
	scanned int
	blank   int // lines passed over since the last that was not
	ahead   []line
}

func decodeText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func newLineReader(r io.Reader, skip int) *lineReader {
	scanner := bufio.NewScanner(decodeText(r))
	scanner.Buffer(make([]byte, bufferSize), maxLineBytes)
	searched := 0 // so that a long line, which arrives in pieces, is searched once
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := searched + lineEnd(data[searched:])
		switch {
		case len(data) == 0:
			return 0, nil, nil
		case end >= len(data)-1 && !atEOF: // a last \r may be half of \r\n
			searched = end
			return 0, nil, nil
		}
		searched = 0
		if bytes.HasPrefix(data[end:], []byte("\r\n")) {
			return end + 2, data[:end], nil
		}
		return min(end+1, len(data)), data[:end], nil
	})
	return &lineReader{scanner: scanner, skip: skip}
}

// lineEnd returns the index of the first \n or \r, or len(data).
func lineEnd(data []byte) int {
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		end = len(data)
	}
	if cr := bytes.IndexByte(data[:end], '\r'); cr >= 0 {
		return cr
	}
	return end
}

// scan reads a line from the text itself.
func (r *lineReader) scan() (line, bool) {
	// After a failed read the scanner still offers the part of a line that it holds.
	for r.scanner != nil && r.blank <= maxRows && r.scanner.Scan() && r.scanner.Err() == nil {
		r.scanned++
		if r.scanned > r.skip && len(bytes.TrimSpace(r.scanner.Bytes())) > 0 {
			r.blank = 0
			return line{r.scanned, r.scanner.Text()}, true
		}
		r.blank++
	}
	return line{}, false
}

// next returns the next line, or false at the end or after an error.
func (r *lineReader) next() (line, bool) {
	if len(r.ahead) == 0 {
		return r.scan()
	}
	l := r.ahead[0]
	r.ahead = r.ahead[1:]
	return l, true
}

// unread gives back lines that next returned.
func (r *lineReader) unread(lines []line) { r.ahead = append(lines, r.ahead...) }

// lookAhead reads one more line into r.ahead.
func (r *lineReader) lookAhead() (line, bool) {
	l, ok := r.scan()
	if ok {
		r.ahead = append(r.ahead, l)
	}
	return l, ok
}

// sample returns the first lines without consuming them. If they may be prose,
// it counts only those that end outside quotes.
func (r *lineReader) sample(prose bool) ([]line, error) {
	count, size, quotes := 0, 0, 0
	for (count < 100 && (size < 1<<17 || count < 12) || quotes%2 == 1) && len(r.ahead) <= maxQuotedLines && (!prose || size < maxLineBytes) {
		l, ok := r.lookAhead()
		if !ok {
			break
		}
		if size += len(l.text); prose {
			quotes += strings.Count(l.text, `"`)
		}
		count += 1 - quotes%2
	}
	return r.ahead, r.err()
}

// each calls visit with the remaining lines, and adds the line to its error.
func (r *lineReader) each(visit func(line) error) error {
	for {
		l, ok := r.next()
		if !ok {
			return r.err()
		}
		if err := visit(l); isPlaced(err) {
			return err
		} else if err != nil {
			return atLine(l.number, err)
		}
	}
}

func (r *lineReader) err() error {
	err := r.scanner.Err()
	switch {
	case r.blank > maxRows:
		err = fmt.Errorf("the empty lines exceed the limit of %d", maxRows)
	case err == nil:
		return nil
	case errors.Is(err, bufio.ErrTooLong):
		err = fmt.Errorf("the line exceeds the limit of %d MiB", maxLineBytes>>20)
	}
	return atLine(r.scanned+1, err)
}

// cutWord splits text at its first run of spaces and tabs.
func cutWord(text string) (word, rest string) {
	end := 0
	for end < len(text) && text[end] != ' ' && text[end] != '\t' {
		end++
	}
	return text[:end], strings.TrimSpace(text[end:])
}
