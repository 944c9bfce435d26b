package random

import (
	"slices"
	"testing"
)

// Saved models and seeded results depend on this.
func TestSampleIsTheStartOfAPermutation(t *testing.T) {
	for seed, size := range [][2]int{{1, 0}, {2, 1}, {9, 8}, {100, 7}, {1<<14 + 5, 5}, {1<<14 + 6, 5}, {100_000, 2000}} {
		n, k := size[0], size[1]
		want := New(uint64(seed)).Perm(n)[:k]
		slices.Sort(want)
		if got := Sample(uint64(seed), n, k); !slices.Equal(got, want) {
			t.Errorf("%d of %d: got %v, want %v", k, n, got, want)
		}
	}
}
