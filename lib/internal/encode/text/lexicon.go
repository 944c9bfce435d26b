package text

type kind uint8

const (
	word kind = iota
	pair
	trigram
	kinds
)

const unknown = -1

// A lexicon numbers the features of each kind from 0.
type lexicon struct {
	words, trigrams map[string]int32
	pairs           map[[2]int32]int32
	spellings       [][]int32 // each word's known trigrams, which saves looking them up every time
	open            bool      // it numbers what it has not seen, where a closed one skips it
}

func newLexicon() *lexicon {
	return &lexicon{words: map[string]int32{}, trigrams: map[string]int32{}, pairs: map[[2]int32]int32{}, open: true}
}

// scan calls visit for each occurrence of a feature in s, with the bytes that it
// covers. A trigram within a word covers the word.
func (l *lexicon) scan(s string, visit func(k kind, id int32, start, end int)) {
	var (
		before, last token
		lastID       int32 = unknown
		run          int   // of unspaced tokens that touch, up to this one
		folded       = make([]byte, 0, 64)
	)
	for t := range tokens(s) {
		folded = appendFolded(folded[:0], s[t.start:t.end])
		id := l.word(folded)
		if id != unknown {
			visit(word, id, t.start, t.end)
		}
		if p := l.pair(lastID, id); p != unknown {
			visit(pair, p, last.start, t.end)
		}
		if !last.unspaced || last.end != t.start {
			run = 0
		}
		switch run++; {
		case t.unspaced && run >= 3:
			folded = appendFolded(folded[:0], s[before.start:t.end])
			if g := l.number(l.trigrams, folded); g != unknown {
				visit(trigram, g, before.start, t.end)
			}
		case t.unspaced:
		case id == unknown:
			for _, g := range l.spell(folded) {
				visit(trigram, g, t.start, t.end)
			}
		default:
			for _, g := range l.spellings[id] {
				visit(trigram, g, t.start, t.end)
			}
		}
		before, last, lastID = last, t, id
	}
}

func (l *lexicon) number(ids map[string]int32, name []byte) int32 {
	id, ok := ids[string(name)]
	switch {
	case ok:
		return id
	case !l.open:
		return unknown
	}
	id = int32(len(ids))
	ids[string(name)] = id
	return id
}

func (l *lexicon) word(folded []byte) int32 {
	id := l.number(l.words, folded)
	if int(id) == len(l.spellings) {
		l.spellings = append(l.spellings, l.spell(folded))
	}
	return id
}

func (l *lexicon) spell(folded []byte) []int32 {
	ids := make([]int32, 0, len(folded))
	for g := range trigrams(folded) {
		if id := l.number(l.trigrams, g); id != unknown {
			ids = append(ids, id)
		}
	}
	return ids
}

func (l *lexicon) pair(first, second int32) int32 {
	if first == unknown || second == unknown {
		return unknown
	}
	key := [2]int32{first, second}
	id, ok := l.pairs[key]
	switch {
	case ok:
		return id
	case !l.open:
		return unknown
	}
	id = int32(len(l.pairs))
	l.pairs[key] = id
	return id
}
