package datafile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Sets returns each row's set of labels, and the names of the labels. They come
// from a column for each label, or from one column of lists.
func (t *Table) Sets() ([][]bool, []string, error) {
	c := t.labels[0]
	switch {
	case len(t.labels) > 1:
		return t.setsFromColumns()
	case t.lists:
		return t.setsFromLists(c)
	}
	flags := !slices.ContainsFunc(c.values, func(v value) bool {
		_, ok := parseFlag(v.text)
		return !ok && !isMissing(v.text) || strings.Contains(v.text, ",")
	})
	numbers := !slices.ContainsFunc(c.values, func(v value) bool { _, err := parseNumber(v.text); return err != nil })
	switch severalExpected := max(len(t.request.Labels), t.request.LabelCount) > 1; {
	case t.guessed && (c.declared || flags && c.holdsAny() || numbers && t.request.Features == nil):
		return nil, nil, t.Error(errors.New("no XML file beside it, -C flag or column of lists identifies the labels; " + whichLabels))
	case flags && c.holdsAny() && (!severalExpected || slices.Contains(t.request.Labels, c.name)):
		return t.setsFromColumns()
	}
	return t.setsFromLists(c)
}

// holdsAny reports whether any cell is filled.
func (c *column) holdsAny() bool { return len(c.values) > 1 || c.values[0].text != "" }

// parseFlag reads the cell of a column that says whether a row has one label.
func parseFlag(text string) (in, ok bool) {
	switch strings.ToLower(canonical(strings.Replace(text, ",", ".", 1))) {
	case "1", "yes":
		return true, true
	case "0", "-1", "no":
		return false, true
	}
	v, ok := parseBoolean(text)
	return v == 1, ok
}

func (t *Table) setsFromColumns() ([][]bool, []string, error) {
	names, columns, err := t.labelOrder(len(t.labels))
	if err != nil {
		return nil, nil, err
	}
	sets := newSets(t.rows, len(columns))
	for label, j := range columns {
		c := t.labels[j]
		in, err := t.parseFlags(c)
		if err != nil {
			return nil, nil, err
		}
		for i, code := range c.codes {
			if in[code] {
				sets[i][label] = true
			}
		}
	}
	return sets, names, nil
}

// parseFlags reads each value of a label's column.
func (t *Table) parseFlags(c *column) ([]bool, error) {
	in := make([]bool, len(c.values))
	signs := slices.ContainsFunc(c.values, func(v value) bool { return v.place >= 0 && canonical(v.text) == "-1" })
	for i, v := range c.values {
		var ok bool
		switch in[i], ok = parseFlag(v.text); {
		case v.place < 0:
		case isMissing(v.text):
			return nil, t.valueError(v, t.missingValue("label "+mention(c.name), asLabel))
		case !ok:
			return nil, t.valueError(v, fmt.Errorf("label %s is %s, want 0 or 1", mention(c.name), quote(v.text)))
		case signs && canonical(v.text) == "0":
			return nil, t.valueError(v, fmt.Errorf("label %s is 0 here and -1 elsewhere, so one of them may mean unknown", mention(c.name)))
		}
	}
	return in, nil
}

func newSets(n, m int) [][]bool {
	sets, cells := make([][]bool, n), make([]bool, n*m)
	for i := range sets {
		sets[i] = cells[i*m : (i+1)*m : (i+1)*m]
	}
	return sets
}

func (t *Table) setsFromLists(c *column) ([][]bool, []string, error) {
	separators, err := t.listSeparators(c)
	if err != nil {
		return nil, nil, err
	}
	lists := make([][]string, len(c.values))
	for i, v := range c.values {
		if v.text == "" {
			continue
		}
		if err := t.checkPresent(c, v); err != nil {
			return nil, nil, err
		}
		lists[i] = splitList(v.text, separators)
		if err := t.checkLabelNumbers(lists[i]); err != nil {
			return nil, nil, t.valueError(v, err)
		}
	}
	n, err := t.newNumbering("label", slices.Concat(lists...), false, maxColumns)
	if err != nil {
		return nil, nil, err
	}
	if len(n.names) == 0 {
		return nil, nil, t.Error(errors.New("no row has a label; give sp.Like(train) or sp.LabelCount(m)"))
	}
	if err := checkSize(t.rows, len(n.names)); err != nil {
		return nil, nil, t.Error(fmt.Errorf("too many labels: %w", err))
	}
	members, lastSeen := make([][]int, len(lists)), make([]int, len(n.names))
	for i, list := range lists {
		for _, name := range list {
			label, err := n.number(name)
			if err != nil {
				return nil, nil, t.valueError(c.values[i], err)
			}
			if !t.lists && lastSeen[label] == i+1 {
				return nil, nil, t.valueError(c.values[i], fmt.Errorf(
					"the list names the label %s twice; if it holds a 0 or 1 for each label, give each a column of its own", quote(name)))
			}
			members[i], lastSeen[label] = append(members[i], label), i+1
		}
	}
	sets := newSets(t.rows, len(n.names))
	for i, code := range c.codes {
		for _, label := range members[code] {
			sets[i][label] = true
		}
	}
	return sets, n.names, nil
}

// checkLabelNumbers refuses what cannot be a label's number in a format that has only numbers.
func (t *Table) checkLabelNumbers(list []string) error {
	if !t.lists {
		return nil
	}
	for _, name := range list {
		if k, ok := wholeNumber(name); !ok || k < 0 || k >= maxColumns {
			return fmt.Errorf("the label %s is not a whole number from 0 to the limit of %d", quote(name), maxColumns-1)
		}
	}
	return nil
}
