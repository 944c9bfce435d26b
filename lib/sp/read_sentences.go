package sp

import (
	"errors"
	"slices"

	"github.com/structpred/structpred/lib/internal/conll"
	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/reading"
)

// ReadTagged reads sentences with a tag for each word, from a file with a word on
// each line and an empty line after each sentence, plain or compressed with gzip.
//
// In CoNLL-U the tags are the UPOS. In other files the words are the first column
// and the tags the last. [LabelColumns] and [WordColumn] choose others, by name or by
// number from 1. Tags are numbered in sorted order, so read a test file with [Like].
//
// The data's X is nil. A tagger makes its features from the words, and from what
// [FeatureColumns] and [WordFeatures] add. A sentence has at most 100,000 words.
func ReadTagged(path string, options ...ReadOption) (Data[Sequence], error) {
	return typedData[Sequence](readSentences(path, output.Sequence, options))
}

// ReadTrees reads the words of a CoNLL-U file with their UPOS, and each sentence's
// dependency tree. A sentence has one root, no cycle, and at most 1,000 words.
func ReadTrees(path string, options ...ReadOption) (Data[Tree], error) {
	return typedData[Tree](readSentences(path, output.Tree, options))
}

// ReadLabeledTrees is ReadTrees with each word's DEPREL, subtype included. Read a
// test file with [Like]: relations that are new to it get the next numbers.
func ReadLabeledTrees(path string, options ...ReadOption) (Data[LabeledTree], error) {
	return typedData[LabeledTree](readSentences(path, output.LabeledTree, options))
}

func readSentences(path string, t output.Type, options []ReadOption) (dataset.Data, error) {
	o, err := readOptions(datafile.Sequences, options)
	if err != nil {
		return dataset.Data{}, err
	}
	return reading.Sentences(path, o, t)
}

// Tagged is ReadTagged for sentences that you hold. With nil tags, the data
// has no labels, and serves PredictData.
func Tagged(sentences, tags [][]string, options ...ReadOption) (Data[Sequence], error) {
	o, err := readOptions(datafile.Sequences, options)
	if err != nil {
		return Data[Sequence]{}, err
	}
	return typedData[Sequence](reading.Tagged(sentences, tags, o))
}

func wordsOption(ok bool, fault string, set func(*reading.Words)) ReadOption {
	return readOption(func(o *reading.Options) error {
		if !ok {
			return errors.New(fault)
		}
		set(&o.Words)
		return nil
	})
}

// WordColumn names the column in which ReadTagged finds the words.
func WordColumn(name string) ReadOption {
	return wordsOption(name != "", "WordColumn: the name is empty", func(w *reading.Words) { w.Column = name })
}

// FeatureColumns names columns that a tagger sees beside the words, such as "LEMMA",
// or "2" for the parts of speech in CoNLL-2003. Any file to be tagged must have them.
func FeatureColumns(names ...string) ReadOption {
	names = slices.Clone(names)
	return wordsOption(len(names) > 0, "FeatureColumns: want at least 1 name", func(w *reading.Words) { w.Extra = names })
}

// WordFeatures adds features of your own to a tagger's: features returns the names
// of those that word t has, such as "in the list of cities". It must not change
// words, and is called from one goroutine at a time.
//
// A saved model does not hold the function. After Load or Open, give the option
// again when you read the data to be tagged.
func WordFeatures(features func(words []string, t int) []string) ReadOption {
	own := &conll.Own{Func: features}
	return wordsOption(features != nil, "WordFeatures: the function is nil", func(w *reading.Words) { w.Own = own })
}
