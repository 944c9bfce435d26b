package sweep

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/structpred/structpred/cmd/sprepl/internal/ipynb"
)

// maxRuns is Slurm's default for the number of jobs that a whole cluster holds.
const maxRuns = 10_000

// A Grid is parameters, each with the values to try.
type Grid []axis

type axis struct {
	name   string
	values []string
}

// Add reads name=v1,v2.
func (g *Grid) Add(text string) error {
	p, err := ipynb.ParseParameter(text)
	switch {
	case err != nil:
		return err
	case !utf8.ValidString(text):
		return fmt.Errorf("the values of %s are not UTF-8", p.Name)
	case slices.ContainsFunc(*g, func(a axis) bool { return a.name == p.Name }):
		return fmt.Errorf("%s is given twice; list its values once, with commas between", p.Name)
	}
	values, seen := splitValues(p.Value), map[string]bool{}
	for _, value := range values {
		if seen[value] {
			return fmt.Errorf("%s has the value %q twice", p.Name, value)
		}
		seen[value] = true
	}
	runs := len(values)
	for _, a := range *g {
		runs *= len(a.values)
	}
	if runs > maxRuns {
		return fmt.Errorf("with %s the grid has %d runs, and the limit is %d", p.Name, runs, maxRuns)
	}
	*g = append(*g, axis{p.Name, values})
	return nil
}

// splitValues cuts at each comma that is outside brackets and double quotes. \, is a comma that does not cut.
func splitValues(list string) []string {
	var values []string
	var value strings.Builder
	depth, quoted := 0, false
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case strings.HasPrefix(list[i:], `\,`):
			i++
		case quoted && c == '\\' && i+1 < len(list):
			value.WriteByte(c)
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(depth-1, 0)
		case c == ',' && depth == 0:
			values = append(values, value.String())
			value.Reset()
			continue
		}
		value.WriteByte(list[i])
	}
	return append(values, value.String())
}

// A setting is one value for each parameter.
type setting []ipynb.Parameter

// settings lists the combinations, with the last parameter changing fastest.
func (g Grid) settings() []setting {
	all := []setting{nil}
	for _, a := range g {
		var longer []setting
		for _, s := range all {
			for _, value := range a.values {
				longer = append(longer, append(slices.Clone(s), ipynb.Parameter{Name: a.name, Value: value}))
			}
		}
		all = longer
	}
	return all
}

func (s setting) String() string {
	pairs := make([]string, len(s))
	for i, p := range s {
		pairs[i] = p.Name + "=" + p.Value
	}
	return strings.Join(pairs, " ")
}

// id names the run of some code under s. Its start is for people, and is safe in any file
// system and any shell. Its hash tells runs apart. The order of the parameters does not count.
func (s setting) id(code string) string {
	s = slices.SortedFunc(slices.Values(s), func(a, b ipynb.Parameter) int { return strings.Compare(a.Name, b.Name) })
	label := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("=.+-", r) {
			return r
		}
		return '_'
	}, s.String())
	return label[:min(len(label), 80)] + "." + digest(fmt.Appendf(nil, "%s %q", code, []ipynb.Parameter(s)))
}
