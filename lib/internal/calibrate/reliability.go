package calibrate

import (
	"math"
	"slices"
)

// A Bin gathers forecasts of about one probability.
type Bin struct {
	Count     int
	Predicted float64 // their mean
	Observed  float64 // the share that came true
}

// Bins sorts forecasts into n equal ranges of probability, each with its upper
// end, and returns those that are not empty.
func Bins(p []float64, happened []bool, n int) []Bin {
	bins := make([]Bin, n)
	for i, v := range p {
		b := &bins[min(max(int(math.Ceil(v*float64(n)))-1, 0), n-1)]
		b.Count++
		if b.Predicted += v; happened[i] {
			b.Observed++
		}
	}
	bins = slices.DeleteFunc(bins, func(b Bin) bool { return b.Count == 0 })
	for k, b := range bins {
		bins[k].Predicted, bins[k].Observed = b.Predicted/float64(b.Count), b.Observed/float64(b.Count)
	}
	return bins
}

// Error is the expected calibration error: the mean, over forecasts, of the gap
// between what their bin predicted and observed.
func Error(bins []Bin) float64 {
	sum, count := 0.0, 0
	for _, b := range bins {
		sum, count = sum+float64(b.Count)*math.Abs(b.Predicted-b.Observed), count+b.Count
	}
	return sum / float64(count)
}
