package evaluate

import (
	"maps"
	"slices"

	"github.com/structpred/structpred/lib/internal/conll"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/measures"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/span"
)

// schemeOf returns the scheme of spans in which the tags of some sentences are, or nil.
func schemeOf(test dataset.Data, names []string, tags int) *span.Scheme {
	if _, sentences := test.Source.(conll.Source); !sentences || len(names) != tags {
		return nil
	}
	scheme, _ := span.NewScheme(names) // other tags are scored word by word
	return scheme
}

// spans adds conlleval's measures: spans are counted over the corpus before dividing.
func (r *report) spans(scheme *span.Scheme, zs, ys [][]int) {
	tally, right, words := make(span.Tally, len(scheme.Types)), 0, 0
	for i, y := range ys {
		tally.Add(scheme.Spans(zs[i]), scheme.Spans(y))
		for t := range y {
			if words++; zs[i][t] == y[t] {
				right++
			}
		}
	}
	r.add("accuracy", float64(right)/float64(words))
	r.names = scheme.Types
	r.list(tally, false)
	r.Notes = append(r.Notes, "accuracy is of words' tags; the rest is of whole spans over the corpus, and conlleval's F1 is the micro F1")
}

// trees adds the shares of all words, punctuation included, that have the right head,
// and the right relation too. A relation is right only on the right arc.
func (r *report) trees(zs, ys []any) {
	var words, attached, labelled float64
	counts := map[int]measures.Counts{}
	count := func(relation int, c measures.Counts) {
		c.Add(counts[relation])
		counts[relation] = c
	}
	for i, y := range ys {
		heads, relations := output.SplitTree(zs[i])
		trueHeads, trueRelations := output.SplitTree(y)
		for t, head := range heads {
			if words++; head == trueHeads[t] {
				attached++
			}
			if relations == nil {
				continue
			}
			count(relations[t], measures.Counts{Predicted: 1})
			count(trueRelations[t], measures.Counts{True: 1})
			if head == trueHeads[t] && relations[t] == trueRelations[t] {
				count(relations[t], measures.Counts{Right: 1})
				labelled++
			}
		}
	}
	if r.add("UAS", attached/words); len(counts) == 0 {
		return
	}
	r.add("LAS", labelled/words)
	for _, relation := range slices.Sorted(maps.Keys(counts)) {
		c := counts[relation]
		r.Labels = append(r.Labels, result.LabelScore{Name: output.NameOf(relation, r.names), Precision: c.Precision(), Recall: c.Recall(), F1: c.F1(), Support: c.True})
	}
}
