package encode

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/table"
)

const (
	// rounding is the relative spread that arithmetic leaves in a constant.
	rounding = 0x1p-46
	// farthest keeps the square of a z-score finite.
	farthest = 1e100
)

// fitNumbers learns from the cells that are not gaps, which it may reorder.
func (c *Coding) fitNumbers(values []float64, steps int) {
	if len(values) == 0 {
		return
	}
	low, high := slices.Min(values), slices.Max(values)
	size := max(-low, high)
	if high-low <= rounding*size {
		return
	}
	// In units of a power of two near size, which is exact, no sum can overflow.
	_, exponent := math.Frexp(size)
	n, unit := float64(len(values)), math.Ldexp(1, exponent-1)
	var mean, squares float64
	for _, v := range values {
		mean += v/unit - low/unit
	}
	mean = mean/n + low/unit
	for _, v := range values {
		squares += (v/unit - mean) * (v/unit - mean)
	}
	c.Mean, c.Scale = mean*unit, math.Sqrt(squares/n)*unit
	switch c.Field.Kind {
	case table.Boolean:
		c.Scale = 1
	case table.Date:
		c.Cycles = recurring(values, high-low)
	}
	if steps > 0 {
		c.fitSteps(values, steps)
	}
}

// fitSteps puts thresholds between neighbouring values, at quantiles of the
// distinct ones, so that a value that most rows share does not take them all.
func (c *Coding) fitSteps(values []float64, most int) {
	slices.Sort(values)
	median := values[len(values)/2]
	distinct := slices.Compact(values)
	if len(distinct) <= 2 {
		return // the z-score says as much
	}
	steps := min(most, len(distinct)-1)
	for k := 1; k <= steps; k++ {
		above := k * len(distinct) / (steps + 1)
		c.Steps = append(c.Steps, distinct[above-1]/2+distinct[above]/2)
	}
	c.Lower = c.passed(median)
}

// passed counts the thresholds t with v ≥ t.
func (c *Coding) passed(v float64) int {
	return sort.Search(len(c.Steps), func(k int) bool { return c.Steps[k] > v })
}

// appendNumber appends the features of v. A step is 1[x ≥ t] above the median
// and 1[x < t] below it. With an intercept those span what 1[x ≥ t] alone would,
// but only the thresholds between x and the median are not zero.
func (c *Coding) appendNumber(row rows.Row, first int, v, height float64) rows.Row {
	if c.Scale > 0 {
		row = put(row, first, max(-farthest, min((v/2-c.Mean/2)/c.Scale*2, farthest)))
		first++
	}
	passed := c.passed(v)
	for k := min(passed, c.Lower); k < max(passed, c.Lower); k++ {
		row = put(row, first+k, height)
	}
	first += len(c.Steps)
	for _, cycle := range c.Cycles {
		row = put(row, first+cycle.phase(v), 1)
		first += cycle.phases()
	}
	return row
}

func put(row rows.Row, j int, v float64) rows.Row {
	return rows.Row{Index: append(row.Index, int32(j)), Value: append(row.Value, v)}
}

// A Cycle is a way in which dates recur. Model files store its number.
type Cycle uint8

const (
	months Cycle = iota
	weekdays
	hours
	cycles
)

const day = 24 * 60 * 60

func (c Cycle) phases() int     { return [cycles]int{12, 7, 24}[c] }
func (c Cycle) period() float64 { return [cycles]float64{365 * day, 7 * day, day}[c] }

func (c Cycle) phase(seconds float64) int {
	switch t := time.Unix(int64(math.Floor(seconds)), 0).UTC(); c {
	case months:
		return int(t.Month() - time.January)
	case weekdays:
		return int(t.Weekday())
	default:
		return t.Hour()
	}
}

func (c Cycle) name(phase int) string {
	switch c {
	case months:
		return "in " + (time.January + time.Month(phase)).String()
	case weekdays:
		return "on " + time.Weekday(phase).String()
	}
	return fmt.Sprintf("in hour %d", phase)
}

// recurring lists the cycles that the dates go through more than once, in more than one phase.
func recurring(dates []float64, span float64) (found []Cycle) {
	for c := range cycles {
		first := c.phase(dates[0])
		if span > 1.5*c.period() && slices.ContainsFunc(dates, func(v float64) bool { return c.phase(v) != first }) {
			found = append(found, c)
		}
	}
	return found
}
