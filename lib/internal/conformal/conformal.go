// Package conformal turns any measure of how strange an output is for an input
// into sets that hold the truth with a chosen probability.
//
// If a new row is exchangeable with n held-out ones, its strangeness is equally
// likely to have any rank among the n+1. So it is at most the ⌈(n+1)·level⌉th
// least of theirs with a probability of at least level, and without ties of less
// than level + 1/(n+1). With the loss of the prediction as the measure, that
// threshold is a radius.
package conformal

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// CheckLevel refuses a level that is no probability, or that n rows cannot guarantee.
func CheckLevel(level float64, n int) error {
	if !(level > 0 && level < 1) {
		return fmt.Errorf("the coverage is %v, want a number between 0 and 1, such as 0.9", level)
	}
	if rank(level, n) > n {
		return fmt.Errorf("a coverage of %v needs at least %.0f held-out rows, and there are %d", level, math.Ceil((level-1e-12)/(1-level)), n)
	}
	return nil
}

// rank allows for a product, such as 100·0.07, that rounds to just above a whole number.
func rank(level float64, n int) int { return max(int(math.Ceil(float64(n+1)*(level-1e-13))), 1) }

// Threshold returns the most strangeness that a set admits, given that of the
// truth on each held-out row. The level must have passed CheckLevel.
func Threshold(held []float64, level float64) float64 {
	return slices.Sorted(slices.Values(held))[rank(level, len(held))-1]
}

// Class is the strangeness −log p of a class, given each one's log p. The
// prediction is never strange, so that no set is empty.
func Class(logP []float64, predicted, class int) float64 {
	if class == predicted {
		return math.Inf(-1)
	}
	return -logP[class]
}

// Classes lists the classes within the threshold: the prediction, then the others, likeliest first.
func Classes(logP []float64, predicted int, threshold float64) []int {
	var classes []int
	for class := range logP {
		if Class(logP, predicted, class) <= threshold {
			classes = append(classes, class)
		}
	}
	slices.SortStableFunc(classes, func(a, b int) int { return cmp.Compare(Class(logP, predicted, a), Class(logP, predicted, b)) })
	return classes
}

// Set is the strangeness −log p of a set of labels that are taken as
// independent, given each one's log odds. The prediction is never strange.
func Set(odds []float64, predicted, set []bool) float64 {
	if slices.Equal(set, predicted) {
		return math.Inf(-1)
	}
	strangeness, order := likeliest(odds)
	for _, j := range order {
		if set[j] != (odds[j] > 0) {
			strangeness += math.Abs(odds[j])
		}
	}
	return strangeness
}

// likeliest returns −log p of the likeliest set, and the labels by what it adds to
// change them, least first. Set and Sets both sum in that order, to round alike.
func likeliest(odds []float64) (strangeness float64, order []int) {
	for j, v := range odds {
		strangeness, order = strangeness+math.Log1p(math.Exp(-math.Abs(v))), append(order, j)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(odds[a]), math.Abs(odds[b])) })
	return strangeness, order
}

// Sets lists the sets of labels within the threshold: the prediction, then the
// others, likeliest first. It gives up if there are more than limit. Its time
// grows with their number, and not with the number of all sets.
func Sets(odds []float64, predicted []bool, threshold float64, limit int) (sets [][]bool, ok bool) {
	type entry struct {
		set         []bool
		strangeness float64
	}
	found, set := []entry{{slices.Clone(predicted), math.Inf(-1)}}, make([]bool, len(odds))
	for j, v := range odds {
		set[j] = v > 0
	}
	// visit takes set, and those that also differ from the likeliest in some of the rest.
	var visit func(strangeness float64, rest []int) bool
	visit = func(strangeness float64, rest []int) bool {
		if strangeness > threshold || len(found) > limit {
			return false
		}
		if !slices.Equal(set, predicted) {
			found = append(found, entry{slices.Clone(set), strangeness})
		}
		for k, more := 0, true; k < len(rest) && more; k++ {
			j := rest[k]
			set[j] = !set[j]
			more = visit(strangeness+math.Abs(odds[j]), rest[k+1:])
			set[j] = !set[j]
		}
		return true
	}
	if visit(likeliest(odds)); len(found) > limit {
		return nil, false
	}
	slices.SortStableFunc(found, func(a, b entry) int { return cmp.Compare(a.strangeness, b.strangeness) })
	for _, e := range found {
		sets = append(sets, e.set)
	}
	return sets, true
}
