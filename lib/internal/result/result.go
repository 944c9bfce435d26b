// Package result holds the plain values that several stages give. Package sp
// documents a twin of each.
package result

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// A Summary describes a data set, a loss or a model in a few lines.
type Summary struct {
	Title string
	Facts []Fact
	Notes []string // what the reader should be warned of
}

// A Fact is one line of a Summary.
type Fact struct{ Name, Value string }

// Add appends a fact.
func (s *Summary) Add(name, format string, args ...any) {
	s.Facts = append(s.Facts, Fact{name, fmt.Sprintf(format, args...)})
}

// String returns the summary as lines of text.
func (s Summary) String() string {
	lines := []string{s.Title}
	for _, f := range s.Facts {
		lines = append(lines, "  "+f.Name+": "+f.Value)
	}
	for _, note := range s.Notes {
		lines = append(lines, "  note: "+note)
	}
	return strings.Join(lines, "\n")
}

// An Estimate is a mean with its standard error.
type Estimate struct {
	Mean   float64
	StdErr float64   // NaN when there is only one value
	Values []float64 // what was averaged: one for each row, fold or repeat
	Notes  []string  // what the reader should be warned of
}

// EstimateOf returns the mean of the values.
func EstimateOf(values []float64) Estimate {
	e := Estimate{Mean: stat.Mean(values, nil), StdErr: math.NaN(), Values: values}
	if len(values) > 1 {
		e.StdErr = stat.StdErr(stat.StdDev(values, nil), float64(len(values)))
	}
	return e
}

// String returns the estimate as "mean ± standard error".
func (e Estimate) String() string {
	text := fmt.Sprintf("%.4g", e.Mean)
	if !math.IsNaN(e.StdErr) {
		text += fmt.Sprintf(" ± %.2g", e.StdErr)
	}
	return Summary{Title: text, Notes: e.Notes}.String()
}

// A Curve is one or more lines on common axes, such as a learning curve.
type Curve struct {
	Title          string
	XLabel, YLabel string
	LogX, LogY     bool
	Series         []Series
	Notes          []string
}

// A Series is one line of a Curve.
type Series struct {
	Name      string
	X, Y      []float64
	StdErr    []float64 // of each Y, drawn as a band; nil if there is none
	Reference bool      // a bound or a baseline, not a measurement
}

// Append adds a point, with a band of no width if it has no standard error.
func (s *Series) Append(x float64, e Estimate) {
	if math.IsNaN(e.StdErr) {
		e.StdErr = 0
	}
	s.X, s.Y, s.StdErr = append(s.X, x), append(s.Y, e.Mean), append(s.StdErr, e.StdErr)
}

// A Table holds the risks of learners (its rows) under losses (its columns).
// The lowest mean of a column is the best.
type Table struct {
	Title   string
	Rows    []string
	Columns []string
	Cells   [][]Estimate
	Notes   []string
	Overlap float64 // of a cross-validation, the ratio of test rows to training rows
}
