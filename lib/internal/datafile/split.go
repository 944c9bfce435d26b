package datafile

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A dialect is how a delimited file writes its cells.
type dialect struct {
	separator rune // ' ' stands for any run of spaces and tabs
	quotes    quoting
}

// split appends the cells of a line, trimmed and unquoted.
//
// Unlike encoding/csv, it allows padding around a quoted cell.
func (d dialect) split(cells []string, text string) ([]string, error) {
	separator := d.separator
	if separator == ' ' {
		text = strings.TrimSpace(text)
	}
	mark, padding := string(separator), " \t"
	if separator == '\t' {
		padding = " "
	}
	if separator < utf8.RuneSelf && len(text) < maxColumns && !strings.Contains(text, `"`) && (separator != ' ' || !strings.Contains(text, "\t")) {
		return splitPlain(cells, text, byte(separator)), nil
	}
	for more := true; more; {
		if len(cells) > maxColumns {
			return nil, fmt.Errorf("the row exceeds the limit of %d columns", maxColumns)
		}
		var quoted, rest, cell string
		isQuoted := false
		if start := strings.TrimLeft(text, padding); d.quotes != neverQuotes && strings.HasPrefix(start, `"`) {
			if quoted, rest, isQuoted = cutQuoted(start); isQuoted {
				text = rest
			} else if d.quotes != closedQuotes {
				return nil, errOpenQuote
			}
		}
		if separator == ' ' {
			cell, text = cutWord(text)
			more = text != ""
		} else {
			cell, text, more = strings.Cut(text, mark)
		}
		if cell = strings.TrimSpace(cell); isQuoted {
			if cell != "" {
				return nil, fmt.Errorf("%s follows a closing quote; %s", quote(cell), ifPlainQuotes)
			}
			cell = strings.TrimSpace(quoted)
		}
		cells = append(cells, cell)
	}
	return cells, nil
}

// splitPlain is split in one pass, for a line without quotes.
func splitPlain(cells []string, text string, separator byte) []string {
	start, padded := 0, false
	for i := 0; i <= len(text); i++ {
		if i < len(text) && text[i] != separator {
			padded = padded || text[i]-'!' > '~'-'!'
			continue
		}
		cell := text[start:i]
		if padded {
			cell = strings.TrimSpace(cell)
		}
		if cell != "" || separator != ' ' {
			cells = append(cells, cell)
		}
		start, padded = i+1, false
	}
	return cells
}
