package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A role is what becomes of a column.
type role uint8

const (
	asFeature role = iota
	asOneHot
	asLabel
	asGroup
	asFold
	ignored
)

// A field describes one column of a file.
type field struct {
	name   string
	values []string     // the values that the file declares for it, if any
	dates  *datePattern // set if the file declares that it holds dates
	role   role
}

// A header describes the columns of a file.
type header struct {
	fields []field
	named  bool
	// declared returns the columns that the file itself calls labels. It may be nil.
	declared func() ([]int, error)
}

var (
	usualLabelNames = []string{"class", "label", "labels", "target", "ranking", "grade", "relevance"}
	usualGroupNames = []string{"qid", "query", "sequence"}
)

func (h header) names() []string {
	names := make([]string, len(h.fields))
	for j, f := range h.fields {
		names[j] = f.name
	}
	return names
}

// with lists the columns that have a role.
func (h header) with(r role) []int {
	var columns []int
	for j, f := range h.fields {
		if f.role == r {
			columns = append(columns, j)
		}
	}
	return columns
}

// locate finds columns by name. Those of a file without names are "1", "2" and so on.
func (h header) locate(names ...string) ([]int, error) {
	if len(names) == 0 {
		return nil, nil
	}
	index := indexNames(h.names())
	columns := make([]int, len(names))
	for i, name := range names {
		switch columns[i] = index.find(name); columns[i] {
		case absent:
			return nil, fmt.Errorf("no column is named %s; the columns are %s", quote(name), mentionAll(h.names()))
		case repeated:
			return nil, fmt.Errorf("several columns are named %s", quote(name))
		}
	}
	return columns, nil
}

// usual lists the free columns that have one of the names.
func (h header) usual(names []string) []int {
	return slices.DeleteFunc(h.with(asFeature), func(j int) bool {
		return !slices.Contains(names, strings.ToLower(h.fields[j].name))
	})
}

func (h header) assign(r role, columns []int) {
	for _, j := range columns {
		h.fields[j].role = r
	}
}

func (h header) assignNamed(r role, names ...string) error {
	columns, err := h.locate(names...)
	h.assign(r, columns)
	return err
}

// assignRoles decides what becomes of each column, and returns the label columns in order.
func (t *Table) assignRoles(h header) ([]int, error) {
	r := t.request
	if !h.named {
		for j := range h.fields {
			h.fields[j].name = cmp.Or(h.fields[j].name, strconv.Itoa(j+1))
		}
	}
	if err := errors.Join(h.assignNamed(asOneHot, r.OneHot...), h.assignNamed(ignored, r.SkipColumns...)); err != nil {
		return nil, err
	}
	if len(r.Folds) > 0 {
		if err := h.assignNamed(asFold, "fold"); err != nil {
			return nil, fmt.Errorf("sp.InFolds: %w", err)
		}
	}
	if err := t.assignGroup(h); err != nil {
		return nil, err
	}
	var spare []int
	if h.named && len(r.Features) > 0 {
		spare = h.matchFeatures(r)
	}
	labels, err := t.chooseLabels(h, spare)
	if err != nil {
		return nil, err
	}
	h.assign(ignored, spare)
	if r.Raw && !h.named {
		defer h.nameByPosition(r.Features)
	}
	if r.Kind == Unlabeled {
		h.assign(ignored, labels)
		return nil, nil
	}
	if r.Kind.single() && len(labels) > 1 {
		return nil, fmt.Errorf("%d columns hold labels, but this reader takes one; use sp.ReadLabelSets or sp.ReadVectors, or give sp.LabelColumns(name)", len(labels))
	}
	for _, j := range labels {
		if h.fields[j].role == asLabel {
			return nil, fmt.Errorf("the label column %s is given twice", mention(h.fields[j].name))
		}
		h.fields[j].role = asLabel
	}
	return labels, nil
}

// nameByPosition gives the free columns the names, if there are as many of those.
func (h header) nameByPosition(names []string) {
	if free := h.with(asFeature); len(free) == len(names) {
		for k, j := range free {
			h.fields[j].name = names[k]
		}
	}
}

