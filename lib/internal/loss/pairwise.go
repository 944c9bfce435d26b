package loss

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
)

func init() { register("pairwise disagreement", Pairwise{}) }

// Pairwise is the share of pairs of unequal grades that a ranking puts the wrong way round.
type Pairwise struct{ Relevance }

func (p Pairwise) Define() (Info, Rule) {
	info := p.info("pairwise disagreement", "Σ_jl 1(y_j > y_l) 1(σ(j) > σ(l)) / N(y)")
	if p.Graded {
		info.Approximate = hardBeyond(p.Items)
	}
	if p.Items != output.AnyLength {
		info.Fault = checkPairs(p.Items)
	}
	return info, p
}

func (p Pairwise) Of(z, y any) float64 { return disagreement(z.([]int), p.grades(y)) }

func (p Pairwise) margins(y any) []float64 { return netWins(p.grades(y)) }

func (p Pairwise) addLabel(dst []float64, weight float64, y any) {
	grades := p.grades(y)
	if pairs := orderedPairs(grades); pairs > 0 {
		addPairSigns(dst, weight/pairs, grades)
	}
}

func (p Pairwise) Bind(_ context.Context, ys []any) (Decoder, error) {
	if !p.Graded {
		// Here sign(y_j − y_l) = y_j − y_l, so the pairs' weights are differences of scores.
		return p.sortItems(ys, p.margins)
	}
	m, err := p.commonItems(ys)
	if err != nil {
		return Decoder{}, err
	}
	return pairDecoder(m, embed(ys, int(pairsOf(m)), p.addLabel))
}

func (p Pairwise) BindParts(_ context.Context, ys []any, parts []int) (Decoder, error) {
	if !p.Graded {
		return sortParts(ys, parts, p.margins, "")
	}
	return sortParts(ys, parts, p.margins, "the parts are sorted by their net wins, which may not minimise the loss on graded labels")
}

func (p Pairwise) Affine() (Affine, error) {
	m := p.Items
	if m == output.AnyLength {
		return Affine{}, errAbsent
	}
	// The fewest ordered pairs, m − 1, come from one item unlike the rest.
	return Affine{
		Rank: pairsOf(m), C: 0.5, MaxF: math.Sqrt(pairsOf(m)) / 2, MaxU: 1 / float64(m-1),
		F: times(0.5, positionSigns), U: times(1, p.addLabel),
	}, nil
}

func checkPairs(m int) error {
	if m < 2 {
		return fmt.Errorf("the number of items is %d, want 2 or more", m)
	}
	return nil
}

func pairsOf(m int) float64 { return float64(m) * float64(m-1) / 2 }

// hardBeyond is the caveat of an NP-hard decoder on m items, if it needs one.
func hardBeyond(m int) string {
	if m != output.AnyLength && m <= order.ExactUpTo {
		return ""
	}
	return fmt.Sprintf("beyond %d items it is a local search", order.ExactUpTo)
}

func disagreement(z []int, grades []float64) float64 {
	pairs, wrong := orderedPairs(grades), 0
	if pairs == 0 {
		return 0.5
	}
	for p, item := range z {
		for _, earlier := range z[:p] {
			if grades[item] > grades[earlier] {
				wrong++
			}
		}
	}
	return float64(wrong) / pairs
}

// countBelow returns, for each item, how many others have a lower grade and how
// many a higher one.
func countBelow(grades []float64) (below, above []int) {
	sorted := slices.Sorted(slices.Values(grades))
	below, above = make([]int, len(grades)), make([]int, len(grades))
	for j, g := range grades {
		below[j], _ = slices.BinarySearch(sorted, g)
		notAbove, _ := slices.BinarySearch(sorted, math.Nextafter(g, math.Inf(1)))
		above[j] = len(grades) - notAbove
	}
	return below, above
}

// orderedPairs is N(y).
func orderedPairs(grades []float64) float64 {
	below, _ := countBelow(grades)
	pairs := 0
	for _, n := range below {
		pairs += n
	}
	return float64(pairs)
}

// netWins returns the mean over l of sign(y_j − y_l) / N(y), for each j.
func netWins(grades []float64) []float64 {
	wins := make([]float64, len(grades))
	if pairs := orderedPairs(grades); pairs > 0 {
		below, above := countBelow(grades)
		for j := range wins {
			wins[j] = float64(below[j]-above[j]) / (pairs * float64(len(grades)))
		}
	}
	return wins
}

// addPairSigns adds weight·sign(v_j − v_l) to dst, for the pairs j < l in turn.
func addPairSigns[any int | float64](dst []float64, weight float64, v []any) {
	pair := 0
	for j, a := range v {
		for _, b := range v[j+1:] {
			if a > b {
				dst[pair] += weight
			} else if a < b {
				dst[pair] -= weight
			}
			pair++
		}
	}
}

// positionSigns is addPairSigns on the positions of a ranking's items.
func positionSigns(dst []float64, weight float64, r any) {
	addPairSigns(dst, weight, output.Positions(r.([]int)))
}

// maxPairedItems bounds a decoder that holds a number for each pair of items.
const maxPairedItems = 1 << 12

func checkPairedItems(m int) error {
	if m > maxPairedItems {
		return fmt.Errorf("the decoder weighs every pair of items: got %d items, and the limit is %d", m, maxPairedItems)
	}
	return nil
}

// pairDecoder decodes a θ that says, for each pair j < l, how much j should
// come before l.
func pairDecoder(m int, u *embedding.Embedding) (Decoder, error) {
	decode := func(ctx context.Context, theta []float64) (any, error) {
		p := order.Problem{M: m, After: make([]float64, m*m)}
		for j := range m {
			for l := j + 1; l < m; l++ {
				p.After[l*m+j], theta = theta[0], theta[1:]
			}
		}
		return p.Best(ctx)
	}
	return Decoder{U: u, Decode: decode}, checkPairedItems(m)
}
