package words

import "strings"

// A Lexicon gives, for the hash of each lower-cased word, a hash of the set of
// tags that it had in training.
type Lexicon map[uint64]uint64

// Blocks is the number of runs of sentences into which Lexicons cuts a corpus.
const Blocks = 5

// Block returns the block of sentence i of n.
func Block(i, n int) int { return i * Blocks / n }

// Lexicons returns the lexicon of a corpus and, for each block, that of the other
// blocks. A training sentence must use the latter: the former holds its answers,
// and a tagger would trust it more than it deserves on new text.
func Lexicons(sentences []Sentence, tags [][]int) (whole Lexicon, without [Blocks]Lexicon) {
	type use struct {
		word uint64
		tag  int
	}
	blocks := map[use]uint8{}
	for i, s := range sentences {
		for t, word := range s.Words {
			blocks[use{Hash(strings.ToLower(word)), tags[i][t]}] |= 1 << Block(i, len(sentences))
		}
	}
	whole = Lexicon{}
	for b := range without {
		without[b] = Lexicon{}
	}
	for u, in := range blocks {
		member := Join(0, uint64(u.tag)) // a set is the sum of its members, in any order
		whole[u.word] += member
		for b := range without {
			if in&^(1<<b) != 0 {
				without[b][u.word] += member
			}
		}
	}
	return whole, without
}
