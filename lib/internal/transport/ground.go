// Package transport solves optimal transport between histograms, exactly or
// with entropic regularisation, and finds barycentres for weights of either sign.
package transport

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
)

// A Ground is the cost of moving a unit of mass from one bin to another.
type Ground struct {
	bins   int
	spread float64 // the largest cost less the smallest

	matrix       linalg.Matrix // empty for a grid
	down, across linalg.Matrix // a grid's cost is the sum of these two
}

// Dense returns the ground with the given square matrix of finite costs.
func Dense(cost linalg.Matrix) *Ground {
	lo, hi := math.Inf(1), math.Inf(-1)
	for i := range cost.Rows {
		least, most := linalg.Bounds(cost.Row(i))
		lo, hi = min(lo, least), max(hi, most)
	}
	return &Ground{bins: cost.Rows, spread: hi - lo, matrix: cost}
}

// Grid returns the squared distance between the cells of a grid, row by row.
func Grid(rows, columns int) *Ground {
	return &Ground{
		bins: rows * columns, spread: float64((rows-1)*(rows-1) + (columns-1)*(columns-1)),
		down: squaredGaps(rows), across: squaredGaps(columns),
	}
}

func squaredGaps(n int) linalg.Matrix {
	m := linalg.New(n, n)
	for i := range n {
		for j := range n {
			m.Set(i, j, float64((i-j)*(i-j)))
		}
	}
	return m
}

// Bins returns the number of bins.
func (g *Ground) Bins() int { return g.bins }

// Spread returns the largest cost less the smallest.
func (g *Ground) Spread() float64 { return g.spread }

// IsLine reports whether g is a grid of one row or one column.
func (g *Ground) IsLine() bool { return g.down.Rows == 1 || g.across.Rows == 1 }

// Cost returns the cost from bin i to bin j.
func (g *Ground) Cost(i, j int) float64 {
	if w := g.across.Rows; w > 0 {
		return g.down.At(i/w, j/w) + g.across.At(i%w, j%w)
	}
	return g.matrix.At(i, j)
}

func (g *Ground) dense() linalg.Matrix {
	if g.matrix.Rows > 0 {
		return g.matrix
	}
	m := linalg.New(g.bins, g.bins)
	for i := range g.bins {
		for j := range g.bins {
			m.Set(i, j, g.Cost(i, j))
		}
	}
	return m
}

// A kernel is the matrix S_ij = exp(f_i + g_j − C_ij/ε), where f makes each row
// sum to 1; the plan is diag(a)·S. With the potentials inside the exponential,
// nothing overflows however small ε is, and yet products need no logarithms.
type kernel interface {
	// set rebuilds S from g, and fills f.
	set(ctx context.Context, f, g []float64, epsilon float64)

	// forward sets dst = S·v, and backward sets dst = Sᵀ·w.
	forward(dst, v []float64)
	backward(dst, w []float64)

	// roundTrip sets dst = Sᵀ·(a ∘ S·v), or Sᵀ·(a / S·v) if divide is set.
	roundTrip(ctx context.Context, dst, v, a []float64, divide bool)

	// costs sets byRow = (S∘C)·1 and byColumn = (S∘C)ᵀ·a.
	costs(byRow, byColumn, a []float64)
}

func (g *Ground) newKernel() kernel {
	if g.matrix.Rows > 0 {
		return newBlock(g.matrix)
	}
	return newSeparable(g.down, g.across)
}

// leastExponent keeps products clear of the slow subnormal numbers. The mass
// that it adds, 1e-87, is far below rounding.
const leastExponent = -200

// threadedValues is the share of a matrix that is worth a thread.
const threadedValues = 1 << 16

// A block is a kernel that is held in full.
type block struct {
	cost, s  linalg.Matrix
	grain    int           // rows in a thread's share
	shares   []share       // nil if all the rows make one
	partial  linalg.Matrix // each share's sum
	reversed bool
}

func newBlock(cost linalg.Matrix) *block {
	n := cost.Rows
	b := &block{cost: cost, s: linalg.New(n, n), grain: max(threadedValues/n&^3, 32)}
	if n > b.grain {
		b.partial = linalg.New((n+b.grain-1)/b.grain, n)
		for lo := 0; lo < n; lo += b.grain {
			b.shares = append(b.shares, share{s: b.s.RowSlice(lo, min(lo+b.grain, n))})
		}
	}
	return b
}

func (b *block) set(ctx context.Context, f, g []float64, epsilon float64) {
	if len(f) <= b.grain {
		b.setRows(f, g, epsilon, 0, len(f))
		return
	}
	// The solver sees an interrupt for itself.
	_ = linalg.For(ctx, len(f), b.grain, func(lo, hi int) {
		b.setRows(f, g, epsilon, lo, hi)
		b.shares[lo/b.grain].forget()
	})
}

func (b *block) setRows(f, g []float64, epsilon float64, lo, hi int) {
	for i := lo; i < hi; i++ {
		row := floats.AddScaledTo(b.s.Row(i), g, -1/epsilon, b.cost.Row(i))
		_, top := linalg.Bounds(row)
		floats.AddConst(-top, row)
		linalg.ExpAbove(leastExponent, row)
		total := floats.Sum(row)
		floats.Scale(1/total, row)
		f[i] = -top - math.Log(total)
	}
}

