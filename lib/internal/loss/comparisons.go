package loss

import (
	"cmp"
	"context"
	"fmt"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/output"
)

func init() { register("pairwise comparisons", Comparisons{}) }

// Comparisons is Σ_jl max(y_j − y_l, 0) 1(σ(j) > σ(l)), over the items that y
// rates. Each pair of items is a task.
type Comparisons struct{ Items int }

func (c Comparisons) Define() (Info, Rule) {
	return Info{
		Name: "pairwise comparisons", Formula: "Σ_jl max(y_j − y_l, 0) 1(σ(j) > σ(l)), over the rated items",
		Predictions: output.Rankings(c.Items), Labels: output.Ratings(c.Items),
		Fault: cmp.Or(checkPairs(c.Items), checkPairedItems(c.Items)), Decoding: Decoding{Approximate: hardBeyond(c.Items)},
	}, c
}

func (Comparisons) Of(z, y any) (sum float64) {
	ranking, ratings := z.([]int), y.([]float64)
	for p, item := range ranking {
		for _, earlier := range ranking[:p] {
			if ratings[item] > ratings[earlier] { // false for NaN
				sum += ratings[item] - ratings[earlier]
			}
		}
	}
	return sum
}

func (c Comparisons) Bind(_ context.Context, labels []any) (Decoder, error) {
	ys, rated := output.As[[]float64](labels), make([][]int, len(labels))
	for i, y := range ys {
		rated[i] = output.Observed(y)
	}
	return pairDecoder(c.Items, embedding.New(len(ys), int(pairsOf(c.Items)), func(theta []float64, weight float64, i int) {
		eachPair(rated[i], c.Items, func(pair, j, l int) { theta[pair] += weight * (ys[i][j] - ys[i][l]) })
	}))
}

func (Comparisons) Tasks() (TaskSplit, error) { return TaskSplit{splitRatings, New(Squared{})}, nil }

// eachPair visits the pairs j < l of some items, with each one's place among
// all the pairs of m items.
func eachPair(items []int, m int, visit func(pair, j, l int)) {
	for k, j := range items {
		for _, l := range items[k+1:] {
			visit(j*(2*m-j-1)/2+l-j-1, j, l)
		}
	}
}

func splitRatings(y []float64, yield func(task int, value float64, label []float64)) {
	eachPair(output.Observed(y), len(y), func(pair, j, l int) {
		label := output.Unobserved(len(y))
		label[j], label[l] = y[j], y[l]
		yield(pair, y[j]-y[l], label)
	})
}

// Prefer returns the label, for Comparisons on m items, which says only
// that the winner beat the loser.
func Prefer(m, winner, loser int) ([]float64, error) {
	if err := checkPairedItems(m); err != nil {
		return nil, err
	}
	if winner == loser || min(winner, loser) < 0 || max(winner, loser) >= m {
		return nil, fmt.Errorf("got items %d and %d, want two different items from 0 to %d", winner, loser, m-1)
	}
	y := output.Unobserved(m)
	y[winner], y[loser] = 1, 0
	return y, nil
}
