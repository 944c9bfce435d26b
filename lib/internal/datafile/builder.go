package datafile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A builder fills a table from the cells of a file that has columns.
type builder struct {
	t        *Table
	sinks    []sink
	width    int // features, not counting one-hot columns
	labels   int
	oneHot   []*column
	notation *notation // nil where numbers have a decimal point

	fold      int // the column, or absent
	foldsSeen map[int]bool

	place      int // the current line, or row of a binary file
	x, numbers []float64
}

// A sink receives the cells of one column.
type sink struct {
	field
	position int                // in a row's features or numeric labels
	text     *column            // set when the cells are kept as text
	nominal  map[string]float64 // set when the file declares the values
}

func (t *Table) newBuilder(h header) (*builder, error) {
	if err := checkSize(1, len(h.fields)); err != nil {
		return nil, err
	}
	labels, err := t.assignRoles(h)
	if err != nil {
		return nil, err
	}
	b := &builder{t: t, sinks: make([]sink, len(h.fields)), labels: len(labels), fold: absent, foldsSeen: map[int]bool{}}
	for j, f := range h.fields {
		s := &b.sinks[j]
		s.field = f
		switch f.role {
		case asFeature:
			s.position = b.width
			b.width++
			name := s.codeValues()
			if h.named {
				t.FeatureNames = append(t.FeatureNames, name)
			}
		case asOneHot:
			s.text = newColumn(f.name, f.values)
			b.oneHot = append(b.oneHot, s.text)
		case asGroup:
			s.text = newColumn(f.name, nil)
			t.group = s.text
		case asFold:
			b.fold = j
		}
	}
	for position, j := range labels {
		s := &b.sinks[j]
		s.position = position
		if !t.request.Kind.numeric() {
			s.text = newColumn(s.name, s.values)
			t.labels = append(t.labels, s.text)
		}
		if h.named {
			t.labelColumnNames = append(t.labelColumnNames, s.name)
		}
	}
	if b.width+len(b.oneHot) == 0 {
		if len(t.request.Features) > 0 {
			return nil, fmt.Errorf("the file has none of the features %s", mentionAll(t.request.Features))
		}
		return nil, errors.New("no column is left for the features")
	}
	return b, nil
}

// valuesMark begins the list of values in the name of a nominal feature.
const valuesMark = " {"

// codeValues gives a number to each declared value of a feature: the value
// itself if all are numbers, or else its position. It returns the feature's
// name, which in the second case lists the values, so that two files that
// order them differently do not seem to have the same feature.
func (s *sink) codeValues() string {
	if len(s.values) == 0 {
		return s.name
	}
	s.nominal = make(map[string]float64, len(s.values))
	for _, text := range s.values {
		v, err := parseNumber(text)
		if err != nil {
			for position, text := range s.values {
				s.nominal[text] = float64(position)
			}
			return s.name + valuesMark + strings.Join(s.values, ",") + "}"
		}
		s.nominal[text] = v
	}
	return s.name
}

// beginRow adds a row of zeros.
func (b *builder) beginRow(place int) error {
	t := b.t
	if err := checkSize(len(t.X)+1, b.width+b.labels+len(b.oneHot)); err != nil {
		return err
	}
	b.place = place
	b.x = make([]float64, b.width)
	t.X = append(t.X, b.x)
	if t.request.Kind.numeric() {
		b.numbers = make([]float64, b.labels)
		t.numbers = append(t.numbers, b.numbers)
	}
	return nil
}

