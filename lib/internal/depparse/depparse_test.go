package depparse

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/structpred/structpred/lib/internal/deptree"
	"github.com/structpred/structpred/lib/internal/online"
	"github.com/structpred/structpred/lib/internal/words"
)

// treebank has sentences ADJ* NOUN VERB ADJ* NOUN of new words. With crossing, a last
// word depends on the first noun, across the root.
func treebank(n int, seed uint64, crossing bool) (t Treebank, relations [][]int) {
	const root, subject, object, modifier = 0, 1, 2, 3
	rng := rand.New(rand.NewPCG(seed, 0))
	for range n {
		var text, tags []string
		var heads, labels []int
		add := func(count int, tag string, head, relation int) {
			for range count {
				text, tags = append(text, fmt.Sprint(rng.IntN(1000))), append(tags, tag)
				heads, labels = append(heads, head), append(labels, relation)
			}
		}
		a, b := rng.IntN(3), rng.IntN(3)
		add(a, "ADJ", a, modifier)
		add(1, "NOUN", a+1, subject)
		add(1, "VERB", deptree.Root, root)
		add(b, "ADJ", a+b+2, modifier)
		add(1, "NOUN", a+1, object)
		if crossing {
			add(1, "X", a, modifier)
		}
		t.Sentences, t.Heads = append(t.Sentences, words.Sentence{Words: text, Columns: [][]string{tags}}), append(t.Heads, heads)
		relations = append(relations, labels)
	}
	return t, relations
}

func stored[T any, P interface {
	*T
	Restore() error
}](t *testing.T, model P) P {
	t.Helper()
	var file bytes.Buffer
	loaded := P(new(T))
	if err := errors.Join(gob.NewEncoder(&file).Encode(model), gob.NewDecoder(&file).Decode(loaded), loaded.Restore()); err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestEveryMethodLearnsTheGrammar(t *testing.T) {
	for _, crossing := range []bool{false, true} {
		train, relations := treebank(60, 1, crossing)
		test, want := treebank(30, 2, crossing)
		labeler, err := FitLabeler(t.Context(), train, relations, 4, 0)
		if err != nil {
			t.Fatal(err)
		}
		labeler = stored(t, labeler)
		for _, method := range []online.Method{online.CRF, online.SVM, online.QS} {
			m, err := Fit(t.Context(), train, online.Settings{Method: method})
			if err != nil {
				t.Fatal(err)
			}
			if m = stored(t, m); m.Projective == crossing {
				t.Errorf("%s: with %v of the arcs crossing, Projective = %v", method, m.Crossing, m.Projective)
			}
			for i, s := range test.Sentences {
				heads := m.Predict(t.Context(), s)
				if labels := labeler.Predict(s, heads); !slices.Equal(heads, test.Heads[i]) || !slices.Equal(labels, want[i]) {
					t.Fatalf("%s: got %v and %v, want %v and %v", method, heads, labels, test.Heads[i], want[i])
				}
			}
		}
	}
}

// The steps of the CRF are along the gradient of −log ρ(y|x) in the weights.
func TestGradientAgainstDifferences(t *testing.T) {
	bank, _ := treebank(1, 3, false)
	s, truth := prepare(bank.Sentences[0]), bank.Heads[0]
	rng := rand.New(rand.NewPCG(1, 2))
	for _, projective := range []bool{false, true} {
		m := &Model{Settings: online.Settings{Method: online.CRF}, Projective: projective, Weights: make([]float32, 64)}
		for i := range m.Weights {
			m.Weights[i] = float32(rng.IntN(33)-16) / 128 // so that sums are exact
		}
		loss := func() float64 {
			arcs, siblings := m.score(s)
			marks, counts := deptree.NewArcs(len(truth)), deptree.NewSiblings(s.class, len(s.classes))
			marks.Add(truth, 1)
			counts.Add(truth, 1)
			_, logSum := arcs.Marginals()
			if projective {
				_, _, logSum = arcs.ProjectiveMarginals(t.Context(), siblings)
			} else {
				counts = nil
			}
			s.parts(marks, counts, 0.5, func(keys []uint64, count *float64) {
				for _, key := range keys {
					logSum -= *count * float64(m.Weights[key%64])
				}
			})
			return logSum
		}
		var gradient [64]float64
		arcs, siblings := m.gradient(t.Context(), s, truth)
		s.parts(arcs, siblings, 0, func(keys []uint64, g *float64) {
			for _, key := range keys {
				gradient[key%64] += *g
			}
		})
		const h = 1.0 / 4096
		for i, got := range gradient {
			m.Weights[i] += h
			above := loss()
			m.Weights[i] -= 2 * h
			want := (above - loss()) / (2 * h)
			if m.Weights[i] += h; math.Abs(got-want) > 1e-4 {
				t.Fatalf("projective %v, weight %d: got %v, want %v", projective, i, got, want)
			}
		}
	}
}

func TestManyTagsInOneSentence(t *testing.T) {
	s := words.Sentence{Columns: [][]string{nil}}
	for i := range 2 * maxClasses {
		s.Words, s.Columns[0] = append(s.Words, "word"), append(s.Columns[0], fmt.Sprint(i))
	}
	train, _ := treebank(1, 1, false)
	m, err := Fit(t.Context(), train, online.Settings{Method: online.CRF})
	if err != nil || deptree.Check(m.Predict(t.Context(), s)) != nil {
		t.Errorf("got no tree: %v", err)
	}
}

// Uninterrupted, the chart of this sentence takes many seconds.
func TestALongSentenceCanBeInterrupted(t *testing.T) {
	long := Treebank{[]words.Sentence{{Words: make([]string, deptree.MaxWords), Columns: [][]string{make([]string, deptree.MaxWords)}}}, [][]int{nil}}
	for word := range deptree.MaxWords {
		long.Heads[0] = append(long.Heads[0], word-1)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := Fit(ctx, long, online.Settings{Method: online.CRF, Passes: 1}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}
