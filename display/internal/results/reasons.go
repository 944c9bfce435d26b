package results

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/lib/sp"
)

const (
	shownTerms = 8
	shownWords = 600 // of one passage
)

// reasons shows the features and words behind a prediction. With text it is
// words and tables alone, which a page shows as text.
func reasons(e sp.Explanation) (figure.Block, error) {
	var body figure.Column
	var notes []string
	for _, r := range head(e.Reasons, 8) {
		var parts figure.Column
		for _, p := range head(r.Passages, 8) {
			marked, err := highlights(p, largestWord(r))
			if err != nil {
				return nil, err
			}
			caption := figure.Caption{Body: marked, Notes: firstOf(shownWords, len(p.Words), "word")}
			if len(r.Passages) > 1 {
				caption.Subtitle = p.Column
			}
			parts = append(parts, caption)
		}
		if terms := head(r.Terms, shownTerms); len(r.Passages) > 0 {
			parts = append(parts, termList(terms))
			notes = []string{"Blue or [+] words raise the score, and orange or [−] ones lower it."}
		} else if len(terms) > 0 {
			parts = append(parts, termBars(terms))
		}
		body = append(body, figure.Caption{Heading: fmt.Sprintf("For %s: score %s", figure.Shorten(r.For, 60), figure.Number(r.Score)), Body: parts})
	}
	if len(e.Influential) > 0 {
		similar := figure.Table{Header: []string{"training row", "label", "α"}, Right: []bool{true, false, true}, Squeeze: true}
		for _, i := range head(e.Influential, 5) {
			similar.Add(fmt.Sprint(i), e.Labels[i], figure.Number(e.Alpha[i]))
		}
		body = append(body, figure.Caption{Heading: "Most influential training rows", Body: similar})
	}
	return figure.Caption{Title: "Why the prediction is " + figure.Shorten(e.Prediction, 80), Subtitle: e.Loss, Body: body, Notes: notes}, nil
}

func largestWord(r sp.Reason) (largest float64) {
	for _, p := range r.Passages {
		for _, w := range p.Words {
			largest = max(largest, math.Abs(w.Score))
		}
	}
	return largest
}

func highlights(p sp.Passage, largest float64) (h figure.Highlights, err error) {
	end := 0
	for _, w := range head(p.Words, shownWords) {
		if w.Start < end || w.End < w.Start || w.End > len(p.Text) {
			return nil, fmt.Errorf("the word at bytes %d to %d is out of order, or not within a text of %d", w.Start, w.End, len(p.Text))
		}
		h = append(h, figure.Piece{Text: p.Text[end:w.Start]}, figure.Piece{Text: p.Text[w.Start:w.End], Strength: w.Score / max(largest, 1e-300)})
		end = w.End
	}
	return slices.DeleteFunc(h, func(p figure.Piece) bool { return p.Text == "" }), nil
}

func termList(terms []sp.Term) figure.Block {
	var texts []string
	for _, t := range head(terms, 5) {
		texts = append(texts, fmt.Sprintf("%s %+.2g", figure.Shorten(t.Name, 40), t.Score))
	}
	return figure.Caption{Subtitle: strings.Join(texts, ", ")}
}

func termBars(terms []sp.Term) figure.Block {
	var names []string
	var bars figure.Bars
	for _, t := range terms {
		names = append(names, t.Name)
		bars.Values, bars.Colors = append(bars.Values, t.Score), append(bars.Colors, signColor(t.Score))
	}
	plot := figure.BarPlot(names, bars)
	plot.X.Label, plot.Width, plot.Height = "adds to the score", 260, 19*float64(max(len(names), 2))
	return plot
}

// worstTexts quotes the inputs of the worst predictions.
func worstTexts(d sp.Decoded) (quotes figure.Column) {
	for _, i := range largest(d.Losses, 4) {
		if d.Losses[i] > roundingError {
			heading := fmt.Sprintf("row %d: %s, decoded as %s", i, figure.Shorten(d.TruthText[i], 60), figure.Shorten(d.PredictedText[i], 60))
			quotes = append(quotes, figure.Caption{Heading: heading, Subtitle: figure.Shorten(d.Texts[i], 240)})
		}
	}
	return quotes
}
