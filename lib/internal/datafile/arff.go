package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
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
	if !b.sparse && t.visit == nil {
		tooLarge := checkSparseSize(lines, len(h.fields))
		if b.sparse = tooLarge != nil; b.sparse && (t.request.Storage == Dense || t.request.Raw) {
			return tooLarge
		}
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
