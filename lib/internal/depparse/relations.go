package depparse

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/deptree"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/online"
	"github.com/structpred/structpred/lib/internal/words"
)

// A Labeler names the relation of each arc of a finished tree, by logistic
// regression. Its exported fields are its whole state.
type Labeler struct {
	Table online.Table

	// Seen says which relations training had below a word and below the root.
	// No other is predicted there, so that "root" is the root's alone.
	Seen [2][]bool
}

func rooted(head int) int {
	if head == deptree.Root {
		return 1
	}
	return 0
}

// relationFeatures calls visit with the features of each word's arc, in its tree.
func (s *sentence) relationFeatures(heads []int, visit func(word int, keys []uint64)) {
	children := make([][]int, len(heads)+1)
	for word, head := range heads {
		children[head+1] = append(children[head+1], word)
	}
	var keys []uint64
	for word, head := range heads {
		h, m, above := s.at(head), s.at(word), s.at(deptree.Root)
		if head != deptree.Root {
			above = s.at(heads[head])
		}
		direction, distance := reach(head, word)
		tags := words.Join(h.tag, m.tag)
		keys = keyed(keys[:0], relationFamily, direction, m.tag, h.tag, m.both, h.both, m.ending, tags,
			words.Join(tags, distance), words.Join(tags, m.word), words.Join(tags, h.word), words.Join(h.word, m.word),
			words.Join(tags, m.suffix), words.Join(tags, h.ending), join3(tags, h.shape, m.shape), words.Join(tags, above.tag),
			words.Join(tags, m.before), words.Join(tags, m.after), words.Join(m.tag, s.at(word-1).word), words.Join(m.tag, s.at(word+1).word))
		for _, child := range children[word+1] {
			side, _ := reach(word, child)
			keys = keyed(keys, childFamily, side, s.at(child).tag, s.at(child).both, words.Join(tags, s.at(child).tag), words.Join(tags, s.at(child).word))
		}
		siblings := children[head+1]
		at, _ := slices.BinarySearch(siblings, word)
		for _, sibling := range siblings[max(at-3, 0):min(at+4, len(siblings))] {
			if side, _ := reach(word, sibling); sibling != word {
				keys = keyed(keys, siblingFamily, 2*direction+side, words.Join(tags, s.at(sibling).tag), words.Join(m.tag, s.at(sibling).both))
			}
		}
		visit(word, keys)
	}
}

// FitLabeler learns the relations, numbered below count, of a treebank's arcs.
func FitLabeler(ctx context.Context, t Treebank, relations [][]int, count int, seed uint64) (*Labeler, error) {
	if count > online.MaxClasses {
		return nil, fmt.Errorf("%d relations exceed the limit of %d", count, online.MaxClasses)
	}
	l := &Labeler{Table: online.Table{Classes: count}, Seen: [2][]bool{make([]bool, count), make([]bool, count)}}
	items := make([][]online.Item, len(t.Heads))
	for i, heads := range t.Heads {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		prepare(t.Sentences[i]).relationFeatures(heads, func(word int, keys []uint64) {
			items[i] = append(items[i], l.Table.Add(keys, relations[i][word]))
			l.Seen[rooted(heads[word])][relations[i][word]] = true
		})
	}
	if err := l.Table.Allot(items, 0); err != nil {
		return nil, err
	}
	descent, gradient := online.NewDescent(l.Table.Weights, 0.1), make([]float64, count)
	return l, descent.Run(ctx, online.Settings{Passes: 6, Seed: seed}, len(items), func(i int) {
		for _, item := range items[i] {
			l.Table.Score(gradient, item.Features)
			floats.AddConst(-floats.Max(gradient), gradient)
			linalg.ExpAbove(-50, gradient)
			floats.Scale(1/floats.Sum(gradient), gradient)
			gradient[item.Class]--
			l.Table.Step(descent, item.Features, gradient)
		}
	}, nil)
}

// Restore readies a labeler that was decoded from a file.
func (l *Labeler) Restore() error {
	if len(l.Seen[0]) != l.Table.Classes || len(l.Seen[1]) != l.Table.Classes {
		return errors.New("the weights do not fit the relations")
	}
	return l.Table.Restore(0)
}

// Predict returns the relation of each word to its head.
func (l *Labeler) Predict(s words.Sentence, heads []int) []int {
	relations, scores := make([]int, len(heads)), make([]float64, l.Table.Classes)
	var features []int32
	prepare(s).relationFeatures(heads, func(word int, keys []uint64) {
		features = l.Table.Known(features[:0], keys)
		l.Table.Score(scores, features)
		for relation, seen := range l.Seen[rooted(heads[word])] {
			if !seen {
				scores[relation] = math.Inf(-1)
			}
		}
		relations[word] = floats.MaxIdx(scores)
	})
	return relations
}
