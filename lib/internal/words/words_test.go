package words

import (
	"hash/fnv"
	"slices"
	"strings"
	"testing"
)

func TestHashIsFNV(t *testing.T) {
	h := fnv.New64a()
	h.Write([]byte("größe"))
	if got := Hash("größe"); got != h.Sum64() {
		t.Errorf("got %x, want %x", got, h.Sum64())
	}
}

func TestShapeAndSuffix(t *testing.T) {
	for word, want := range map[string][2]string{
		"Covid-19": {"Xx-d", "19"}, "Москва": {"Xx", "ва"}, "東京タワ": {"hk", "タワ"}, "हिंदी": {"l", "दी"}, "é": {"x", "é"},
	} {
		if got := [2]string{Shape(word), Suffix(word, 2)}; got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}

func TestASentenceDoesNotSeeItsOwnTags(t *testing.T) {
	var sentences []Sentence
	for _, word := range strings.Fields("run Run run once other") {
		sentences = append(sentences, Sentence{Words: []string{word}})
	}
	whole, without := Lexicons(sentences, [][]int{{0}, {1}, {1}, {1}, {0}})
	run, once := Hash("run"), Hash("once")
	if without[0][run] != whole[once] || without[1][run] != whole[run] || whole[run] == whole[once] || without[3][once] != 0 {
		t.Errorf("got %v and %v", whole, without)
	}
}

func TestFeaturesFollowTheirSources(t *testing.T) {
	first := func(s Sentence, own Func) (got []uint64) {
		Features(s, nil, own, func(at int, keys []uint64) {
			if at == 0 {
				got = slices.Clone(keys)
			}
		})
		return got
	}
	text := strings.Fields("one two three four")
	plain := first(Sentence{Words: text}, nil)
	if far := first(Sentence{Words: strings.Fields("one two three five")}, nil); !slices.Equal(far, plain) {
		t.Error("a word three places away changes the features")
	}
	for name, changed := range map[string][]uint64{
		"a neighbour": first(Sentence{Words: strings.Fields("one two six four")}, nil),
		"a column":    first(Sentence{text, [][]string{text}}, nil),
		"a function":  first(Sentence{Words: text}, func(words []string, t int) []string { return []string{words[t]} }),
	} {
		if slices.Equal(changed, plain) {
			t.Errorf("%s does not change the features", name)
		}
		if len(slices.Compact(slices.Sorted(slices.Values(changed)))) != len(changed) {
			t.Errorf("with %s, two templates share a key", name)
		}
	}
}
