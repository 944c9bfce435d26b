package datafile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// A numbering gives numbers to the names of classes, labels or items.
type numbering struct {
	what     string // "class", "label" or "item"
	names    []string
	key      func(string) string // gives one spelling to the names that mean the same
	index    map[string]int
	byNumber bool // a cell may hold a number where names has words
	given    []string
}

// numerals returns count numbers from first, as text.
func numerals(first, count int) []string {
	names := make([]string, count)
	for j := range names {
		names[j] = strconv.Itoa(first + j)
	}
	return names
}

// canonical gives one spelling to a whole number.
func canonical(name string) string {
	if k, ok := wholeNumber(name); ok {
		return strconv.Itoa(k)
	}
	return name
}

// A codeSpelling is one that nothing gives to a number, but a code may have: 038, 1E2.
var codeSpelling = regexp.MustCompile(`^[-+]?0\d|^\d+[eE]\d+$`)

// canonicalUnlessCode is canonical, except that it leaves a code as it is.
func canonicalUnlessCode(name string) string {
	if codeSpelling.MatchString(name) {
		return name
	}
	return canonical(name)
}

func asWritten(name string) string { return name }

func countKeys(names []string, key func(string) string) int {
	keys := map[string]bool{}
	for _, name := range names {
		keys[key(name)] = true
	}
	return len(keys)
}

// chooseKey returns the loosest spelling that keeps apart the names in a list,
// and the codes in use: a file that has both 038 and 38 means two things by them.
func chooseKey(listed, used []string) func(string) string {
	switch all := countKeys(listed, asWritten); {
	case countKeys(listed, canonicalUnlessCode) < all:
		return asWritten
	case countKeys(listed, canonical) < all, countKeys(used, canonical) < countKeys(used, canonicalUnlessCode):
		return canonicalUnlessCode
	}
	return canonical
}

// sortNames sorts numbers by value, and words after them.
func sortNames(names []string) {
	key := make(map[string]float64, len(names))
	for _, name := range names {
		if v, err := parseNumber(name); err == nil {
			key[name] = v
		}
	}
	slices.SortFunc(names, func(a, b string) int {
		x, aIsNumber := key[a]
		y, bIsNumber := key[b]
		switch {
		case aIsNumber == bIsNumber:
			return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
		case aIsNumber:
			return -1
		}
		return 1
	})
}

// newNumbering numbers the names that a file uses. Whole numbers from 0 to
// keepUpTo keep their values, so that a file that lacks some still agrees with
// one that has them all. Other names are sorted, unless they are ordered already.
func (t *Table) newNumbering(what string, used []string, ordered bool, keepUpTo int) (numbering, error) {
	n := numbering{what: what, names: slices.Clone(t.request.Labels), given: t.givenNames}
	count := t.request.LabelCount
	if len(n.names) == 0 {
		n.names = slices.Clone(t.givenNames)
	}
	switch {
	case len(n.names) > 0:
		n.key = chooseKey(n.names, used)
	case ordered:
		n.key = chooseKey(used, nil)
	case t.request.Raw && slices.ContainsFunc(used, func(name string) bool { return !looksNumeric(name) }):
		n.key = canonicalUnlessCode // among words, 038 is a name too
	default:
		n.key = chooseKey(nil, used)
	}
	chosen := len(n.names) == 0
	if chosen {
		if err := checkSize(1, count); err != nil {
			return n, t.Error(err)
		}
		n.names = n.chooseNames(used, ordered, keepUpTo, count)
	}
	if count > 0 && len(n.names) != count {
		return n, t.Error(fmt.Errorf("there are %d names (%s), but %d are expected; list them with sp.LabelNames", len(n.names), mentionAll(n.names), count))
	}
	n.index, n.byNumber = make(map[string]int, len(n.names)), true
	for k, name := range n.names {
		n.index[n.key(name)] = k
		if _, ok := wholeNumber(name); ok {
			n.byNumber = false
		}
	}
	if len(n.index) < len(n.names) {
		return n, t.Error(fmt.Errorf("the names %s are not all different", mentionAll(n.names)))
	}
	if chosen && count == 0 && t.visit != nil {
		n.blankUnused(used)
	}
	return n, nil
}

