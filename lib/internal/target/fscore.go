package target

import (
	"slices"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
)

// In a prediction of size k, label j adds 2y_j/(k + |y|) to the F-score. With s
// the size of a typical label set, that is about
//
//	u_j · 2s/(k + s),  where u_j = 2y_j/(s + |y|)
//
// and exactly so if k or |y| is s. The code is u, and then whether y is empty.

func typicalSize(ys []any) int {
	var sizes []int
	for _, y := range ys {
		if size := output.SizeOf(y.([]bool)); size > 0 {
			sizes = append(sizes, size)
		}
	}
	if slices.Sort(sizes); len(sizes) == 0 {
		return 1
	}
	return sizes[len(sizes)/2]
}

func embedFScore(ys []any, m, typical int) *embedding.Embedding {
	return embedding.New(len(ys), m+1, func(code []float64, weight float64, i int) {
		y := ys[i].([]bool)
		if size := output.SizeOf(y); size > 0 {
			output.AddMembers(code, 2*weight/float64(typical+size), y)
		} else {
			code[m] += weight
		}
	})
}

// decodeFScore adds labels, best first, for as long as they raise the estimate.
// Once one does not, no later one can.
func decodeFScore(code []float64, typical int, bothEmpty float64) []bool {
	m := len(code) - 1
	z, sum, best := make([]bool, m), 0.0, 0.0
	for k, j := range order.Descending(code[:m]) {
		sum += code[j]
		worth := sum * float64(2*typical) / float64(k+1+typical)
		if k > 0 && worth <= best {
			break
		}
		z[j], best = true, worth
	}
	if code[m] > 0 && bothEmpty*code[m] >= best {
		clear(z)
	}
	return z
}
