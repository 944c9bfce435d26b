package text

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

// A Featurizer applies a Vocabulary. It is safe for concurrent use.
type Featurizer struct {
	lexicon  *lexicon
	first    [kinds]int32 // the column of each kind's feature 0
	rarities []float64
}

var errDamaged = errors.New("the vocabulary of a text column is damaged")

// New returns the featurizer of v, which may come from a damaged file.
func New(v Vocabulary) (*Featurizer, error) {
	l := newLexicon()
	l.open = false
	for id, g := range v.Trigrams {
		l.trigrams[g] = int32(id)
	}
	for id, w := range v.Words {
		l.words[w] = int32(id)
		l.spellings = append(l.spellings, l.spell([]byte(w)))
	}
	for id, p := range v.Pairs {
		if min(p[0], p[1]) < 0 || int(max(p[0], p[1])) >= len(v.Words) {
			return nil, errDamaged
		}
		l.pairs[p] = int32(id)
	}
	if len(v.Words)+len(v.Pairs)+len(v.Trigrams) != v.Width() {
		return nil, errDamaged
	}
	f := &Featurizer{lexicon: l, rarities: make([]float64, v.Width())}
	f.first[pair], f.first[trigram] = int32(len(v.Words)), int32(len(v.Words)+len(v.Pairs))
	for j, count := range v.Counts {
		if count < 1 || int(count) > v.Texts {
			return nil, errDamaged
		}
		f.rarities[j] = v.rarity(j)
	}
	return f, nil
}

// Width returns the number of features.
func (f *Featurizer) Width() int { return len(f.rarities) }

// Append appends the features of s to a sparse row, with feature 0 in column
// offset. They have norm 1, or less if s holds no known word or no known trigram.
func (f *Featurizer) Append(row rows.Row, offset int, s string) rows.Row {
	found := make([]int32, 0, 256)
	f.lexicon.scan(s, func(k kind, id int32, _, _ int) { found = append(found, f.first[k]+id) })
	slices.Sort(found)
	words, _ := slices.BinarySearch(found, f.first[trigram])
	return f.appendBlock(f.appendBlock(row, offset, found[:words]), offset, found[words:])
}

// appendBlock appends the features whose sorted occurrences are found, with norm 1/√2.
func (f *Featurizer) appendBlock(row rows.Row, offset int, found []int32) rows.Row {
	from, squares := len(row.Value), 0.0
	for len(found) > 0 {
		j, count := found[0], 1
		for count < len(found) && found[count] == j {
			count++
		}
		value := f.rarities[j]
		if count > 1 {
			value *= 1 + math.Log(float64(count))
		}
		row.Index, row.Value = append(row.Index, int32(offset)+j), append(row.Value, value)
		squares += value * value
		found = found[count:]
	}
	scale := 1 / math.Sqrt(2*squares)
	for k := from; k < len(row.Value); k++ {
		row.Value[k] *= scale
	}
	return row
}

// Rows returns a row for each text.
func (f *Featurizer) Rows(ctx context.Context, texts []string) (rows.Sparse, error) {
	x := rows.Sparse{Columns: f.Width(), Rows: make([]rows.Row, len(texts))}
	return x, linalg.For(ctx, len(texts), 256, func(lo, hi int) {
		var row rows.Row
		for i := lo; i < hi; i++ {
			row = f.Append(rows.Row{Index: row.Index[:0], Value: row.Value[:0]}, 0, texts[i])
			x.Rows[i] = rows.Row{Index: slices.Clone(row.Index), Value: slices.Clone(row.Value)}
		}
	})
}

// A Share is the part of a score that is due to the word s[Start:End].
type Share struct {
	Start, End int
	Score      float64
}

// Shares divides a score, which has a term for each feature of s, among the
// words of s. A feature's term goes equally to its occurrences, and
// from each equally to the words that it covers.
func (f *Featurizer) Shares(s string, term func(feature int) float64) []Share {
	var shares []Share
	for t := range tokens(s) {
		shares = append(shares, Share{Start: t.start, End: t.end})
	}
	occurrences := make(map[int32]float64)
	f.lexicon.scan(s, func(k kind, id int32, _, _ int) { occurrences[f.first[k]+id]++ })
	wordAt := func(position int) int {
		i, _ := slices.BinarySearchFunc(shares, position, func(s Share, position int) int { return s.Start - position })
		return i
	}
	f.lexicon.scan(s, func(k kind, id int32, start, end int) {
		j := f.first[k] + id
		covered := shares[wordAt(start):wordAt(end)]
		each := term(int(j)) / occurrences[j] / float64(len(covered))
		for i := range covered {
			covered[i].Score += each
		}
	})
	return shares
}
