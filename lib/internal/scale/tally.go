package scale

import (
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/rows"
)

// A Tally is what a scaling needs of some rows. Those of blocks add up.
type Tally struct {
	Rows                     float64
	Mean, Squares, Low, High []float64 // the squares are of the offsets from the mean
	Sparse                   bool
}

// TallyOf returns the tally of at least one row.
func TallyOf(x rows.Rows) Tally {
	n, vector := float64(x.Len()), func() []float64 { return make([]float64, x.Width()) }
	t := Tally{n, vector(), vector(), slices.Repeat([]float64{math.Inf(1)}, x.Width()), slices.Repeat([]float64{math.Inf(-1)}, x.Width()), rows.IsSparse(x)}
	for i := range x.Len() {
		x.At(i).AddTo(t.Mean, 1/n)
	}
	counts := vector()
	for i := range x.Len() {
		for j, v := range x.At(i).NonZeros() {
			counts[j]++
			t.Squares[j] += (v - t.Mean[j]) * (v - t.Mean[j])
			t.Low[j], t.High[j] = min(t.Low[j], v), max(t.High[j], v)
		}
	}
	for j, count := range counts {
		if count < n {
			t.Low[j], t.High[j] = min(t.Low[j], 0), max(t.High[j], 0)
			t.Squares[j] += (n - count) * t.Mean[j] * t.Mean[j]
		}
	}
	return t
}

// Add takes in the tally of more rows, and may keep it.
func (t *Tally) Add(more Tally) {
	if t.Rows == 0 {
		*t = more
		return
	}
	share := more.Rows / (t.Rows + more.Rows)
	for j, mean := range more.Mean {
		gap := mean - t.Mean[j]
		t.Mean[j] += share * gap
		t.Squares[j] += more.Squares[j] + t.Rows*share*gap*gap
		t.Low[j], t.High[j] = min(t.Low[j], more.Low[j]), max(t.High[j], more.High[j])
	}
	t.Rows += more.Rows
}

// For is Learn on the rows that were tallied.
func (s Kind) For(t Tally) Transform {
	if s == Unscaled {
		return Transform{}
	}
	to := Transform{Mean: make([]float64, len(t.Mean)), Scale: make([]float64, len(t.Mean))}
	for j := range t.Mean {
		switch {
		case isConstant(t.Low[j], t.High[j]):
			to.Scale[j] = 1
		case s == UnitRange:
			to.Scale[j] = t.High[j] - t.Low[j]
		default:
			to.Scale[j] = math.Sqrt(t.Squares[j] / t.Rows)
		}
	}
	switch {
	case t.Sparse:
	case s == UnitRange:
		copy(to.Mean, t.Low)
	default:
		copy(to.Mean, t.Mean)
	}
	return to
}