func (b *block) forward(dst, v []float64) { linalg.Gemv(linalg.NoTrans, 1, b.s, v, 0, dst) }

func (b *block) backward(dst, w []float64) { linalg.Gemv(linalg.Trans, 1, b.s, w, 0, dst) }

func (b *block) roundTrip(ctx context.Context, dst, v, a []float64, divide bool) {
	if b.shares == nil {
		linalg.RoundTrip(dst, b.s, v, func(first int, products []float64) { weigh(products, a[first:], divide) })
		return
	}
	// Each pass starts with the shares that the last one left in the cache.
	b.reversed = !b.reversed
	_ = linalg.For(ctx, b.partial.Rows, 1, func(k, _ int) {
		if b.reversed {
			k = b.partial.Rows - 1 - k
		}
		b.shares[k].roundTrip(b.partial.Row(k), v, a[k*b.grain:], divide)
	})
	clear(dst)
	for k := range b.partial.Rows {
		linalg.Axpy(1, b.partial.Row(k), dst)
	}
}

func weigh(products, masses []float64, divide bool) {
	for i, product := range products {
		if divide {
			products[i] = masses[i] / product
		} else {
			products[i] = masses[i] * product
		}
	}
}

func (b *block) costs(byRow, byColumn, a []float64) {
	clear(byColumn)
	for i, mass := range a {
		row, cost, total := b.s.Row(i)[:len(byColumn)], b.cost.Row(i)[:len(byColumn)], 0.0
		for j := range byColumn {
			total += row[j] * cost[j]
			byColumn[j] += mass * row[j] * cost[j]
		}
		byRow[i] = total
	}
}

// A separable kernel moves mass on a grid of h×w first down its column, then
// across its new row. That takes hw(h + w) numbers in place of (hw)².
type separable struct {
	down, across []*block // for each column, and for each row
	h, w         int
	x, y, z      []float64 // scratch, of hw numbers each
}

func newSeparable(down, across linalg.Matrix) *separable {
	h, w := down.Rows, across.Rows
	s := &separable{h: h, w: w, x: make([]float64, h*w), y: make([]float64, h*w), z: make([]float64, h*w)}
	for range w {
		s.down = append(s.down, newBlock(down))
	}
	for range h {
		s.across = append(s.across, newBlock(across))
	}
	return s
}

// byRows calls do on each row of the grids dst and src.
func (s *separable) byRows(dst, src []float64, do func(b *block, dst, src []float64)) {
	for i, b := range s.across {
		do(b, dst[i*s.w:][:s.w], src[i*s.w:][:s.w])
	}
}

// byColumns calls do on each of their columns. dst may be src.
func (s *separable) byColumns(dst, src []float64, do func(b *block, dst, src []float64)) {
	transpose(s.x, src, s.h, s.w)
	for j, b := range s.down {
		do(b, s.y[j*s.h:][:s.h], s.x[j*s.h:][:s.h])
	}
	transpose(dst, s.y, s.w, s.h)
}

func transpose(dst, src []float64, rows, columns int) {
	for i := range rows {
		for j, v := range src[i*columns:][:columns] {
			dst[j*rows+i] = v
		}
	}
}

func (s *separable) set(ctx context.Context, f, g []float64, epsilon float64) {
	set := func(b *block, f, g []float64) { b.set(ctx, f, g, epsilon) }
	s.byRows(f, g, set)
	for i := range f {
		f[i] = -f[i]
	}
	s.byColumns(f, f, set)
}

func (s *separable) forward(dst, v []float64) {
	s.byRows(dst, v, (*block).forward)
	s.byColumns(dst, dst, (*block).forward)
}

func (s *separable) backward(dst, w []float64) {
	s.byColumns(s.z, w, (*block).backward)
	s.byRows(dst, s.z, (*block).backward)
}

func (s *separable) roundTrip(_ context.Context, dst, v, a []float64, divide bool) {
	s.forward(dst, v)
	weigh(dst, a, divide)
	s.backward(dst, dst)
}

func (s *separable) costs(byRow, byColumn, a []float64) {
	// Each leg's cost is carried through the other leg.
	midway, secondLeg, paid := slices.Clone(a), slices.Clone(a), slices.Clone(a)
	s.byColumns(midway, a, (*block).backward)
	for i, b := range s.across {
		b.costs(secondLeg[i*s.w:][:s.w], byColumn[i*s.w:][:s.w], midway[i*s.w:][:s.w])
	}
	s.byColumns(byRow, secondLeg, (*block).forward)

	transpose(s.x, a, s.h, s.w)
	for j, b := range s.down {
		b.costs(s.y[j*s.h:][:s.h], s.z[j*s.h:][:s.h], s.x[j*s.h:][:s.h])
	}
	transpose(paid, s.y, s.w, s.h)
	linalg.Axpy(1, paid, byRow)
	transpose(midway, s.z, s.w, s.h)
	s.byRows(paid, midway, (*block).backward)
	linalg.Axpy(1, paid, byColumn)
}
