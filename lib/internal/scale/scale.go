// Package scale puts features on a common scale, learnt from training rows.
package scale

import (
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/rows"
)

// A Kind is a way to scale. The numbers are part of the model file format.
type Kind int

// The kinds.
const (
	Unscaled  Kind = iota // the features as they are
	ZScores               // each with mean 0 and variance 1
	UnitRange             // each running from 0 to 1
)

// String names the scaling.
func (s Kind) String() string {
	if s.Check() != nil {
		return fmt.Sprintf("Scaling(%d)", int(s))
	}
	return [...]string{"unscaled", "z-scores", "unit range"}[s]
}

// Check refuses a number that is no Kind.
func (s Kind) Check() error {
	if s < Unscaled || s > UnitRange {
		return fmt.Errorf("got scaling %d, want Unscaled, ZScores or UnitRange", int(s))
	}
	return nil
}

// Learn returns the transform that scales the columns of x. Sparse rows are
// scaled but not shifted, which would fill in their zeros.
func (s Kind) Learn(x rows.Rows) Transform {
	if rows.IsSparse(x) && s != Unscaled {
		return s.For(TallyOf(x))
	}
	switch s {
	case ZScores:
		return standardizing(rows.Expand(x), x.Width())
	case UnitRange:
		low, spans := ranges(rows.Expand(x))
		for j, span := range spans {
			if span == 0 {
				spans[j] = 1
			}
		}
		return Transform{Mean: low, Scale: spans}
	}
	return Transform{}
}

// isConstant reports whether a column differs only by rounding. Scaling up its
// last few digits would make any real difference in a new row huge.
func isConstant(low, high float64) bool { return high-low <= 1e-13*max(math.Abs(low), math.Abs(high)) }

// ranges returns the least value of each column and its span, which is 0 for a constant.
func ranges(x [][]float64) (low, spans []float64) {
	low, spans = slices.Clone(x[0]), slices.Clone(x[0])
	for _, row := range x {
		for j, v := range row {
			low[j], spans[j] = min(low[j], v), max(spans[j], v)
		}
	}
	for j, high := range spans {
		if spans[j] -= low[j]; isConstant(low[j], high) {
			spans[j] = 0
		}
	}
	return low, spans
}

// Useful lists the kinds worth trying on x. It leaves out those that would repeat another,
// and z-scores of binary or sparse features, which blow up the rare ones.
func Useful(x rows.Rows) []Kind {
	if AllBinary(x) || x.Width() == 1 {
		return []Kind{Unscaled}
	}
	if rows.IsSparse(x) {
		return []Kind{Unscaled, UnitRange}
	}
	_, spans := ranges(rows.Expand(x))
	spans = slices.DeleteFunc(spans, func(span float64) bool { return span == 0 })
	if len(spans) == 0 || slices.Max(spans) <= 1.25*slices.Min(spans) {
		return []Kind{Unscaled, ZScores}
	}
	return []Kind{Unscaled, ZScores, UnitRange}
}

// AllBinary reports whether every feature is 0 or 1.
func AllBinary(x rows.Rows) bool {
	for i := range x.Len() {
		if slices.ContainsFunc(x.At(i).Value, func(v float64) bool { return v != 0 && v != 1 }) {
			return false
		}
	}
	return true
}

// A Transform maps feature j to (x − Mean[j]) / Scale[j]. Its zero value changes
// nothing.
type Transform struct{ Mean, Scale []float64 }

// standardizing returns the scaling that gives x's columns mean 0 and variance 1.
func standardizing(x [][]float64, width int) Transform {
	s := Transform{Mean: make([]float64, width), Scale: make([]float64, width)}
	n := float64(len(x))
	// Summing offsets from the first row makes a constant column's mean exact.
	for _, row := range x {
		for j, v := range row {
			s.Mean[j] += v - x[0][j]
		}
	}
	for j := range s.Mean {
		s.Mean[j] = x[0][j] + s.Mean[j]/n
	}
	for _, row := range x {
		for j, v := range row {
			s.Scale[j] += (v - s.Mean[j]) * (v - s.Mean[j])
		}
	}
	_, spans := ranges(x)
	for j, squares := range s.Scale {
		if s.Scale[j] = math.Sqrt(squares / n); s.Scale[j] == 0 || spans[j] == 0 {
			s.Scale[j] = 1
		}
	}
	return s
}

// Suits reports whether the transform serves rows or parts of the given width.
func (s Transform) Suits(width int) bool {
	return len(s.Mean) == len(s.Scale) && (len(s.Mean) == 0 || len(s.Mean) == width)
}

// Apply returns scaled copies of rows, each of which holds one or more parts.
func (s Transform) Apply(x rows.Rows) rows.Rows {
	width := len(s.Mean)
	if width == 0 {
		return x
	}
	if rows.IsSparse(x) && !slices.ContainsFunc(s.Mean, func(mean float64) bool { return mean != 0 }) {
		return rows.Map(x, func(row rows.Row) {
			for k, j := range row.Index {
				row.Value[k] /= s.Scale[int(j)%width]
			}
		})
	}
	scaled := make(rows.Dense, x.Len())
	for i, row := range rows.Expand(x) {
		scaled[i] = make([]float64, len(row))
		for from := 0; from < len(row); from += width {
			for j, v := range row[from : from+width] {
				scaled[i][from+j] = (v - s.Mean[j]) / s.Scale[j]
			}
		}
	}
	return scaled
}
