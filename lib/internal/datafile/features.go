package datafile

import (
	"fmt"
	"slices"
	"strings"
)

// oneHotMark joins a column's name to one of its values, to name a feature.
const oneHotMark = "="

// oneHotSource returns the column from which a feature such as "site=hill" comes, or absent.
func oneHotSource(columns nameIndex, feature string) int {
	for i := range feature {
		if strings.HasPrefix(feature[i:], oneHotMark) {
			if j := columns.find(feature[:i]); j >= 0 {
				return j
			}
		}
	}
	return absent
}

// arrangeFeatures appends the one-hot features, and puts all of them in the
// order that was asked for.
func (b *builder) arrangeFeatures() error {
	t := b.t
	names, wanted := b.names, t.request.Features
	t.FeatureNames = names
	if names == nil && b.width > 0 {
		if len(b.oneHot) == 0 {
			t.FeatureNames = slices.Clone(wanted)
			return t.checkWidth(b.width)
		}
		for _, s := range b.sinks {
			if s.role == asFeature {
				names = append(names, s.name)
			}
		}
	}
	if len(b.oneHot) == 0 && (len(wanted) == 0 || slices.Equal(names, wanted)) {
		return t.checkWidth(b.width)
	}
	if len(wanted) == 0 {
		wanted = slices.Clone(names)
		for _, c := range b.oneHot {
			for _, text := range c.orderedValues() {
				wanted = append(wanted, c.name+oneHotMark+text)
			}
		}
	}
	if err := checkSize(t.rows, len(wanted)); err != nil && !b.sparse {
		return err
	}
	if err := b.moveFeatures(names, wanted); err != nil {
		return err
	}
	t.FeatureNames = slices.Clone(wanted)
	return t.checkWidth(len(wanted))
}

// moveFeatures rewrites rows whose features are names as rows whose features are wanted.
func (b *builder) moveFeatures(names, wanted []string) error {
	index := indexNames(wanted)
	filled := make([]bool, len(wanted))
	to := make([]int, len(names))
	for j, name := range names {
		switch to[j] = index.find(name); {
		case to[j] == absent:
			return fmt.Errorf("the training data has no feature %s; if it declares other values for it, read both files with sp.OneHot", quote(name))
		case to[j] == repeated || filled[to[j]]:
			return fmt.Errorf("several columns are named %s", quote(name))
		}
		filled[to[j]] = true
	}
	hot := make([][]int, len(b.oneHot))
	sources := make([]string, len(b.oneHot))
	for k, c := range b.oneHot {
		sources[k] = c.name
		for _, v := range c.values {
			j := index.find(c.name + oneHotMark + v.text)
			if j < 0 && v.place >= 0 {
				err := fmt.Errorf("feature %s is %s, which it never is in the training data%s", mention(c.name), quote(v.text), b.t.offerAutoColumns("allows for that"))
				return b.t.at(v.place, err)
			}
			hot[k] = append(hot[k], j)
		}
	}
	spread := indexNames(sources)
	for j, name := range wanted {
		if !filled[j] && oneHotSource(spread, name) == absent {
			return fmt.Errorf("the data lacks the feature %s of the training data", quote(name))
		}
	}
	for i, row := range b.t.Sparse.Rows {
		for k, j := range row.Index {
			row.Index[k] = int32(to[j])
		}
		for k, c := range b.oneHot {
			row.Index, row.Value = append(row.Index, int32(hot[k][c.codes[i]])), append(row.Value, 1)
		}
		b.t.Sparse.Rows[i], b.t.Sparse.Columns = tidy(row), len(wanted)
	}
	for i, old := range b.t.X {
		row := make([]float64, len(wanted))
		for j, v := range old {
			row[to[j]] = v
		}
		for k, c := range b.oneHot {
			row[hot[k][c.codes[i]]] = 1
		}
		b.t.X[i] = row
	}
	return nil
}

func (t *Table) checkWidth(width int) error {
	if want := t.request.FeatureCount; want > 0 && width != want {
		return fmt.Errorf("the file has %d features, but %d are expected", width, want)
	}
	return nil
}

// orderedValues lists a column's values as declared, or else sorted.
func (c *column) orderedValues() []string {
	texts := make([]string, len(c.values))
	for i, v := range c.values {
		texts[i] = v.text
	}
	if !c.declared {
		sortNames(texts)
	}
	return texts
}
