package sp

import (
	"context"
	"errors"

	"github.com/structpred/structpred/lib/internal/loss"
)

// A RealOption changes a loss on the reals. Within is the only one.
type RealOption interface{ interval() (lo, hi float64) }

type within [2]float64

func (w within) interval() (lo, hi float64) { return w[0], w[1] }

// Within makes a loss on the reals predict from lo to hi, in place of the span
// of the training labels. Labels may lie outside.
func Within(lo, hi float64) RealOption { return within{lo, hi} }

// onReals returns the loss that define makes from the options' span.
func onReals(options []RealOption, define func(loss.Span) loss.Spec) Loss[float64, float64] {
	var span loss.Span
	for _, option := range options {
		if option == nil {
			return Loss[float64, float64]{loss.New(define(span)).WithFault(errors.New("an option is nil"))}
		}
		lo, hi := option.interval()
		span.Within = &[2]float64{lo, hi}
	}
	return Loss[float64, float64]{loss.New(define(span))}
}

func scalarLoss(family string, parameter float64, options []RealOption) Loss[float64, float64] {
	return onReals(options, func(span loss.Span) loss.Spec { return loss.Scalar{Family: family, Parameter: parameter, Span: span} })
}

// Squared is the squared error:
//
//	L(z, y) = (z − y)²
//
// Like every loss on the reals, it is decoded to the global minimum on an
// interval: the span of the training labels, or that of Within. When Σ α_i > 0
// that is Σ α_i y_i / Σ α_i, clipped to the interval. Plain ridge regression
// leaves out the division.
func Squared(options ...RealOption) Loss[float64, float64] {
	return onReals(options, func(span loss.Span) loss.Spec { return loss.Squared{Span: span} })
}

// Absolute is the absolute error, whose best prediction is the median:
//
//	L(z, y) = |z − y|
func Absolute(options ...RealOption) Loss[float64, float64] {
	return scalarLoss("absolute", 0, options)
}

// EpsilonInsensitive is the loss of support vector regression:
//
//	L(z, y) = max(|z − y| − ε, 0)
func EpsilonInsensitive(epsilon float64, options ...RealOption) Loss[float64, float64] {
	return scalarLoss("ε-insensitive", epsilon, options)
}

// Pinball is the loss whose best prediction is the quantile τ:
//
//	L(z, y) = max(τ(y − z), (1 − τ)(z − y))
func Pinball(tau float64, options ...RealOption) Loss[float64, float64] {
	return scalarLoss("pinball", tau, options)
}

// Hinge is the loss of a real score z on a label y, usually ±1:
//
//	L(z, y) = max(1 − zy, 0)
func Hinge(options ...RealOption) Loss[float64, float64] { return scalarLoss("hinge", 0, options) }

// Logistic is the loss whose best score z, for labels of ±1, is their log odds:
//
//	L(z, y) = log(1 + exp(−zy))
//
// Unless Within says otherwise it predicts up to 20/max|y| on either side of 0,
// or as far as the labels if they go further.
func Logistic(options ...RealOption) Loss[float64, float64] {
	return scalarLoss("logistic", 0, options)
}

// Huber is quadratic in r = z − y up to the scale c, and linear beyond:
//
//	L(z, y) = r²/2 if |r| ≤ c, and c(|r| − c/2) otherwise
func Huber(scale float64, options ...RealOption) Loss[float64, float64] {
	return scalarLoss("Huber", scale, options)
}

// Cauchy is a robust loss on r = z − y, which grows only as a logarithm beyond
// the scale c:
//
//	L(z, y) = (c²/2) log(1 + r²/c²)
func Cauchy(scale float64, options ...RealOption) Loss[float64, float64] {
	return scalarLoss("Cauchy", scale, options)
}

// GemanMcClure is a robust loss on r = z − y, which levels off beyond the scale c:
//
//	L(z, y) = (r²/2) / (1 + r²/c²)
func GemanMcClure(scale float64, options ...RealOption) Loss[float64, float64] {
	return scalarLoss("Geman-McClure", scale, options)
}

// Fair is a smooth, convex loss on r = z − y, close to linear beyond the scale c:
//
//	L(z, y) = c²(|r|/c − log(1 + |r|/c))
func Fair(scale float64, options ...RealOption) Loss[float64, float64] {
	return scalarLoss("Fair", scale, options)
}

// L2L1 passes smoothly from r²/2 to a multiple of |r| at the scale c, with r = z − y:
//
//	L(z, y) = 2c²(√(1 + r²/(2c²)) − 1)
func L2L1(scale float64, options ...RealOption) Loss[float64, float64] {
	return scalarLoss("L2-L1", scale, options)
}

// SquaredEuclidean is the squared distance between vectors of the given size:
//
//	L(z, y) = ‖z − y‖²
//
// Each coordinate is decoded as by Squared.
func SquaredEuclidean(size int) Loss[Vector, Vector] {
	return Loss[Vector, Vector]{loss.New(loss.SquaredEuclidean{Size: size})}
}

// FisherEmbedding fits a mixture of Gaussians with diagonal covariances to the
// given outputs, which should be the training labels, and returns the loss
//
//	L(z, y) = ‖c(z) − c(y)‖²
//
// where c is the Fisher score: the gradient of the log density in the mixture's
// shares and means. Outputs in different clusters are then far apart, whatever
// their coordinates. The decoder refines the closed-form pre-image of each
// component. The seed fixes the mixture's start.
func FisherEmbedding(ctx context.Context, outputs []Vector, components int, seed uint64) (Loss[Vector, Vector], error) {
	l, err := loss.FitFisher(live(ctx), plainList(outputs), components, seed)
	return Loss[Vector, Vector]{l}, err
}

// Multitask predicts one real for each of several tasks, all at once, so that
// together they lie in a constraint set C:
//
//	L(z, y) = Σ_t loss(z_t, y_t),  over the tasks t where y_t is not NaN
//	f(x) = argmin_{z in C} Σ_t Σ_i α_it(x) loss(z_t, y_it)
//
// QS fits each task's weights to that task's own rows. Its model has a weight for
// each observed value, row by row. C comes from Parametric, Projection or a
// Manifold's Space. With Vectors the tasks are independent, and OverCandidates
// makes C finite.
func Multitask(loss Loss[float64, float64], constraint Space[Vector]) Loss[Vector, Vector] {
	return Loss[Vector, Vector]{orZero(loss.loss).OnEachTask(*orZero(constraint.space))}
}
