package conll

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/structpred/structpred/lib/internal/deptree"
	"github.com/structpred/structpred/lib/internal/words"
)

// Columns says which columns a model reads and predicts. It is plain data, for saved models.
type Columns struct {
	Word  string   // "" for the usual one
	Extra []string // what the model sees beside the words
	Label string   // of the tags; "" for UPOS, or else the last column
	Width int      // of the training file if it had plain columns, and else 0
}

// TreeColumns are those of a parser, which sees the words' universal tags.
var TreeColumns = Columns{Extra: []string{"UPOS"}}

// A Corpus is what a file holds for learning.
type Corpus struct {
	Columns   Columns
	Sentences []words.Sentence
	Labels    [][]int  // tags or relations, numbered by Names
	Names     []string // sorted, unless they were given
	Heads     [][]int
}

// missing is what CoNLL-U writes for no value.
const missing = "_"

// A pool keeps one copy of each string, so that a corpus does not hold on to its lines.
type pool map[string]string

// column composes accents that were typed as separate marks, so that a word has one spelling.
func (p pool) column(b *Block, column int) []string {
	values := make([]string, b.Len())
	for t := range values {
		if values[t] = norm.NFC.String(*b.cell(t, column)); p == nil {
			continue
		}
		kept, ok := p[values[t]]
		if !ok {
			kept = strings.Clone(values[t])
			p[kept] = kept
		}
		values[t] = kept
	}
	return values
}

func (b *Block) sentence(c Columns, p pool) (words.Sentence, error) {
	s := words.Sentence{Words: p.column(b, b.layout.word)}
	for _, name := range c.Extra {
		column, err := b.layout.column(name)
		if err != nil {
			return s, err
		}
		s.Columns = append(s.Columns, p.column(b, column))
	}
	return s, nil
}

// Sentence returns what a tagger sees of the block.
func (b *Block) Sentence(c Columns) (words.Sentence, error) { return b.sentence(c, nil) }

// TaggedSentence returns what a parser sees of the block.
func (b *Block) TaggedSentence() (words.Sentence, error) { return b.taggedSentence(nil) }

func (b *Block) taggedSentence(p pool) (words.Sentence, error) {
	switch {
	case !b.layout.universal:
		return words.Sentence{}, b.errorAt(0, "trees need the 10 columns of CoNLL-U, and the file has %d", b.layout.width)
	case b.Len() > deptree.MaxWords:
		return words.Sentence{}, b.errorAt(deptree.MaxWords, "the sentence exceeds the limit of %d words in a tree", deptree.MaxWords)
	}
	s, err := b.sentence(TreeColumns, p)
	if err != nil {
		return s, err
	}
	if t := slices.IndexFunc(s.Columns[0], isMissing); t >= 0 {
		return s, b.errorAt(t, "the word has no UPOS, which a parser needs: tag the file first")
	}
	return s, nil
}

func isMissing(cell string) bool { return cell == missing || cell == "" }

// labelColumn returns the column of the tags.
func (l *layout) labelColumn(c Columns) (int, error) {
	switch at := named(l.names, tagNames); {
	case c.Label != "":
		return l.column(c.Label)
	case l.universal:
		return l.column("UPOS")
	case at >= 0 && l.word == l.width-1:
		return at, nil
	case l.word == l.width-1:
		return 0, fmt.Errorf("%s: there is no column of tags after the words", l.path)
	}
	return l.width - 1, nil
}

// A numbering gives numbers to labels.
type numbering struct {
	names   []string
	numbers map[string]int
	given   bool
	open    bool // others may follow those that were given
}

func newNumbering(names []string) (*numbering, error) {
	n := &numbering{names: slices.Clone(names), numbers: map[string]int{}, given: names != nil}
	for i, name := range names {
		name = norm.NFC.String(name)
		if _, twice := n.numbers[name]; twice {
			return nil, fmt.Errorf("the label %q is named twice", name)
		}
		n.numbers[name] = i
	}
	return n, nil
}

func (n *numbering) number(name, what string) (int, error) {
	name = norm.NFC.String(name)
	number, ok := n.numbers[name]
	switch {
	case ok:
	case name == "" || strings.ContainsAny(name, "\t\r\n"):
		return 0, fmt.Errorf("got %.40q for the word's %s", name, what)
	case inQuotes(name):
		return 0, fmt.Errorf(`the %s %.40q has quotes around it: they enclose cells only between tabs, commas or semicolons, and the word " must then be written """"`, what, strings.Trim(name, `"`))
	case n.given && !n.open:
		return 0, fmt.Errorf("the %s %.40q is not among the %d that are known: sp.LabelNames can list more when the training file is read", what, name, len(n.names))
	default:
		name, number = strings.Clone(name), len(n.names)
		n.names, n.numbers[name] = append(n.names, name), number
	}
	return number, nil
}

func (n *numbering) column(b *Block, column int, what string) (labels []int, err error) {
	labels = make([]int, b.Len())
	for t := range labels {
		if labels[t], err = n.number(*b.cell(t, column), what); err != nil {
			return nil, b.errorAt(t, "%w", err)
		}
	}
	return labels, nil
}

