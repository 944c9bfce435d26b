package sp

import (
	"slices"

	"github.com/structpred/structpred/lib/internal/conll"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/span"
	"github.com/structpred/structpred/lib/internal/words"
)

// A Tree is a dependency tree: element t is the head of word t, counted from 0,
// and −1 for the one word that is the root.
type Tree []int

// A LabeledTree is a Tree with a relation on each arc.
type LabeledTree []Dependency

// A Dependency is one word's place in a LabeledTree.
type Dependency struct {
	Head     int // as in a Tree
	Relation int // numbered by the data's LabelNames
}

// Heads returns the tree without its relations.
func (t LabeledTree) Heads() Tree { return each(t, func(d Dependency) int { return d.Head }) }

// SpanFScore is the loss for named entities, chunks and other spans. Given the
// data's LabelNames, such as O, B-PER and I-PER in BIO or BIOES, it is
//
//	L(z, y) = 1 − 2|Z ∩ Y| / (|Z| + |Y|)
//
// on the spans Z and Y of a sentence, and 0 if there are none. Spans are read as
// conlleval reads them, and agree only in start, end and type together.
//
// Risk is the mean of that over sentences. Papers give the F1 of a whole corpus,
// which Report has, and which Auto and CRF decode for: they predict the spans whose
// probability passes a threshold, set on held-out training sentences or by
// Learner.TunedOn. A prediction is always well formed.
func SpanFScore(tags []string) Loss[Sequence, Sequence] {
	return Loss[Sequence, Sequence]{loss.New(loss.SpanFScore{Tags: slices.Clone(tags)})}
}

// Attachment is the share of a sentence's words that have the wrong head:
//
//	L(z, y) = (1/|y|) Σ_t 1(z_t ≠ y_t)
//
// Risk is its mean over sentences. Report gives the UAS, which is over all words.
// Auto, QS, SVM and CRF learn it from the data of ReadTrees.
func Attachment() Loss[Tree, Tree] { return Loss[Tree, Tree]{loss.New(loss.Attachment{})} }

// LabeledAttachment is the share of a sentence's words that have the wrong head or
// the wrong relation to it. Report gives the LAS, which is over all words.
func LabeledAttachment() Loss[LabeledTree, LabeledTree] {
	return Loss[LabeledTree, LabeledTree]{loss.New(loss.Attachment{Labeled: true})}
}

// TunedOn returns the learner that sets SpanFScore's threshold on dev, and not on
// held-out training sentences. It should resemble the text to be tagged. No
// weight is learnt from dev.
func (l Learner[Z, Y]) TunedOn(dev Data[Y]) Learner[Z, Y] {
	return Learner[Z, Y]{tunedOn(*learnerOf(l.learner), plainData(&dev))}
}

func tunedOn(l model.Learner, dev dataset.Data) *model.Learner {
	if earlier, ok := l.Spec.(learner.TunedOn); ok {
		l.Spec = earlier.Spec
	}
	l.Spec = learner.TunedOn{Spec: l.Spec, Dev: dev.Snapshot()}
	return &l
}

// Words returns the words of each row, or nil if the rows are not sentences.
func (d Data[Y]) Words() [][]string { return wordsOf(inputsOf(d.X, d.other)) }

func wordsOf(in dataset.Inputs) [][]string {
	source, _ := in.Source.(conll.Source)
	return each(source.Sentences, func(s words.Sentence) []string { return slices.Clone(s.Words) })
}

// A Sentence is a row of Decoded whose input is words.
type Sentence struct {
	Words []string
	UPOS  []string // if the outputs are trees

	// The spans that the tags mark, if they are tags of spans.
	TrueSpans, PredictedSpans []Span
}

// A Span covers the words from Start up to, but not including, End.
type Span struct {
	Start, End int
	Type       string
}

// sentencesOf returns the sentences of some test data, if it has any.
func sentencesOf(test dataset.Data, t output.Type, names []string, zs []any) []Sentence {
	source, _ := test.Source.(conll.Source)
	scheme, notSpans := span.NewScheme(names)
	spans := func(tags any) []Span {
		return each(scheme.Spans(tags.([]int)), func(s span.Span) Span { return Span{s.Start, s.End, scheme.Types[s.Type]} })
	}
	var all []Sentence
	for i, s := range source.Sentences {
		all = append(all, Sentence{Words: slices.Clone(s.Words)})
		if t != output.Sequence {
			all[i].UPOS = slices.Clone(s.Columns[0])
		} else if notSpans == nil && max(slices.Max(zs[i].([]int)), slices.Max(test.Y[i].([]int))) < len(names) {
			all[i].TrueSpans, all[i].PredictedSpans = spans(test.Y[i]), spans(zs[i])
		}
	}
	return all
}
