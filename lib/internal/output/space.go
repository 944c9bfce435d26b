package output

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/structpred/structpred/lib/internal/limit"
)

// maxOutputs is the largest space that is ever enumerated.
const maxOutputs = 1 << 20

// A Space is a set of outputs: the predictions or the labels of a loss.
type Space struct {
	Spec  Spec // of no Kind if the space depends on a user's function or values
	Type  Type
	Name  string
	Shape Shape
	Err   error // what was wrong with the constructor's arguments

	Size   float64       // +Inf for a space that is not finite
	Each   iter.Seq[any] // fresh values in a fixed order; nil if Size is +Inf
	Member func(any) error

	// Optional.
	Format func(v any, names []string) string
	Key    func(any) string // equal exactly for equal outputs
	Random func(*rand.Rand) any

	// Minimize searches a continuous space. The labels, which may be none, say
	// where to start; a space with no bounds of its own takes them from the labels.
	Minimize func(ctx context.Context, objective func(any) float64, labels []any) (any, error)
	Among    func(rng *rand.Rand, labels []any) any // draws from within such bounds
}

// A Shape says what kind of thing an output is, so that it can be drawn.
type Shape struct {
	Kind    string // "class", "set", "ranking", "grades", "sequence", "histogram", …
	Size    int    // its labels, classes, items, bins or coordinates; 0 if that varies
	Columns int    // the width of an output that is an image or a grid
}

// All lists the outputs. It refuses a space of more than 2²⁰.
func (s *Space) All() ([]any, error) {
	if err := s.Enumerable(); err != nil {
		return nil, err
	}
	return slices.Collect(s.Each), nil
}

// Check returns nil if v is in the space, and otherwise says why it is not.
func (s *Space) Check(v any) error {
	if err := s.Valid(); err != nil {
		return err
	}
	return s.Member(v)
}

// Valid reports what is wrong with the space itself, if anything.
func (s *Space) Valid() error {
	if s.Err == nil && s.Member == nil {
		return errors.New("the space is empty: make one with a function such as Subsets")
	}
	return s.Err
}

// Enumerable says why All would fail, if it would.
func (s *Space) Enumerable() error {
	if err := s.Valid(); err != nil {
		return err
	}
	if s.Each == nil {
		return fmt.Errorf("cannot enumerate the %s: there is no end to them", s.Name)
	}
	if s.Size > maxOutputs {
		return fmt.Errorf("too many to enumerate: there are %s %s, and the limit is %d", limit.Text(s.Size), s.Name, maxOutputs)
	}
	return nil
}

// CheckAll names the first value that is not in the space.
func (s *Space) CheckAll(what string, values []any) error {
	for i, v := range values {
		if err := s.Member(v); err != nil {
			return fmt.Errorf("%s %d: %w", what, i, err)
		}
	}
	return nil
}

// Text returns an output in words, with its labels' names if there are any.
func (s *Space) Text(v any, names []string) string {
	if s.Format == nil {
		return fmt.Sprintf("%.4g", v)
	}
	return s.Format(v, names)
}

// Texts returns the Text of each output.
func (s *Space) Texts(values []any, names []string) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = s.Text(v, names)
	}
	return texts
}

// KeyOf returns a text that is equal exactly for equal outputs.
func (s *Space) KeyOf(v any) string {
	if s.Key == nil {
		return fmt.Sprintf("%#v", v)
	}
	return s.Key(v)
}

// Distinct returns the different values in order of first appearance, and the
// place of each value among them.
func (s *Space) Distinct(values []any) (unique []any, group []int) {
	seen := make(map[string]int)
	group = make([]int, len(values))
	for i, v := range values {
		key := s.KeyOf(v)
		g, ok := seen[key]
		if !ok {
			g = len(unique)
			seen[key] = g
			unique = append(unique, v)
		}
		group[i] = g
	}
	return unique, group
}

// Index returns the place of each of the distinct values, by its KeyOf.
func (s *Space) Index(values []any) map[string]int {
	index := make(map[string]int, len(values))
	for i, v := range values {
		index[s.KeyOf(v)] = i
	}
	return index
}

// Sample draws n outputs, or returns nil if the space has no way to.
func (s *Space) Sample(rng *rand.Rand, n int) []any {
	draw := s.Random
	if draw == nil {
		all, err := s.All()
		if err != nil {
			return nil
		}
		draw = func(rng *rand.Rand) any { return all[rng.IntN(len(all))] }
	}
	values := make([]any, n)
	for i := range values {
		values[i] = draw(rng)
	}
	return values
}

// NameOf returns the name of label j, or its number if it has none.
func NameOf(j int, names []string) string {
	if j >= 0 && j < len(names) {
		return names[j]
	}
	return fmt.Sprint(j)
}

// JoinNames lists labels by their NameOf.
func JoinNames(labels []int, names []string, separator string) string {
	texts := make([]string, len(labels))
	for i, j := range labels {
		texts[i] = NameOf(j, names)
	}
	return strings.Join(texts, separator)
}
