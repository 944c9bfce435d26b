// Package order finds best orders of items: by score, and under the two
// NP-hard objectives behind pairwise disagreement and mean average precision.
package order

import (
	"cmp"
	"slices"
)

// Descending returns the indices of scores from the largest score to the
// smallest. Equal scores keep their order.
func Descending(scores []float64) []int {
	indices := UpTo(len(scores))
	sortByScore(indices, scores)
	return indices
}

func sortByScore(indices []int, scores []float64) {
	slices.SortFunc(indices, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
}

// Top returns the first k of Descending(scores), without sorting the rest.
func Top(scores []float64, k int) []int {
	if k == 0 {
		return nil
	}
	values := slices.Clone(scores)
	partition(values, k)
	least := slices.Min(values[:k])
	var indices []int
	for i, s := range scores {
		if s >= least {
			indices = append(indices, i)
		}
	}
	sortByScore(indices, scores)
	return indices[:k]
}

// SumTop returns the sum of the k largest values, which it reorders.
func SumTop(values []float64, k int) float64 {
	partition(values, k)
	sum := 0.0
	for _, v := range values[:k] {
		sum += v
	}
	return sum
}

// partition moves the k largest values to the front, by Hoare's selection.
func partition(values []float64, k int) {
	for low, high := 0, len(values)-1; low < high && low < k && k <= high; {
		a, b, c := values[low], values[(low+high)/2], values[high]
		pivot := max(min(a, b), min(max(a, b), c))
		i, j := low, high
		for i <= j {
			for values[i] > pivot {
				i++
			}
			for values[j] < pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if k <= j {
			high = j
		} else {
			low = i
		}
	}
}
