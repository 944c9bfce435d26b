// Package tagger tags the words of a sentence, with a chain on sparse features.
//
//	words → features → a score for each state at each word → decoder → tags
//
// The states are the tags themselves or, for spans, O and each type's B and I,
// whatever scheme the tags are in. A step into I from another type is forbidden,
// so every path is well formed.
package tagger

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/chain"
	"github.com/structpred/structpred/lib/internal/online"
	"github.com/structpred/structpred/lib/internal/span"
	"github.com/structpred/structpred/lib/internal/words"
)

// A Goal is what predictions should be best for.
type Goal string

// The goals. Their names are stored in models.
const (
	Words Goal = "words" // the share of right tags
	Spans Goal = "spans" // the F1 of a corpus's spans
)

// A Model is a fitted tagger. Its exported fields are its whole state.
// It is safe for concurrent use.
type Model struct {
	Settings online.Settings
	Goal     Goal
	ByMode   bool // it predicts the path of the highest score; only a CRF has probabilities to do better
	Tags     []string
	Lexicon  words.Lexicon
	Table    online.Table // the pair scores follow the features' weights

	Threshold float64 // on the probability of a span
	TunedOn   int     // the number of sentences that set it
	TunedF1   float64 // on those

	scheme         *span.Scheme // nil unless the goal is Spans
	pairs, factors []float64
}

// Restore readies a model that was decoded from a file.
func (m *Model) Restore() error {
	states := m.Table.Classes
	if err := m.setStates(); err != nil {
		return err
	}
	if states != m.Table.Classes {
		return errors.New("the weights do not fit the tags")
	}
	if err := m.Table.Restore(chain.PairCount(states)); err != nil {
		return err
	}
	m.setPairs()
	return nil
}

func (m *Model) setStates() (err error) {
	m.Table.Classes = len(m.Tags)
	if m.Goal == Spans {
		if m.scheme, err = span.NewScheme(m.Tags); err != nil {
			return err
		}
		m.Table.Classes = beginState(len(m.scheme.Types))
	}
	if m.Table.Classes > online.MaxClasses {
		return fmt.Errorf("%d tags exceed the limit of %d", m.Table.Classes, online.MaxClasses)
	}
	return nil
}

// setPairs derives the pair scores and their factors from the weights.
func (m *Model) setPairs() {
	k := m.Table.Classes
	m.pairs, m.factors = zeros(m.pairs, chain.PairCount(k)), zeros(m.factors, chain.PairCount(k))
	for i, w := range m.Table.Weights[m.Table.Extra():] {
		if m.pairs[i] = float64(w); !m.allows(i/(k+1), i%(k+1)) {
			m.pairs[i] = math.Inf(-1)
		}
		m.factors[i] = factor(m.pairs[i])
	}
}

// allows reports whether state b may follow a. The extra state is the edge of the sentence.
func (m *Model) allows(a, b int) bool {
	switch typ := (b - 1) / 2; {
	case m.scheme == nil || b == m.Table.Classes:
		return true
	case b == 0:
		return m.scheme.HasOutside()
	default:
		return b == beginState(typ) || a == beginState(typ) || a == b
	}
}

func (m *Model) chain(unary []float64) chain.Chain {
	return chain.Chain{Classes: m.Table.Classes, Unary: unary, Pairs: m.pairs}
}

func (m *Model) unary(s words.Sentence, own words.Func) []float64 {
	k := m.Table.Classes
	unary := make([]float64, len(s.Words)*k)
	var features []int32
	words.Features(s, m.Lexicon, own, func(t int, keys []uint64) {
		features = m.Table.Known(features[:0], keys)
		m.Table.Score(unary[t*k:][:k], features)
	})
	return unary
}

func (m *Model) lattice(unary []float64) *lattice {
	l := &lattice{states: m.Table.Classes, factors: m.factors}
	l.fill(unary, 0, nil)
	return l
}

// Predict returns the tags of a sentence, which is not empty. own is as in training.
func (m *Model) Predict(s words.Sentence, own words.Func) []int {
	unary, n := m.unary(s, own), len(s.Words)
	switch {
	case m.scheme != nil:
		return m.scheme.Tags(span.Choose(m.candidates(unary), n, m.Threshold, !m.scheme.HasOutside()), n)
	case m.ByMode:
		return m.chain(unary).Best()
	}
	tags := make([]int, 0, n)
	for p := range slices.Chunk(m.lattice(unary).marginals(unary), m.Table.Classes) {
		tags = append(tags, floats.MaxIdx(p))
	}
	return tags
}

// candidates returns the spans to choose from: the likely ones, or those of the best path.
func (m *Model) candidates(unary []float64) []span.Candidate {
	var found []span.Candidate
	if m.ByMode {
		for t, state := range m.chain(unary).Best() {
			if typ := (state - 1) / 2; state == beginState(typ) {
				found = append(found, span.Candidate{Span: span.Span{Start: t, End: t + 1, Type: typ}, P: 1})
			} else if state > 0 {
				found[len(found)-1].End++
			}
		}
	} else {
		found = m.lattice(unary).candidates(span.Least)
	}
	found = slices.DeleteFunc(found, func(c span.Candidate) bool { return !m.scheme.CanWrite(c.Type, c.End-c.Start) })
	if m.scheme.HasOutside() {
		return found
	}
	return m.scheme.Covering(found, len(unary)/m.Table.Classes)
}
