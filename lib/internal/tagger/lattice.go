package tagger

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/span"
)

// Scores are clipped to these ranges before exp, so that no message underflows.
const (
	maxPair   = 25
	maxSpread = 100 // below the best state of a word
)

// A lattice holds the forward and backward messages of a sentence. Unlike a
// chain.Field it lets steps be forbidden, drops unlikely states, and keeps the
// messages, from which the probability of any run of states follows.
//
// With the messages scaled at each word, P(state a at t) = forward[t][a]·backward[t][a],
// and a step on to b multiplies forward by factor(a, b)·local[t+1][b].
type lattice struct {
	states  int
	factors []float64 // exp of the pair scores, laid out as in a chain.Chain

	local, forward, backward []float64
}

func factor(score float64) float64 {
	if math.IsInf(score, -1) {
		return 0
	}
	return math.Exp(max(-maxPair, min(score, maxPair)))
}

func (l *lattice) at(messages []float64, t int) []float64 { return messages[t*l.states:][:l.states] }
func (l *lattice) after(a int) []float64                  { return l.factors[a*(l.states+1):][:l.states+1] }

func zeros(buffer []float64, n int) []float64 {
	buffer = slices.Grow(buffer[:0], n)[:n]
	clear(buffer)
	return buffer
}

// fill computes the messages for the unary scores. It drops the paths through any
// state whose probability, given the words so far, is at most beam. If pairs is
// not nil, it adds to it the expected number of each pair of states.
func (l *lattice) fill(unary []float64, beam float64, pairs []float64) {
	k, n := l.states, len(unary)/l.states
	l.local = append(l.local[:0], unary...)
	l.forward, l.backward = zeros(l.forward, n*k), zeros(l.backward, n*k)
	for t := range n {
		local := l.at(l.local, t)
		top := floats.Max(local)
		for b, score := range local {
			local[b] = max(score-top, -maxSpread)
		}
	}
	linalg.Exp(l.local)
	copy(l.at(l.forward, 0), l.after(k))
	for t := range n {
		forward, local := l.at(l.forward, t), l.at(l.local, t)
		if t > 0 {
			for a, p := range l.at(l.forward, t-1) {
				if p > beam {
					floats.AddScaled(forward, p, l.after(a)[:k])
				}
			}
		}
		if t == n-1 {
			for b := range local {
				local[b] *= l.after(b)[k]
			}
		}
		scale := 1 / floats.Dot(forward, local)
		for b := range local {
			local[b] *= scale
			forward[b] *= local[b]
		}
	}

	floats.AddConst(1, l.at(l.backward, n-1))
	ahead := make([]float64, k)
	for t := n - 2; t >= 0; t-- {
		floats.MulTo(ahead, l.at(l.local, t+1), l.at(l.backward, t+1))
		for a, p := range l.at(l.forward, t) {
			if p <= beam {
				continue
			}
			factors := l.after(a)[:k]
			l.backward[t*k+a] = floats.Dot(factors, ahead)
			if pairs != nil {
				counts := pairs[a*(k+1):][:k]
				for b, v := range ahead {
					counts[b] += p * factors[b] * v
				}
			}
		}
	}
	if pairs != nil {
		for a := range k {
			pairs[k*(k+1)+a] += l.forward[a] * l.backward[a]
			pairs[a*(k+1)+k] += l.forward[(n-1)*k+a]
		}
	}
}

// marginals sets the probability of each state at each word.
func (l *lattice) marginals(dst []float64) []float64 { return floats.MulTo(dst, l.forward, l.backward) }

// The states of a tagger of spans are O and then, for each type, B and I.
func beginState(typ int) int  { return 1 + 2*typ }
func insideState(typ int) int { return 2 + 2*typ }

// candidates returns the spans whose probability is at least least, by their starts.
// That of a span is the probability of its run B I … I, less that of the run with
// one more I.
func (l *lattice) candidates(least float64) []span.Candidate {
	var found []span.Candidate
	k, n := l.states, len(l.local)/l.states
	for start := range n {
		for typ := range k / 2 {
			state, inside := beginState(typ), insideState(typ)
			prefix := l.forward[start*k+state]
			run := prefix * l.backward[start*k+state]
			for end := start + 1; end <= n && run >= least; end++ {
				longer := 0.0
				if end < n {
					prefix *= l.after(state)[inside] * l.local[end*k+inside]
					longer = prefix * l.backward[end*k+inside]
				}
				if run-longer >= least {
					found = append(found, span.Candidate{Span: span.Span{Start: start, End: end, Type: typ}, P: run - longer})
				}
				state, run = inside, longer
			}
		}
	}
	return found
}
