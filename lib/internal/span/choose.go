package span

import (
	"math"
	"slices"
)

// A Candidate is a span with the probability that it is a true one.
type Candidate struct {
	Span
	P float64
}

// Choose returns the disjoint candidates of greatest Σ (P − threshold) among n
// words, in order. The candidates are in the order of their starts.
//
// Over a large corpus F1 = 2 Σ P / (predicted + true), which is at least F if and
// only if Σ (P − F/2) ≥ true·F/2. So one threshold, half the best F1, makes the
// best choice for the corpus a choice for each sentence alone.
//
// With cover set, the spans leave no word out if the candidates allow it.
func Choose(candidates []Candidate, n int, threshold float64, cover bool) []Span {
	gain, first := make([]float64, n+1), make([]*Candidate, n) // of the best choice from word t on
	next := len(candidates) - 1
	for t := n - 1; t >= 0; t-- {
		if gain[t] = gain[t+1]; cover {
			gain[t] -= float64(2 * n)
		}
		for ; next >= 0 && candidates[next].Start == t; next-- {
			c := &candidates[next]
			if g := c.P - threshold + gain[c.End]; g > gain[t] {
				gain[t], first[t] = g, c
			}
		}
	}
	var spans []Span
	for t := 0; t < n; t++ {
		if c := first[t]; c != nil {
			spans, t = append(spans, c.Span), c.End-1
		}
	}
	return spans
}

// A Trial is a sentence that the model of its candidates was not trained on.
type Trial struct {
	Words      int
	Candidates []Candidate
	Truth      []Span
}

// The thresholds that Tune tries are the multiples of Least below 1.
const (
	steps = 50
	Least = 1.0 / steps
)

// Tune returns a threshold for the best F1 on the trials, some of which have a true
// span, and the F1 there.
//
// The top of the curve is flat and noisy. Of the thresholds that the trials cannot
// tell from the best, Tune takes the nearest to half the best F1, which is right if
// the probabilities are. With leanLow it aims at half of that: trials from the
// training corpus are easier than new text, whose F1 and threshold are lower.
func (s *Scheme) Tune(trials []Trial, leanLow bool) (threshold, f1 float64) {
	scores, truths := make([]float64, steps), 0
	for k := 1; k < steps; k++ {
		tally := make(Tally, len(s.Types))
		for _, t := range trials {
			tally.Add(Choose(t.Candidates, t.Words, float64(k)/steps, !s.HasOutside()), t.Truth)
		}
		scores[k], truths = tally.Total().F1(), tally.Total().True
	}
	best := slices.Max(scores)
	aim, noise := best/2, 0.25/math.Sqrt(float64(truths)) // noise is half the standard error of a share, at most
	if leanLow {
		aim /= 2
	}
	threshold = math.Inf(1)
	for k := 1; k < steps; k++ {
		if t := float64(k) / steps; scores[k] >= best-noise && math.Abs(t-aim) < math.Abs(threshold-aim) {
			threshold, f1 = t, scores[k]
		}
	}
	return threshold, f1
}

// Covering adds, with probability 0, spans that let Choose cover any n words: one
// word alone or, where the tags cannot write that, two or three.
func (s *Scheme) Covering(candidates []Candidate, n int) []Candidate {
	for length := 1; length <= 3; length++ {
		for typ := range s.Types {
			if s.CanWrite(typ, length) {
				for t := range n - length + 1 {
					candidates = append(candidates, Candidate{Span: Span{t, t + length, typ}})
				}
				break
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return a.Start - b.Start })
	return candidates
}
