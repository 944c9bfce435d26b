package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func isARFF(path string, sample []line) bool {
	for _, l := range sample {
		word, _ := cutWord(strings.TrimSpace(l.text))
		if strings.EqualFold(word, "@relation") || strings.EqualFold(word, "@attribute") {
			return true
		}
	}
	// A long opening comment can fill the sample.
	return extension(path) == ".arff" || !slices.ContainsFunc(sample, func(l line) bool { return !isARFFComment(l.text) })
}

func isARFFComment(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "%") }

func (t *Table) readARFF(lines *lineReader) error {
	h, relation, err := readARFFHeader(lines)
	if err != nil {
		return err
	}
	h.declared = func() ([]int, error) { return t.declaredLabels(h, relation) }
	b, err := t.newBuilder(h)
	if err != nil {
		return err
	}
	if err := checkSparseSize(lines, len(h.fields)); err != nil {
		return err
	}
	rows := newARFFRows(b)
	if err := lines.each(rows.add); err != nil {
		return err
	}
	return b.finish()
}

func readARFFHeader(lines *lineReader) (h header, relation string, err error) {
	h.named = true
	seen := map[string]bool{}
	for {
		l, ok := lines.next()
		if !ok {
			if err := lines.err(); err != nil {
				return h, "", err
			}
			return h, "", atLine(lines.scanned, errors.New("the file ends before @data"))
		}
		keyword, rest := cutWord(strings.TrimSpace(l.text))
		switch strings.ToLower(keyword) {
		case "@relation":
			relation = rest
		case "@attribute":
			f, err := parseAttribute(rest)
			if err == nil && seen[f.name] {
				err = fmt.Errorf("attribute %s is declared twice", mention(f.name))
			}
			if err = errors.Join(err, checkSize(1, len(h.fields)+1)); err != nil {
				return h, "", atLine(l.number, err)
			}
			seen[f.name] = true
			h.fields = append(h.fields, f)
		case "@data":
			if len(h.fields) == 0 {
				return h, "", atLine(l.number, errors.New("no @attribute comes before @data"))
			}
			if rest != "" && !isARFFComment(rest) {
				return h, "", atLine(l.number, fmt.Errorf("%s follows @data on its line", quote(rest)))
			}
			return h, relation, nil
		default:
			if !isARFFComment(keyword) {
				return h, "", atLine(l.number, fmt.Errorf("got %s, want @relation, @attribute or @data", quote(l.text)))
			}
		}
	}
}

func parseAttribute(text string) (f field, err error) {
	name, rest, err := cutARFFValue(text, " \t{")
	if err != nil {
		return f, err
	}
	if f.name, err = cleanName(name); err != nil {
		return f, err
	}
	if list, ok := strings.CutPrefix(rest, "{"); ok {
		f.values, err = parseNominalValues(list)
		return f, err
	}
	switch kind, rest, _ := cutARFFValue(rest, " \t["); strings.ToLower(kind) {
	case "numeric", "real", "integer", "string":
		return f, nil
	case "date":
		pattern, _, err := cutARFFValue(rest, "")
		if pattern == "" || strings.Trim(pattern, "yMdHms") != "" { // a year, or 20240131, is a number already
			f.dates = newDatePattern(cmp.Or(pattern, "yyyy-MM-dd'T'HH:mm:ss"))
		}
		return f, err
	case "relational":
		return f, errors.New("relational attributes are not supported")
	default:
		return f, fmt.Errorf("attribute %s has the unknown type %s; a name with spaces needs quotes", mention(f.name), quote(kind))
	}
}

// parseNominalValues reads what follows the { of a nominal attribute.
func parseNominalValues(list string) ([]string, error) {
	if inside, _, _ := strings.Cut(list, "}"); !strings.Contains(inside, ",") {
		list = strings.Join(strings.FieldsFunc(inside, func(r rune) bool { return r == '\t' }), ",") + list[len(inside):]
	}
	values, rest, err := splitARFF(nil, list, ",}")
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(rest, "}") {
		return nil, errors.New("the list of values has no closing }")
	}
	seen := make(map[string]bool, len(values))
	for i, text := range values {
		if values[i], err = cleanName(text); err != nil {
			return nil, err
		}
		if seen[values[i]] {
			return nil, fmt.Errorf("the value %s is declared twice", quote(text))
		}
		seen[values[i]] = true
	}
	return values, nil
}

// splitARFF appends the comma-separated values at the start of text.
func splitARFF(values []string, text, stops string) (_ []string, rest string, err error) {
	for more := true; more; text, more = strings.CutPrefix(rest, ",") {
		var v string
		if v, rest, err = cutARFFValue(text, stops); err != nil {
			return nil, "", err
		}
		values = append(values, v)
		if err := checkSize(1, len(values)); err != nil {
			return nil, "", err
		}
	}
	return values, rest, nil
}

// cutARFFValue takes a value from the start of text. Unless it is quoted, it
// ends at one of the bytes in stops or at a comment.
func cutARFFValue(text, stops string) (value, rest string, err error) {
	text = strings.TrimSpace(text)
	if text == "" || text[0] != '\'' && text[0] != '"' {
		end := 0
		for end < len(text) && text[end] != '%' && strings.IndexByte(stops, text[end]) < 0 {
			end++
		}
		return strings.TrimSpace(text[:end]), strings.TrimSpace(text[end:]), nil
	}
	var unquoted []byte
	for i := 1; i < len(text); i++ {
		c := text[i]
		if c == text[0] {
			return string(unquoted), strings.TrimSpace(text[i+1:]), nil
		}
		if c == '\\' && i+1 < len(text) {
			i++
			c = text[i]
			if k := strings.IndexByte("nrt", c); k >= 0 {
				c = "\n\r\t"[k]
			}
		}
		unquoted = append(unquoted, c)
	}
	return "", "", fmt.Errorf("the quote in %s is not closed", quote(text))
}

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
	return lines.err()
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
		if s.role != asFeature || s.nominal != nil && s.nominal[s.values[0]] != 0 {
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
	if err := r.beginLine(number); err != nil {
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
		if err := r.setText(j, cell); err != nil {
			return err
		}
		text = strings.TrimSpace(strings.TrimPrefix(rest, ","))
	}
	for _, j := range r.implicit {
		if r.setOn[j] == number {
			continue
		}
		if s := r.sinks[j]; s.dates != nil && s.text == nil { // zero seconds
			continue
		}
		cell := "0"
		if values := r.sinks[j].values; len(values) > 0 {
			cell = values[0]
		}
		if err := r.setText(j, cell); err != nil {
			return err
		}
	}
	return checkRowEnd(strings.TrimLeft(text[1:], ", \t"))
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
