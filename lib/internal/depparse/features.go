package depparse

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/structpred/structpred/lib/internal/deptree"
	"github.com/structpred/structpred/lib/internal/words"
)

// A token is the hashes of a word that features are made of.
type token struct {
	word, suffix, tag uint64
	both              uint64 // the word and its tag
	ending            uint64 // the suffix and the tag
	before, after     uint64 // the neighbours' tags
	shape             uint64
}

// maxClasses bounds the tags that one sentence tells apart between words and among
// siblings. There are 17 universal tags; any beyond the bound count as the last.
const maxClasses = 32

// A sentence is ready to give the features of its parts.
type sentence struct {
	tokens  []token // the root, and then the words
	class   []int   // of each word: the place of its tag in classes
	classes []uint64
	counts  [][maxClasses]uint16 // of each class among the first t words
}

func join3(a, b, c uint64) uint64 { return words.Join(words.Join(a, b), c) }

// prepare takes the words' tags from the first column of s.
func prepare(s words.Sentence) *sentence {
	n := len(s.Words)
	p := &sentence{tokens: make([]token, n+1), class: make([]int, n), counts: make([][maxClasses]uint16, n+1)}
	for t, word := range s.Words {
		lower, tag := strings.ToLower(word), words.Hash(s.Columns[0][t])
		w := token{word: words.Hash(lower), suffix: words.Hash(words.Suffix(lower, 3)), tag: tag, shape: words.Hash(words.Shape(word))}
		w.both, w.ending = words.Join(w.word, tag), words.Join(words.Hash(words.Suffix(lower, 2)), tag)
		if t > 0 {
			w.before, p.tokens[t].after = p.tokens[t].tag, tag
		}
		p.tokens[t+1] = w

		class := slices.Index(p.classes, tag)
		if class < 0 {
			if len(p.classes) < maxClasses {
				p.classes = append(p.classes, tag)
			}
			class = len(p.classes) - 1
		}
		p.class[t], p.counts[t+1] = class, p.counts[t]
		p.counts[t+1][class]++
	}
	return p
}

// at returns word t, the root for −1, and the same zero token beyond the ends.
func (s *sentence) at(t int) *token {
	if t < 0 || t >= len(s.class) {
		t = deptree.Root
	}
	return &s.tokens[t+1]
}

// reach returns the direction from a to b, and that with their distance in bins:
// 1, 2, 3, 4, 5 to 7, 8 to 15, and so on.
func reach(a, b int) (direction, distance uint64) {
	if a == deptree.Root {
		return 2, 3
	}
	d := uint(max(a-b, b-a))
	if d > 4 {
		d = uint(2 + min(bits.Len(d), 5))
	}
	if b > a {
		direction = 1
	}
	return direction, uint64(4*d) + direction
}

// The families of features, which keep equal values of different parts apart.
const (
	arcFamily = iota << 8
	contextFamily
	betweenFamily
	countFamily
	pairFamily
	lastFamily
	bareFamily
	tripleFamily
	relationFamily
	childFamily
	siblingFamily
)

// keyed appends each value, joined with its place among them and the context.
func keyed(dst []uint64, family, context uint64, values ...uint64) []uint64 {
	base := context<<16 + family
	for k, value := range values {
		dst = append(dst, words.Join(base+uint64(k), value))
	}
	return dst
}

