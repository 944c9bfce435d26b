package chain

import (
	"math"
	"slices"
)

// A Value judges a sequence by its Hamming distance from another and by its
// score. It does not decrease with the score.
type Value func(distance int, score float64) float64

// BestBy returns the sequence of the highest value, with distances from y. Those
// above limit count as limit.
func (c Chain) BestBy(y []int, limit int, value Value) []int {
	const small = 1 << 16 // states that are not worth pruning
	if c.Len() == 0 {
		return []int{}
	}
	s := distanceSearch{Chain: c, y: y, limit: limit, stride: c.Len()}
	if limit >= c.Len() && c.Len()*limit*c.Classes > small {
		return s.pruned(value)
	}
	z, _ := s.best(value)
	return z
}

// A distanceSearch is Viterbi's algorithm with the distance so far in its state.
type distanceSearch struct {
	Chain
	y      []int
	limit  int
	stride int                                   // one layer in so many is kept, and the rest made again on the way back
	keep   func(t, d int, prefix []float64) bool // whether a state may lead to the best; nil for always
}

// A layer holds the best score of a prefix for each class and each distance from first on.
type layer struct {
	first  int
	scores [][]float64
}

// step returns the distance once position t has the class.
func (s distanceSearch) step(t, d, class int) int {
	if class == s.y[t] {
		return d
	}
	return min(d+1, s.limit)
}

// next returns layer t, given the one before.
func (s distanceSearch) next(t int, before layer) layer {
	k, count := s.Classes, min(max(len(before.scores), 1), s.limit-before.first)+1
	l := layer{before.first, slices.Collect(slices.Chunk(slices.Repeat([]float64{math.Inf(-1)}, count*k), k))}
	reach := slices.Clone(s.after(k)[:k])
	for i := range max(len(before.scores), 1) {
		if t > 0 {
			s.extend(reach, before.scores[i])
		}
		for b, unary := range s.at(t) {
			best := &l.scores[s.step(t, l.first+i, b)-l.first][b]
			*best = max(*best, reach[b]+unary)
		}
	}
	for s.keep != nil && len(l.scores) > 1 && !s.keep(t, l.first, l.scores[0]) {
		l.first, l.scores = l.first+1, l.scores[1:]
	}
	for n := len(l.scores) - 1; s.keep != nil && n > 0 && !s.keep(t, l.first+n, l.scores[n]); n-- {
		l.scores = l.scores[:n]
	}
	return l
}

// best returns the sequence of the highest value among those that are kept.
func (s distanceSearch) best(value Value) (z []int, highest float64) {
	n := s.Len()
	layers, lastRun := make([]layer, n), (n-1)/s.stride*s.stride
	var l layer
	for t := range n {
		if l = s.next(t, l); t%s.stride == 0 || t > lastRun {
			layers[t] = l
		}
	}
	z, distance, highest := make([]int, n), 0, math.Inf(-1)
	for i, prefix := range l.scores {
		if class, score := s.before(prefix, s.Classes); !math.IsInf(score, -1) {
			if v := value(l.first+i, score); v > highest {
				z[n-1], distance, highest = class, l.first+i, v
			}
		}
	}
	for t := n - 1; t > 0; t-- {
		for u := (t-1)/s.stride*s.stride + 1; layers[t-1].scores == nil; u++ {
			layers[u] = s.next(u, layers[u-1])
		}
		before, reached, best := layers[t-1], distance, math.Inf(-1)
		for d := max(reached-1, before.first); d <= min(reached, before.first+len(before.scores)-1); d++ {
			if class, score := s.before(before.scores[d-before.first], z[t]); s.step(t, d, z[t]) == reached && score > best {
				z[t-1], distance, best = class, d, score
			}
		}
		layers[t] = layer{}
	}
	return z, highest
}
