package linalg

import "slices"

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float64) bool { return v-v == 0 }

// AllFinite reports whether every value is Finite.
func AllFinite(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return !Finite(v) })
}

// Indicator is 1 for true and 0 for false.
func Indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// SquaredDistance returns ‖x − y‖².
func SquaredDistance(x, y []float64) (sum float64) {
	for j := range x {
		sum += (x[j] - y[j]) * (x[j] - y[j])
	}
	return sum
}
