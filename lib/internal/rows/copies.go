package rows

import (
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/order"
)

// hash returns a number that is the same for equal rows.
func (r Row) hash() uint64 {
	const odd = 0x9e3779b97f4a7c15
	var h uint64
	for k, v := range r.NonZeros() {
		h = (h + uint64(k) + 1) * odd
		h = (h ^ h>>32 ^ math.Float64bits(v)) * odd
		h ^= h >> 32
	}
	return h
}

// Copies groups the places of equal rows, in order of first appearance. Whatever
// holds out a row should hold out its copies too.
//
// Inputs that can take only a few values repeat by nature, and new rows will repeat
// them too. So if no column has more than 16 values, and the rows come four times
// each on average, every row stands alone; as it does if all are equal.
func Copies(x Rows) (groups [][]int) {
	const fewValues, manyRepeats = 16, 4
	places := order.UpTo(x.Len())
	seen := make(map[uint64]int, x.Len())
	for i := range places {
		row := x.At(i)
		hash := row.hash()
		if g, ok := seen[hash]; ok && row.equals(x.At(groups[g][0])) {
			groups[g] = append(groups[g], i)
		} else {
			seen[hash], groups = len(groups), append(groups, places[i:i+1:i+1])
		}
	}
	if len(groups) == 1 || x.Len() >= manyRepeats*len(groups) && mostValues(x, groups) <= fewValues {
		return slices.Collect(slices.Chunk(places, 1))
	}
	return groups
}

func (r Row) equals(other Row) bool {
	return slices.Equal(r.Value, other.Value) && slices.Equal(r.Index, other.Index)
}

// mostValues counts the different values, other than 0, of the column that has most.
func mostValues(x Rows, groups [][]int) (most int) {
	type cell struct {
		column int
		value  float64
	}
	seen, counts := map[cell]bool{}, map[int]int{}
	for _, group := range groups {
		for k, v := range x.At(group[0]).NonZeros() {
			if !seen[cell{k, v}] {
				seen[cell{k, v}] = true
				counts[k]++
				most = max(most, counts[k])
			}
		}
	}
	return most
}
