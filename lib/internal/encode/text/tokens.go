package text

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A token is a run of letters and digits, or one other visible character.
type token struct {
	start, end int  // in bytes
	unspaced   bool // one character of a script that puts no spaces between its words
}

type class uint8

const (
	blank class = iota
	letter
	symbol
	unspaced
)

var unspacedScripts = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Bopomofo, unicode.Yi,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tai_Tham, unicode.New_Tai_Lue, unicode.Tai_Le,
	unicode.Javanese, unicode.Balinese,
	// Japanese marks of length, which Unicode gives to no script.
	{R16: []unicode.Range16{{Lo: 'ー', Hi: 'ー', Stride: 1}, {Lo: 'ｰ', Hi: 'ｰ', Stride: 1}}},
}

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for r := range classes {
		classes[r] = classOf(rune(r))
	}
	return classes
}()

func classOf(r rune) class {
	switch {
	case unicode.IsLetter(r) && unicode.In(r, unspacedScripts...):
		return unspaced
	case unicode.In(r, unicode.L, unicode.M, unicode.N) || r == '_':
		return letter
	case unicode.In(r, unicode.Z, unicode.Cc, unicode.Cf):
		return blank
	}
	return symbol
}

// firstCharacter returns the size and class of the grapheme cluster that starts
// s, so that no token parts a letter from its accents or breaks up an emoji.
func firstCharacter(s string) (int, class) {
	if s[0] < utf8.RuneSelf && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return 1, asciiClasses[s[0]]
	}
	cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(s, -1)
	r, _ := utf8.DecodeRuneInString(cluster)
	return len(cluster), classOf(r)
}

func tokens(s string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for start, end := 0, 0; start < len(s); start = end {
			size, kind := firstCharacter(s[start:])
			for end = start + size; kind == letter && end < len(s); end += size {
				var next class
				if size, next = firstCharacter(s[end:]); next != letter {
					break
				}
			}
			if kind != blank && !yield(token{start, end, kind == unspaced}) {
				return
			}
		}
	}
}

// appendFolded appends the spelling that a word shares with its variants in
// letter case, composition, width and typography.
func appendFolded(dst []byte, word string) []byte {
	from := len(dst)
	for i := range len(word) {
		c := word[i]
		if c >= utf8.RuneSelf {
			return append(dst[:from], cases.Fold().String(norm.NFKC.String(strings.Map(plain, word)))...)
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}

func plain(r rune) rune {
	switch {
	case r == '‘' || r == '’':
		return '\''
	case r == '“' || r == '”':
		return '"'
	case unicode.Is(unicode.Variation_Selector, r):
		return -1
	}
	return r
}

// trigrams yields each three runes in a row of the word with a space at both
// ends. What it yields is valid only until the next.
func trigrams(word []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		padded := append(append(append(make([]byte, 0, 64), ' '), word...), ' ')
		var starts [3]int
		for n, end := 0, 0; end < len(padded); n++ {
			_, size := utf8.DecodeRune(padded[end:])
			starts, end = [3]int{starts[1], starts[2], end}, end+size
			if n >= 2 && !yield(padded[starts[0]:end]) {
				return
			}
		}
	}
}
