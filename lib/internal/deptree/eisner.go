package deptree

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
)

// Siblings holds numbers for the way in which a head takes its dependents on one
// side, nearest first. A dependent m that comes after s has Pairs.At(s, m) plus an
// entry of Triples by the classes of the head, s and m; the nearest has neither.
// Last.At(h, m) is for m as the furthest on its side, and Bare[side][h] for none.
type Siblings struct {
	Pairs, Last Arcs
	Bare        [2][]float64 // left, right

	Class   []int // of each word, from 0
	Classes int
	Triples []float64
}

// NewSiblings returns zeros for words of the given classes.
func NewSiblings(class []int, classes int) *Siblings {
	n := len(class)
	return &Siblings{NewArcs(n), NewArcs(n), [2][]float64{make([]float64, n), make([]float64, n)},
		class, classes, make([]float64, 2*classes*classes*classes)}
}

func side(head, word int) int {
	if word > head {
		return 1
	}
	return 0
}

// Triple returns the entries for a head and a dependent, by the class of the sibling between.
func (s *Siblings) Triple(side, headClass, wordClass int) []float64 {
	return s.Triples[((side*s.Classes+headClass)*s.Classes+wordClass)*s.Classes:][:s.Classes]
}

// Add adds weight to each entry that the score of a tree is a sum of.
func (s *Siblings) Add(heads []int, weight float64) {
	for head := range heads {
		for right, step := range [2]int{-1, 1} {
			last := head
			for word := head + step; word >= 0 && word < len(heads); word += step {
				if heads[word] != head {
					continue
				}
				if last != head {
					*s.Pairs.At(last, word) += weight
					s.Triple(right, s.Class[head], s.Class[word])[s.Class[last]] += weight
				}
				last = word
			}
			if last == head {
				s.Bare[right][head] += weight
			} else {
				*s.Last.At(head, last) += weight
			}
		}
	}
}

// A chart holds a number for each of Eisner's items, by its two ends:
//
//	half[side](h, e)  h with all that it governs on one side, which reaches to e
//	open(h, m)        the arc h→m, and all that lies between the two
//	gap(s, m)         the facing halves of two words, which meet between them
//
// and for the scores, so that one chart can hold the derivatives of another.
type chart struct {
	half      [2]Arcs
	open, gap Arcs
	arcs      Arcs
	siblings  *Siblings
}

func newChart(arcs Arcs, siblings *Siblings) *chart {
	n := arcs.N
	return &chart{[2]Arcs{NewArcs(n), NewArcs(n)}, NewArcs(n), NewArcs(n), arcs, siblings}
}

type kind int

const (
	gap kind = iota
	open
	half
	whole
)

// A way of building an item is three numbers whose sum is its score.
type way [3]*float64

// ways is the grammar. It returns an item's place, the place of a score that all
// its ways share, and the ways.
func (c *chart) ways(dst []way, k kind, from, to int, zero *float64) (item, shared *float64, _ []way) {
	out := side(from, to)
	back, step := 1-out, 2*out-1
	switch k {
	case gap:
		for e := from; e != to; e += step {
			dst = append(dst, way{c.half[out].At(from, e), c.half[back].At(to, e+step), zero})
		}
		return c.gap.At(from, to), c.siblings.Pairs.At(from, to), dst
	case open:
		dst = append(dst, way{c.half[back].At(to, from+step), zero, zero})
		class := c.siblings.Class
		triple := c.siblings.Triple(out, class[from], class[to])
		for s := from + step; s != to; s += step {
			dst = append(dst, way{c.open.At(from, s), c.gap.At(s, to), &triple[class[s]]})
		}
		return c.open.At(from, to), c.arcs.At(from, to), dst
	case half:
		for m := from + step; m != to+step; m += step {
			dst = append(dst, way{c.open.At(from, m), c.half[out].At(m, to), c.siblings.Last.At(from, m)})
		}
		return c.half[out].At(from, to), zero, dst
	}
	for root := range c.arcs.N {
		dst = append(dst, way{c.half[0].At(root, 0), c.half[1].At(root, c.arcs.N-1), c.arcs.At(Root, root)})
	}
	return c.gap.At(0, 0), zero, dst // a place that no gap uses
}

