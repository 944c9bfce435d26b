// Package depparse learns dependency trees from words and their tags.
//
//	words, tags → features of arcs and siblings → hashed weights → deptree → heads → relations
//
// Every method scores arcs. Where trees are projective, the SVM and the CRF also
// score siblings, which Eisner's chart can do exactly and Chu-Liu-Edmonds cannot.
package depparse

import (
	"cmp"
	"context"
	"errors"
	"math/bits"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/deptree"
	"github.com/structpred/structpred/lib/internal/online"
	"github.com/structpred/structpred/lib/internal/words"
)

// A Treebank holds sentences, whose first column is their tags, and their trees.
type Treebank struct {
	Sentences []words.Sentence
	Heads     [][]int
}

// A Model is a fitted parser. Its exported fields are its whole state.
// It is safe for concurrent use.
type Model struct {
	Settings   online.Settings
	Projective bool
	Crossing   float64   // the share of training arcs that no projective tree keeps
	Weights    []float32 // by the low bits of a feature's hash
}

// Restore checks a model that was decoded from a file.
func (m *Model) Restore() error {
	if bits.OnesCount(uint(len(m.Weights))) != 1 {
		return errors.New("the number of weights is not a power of 2")
	}
	return nil
}

// HasSiblings reports whether the model scores siblings as well as arcs.
func (m *Model) HasSiblings() bool { return m.Projective && m.Settings.Method != online.QS }

func (m *Model) score(s *sentence) (arcs deptree.Arcs, siblings *deptree.Siblings) {
	if arcs = deptree.NewArcs(len(s.class)); m.HasSiblings() {
		siblings = deptree.NewSiblings(s.class, len(s.classes))
	}
	weights, mask := m.Weights, uint64(len(m.Weights)-1)
	s.parts(arcs, siblings, 0, func(keys []uint64, score *float64) {
		var sum float32
		for _, key := range keys {
			sum += weights[key&mask]
		}
		*score = float64(sum)
	})
	return arcs, siblings
}

func (m *Model) best(ctx context.Context, arcs deptree.Arcs, siblings *deptree.Siblings) []int {
	if m.Projective {
		return arcs.BestProjective(ctx, siblings)
	}
	return arcs.Best()
}

func (m *Model) marginals(ctx context.Context, arcs deptree.Arcs, siblings *deptree.Siblings) (deptree.Arcs, *deptree.Siblings) {
	if m.Projective {
		arcs, siblings, _ = arcs.ProjectiveMarginals(ctx, siblings)
		return arcs, siblings
	}
	arcs, _ = arcs.Marginals()
	return arcs, nil
}

// Predict returns the heads of a sentence's words. For QS and the CRF, that is the
// tree with the most right heads by their estimates of the arcs' probabilities.
// If ctx ends it stops, and its result means nothing.
func (m *Model) Predict(ctx context.Context, s words.Sentence) []int {
	arcs, siblings := m.score(prepare(s))
	if m.Settings.Method == online.CRF {
		arcs, _ = m.marginals(ctx, arcs, siblings)
		siblings = nil
	}
	return m.best(ctx, arcs, siblings)
}

const passes = 4

// rates holds AdaGrad's rate for each method.
var rates = map[online.Method]float64{online.CRF: 0.05, online.SVM: 0.01, online.QS: 0.005}

// fewCrossing is the share of crossing arcs up to which trees are taken to be projective.
const fewCrossing = 0.01

// Fit learns a parser. If more than a few arcs cross, it tries projective trees and
// all trees on the last fifth of the sentences, and keeps the better.
func Fit(ctx context.Context, t Treebank, set online.Settings) (*Model, error) {
	set.Passes = cmp.Or(set.Passes, passes)
	lifted, total := Treebank{t.Sentences, make([][]int, len(t.Heads))}, 0
	crossing := 0
	for i, heads := range t.Heads {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		lifted.Heads[i] = deptree.Projectivize(ctx, heads)
		crossing, total = crossing+Mistakes(lifted.Heads[i], heads), total+len(heads)
	}
	m := &Model{Settings: set, Projective: true, Crossing: float64(crossing) / float64(total), Weights: make([]float32, tableSize(total))}
	if m.Crossing > fewCrossing {
		cut := len(t.Heads) * 4 / 5
		projective, err := m.trial(ctx, lifted, t, cut)
		if err != nil {
			return nil, err
		}
		m.Projective = false
		free, err := m.trial(ctx, t, t, cut)
		if err != nil {
			return nil, err
		}
		m.Projective = projective < free
	}
	if m.Projective {
		t = lifted
	}
	return m, m.train(ctx, t)
}

// tableSize returns the number of weights for a treebank of so many words.
func tableSize(words int) int { return 1 << max(12, min(bits.Len(uint(128*words)), 24)) }

// Mistakes counts the places at which two lists of one length differ.
func Mistakes(predicted, truth []int) (count int) {
	for t, z := range predicted {
		if z != truth[t] {
			count++
		}
	}
	return count
}

// trial trains on the sentences before cut, and counts the mistakes on the rest of test.
func (m *Model) trial(ctx context.Context, train, test Treebank, cut int) (mistakes int, err error) {
	err = m.train(ctx, Treebank{train.Sentences[:cut], train.Heads[:cut]})
	for i := cut; i < len(test.Heads) && err == nil; i++ {
		mistakes += Mistakes(m.Predict(ctx, test.Sentences[i]), test.Heads[i])
		err = ctx.Err()
	}
	return mistakes, err
}

// least is the smallest entry of a gradient that is followed. An arc has some 70 features.
const least = 0.01

// train learns the weights from zero.
func (m *Model) train(ctx context.Context, t Treebank) error {
	clear(m.Weights)
	descent, mask := online.NewDescent(m.Weights, rates[m.Settings.Method]), uint64(len(m.Weights)-1)
	return descent.Run(ctx, m.Settings, len(t.Heads), func(i int) {
		s := prepare(t.Sentences[i])
		arcs, siblings := m.gradient(ctx, s, t.Heads[i])
		s.parts(arcs, siblings, least, func(keys []uint64, g *float64) {
			for _, key := range keys {
				descent.Step(int(key&mask), float32(*g))
			}
		})
	}, nil)
}

// gradient returns the gradient of the method's loss in the scores of a sentence's parts.
func (m *Model) gradient(ctx context.Context, s *sentence, truth []int) (deptree.Arcs, *deptree.Siblings) {
	arcs, siblings := m.score(s)
	add := func(heads []int, weight float64) {
		if arcs.Add(heads, weight); siblings != nil {
			siblings.Add(heads, weight)
		}
	}
	switch m.Settings.Method {
	case online.CRF:
		arcs, siblings = m.marginals(ctx, arcs, siblings)
		add(truth, -1)
	case online.SVM:
		arcs.Add(truth, -1)
		rival := m.best(ctx, arcs, siblings)
		if clear(arcs.Values); siblings != nil {
			siblings = deptree.NewSiblings(s.class, len(s.classes))
		}
		add(rival, 1)
		add(truth, -1)
	case online.QS:
		add(truth, -1)
		floats.Scale(2, arcs.Values)
	}
	return arcs, siblings
}
