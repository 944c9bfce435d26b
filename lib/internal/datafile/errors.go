package datafile

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"unicode"
)

func inFile(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == path {
		return err
	}
	return fmt.Errorf("%s: %w", path, err)
}

func atLine(line int, err error) error { return fmt.Errorf("line %d: %w", line, err) }

// Error adds the file's name to err, unless that is nil.
func (t *Table) Error(err error) error {
	if err == nil || t.path == "" {
		return err
	}
	return inFile(t.path, err)
}

// place returns the line of row i, or its number in a binary file.
func (t *Table) place(i int) int {
	if t.binary {
		return t.earlier + i
	}
	return t.lines[i]
}

// RowError places err at row i of the table.
func (t *Table) RowError(i int, err error) error {
	if t.binary {
		return t.Error(fmt.Errorf("row %d: %w", t.earlier+i, err))
	}
	return t.Error(fmt.Errorf("line %d (row %d): %w", t.lines[i], t.earlier+i, err))
}

// valueError places err where a value of a column first occurs.
func (t *Table) valueError(v value, err error) error { return t.Error(t.at(v.place, err)) }

// at adds a line to err, or a row of a binary file.
func (t *Table) at(place int, err error) error {
	switch {
	case place < 0, t.path == "":
		return err
	case t.binary:
		return fmt.Errorf("row %d: %w", place, err)
	}
	return atLine(place, err)
}

// quote makes a file's text short and safe to print.
func quote(text string) string {
	const most = 60
	if len(text) > most {
		return strconv.Quote(strings.ToValidUTF8(text[:most], "")) + "…"
	}
	return strconv.Quote(text)
}

// mention is quote, except that it leaves a plain word as it is.
func mention(name string) string {
	odd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	if name == "" || len(name) > 60 || strings.ContainsFunc(name, odd) {
		return quote(name)
	}
	return name
}

// mentionAll lists names, leaving out the middle of a long list.
func mentionAll(names []string) string {
	var shown []string
	for i, name := range names {
		if i < 8 || i >= len(names)-3 {
			shown = append(shown, mention(name))
		} else if i == 8 {
			shown = append(shown, "…")
		}
	}
	return strings.Join(shown, ", ")
}
