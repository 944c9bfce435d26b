package linalg

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// For any matrix E and a Gaussian Ω of probeCount columns, ‖EΩ‖²_F is at least
// ‖E‖²₂ times a χ² variable, which is under leastChiSquare less than once in a million draws.
const (
	probeCount     = 16
	leastChiSquare = 1.4
)

// A RoughGram sums ΦᵀΦ over blocks of Φ's rows with products in float32, and bounds
// the error that it has made. Each block is centred first, since its mean would
// take up most of float32's digits.
type RoughGram struct {
	metric Matrix
	sum    Matrix // padded
	panels singlePanels

	means   Matrix // of the blocks whose share of ΦᵀΦ is not yet in sum, each times √rows
	pending int

	probes, exact Matrix // Z = L⁻ᵀΩ, and (ΦᵀΦZ)ᵀ in float64
}

// RoughIsFaster reports whether a RoughGram of this width gains on AddGram.
func RoughIsFaster(width int) bool { return fastSingles() && width > 512 }

// NewRoughGram starts a sum whose error is measured against L·Lᵀ, where L is the
// lower triangle of metric, or the identity if metric is empty.
func NewRoughGram(ctx context.Context, width int, metric Matrix) (*RoughGram, error) {
	padded := ceilDiv(width, singleUnit) * singleUnit
	g := &RoughGram{metric: metric, sum: New(padded, padded), means: New(64, padded), probes: New(width, probeCount), exact: New(probeCount, width)}
	rng := rand.New(rand.NewPCG(1, 1))
	for i := range g.probes.Data {
		g.probes.Data[i] = rng.NormFloat64()
	}
	return g, g.divide(ctx, Trans, g.probes)
}

func (g *RoughGram) divide(ctx context.Context, op Op, b Matrix) error {
	if g.metric.Rows == 0 {
		return ctx.Err()
	}
	return SolveLeft(ctx, op, g.metric, b)
}

// Add takes in one or more rows of Φ.
func (g *RoughGram) Add(ctx context.Context, phi Matrix) error {
	// One product with [ΦZ, 1/rows] gives the exact side of the check, and the mean.
	left, both := Borrow(phi.Rows, probeCount+1), Borrow(probeCount+1, phi.Cols)
	defer Return(left)
	defer Return(both)
	for i := range phi.Rows {
		left.Set(i, probeCount, 1/float64(phi.Rows))
	}
	// These fail only when ctx is cancelled, which addSingleGram reports.
	_ = Gemm(ctx, NoTrans, NoTrans, 1, phi, g.probes, 0, left.Slice(0, phi.Rows, 0, probeCount))
	_ = Gemm(ctx, Trans, NoTrans, 1, left, phi, 0, both)
	floats.Add(g.exact.Data, both.Data[:len(g.exact.Data)])
	if g.pending == g.means.Rows {
		g.addMeans(ctx)
	}
	mean := g.means.Row(g.pending)
	g.pending++
	copy(mean, both.Row(probeCount))
	err := g.panels.addSingleGram(ctx, phi, mean, g.sum)
	floats.Scale(math.Sqrt(float64(phi.Rows)), mean)
	return err
}

func (g *RoughGram) addMeans(ctx context.Context) {
	if g.pending > 0 {
		_ = Syrk(ctx, Trans, 1, g.means.RowSlice(0, g.pending), 1, g.sum) // the caller reports a cancellation
	}
	g.pending = 0
}

// Sum returns the lower triangle of ΦᵀΦ + E without copying, and a bound on
// ‖L⁻¹·E·L⁻ᵀ‖₂. The bound is NaN or infinite if float32 has overflowed.
func (g *RoughGram) Sum(ctx context.Context) (sum Matrix, bound float64, err error) {
	g.addMeans(ctx)
	sum, miss := g.sum.Slice(0, g.probes.Rows, 0, g.probes.Rows), g.exact.Transpose()
	_ = Symm(ctx, 1, sum, g.probes, -1, miss) // divide reports a cancellation
	err = g.divide(ctx, NoTrans, miss)
	return sum, floats.Norm(miss.Data, 2) / math.Sqrt(leastChiSquare), err
}
