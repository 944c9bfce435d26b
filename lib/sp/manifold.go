package sp

import (
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/output"
)

// A Manifold is a curved space of Vectors. Its methods give losses on it.
type Manifold struct{ manifold output.Manifold }

// String describes the manifold.
func (m Manifold) String() string { return m.manifold.String() }

// Space returns the manifold's points, for a loss of your own or as a
// constraint for Multitask.
func (m Manifold) Space() Space[Vector] { return Space[Vector]{new(m.manifold.Space())} }

// Circle is the manifold of directions in the plane. OnCircle makes its points.
func Circle() Manifold { return Sphere(2) }

// Orientations is the manifold of lines through the origin, such as the ridges
// of a fingerprint, where θ and θ + π are the same. Its distance is the angle
// between two lines. Orientation makes its points.
func Orientations() Manifold { return Manifold{output.Orientations()} }

// Sphere is the manifold of unit vectors of the given size, so that Sphere(3) is
// the globe. Their lengths must be 1 within 1e-6; OnSphere makes them so.
func Sphere(size int) Manifold { return Manifold{output.Sphere(size)} }

// PositiveDefinite is the manifold of symmetric positive definite n×n matrices,
// stored row by row, with the affine-invariant distance
//
//	d(Z, Y) = ‖log(Z^(−1/2) Y Z^(−1/2))‖
//
// It has no edge, so weights whose sum is not positive may have no minimum. The
// decoder then returns the best label, with ErrNotConverged.
func PositiveDefinite(n int) Manifold { return Manifold{output.PositiveDefinite(n)} }

// ManifoldFunc is a manifold of your own, whose points and tangent vectors have
// the given size. exp(z, v) is the end of the geodesic that leaves z with
// velocity v, and log(z, y) is the velocity of a shortest geodesic from z to y.
// A velocity's length is Euclidean unless WithNorm says otherwise. The functions
// must not change their arguments, and are called from one goroutine at a time.
func ManifoldFunc(name string, size int, exp, log func(z, v Vector) Vector) Manifold {
	onPlain := func(f func(z, v Vector) Vector) func(z, v []float64) []float64 {
		if f == nil {
			return nil
		}
		return func(z, v []float64) []float64 { return f(z, v) }
	}
	return Manifold{output.ManifoldFunc(name, size, onPlain(exp), onPlain(log))}
}

// WithNorm returns a manifold from ManifoldFunc in which the tangent vector v at z
// has length norm(z, v).
func (m Manifold) WithNorm(norm func(z, v Vector) float64) Manifold {
	if norm == nil {
		return Manifold{m.manifold.WithNorm(nil)}
	}
	return Manifold{m.manifold.WithNorm(func(z, v []float64) float64 { return norm(z, v) })}
}

// Geodesic is the squared length of the shortest path on the manifold:
//
//	L(z, y) = d(z, y)²
//
// It is decoded by Riemannian gradient descent, with the gradient
// −2 Σ α_i Log_z(y_i). On the circle the decoder is exact instead.
func (m Manifold) Geodesic(options ...DecodeOption) Loss[Vector, Vector] {
	return Loss[Vector, Vector]{iterative(options, func(e loss.Effort) loss.Spec { return loss.Geodesic{Manifold: m.manifold, Effort: e} })}
}

// Chordal is the squared straight distance between points of a circle or sphere:
//
//	L(z, y) = ‖z − y‖²
//
// It decodes to Σ α_i y_i scaled to length 1. With Ridge weights, that is ridge
// regression followed by projection.
func (m Manifold) Chordal() Loss[Vector, Vector] {
	return Loss[Vector, Vector]{loss.New(loss.Chordal{Manifold: m.manifold})}
}

// Diffusion is the squared diffusion distance on a circle or sphere:
//
//	L(z, y) = h_t(z, z) + h_t(y, y) − 2 h_t(z, y)
//
// h_t is the heat kernel of the unit sphere at a time t from 0.001 to 10. Points
// much more than √t apart are all about as far, which makes the loss robust. On
// the circle the decoder is exact.
func (m Manifold) Diffusion(t float64, options ...DecodeOption) Loss[Vector, Vector] {
	return Loss[Vector, Vector]{iterative(options, func(e loss.Effort) loss.Spec { return loss.Diffusion{Manifold: m.manifold, Time: t, Effort: e} })}
}
