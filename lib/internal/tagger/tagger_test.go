package tagger

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/chain"
	"github.com/structpred/structpred/lib/internal/online"
	"github.com/structpred/structpred/lib/internal/span"
	"github.com/structpred/structpred/lib/internal/words"
)

var bio = []string{"O", "B-a", "I-a", "B-b", "I-b"} // in the order of the states

func TestLatticeAgainstEnumeration(t *testing.T) {
	const k = 5
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 40 {
		n := 1 + trial%5
		m := &Model{Goal: Spans, Tags: bio, Table: online.Table{Starts: []int32{0}}}
		if err := m.setStates(); err != nil {
			t.Fatal(err)
		}
		for range chain.PairCount(k) {
			m.Table.Weights = append(m.Table.Weights, float32(rng.NormFloat64()))
		}
		m.setPairs()
		unary := make([]float64, n*k)
		for i := range unary {
			unary[i] = 3 * rng.NormFloat64()
		}

		want := chain.Chain{Classes: k, Unary: make([]float64, n*k), Pairs: make([]float64, chain.PairCount(k))}
		spans, sum := map[span.Span]float64{}, 0.0
		for code := range int(math.Pow(k, float64(n))) {
			z := make([]int, n)
			for i := range z {
				z[i], code = code%k, code/k
			}
			p := math.Exp(m.chain(unary).Score(z))
			if wellFormed := slices.Equal(m.scheme.Tags(m.scheme.Spans(z), n), z); wellFormed != (p > 0) {
				t.Fatalf("%v has the weight %v", z, p)
			}
			want.Add(z, p)
			sum += p
			for _, s := range m.scheme.Spans(z) {
				spans[s] += p
			}
		}
		floats.Scale(1/sum, want.Unary)
		floats.Scale(1/sum, want.Pairs)

		l, pairs := lattice{states: k, factors: m.factors}, make([]float64, chain.PairCount(k))
		l.fill(unary, 0, pairs)
		if got := l.marginals(unary); !floats.EqualApprox(got, want.Unary, 1e-10) || !floats.EqualApprox(pairs, want.Pairs, 1e-10) {
			t.Fatalf("got %v and %v, want %v", got, pairs, want)
		}
		for _, c := range l.candidates(span.Least) {
			if math.Abs(c.P-spans[c.Span]/sum) > 1e-10 {
				t.Fatalf("got %v, want %v", c, spans[c.Span]/sum)
			}
			delete(spans, c.Span)
		}
		for s, p := range spans {
			if p/sum > span.Least {
				t.Fatalf("%v is left out, at %v", s, p/sum)
			}
		}
	}
}

// corpus has new names in every sentence, whose type only the word before tells.
func corpus(n int, seed uint64, names []string) (c Corpus) {
	rng := rand.New(rand.NewPCG(seed, 0))
	scheme, _ := span.NewScheme(names)
	for range n {
		typ, length := rng.IntN(2), 1+rng.IntN(3)
		text := []string{"we", []string{"met", "visited"}[typ]}
		for range length {
			text = append(text, fmt.Sprintf("N%x", rng.Uint32()))
		}
		text = append(text, "today")
		c.Sentences = append(c.Sentences, words.Sentence{Words: text})
		c.Tags = append(c.Tags, scheme.Tags([]span.Span{{Start: 2, End: 2 + length, Type: typ}}, len(text)))
	}
	return c
}

