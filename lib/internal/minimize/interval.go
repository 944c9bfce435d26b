// Package minimize holds the optimisers behind smooth fits and the decoders of
// continuous outputs: global ones on an interval, and local ones in several
// dimensions. All of them call their objective on the caller's goroutine.
package minimize

import (
	"cmp"
	"math"
	"slices"
)

// A Knot is a point at which a piecewise quadratic changes its slope and its
// second derivative by the given amounts.
type Knot struct{ At, Slope, Curvature float64 }

// Piecewise returns the leftmost global minimiser on [lo, hi] of a continuous
// piecewise quadratic. The function has the given slope and curvature just
// right of lo; knots lists its changes within (lo, hi), in increasing order.
func Piecewise(lo, hi, slope, curvature float64, knots []Knot) float64 {
	// Heights are measured from the best point so far, so that a far outlier
	// costs no precision near the minimum.
	best, at, height := lo, lo, 0.0
	move := func(to float64) {
		step := to - at
		height += step * (slope + curvature*step/2)
		slope += curvature * step
		if at = to; height < 0 {
			best, height = at, 0
		}
	}
	cross := func(to float64) {
		if slope < 0 && curvature > 0 && at-slope/curvature < to {
			move(at - slope/curvature)
		}
		move(to)
	}
	turned := math.Abs(curvature)
	for _, k := range knots {
		cross(k.At)
		slope += k.Slope
		curvature += k.Curvature
		// What rounding leaves of curvatures that cancel would grow with the
		// square of the next gap.
		if turned += math.Abs(k.Curvature); math.Abs(curvature) <= 1e-14*turned {
			curvature, turned = 0, 0
		}
	}
	cross(hi)
	return best
}

// A Smooth function has two derivatives, and a known bound on the second.
type Smooth interface {
	// Value also returns the size of the terms that were summed, which sets
	// the accuracy that can be asked for.
	Value(z float64) (value, size float64)
	Derivatives(z float64) (slope, curvature float64)
	LeastCurvature(lo, hi float64) float64
}

// maxBranches is far beyond the hundred or so that a typical sum needs.
const maxBranches = 200_000

// Global returns the global minimiser of f on [lo, hi], by branch and bound,
// and whether it proved that no value is lower by more than 1e-12 of f's size.
func Global(f Smooth, lo, hi float64) (z float64, proved bool) {
	type branch struct{ lo, hi, bound float64 }
	var open []branch
	least := math.Inf(1)
	try := func(at float64) (value, size float64) {
		if value, size = f.Value(at); value < least {
			z, least = at, value
		}
		return value, size
	}
	visit := func(lo, hi float64) {
		mid, radius := lo/2+hi/2, hi/2-lo/2
		value, size := try(mid)
		slope, _ := f.Derivatives(mid)
		curvature := f.LeastCurvature(lo, hi)
		step := radius
		if curvature > 0 {
			step = min(step, math.Abs(slope)/curvature)
		}
		bound := value + step*(curvature*step/2-math.Abs(slope)) + 1e-12*size
		switch {
		case bound >= least || mid <= lo || mid >= hi:
		case curvature > 0:
			try(convexMinimum(f, lo, hi))
		default:
			open = append(open, branch{lo, hi, bound})
		}
	}
	try(lo)
	try(hi)
	visit(lo, hi)
	next := 0
	for ; next < len(open) && next < maxBranches; next++ {
		if b := open[next]; !(b.bound >= least) {
			mid := b.lo/2 + b.hi/2
			visit(b.lo, mid)
			visit(mid, b.hi)
		}
	}
	return polish(f, z, lo, hi), next == len(open) && !math.IsInf(least, 0)
}

// convexMinimum is Newton's method, kept inside a shrinking bracket.
func convexMinimum(f Smooth, lo, hi float64) float64 {
	if slope, _ := f.Derivatives(lo); slope >= 0 {
		return lo
	}
	if slope, _ := f.Derivatives(hi); slope <= 0 {
		return hi
	}
	z, accuracy := lo/2+hi/2, 1e-13*(hi-lo)
	for range 100 {
		slope, curvature := f.Derivatives(z)
		if slope > 0 {
			hi = z
		} else {
			lo = z
		}
		next := z - slope/curvature
		if math.Abs(next-z) <= accuracy {
			break
		}
		if z = next; !(z > lo && z < hi) {
			z = lo/2 + hi/2
		}
	}
	return z
}

// polish refines z by its slope, which locates a minimum more finely than
// values can.
func polish(f Smooth, z, lo, hi float64) float64 {
	least, size := f.Value(z)
	for range 4 {
		slope, curvature := f.Derivatives(z)
		next := min(max(z-slope/curvature, lo), hi)
		if !(curvature > 0) || next == z {
			break
		}
		if value, _ := f.Value(next); !(value <= least+1e-14*size) {
			break
		}
		z = next
	}
	return z
}

// Scan minimises a function of which nothing is known. It tries a grid on
// [lo, hi] and the given points, then refines the lowest dips.
func Scan(f func(float64) float64, lo, hi float64, points []float64) float64 {
	const cells, refined = 256, 8
	grid := []float64{lo, hi}
	for i := 1; i < cells; i++ {
		t := float64(i) / cells
		grid = append(grid, min(max(lo*(1-t)+hi*t, lo), hi))
	}
	for i := 0; i < len(points); i += 1 + len(points)/cells {
		grid = append(grid, min(max(points[i], lo), hi))
	}
	slices.Sort(grid)
	grid = slices.Compact(grid)
	values := make([]float64, len(grid))
	for i, z := range grid {
		values[i] = orInf(f(z))
	}
	last := len(grid) - 1
	var dips []int
	for i, v := range values {
		if v <= values[max(i-1, 0)] && v <= values[min(i+1, last)] {
			dips = append(dips, i)
		}
	}
	slices.SortStableFunc(dips, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	best, least := grid[dips[0]], values[dips[0]]
	for _, i := range dips[:min(len(dips), refined)] {
		if z, v := golden(f, grid[max(i-1, 0)], grid[i], grid[min(i+1, last)], values[i]); v < least {
			best, least = z, v
		}
	}
	return best
}

// golden narrows a bracket around z, whose value is the lowest known.
func golden(f func(float64) float64, lo, z, hi, value float64) (float64, float64) {
	for range 45 {
		far, near := &hi, &lo
		if z-lo > hi-z {
			far, near = near, far
		}
		next := z + (2-math.Phi)*(*far-z)
		if v := f(next); v < value {
			*near, z, value = z, next, v
		} else {
			*far = next
		}
	}
	return z, value
}

// orInf ranks an undefined value last.
func orInf(v float64) float64 {
	if math.IsNaN(v) {
		return math.Inf(1)
	}
	return v
}
