// Package text turns a column of text into sparse rows.
//
// A text is cut into words: runs of letters and digits, and each punctuation
// mark or emoji by itself. In scripts without spaces, such as Chinese and Thai,
// each character is a word. The features are the words, the pairs of
// neighbouring words, and the character trigrams. One that occurs tf times in a
// text, and in df of the n training texts, has the value
//
//	(1 + log tf) · √(1 + log((1 + n) / (1 + df)))
//
// Then the words and pairs are scaled to norm 1/√2, and so are the trigrams.
package text

import (
	"context"
	"math"
	"slices"
)

// A feature is kept if it occurs in leastTexts training texts, or in however
// many more it takes to leave at most maxFeatures.
const (
	leastTexts  = 2
	maxFeatures = 1 << 20
)

// A Vocabulary is all that is learnt from the training texts, as plain data. Its
// features are the words, then the pairs, then the trigrams.
type Vocabulary struct {
	Words    []string
	Pairs    [][2]int32 // indices into Words
	Trigrams []string
	Texts    int     // n
	Counts   []int32 // df, for each feature
}

// Width returns the number of features.
func (v Vocabulary) Width() int { return len(v.Counts) }

// Fit returns the vocabulary of the training texts.
func Fit(ctx context.Context, texts []string) (Vocabulary, error) {
	return fit(ctx, texts, maxFeatures)
}

// A tally counts the texts that hold a feature.
type tally struct{ texts, last int32 }

func fit(ctx context.Context, texts []string, limit int) (Vocabulary, error) {
	l := newLexicon()
	var tallies [kinds][]tally
	for i, s := range texts {
		if i%256 == 0 && ctx.Err() != nil {
			return Vocabulary{}, ctx.Err()
		}
		l.scan(s, func(k kind, id int32, _, _ int) {
			for int(id) >= len(tallies[k]) {
				tallies[k] = append(tallies[k], tally{last: -1})
			}
			if t := &tallies[k][id]; t.last != int32(i) {
				*t = tally{t.texts + 1, int32(i)}
			}
		})
	}
	least := leastCount(tallies, len(texts), limit)
	v := Vocabulary{Texts: len(texts)}
	var places [kinds][]int32
	for k := range kinds {
		from := len(v.Counts)
		places[k] = slices.Repeat([]int32{unknown}, len(tallies[k]))
		for id, t := range tallies[k] {
			if t.texts >= least {
				places[k][id] = int32(len(v.Counts) - from)
				v.Counts = append(v.Counts, t.texts)
			}
		}
	}
	v.Words, v.Pairs, v.Trigrams = kept(l.words, places[word]), kept(l.pairs, places[pair]), kept(l.trigrams, places[trigram])
	for i, p := range v.Pairs { // its words are at least as common as a pair, so they were kept
		v.Pairs[i] = [2]int32{places[word][p[0]], places[word][p[1]]}
	}
	return v, nil
}

// leastCount returns the number of texts that a feature must occur in.
func leastCount(tallies [kinds][]tally, texts, limit int) int32 {
	features := make([]int, texts+1) // by their count
	for _, ts := range tallies {
		for _, t := range ts {
			features[t.texts]++
		}
	}
	for count, total := texts, 0; count >= leastTexts; count-- {
		if total += features[count]; total > limit {
			return int32(count + 1)
		}
	}
	return leastTexts
}

// kept lists the keys that have a place, in that order.
func kept[K comparable](ids map[K]int32, places []int32) []K {
	if len(places) == 0 {
		return nil
	}
	keys := make([]K, slices.Max(places)+1)
	for key, id := range ids {
		if int(id) < len(places) && places[id] != unknown {
			keys[places[id]] = key
		}
	}
	return keys
}

// rarity returns the weight of feature j.
func (v Vocabulary) rarity(j int) float64 {
	return math.Sqrt(1 + math.Log((1+float64(v.Texts))/(1+float64(v.Counts[j]))))
}

// Name describes feature j: a word, two words, or a trigram in brackets.
func (v Vocabulary) Name(j int) string {
	if j < len(v.Words) {
		return v.Words[j]
	}
	if j -= len(v.Words); j < len(v.Pairs) {
		return v.Words[v.Pairs[j][0]] + " " + v.Words[v.Pairs[j][1]]
	}
	return "[" + v.Trigrams[j-len(v.Pairs)] + "]"
}
