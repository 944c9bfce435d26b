package measures

import (
	"cmp"
	"math"
	"slices"
)

// tiers groups the items by score, highest first.
func tiers(scores []float64) (tiers [][]int) {
	order := make([]int, len(scores))
	for j := range order {
		order[j] = j
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	for from, to := 0, 1; from < len(order); to++ {
		if to == len(order) || scores[order[to]] != scores[order[from]] {
			tiers, from = append(tiers, order[from:to]), to
		}
	}
	return tiers
}

// NDCG is Σ gain/log₂(1 + position) over the first k positions by score, as a
// share of the most that it can be, or 0 if there is no gain. It averages over
// the orders of tied items.
func NDCG(scores, gains []float64, k int) float64 {
	if most := dcg(gains, gains, k); most > 0 {
		return dcg(scores, gains, k) / most
	}
	return 0
}

func dcg(scores, gains []float64, k int) (sum float64) {
	position := 0
	for _, tier := range tiers(scores) {
		var gain, discount float64
		for _, j := range tier {
			gain += gains[j]
			if position++; position <= k {
				discount += 1 / math.Log2(float64(1+position))
			}
		}
		sum += gain * discount / float64(len(tier))
	}
	return sum
}

// AveragePrecision is the mean, over the items with a gain, of the precision
// among those that score at least as high, or 0 if there is no gain. Its mean
// over rows is MAP.
func AveragePrecision(scores, gains []float64) float64 {
	sum, found, seen := 0.0, 0, 0
	for _, tier := range tiers(scores) {
		relevant := 0
		for _, j := range tier {
			relevant += count(gains[j] > 0)
		}
		found, seen = found+relevant, seen+len(tier)
		sum += float64(relevant) * ratio(found, seen)
	}
	return sum / float64(max(found, 1))
}
