package datafile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// maxKeptClass is the largest class that keeps its number. Beyond it, numbers
// are more likely years or codes than a count from 0.
const maxKeptClass = 1000

// manyRows is enough rows for a constant column to be more likely a blank pixel than the class.
const manyRows = 20

// Classes returns each row's class, and the names of the classes.
func (t *Table) Classes() ([]int, []string, error) {
	c := t.labels[0]
	used := make([]string, len(c.values))
	for i, v := range c.values {
		if err := t.checkPresent(c, v); err != nil {
			return nil, nil, err
		}
		used[i] = v.text
		if t.lists && strings.ContainsAny(v.text, ", \t") {
			return nil, nil, t.valueError(v, fmt.Errorf("the row has several labels, %s; use sp.ReadLabelSets", quote(v.text)))
		}
		if !looksNumeric(v.text) || c.declared {
			continue
		}
		pointed := strings.Replace(v.text, ",", ".", 1)
		if _, whole := wholeNumber(pointed); whole && !groupedByCommas.MatchString(v.text) {
			used[i] = pointed
		} else if (t.guessed || t.lists) && !slices.Contains(t.request.Labels, v.text) {
			return nil, nil, t.valueError(v, fmt.Errorf("the class %s is not a whole number; use sp.ReadReals, or %s", v.text, whichLabels))
		}
	}
	if t.guessed && len(used) == 1 && len(c.codes) >= manyRows && len(t.request.Labels) == 0 {
		return nil, nil, t.Error(fmt.Errorf("the last column is %s in every row; %s", quote(used[0]), whichLabels))
	}
	n, err := t.newNumbering("class", used, c.declared, maxKeptClass)
	if err != nil {
		return nil, nil, err
	}
	numbers := make([]int, len(used))
	for i, name := range used {
		if numbers[i], err = n.number(name); err != nil && c.values[i].place >= 0 {
			return nil, nil, t.valueError(c.values[i], err)
		}
	}
	classes := make([]int, len(c.codes))
	for i, code := range c.codes {
		classes[i] = numbers[code]
	}
	return classes, n.names, nil
}

// Vectors returns each row's numeric labels, and the names of their columns.
func (t *Table) Vectors() ([][]float64, []string, error) {
	names, columns, err := t.labelOrder(len(t.numbers[0]))
	if err != nil {
		return nil, nil, err
	}
	if !slices.IsSorted(columns) {
		for _, row := range t.numbers {
			old := slices.Clone(row)
			for j, from := range columns {
				row[j] = old[from]
			}
		}
	}
	if check := t.request.CheckVector; check != nil {
		for i, row := range t.numbers {
			if err := check(row); err != nil {
				return nil, nil, t.RowError(i, err)
			}
		}
	}
	return t.numbers, names, nil
}

// Histograms is Vectors for masses that sum to 1.
func (t *Table) Histograms() ([][]float64, []string, error) {
	masses, names, err := t.Vectors()
	for i, row := range masses {
		if err := undoRounding(row); err != nil {
			return nil, nil, t.RowError(i, err)
		}
	}
	return masses, names, err
}

// undoRounding scales masses whose sum is nearly 1.
func undoRounding(masses []float64) error {
	sum := 0.0
	for bin, mass := range masses {
		if mass < 0 {
			return fmt.Errorf("bin %d of the histogram has the negative mass %g", bin, mass)
		}
		sum += mass
	}
	switch excess := math.Abs(sum - 1); {
	case excess > 1e-3+1e-12:
		return fmt.Errorf("the histogram sums to %.6g, not 1", sum)
	case excess > 1e-12:
		for bin := range masses {
			masses[bin] /= sum
		}
	}
	return nil
}

// Grades returns each row's grade of relevance.
func (t *Table) Grades() ([]float64, error) {
	grades := make([]float64, len(t.numbers))
	for i, row := range t.numbers {
		switch grades[i] = row[0]; {
		case row[0] < 0:
			return nil, t.RowError(i, fmt.Errorf("the grade %g is negative", row[0]))
		case t.guessed && row[0] != math.Trunc(row[0]):
			return nil, t.RowError(i, fmt.Errorf("the last column holds %g, which is unlike a grade; %s", row[0], whichLabels))
		}
	}
	return grades, nil
}

