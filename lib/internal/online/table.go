package online

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/structpred/structpred/lib/internal/memory"
)

// An Index numbers 64-bit hashes in the order in which they were added. It takes
// a third of the memory of a map.
type Index struct {
	Keys  []uint64
	slots []int32 // open addressing: 1 + the number of a key, or 0
}

// slot returns the place that holds key, or would.
func (x *Index) slot(key uint64) *int32 {
	mask := uint64(len(x.slots) - 1)
	for at := key & mask; ; at = (at + 1) & mask {
		if s := &x.slots[at]; *s == 0 || x.Keys[*s-1] == key {
			return s
		}
	}
}

func (x *Index) rebuild() {
	x.slots = make([]int32, 2<<bits.Len(uint(len(x.Keys))))
	for i, key := range x.Keys {
		*x.slot(key) = int32(i + 1)
	}
}

func (x *Index) add(key uint64) int32 {
	if 2*len(x.Keys) >= len(x.slots) {
		x.rebuild()
	}
	s := x.slot(key)
	if *s == 0 {
		x.Keys = append(x.Keys, key)
		*s = int32(len(x.Keys))
	}
	return *s - 1
}

// A Table scores classes by the sum of the weights of an item's features.
//
// Feature f has Weights[Starts[f]:Starts[f+1]]. They are for every class in turn
// or, if there are fewer, for the classes in Listed[Lists[f]:].
type Table struct {
	Classes       int
	Index         Index
	Starts, Lists []int32
	Listed        []uint16
	Weights       []float32 // those beyond the last start are the caller's
}

// MaxClasses is the most classes that a table serves.
const MaxClasses = 1 << 12

// denseShare bounds the weights of a feature by so many for each time it occurs.
// A rarer feature has weights only for the classes that it occurs with, so that
// memory follows the size of the corpus however many classes there are.
const denseShare = 8

// An Item is a training example of a table.
type Item struct {
	Features []int32
	Class    int
}

// Add returns the item with the given features, which the table learns of.
func (t *Table) Add(keys []uint64, class int) Item {
	item := Item{make([]int32, len(keys)), class}
	for k, key := range keys {
		item.Features[k] = t.Index.add(key)
	}
	return item
}

// Allot makes room for the weights of the features of the items, and extra more.
func (t *Table) Allot(groups [][]Item, extra int) error {
	counts := make([]int32, len(t.Index.Keys))
	for _, items := range groups {
		for _, item := range items {
			for _, f := range item.Features {
				counts[f]++
			}
		}
	}
	dense := func(f int32) bool { return int(counts[f])*denseShare >= t.Classes }
	var rare []int64 // feature, then class
	for _, items := range groups {
		for _, item := range items {
			for _, f := range item.Features {
				if !dense(f) {
					rare = append(rare, int64(f)<<16|int64(item.Class))
				}
			}
		}
	}
	slices.Sort(rare)
	rare = slices.Compact(rare)

	t.Starts, t.Lists, t.Listed = make([]int32, len(counts)+1), make([]int32, len(counts)), make([]uint16, 0, len(rare))
	size := 0
	for f := range int32(len(counts)) {
		t.Lists[f] = int32(len(t.Listed))
		if dense(f) {
			size += t.Classes
		}
		for ; len(rare) > 0 && int32(rare[0]>>16) == f; rare = rare[1:] {
			t.Listed = append(t.Listed, uint16(rare[0]))
			size++
		}
		if size > math.MaxInt32-extra {
			return errors.New("the features need more weights than the limit of 2³¹: train on fewer sentences")
		}
		t.Starts[f+1] = int32(size)
	}
	if err := memory.Check("a table of weights", float64(size+extra)); err != nil {
		return err
	}
	t.Weights = make([]float32, size+extra)
	return nil
}

// Extra returns the number of the first weight that belongs to no feature.
func (t *Table) Extra() int { return int(t.Starts[len(t.Starts)-1]) }

// Restore readies a table that was decoded from a file, and has extra more weights.
func (t *Table) Restore(extra int) error {
	n := len(t.Index.Keys)
	ok := t.Classes > 0 && len(t.Starts) == n+1 && len(t.Lists) == n && t.Starts[0] == 0 && t.Extra()+extra == len(t.Weights) &&
		!slices.ContainsFunc(t.Listed, func(c uint16) bool { return int(c) >= t.Classes })
	for f := 0; ok && f < n; f++ {
		size := int(t.Starts[f+1] - t.Starts[f])
		ok = size == t.Classes || size >= 0 && size < t.Classes && t.Lists[f] >= 0 && int(t.Lists[f])+size <= len(t.Listed)
	}
	if !ok {
		return errors.New("the weights do not fit their features")
	}
	t.Index.rebuild()
	return nil
}

// Known appends to dst the features among keys that the table has.
func (t *Table) Known(dst []int32, keys []uint64) []int32 {
	for _, key := range keys {
		if s := *t.Index.slot(key); s > 0 {
			dst = append(dst, s-1)
		}
	}
	return dst
}

// Score sets the score of each class.
func (t *Table) Score(scores []float64, features []int32) {
	clear(scores)
	for _, f := range features {
		weights := t.Weights[t.Starts[f]:t.Starts[f+1]]
		if len(weights) == len(scores) {
			for c, w := range weights {
				scores[c] += float64(w)
			}
			continue
		}
		for k, c := range t.Listed[t.Lists[f]:][:len(weights)] {
			scores[c] += float64(weights[k])
		}
	}
}

// Step moves the features' weights against the gradient in the classes' scores.
func (t *Table) Step(d *Descent, features []int32, gradient []float64) {
	moved := make([]int, 0, 64)
	for c, g := range gradient {
		if math.Abs(g) > Negligible {
			moved = append(moved, c)
		}
	}
	if len(moved) == 0 {
		return
	}
	for _, f := range features {
		start, size := int(t.Starts[f]), int(t.Starts[f+1]-t.Starts[f])
		if size == t.Classes {
			for _, c := range moved {
				d.Step(start+c, float32(gradient[c]))
			}
			continue
		}
		for k, c := range t.Listed[t.Lists[f]:][:size] {
			if g := gradient[c]; math.Abs(g) > Negligible {
				d.Step(start+k, float32(g))
			}
		}
	}
}
