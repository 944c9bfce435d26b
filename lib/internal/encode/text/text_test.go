package text

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/internal/rows"
)

func featurizer(t *testing.T, texts ...string) (Vocabulary, *Featurizer) {
	t.Helper()
	v, err := Fit(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	f, err := New(v)
	if err != nil {
		t.Fatal(err)
	}
	return v, f
}

func TestWordsInAnyScript(t *testing.T) {
	for s, want := range map[string]string{
		"Don’t STOP_me, 2day!!":  "don|'|t|stop_me|,|2day|!|!",
		"Cafe\u0301 CAFÉ Straße": "café|café|strasse",
		"ΟΔΟΣ οδος":              "οδοσ|οδοσ",
		"ＧＯ\u00a0go\r\n\ufeff":   "go|go",
		"我爱Go语言。":                "我|爱|go|语|言|。",
		"コーヒーを":                  "コ|ー|ヒ|ー|を",
		"ที่นี่":                 "ที่|นี่",
		"नमस्ते दुनिया":          "नमस्ते|दुनिया",
		"안녕 하세요":                 "안녕|하세요",
		"می\u200cخواهم":          "می\u200cخواهم",
		"ok👍🏽❤\ufe0f❤👩\u200d🔬🇫🇷": "ok|👍🏽|❤|❤|👩\u200d🔬|🇫🇷",
		"a\xffb": "a|\ufffd|b",
		" \t":    "",
	} {
		var words []string
		for tok := range tokens(s) {
			words = append(words, string(appendFolded(nil, s[tok.start:tok.end])))
		}
		if got := strings.Join(words, "|"); got != want {
			t.Errorf("%q has the words %q, want %q", s, got, want)
		}
	}
}

// namesIn lists the features of words that are separated by spaces.
func namesIn(s string) (names []string) {
	words := strings.Fields(s)
	for i, w := range words {
		if names = append(names, w); i > 0 {
			names = append(names, words[i-1]+" "+w)
		}
		padded := []rune(" " + w + " ")
		for k := range len(padded) - 2 {
			names = append(names, "["+string(padded[k:k+3])+"]")
		}
	}
	return names
}

func randomTexts(r *rand.Rand, n int) []string {
	texts := make([]string, n)
	for i := range texts {
		for range r.IntN(40) {
			texts[i] += string([]rune("abcéж  ")[r.IntN(7)])
		}
	}
	return texts
}

func TestRowsFollowTheFormula(t *testing.T) {
	texts := randomTexts(rand.New(rand.NewPCG(1, 2)), 600)
	train := texts[:300]
	df := map[string]float64{}
	for _, s := range train {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(namesIn(s)))) {
			df[name]++
		}
	}
	v, f := featurizer(t, train...)
	x, err := f.Rows(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range texts {
		want, squares := map[string]float64{}, map[bool]float64{}
		for _, name := range namesIn(s) {
			if pair := name[0] != '[' && strings.Contains(name, " "); df[name] >= 2 || df[name] == 1 && !pair {
				want[name]++
			}
		}
		for name, tf := range want {
			want[name] = (1 + math.Log(tf)) * math.Sqrt(1+math.Log(301/(1+df[name])))
			squares[name[0] == '['] += want[name] * want[name]
		}
		row := x.At(i)
		if len(row.Index) != len(want) || !slices.IsSorted(row.Index) {
			t.Fatalf("%q has the features %v, want %d in order", s, row.Index, len(want))
		}
		for k, j := range row.Index {
			name := v.Name(int(j))
			if w := want[name] / math.Sqrt(2*squares[name[0] == '[']); !(math.Abs(row.Value[k]-w) < 1e-12) {
				t.Fatalf("%q: %q is %v, want %v", s, name, row.Value[k], w)
			}
		}
	}
}

func TestTrigramsSpanTheCharactersOfUnspacedScripts(t *testing.T) {
	v, _ := featurizer(t, "我爱北京 天安", "我爱北京 天安")
	if want := []string{"我爱北", "爱北京"}; !slices.Equal(v.Trigrams, want) || len(v.Words) != 6 || len(v.Pairs) != 5 {
		t.Errorf("got %+v, want 6 words, 5 pairs and the trigrams %q", v, want)
	}
}

