package datafile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/structpred/structpred/lib/internal/rows"
)

var (
	libsvmRow  = regexp.MustCompile(`^([^\s:]+(,\s+[^\s:,]+)*\s)?\s*(qid:\S+|-?\d+:[^\s:,;]*)(\s|$)`)
	onlyLabels = regexp.MustCompile(`^[-+\d.,\s]*$`)
	// The Extreme Classification Repository starts a file with its numbers of rows, features and labels.
	libsvmSizes = regexp.MustCompile(`^(\d{1,9})\s+(\d{1,9})\s+(\d{1,9})$`)
)

func withoutComment(text string) string {
	text, _, _ = strings.Cut(text, "#")
	return strings.TrimSpace(text)
}

func isLIBSVM(sample []line) bool {
	rows, others := 0, 0
	for _, l := range sample {
		if text := withoutComment(l.text); strings.Contains(text, ":") && libsvmRow.MatchString(text) {
			rows++
		} else if !onlyLabels.MatchString(text) {
			others++
		}
	}
	return rows > 0 && rows >= others
}

// libsvmRows holds rows as they are written until the file's width is known.
type libsvmRows struct {
	t               *Table
	indices         [][]int32 // of the values in t.X; nil where they are 1, 2, 3…
	lowest, highest int
	lowestLine      int
	highestLine     int
	promised        int // rows, if a first line gives their number

	nonZeros, held int // values so far, and the bytes that they will take

	index  []int32
	values []float64
}

// readLIBSVM reads LIBSVM's format, and LETOR's, which adds a qid to each row.
func (t *Table) readLIBSVM(lines *lineReader) error {
	r := t.request
	if r.choosesLabels() || r.LabelFile != "" || r.GroupColumn != "" || len(r.SkipColumns)+len(r.OneHot)+len(r.Folds)+len(r.Carry) > 0 {
		return errors.New("options that choose columns do not apply to a LIBSVM or LETOR file; sp.LabelCount and sp.FeatureCount set its sizes")
	}
	t.lists, t.request.Raw = true, false
	if r.Kind != Unlabeled && !r.Kind.numeric() {
		t.labels = []*column{newColumn("", nil)}
	}
	if r.HasParts() {
		t.group = newColumn("qid", nil)
	}
	all := &libsvmRows{t: t, lowest: 1}
	if err := lines.each(all.add); err != nil {
		return err
	}
	if all.promised > 0 && all.promised != t.earlier+t.rows {
		return fmt.Errorf("the first line promises %d rows, but the file has %d", all.promised, t.earlier+t.rows)
	}
	return all.finish()
}

func (r *libsvmRows) add(l line) error {
	t, text := r.t, withoutComment(l.text)
	if text == "" || t.earlier+t.rows == 0 && r.promised == 0 && r.takeSizes(text) {
		return nil
	}
	if t.blockIsFull(r.held) {
		if err := t.handOver(r.finish); err != nil {
			return err
		}
		r.indices, r.nonZeros, r.held = nil, 0, 0
	}
	labels := text
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		labels = text[:strings.LastIndexAny(text[:colon], " \t")+1]
	}
	text = text[len(labels):]
	if err := r.addLabels(strings.TrimSpace(labels), l.number); err != nil {
		return err
	}
	var query string
	if rest, ok := strings.CutPrefix(text, "qid:"); ok {
		query, text = cutWord(rest)
	}
	if t.group != nil {
		if query == "" {
			return errors.New("the row has no qid")
		}
		if err := t.group.add(query, l.number); err != nil {
			return err
		}
	}
	t.lines, t.rows = append(t.lines, l.number), t.rows+1
	return r.addFeatures(text, l.number)
}

// takeSizes reports whether text is a line of sizes, and adopts them.
func (r *libsvmRows) takeSizes(text string) bool {
	sizes := libsvmSizes.FindStringSubmatch(text)
	if sizes == nil {
		return false
	}
	request := &r.t.request
	r.promised, _ = wholeNumber(sizes[1])
	if request.FeatureCount == 0 {
		request.FeatureCount, _ = wholeNumber(sizes[2])
	}
	if request.LabelCount == 0 {
		request.LabelCount, _ = wholeNumber(sizes[3])
	}
	return true
}

func (r *libsvmRows) addLabels(text string, line int) error {
	t := r.t
	if t.labels != nil {
		return t.labels[0].add(text, line)
	}
	if !t.request.Kind.numeric() {
		return nil
	}
	var numbers []float64
	for cell := range strings.SplitSeq(text, ",") {
		v, err := parseNumber(strings.TrimSpace(cell))
		if err != nil {
			return fmt.Errorf("the label %w", err)
		}
		numbers = append(numbers, v)
	}
	want := len(numbers)
	if t.request.Kind.single() {
		want = 1
	} else if len(t.numbers) > 0 {
		want = len(t.numbers[0])
	}
	if len(numbers) != want {
		return fmt.Errorf("the row has %d labels, want %d", len(numbers), want)
	}
	t.numbers = append(t.numbers, numbers)
	return nil
}

