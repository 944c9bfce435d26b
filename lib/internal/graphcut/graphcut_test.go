package graphcut

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Whole numbers keep sums exact and make ties common.
func whole(rng *rand.Rand, lo, hi int) float64 { return float64(lo + rng.IntN(hi-lo+1)) }

func score(gain []float64, edges []Edge, in func(node int) bool) (sum float64) {
	for node, g := range gain {
		if in(node) {
			sum += g
		}
	}
	for _, e := range edges {
		if in(e.A) != in(e.B) {
			sum -= e.Cost
		}
	}
	return sum
}

// The best labellings are closed under intersection, and the source side of the cut is the least of them.
func TestBestIsTheLeastOfTheBestByEnumeration(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		gain := make([]float64, 1+rng.IntN(10))
		for node := range gain {
			gain[node] = whole(rng, -9, 9) / 8 * whole(rng, 0, 1)
		}
		edges := make([]Edge, rng.IntN(3*len(gain))) // with loops and parallel edges
		for k := range edges {
			edges[k] = Edge{rng.IntN(len(gain)), rng.IntN(len(gain)), whole(rng, 0, 4) / 8}
		}
		best, least := math.Inf(-1), 0
		for mask := range 1 << len(gain) {
			switch s := score(gain, edges, func(node int) bool { return mask>>node&1 == 1 }); {
			case s > best:
				best, least = s, mask
			case s == best:
				least &= mask
			}
		}
		given := slices.Clone(gain)
		for node, in := range Best(given, edges) {
			if in != (least>>node&1 == 1) || given[node] != gain[node] {
				t.Fatalf("gains %v, edges %v: node %d is %v with the gain %v, want the labelling %b", gain, edges, node, in, given[node], least)
			}
		}
	}
}

// Flow has to be sent back only in graphs too large to enumerate whole. A narrow
// grid can still be enumerated a row at a time.
func TestBestOnGridsEqualsEnumerationByRows(t *testing.T) {
	const width, height = 5, 30
	rng := rand.New(rand.NewPCG(2, 2))
	for trial := range 200 {
		draw := func(lo, hi int) float64 { return whole(rng, lo, hi) }
		if trial%2 == 1 {
			draw = func(lo, hi int) float64 { return 1e-9 * (float64(lo) + rng.Float64()*float64(hi-lo)) }
		}
		var gain []float64
		var edges []Edge
		var best [1 << width]float64 // of the rows so far, for each labelling of the last
		for row := range height {
			first, across := row*width, []Edge{}
			for j := range width {
				gain = append(gain, draw(-12, 12))
				if j > 0 {
					cost := draw(0, 6)
					across, edges = append(across, Edge{j - 1, j, cost}), append(edges, Edge{first + j - 1, first + j, cost})
				}
				if row > 0 {
					cost, above := draw(0, 6), best
					edges = append(edges, Edge{first + j, first + j - width, cost})
					for mask := range best {
						best[mask] = max(above[mask], above[mask^1<<j]-cost)
					}
				}
			}
			for mask := range best {
				best[mask] += score(gain[first:], across, func(j int) bool { return mask>>j&1 == 1 })
			}
		}
		labels := Best(gain, edges)
		got, want := score(gain, edges, func(node int) bool { return labels[node] }), slices.Max(best[:])
		if math.Abs(got-want) > 1e-10*want {
			t.Fatalf("grid %d: the labelling scores %v, want %v", trial, got, want)
		}
	}
}