func TestAppendKeepsWhatTheRowHolds(t *testing.T) {
	_, f := featurizer(t, "a", "a")
	got := f.Append(rows.Row{Index: []int32{1}, Value: []float64{7}}, 5, "A")
	if !slices.Equal(got.Index, []int32{1, 5, 6}) || got.Value[0] != 7 || math.Abs(got.Value[1]-math.Sqrt(0.5)) > 1e-15 {
		t.Errorf("got %v, want 7 in column 1 and √½ in columns 5 and 6", got)
	}
}

func TestSharesAddUpToTheScore(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	texts := append(randomTexts(r, 100), "我爱北京 ab", "我爱北京 ab")
	v, f := featurizer(t, texts...)
	w := make([]float64, v.Width())
	for j := range w {
		w[j] = r.NormFloat64()
	}
	for _, s := range texts {
		x, sum := f.Append(rows.Row{}, 0, s).Expand(v.Width()), 0.0
		for _, share := range f.Shares(s, func(j int) float64 { return w[j] * x[j] }) {
			sum += share.Score
		}
		if want := f.Append(rows.Row{}, 0, s).Dot(w); math.Abs(sum-want) > 1e-12 {
			t.Errorf("%q: the shares add up to %v, want %v", s, sum, want)
		}
	}
}

func TestAPairsShareGoesToItsWords(t *testing.T) {
	v, f := featurizer(t, "not good", "not good")
	s := "É, NOT  good"
	shares := f.Shares(s, func(j int) float64 {
		if v.Name(j) == "not good" {
			return 2
		}
		return 0
	})
	var got []string
	for _, share := range shares {
		if math.Abs(share.Score-1) < 1e-12 {
			got = append(got, s[share.Start:share.End])
		}
	}
	if !slices.Equal(got, []string{"NOT", "good"}) {
		t.Errorf("got the shares %v, want 1 each for NOT and good", shares)
	}
}

func TestALimitKeepsTheCommonestFeatures(t *testing.T) {
	v, err := fit(t.Context(), []string{"a", "a", "a", "b", "b"}, 3)
	if want := (Vocabulary{Words: []string{"a"}, Trigrams: []string{" a "}, Texts: 5, Counts: []int32{3, 3}}); err != nil || !reflect.DeepEqual(v, want) {
		t.Errorf("got %+v, %v, want %+v", v, err, want)
	}
}

// Pairs that occur once, or words in their first order, would spell out a training text.
func TestAVocabularyHoldsNoText(t *testing.T) {
	v, _ := featurizer(t, "the secret is here", "is it")
	if want := []string{"is", "here", "it", "secret", "the"}; !slices.Equal(v.Words, want) || len(v.Pairs) > 0 {
		t.Errorf("got the words %q and %d pairs, want %q and none", v.Words, len(v.Pairs), want)
	}
}

func TestVocabularySurvivesGobAndDamageIsRefused(t *testing.T) {
	v, f := featurizer(t, "one two", "one two three")
	var file bytes.Buffer
	var read Vocabulary
	if err := errors.Join(gob.NewEncoder(&file).Encode(v), gob.NewDecoder(&file).Decode(&read)); err != nil {
		t.Fatal(err)
	}
	g, err := New(read)
	if err != nil || !reflect.DeepEqual(g.Append(rows.Row{}, 0, "one two"), f.Append(rows.Row{}, 0, "one two")) {
		t.Errorf("the vocabulary changed in a file (error %v)", err)
	}
	for name, damage := range map[string]func(*Vocabulary){
		"pair":   func(v *Vocabulary) { v.Pairs = [][2]int32{{0, 9}} },
		"counts": func(v *Vocabulary) { v.Counts = v.Counts[1:] },
		"texts":  func(v *Vocabulary) { v.Texts = -1 },
	} {
		damaged := v
		damage(&damaged)
		if _, err := New(damaged); err == nil {
			t.Errorf("damaged %s: no error", name)
		}
	}
}

func TestNoTextsAndCancellation(t *testing.T) {
	if v, f := featurizer(t); v.Width() != 0 || len(f.Append(rows.Row{}, 0, "new").Value) != 0 {
		t.Error("no texts gave features")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, []string{"a"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
}
