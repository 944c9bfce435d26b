package encode

import (
	"context"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/encode/text"
	"github.com/structpred/structpred/lib/internal/table"
)

// A Coding is what was learnt about one column. Its features come in the order of its fields.
type Coding struct {
	Field table.Field

	Mean, Scale float64   // the feature (x − Mean)/Scale, unless Scale is 0
	Steps       []float64 // thresholds, increasing
	Lower       int       // how many of them are below the median
	Cycles      []Cycle
	Values      []string // sorted; a value alone gets no feature
	Vocabulary  text.Vocabulary
	Flag        bool // for gaps
}

func (s Spec) fitColumn(ctx context.Context, column *table.Column) (c Coding, err error) {
	c.Field = column.Field
	if err := ctx.Err(); err != nil || !c.Field.Kind.IsFeature() {
		return c, err
	}
	gaps := column.Gaps()
	c.Flag = gaps > 0 && gaps < column.Len()
	switch c.Field.Kind {
	case table.Category:
		c.Values = usedValues(column)
	case table.Text:
		c.Vocabulary, err = text.Fit(ctx, column.Texts)
	default:
		c.fitNumbers(slices.DeleteFunc(slices.Clone(column.Numbers), math.IsNaN), s.Steps)
	}
	return c, err
}

func usedValues(column *table.Column) (values []string) {
	used := make([]bool, len(column.Values))
	for _, code := range column.Codes {
		if code >= 0 && !used[code] {
			used[code], values = true, append(values, column.Values[code])
		}
	}
	slices.Sort(values)
	return values
}

func (c *Coding) valueWidth() int {
	if len(c.Values) == 1 {
		return 0
	}
	return len(c.Values)
}

func count(present bool) int {
	if present {
		return 1
	}
	return 0
}

func (c *Coding) width() int {
	width := count(c.Scale > 0) + len(c.Steps) + c.valueWidth() + c.Vocabulary.Width() + count(c.Flag)
	for _, cycle := range c.Cycles {
		width += cycle.phases()
	}
	return width
}

// valid reports whether encoding with c stays within its block.
func (c *Coding) valid() bool {
	kind := c.Field.Kind
	return kind <= table.Empty && (kind.IsFeature() || c.width() == 0) &&
		c.Scale >= 0 && !math.IsInf(c.Scale, 0) && math.Abs(c.Mean) <= math.MaxFloat64 &&
		c.Lower >= 0 && c.Lower <= len(c.Steps) && slices.IsSorted(c.Steps) && !slices.ContainsFunc(c.Cycles, func(c Cycle) bool { return c >= cycles }) &&
		(kind.Numeric() || c.Scale == 0 && len(c.Steps)+len(c.Cycles) == 0) &&
		(kind == table.Category || len(c.Values) == 0) && (kind == table.Text || c.Vocabulary.Width() == 0)
}

// name describes feature j of the block.
func (c *Coding) name(j int) string {
	name := c.Field.Name
	switch {
	case c.Flag && j == c.width()-1:
		return name + " is missing"
	case c.Field.Kind == table.Category:
		return name + "=" + c.Values[j]
	case c.Field.Kind == table.Text:
		return name + ": " + c.Vocabulary.Name(j)
	}
	switch j -= count(c.Scale > 0); {
	case j < 0:
		return name
	case j < c.Lower:
		return name + " < " + c.Field.Kind.Format(c.Steps[j])
	case j < len(c.Steps):
		return name + " ≥ " + c.Field.Kind.Format(c.Steps[j])
	}
	j -= len(c.Steps)
	k := 0
	for ; j >= c.Cycles[k].phases(); k++ {
		j -= c.Cycles[k].phases()
	}
	return name + " " + c.Cycles[k].name(j)
}

// A lookup finds a category exactly or, failing that, in the one other spelling that was seen.
type lookup struct{ exact, loose map[string]int32 }

const unseen = -1

func newLookup(values []string) lookup {
	l := lookup{make(map[string]int32, len(values)), make(map[string]int32, len(values))}
	for j, value := range values {
		l.exact[value] = int32(j)
		key := datafile.Spelling(value)
		if _, taken := l.loose[key]; taken {
			j = unseen
		}
		l.loose[key] = int32(j)
	}
	return l
}

func (l lookup) find(value string) int32 {
	if j, ok := l.exact[value]; ok {
		return j
	}
	if j, ok := l.loose[datafile.Spelling(value)]; ok {
		return j
	}
	return unseen
}
