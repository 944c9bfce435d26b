package datafile

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/structpred/structpred/lib/internal/rows"
)

// A builder fills a table from the cells of a file that has columns.
type builder struct {
	t            *Table
	sinks        []sink
	width        int // features, not counting one-hot columns
	labelColumns []int
	oneHot       []*column
	notation     *notation // nil where numbers have a decimal point

	fold      int // the column, or absent
	foldsSeen map[int]bool

	names   []string // of the features, in the file's order
	carried []int    // the columns of t.Carried

	place      int // the current line, or row of a binary file
	x, numbers []float64
	held       int // bytes of features

	// In a sparse table, x serves every row in turn, and touched lists what is set in it.
	sparse   bool
	touched  []int32
	nonZeros int
}

// A sink receives the cells of one column.
type sink struct {
	field
	position int                // in a row's features or numeric labels
	text     *column            // set when the cells are kept as text
	cells    *Cells             // set when they are kept as they are written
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
	r := t.request
	b := &builder{t: t, sinks: make([]sink, len(h.fields)), labelColumns: labels, fold: absent, foldsSeen: map[int]bool{}}
	b.sparse, t.columnNames = r.Storage == Sparse && !r.Raw, h.names()
	if b.carried, err = h.locate(r.Carry...); err != nil {
		return nil, err
	}
	for _, j := range b.carried {
		t.Carried = append(t.Carried, &Cells{Name: h.fields[j].name, file: t})
	}
	for j, f := range h.fields {
		s := &b.sinks[j]
		s.field = f
		switch f.role {
		case asFeature:
			if r.Raw {
				s.cells = &Cells{Name: f.name, Declared: f.values, Gaps: r.Gaps, file: t, dates: f.dates}
				t.Cells = append(t.Cells, s.cells)
				continue
			}
			s.position = b.width
			b.width++
			name := s.codeValues()
			if h.named {
				b.names = append(b.names, name)
			}
		case asOneHot:
			s.text = newColumn(f.name, f.values)
			b.oneHot = append(b.oneHot, s.text)
		case asGroup:
			s.text = newColumn(f.name, nil)
			t.group, t.GroupColumn = s.text, f.name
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
		if !t.labelsUnnamed {
			t.LabelColumns = append(t.LabelColumns, s.name)
		}
		if h.named {
			t.labelColumnNames = append(t.labelColumnNames, s.name)
		}
	}
	if b.width+len(b.oneHot)+len(t.Cells) == 0 && !t.labelsAlone {
		if len(t.request.Features) > 0 {
			return nil, fmt.Errorf("the data has none of the features %s; its columns are %s", mentionAll(r.Features), mentionAll(t.ColumnNames()))
		}
		return nil, errNoColumns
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
	b.endRow()
	if t.blockIsFull(b.held) {
		if err := t.handOver(b.finish); err != nil {
			return err
		}
		b.held = 0
		for _, c := range b.oneHot {
			c.codes = nil
		}
	}
	t.rows++
	columns := len(b.labelColumns) + len(b.oneHot) + len(t.Cells)
	if !b.sparse {
		columns += b.width
	}
	if err := cmp.Or(checkSize(t.rows, columns), checkSparse(t.rows, b.width, b.nonZeros)); err != nil {
		return err
	}
	if b.place = place; !t.binary {
		t.lines = append(t.lines, place)
	}
	switch {
	case b.sparse && b.x == nil:
		b.x, t.Sparse.Columns = make([]float64, b.width), b.width
	case !b.sparse && !t.request.Raw:
		b.x = make([]float64, b.width)
		t.X, b.held = append(t.X, b.x), b.held+8*b.width
	}
	if t.request.Kind.numeric() {
		b.numbers = make([]float64, len(b.labelColumns))
		t.numbers = append(t.numbers, b.numbers)
	}
	return nil
}

// endRow moves the last row of a sparse table out of b.x, if it is still there.
func (b *builder) endRow() {
	x := &b.t.Sparse
	if !b.sparse || x.Len() == b.t.rows {
		return
	}
	slices.Sort(b.touched)
	row := rows.Row{Index: slices.Clone(b.touched), Value: make([]float64, len(b.touched))}
	for k, j := range row.Index {
		row.Value[k], b.x[j] = b.x[j], 0
	}
	if b.held += 12 * len(row.Index); b.t.visit == nil {
		b.nonZeros += len(row.Index)
	}
	x.Rows, b.touched = append(x.Rows, row), b.touched[:0]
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
	if b.t.request.SkipUnlabeled && b.lacksLabel(cells) {
		b.t.Unlabeled++
		return nil
	}
	if err := b.beginRow(number); err != nil {
		return err
	}
	for k, j := range b.carried {
		b.held += len(cells[j])
		if err := b.t.Carried[k].add(cells[j]); err != nil {
			return err
		}
	}
	direct := !b.sparse && !b.t.request.Raw
	plain := b.notation == nil || b.notation.certain && b.notation.mark == '.'
	for j, cell := range cells {
		// Nearly every cell is a short number in a feature's column.
		if s := &b.sinks[j]; direct && s.role == asFeature && s.nominal == nil && s.dates == nil && (plain || len(cell) == 1) {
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

// lacksLabel reports whether a label is a gap. An empty cell may be an empty
// list of labels, and "NA" a name that the caller or the file gave.
func (b *builder) lacksLabel(cells []string) bool {
	r := b.t.request
	for _, j := range b.labelColumns {
		switch cell := cells[j]; {
		case cell == "" && r.Kind == Sets && len(b.labelColumns) == 1:
		case slices.Contains(r.Gaps, cell), isMissing(cell) && !slices.Contains(r.Labels, cell) && !slices.Contains(b.sinks[j].values, cell):
			return true
		}
	}
	return false
}

// needsEveryCell reports whether rows must come through addLine.
func (b *builder) needsEveryCell() bool { return b.t.request.Raw || len(b.carried) > 0 }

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
	case s.cells != nil:
		b.held += len(cell) + 4
		return s.cells.add(cell)
	case s.text != nil:
		return b.keepText(s, cell)
	case s.nominal != nil:
		v, ok := s.nominal[cell]
		if !ok {
			return b.undeclared(s, cell)
		}
		b.store(s, v)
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
		return b.undeclared(s, cell)
	}
	// An empty label cell may be an empty set, and "NA" a name that the caller gave.
	if s.role != asLabel && !s.text.declared && isMissing(cell) {
		return b.missing(s)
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
		return b.missing(s)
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
		return
	}
	b.x[s.position] = v
	if b.sparse && v != 0 {
		b.touched = append(b.touched, int32(s.position))
	}
}

// finish completes the table after its last row.
func (b *builder) finish() error {
	b.endRow()
	if !b.t.request.Raw { // the cells have yet to have their say
		if err := b.t.notation.settle(); err != nil {
			return err
		}
	}
	for _, fold := range b.t.request.Folds {
		if !b.foldsSeen[fold] {
			return fmt.Errorf("no row is in fold %d", fold)
		}
	}
	if b.t.request.Raw {
		return nil
	}
	return b.arrangeFeatures()
}
