package kernel

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/rows"
)

// A distance that comes from two norms and a product is wrong by about ε times
// the norms. Centring keeps those small unless the rows lie in clusters that are
// far apart, as timestamps and a zero do. A remeasurer then measures again,
// directly, the distances that have lost more than four digits.
type remeasurer struct {
	gamma   float64
	norms   []float64 // of the rows
	largest float64
}

func newRemeasurer(gamma float64, norms []float64) remeasurer {
	return remeasurer{gamma, norms, floats.Max(norms)}
}

// lostDigits is the ratio of norms to a distance, or to 1/γ, beyond which it is in doubt.
const lostDigits = 1e4

// correct mends columns [lo, hi) of row i, whose input has the given norm.
func (r remeasurer) correct(b block, i, lo, hi int, norm float64, exact func(j int) float64) {
	if r.gamma*(norm+r.largest) <= lostDigits {
		return
	}
	distances := b.row(i)
	for j := lo; j < min(hi, len(distances)); j++ {
		if distances[j]*lostDigits < norm+r.norms[j] {
			distances[j] = exact(j)
		}
	}
}

// gaps returns the differences between two rows, in the columns where either is not 0.
func gaps(x, y rows.Row) []float64 {
	var columns []int
	var values []float64
	for j, v := range x.NonZeros() {
		columns, values = append(columns, j), append(values, v)
	}
	for j, v := range y.NonZeros() {
		if k, shared := slices.BinarySearch(columns, j); shared {
			values[k] -= v
		} else {
			values = append(values, -v)
		}
	}
	return values
}
