// Package random is the source of every seeded choice.
package random

import (
	"maps"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/order"
)

// Changing the generator's second word would change users' splits.
const secondWord = 0x5eed

// New returns the generator behind every seeded call.
func New(seed uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, secondWord))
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
	// These are the first k of New(seed).Perm(n), found without holding n numbers.
	// Perm swaps i with a j ≤ i, for i from n−1 down. Undoing the swaps from the last
	// follows the first k places back, and the generator is replayed a stretch at a time.
	const stretch = 1 << 14
	source := *rand.NewPCG(seed, secondWord)
	rng, swaps := rand.New(&source), make([]int, 0, min(stretch, n-k))
	replay := func(top int) []int {
		swaps = swaps[:0]
		for i := top; i > top-stretch && i >= k; i-- {
			swaps = append(swaps, rng.IntN(i+1))
		}
		return swaps
	}
	var starts []rand.PCG
	for top := n - 1; top >= k; top -= stretch {
		starts = append(starts, source)
		replay(top)
	}
	drawn := make(map[int]bool, k)
	for i := range k {
		drawn[i] = true
	}
	for s, start := range slices.Backward(starts) {
		source = start
		top := n - 1 - s*stretch
		for step, j := range slices.Backward(replay(top)) {
			if drawn[j] {
				delete(drawn, j)
				drawn[top-step] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(drawn))
}