// arc appends the features of an arc.
func (s *sentence) arc(dst []uint64, head, word int) []uint64 {
	h, m := s.at(head), s.at(word)
	direction, distance := reach(head, word)
	tags := words.Join(h.tag, m.tag)
	values := [...]uint64{
		h.both, h.tag, h.ending, m.both, m.tag, m.ending,
		tags, words.Join(h.both, m.tag), words.Join(h.tag, m.both), words.Join(h.word, m.word),
		words.Join(tags, h.suffix), words.Join(tags, m.suffix), join3(tags, h.shape, m.shape),
		join3(tags, h.after, m.before), join3(tags, h.before, m.before), join3(tags, h.after, m.after), join3(tags, h.before, m.after),
		words.Join(tags, h.before), words.Join(tags, h.after), words.Join(tags, m.before), words.Join(tags, m.after),
	}
	dst = keyed(keyed(dst, arcFamily, direction, values[:]...), arcFamily, distance, values[:]...)
	dst = keyed(dst, contextFamily, direction,
		words.Join(tags, s.at(word-1).word), words.Join(tags, s.at(word+1).word), words.Join(tags, s.at(head-1).word), words.Join(tags, s.at(head+1).word),
		join3(tags, m.before, s.at(word-2).tag), join3(tags, m.after, s.at(word+2).tag), join3(tags, m.before, m.after),
		join3(tags, h.before, s.at(head-2).tag), join3(tags, h.after, s.at(head+2).tag), join3(tags, h.before, h.after),
		words.Join(h.ending, m.ending), words.Join(h.ending, m.both), words.Join(h.both, m.ending))
	from, to := &s.counts[min(head, word)+1], &s.counts[max(head, word)]
	for class, tag := range s.classes {
		count := uint64(min(to[class]-from[class], 3))
		if count > 0 {
			dst = keyed(dst, betweenFamily, direction, words.Join(tags, tag))
		}
		if tag == h.tag || tag == m.tag {
			dst = keyed(dst, countFamily, direction, join3(tags, tag, count))
		}
	}
	return dst
}

// pair appends the features of a dependent and the sibling before it.
func (s *sentence) pair(dst []uint64, sibling, word int) []uint64 {
	a, b := s.at(sibling), s.at(word)
	direction, distance := reach(sibling, word)
	tags := words.Join(a.tag, b.tag)
	return keyed(dst, pairFamily, direction, tags, words.Join(tags, distance), words.Join(a.both, b.tag), words.Join(a.tag, b.both), words.Join(a.word, b.word),
		words.Join(a.ending, b.tag), words.Join(a.tag, b.ending))
}

// last appends the features of a head's furthest dependent on one side.
func (s *sentence) last(dst []uint64, head, word int) []uint64 {
	h, m := s.at(head), s.at(word)
	direction, _ := reach(head, word)
	tags := words.Join(h.tag, m.tag)
	return keyed(dst, lastFamily, direction, tags, words.Join(h.both, m.tag), words.Join(h.tag, m.both), words.Join(h.ending, m.tag), words.Join(tags, m.before), words.Join(tags, m.after))
}

// bare appends the features of a head with no dependent on one side.
func (s *sentence) bare(dst []uint64, side, head int) []uint64 {
	h := s.at(head)
	return keyed(dst, bareFamily, uint64(side), h.tag, h.both, h.ending, words.Join(h.tag, h.before), words.Join(h.tag, h.after))
}

// triple appends the feature of the classes of a head, a dependent and the sibling before it.
func (s *sentence) triple(dst []uint64, side, head, word, sibling int) []uint64 {
	return keyed(dst, tripleFamily, uint64(side), join3(s.classes[head], s.classes[word], s.classes[sibling]))
}

// parts calls visit with the features and the place of each entry of arcs and of
// siblings, which may be nil, except those that are smaller than least.
func (s *sentence) parts(arcs deptree.Arcs, siblings *deptree.Siblings, least float64, visit func(keys []uint64, place *float64)) {
	keys := make([]uint64, 0, 128)
	counts := func(place *float64) bool { return math.Abs(*place) >= least }
	for word := range arcs.N {
		for head := deptree.Root; head < arcs.N; head++ {
			if head == word {
				continue
			}
			if place := arcs.At(head, word); counts(place) {
				visit(s.arc(keys, head, word), place)
			}
			if siblings == nil || head == deptree.Root {
				continue
			}
			if place := siblings.Pairs.At(head, word); counts(place) {
				visit(s.pair(keys, head, word), place)
			}
			if place := siblings.Last.At(head, word); counts(place) {
				visit(s.last(keys, head, word), place)
			}
		}
	}
	if siblings == nil {
		return
	}
	for side, bare := range siblings.Bare {
		for head := range bare {
			if counts(&bare[head]) {
				visit(s.bare(keys, side, head), &bare[head])
			}
		}
		for head := range s.classes {
			for word := range s.classes {
				triple := siblings.Triple(side, head, word)
				for sibling := range triple {
					if counts(&triple[sibling]) {
						visit(s.triple(keys, side, head, word, sibling), &triple[sibling])
					}
				}
			}
		}
	}
}
