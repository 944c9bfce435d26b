package conll

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The columns of CoNLL-U.
var universalColumns = []string{"ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"}

// Names that a header gives to columns, in lower case.
var (
	wordNames  = []string{"form", "word", "words", "token", "tokens", "text"}
	tagNames   = []string{"upos", "tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "entity", "bio", "iob", "pos"}
	groupNames = []string{"sentence", "sentence #", "sentence_id", "sent_id", "sequence"}
)

// An ID is that of a word, a range of words (3-4) or an empty node (8.1).
var idPattern = regexp.MustCompile(`^[0-9]+([-.][0-9]+)?$`)

// A layout is how one file is written.
type layout struct {
	path      string
	separator rune // ' ' for any run of spaces and tabs
	quoted    bool // cells may be in quotes, as a spreadsheet writes them
	width     int
	names     []string // of the columns; nil if the file has none
	header    int      // the number of the line that names the columns, or 0
	universal bool     // CoNLL-U, or its forerunner CoNLL-X
	numbered  bool     // the first column counts the words
	word      int
	group     int             // the column that tells sentences apart, or −1
	endings   map[string]bool // last cells of the first lines
}

// newLayout works out the layout from the first lines. Most of them decide, so
// that a faulty line is reported as such even if it is the first.
func newLayout(path string, sample []line, o Options) (*layout, error) {
	l := &layout{path: path, separator: o.Separator, group: -1, endings: map[string]bool{}}
	data := slices.DeleteFunc(slices.Clone(sample), func(ln line) bool {
		return strings.HasPrefix(ln.text, "#") || strings.HasPrefix(ln.text, `"#`) || isDocumentStart(ln.text)
	})
	if len(data) == 0 && !isUniversalName(path) {
		data = sample
	}
	if l.separator == 0 {
		l.separator = findSeparator(data)
	}
	l.quoted = l.separator != ' ' && (l.separator != '\t' || quotesCells(data))
	var rows [][]string
	for _, ln := range data {
		if cells := l.split(ln.text); len(cells) > 0 {
			rows = append(rows, cells)
		}
	}
	ids := most(rows, func(cells []string) bool { return idPattern.MatchString(cells[0]) })
	l.width = commonWidth(rows)
	if names, ok := strings.CutPrefix(sample[0].text, "# global.columns ="); ok {
		l.universal, l.names = true, strings.Fields(names)
	} else if ids && l.width >= 8 && l.width <= 11 && counts(rows) || isUniversalName(path) && (ids || l.width > 4 || len(rows) == 0) {
		l.universal, l.names = true, universalColumns
	}
	if l.universal {
		l.width = len(l.names)
	}
	l.numbered = l.universal || ids && l.width > 1 && len(rows) > 1 && counts(rows)
	if len(rows) > 0 {
		l.findHeader(data[0], o.Header)
	}
	if len(rows) > 0 && !l.universal && l.header == 0 { // tabs may be there to line columns up
		for i := range rows {
			rows[i] = withoutEmpty(rows[i])
		}
		l.width = commonWidth(rows)
	}
	for _, cells := range rows {
		if len(cells) == l.width {
			l.endings[cells[l.width-1]] = true
		}
	}
	return l, l.findWords(o)
}

func isUniversalName(path string) bool {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz")) == ".conllu"
}

func isDocumentStart(text string) bool { return strings.HasPrefix(text, "-DOCSTART-") }

func most[T any](items []T, holds func(T) bool) bool {
	count := 0
	for _, item := range items {
		if holds(item) {
			count++
		}
	}
	return 2*count > len(items)
}

func findSeparator(data []line) rune {
	for _, mark := range "\t;,|" {
		separates := func(ln line) bool {
			text := strings.TrimSpace(ln.text)
			if mark == '\t' {
				return strings.ContainsRune(text, mark)
			}
			// A mark after a space is within a column, as in Case=Nom|Number=Sing.
			first, _, found := strings.Cut(text, string(mark))
			return found && (!strings.Contains(first, " ") || strings.HasPrefix(strings.ToLower(first), "sentence"))
		}
		if most(data, separates) {
			return mark
		}
	}
	return ' '
}

// quotesCells reports whether a file with tabs came from a program that quotes: the
// word " is then written """", and never alone.
func quotesCells(data []line) bool {
	found := false
	for _, ln := range data {
		cells := strings.Split(ln.text, "\t")
		if slices.Contains(cells, `"`) {
			return false
		}
		found = found || slices.Contains(cells, `""""`) || len(cells) > 1 && inQuotes(cells[len(cells)-1])
	}
	return found
}

func inQuotes(cell string) bool { return len(cell) > 2 && cell[0] == '"' && cell[len(cell)-1] == '"' }

// counts reports whether most first cells are 0, 1, or one more than the cell above.
func counts(rows [][]string) bool {
	previous := 0
	return most(rows, func(cells []string) bool {
		id, err := strconv.Atoi(cells[0])
		if err != nil {
			return idPattern.MatchString(cells[0])
		}
		follows := id <= 1 || id == previous+1
		previous = id
		return follows
	})
}

// commonWidth returns the most frequent number of cells, and the larger of two that tie.
func commonWidth(rows [][]string) (width int) {
	count := map[int]int{}
	for _, cells := range rows {
		count[len(cells)]++
		if n := count[len(cells)]; n > count[width] || n == count[width] && len(cells) > width {
			width = len(cells)
		}
	}
	return width
}

func withoutEmpty(cells []string) []string {
	return slices.DeleteFunc(cells, func(cell string) bool { return cell == "" })
}

// split returns a line's cells without the spaces around them, and without empty
// ones at the end. Other blanks, such as the no-break space, can be words.
func (l *layout) split(text string) (cells []string) {
	if l.separator == ' ' {
		return strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\t' })
	}
	if l.quoted && strings.Contains(text, `"`) {
		r := csv.NewReader(strings.NewReader(text))
		r.Comma, r.TrimLeadingSpace = l.separator, l.separator != '\t'
		cells, _ = r.Read() // a line that is not valid CSV has a quote for a word
		if r.InputOffset() < int64(len(text)) || strings.Count(text, `"`)%2 == 1 {
			cells = nil
		}
	}
	if cells == nil {
		cells = strings.Split(text, string(l.separator))
	}
	for i, cell := range cells {
		cells[i] = strings.Trim(cell, " \t")
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func named(cells, names []string) int {
	for _, name := range names {
		if at := slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(cell, name) }); at >= 0 {
			return at
		}
	}
	return -1
}

// findHeader takes the first line as a header if it names both a column of words and another known one.
func (l *layout) findHeader(first line, told *bool) {
	cells := l.split(first.text)
	present := named(cells, wordNames) >= 0 && (named(cells, tagNames) >= 0 || named(cells, groupNames) >= 0)
	if told != nil {
		present = *told
	}
	if !present {
		return
	}
	if l.header = first.number; !l.universal {
		l.names, l.width = cells, len(cells)
	}
}

func (l *layout) findWords(o Options) (err error) {
	if l.group = named(l.names, groupNames); o.Group != "" {
		if l.group, err = l.column(o.Group); err != nil {
			return err
		}
	}
	if l.word = named(l.names, wordNames); o.Word != "" {
		l.word, err = l.column(o.Word)
	} else if l.word < 0 {
		if l.word = 0; l.numbered || l.group == 0 {
			l.word = 1
		}
	}
	if err == nil && l.word >= l.width {
		err = fmt.Errorf("%s: there is no column of words", l.path)
	}
	return err
}

// column returns the column with a name, in any case, or a number from 1.
func (l *layout) column(name string) (int, error) {
	if at := named(l.names, []string{name}); at >= 0 {
		return at, nil
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 1 && n <= l.width {
		return n - 1, nil
	}
	if l.names == nil {
		return 0, fmt.Errorf("%s: there is no column %q: the columns have no names, only the numbers 1 to %d", l.path, name, l.width)
	}
	return 0, fmt.Errorf("%s: there is no column %q among %.40q", l.path, name, l.names)
}

// isComment reports whether a line that starts with # is a comment. In CoNLL-U it
// is. Elsewhere # can start a word, so a comment comes before its sentence's words,
// starts with "# ", and does not have the form of a word's line.
func (l *layout) isComment(text string, cells []string, afterWords bool) bool {
	switch {
	case !strings.HasPrefix(cells[0], "#"):
		return false
	case l.numbered:
		return true
	case afterWords || !strings.HasPrefix(strings.TrimLeft(text, ` "`), "# "):
		return false
	case l.separator != ' ':
		return cells[0] != "#"
	}
	return len(cells) > 1 && (len(cells) != l.width || cells[min(2, len(cells)-1)] == "=" || l.width == 2 && !l.endings[cells[1]] && !spanLike(cells[1]))
}

func spanLike(tag string) bool { return len(tag) > 2 && tag[1] == '-' || tag == strings.ToUpper(tag) }

// fit returns the cells of a word's line, as many as the file has columns.
func (l *layout) fit(text string, cells []string) ([]string, error) {
	if !l.universal && l.header == 0 {
		cells = withoutEmpty(cells)
	}
	if len(cells) == l.width {
		return cells, nil
	}
	// An editor may have put spaces for the tabs of some lines.
	if spaced := strings.Fields(text); len(spaced) == l.width && l.separator == '\t' && (l.universal || l.endings[spaced[l.width-1]]) {
		return spaced, nil
	}
	return nil, fmt.Errorf("got %d columns, want %d: %.60q", len(cells), l.width, text)
}
