package measures

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Difference is the mean of paired differences, with Student's test that it is 0.
type Difference struct {
	Mean, StdErr float64
	Low, High    float64 // its 95% confidence interval
	P            float64 // two-sided
}

// Paired compares two or more pairs of values. Folds share training rows, which
// makes their differences alike and the plain test far too eager, so the variance
// of the mean is Nadeau and Bengio's
//
//	s²·(1/n + overlap)
//
// where overlap is the ratio of test rows to training rows. It is 0 for
// independent pairs, such as the rows of one test set.
func Paired(a, b []float64, overlap float64) Difference {
	n := float64(len(a))
	mean, variance := stat.MeanVariance(floats.SubTo(make([]float64, len(a)), a, b), nil)
	d, student := Difference{Mean: mean, StdErr: math.Sqrt(max(variance, 0) * (1/n + overlap)), P: 1}, distuv.StudentsT{Sigma: 1, Nu: n - 1}
	// Equal risks that were summed in different orders differ by rounding, and can do so steadily.
	if math.Abs(mean) > 1e-12*floats.Norm(a, 1)/n {
		d.P = 2 * student.CDF(-math.Abs(mean)/d.StdErr)
	}
	margin := student.Quantile(0.975) * d.StdErr
	d.Low, d.High = mean-margin, mean+margin
	return d
}
