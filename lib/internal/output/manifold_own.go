package output

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/manifold"
)

// ManifoldFunc is the manifold with a user's exponential and logarithmic maps.
func ManifoldFunc(name string, size int, exp, log func(z, v []float64) []float64) Manifold {
	s := vectorSpace(name, size)
	if exp == nil || log == nil {
		s.Err = errors.New("exp and log must not be nil")
	}
	own := &ownGeometry{exp: exp, log: log, norm: func(_, v []float64) float64 { return floats.Norm(v, 2) }}
	return Manifold{points: s, Geometry: own.at, own: own}
}

// WithNorm returns a manifold from ManifoldFunc in which the tangent vector v at z
// has length norm(z, v).
func (m Manifold) WithNorm(norm func(z, v []float64) float64) Manifold {
	if m.own == nil || norm == nil {
		m.points.Err = errors.New("WithNorm needs a function, and a manifold from ManifoldFunc")
		return m
	}
	m.own = &ownGeometry{exp: m.own.exp, log: m.own.log, norm: norm}
	m.Geometry = m.own.at
	return m
}

type ownGeometry struct {
	exp, log func(z, v []float64) []float64
	norm     func(z, v []float64) float64
}

func (g *ownGeometry) at(z []float64) manifold.Tangent {
	sized := func(v []float64) []float64 {
		if len(v) != len(z) {
			return slices.Repeat([]float64{math.NaN()}, len(z))
		}
		return slices.Clone(v)
	}
	return manifold.Tangent{
		Exp:  func(v []float64) []float64 { return sized(g.exp(z, v)) },
		Log:  func(y []float64) []float64 { return sized(g.log(z, y)) },
		Norm: func(v []float64) float64 { return g.norm(z, v) },
	}
}

// undoes tests that exp undoes log between neighbouring labels, which fails for
// a label that is off the manifold as well as for a mistake in either function.
func (g *ownGeometry) undoes(ys [][]float64) error {
	for i, y := range ys {
		from := (i + len(ys) - 1) % len(ys)
		z := ys[from]
		v := g.log(z, y)
		if err := CheckCoordinates(v, len(z), false); err != nil {
			return fmt.Errorf("log from row %d to row %d: %w", from, i, err)
		}
		end := g.exp(z, v)
		if err := CheckCoordinates(end, len(z), false); err != nil {
			return fmt.Errorf("exp from row %d to row %d: %w", from, i, err)
		}
		// Two vectors may stand for one point, as angles a turn apart do.
		allowed := 10 * Tolerance * (1 + g.norm(z, v))
		if !(floats.Distance(end, y, 2) <= allowed || g.norm(end, g.log(end, y)) <= allowed) {
			return fmt.Errorf("exp(z, log(z, y)) is %s, want y = %s, with z from row %d and y from row %d: "+
				"either a row is off the manifold, or exp does not undo log", formatCoordinates(end), formatCoordinates(y), from, i)
		}
	}
	return nil
}
