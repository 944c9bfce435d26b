// Package deptree does exact inference on dependency trees with a single root.
//
// A tree gives the head of each word, counted from 0, and −1 for the root.
//
//	                     best tree         marginals
//	any tree             Chu-Liu-Edmonds   the matrix-tree theorem
//	no arcs that cross   Eisner            inside-outside on Eisner's chart
package deptree

import (
	"context"
	"errors"
	"fmt"
)

// Root is the head of the word that has none.
const Root = -1

// MaxWords is the longest sentence that is parsed. Time grows with its cube.
const MaxWords = 1000

// Arcs holds a finite number for each arc among N words: a score, a probability or a gradient.
type Arcs struct {
	N      int
	Values []float64
}

// NewArcs returns zeros for n words.
func NewArcs(n int) Arcs { return Arcs{n, make([]float64, n*(n+1))} }

// At returns the place of the arc from head, which may be Root, to word.
func (a Arcs) At(head, word int) *float64 { return &a.Values[word*(a.N+1)+head+1] }

// into returns the arcs into a word: from the root, and then from each word.
func (a Arcs) into(word int) []float64 { return a.Values[word*(a.N+1):][:a.N+1] }

// Add adds weight to each arc of a tree.
func (a Arcs) Add(heads []int, weight float64) {
	for word, head := range heads {
		*a.At(head, word) += weight
	}
}

// A Fault is why some heads are no tree, and the word at which that shows.
type Fault struct {
	Word  int
	Cause string
}

func (f *Fault) Error() string { return fmt.Sprintf("word %d %s", f.Word, f.Cause) }

// Check returns an error, which is a *Fault if there are words, unless heads is a tree.
func Check(heads []int) error {
	if len(heads) == 0 {
		return errors.New("the tree has no words")
	}
	roots := 0
	for word, head := range heads {
		if head < Root || head >= len(heads) {
			return &Fault{word, fmt.Sprintf("has a head out of range, in a sentence of %d words", len(heads))}
		}
		if head == Root {
			if roots++; roots > 1 {
				return &Fault{word, "is a second root, and a tree has one"}
			}
		}
	}
	walk := make([]int, len(heads)) // 1 + the word from which each was first reached
	for start := range heads {
		word := start
		for ; word != Root && walk[word] == 0; word = heads[word] {
			walk[word] = start + 1
		}
		if word != Root && walk[word] == start+1 {
			return &Fault{word, "is in a cycle of heads"}
		}
	}
	return nil
}

// Projectivize returns the tree without crossing arcs that shares most arcs with
// heads. Of several it prefers those that lift a word to its head's head.
func Projectivize(ctx context.Context, heads []int) []int {
	if !crosses(heads) {
		return heads
	}
	arcs := NewArcs(len(heads))
	arcs.Add(heads, 1)
	for word, head := range heads {
		if head != Root {
			*arcs.At(heads[head], word) = 0.5 / float64(len(heads))
		}
	}
	return arcs.BestProjective(ctx, nil)
}

// crosses reports whether two arcs cross, with the root's coming from before the first word.
func crosses(heads []int) bool {
	for word, head := range heads {
		from, to := min(word, head), max(word, head)
		for _, other := range heads[from+1 : to] {
			if other < from || other > to {
				return true
			}
		}
	}
	return false
}