func (t *Table) assignGroup(h header) error {
	switch usual := h.usual(usualGroupNames); {
	case t.request.GroupColumn != "":
		return h.assignNamed(asGroup, t.request.GroupColumn)
	case !t.request.HasParts() || len(h.with(asGroup)) > 0:
		return nil
	case t.request.Like.GroupColumn != "" && slices.Contains(h.names(), t.request.Like.GroupColumn):
		return h.assignNamed(asGroup, t.request.Like.GroupColumn)
	case len(usual) == 1:
		h.assign(asGroup, usual)
		return nil
	}
	return errors.New("give sp.GroupColumn(name) for the column that tells which query or sequence a row belongs to")
}

// matchFeatures marks the columns that the wanted features spread out by
// value, and returns the free columns that they do not use.
func (h header) matchFeatures(r Request) (spare []int) {
	index := indexNames(h.names())
	used := map[string]bool{}
	for _, name := range slices.Concat(r.Features, r.Optional) {
		if r.Raw || index.find(name) != absent {
			used[strings.ToLower(name)] = true
		} else if source, _, ok := strings.Cut(name, valuesMark); ok {
			used[strings.ToLower(source)] = true
		} else if j := oneHotSource(index, name); j >= 0 {
			h.fields[j].role = asOneHot
		}
	}
	return slices.DeleteFunc(h.with(asFeature), func(j int) bool { return used[strings.ToLower(h.fields[j].name)] })
}

// chooseLabels picks the label columns: those that the caller names, else those
// that the file declares, else the one that looks the part.
func (t *Table) chooseLabels(h header, spare []int) ([]int, error) {
	r := t.request
	free := h.with(asFeature)
	switch count := max(r.LabelsFirst, r.LabelsLast); {
	case len(r.LabelColumns) > 0:
		return h.locate(r.LabelColumns...)
	case count > len(free):
		return nil, fmt.Errorf("%d label columns were asked for, but the file has %d columns", count, len(free))
	case r.LabelsFirst > 0:
		return free[:count], nil
	case r.LabelsLast > 0:
		return free[len(free)-count:], nil
	case r.LabelFile != "":
		return h.mulanLabels(r.LabelFile)
	case r.Kind == Unlabeled:
		if labels, err := h.locate(r.Like.LabelColumns...); err == nil && !h.named && len(free) == cmp.Or(r.FeatureCount, len(r.Features)+len(r.Optional))+len(labels) {
			return labels, nil
		}
		return nil, nil
	}
	if labels, err := h.locate(r.Like.LabelColumns...); err == nil && len(labels) > 0 && (h.named || r.Raw) {
		return labels, nil
	}
	if h.declared != nil {
		if labels, err := h.declared(); err != nil || len(labels) > 0 {
			return labels, err
		}
	}
	if h.named && len(r.Features) > 0 {
		free = spare
		if labels := h.spareNamed(r.Labels, spare); labels != nil && r.Kind != Classes && r.Kind != Sequences {
			return labels, nil
		}
	}
	usual := slices.DeleteFunc(h.usual(usualLabelNames), func(j int) bool { return !slices.Contains(free, j) })
	switch {
	case r.Kind == Vectors:
		return nil, errors.New(whichLabels)
	case len(usual) == 1:
		return usual, nil
	case len(r.Like.LabelColumns) > 0 && h.named && r.Raw:
		return nil, fmt.Errorf("the file lacks the labels, in %s; name their columns with sp.LabelColumns, or predict for it with the model's PredictFile", mentionAll(r.Like.LabelColumns))
	case len(usual) > 1, len(spare) > 1 && len(r.Labels) == 0:
		return nil, errors.New("several columns could hold the labels; " + whichLabels)
	case len(free) == 0:
		return nil, errors.New("no column is left for the labels; sp.ReadMatrix reads features alone")
	}
	if last := free[len(free)-1]; len(h.usual([]string{"x"})) == 0 &&
		slices.ContainsFunc(h.usual([]string{"y"}), func(j int) bool { return j != last && slices.Contains(free, j) }) {
		return nil, errors.New("either the column y or the last one could hold the labels; " + whichLabels)
	}
	t.guessed = true
	return free[len(free)-1:], nil
}

// spareNamed lists the spare columns that have one of the names.
func (h header) spareNamed(names []string, spare []int) []int {
	index := indexNames(names)
	var columns []int
	for _, j := range spare {
		if index.find(h.fields[j].name) != absent {
			columns = append(columns, j)
		}
	}
	return columns
}

const whichLabels = "say which columns hold the labels, with sp.LabelsLast(m), sp.LabelsFirst(m) or sp.LabelColumns(names…)"
