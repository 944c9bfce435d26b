package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/manifold"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/random"
)

// A Manifold is a curved space of vectors.
type Manifold struct {
	points   Space
	Geometry manifold.Manifold

	Radius    float64 // of a sphere, whose points are stored as unit vectors; otherwise 0
	Unbounded bool    // distances have no bound, so weights must have a positive sum
	own       *ownGeometry
}

// String describes the manifold.
func (m Manifold) String() string { return m.points.Name }

// Space returns the manifold's points.
func (m Manifold) Space() Space {
	s := m.points
	s.Type = Vector
	if m.Geometry == nil {
		s.Err = cmp.Or(s.Err, errors.New("the manifold is empty: make one with a function such as Sphere"))
	}
	s.Minimize = func(ctx context.Context, f func(any) float64, labels []any) (any, error) {
		if m.IsCircle() {
			angle, err := scanReals(ctx, func(angle float64) float64 { return f(OnCircle(angle)) }, -math.Pi, math.Pi, nil)
			return OnCircle(angle), err
		}
		starts := FewRows(As[[]float64](slices.DeleteFunc(slices.Clone(labels), func(y any) bool { return s.Member(y) != nil })))
		if m.Radius > 0 {
			starts = append(starts, manifold.SpherePoints(s.Shape.Size, max(64, 2*s.Shape.Size))...)
		}
		if len(starts) == 0 {
			return nil, errNoStart
		}
		return minimize.Outcome(ctx, m.Geometry.Search(ctx, func(z []float64) float64 { return f(z) }, starts, minimize.Defaults()))
	}
	return s
}

// IsCircle reports whether a point is given by one angle.
func (m Manifold) IsCircle() bool { return m.Radius > 0 && m.points.Shape.Size == 2 }

// CallsUser reports whether the geometry is a user's own.
func (m Manifold) CallsUser() bool { return m.own != nil }

// CheckLabels tests a user's own geometry on the labels.
func (m Manifold) CheckLabels(ys [][]float64) error {
	if m.own == nil {
		return nil
	}
	if err := m.own.undoes(ys); err != nil {
		return fmt.Errorf("%v: %w", m, err)
	}
	return nil
}

// OnCircle returns the point (cos θ, sin θ) of the Circle, for an angle in radians.
func OnCircle(angle float64) []float64 { return []float64{math.Cos(angle), math.Sin(angle)} }

// Orientations is the manifold of lines through the origin, such as the ridges
// of a fingerprint, where θ and θ + π are the same. Its distance is the angle
// between two lines.
func Orientations() Manifold {
	m := Sphere(2)
	m.points.Spec = sized("orientations")
	m.points.Name, m.points.Shape.Kind, m.Radius = "orientations", "orientation", 0.5
	m.points.Format = func(v any, _ []string) string { return degrees(AngleOf(v.([]float64)) / 2) }
	return m
}

// AngleOf undoes OnCircle.
func AngleOf(v []float64) float64 { return math.Atan2(v[1], v[0]) }

func degrees(angle float64) string { return fmt.Sprintf("%.1f°", angle*180/math.Pi) }

// Sphere is the manifold of unit vectors of the given size, so that Sphere(3) is
// the globe. Their lengths must be 1 within 1e-6.
func Sphere(size int) Manifold {
	s := vectorSpace(fmt.Sprintf("unit vectors of size %d", size), size)
	s.Spec, s.Shape.Kind = sized("sphere", size), "sphere"
	s.Random = func(rng *rand.Rand) any { return manifold.Unit(random.Normal(rng, size)) }
	s.Member = func(value any) error {
		v := value.([]float64)
		if err := CheckCoordinates(v, size, false); err != nil {
			return err
		}
		if length := floats.Norm(v, 2); math.Abs(length-1) > Tolerance {
			return fmt.Errorf("the point has length %.8g, want 1: OnSphere scales it", length)
		}
		return nil
	}
	switch {
	case size < 2:
		s.Err = fmt.Errorf("a sphere's points have 2 or more coordinates, not %d", size)
	case size == 2:
		s.Name, s.Shape.Kind = "points of the circle", "circle"
		s.Format = func(v any, _ []string) string { return degrees(AngleOf(v.([]float64))) }
	}
	return Manifold{points: s, Geometry: manifold.Sphere, Radius: 1}
}

// OnSphere returns the unit vector in the direction of the given coordinates.
func OnSphere(coordinates []float64) ([]float64, error) {
	if err := CheckCoordinates(coordinates, len(coordinates), false); err != nil {
		return nil, err
	}
	if floats.Norm(coordinates, 2) == 0 {
		return nil, errors.New("the zero vector has no direction")
	}
	return UnitCopy(coordinates), nil
}

// UnitCopy returns a copy of v, scaled to length 1.
func UnitCopy(v []float64) []float64 { return manifold.Unit(slices.Clone(v)) }

// PositiveDefinite is the manifold of symmetric positive definite n×n matrices,
// stored row by row, with the affine-invariant distance.
func PositiveDefinite(n int) Manifold {
	const limit = 1024
	s := vectorSpace(fmt.Sprintf("positive definite %d×%d matrices", n, n), n*n)
	s.Spec, s.Shape.Kind, s.Shape.Columns = sized("positive definite", n), "matrix", n
	if n < 1 || n > limit {
		s.Err = fmt.Errorf("the matrices have %d rows, want 1 to %d", n, limit)
	}
	s.Member = func(v any) error { return checkPositiveDefinite(v.([]float64), n) }
	s.Random = func(rng *rand.Rand) any {
		a := make([]float64, n*n)
		for range n + 2 {
			v := random.Normal(rng, n)
			for k := range a {
				a[k] += v[k/n] * v[k%n]
			}
		}
		return a
	}
	return Manifold{points: s, Geometry: manifold.PositiveDefinite, Unbounded: true}
}

func checkPositiveDefinite(a []float64, n int) error {
	if err := CheckCoordinates(a, n*n, false); err != nil {
		return err
	}
	for i := range n {
		for j := range i {
			if math.Abs(a[i*n+j]-a[j*n+i]) > Tolerance*math.Sqrt(math.Abs(a[i*n+i]*a[j*n+j])) {
				return fmt.Errorf("the matrix is not symmetric: it has %v at (%d, %d) and %v at (%d, %d)", a[i*n+j], i, j, a[j*n+i], j, i)
			}
		}
	}
	if !manifold.IsPositiveDefinite(n, a) {
		return errors.New("the matrix is not positive definite")
	}
	return nil
}
