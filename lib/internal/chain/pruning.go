package chain

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The search by distance has n²·k states. For a long sequence nearly all of them
// can be ruled out, exactly, by a few runs of plain Viterbi. Paying μ for each
// unit of distance gives a best total M(μ), so a sequence at distance d scores at
// most M(μ) − μd. Its shortfall from that bound is at least that of any of its
// prefixes with the best completion.

// A vertex is the best sequence at some price μ.
type vertex struct {
	z        []int
	distance int
	score    float64
}

// priced returns the chain with mu added for each position that differs from y.
func (s distanceSearch) priced(mu float64) Chain {
	c := s.Chain
	c.Unary = slices.Clone(c.Unary)
	floats.AddConst(mu, c.Unary)
	for t, class := range s.y {
		c.at(t)[class] = s.at(t)[class]
	}
	return c
}

func (s distanceSearch) vertexAt(mu float64) vertex {
	v := vertex{z: s.priced(mu).Best()}
	for t, class := range v.z {
		v.distance = s.step(t, v.distance, class)
	}
	v.score = s.Score(v.z)
	return v
}

// pruned is best for a limit of at least the length.
func (s distanceSearch) pruned(value Value) []int {
	n := s.Len()
	// At this price one more difference is worth more than any change of score.
	dear := 1 + 2*floats.Norm(s.Unary, math.Inf(1)) + 4*floats.Norm(s.Pairs, math.Inf(1))
	near, far := vertex{s.y, 0, s.Score(s.y)}, s.vertexAt(dear)
	valueOf := func(v vertex) float64 { return value(v.distance, v.score) }
	best := slices.MaxFunc([]vertex{near, far}, func(a, b vertex) int { return cmp.Compare(valueOf(a), valueOf(b)) })

	// Narrow down to the edge of the scores' concave hull that the bound favours.
	bounds, mu, total := slices.Repeat([]float64{math.Inf(1)}, n+1), 0.0, 0.0
	for inside := far.distance > 0; inside; {
		mu = (near.score - far.score) / float64(far.distance-near.distance)
		v := s.vertexAt(mu)
		if total = v.score + mu*float64(v.distance); valueOf(v) > valueOf(best) {
			best = v
		}
		favoured := 0
		for d := range bounds {
			if bounds[d] = min(bounds[d], total-mu*float64(d)); value(d, bounds[d]) > value(favoured, bounds[favoured]) {
				favoured = d
			}
		}
		if inside = near.distance < v.distance && v.distance < far.distance; favoured < v.distance {
			far = v
		} else {
			near = v
		}
	}

	// promising reports whether a sequence with this shortfall could be the better.
	promising := func(shortfall float64) bool {
		for d, bound := range bounds {
			if value(d, min(bound, total-mu*float64(d)-shortfall)) > valueOf(best) {
				return true
			}
		}
		return false
	}
	rounding := 1e-12 * dear * float64(n)
	if math.IsInf(bounds[0], 1) || !promising(rounding) {
		return slices.Clone(best.z)
	}
	allowed := 2 * rounding
	for allowed < 4*dear*float64(n) && promising(allowed) {
		allowed *= 2
	}
	completions := s.priced(mu).completions()
	s.stride, s.keep = int(math.Sqrt(float64(n))), func(t, d int, prefix []float64) bool {
		for class, score := range prefix {
			if score+mu*float64(d)+completions.at(t)[class] >= total-allowed {
				return true
			}
		}
		return false
	}
	if z, v := s.best(value); v > valueOf(best) {
		return z
	}
	return slices.Clone(best.z)
}

// completions returns, as unary scores, the best that can follow each class at each position.
func (c Chain) completions() Chain {
	k, rest := c.Classes, Chain{Classes: c.Classes, Unary: make([]float64, len(c.Unary))}
	for t := c.Len() - 1; t >= 0; t-- {
		for a := range k {
			best := c.after(a)[k]
			if t < c.Len()-1 {
				best = math.Inf(-1)
				for b, pair := range c.after(a)[:k] {
					best = max(best, pair+c.at(t + 1)[b]+rest.at(t + 1)[b])
				}
			}
			rest.at(t)[a] = best
		}
	}
	return rest
}
