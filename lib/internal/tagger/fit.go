package tagger

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/chain"
	"github.com/structpred/structpred/lib/internal/online"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/span"
	"github.com/structpred/structpred/lib/internal/words"
)

// A Corpus holds sentences, none of them empty, and a tag for each of their words.
type Corpus struct {
	Sentences []words.Sentence
	Tags      [][]int
}

// A Problem is what a tagger learns from.
type Problem struct {
	Train  Corpus
	Dev    Corpus // sets the threshold on spans; if it is empty, held-out training sentences do
	Tags   []string
	Goal   Goal
	ByMode bool
	Own    words.Func // may be nil; it is called from Fit's goroutine
}

const (
	passes = 8
	// beam is the probability below which a state is dropped in training.
	beam = 1e-5
)

// rates holds AdaGrad's rate for each method.
var rates = map[online.Method]float64{online.CRF: 0.06, online.SVM: 0.015, online.QS: 0.01}

// Fit learns a tagger.
func Fit(ctx context.Context, p Problem, set online.Settings) (*Model, error) {
	set.Passes = cmp.Or(set.Passes, passes)
	m := &Model{Settings: set, Goal: p.Goal, Tags: p.Tags, ByMode: p.ByMode || set.Method != online.CRF, Threshold: 0.5}
	if err := m.setStates(); err != nil {
		return nil, err
	}
	items, err := m.encode(ctx, p.Train, p.Own)
	if err != nil {
		return nil, err
	}
	tuned := m.scheme != nil && !m.ByMode
	if tuned && len(p.Dev.Sentences) == 0 {
		if err := m.tuneOnLastBlock(ctx, items, p.Train.Tags); err != nil {
			return nil, err
		}
	}
	if err := m.train(ctx, items); err != nil {
		return nil, err
	}
	if tuned && len(p.Dev.Sentences) > 0 {
		err = m.tune(ctx, p.Dev.Tags, false, func(i int) []float64 { return m.unary(p.Dev.Sentences[i], p.Own) })
	}
	return m, err
}

// encode returns the features and the state of each word.
func (m *Model) encode(ctx context.Context, c Corpus, own words.Func) ([][]online.Item, error) {
	states := c.Tags
	if m.scheme != nil {
		states = make([][]int, len(c.Tags))
		for i, tags := range c.Tags {
			states[i] = make([]int, len(tags))
			for _, s := range m.scheme.Spans(tags) {
				for t := s.Start; t < s.End; t++ {
					states[i][t] = insideState(s.Type)
				}
				states[i][s.Start] = beginState(s.Type)
			}
		}
	}
	var without [words.Blocks]words.Lexicon
	m.Lexicon, without = words.Lexicons(c.Sentences, states)
	items := make([][]online.Item, len(states))
	for i, s := range c.Sentences {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		items[i] = make([]online.Item, len(s.Words))
		words.Features(s, without[words.Block(i, len(items))], own, func(t int, keys []uint64) {
			items[i][t] = m.Table.Add(keys, states[i][t])
		})
	}
	return items, nil
}

// tuneOnLastBlock sets the threshold from a fit to the other blocks. A run of
// sentences holds out whole documents, whose names a random sample would share with
// the rest, and this one's features come from a lexicon that has not seen it.
func (m *Model) tuneOnLastBlock(ctx context.Context, items [][]online.Item, tags [][]int) error {
	n := len(items)
	cut := n
	for cut > 0 && words.Block(cut-1, n) == words.Blocks-1 {
		cut--
	}
	if err := m.train(ctx, items[:cut]); err != nil {
		return err
	}
	return m.tune(ctx, tags[cut:], true, func(i int) []float64 { return m.score(nil, items[cut+i]) })
}

func (m *Model) tune(ctx context.Context, tags [][]int, fromTraining bool, unary func(i int) []float64) error {
	trials := make([]span.Trial, len(tags))
	for i := range trials {
		if err := ctx.Err(); err != nil {
			return err
		}
		trials[i] = span.Trial{Words: len(tags[i]), Candidates: m.candidates(unary(i)), Truth: m.scheme.Spans(tags[i])}
	}
	if !slices.ContainsFunc(trials, func(t span.Trial) bool { return len(t.Truth) > 0 }) {
		progress.Warn(ctx, "the %d held-out sentences have no span to set the threshold by, so it stays at %v", len(trials), m.Threshold)
		return nil
	}
	m.TunedOn = len(trials)
	m.Threshold, m.TunedF1 = m.scheme.Tune(trials, fromTraining)
	return nil
}

func (m *Model) score(buffer []float64, items []online.Item) []float64 {
	k := m.Table.Classes
	unary := zeros(buffer, len(items)*k)
	for t, item := range items {
		m.Table.Score(unary[t*k:][:k], item.Features)
	}
	return unary
}

// train learns the weights from zero.
func (m *Model) train(ctx context.Context, sentences [][]online.Item) error {
	k := m.Table.Classes
	if err := m.Table.Allot(sentences, chain.PairCount(k)); err != nil {
		return err
	}
	m.setPairs()
	descent := online.NewDescent(m.Table.Weights, rates[m.Settings.Method])
	l := lattice{states: k, factors: m.factors}
	gradient := chain.Chain{Classes: k, Pairs: make([]float64, chain.PairCount(k))}
	var truth []int
	return descent.Run(ctx, m.Settings, len(sentences), func(i int) {
		truth = truth[:0]
		for _, item := range sentences[i] {
			truth = append(truth, item.Class)
		}
		gradient.Unary = m.score(gradient.Unary, sentences[i])
		m.differentiate(gradient, truth, &l)
		for t, item := range sentences[i] {
			m.Table.Step(descent, item.Features, gradient.Unary[t*k:][:k])
		}
		for pair, g := range gradient.Pairs {
			if math.Abs(g) > online.Negligible {
				descent.Step(m.Table.Extra()+pair, float32(g))
				m.pairs[pair] = float64(m.Table.Weights[m.Table.Extra()+pair])
				m.factors[pair] = factor(m.pairs[pair])
			}
		}
	}, m.setPairs)
}

// differentiate replaces the unary scores in g by the gradient of the method's loss.
func (m *Model) differentiate(g chain.Chain, truth []int, l *lattice) {
	clear(g.Pairs)
	switch m.Settings.Method {
	case online.CRF:
		l.fill(g.Unary, beam, g.Pairs)
		l.marginals(g.Unary)
		g.Add(truth, -1)
	case online.SVM:
		for t, state := range truth {
			g.Unary[t*g.Classes+state]--
		}
		rival := m.chain(g.Unary).Best()
		clear(g.Unary)
		g.Add(rival, 1)
		g.Add(truth, -1)
	case online.QS: // each word alone, so the pair scores stay 0
		for t, state := range truth {
			g.Unary[t*g.Classes+state]--
		}
		floats.Scale(2, g.Unary)
	}
}
