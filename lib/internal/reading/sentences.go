package reading

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/structpred/structpred/lib/internal/conll"
	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/output"
)

// Words holds the options that apply only to sentences.
type Words struct {
	Column string
	Extra  []string
	Own    *conll.Own
}

func (w Words) given() bool { return w.Column != "" || w.Extra != nil || w.Own != nil }

// ForSentences returns the options that describe a file of sentences, and refuses those of tables.
func (o Options) ForSentences() (conll.Options, error) {
	rest := o.Request
	rest.Context, rest.Labels, rest.LabelColumns = nil, nil, nil
	rest.GroupColumn, rest.Separator, rest.Header, rest.SkipLines = "", 0, nil, 0
	switch {
	case o.Like != nil && o.Like.Sentences == nil:
		return conll.Options{}, errors.New("what was given to Like is not made of sentences")
	case len(o.LabelColumns) > 1:
		return conll.Options{}, fmt.Errorf("a word has one tag, but LabelColumns names %d columns", len(o.LabelColumns))
	case o.AsksForTable() || !reflect.DeepEqual(rest, datafile.Request{Kind: rest.Kind}):
		return conll.Options{}, errors.New("an option is for tables: sentences take Like, LabelNames, LabelColumns, WordColumn, " +
			"FeatureColumns, WordFeatures, GroupColumn, Separator, Header and SkipLines")
	}
	return conll.Options{Word: o.Words.Column, Group: o.GroupColumn, Separator: o.Separator, Header: o.Header, SkipLines: o.SkipLines}, nil
}

// source returns the likeness's way of reading sentences, as the other options change it.
func (o Options) source() (s conll.Source) {
	if o.Like != nil {
		s = *o.Like.Sentences
	}
	if s.Columns.Word, s.Own = cmp.Or(o.Words.Column, s.Columns.Word), cmp.Or(o.Words.Own, s.Own); o.Words.Extra != nil {
		s.Columns.Extra = o.Words.Extra
	}
	if o.LabelColumns != nil {
		s.Columns.Label = o.LabelColumns[0]
	}
	return s
}

// Sentences reads a file of sentences, with labels of the given type.
func Sentences(path string, o Options, t output.Type) (dataset.Data, error) {
	format, err := o.ForSentences()
	if err != nil {
		return dataset.Data{}, err
	}
	ctx, source := cmp.Or(o.Context, context.Background()), o.source()
	var c *conll.Corpus
	switch {
	case t == output.Sequence:
		c, err = conll.ReadTagged(ctx, path, format, source.Columns, o.Labels)
	case o.Words.given() || o.LabelColumns != nil:
		err = errors.New("trees are read from FORM, UPOS, HEAD and DEPREL: no option chooses their columns or features")
	default:
		c, err = conll.ReadTrees(ctx, path, format, t == output.LabeledTree, o.Labels)
		source.Own = nil
	}
	if err != nil {
		return dataset.Data{}, err
	}
	return dataOf(datafile.Stem(path), c, source.Own, t), nil
}

// Tagged returns sentences that a caller holds, with their tags unless those are nil.
func Tagged(sentences, tags [][]string, o Options) (dataset.Data, error) {
	if _, err := o.ForSentences(); err != nil {
		return dataset.Data{}, err
	}
	source := o.source()
	if len(source.Columns.Extra) > 0 {
		return dataset.Data{}, fmt.Errorf("words alone lack the columns %q", source.Columns.Extra)
	}
	c, err := conll.Tagged(sentences, tags, o.Labels)
	if err != nil {
		return dataset.Data{}, err
	}
	return dataOf("", c, source.Own, output.Sequence), nil
}

func dataOf(name string, c *conll.Corpus, own *conll.Own, t output.Type) dataset.Data {
	d := dataset.Data{Header: dataset.Header{Name: name, LabelNames: c.Names}}
	d.Source = conll.Source{Sentences: c.Sentences, Columns: c.Columns, Own: own}
	switch t {
	case output.Sequence:
		d.Y = output.List(c.Labels)
	case output.Tree:
		d.Y = output.List(c.Heads)
	default:
		for i, heads := range c.Heads {
			d.Y = append(d.Y, output.JoinTree(heads, c.Labels[i]))
		}
	}
	return d
}