func TestLearnsAndIsStored(t *testing.T) {
	bioes := strings.Fields("B-a B-b E-a E-b I-a I-b O S-a S-b")
	for _, c := range []struct {
		method online.Method
		goal   Goal
		names  []string
	}{{online.CRF, Spans, bio}, {online.CRF, Spans, bioes}, {online.CRF, Words, bio}, {online.SVM, Words, bio}, {online.SVM, Spans, bioes}, {online.QS, Spans, bio}} {
		m, err := Fit(t.Context(), Problem{Train: corpus(300, 1, c.names), Tags: c.names, Goal: c.goal}, online.Settings{Method: c.method, Lambda: 1e-4})
		if err != nil {
			t.Fatal(err)
		}
		var file bytes.Buffer
		var loaded Model
		if err := gob.NewEncoder(&file).Encode(m); err != nil {
			t.Fatal(err)
		}
		if err := gob.NewDecoder(&file).Decode(&loaded); err != nil || loaded.Restore() != nil {
			t.Fatal(err, loaded.Restore())
		}
		test, wrong := corpus(50, 2, c.names), 0
		for i, s := range test.Sentences {
			z := m.Predict(s, nil)
			if !slices.Equal(z, test.Tags[i]) {
				wrong++
			}
			if again := loaded.Predict(s, nil); !slices.Equal(again, z) {
				t.Fatalf("%v: the stored model predicts %v, not %v", c, again, z)
			}
		}
		if wrong > 2 {
			t.Errorf("%v: %d of 50 sentences are wrong", c, wrong)
		}
	}
}

func TestNoiseGivesWellFormedTags(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, tags := range []string{"O B-a I-a B-b", "O B-a I-a E-a S-a S-b", "B M E S", "B I"} {
		names := strings.Fields(tags)
		scheme, _ := span.NewScheme(names)
		var c Corpus
		for range 100 {
			s, y := words.Sentence{}, []int{}
			for range 1 + rng.IntN(8) {
				s.Words, y = append(s.Words, fmt.Sprint(rng.IntN(30))), append(y, rng.IntN(len(names)))
			}
			c.Sentences, c.Tags = append(c.Sentences, s), append(c.Tags, y)
		}
		for _, method := range []online.Method{online.CRF, online.SVM, online.QS} {
			m, err := Fit(t.Context(), Problem{Train: Corpus{c.Sentences[:50], c.Tags[:50]}, Tags: names, Goal: Spans}, online.Settings{Method: method})
			if err != nil {
				t.Fatal(err)
			}
			for _, s := range c.Sentences {
				if z := m.Predict(s, nil); !slices.Equal(scheme.Tags(scheme.Spans(z), len(z)), z) {
					t.Fatalf("%s, %s: %v is ill formed", tags, method, z)
				}
			}
		}
	}
}

// One word is a span in 3 of 10 sentences. The mode never marks it, for an F1 of 0.
func TestDecodingForF1MarksAnUnlikelySpan(t *testing.T) {
	var train Corpus
	s := words.Sentence{Words: []string{"word"}}
	for i := range 200 {
		train.Sentences, train.Tags = append(train.Sentences, s), append(train.Tags, []int{max(0, 1-i%10/3)})
	}
	for _, c := range []struct {
		byMode        bool
		dev           Corpus
		want, tunedOn int
	}{{true, Corpus{}, 0, 0}, {false, Corpus{}, 1, 40}, {false, train, 1, 200}} {
		m, err := Fit(t.Context(), Problem{Train: train, Dev: c.dev, Tags: bio[:2], Goal: Spans, ByMode: c.byMode}, online.Settings{Method: online.CRF})
		if err != nil {
			t.Fatal(err)
		}
		if got := m.Predict(s, nil)[0]; got != c.want || m.TunedOn != c.tunedOn {
			t.Errorf("by the mode %v: got tag %d, tuned on %d, want %d and %d", c.byMode, got, m.TunedOn, c.want, c.tunedOn)
		}
	}
}

func TestOneSentence(t *testing.T) {
	c := corpus(1, 1, bio)
	m, err := Fit(t.Context(), Problem{Train: c, Tags: bio, Goal: Spans}, online.Settings{Method: online.CRF})
	if err != nil || !slices.Equal(m.Predict(c.Sentences[0], nil), c.Tags[0]) {
		t.Errorf("the sentence is not learnt: %v", err)
	}
}
