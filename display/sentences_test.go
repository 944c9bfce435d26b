package display_test

import (
	"strings"
	"testing"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/lib/sp"
)

func entities(last string) sp.Decoded {
	d := decodedOf([]sp.Sequence{make(sp.Sequence, 5)}, []sp.Sequence{make(sp.Sequence, 5)}, nil)
	d.Sentences = []sp.Sentence{{
		Words:          []string{"Ada", "Lovelace", "visited", "Turin", last},
		TrueSpans:      []sp.Span{{Start: 0, End: 2, Type: "person"}, {Start: 3, End: 4, Type: "city"}},
		PredictedSpans: []sp.Span{{Start: 0, End: 2, Type: "person"}, {Start: 3, End: 5, Type: "city"}},
	}}
	return d
}

func parse(last string) sp.Decoded {
	d := decodedOf([]sp.Tree{{1, -1, 1, 2}}, []sp.Tree{{1, -1, 1, 1}}, nil)
	d.Sentences = []sp.Sentence{{Words: []string{"We", "saw", "her", last}, UPOS: []string{"PRON", "VERB", "PRON", "ADV"}}}
	return d
}

func TestSpansStandUnderTheirWords(t *testing.T) {
	const want = `
         Ada Lovelace visited Turin   today
true     [person────]         [×city]
decoded  [person────]         [×city──────]
`
	if got := text(t, entities("today")); !strings.Contains(got, want) || !strings.Contains(got, "F1 is 0.500") {
		t.Errorf("got\n%s", got)
	}
}

func TestALongSentenceFitsANarrowWindow(t *testing.T) {
	d := entities("today")
	d.Sentences[0].Words = append(d.Sentences[0].Words, strings.Fields(strings.Repeat("and so on ", 20))...)
	d.Truth = []sp.Sequence{make(sp.Sequence, len(d.Sentences[0].Words))}
	d.Predicted = d.Truth
	picture := must(display.Render(d, display.Device{Notebook: true})).Metadata["image/png"].(map[string]any)
	if picture["width"].(int) < 600 || picture["unconfined"].(bool) {
		t.Errorf("got %v, want a full line that does not scroll", picture)
	}
}

func TestArcsMarkTheWrongHead(t *testing.T) {
	wantLines(t, parse("today"), "┌> We PRON", "─┼> saw VERB", "├> her PRON", "└× today ADV true head: saw (-2)", "Over all rows, 1 of 4 words have the wrong head: UAS is 0.750.")
}

func TestWordsStayText(t *testing.T) {
	const word = "<b>\x1b[2J&"
	for _, d := range []sp.Decoded{entities(word), parse(word)} {
		for kind, form := range render(t, d, display.Device{Notebook: true, Live: true}) {
			if strings.Contains(form, "\x1b") || kind != "text/plain" && strings.Contains(form, "<b>") {
				t.Errorf("%s holds the word as it is", kind)
			}
		}
		if !strings.Contains(text(t, d), `<b>\x1b[2J&`) {
			t.Errorf("the word is missing from\n%s", text(t, d))
		}
	}
}

func TestSentencesThatDisagreeAreListed(t *testing.T) {
	spans, tree := entities("today"), parse("today")
	spans.Sentences[0].TrueSpans[0].Start, tree.Predicted = -1, []sp.Tree{{1, -1, 1, 9}}
	for _, d := range []sp.Decoded{spans, tree} {
		if got := text(t, d); !strings.Contains(got, d.TruthText[0]) {
			t.Errorf("got\n%s", got)
		}
	}
}
