// Package random is the source of every seeded choice.
package random

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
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
