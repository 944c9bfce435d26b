package words

import "strings"

// A Func is a user's own features: the names of those that word t has.
type Func func(words []string, t int) []string

// reach is the number of words on each side that a word's features look at.
const reach = 2

// maxInner bounds the characters of a word that give trigrams, as in a long address.
const maxInner = 24

// A form is what the features of a word and its neighbours need of it.
type form struct {
	lower                     string
	word, shape, suffix, tags uint64
}

// Features calls visit with the features of each word in turn, in a slice that it
// then reuses. own may be nil.
func Features(s Sentence, lexicon Lexicon, own Func, visit func(t int, keys []uint64)) {
	forms := make([]form, len(s.Words)+2*reach) // the zero form stands beyond the ends
	for t, word := range s.Words {
		lower := strings.ToLower(word)
		hash := Hash(lower)
		forms[t+reach] = form{lower, hash, Hash(Shape(word)), Hash(Suffix(lower, 3)), lexicon[hash]}
	}
	f := features{keys: make([]uint64, 0, 64)}
	for t, word := range s.Words {
		f.keys, f.template = f.keys[:0], 0
		f.add(Hash(word))
		f.context((*[2*reach + 1]form)(forms[t:]))
		f.spelling(forms[t+reach], lexicon)
		for _, column := range s.Columns {
			f.column(column, t)
		}
		if own != nil {
			for _, name := range own(s.Words, t) {
				f.also(Hash(name))
			}
		}
		visit(t, f.keys)
	}
}

// features collects a word's keys. Each is a value joined with the number of its template.
type features struct {
	keys     []uint64
	template uint64
}

// also adds a value to the present template.
func (f *features) also(value uint64) { f.keys = append(f.keys, Join(f.template, value)) }

// add adds each value as a template of its own.
func (f *features) add(values ...uint64) {
	for _, value := range values {
		f.also(value)
		f.template++
	}
}

func (f *features) context(window *[2*reach + 1]form) {
	for _, w := range window {
		f.add(w.word, w.shape)
	}
	before, w, after := window[reach-1], window[reach], window[reach+1]
	f.add(0, Join(before.shape, w.shape), Join(w.shape, after.shape), Join(before.word, w.shape), Join(w.shape, after.word))
	f.add(before.suffix, after.suffix, w.tags, after.tags, Join(w.tags, w.shape))
	f.add(Join(before.word, w.word), Join(w.word, after.word))
	f.add(before.tags, Join(w.tags, after.tags), Join(Join(before.shape, w.shape), after.shape))
}

func (f *features) spelling(w form, lexicon Lexicon) {
	starts := make([]int, 0, 32) // of the characters, and then the end
	for at := range w.lower {
		starts = append(starts, at)
	}
	n := len(starts)
	starts = append(starts, len(w.lower))
	f.add(uint64(min(n, 12)))
	for size := 1; size <= 4; size++ {
		if size <= n {
			stem, ending := w.lower[:starts[n-size]], Hash(w.lower[starts[n-size]:])
			f.also(Join(0, Hash(w.lower[:starts[size]])))
			f.also(Join(1, ending))
			if tags, known := lexicon[Hash(stem)]; known && n-size >= 3 {
				f.also(Join(tags, ending))
			}
		}
		f.template++
	}
	for at := 1; at+3 < min(n, maxInner); at++ {
		f.also(Hash(w.lower[starts[at]:starts[at+3]]))
	}
	f.template++
}

func (f *features) column(values []string, t int) {
	var window [2*reach + 1]uint64
	for k := range window {
		if at := t + k - reach; at >= 0 && at < len(values) {
			window[k] = Hash(values[at])
		}
	}
	f.add(window[:]...)
	f.add(Join(window[reach-1], window[reach]), Join(window[reach], window[reach+1]))
}
