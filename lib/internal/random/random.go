// Package random is the source of every seeded choice.
package random

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/order"
)

// New returns the generator behind every seeded call. Changing its second
// word would change users' splits.
func New(seed uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, 0x5eed))
}

// Uniform draws a number from lo to hi.
func Uniform(rng *rand.Rand, lo, hi float64) float64 { return min(lo+(hi-lo)*rng.Float64(), hi) }

// Normal draws a vector of standard Gaussians.
func Normal(rng *rand.Rand, size int) []float64 {
	v := make([]float64, size)
	for j := range v {
		v[j] = rng.NormFloat64()
	}
	return v
}

// Draw returns an index with probability in proportion to its weight.
func Draw(rng *rand.Rand, weights []float64) int {
	rest := rng.Float64() * floats.Sum(weights)
	for i, w := range weights {
		if rest -= w; rest < 0 {
			return i
		}
	}
	return floats.MaxIdx(weights)
}

// Digits draws n numbers from 0 to base−1.
func Digits(rng *rand.Rand, n, base int) []int {
	digits := make([]int, n)
	for t := range digits {
		digits[t] = rng.IntN(base)
	}
	return digits
}

// Sample returns k of the numbers below n, or all if there are no more, in
// increasing order. It holds every smaller sample of the same seed. Unlike every
// so-many-th row, it cannot fall in step with a pattern in a file.
func Sample(seed uint64, n, k int) []int {
	if k >= n {
		return order.UpTo(n)
	}
	drawn := New(seed).Perm(n)[:k]
	slices.Sort(drawn)
	return drawn
}