func (r *libsvmRows) addFeatures(text string, line int) error {
	r.index, r.values = r.index[:0], r.values[:0]
	dense, increasing := true, true
	for text != "" {
		var pair string
		pair, text = cutWord(text)
		j, v, err := parsePair(pair)
		if err != nil {
			return err
		}
		if j < r.lowest {
			r.lowest, r.lowestLine = j, line
		}
		if j > r.highest {
			r.highest, r.highestLine = j, line
		}
		n := len(r.index)
		dense = dense && j == n+1
		increasing = increasing && (n == 0 || int32(j) > r.index[n-1])
		r.index, r.values = append(r.index, int32(j)), append(r.values, v)
	}
	if !increasing {
		sorted := slices.Sorted(slices.Values(r.index))
		for i := 1; i < len(sorted); i++ {
			if sorted[i] == sorted[i-1] {
				return fmt.Errorf("feature %d occurs twice", sorted[i])
			}
		}
	}
	r.nonZeros, r.held = r.nonZeros+len(r.values), r.held+12*len(r.values)
	err := checkSparse(r.t.rows, r.highest, r.nonZeros)
	if r.t.request.Storage == Dense {
		err = checkSize(r.t.rows, r.highest)
	}
	if r.t.request.Storage != Sparse {
		r.held += 8 * r.t.request.FeatureCount
	}
	if err != nil {
		return fmt.Errorf("%w (line %d has feature %d)", err, r.highestLine, r.highest)
	}
	var index []int32
	if !dense {
		index = slices.Clone(r.index)
	}
	r.indices, r.t.X = append(r.indices, index), append(r.t.X, slices.Clone(r.values))
	return nil
}

func parsePair(pair string) (index int, v float64, err error) {
	key, cell, ok := strings.Cut(pair, ":")
	index, err = strconv.Atoi(key)
	switch {
	case !ok || index < 0 || errors.Is(err, strconv.ErrSyntax):
		return 0, 0, fmt.Errorf("got %s, want index:value", quote(pair))
	case index > maxSparseColumns:
		return 0, 0, fmt.Errorf("feature %s exceeds the limit of %d columns", mention(key), maxSparseColumns)
	case cell == "NULL":
		return 0, 0, fmt.Errorf("feature %d is NULL; use the QueryLevelNorm or Feature-min files", index)
	}
	if v, err = parseNumber(cell); err != nil {
		return 0, 0, fmt.Errorf("feature %d %w", index, err)
	}
	return index, v, nil
}

// firstFeature returns the index of the first column: 0 if that occurs, or else
// 1, unless the caller knows better.
func (r *libsvmRows) firstFeature() int {
	request := r.t.request
	countsFrom := func(first int) bool {
		return len(request.Features) > 0 && slices.Equal(request.Features, numerals(first, len(request.Features)))
	}
	switch {
	case request.FirstFeature != nil:
		return *request.FirstFeature
	case request.Like.FirstFeature != nil:
		return *request.Like.FirstFeature
	case countsFrom(1):
		return 1
	case countsFrom(0), r.promised > 0 && r.highest < request.FeatureCount:
		return 0
	}
	return r.lowest
}

// finish gives the rows their final form.
func (r *libsvmRows) finish() error {
	t, first := r.t, r.firstFeature()
	if r.lowest < first {
		return atLine(r.lowestLine, errors.New("feature 0 occurs, but features are expected to count from 1; read every file with sp.FirstFeature(0)"))
	}
	width := r.highest + 1 - first
	if want := t.request.FeatureCount; want > 0 && width > want {
		return atLine(r.highestLine, fmt.Errorf("feature %d is beyond the %d expected; read every file with sp.FeatureCount(%d)", r.highest, want, width))
	}
	width = max(width, t.request.FeatureCount)
	if width == 0 {
		return errors.New("no row has a feature")
	}
	t.FirstFeature, t.request.FirstFeature = &first, &first // for the next block too
	switch tooLarge := checkSize(t.rows, width); {
	case t.request.Storage == Sparse, t.request.Storage == DenseOrSparse && tooLarge != nil:
		return r.keepSparse(first, width)
	case tooLarge != nil:
		return tooLarge
	}
	r.expand(first, width)
	return nil
}

// keepSparse leaves the features without names, which could outweigh their values.
func (r *libsvmRows) keepSparse(first, width int) error {
	t := r.t
	t.Sparse = rows.Sparse{Columns: width, Rows: make([]rows.Row, t.rows)}
	for i, values := range t.X {
		index := r.indices[i]
		for k := len(index); k < len(values); k++ {
			index = append(index, int32(k+1))
		}
		for k := range index {
			index[k] -= int32(first)
		}
		t.Sparse.Rows[i] = tidy(rows.Row{Index: index, Value: values})
	}
	if t.X = nil; len(t.request.Features) == width {
		t.FeatureNames = t.request.Features
	}
	return checkSparse(t.rows, width, r.nonZeros)
}

// expand makes the rows dense. Features are named by their indices, so that
// files that count from 0 and from 1 do not seem to agree.
func (r *libsvmRows) expand(first, width int) {
	t := r.t
	for i, values := range t.X {
		index := r.indices[i]
		if index == nil && len(values) == width {
			continue
		}
		t.X[i] = make([]float64, width)
		if index == nil {
			copy(t.X[i][1-first:], values)
		}
		for k, j := range index {
			t.X[i][int(j)-first] = values[k]
		}
	}
	if t.FeatureNames = slices.Clone(t.request.Features); len(t.FeatureNames) != width {
		t.FeatureNames = numerals(first, width)
	}
}