func (n numbering) chooseNames(used []string, ordered bool, keepUpTo, count int) []string {
	var names []string
	seen, highest, keep := map[string]bool{}, -1, true
	for _, name := range used {
		k, whole := wholeNumber(name)
		keep = keep && whole && n.key(name) == strconv.Itoa(k) && k >= 0 && (k <= keepUpTo || count > 0 && keepUpTo >= 0)
		highest = max(highest, k)
		if name = n.key(name); !seen[name] {
			seen[name] = true
			names = append(names, name)
		}
	}
	switch {
	case keep && count > 0:
		return numerals(0, count)
	case keep:
		return numerals(0, highest+1)
	case !ordered:
		sortNames(names)
	}
	return names
}

func (n numbering) number(name string) (int, error) {
	k, whole := wholeNumber(name)
	if whole && k >= 0 && k < len(n.given) && n.byNumber {
		name, whole = n.given[k], false // the file's own numbers need not be the caller's
	}
	if k, ok := n.index[n.key(name)]; ok {
		return k, nil
	}
	if whole && n.byNumber && k >= 0 && k < len(n.names) {
		return k, nil
	}
	return 0, fmt.Errorf("%s %s is not among the %d expected (%s); read every file with sp.LabelNames or sp.LabelCount to allow for it",
		n.what, mention(name), len(n.names), mentionAll(n.names))
}

// checkPresent refuses the mark of a missing value, unless it is a known name.
func (t *Table) checkPresent(c *column, v value) error {
	if !isMissing(v.text) || c.declared || slices.Contains(t.request.Labels, v.text) {
		return nil
	}
	title := "the label"
	if c.name != "" {
		title = "label " + mention(c.name)
	}
	return t.valueError(v, t.missingValue(title, asLabel))
}

// labelOrder matches label columns to the names that were asked for. It returns
// the names, and for each of them its column.
func (t *Table) labelOrder(count int) (names []string, columns []int, err error) {
	own, wanted := t.labelColumnNames, t.request.Labels
	if t.labelsUnnamed {
		own = t.givenNames
	}
	if want := cmp.Or(len(wanted), t.request.LabelCount, len(own), count); want != count || own != nil && len(own) != count {
		return nil, nil, t.Error(fmt.Errorf("the file has %d label columns, but %d are expected", count, want))
	}
	columns = make([]int, count)
	index := indexNames(own)
	taken := make([]bool, count)
	for j := range columns {
		columns[j] = j
		if own == nil || len(wanted) == 0 || own[j] == wanted[j] && !taken[j] {
			taken[j] = true
			continue
		}
		if columns[j] = index.find(wanted[j]); columns[j] < 0 || taken[columns[j]] {
			return nil, nil, t.Error(fmt.Errorf("the label columns are %s, but %s is expected", mentionAll(own), mention(wanted[j])))
		}
		taken[columns[j]] = true
	}
	if len(wanted) == 0 {
		return own, columns, nil
	}
	return slices.Clone(wanted), columns, nil
}

// blankUnused empties the names that only fill the gaps between the numbers in use.
func (n numbering) blankUnused(used []string) {
	inUse := make([]bool, len(n.names))
	for _, name := range used {
		inUse[n.index[n.key(name)]] = true
	}
	for k := range n.names {
		if !inUse[k] {
			n.names[k] = ""
		}
	}
}

// keepsNumbers reports whether each name is its own number, or a blank.
func keepsNumbers(names []string) bool {
	for k, name := range names {
		if name != "" && name != strconv.Itoa(k) {
			return false
		}
	}
	return true
}

// MergeNames returns the names of the labels of several streams together. Numbers keep
// their values if they do in each. Other names are sorted, unless one list has them all.
func MergeNames(lists [][]string) (names []string) {
	longest, kept := 0, true
	for _, list := range lists {
		if longest = max(longest, len(list)); keepsNumbers(list) {
			list = slices.DeleteFunc(slices.Clone(list), func(name string) bool { return name == "" })
		} else {
			kept = false
		}
		all := slices.Concat(names, list)
		sortNames(all)
		switch all = slices.Compact(all); len(all) {
		case len(names):
		case len(list):
			names = list
		default:
			names = all
		}
	}
	if kept && longest > 0 {
		return numerals(0, longest)
	}
	return names
}
