package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/ssvm"
	"github.com/structpred/structpred/lib/sp"
)

// On these queries the best w of sp's ranking SVM is 0 or next to it: whatever the
// scores, its margin is broken by the highest of many irrelevant documents. The
// SVM here has the partial-order Ψ of Yue, Finley, Radlinski and Joachims, which
// depends on the label, so that JointMap cannot state it. It is trained on the
// whole NDCG, since a cut-off would bring back the same fault.
const pairsName = "ssvm-pairs"

// pairsRisks returns the test risk at each cut-off, of the C that does best there on validation.
func pairsRisks(ctx context.Context, cutoffs []int, parts []queries) ([]float64, error) {
	train, err := parts[0].Append(parts[1], parts[2])
	if err != nil {
		return nil, err
	}
	risks, least := make([]float64, len(cutoffs)), slices.Repeat([]float64{math.Inf(1)}, len(cutoffs))
	for exponent := -2; exponent <= 2; exponent++ {
		w, err := fitPairs(ctx, train, math.Pow10(exponent))
		if err != nil {
			return nil, err
		}
		for i, k := range cutoffs {
			risk, err := ndcg(k).Mean(rank(w, parts[3]), parts[3].Y)
			if err == nil && risk < least[i] {
				least[i] = risk
				risks[i], err = ndcg(k).Mean(rank(w, parts[4]), parts[4].Y)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return risks, nil
}

func rank(w []float64, data queries) (rankings []sp.Ranking) {
	for _, x := range data.X {
		var scores []float64
		for document := range slices.Chunk(x, data.PartWidth) {
			scores = append(scores, floats.Dot(w, document))
		}
		rankings = append(rankings, order.Descending(scores))
	}
	return rankings
}

func fitPairs(ctx context.Context, train queries, c float64) ([]float64, error) {
	p := ssvm.Problem{Starts: []int{0}, C: c}
	var documents [][]float64
	for i, y := range train.Y {
		if slices.ContainsFunc(y, func(g float64) bool { return g != 0 && g != 1 && g != 2 }) {
			return nil, fmt.Errorf("query %d has a grade other than 0, 1 and 2", i)
		}
		documents = slices.AppendSeq(documents, slices.Chunk(train.X[i], train.PartWidth))
		p.Starts, p.Examples = append(p.Starts, len(documents)), append(p.Examples, partialOrder(y))
	}
	p.Basis = ssvm.NewLinear(rows.Dense(documents), 1, false)
	solution, err := ssvm.Solve(ctx, p, ssvm.Settings{Tolerance: 0.001, MaxPasses: 200})
	if err == nil && !solution.Converged {
		err = fmt.Errorf("the SVM with C = %v did not converge", c)
	}
	return solution.Weights, err
}

// A partialOrder holds grades of 0, 1 and 2. A ranking scores the sum of s_i − s_j
// over the pairs in which it puts i above a better j, divided by the number of pairs
// whose grades differ.
type partialOrder []float64

func (partialOrder) Truth([]float64) {}

// Violate interleaves the three grades by dynamic programming. Within a grade the
// best order is by score.
func (y partialOrder) Violate(dst, scores []float64, _ ssvm.Objective) (loss float64, _ error) {
	var lists [3][]int
	for _, i := range order.Descending(scores) {
		lists[int(y[i])] = append(lists[int(y[i])], i)
	}
	n0, n1, n2 := len(lists[0]), len(lists[1]), len(lists[2])
	pairs := float64(n0*n1 + n0*n2 + n1*n2)
	if pairs == 0 {
		return 0, nil
	}
	discounts, ideal := make([]float64, len(y)), 0.0
	for p, i := range slices.Concat(lists[2], lists[1], lists[0]) {
		discounts[p] = 1 / math.Log2(float64(p+2))
		ideal += (math.Exp2(y[i]) - 1) * discounts[p]
	}
	floats.Scale(1/ideal, discounts)
	var own, rest [3][]float64 // a grade's scores over pairs, and their sums from each on
	for g, list := range lists {
		own[g], rest[g] = make([]float64, len(list)), make([]float64, len(list)+1)
		for k := len(list) - 1; k >= 0; k-- {
			own[g][k] = scores[list[k]] / pairs
			rest[g][k] = rest[g][k+1] + own[g][k]
		}
	}

	// ahead holds the most that can still be gained with a, b and c of the grades placed.
	strides := [3]int{(n1 + 1) * (n2 + 1), n2 + 1, 1}
	ahead, next := make([]float64, (n0+1)*strides[0]), make([]uint8, (n0+1)*strides[0])
	for a, at := n0, len(ahead)-1; a >= 0; a-- {
		for b := n1; b >= 0; b-- {
			for c := n2; c >= 0; c, at = c-1, at-1 {
				best := math.Inf(-1)
				if a < n0 {
					best = ahead[at+strides[0]] + float64(n1-b+n2-c)*own[0][a] - rest[1][b] - rest[2][c]
				}
				if b < n1 {
					if v := ahead[at+strides[1]] + float64(n2-c)*own[1][b] - rest[2][c] - discounts[a+b+c]; v > best {
						best, next[at] = v, 1
					}
				}
				if c < n2 {
					if v := ahead[at+1] - 3*discounts[a+b+c]; v > best {
						best, next[at] = v, 2
					}
				}
				if at < len(ahead)-1 {
					ahead[at] = best
				}
			}
		}
	}

	var placed [3]int
	loss = 1
	for p, at := 0, 0; p < len(y); p++ {
		g, inversions := int(next[at]), 0
		for other := range lists {
			if other > g {
				inversions += len(lists[other]) - placed[other]
			} else if other < g {
				inversions -= placed[other]
			}
		}
		dst[lists[g][placed[g]]] -= float64(inversions) / pairs
		loss -= (math.Exp2(float64(g)) - 1) * discounts[p]
		placed[g], at = placed[g]+1, at+strides[g]
	}
	return max(loss, 0), nil
}