// Rankings returns each row's items, best first, and the names of the items.
func (t *Table) Rankings() ([][]int, []string, error) {
	if len(t.labels) > 1 {
		return t.rankingsFromPlaces()
	}
	c := t.labels[0]
	lists := make([][]string, len(c.values))
	for i, v := range c.values {
		if err := t.checkPresent(c, v); err != nil {
			return nil, nil, err
		}
		for name := range strings.SplitSeq(v.text, ">") {
			lists[i] = append(lists[i], strings.TrimSpace(name))
		}
		if len(lists[i]) < 2 || slices.Contains(lists[i], "") || strings.Contains(v.text, "=") {
			return nil, nil, t.valueError(v, fmt.Errorf("got %s, want a ranking without ties, such as b>a>c", quote(v.text)))
		}
	}
	n, err := t.newNumbering("item", slices.Concat(lists...), false, -1)
	if err != nil {
		return nil, nil, err
	}
	distinct := make([][]int, len(lists))
	for i, list := range lists {
		if distinct[i], err = n.ranking(list); err != nil {
			return nil, nil, t.valueError(c.values[i], err)
		}
	}
	if err := checkSize(len(c.codes), len(n.names)); err != nil {
		return nil, nil, t.Error(err)
	}
	rankings := make([][]int, len(c.codes))
	for i, code := range c.codes {
		rankings[i] = slices.Clone(distinct[code])
	}
	return rankings, n.names, nil
}

func (n numbering) ranking(list []string) ([]int, error) {
	ranking, seen := make([]int, len(list)), make([]bool, len(n.names))
	for p, name := range list {
		item, err := n.number(name)
		if err != nil {
			return nil, err
		}
		if seen[item] {
			return nil, fmt.Errorf("item %s is ranked twice", mention(name))
		}
		ranking[p], seen[item] = item, true
	}
	if item := slices.Index(seen, false); item >= 0 {
		return nil, fmt.Errorf("the ranking lacks %s; the file's items are %s", mention(n.names[item]), mentionAll(n.names))
	}
	return ranking, nil
}

// rankingsFromPlaces reads a column for each item, which holds its place.
func (t *Table) rankingsFromPlaces() ([][]int, []string, error) {
	m := len(t.labels)
	names, columns, err := t.labelOrder(m)
	if err != nil {
		return nil, nil, err
	}
	if names == nil {
		return nil, nil, t.Error(errors.New("columns without names could list items or their places; if each holds one item's place, name the items with sp.LabelNames"))
	}
	rankings := make([][]int, t.rows)
	places := make([]int, m)
	for i := range rankings {
		for item, j := range columns {
			c := t.labels[j]
			text := c.values[c.codes[i]].text
			var ok bool
			if places[item], ok = wholeNumber(text); !ok {
				return nil, nil, t.RowError(i, fmt.Errorf("the place of %s is not a whole number: %s", mention(names[item]), quote(text)))
			}
		}
		first := slices.Min(places)
		rankings[i] = slices.Repeat([]int{absent}, m)
		for item, place := range places {
			if first < 0 || first > 1 || place-first >= m || rankings[i][place-first] != absent {
				return nil, nil, t.RowError(i, fmt.Errorf("the places must be 1 to %d, or 0 to %d, each once", m, m-1))
			}
			rankings[i][place-first] = item
		}
	}
	return rankings, names, nil
}

// Groups lists the rows of each query or sequence, in order of first appearance.
// The rows of a sequence must be adjacent.
func (t *Table) Groups() ([][]int, error) {
	groups := make([][]int, len(t.group.values))
	for i, code := range t.group.codes {
		if rows := groups[code]; t.request.Kind == Sequences && len(rows) > 0 && rows[len(rows)-1] != i-1 {
			return nil, t.RowError(i, fmt.Errorf("sequence %s resumes after another; each needs a name of its own, on adjacent rows", mention(t.group.values[code].text)))
		}
		groups[code] = append(groups[code], i)
	}
	return groups, nil
}