// addLine adds a row that has a cell for each column.
func (b *builder) addLine(number int, cells []string) error {
	if b.fold != absent {
		fold, ok := wholeNumber(cells[b.fold])
		if !ok {
			return fmt.Errorf("the fold %s is not a whole number", quote(cells[b.fold]))
		}
		b.foldsSeen[fold] = true
		if !slices.Contains(b.t.request.Folds, fold) {
			return b.noteValues(number, cells)
		}
	}
	if err := b.beginLine(number); err != nil {
		return err
	}
	plain := b.notation == nil || b.notation.certain && b.notation.mark == '.'
	for j, cell := range cells {
		// Nearly every cell is a short number in a feature's column.
		if s := &b.sinks[j]; s.role == asFeature && s.nominal == nil && s.dates == nil && (plain || len(cell) == 1) {
			if v, ok := parseShortDecimal(cell); ok {
				b.x[s.position] = v
				continue
			}
		}
		if err := b.setText(j, cell); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) beginLine(number int) error {
	b.t.lines = append(b.t.lines, int32(number))
	return b.beginRow(number)
}

// noteValues records the values of a row that is left out, so that every fold
// of a file numbers them alike.
func (b *builder) noteValues(number int, cells []string) error {
	for j := range b.sinks {
		if s := &b.sinks[j]; s.text != nil && s.role != asGroup {
			if _, err := s.text.code(cells[j], number); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builder) setText(j int, cell string) error {
	s := &b.sinks[j]
	switch {
	case s.role == ignored || s.role == asFold:
		return nil
	case s.text != nil:
		return b.keepText(s, cell)
	case s.nominal != nil:
		v, ok := s.nominal[cell]
		if !ok {
			return s.undeclared(cell)
		}
		b.x[s.position] = v
		return nil
	}
	v, err := b.number(s, cell)
	if err != nil {
		var ok bool
		if v, ok = parseBoolean(cell); !ok || s.role != asFeature {
			return b.numberError(s, err)
		}
	}
	b.store(s, v)
	return nil
}

func (b *builder) number(s *sink, cell string) (float64, error) {
	switch {
	case s.dates != nil:
		return s.dates.parse(cell)
	case b.notation != nil:
		return b.notation.parse(cell, b.place)
	}
	return parseNumber(cell)
}

func (b *builder) keepText(s *sink, cell string) error {
	if err := s.text.add(cell, b.place); err != nil {
		return err
	}
	if s.text.declared && len(s.text.values) > len(s.values) {
		return s.undeclared(cell)
	}
	// An empty label cell may be an empty set, and "NA" a name that the caller gave.
	if s.role != asLabel && !s.text.declared && isMissing(cell) {
		return s.missing()
	}
	return nil
}

func (b *builder) setNumber(j int, v float64) error {
	s := &b.sinks[j]
	switch {
	case s.role == ignored:
	case s.text != nil:
		return b.keepText(s, strconv.FormatFloat(v, 'f', -1, 64))
	case math.IsNaN(v):
		return s.missing()
	case math.IsInf(v, 0):
		return fmt.Errorf("%s is not finite", s.title())
	default:
		b.store(s, v)
	}
	return nil
}

func (b *builder) store(s *sink, v float64) {
	if s.role == asLabel {
		b.numbers[s.position] = v
	} else {
		b.x[s.position] = v
	}
}

// finish completes the table after its last row.
func (b *builder) finish() error {
	if b.notation != nil {
		if err := b.notation.settle(); err != nil {
			return err
		}
	}
	for _, fold := range b.t.request.Folds {
		if !b.foldsSeen[fold] {
			return fmt.Errorf("no row is in fold %d", fold)
		}
	}
	return b.arrangeFeatures()
}

func (s *sink) title() string {
	switch s.role {
	case asLabel:
		return "label " + mention(s.name)
	case asGroup:
		return "column " + mention(s.name)
	}
	return "feature " + mention(s.name)
}

func (s *sink) missing() error { return missingValue(s.title()) }

func missingValue(title string) error {
	return fmt.Errorf("%s %w; it must not be read as 0", title, errMissing)
}

func (s *sink) undeclared(cell string) error {
	if isMissing(cell) {
		return s.missing()
	}
	return fmt.Errorf("%s is %s, which is not among its declared values %s", s.title(), quote(cell), mentionAll(s.values))
}

func (b *builder) numberError(s *sink, err error) error {
	switch {
	case errors.Is(err, errMissing):
		return fmt.Errorf("%s %w; it must not be read as 0", s.title(), err)
	case !errors.Is(err, errNotNumber) || len(b.t.X) > 1:
		return fmt.Errorf("%s %w", s.title(), err)
	case s.role == asLabel:
		return fmt.Errorf("%s %w; if this line is data, %s", s.title(), err, whichLabels)
	}
	hint := ""
	if b.notation != nil {
		hint = "; if this line is not data, give sp.Header(true) or sp.SkipLines(n)"
	}
	return fmt.Errorf("%s %w; for a column of text give sp.OneHot, sp.SkipColumns or sp.LabelColumns with its name%s", s.title(), err, hint)
}
