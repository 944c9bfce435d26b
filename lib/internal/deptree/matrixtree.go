package deptree

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// maxSpread is how far below a word's best arc another can count, so that no pivot is 0.
const maxSpread = 250

// Marginals returns the probability of each arc when trees have probabilities in
// proportion to exp(score), and the logarithm of the sum Z of those.
//
// Z is a determinant of the graph's Laplacian, but inverting that cancels every
// digit once two words favour each other strongly. So words are eliminated as
// Grassmann, Taksar and Heyman do, without a subtraction: word k has the pivot
// d = Σ w(h→k) over the words h < k, each w(h→m) gains w(h→k)·w(k→m)/d, and Z is
// the product of the pivots and the last arc from the root. Leaving the root out of
// d keeps the trees with a single root. Then P(arc) = w·∂log Z/∂w, by the chain rule.
func (a Arcs) Marginals() (marginals Arcs, logSum float64) {
	n := a.N
	weights, logSum := a.weights()
	w := Arcs{n, slices.Clone(weights.Values)}
	pivots := make([]float64, n)
	for k := n - 1; k > 0; k-- {
		into := w.into(k)[:k+1]
		pivots[k] = floats.Sum(into[1:])
		logSum += math.Log(pivots[k])
		for m := range k {
			floats.AddScaled(w.into(m)[:k+1], *w.At(k, m)/pivots[k], into)
		}
	}
	logSum += math.Log(*w.At(Root, 0))

	g := NewArcs(n) // ∂log Z/∂w among the words up to k; 0 from a word to itself
	*g.At(Root, 0) = 1 / *w.At(Root, 0)
	for k := 1; k < n; k++ {
		into, own := w.into(k)[:k+1], g.into(k)[:k+1]
		for m := range k {
			floats.AddScaled(own, *w.At(k, m)/pivots[k], g.into(m)[:k+1])
			*g.At(k, m) = floats.Dot(g.into(m)[:k+1], into) / pivots[k]
		}
		floats.AddConst((1-floats.Dot(own, into))/pivots[k], own[1:])
	}
	for i, weight := range weights.Values {
		g.Values[i] = max(0, min(g.Values[i]*weight, 1))
	}
	return g, logSum
}

// weights returns exp(score − shift), and the shift of every tree. A tree has one
// arc into each word and one from the root, so each of these has its own shift.
func (a Arcs) weights() (w Arcs, shift float64) {
	w = Arcs{a.N, slices.Clone(a.Values)}
	topRoot := math.Inf(-1)
	for word := range a.N {
		*w.At(word, word) = math.Inf(-1)
		if into := w.into(word); a.N > 1 {
			top := floats.Max(into[1:])
			floats.AddConst(-top, into)
			shift += top
		}
		topRoot = max(topRoot, *w.At(Root, word))
	}
	for word := range a.N {
		*w.At(Root, word) -= topRoot
		for from, score := range w.into(word) {
			w.into(word)[from] = math.Exp(max(score, -maxSpread))
		}
		*w.At(word, word) = 0
	}
	return w, shift + topRoot
}
