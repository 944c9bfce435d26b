package transport

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
)

const (
	// listAfter is the number of round trips that cost about as much as listing the elements.
	listAfter = 4

	// A list is faster than the whole rows if it holds one element in so many, at most.
	listedOneIn = 8
)

// leastElement is just above what a kernel holds wherever the exponent is at its floor.
var leastElement = 1.001 * math.Exp(leastExponent)

// A share is one thread's rows of a kernel. When ε is small, nearly all their elements are
// at the floor. They are then taken as leastElement everywhere, plus a list of the larger ones.
type share struct {
	s     linalg.Matrix
	trips int // since s was last set

	listed  bool
	ends    []int // of each row in the list
	columns []int32
	values  []float64
}

// forget must be called when s changes.
func (h *share) forget() { h.trips, h.listed = 0, false }

// roundTrip is the kernel's, on these rows and their masses a.
func (h *share) roundTrip(dst, v, a []float64, divide bool) {
	if h.trips++; h.trips == listAfter+1 {
		h.listed = h.list()
	}
	if !h.listed {
		linalg.RoundTrip(dst, h.s, v, func(first int, products []float64) { weigh(products, a[first:], divide) })
		return
	}
	clear(dst)
	background, total, start := leastElement*floats.Sum(v), 0.0, 0
	for i, end := range h.ends {
		columns, values, product := h.columns[start:end], h.values[start:end], background
		for k, j := range columns {
			product += values[k] * v[j]
		}
		w := [1]float64{product}
		weigh(w[:], a[i:], divide)
		for k, j := range columns {
			dst[j] += w[0] * values[k]
		}
		total, start = total+w[0], end
	}
	floats.AddConst(leastElement*total, dst)
}

// list gathers the elements above the floor, and reports whether they are few enough.
func (h *share) list() bool {
	h.ends, h.columns, h.values = h.ends[:0], h.columns[:0], h.values[:0]
	for i := range h.s.Rows {
		for j, value := range h.s.Row(i) {
			if !(value <= leastElement) {
				h.columns, h.values = append(h.columns, int32(j)), append(h.values, value)
			}
		}
		allowance := min(h.s.Rows, 16+2*i) // in rows, so that a dense kernel is given up after a few
		if h.ends = append(h.ends, len(h.values)); listedOneIn*len(h.values) > allowance*h.s.Cols {
			return false
		}
	}
	return true
}