// shares returns the best of the ways' scores or, if soft, log Σ exp of them, and the
// derivative of that in each.
func shares(dst []float64, ways []way, soft bool) (float64, []float64) {
	best := 0
	for i, w := range ways {
		if dst = append(dst, *w[0]+*w[1]+*w[2]); dst[i] > dst[best] {
			best = i
		}
	}
	top := dst[best]
	if !soft || len(dst) == 1 {
		clear(dst)
		dst[best] = 1
		return top, dst
	}
	floats.AddConst(-top, dst)
	linalg.ExpAbove(-50, dst)
	sum := floats.Sum(dst)
	floats.Scale(1/sum, dst)
	return top + math.Log(sum), dst
}

// eisner fills the chart from short items to long, and then passes derivatives back.
// Those of log Σ exp are the marginals, and those of the maximum mark the best tree.
func eisner(ctx context.Context, arcs Arcs, siblings *Siblings, soft bool) (total float64, derivatives *chart) {
	n := arcs.N
	if siblings == nil {
		siblings = NewSiblings(make([]int, n), 1)
	}
	c, d := newChart(arcs, siblings), newChart(NewArcs(n), NewSiblings(siblings.Class, siblings.Classes))
	var (
		ways       []way
		parts      []float64
		zero, sink float64
	)
	inside := func(k kind, from, to int) float64 {
		var item, shared *float64
		item, shared, ways = c.ways(ways[:0], k, from, to, &zero)
		*item, parts = shares(parts[:0], ways, soft)
		*item += *shared
		return *item
	}
	outside := func(k kind, from, to int) {
		p := 1.0
		if k != whole {
			p = *[...]Arcs{gap: d.gap, open: d.open, half: d.half[side(from, to)]}[k].At(from, to)
		}
		if p < 1e-14 {
			return
		}
		inside(k, from, to)
		var shared *float64
		_, shared, ways = d.ways(ways[:0], k, from, to, &sink)
		*shared += p
		for i, w := range ways {
			for _, place := range w {
				*place += p * parts[i]
			}
		}
	}

	for s, bare := range siblings.Bare {
		for h, score := range bare {
			*c.half[s].At(h, h) = score
		}
	}
	for width := 1; width < n && ctx.Err() == nil; width++ {
		for left := range n - width {
			for k := gap; k <= half; k++ {
				inside(k, left, left+width)
				inside(k, left+width, left)
			}
		}
	}
	total = inside(whole, 0, 0)
	outside(whole, 0, 0)
	for width := n - 1; width > 0 && ctx.Err() == nil; width-- {
		for left := range n - width {
			for k := half; k >= gap; k-- {
				outside(k, left, left+width)
				outside(k, left+width, left)
			}
		}
	}
	for s, bare := range d.siblings.Bare {
		for h := range bare {
			bare[h] = *d.half[s].At(h, h)
		}
	}
	return total, d
}

// BestProjective returns the best tree in which no arcs cross, by Eisner's algorithm,
// in time n³. siblings may be nil. If ctx ends it stops, and its result means nothing.
func (a Arcs) BestProjective(ctx context.Context, siblings *Siblings) []int {
	_, marks := eisner(ctx, a, siblings, false)
	heads := make([]int, a.N)
	for word := range heads {
		heads[word] = floats.MaxIdx(marks.arcs.into(word)) - 1
	}
	return heads
}

// ProjectiveMarginals is Marginals over the trees in which no arcs cross. It also
// returns the expected counts of the entries of siblings, which may be nil. It
// stops as BestProjective does.
func (a Arcs) ProjectiveMarginals(ctx context.Context, siblings *Siblings) (marginals Arcs, counts *Siblings, logSum float64) {
	logSum, d := eisner(ctx, a, siblings, true)
	return d.arcs, d.siblings, logSum
}
