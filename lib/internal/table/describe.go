package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Gaps counts the missing cells.
func (c *Column) Gaps() (gaps int) {
	for i := range c.Len() {
		if c.Gap(i) {
			gaps++
		}
	}
	return gaps
}

// Describe says in a few words what the cells are: their range, or their commonest values.
func (c *Column) Describe() string {
	filled := c.Len() - c.Gaps()
	switch {
	case !c.Kind.IsFeature():
		return "left out"
	case filled == 0:
		return "only gaps"
	case c.Kind == Category:
		return c.describeValues()
	case c.Kind == Text:
		words := 0
		for _, text := range c.Texts {
			words += countWords(text)
		}
		return fmt.Sprintf("%.0f words on average", float64(words)/float64(filled))
	}
	low, high, sum := math.Inf(1), math.Inf(-1), 0.0
	for _, v := range c.Numbers {
		if !math.IsNaN(v) {
			low, high, sum = min(low, v), max(high, v), sum+v
		}
	}
	if c.Kind == Boolean {
		return fmt.Sprintf("%.0f true, %.0f false", sum, float64(filled)-sum)
	}
	return c.Kind.Format(low) + " to " + c.Kind.Format(high)
}

func (c *Column) describeValues() string {
	counts := make([]int, len(c.Values))
	var used []int32
	for _, code := range c.Codes {
		if code >= 0 {
			if counts[code]++; counts[code] == 1 {
				used = append(used, code)
			}
		}
	}
	slices.SortStableFunc(used, func(a, b int32) int { return cmp.Compare(counts[b], counts[a]) })
	var shown []string
	for room := 40; len(shown) < len(used); {
		value := Show(c.Values[used[len(shown)]])
		if room -= len(value) + 2; room < 0 && len(shown) > 0 {
			shown = append(shown, "…")
			break
		}
		shown = append(shown, value)
	}
	if len(used) == 1 {
		return "always " + shown[0]
	}
	return fmt.Sprintf("%d values: %s", len(used), strings.Join(shown, ", "))
}

// Show shortens a name or a value for a message, and quotes it if it could be misread there.
func Show(text string) string {
	if runes := []rune(text); len(runes) > 32 {
		text = string(runes[:31]) + "…"
	}
	if quoted := strconv.Quote(text); len(quoted) > len(text)+2 || strings.Contains(text, ",") {
		return quoted
	}
	return text
}

// Notes tells of the columns that are no features.
func Notes(fields []Field) (notes []string) {
	for _, f := range fields {
		switch f.Kind {
		case Identifier:
			notes = append(notes, fmt.Sprintf("column %q is left out as an identifier; sp.CategoryColumns, sp.NumberColumns or sp.TextColumns would make it a feature", f.Name))
		case Empty:
			notes = append(notes, fmt.Sprintf("column %q is left out, since it is empty", f.Name))
		}
	}
	return notes
}

// CountKinds says how many of the columns are of each kind.
func CountKinds(columns []Column) string {
	var counts [kinds]int
	for _, c := range columns {
		counts[c.Kind]++
	}
	var parts []string
	for kind := range kinds {
		if counts[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%v × %d", kind, counts[kind]))
		}
	}
	return strings.Join(parts, ", ")
}
