package rows

import (
	"fmt"

	"github.com/structpred/structpred/lib/internal/order"
)

// Check checks a row against the width of a row or of a part. others names
// the rows that set the width.
func Check(x []float64, width int, structured bool, others string) error {
	switch {
	case structured && (len(x) == 0 || len(x)%width != 0):
		return fmt.Errorf("got %d features, want one or more parts of %d", len(x), width)
	case !structured && len(x) != width:
		return fmt.Errorf("got %d features, but %s %d", len(x), others, width)
	}
	for j, v := range x {
		if v-v != 0 { // NaN or ±Inf, in one test
			return fmt.Errorf("feature %d is %v", j, v)
		}
	}
	return nil
}

// Range returns the rows from up to to, sharing their numbers.
func Range(x Rows, from, to int) Rows {
	if dense, ok := x.(Dense); ok {
		return dense[from:to]
	}
	indices := make([]int, to-from)
	for k := range indices {
		indices[k] = from + k
	}
	return x.Pick(indices)
}

// Parts cuts rows into parts of the given width, without copying their values. Row i
// gives the parts from starts[i] up to starts[i+1]. A width of 0 leaves the rows whole.
func Parts(x Rows, width int) (_ Rows, starts []int) {
	if width == 0 {
		return x, order.UpTo(x.Len() + 1)
	}
	if IsSparse(x) {
		return sparseParts(x, width)
	}
	var parts Dense
	starts = make([]int, 1, x.Len()+1)
	for _, row := range Expand(x) {
		for ; len(row) >= width; row = row[width:] {
			parts = append(parts, row[:width:width])
		}
		starts = append(starts, len(parts))
	}
	return parts, starts
}
