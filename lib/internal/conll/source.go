package conll

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/words"
)

func init() { dataset.RegisterSource("sentences", Source{}) }

// A Source is sentences as the inputs of some data, with the way they were read.
type Source struct {
	Sentences []words.Sentence
	Columns   Columns
	Own       *Own // nil unless the user has features of their own
}

func (s Source) Len() int { return len(s.Sentences) }

func (s Source) Pick(indices []int) dataset.Source {
	s.Sentences = order.Pick(s.Sentences, indices)
	return s
}

// Fit refuses: the learners of sentences read them as they are.
func (Source) Fit(context.Context) (dataset.Encoder, error) {
	return nil, errors.New("sentences are learnt by Auto, CRF, SVM and QS alone")
}

// Own holds a user's features, and keeps parallel fits from calling them at once.
type Own struct {
	mu   sync.Mutex
	Func words.Func
}

// MarshalCBOR refuses.
func (*Own) MarshalCBOR() ([]byte, error) {
	return nil, errors.New("the words' features come from a function of yours")
}

// Features returns the function to call, which is nil if o is.
func (o *Own) Features() words.Func {
	if o == nil {
		return nil
	}
	return func(sentence []string, t int) []string {
		o.mu.Lock()
		defer o.mu.Unlock()
		return slices.Clone(o.Func(sentence, t)) // the user may fill one slice again
	}
}

// Append returns the sentences of s and then those of more, which were read alike.
func (s Source) Append(more dataset.Source) (dataset.Source, error) {
	other, ok := more.(Source)
	if !ok || !slices.EqualFunc(s.Columns.Extra, other.Columns.Extra, strings.EqualFold) || (s.Own == nil) != (other.Own == nil) {
		return nil, errors.New("its inputs are not sentences with the same features; read a second file with the option sp.Like(first)")
	}
	s.Sentences = slices.Concat(s.Sentences, other.Sentences)
	return s, nil
}

// Describe adds the sentences' sizes to a summary.
func (s Source) Describe(summary *result.Summary) {
	total, longest := 0, 0
	for _, sentence := range s.Sentences {
		total, longest = total+len(sentence.Words), max(longest, len(sentence.Words))
	}
	summary.Add("words", "%d, and at most %d in a sentence", total, longest)
	summary.Add("features", "from %s", s.Columns.Seen(s.Own != nil))
}

// Seen lists what features are made from.
func (c Columns) Seen(own bool) string {
	from := []string{"the words"}
	for _, name := range c.Extra {
		from = append(from, "column "+name)
	}
	if own {
		from = append(from, "your function")
	}
	return strings.Join(from, ", ")
}

// Tagged returns copies of sentences as a corpus, with their tags unless those are nil.
// If names is not nil, it lists all tags.
func Tagged(sentences, tags [][]string, names []string) (*Corpus, error) {
	n, err := newNumbering(names)
	if err != nil {
		return nil, err
	}
	if len(sentences) == 0 || tags != nil && len(tags) != len(sentences) {
		return nil, fmt.Errorf("got %d sentences and %d lists of tags, want as many of each, and at least 1", len(sentences), len(tags))
	}
	c := &Corpus{Columns: Columns{Width: 2}}
	for i, s := range sentences {
		if len(s) == 0 || len(s) > MaxWords {
			return nil, fmt.Errorf("sentence %d has %d words, want 1 to %d", i, len(s), MaxWords)
		}
		composed := make([]string, len(s))
		for t, word := range s {
			composed[t] = norm.NFC.String(word)
		}
		if c.Sentences = append(c.Sentences, words.Sentence{Words: composed}); tags == nil {
			continue
		}
		if len(tags[i]) != len(s) {
			return nil, fmt.Errorf("sentence %d has %d words and %d tags", i, len(s), len(tags[i]))
		}
		c.Labels = append(c.Labels, make([]int, len(s)))
		for t, tag := range tags[i] {
			if c.Labels[i][t], err = n.number(tag, "tag"); err != nil {
				return nil, fmt.Errorf("sentence %d, word %d: %w", i, t, err)
			}
		}
	}
	n.finish(c)
	return c, nil
}
