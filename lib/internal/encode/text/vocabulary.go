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
	"strings"
)

// A feature is kept if it occurs in two training texts, or in however many more it
// takes to leave at most maxFeatures. Words and trigrams that occur in one help
// only while texts are few, and are kept if that leaves at most fewFeatures.
const (
	fewFeatures = 1 << 15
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
	var counts [kinds][]int32
	v.Words, counts[word] = kept(l.words, tallies[word], least, strings.Compare)
	v.Trigrams, counts[trigram] = kept(l.trigrams, tallies[trigram], least, strings.Compare)
	// Its words are at least as common as a pair, so they were kept.
	places := make([]int32, len(l.words))
	for place, w := range v.Words {
		places[l.words[w]] = int32(place)
	}
	renumbered := func(p [2]int32) [2]int32 { return [2]int32{places[p[0]], places[p[1]]} }
	v.Pairs, counts[pair] = kept(l.pairs, tallies[pair], max(least, 2), func(p, q [2]int32) int {
		p, q = renumbered(p), renumbered(q)
		return slices.Compare(p[:], q[:])
	})
	for i, p := range v.Pairs {
		v.Pairs[i] = renumbered(p)
	}
	v.Counts = slices.Concat(counts[:]...)
	return v, nil
}

// leastCount returns the number of texts that a feature must occur in.
func leastCount(tallies [kinds][]tally, texts, limit int) int32 {
	features := make([]int, texts+1) // by their count
	for k, ts := range tallies {
		for _, t := range ts {
			if t.texts > 1 || kind(k) != pair {
				features[t.texts]++
			}
		}
	}
	for count, total := texts, 0; count > 0; count-- {
		if total += features[count]; total > limit || count == 1 && total > fewFeatures {
			return int32(count + 1)
		}
	}
	return 1
}

// kept lists the keys that occur in enough texts, the commonest first, with their
// counts. The order owes nothing to that of the texts, and keeps the weights that
// a fit reads most close together.
func kept[K comparable](ids map[K]int32, tallies []tally, least int32, compare func(a, b K) int) (keys []K, counts []int32) {
	type entry struct {
		key   K
		count int32
	}
	var entries []entry
	for key, id := range ids {
		if int(id) < len(tallies) && tallies[id].texts >= least {
			entries = append(entries, entry{key, tallies[id].texts})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.count != b.count {
			return int(b.count - a.count)
		}
		return compare(a.key, b.key)
	})
	for _, e := range entries {
		keys, counts = append(keys, e.key), append(counts, e.count)
	}
	return keys, counts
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