// finish numbers the labels by the alphabet, so that files with the same labels agree.
func (n *numbering) finish(c *Corpus) {
	if c.Names = n.names; n.given {
		return
	}
	c.Names = slices.Sorted(slices.Values(n.names))
	for _, labels := range c.Labels {
		for t, label := range labels {
			labels[t], _ = slices.BinarySearch(c.Names, n.names[label])
		}
	}
}

// ReadTagged reads sentences and their tags. If names is not nil, it lists all tags.
func ReadTagged(ctx context.Context, path string, o Options, columns Columns, names []string) (*Corpus, error) {
	tags, err := newNumbering(names)
	if err != nil {
		return nil, err
	}
	c, p, longest := &Corpus{Columns: columns}, pool{}, 0
	o.Word = columns.Word
	err = Each(ctx, path, o, func(b *Block) error {
		if b.Len() == 0 {
			return nil
		}
		column, err := b.layout.tagsBeside(columns)
		if err != nil {
			return err
		}
		s, err := b.sentence(columns, p)
		if err != nil {
			return err
		}
		// Only in UPOS does _ mean that the tag is unknown. In FEATS it means none.
		for t := range b.Len() {
			if *b.cell(t, column) == missing && b.layout.universal && b.layout.names[column] == "UPOS" {
				return b.errorAt(t, "the word has no UPOS: PredictFile takes a file without tags")
			}
		}
		labels, err := tags.column(b, column, "tag")
		if c.Columns.Width = b.layout.width; b.layout.universal {
			c.Columns.Width = 0
		}
		c.Sentences, c.Labels, longest = append(c.Sentences, s), append(c.Labels, labels), max(longest, b.Len())
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case longest == 1 && len(c.Sentences) >= 20:
		return nil, fmt.Errorf("%s: each of the %d words is a sentence of its own: an empty line must come only between sentences", path, len(c.Sentences))
	case columns.Word == "" && names == nil && len(tags.names) > 10 && len(tags.names) > 2*len(p):
		return nil, fmt.Errorf(`%s: there are %d different tags but only %d different words: if the tags come first, give sp.LabelColumns("1") and sp.WordColumn("2")`, path, len(tags.names), len(p))
	case slices.Equal(tags.names, []string{missing}):
		return nil, fmt.Errorf("%s: every tag is _: sp.LabelColumns names another column, and PredictFile takes a file without tags", path)
	}
	tags.finish(c)
	return c, nil
}

// tagsBeside is labelColumn for a file whose tags the model must not see.
func (l *layout) tagsBeside(c Columns) (int, error) {
	column, err := l.labelColumn(c)
	if err == nil && l.isSeen(column, c) {
		err = fmt.Errorf("%s: column %d cannot be both the tags and what they are predicted from", l.path, column+1)
	}
	return column, err
}

func (l *layout) isSeen(column int, c Columns) bool {
	return column == l.word || slices.ContainsFunc(c.Extra, func(name string) bool {
		at, err := l.column(name)
		return err == nil && at == column
	})
}

// ReadTrees reads sentences with their universal tags, and their trees. If labelled,
// it reads relations too, and numbers first those that names lists.
func ReadTrees(ctx context.Context, path string, o Options, labelled bool, names []string) (*Corpus, error) {
	relations, err := newNumbering(names)
	if err != nil {
		return nil, err
	}
	c, p := &Corpus{Columns: TreeColumns}, pool{}
	relations.open = true
	err = Each(ctx, path, o, func(b *Block) error {
		if b.Len() == 0 {
			return nil
		}
		s, err := b.taggedSentence(p)
		if err != nil {
			return err
		}
		heads, err := b.heads()
		if c.Sentences, c.Heads = append(c.Sentences, s), append(c.Heads, heads); err != nil || !labelled {
			return err
		}
		labels, err := b.relations(relations)
		c.Labels = append(c.Labels, labels)
		return err
	})
	if err != nil {
		return nil, err
	}
	if labelled {
		relations.finish(c)
	}
	return c, nil
}

func (b *Block) heads() ([]int, error) {
	column, err := b.layout.column("HEAD")
	if err != nil {
		return nil, err
	}
	heads := make([]int, b.Len())
	for t := range heads {
		cell := *b.cell(t, column)
		head, err := strconv.Atoi(strings.TrimSuffix(cell, ".0"))
		switch {
		case isMissing(cell):
			return nil, b.errorAt(t, "the word has no HEAD: PredictFile takes a file without trees")
		case err != nil || head < 0 || head > b.Len():
			return nil, b.errorAt(t, "the HEAD %.20q is out of range: want 0 to %d", cell, b.Len())
		}
		heads[t] = head - 1
	}
	if fault, ok := errors.AsType[*deptree.Fault](deptree.Check(heads)); ok {
		return nil, b.errorAt(fault.Word, "the word %.40q %s", *b.cell(fault.Word, b.layout.word), fault.Cause)
	}
	return heads, nil
}

func (b *Block) relations(n *numbering) ([]int, error) {
	column, err := b.layout.column("DEPREL")
	if err != nil {
		return nil, err
	}
	for t := range b.Len() {
		if isMissing(*b.cell(t, column)) {
			return nil, b.errorAt(t, "the word has no DEPREL: sp.ReadTrees needs none")
		}
	}
	return n.column(b, column, "relation")
}
