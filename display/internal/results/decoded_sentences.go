package results

import (
	"fmt"
	"slices"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/lib/sp"
)

const (
	taggedRows  = 6
	taggedWords = 60
	parsedRows  = 3
	parsedWords = 16 // that fit across a page; no more are drawn if there is a choice
	mostWords   = 40
)

// sentences returns the picture of tags or trees with their words, or nil if those disagree.
func sentences(d sp.Decoded) figure.Block {
	if len(d.Sentences) != len(d.Losses) {
		return nil
	}
	if z, y, ok := both[sp.Sequence](d); ok {
		return tagged(d, z, y)
	}
	if z, y, ok := both[sp.LabeledTree](d); ok {
		return parsed(d, z, y, true)
	}
	if z, y, ok := both[sp.Tree](d); ok {
		return parsed(d, withRelations(z), withRelations(y), false)
	}
	return nil
}

func withRelations(trees []sp.Tree) []sp.LabeledTree {
	labelled := make([]sp.LabeledTree, len(trees))
	for i, heads := range trees {
		for _, head := range heads {
			labelled[i] = append(labelled[i], sp.Dependency{Head: head})
		}
	}
	return labelled
}

// mistaken picks the first n rows with a mistake, among those of up to limit words
// if there are any, and says so. With no mistake anywhere, it picks the first rows.
func mistaken(d sp.Decoded, n, limit int) (rows []int, note string) {
	wrong := slices.DeleteFunc(upTo(len(d.Losses)), func(i int) bool { return d.Losses[i] == 0 })
	if len(wrong) == 0 {
		return upTo(min(n, len(d.Losses))), "No sentence has a mistake."
	}
	note = fmt.Sprintf("Sentences with a mistake: %d of %d.", len(wrong), len(d.Losses))
	short := slices.DeleteFunc(slices.Clone(wrong), func(i int) bool { return len(d.Sentences[i].Words) > limit })
	switch {
	case len(wrong) <= n:
		return wrong, note
	case len(short) < n || slices.Equal(short[:n], wrong[:n]):
		return wrong[:n], fmt.Sprintf("%s These are the first %d.", note, n)
	}
	return short[:n], fmt.Sprintf("%s These are the first %d of up to %d words.", note, n, limit)
}

func rowHeading(i, words, shown int) string {
	if words > shown {
		return fmt.Sprintf("row %d, the first %d of %d words", i, shown, words)
	}
	return fmt.Sprint("row ", i)
}

func tagged(d sp.Decoded, predicted, truth []sp.Sequence) figure.Block {
	var right, marked, found, wrongWords, words int
	for i, s := range d.Sentences {
		if len(predicted[i]) != len(s.Words) || len(truth[i]) != len(s.Words) || !inOrder(s.TrueSpans) || !inOrder(s.PredictedSpans) {
			return nil
		}
		for _, span := range s.PredictedSpans {
			if has(s.TrueSpans, span) {
				right++
			}
		}
		marked, found = marked+len(s.TrueSpans), found+len(s.PredictedSpans)
		wrongWords, words = wrongWords+len(differences(predicted[i], truth[i])), words+len(s.Words)
	}
	rows, note := mistaken(d, taggedRows, taggedWords)
	notes := []string{note, fmt.Sprintf("Over all rows, %d of %s have the wrong tag.", wrongWords, figure.Count(words, "word"))}
	if marked+found > 0 {
		notes[1] = fmt.Sprintf("Over all rows, %d of %d predicted spans are among the %d true ones: F1 is %.3f. × marks a span that was missed or is wrong.",
			right, found, marked, 2*float64(right)/float64(marked+found))
	}
	var blocks figure.Column
	for _, i := range rows {
		s := d.Sentences[i]
		y, z := s.TrueSpans, s.PredictedSpans
		if marked+found == 0 { // each word's tag is its own bar, and only the wrong ones are repeated
			for t, tag := range head(truth[i], taggedWords) {
				if y = append(y, sp.Span{Start: t, End: t + 1, Type: nameOf(tag, d.LabelNames)}); predicted[i][t] != tag {
					z = append(z, sp.Span{Start: t, End: t + 1, Type: nameOf(predicted[i][t], d.LabelNames)})
				}
			}
		}
		shown := head(s.Words, taggedWords)
		layers := []figure.Layer{{Name: "true", Bars: bars(y, z, len(shown), figure.Gray)}, {Name: "decoded", Bars: bars(z, y, len(shown), figure.Blue)}}
		if marked+found == 0 {
			layers[0].Bars, layers[1].Name = bars(y, y, len(shown), figure.Gray), "errors"
		}
		blocks = append(blocks, figure.Caption{Heading: rowHeading(i, len(s.Words), len(shown)), Body: figure.Spans{Words: shown, Layers: layers}})
	}
	return figure.Caption{Body: blocks, Notes: notes}
}

