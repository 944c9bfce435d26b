package conll

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
)

var universalTags = strings.Fields("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X")

// SetTags puts the tags, numbered by names, where the model's training file had them.
//
// Plain columns that lack that one gain a last column. A model that was trained on
// plain columns writes UPOS in CoNLL-U only if its tags are universal ones, and
// otherwise Tag= in MISC.
func (b *Block) SetTags(c Columns, tags []int, names []string) error {
	l := b.layout
	foreign := func(name string) bool { return !slices.Contains(universalTags, name) }
	if l.universal && c.Width > 0 {
		if c.Label = ""; slices.ContainsFunc(names, foreign) {
			return b.setAttribute("Tag", tags, names)
		}
	}
	column, err := l.labelColumn(c)
	if l.universal && err != nil {
		return err
	}
	if !l.universal && (err != nil || l.isSeen(column, c) || l.width < c.Width && named(l.names, []string{c.Label}) < 0) {
		column = l.width
		for i := range b.lines {
			if ln := &b.lines[i]; ln.cells != nil {
				ln.cells = append(ln.cells, "")
			} else if ln.number == l.header {
				ln.cells = append(slices.Clone(l.names), "tag")
			}
		}
	}
	for t, tag := range tags {
		*b.cell(t, column) = names[tag]
	}
	return nil
}

func (b *Block) setAttribute(key string, values []int, names []string) error {
	column, err := b.layout.column("MISC")
	if err != nil {
		return err
	}
	for t, value := range values {
		cell := b.cell(t, column)
		others := slices.DeleteFunc(strings.Split(*cell, "|"), func(item string) bool { return isMissing(item) || strings.HasPrefix(item, key+"=") })
		*cell = strings.Join(append(others, key+"="+names[value]), "|")
	}
	return nil
}

// SetTree puts a tree in HEAD and, unless relations is nil, its relations in DEPREL.
func (b *Block) SetTree(heads, relations []int, names []string) error {
	column, err := b.layout.column("HEAD")
	if err != nil {
		return err
	}
	for t, head := range heads {
		*b.cell(t, column) = strconv.Itoa(head + 1)
	}
	if relations == nil {
		return nil
	}
	if column, err = b.layout.column("DEPREL"); err != nil {
		return err
	}
	for t, relation := range relations {
		*b.cell(t, column) = names[relation]
	}
	return nil
}

// Write writes the block and the empty line after it. Plain columns keep their
// separator. CoNLL-U is written as its standard asks, however it was read.
func (b *Block) Write(w io.Writer) error {
	l := b.layout
	var out strings.Builder
	for _, ln := range b.lines {
		switch {
		case l.universal && ln.number == l.header:
		case ln.cells == nil:
			out.WriteString(strings.Trim(ln.text, " \t") + "\n")
		case l.universal:
			for i, cell := range ln.cells {
				if cell == "" {
					ln.cells[i] = missing
				}
			}
			out.WriteString(strings.Join(ln.cells, "\t") + "\n")
		case l.quoted:
			cells := csv.NewWriter(&out)
			cells.Comma = l.separator
			if err := cells.WriteAll([][]string{ln.cells}); err != nil {
				return err
			}
		case l.width == 1: // a tab suits any tag
			out.WriteString(strings.Join(ln.cells, "\t") + "\n")
		default:
			out.WriteString(strings.Join(ln.cells, string(l.separator)) + "\n")
		}
	}
	if l.group < 0 && (b.Len() > 0 || !l.universal) { // in CoNLL-U, comments join the next sentence
		out.WriteString("\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
