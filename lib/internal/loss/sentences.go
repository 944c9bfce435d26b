package loss

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/deptree"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/span"
)

func init() {
	register("span f-score", SpanFScore{})
	register("attachment", Attachment{})
}

// SpanFScore is 1 − F1 of the spans that two sequences of tags mark.
type SpanFScore struct{ Tags []string }

func (s SpanFScore) Define() (Info, Rule) {
	info := on(output.Sequences(max(len(s.Tags), 1), output.AnyLength), "span F-score", "1 − 2|Z ∩ Y|/(|Z| + |Y|) on the spans Z and Y; 0 if there are none")
	scheme, err := span.NewScheme(s.Tags)
	info.LabelNames, info.Fault = s.Tags, err
	return info, spanRule{scheme}
}

type spanRule struct{ scheme *span.Scheme }

func (r spanRule) Of(z, y any) float64 { return r.scheme.Loss(z.([]int), y.([]int)) }
func (spanRule) Agree(z, y any) error  { return Sequence{}.Agree(z, y) }

func (spanRule) Bind(context.Context, []any) (Decoder, error) {
	return Decoder{}, ErrNeedsSentences
}

// ErrNeedsSentences is the error for a use of SpanFScore on rows of numbers.
var ErrNeedsSentences = errors.New("the span F-score is decoded only by a tagger: fit one to sentences from sp.ReadTagged or sp.Tagged")

// Attachment is the share of words whose head, or with Labeled whose head or
// relation, is wrong.
type Attachment struct{ Labeled bool }

func (a Attachment) Define() (Info, Rule) {
	if a.Labeled {
		return on(output.LabeledTrees(), "labelled attachment", "(1/|y|) Σ_t 1(the head or the relation of word t is wrong)"), a
	}
	return on(output.Trees(), "attachment", "(1/|y|) Σ_t 1(z_t ≠ y_t)"), a
}

func (Attachment) Of(z, y any) float64 {
	heads, relations := output.SplitTree(z)
	trueHeads, trueRelations := output.SplitTree(y)
	wrong := 0
	for t, head := range heads {
		if head != trueHeads[t] || relations != nil && relations[t] != trueRelations[t] {
			wrong++
		}
	}
	return float64(wrong) / float64(len(heads))
}

func (Attachment) Agree(z, y any) error {
	predicted, _ := output.SplitTree(z)
	if want, _ := output.SplitTree(y); len(predicted) != len(want) {
		return fmt.Errorf("the prediction has %d words, but the label has %d", len(predicted), len(want))
	}
	return nil
}

// Bind serves trees of one length. θ weighs each arc with each relation that the
// labels have, and with one that they lack, which is best where all weights are negative.
func (a Attachment) Bind(_ context.Context, ys []any) (Decoder, error) {
	first, _ := output.SplitTree(ys[0])
	n, known := len(first), []int{}
	for i, y := range ys {
		heads, relations := output.SplitTree(y)
		if len(heads) != n || n > deptree.MaxWords {
			return Decoder{}, fmt.Errorf("row %d has %d words: trees are decoded from weights on rows only if they have one length, of at most %d", i, len(heads), deptree.MaxWords)
		}
		known = append(known, relations...)
	}
	slices.Sort(known)
	known = slices.Compact(known)
	unused := 0
	for slices.Contains(known, unused) {
		unused++
	}
	known = append(known, unused)
	place := func(head, word int) int { return (word*(n+1) + head + 1) * len(known) }
	add := func(row []float64, weight float64, y any) {
		heads, relations := output.SplitTree(y)
		for word, head := range heads {
			if at := place(head, word); relations == nil {
				row[at] += weight
			} else {
				row[at+slices.Index(known, relations[word])] += weight
			}
		}
	}
	return direct(embed(ys, n*(n+1)*len(known), add), func(theta []float64) any {
		arcs := deptree.NewArcs(n)
		for word := range n {
			for head := deptree.Root; head < n; head++ {
				*arcs.At(head, word) = floats.Max(theta[place(head, word):][:len(known)])
			}
		}
		heads := arcs.Best()
		var relations []int
		for word := 0; a.Labeled && word < n; word++ {
			relations = append(relations, known[floats.MaxIdx(theta[place(heads[word], word):][:len(known)])])
		}
		return output.JoinTree(heads, relations)
	}), nil
}

// Unscaled returns the settings of the loss, without any positive factor on it.
func (l *Loss) Unscaled() Spec {
	if s, ok := l.spec.(Scaled); ok {
		return s.Loss.Unscaled()
	}
	return l.spec
}