func inOrder(spans []sp.Span) bool {
	end := 0
	for _, s := range spans {
		if s.Start < end || s.End <= s.Start {
			return false
		}
		end = s.End
	}
	return true
}

// has reports whether spans, which are in order, include s.
func has(spans []sp.Span, s sp.Span) bool {
	at, found := slices.BinarySearchFunc(spans, s, func(a, b sp.Span) int { return a.Start - b.Start })
	return found && spans[at] == s
}

// bars draws the spans within so many words, and marks those that others lacks.
func bars(spans, others []sp.Span, words int, color figure.Color) (drawn []figure.Span) {
	for _, s := range spans {
		if s.Start >= words {
			break
		}
		bar := figure.Span{Start: s.Start, End: min(s.End, words), Text: s.Type, Color: color, Wrong: !has(others, s)}
		if bar.Wrong {
			bar.Color = figure.Red
		}
		drawn = append(drawn, bar)
	}
	return drawn
}

func parsed(d sp.Decoded, predicted, truth []sp.LabeledTree, labelled bool) figure.Block {
	var words, wrongHeads, wrongArcs int
	for i, s := range d.Sentences {
		n := len(s.Words)
		astray := func(arc sp.Dependency) bool { return arc.Head < -1 || arc.Head >= n }
		if len(predicted[i]) != n || len(truth[i]) != n || s.UPOS != nil && len(s.UPOS) != n || slices.ContainsFunc(slices.Concat(predicted[i], truth[i]), astray) {
			return nil
		}
		words, wrongArcs = words+n, wrongArcs+len(differences(predicted[i], truth[i]))
		wrongHeads += len(differences(predicted[i].Heads(), truth[i].Heads()))
	}
	rows, note := mistaken(d, parsedRows, parsedWords)
	total := fmt.Sprintf("Over all rows, %d of %s have the wrong head: UAS is %.3f", wrongHeads, figure.Count(words, "word"), 1-float64(wrongHeads)/float64(words))
	relation := func(sp.Dependency) string { return "" }
	if labelled {
		total += fmt.Sprintf(", and LAS is %.3f", 1-float64(wrongArcs)/float64(words))
		relation = func(arc sp.Dependency) string { return nameOf(arc.Relation, d.LabelNames) }
	}
	var blocks figure.Column
	for _, i := range rows {
		s := d.Sentences[i]
		blocks = append(blocks, figure.Caption{Heading: rowHeading(i, len(s.Words), mostWords), Body: arcs(s, predicted[i], truth[i], relation)})
	}
	key := figure.Either{
		Picture: figure.Caption{Body: blocks, Notes: []string{"Arrows go from heads to dependents. Wrong ones are dashed, with the true ones below."}},
		Text:    figure.Caption{Body: blocks, Notes: []string{"", "Arrows go from heads to dependents. × marks a wrong one."}},
	}
	return figure.Caption{Body: key, Notes: []string{note, total + "."}}
}

func arcs(s sp.Sentence, predicted, truth sp.LabeledTree, relation func(sp.Dependency) string) figure.Arcs {
	a := figure.Arcs{Words: head(s.Words, mostWords), Tags: head(s.UPOS, mostWords)}
	a.Remarks = make([]string, len(a.Words))
	for t := range a.Words {
		z, y := predicted[t], truth[t]
		arc := figure.Arc{Head: z.Head, Word: t, Text: relation(z), Color: figure.Gray}
		if z != y {
			arc.Color, arc.Wrong = figure.Red, true
			if y.Head < len(a.Words) {
				a.Below = append(a.Below, figure.Arc{Head: y.Head, Word: t, Text: relation(y), Color: figure.Blue})
			}
			switch name := relation(y); {
			case y.Head < 0:
				a.Remarks[t] = "true: the root"
			case name == "":
				a.Remarks[t] = fmt.Sprintf("true head: %s (%+d)", s.Words[y.Head], y.Head-t)
			default:
				a.Remarks[t] = fmt.Sprintf("true: %s of %s (%+d)", name, s.Words[y.Head], y.Head-t)
			}
		}
		if z.Head < len(a.Words) {
			a.Above = append(a.Above, arc)
		}
	}
	return a
}
