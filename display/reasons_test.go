package display_test

import (
	"strings"
	"testing"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/lib/sp"
)

// explained scores the words of a text, which spaces separate.
func explained(text string, scores ...float64) sp.Explanation {
	p, start := sp.Passage{Column: "text", Text: text}, 0
	for i, word := range strings.Split(text, " ") {
		p.Words = append(p.Words, sp.WordScore{Start: start, End: start + len(word), Score: scores[i%len(scores)]})
		start += len(word) + 1
	}
	return sp.Explanation{Prediction: "joy", Reasons: []sp.Reason{{For: "joy", Score: 0.5, Passages: []sp.Passage{p}, Terms: []sp.Term{{Name: "“good”", Score: 0.4}}}}}
}

func TestWordsThatDecidedAreMarkedWithOrWithoutColour(t *testing.T) {
	e := explained("not so good", -0.2, 0.001, 0.4)
	wantLines(t, e, "For joy: score 0.5", "[−not] so [+good]", "“good” +0.4")
	colored := render(t, e, display.Device{Color: true})["text/plain"]
	if !strings.Contains(colorCode.ReplaceAllString(colored, "|"), "|not| so |good|") {
		t.Errorf("the words are not coloured in %q", colored)
	}
	if page := render(t, e, notebook)["text/html"]; !strings.Contains(page, `dashed">not</span> so <span style="background-color:rgba(86,180,233,0.68)`) {
		t.Errorf("the words are not marked in %s", page)
	}
}

func TestHighlightedWordsStayText(t *testing.T) {
	e := explained("<b>x</b> \x1b[2J <i>", 1, 1, 0)
	if page := render(t, e, notebook)["text/html"]; strings.Contains(page, "<b>x") || !strings.Contains(page, "&lt;i&gt;") {
		t.Errorf("markup got into %s", page)
	}
	wantLines(t, e, `[+<b>x</b>] [+\x1b[2J] <i>`)
}

func TestMistakesOnTextQuoteIt(t *testing.T) {
	d := decodedOf([]int{0, 1}, []int{0, 0}, nil)
	d.Texts, d.Losses = []string{"fine", "a <hard>\none"}, []float64{0, 1}
	d.TruthText, d.PredictedText = []string{"joy", "joy"}, []string{"joy", "fear"}
	wantLines(t, d, "row 1: joy, decoded as fear", "a <hard> one")
}

func TestLongTextsWrapAndAreCut(t *testing.T) {
	form := text(t, explained(strings.Repeat("word ", 999)+"end", 1, 0))
	if strings.Count(form, "word") < 600 || !strings.Contains(form, "The first 600 of 1000 words.") || strings.Contains(form, "…") {
		t.Errorf("want 600 whole words and a note in:\n%s", form)
	}
	e := explained("a b", 1)
	e.Reasons[0].Passages[0].Words[1].End = 9
	if _, err := display.Render(e, notebook); err == nil {
		t.Error("no error for a word beyond its text")
	}
}
