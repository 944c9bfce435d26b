package sp

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/structpred/structpred/lib/internal/loss"
)

// A DecodeOption sets how hard an iterative decoder tries. The options are
// MaxIterations, Tolerance and Starts. The tolerance is on the gradient,
// relative to Σ|α_i| and to the size of the loss.
type DecodeOption interface{ applyDecode(*loss.Effort) }

// Starts is the number of points from which an iterative decoder descends. It
// takes the best of a few dozen candidates, and keeps the best result.
type Starts int

func (n Starts) applyDecode(e *loss.Effort)        { e.Starts = new(int(n)) }
func (n MaxIterations) applyDecode(e *loss.Effort) { e.Iterations = new(int(n)) }
func (t Tolerance) applyDecode(e *loss.Effort)     { e.Tolerance = new(float64(t)) }

// iterative returns the loss that define makes from the options' effort.
func iterative(options []DecodeOption, define func(loss.Effort) loss.Spec) *loss.Loss {
	var effort loss.Effort
	for i, option := range options {
		if option == nil {
			return loss.New(define(effort)).WithFault(fmt.Errorf("option %d is nil", i))
		}
		option.applyDecode(&effort)
	}
	return loss.New(define(effort))
}

// Hellinger is the squared Hellinger distance between histograms, from 0 to 1:
//
//	L(z, y) = ½ Σ_j (√z_j − √y_j)²
//
// The decoder is exact: z is proportional to the square of the positive part of
// Σ α_i √y_i, or has all its mass at the largest element if none is positive.
func Hellinger(bins int) Loss[Histogram, Histogram] {
	return Loss[Histogram, Histogram]{loss.New(loss.Hellinger{Bins: bins})}
}

// ChiSquared is the symmetric χ² distance between histograms, from 0 to 2:
//
//	L(z, y) = Σ_j (z_j − y_j)² / (z_j + y_j)
//
// A bin that is empty in both adds nothing.
func ChiSquared(bins int, options ...DecodeOption) Loss[Histogram, Histogram] {
	return Loss[Histogram, Histogram]{iterative(options, func(e loss.Effort) loss.Spec { return loss.ChiSquared{Bins: bins, Effort: e} })}
}

// FisherRao is the squared geodesic distance between histograms under the
// Fisher metric, which makes the simplex the statistical manifold:
//
//	L(z, y) = (2 arccos Σ_j √(z_j y_j))²
//
// It is decoded by Riemannian gradient descent.
func FisherRao(bins int, options ...DecodeOption) Loss[Histogram, Histogram] {
	return Loss[Histogram, Histogram]{iterative(options, func(e loss.Effort) loss.Spec { return loss.FisherRao{Bins: bins, Effort: e} })}
}

// A Ground is the cost C_ij of moving a unit of mass from bin i of a prediction
// to bin j of a label. It makes the losses Sinkhorn, SharpSinkhorn and Wasserstein.
type Ground struct{ ground *loss.Ground }

// GridGround is the squared distance, in pixels, between the pixels of an image
// that is stored row by row. Bins on a line are a grid of one row. Sinkhorn's
// kernel is then separable, so a pass takes rows + columns operations a bin.
func GridGround(rows, columns int) Ground { return Ground{new(loss.GridGround(rows, columns))} }

// MatrixGround has the given square matrix of costs, which need not be symmetric.
func MatrixGround(cost [][]float64) Ground { return Ground{new(loss.MatrixGround(cost))} }

// String describes the ground.
func (g Ground) String() string { return orZero(g.ground).String() }

// Plan returns the matrix T of the mass to move from each bin of one histogram
// to each bin of another, which minimises ⟨T, C⟩ + ε Σ T log T. With ε = 0 it is
// the cheapest plan, for up to 1024 bins.
func (g Ground) Plan(ctx context.Context, from, to Histogram, epsilon float64) (*mat.Dense, error) {
	return orZero(g.ground).Plan(live(ctx), from, to, epsilon)
}

// Sinkhorn is the regularised cost of transport between histograms:
//
//	L(z, y) = min_T ⟨T, C⟩ + ε Σ T log T
//
// over the plans T whose rows sum to z and whose columns sum to y. It can be
// negative, is not 0 at z = y, and blurs its predictions by about √ε bins on a
// grid. Each step of decoding finds a plan for every label whose weight is not 0.
func Sinkhorn(ground Ground, epsilon float64, options ...DecodeOption) Loss[Histogram, Histogram] {
	return ground.sinkhorn(epsilon, false, options)
}

// SharpSinkhorn is the cost of Sinkhorn's plan T without its entropy:
//
//	L(z, y) = ⟨T, C⟩
//
// It is nearer to Wasserstein than Sinkhorn is, and does not blur.
func SharpSinkhorn(ground Ground, epsilon float64, options ...DecodeOption) Loss[Histogram, Histogram] {
	return ground.sinkhorn(epsilon, true, options)
}

func (g Ground) sinkhorn(epsilon float64, sharp bool, options []DecodeOption) Loss[Histogram, Histogram] {
	return Loss[Histogram, Histogram]{iterative(options, func(e loss.Effort) loss.Spec {
		return loss.Sinkhorn{Ground: *orZero(g.ground), Epsilon: epsilon, Sharp: sharp, Effort: e}
	})}
}

// Wasserstein is the exact cost of transport between histograms:
//
//	L(z, y) = min_T ⟨T, C⟩
//
// On a GridGround it is the squared 2-Wasserstein distance. On a grid of one row
// the decoder is exact, for weights of either sign. Other grounds are for small
// problems: values up to 1024 bins, and decoding up to 64 bins and 128 weights
// that are not 0, which is exact if no weight is negative.
func Wasserstein(ground Ground, options ...DecodeOption) Loss[Histogram, Histogram] {
	return Loss[Histogram, Histogram]{iterative(options, func(e loss.Effort) loss.Spec {
		return loss.Wasserstein{Ground: *orZero(ground.ground), Effort: e}
	})}
}
