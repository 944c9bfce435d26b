// Package conll reads and writes files with a word on each line and an empty line
// after each sentence: CoNLL-U, and plain columns as in the CoNLL shared tasks.
//
// [Each] streams a file's sentences with all that was on their lines, so that one
// can be written back with only its predicted columns changed. [ReadTagged] and
// [ReadTrees] keep just the words and labels.
//
// Errors give the file and line. They are written for the users of package sp, and
// name its options.
package conll

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/structpred/structpred/lib/internal/datafile"
)

// MaxWords is the longest sentence that is read.
const MaxWords = 100_000

// sampleLines is the number of lines that decide the layout.
const sampleLines = 500

// Options hold what the caller knows about how a file is written. All may be zero.
// Columns are given by name, or by number from 1.
type Options struct {
	Word, Group string
	Separator   rune
	Header      *bool
	SkipLines   int
}

type line struct {
	number int
	text   string
	cells  []string // nil for a comment
}

// A Block is the lines of one sentence. It has no words if they are only comments.
type Block struct {
	layout *layout
	lines  []line
	words  []int // the lines that are words
}

// Len returns the number of words.
func (b *Block) Len() int { return len(b.words) }

func (b *Block) cell(t, column int) *string { return &b.lines[b.words[t]].cells[column] }

// errorAt places an error at word t.
func (b *Block) errorAt(t int, format string, args ...any) error {
	return b.layout.errorAt(b.lines[b.words[t]].number, fmt.Errorf(format, args...))
}

func (l *layout) errorAt(number int, err error) error {
	return fmt.Errorf("%s: line %d: %w", l.path, number, err)
}

// Each calls visit with each block of a file, which is visit's to keep.
func Each(ctx context.Context, path string, o Options, visit func(*Block) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return Stream(ctx, path, f, o, visit)
}

// Stream is Each for the content of a file, whose path is only for errors.
func Stream(ctx context.Context, path string, content io.Reader, o Options, visit func(*Block) error) error {
	r := reader{ctx: ctx, visit: visit}
	var sample []line
	start := func() error {
		l, err := newLayout(path, sample, o)
		r.block = &Block{layout: l}
		for i := 0; i < len(sample) && err == nil; i++ {
			err = r.add(sample[i])
		}
		return err
	}
	err := datafile.EachLine(ctx, path, content, o.SkipLines, func(number int, text string) error {
		switch {
		case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
			return fmt.Errorf("%s: line %d: the text is not UTF-8: save the file in that encoding", path, number)
		case r.block != nil:
			return r.add(line{number: number, text: text})
		}
		if sample = append(sample, line{number: number, text: text}); len(sample) == sampleLines {
			return start()
		}
		return nil
	})
	if err == nil && r.block == nil && len(sample) > 0 {
		err = start()
	}
	if err == nil && r.block != nil {
		err = r.flush()
	}
	if err == nil && r.sentences == 0 {
		err = fmt.Errorf("%s: the file has no sentences", path)
	}
	return err
}

type reader struct {
	ctx       context.Context
	visit     func(*Block) error
	block     *Block
	previous  int    // the number of the last line that was not empty
	group     string // the last value in the column that tells sentences apart
	sentences int
}

func (r *reader) flush() error {
	b := r.block
	if len(b.lines) == 0 {
		return nil
	}
	if err := r.ctx.Err(); err != nil {
		return err
	}
	r.block, r.sentences = &Block{layout: b.layout}, r.sentences+min(b.Len(), 1)
	return r.visit(b)
}

func (r *reader) add(ln line) error {
	l := r.block.layout
	ln.text = strings.TrimPrefix(ln.text, "\ufeff") // of files that were joined
	cells := l.split(ln.text)
	if len(cells) == 0 { // a spreadsheet's empty row
		return nil
	}
	if l.universal {
		cells[0] = strings.TrimSuffix(cells[0], ".0") // as pandas writes a column with gaps
	}
	// Where IDs or a column show that the sentence goes on, an empty line is a stray one.
	goesOn := l.group >= 0 || l.universal && cells[0] == strconv.Itoa(r.block.Len()+1)
	afterGap := ln.number > r.previous+1 && (!goesOn || r.block.Len() == 0)
	if r.previous = ln.number; afterGap || isDocumentStart(ln.text) {
		if err := r.flush(); err != nil {
			return err
		}
	}
	if ln.number == l.header || isDocumentStart(ln.text) || l.isComment(ln.text, cells, r.block.Len() > 0) {
		if l.universal && l.quoted && ln.number != l.header {
			ln.text = strings.Join(cells, string(l.separator))
		}
		r.block.lines = append(r.block.lines, ln)
		return nil
	}
	var err error
	if ln.cells, err = l.fit(ln.text, cells); err != nil {
		if r.sentences == 0 && r.block.Len() == 0 {
			err = fmt.Errorf("%w; if this is a title, sp.SkipLines(%d) leaves it out", err, ln.number)
		}
		return l.errorAt(ln.number, err)
	}
	if l.group >= 0 && ln.cells[l.group] != "" && ln.cells[l.group] != r.group {
		if r.group = ln.cells[l.group]; r.block.Len() > 0 {
			if err := r.flush(); err != nil {
				return err
			}
		}
	}
	if err := r.block.add(ln); err != nil {
		return l.errorAt(ln.number, err)
	}
	return nil
}

func (b *Block) add(ln line) error {
	b.lines = append(b.lines, ln)
	if id, want := ln.cells[0], strconv.Itoa(b.Len()+1); b.layout.universal && b.layout.names[0] == "ID" && id != want {
		switch {
		case strings.ContainsAny(id, "-.") && idPattern.MatchString(id):
			return nil // a range or an empty node
		case id == "1":
			return fmt.Errorf("the ID is 1, want %s: an empty line must come between sentences", want)
		}
		return fmt.Errorf("the ID is %.20q, want %s", id, want)
	}
	if ln.cells[b.layout.word] == "" {
		return errors.New("the word is empty")
	}
	if b.words = append(b.words, len(b.lines)-1); b.Len() > MaxWords {
		return fmt.Errorf("the sentence exceeds the limit of %d words: an empty line must come between sentences", MaxWords)
	}
	return nil
}
