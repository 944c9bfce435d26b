// Package words holds sentences, and turns their words into hashed features.
//
// Saved models hold the hashes, so a change to what is hashed, or how, needs a
// new version of the model's state.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Sentence is the input of a tagger or a parser.
type Sentence struct {
	Words   []string
	Columns [][]string // what else is known of the words: Columns[c][t] belongs to word t
}

// Hash returns the 64-bit FNV-1a hash of text.
func Hash(text string) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * 1099511628211
	}
	return h
}

// Join returns a hash of the pair (a, b), all of whose bits depend on both.
func Join(a, b uint64) uint64 {
	h := (a*0x9e3779b97f4a7c15 + b + 1) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>32) * 0x94d049bb133111eb
	return h ^ h>>29
}

// Shape returns the kinds of a word's characters, with runs merged: "Xx-d" for
// "Covid-19". In scripts without case, a change of script marks what a capital does.
func Shape(word string) string {
	var shape strings.Builder
	last := rune(-1)
	for _, r := range word {
		switch {
		case unicode.IsLower(r):
			r = 'x'
		case unicode.IsUpper(r) || unicode.IsTitle(r):
			r = 'X'
		case unicode.IsDigit(r):
			r = 'd'
		case unicode.IsMark(r):
			continue
		case unicode.Is(unicode.Han, r):
			r = 'h'
		case unicode.Is(unicode.Katakana, r):
			r = 'k'
		case unicode.IsLetter(r):
			r = 'l'
		}
		if r != last {
			shape.WriteRune(r)
		}
		last = r
	}
	return shape.String()
}

// Suffix returns the last n characters of word, or all if it has fewer.
func Suffix(word string, n int) string {
	end := len(word)
	for ; n > 0 && end > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(word[:end])
		end -= size
	}
	return word[end:]
}
