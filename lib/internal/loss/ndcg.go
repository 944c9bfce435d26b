package loss

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/joint"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/ssvm"
)

func init() { register("ndcg", NDCG{}) }

// NDCG is one minus the normalised discounted cumulative gain over the first K positions.
type NDCG struct {
	Relevance
	K int64 // AllPositions for no cut
}

// AllPositions is the K of an NDCG that counts every position.
const AllPositions = math.MaxInt64

func (n NDCG) Define() (Info, Rule) {
	info := n.info("1 − NDCG", "1 − Σ_j (2^y_j − 1) / log₂(1 + σ(j)) / N(y)")
	if n.K != AllPositions {
		info.Name, info.Formula = fmt.Sprintf("%s@%d", info.Name, n.K), fmt.Sprintf("%s, over σ(j) ≤ %d", info.Formula, n.K)
	}
	if n.K < 1 {
		info.Fault = fmt.Errorf("k is %d, want 1 or more", n.K)
	}
	return info, n
}

func (n NDCG) Of(z, y any) float64 {
	// Dividing last makes the loss of a best ranking exactly 0.
	raw, ideal := n.rawGains(y)
	return 1 - discountedSum(z.([]int)[:n.counted(len(raw))], raw)/ideal
}

// counted returns how many of so many positions count.
func (n NDCG) counted(items int) int { return int(min(n.K, int64(items))) }

// discount returns the weight of position p, counted from 0.
func discount(p int) float64 { return 1 / math.Log2(float64(p+2)) }

func (n NDCG) discounts(items int) []float64 {
	discounts := make([]float64, n.counted(items))
	for p := range discounts {
		discounts[p] = discount(p)
	}
	return discounts
}

func discountedSum(top []int, gains []float64) (sum float64) {
	for p, item := range top {
		sum += gains[item] * discount(p)
	}
	return sum
}

// rawGains returns 2^y − 1 and N(y), which is taken as 1 if nothing is relevant.
func (n NDCG) rawGains(y any) (gains []float64, ideal float64) {
	gains = make([]float64, n.count(y))
	for j, g := range n.grades(y) {
		gains[j] = math.Exp2(g) - 1
	}
	return gains, cmp.Or(discountedSum(order.Top(gains, n.counted(len(gains))), gains), 1)
}

// gains returns (2^y − 1) / N(y).
func (n NDCG) gains(y any) []float64 {
	gains, ideal := n.rawGains(y)
	for j := range gains {
		gains[j] /= ideal
	}
	return gains
}

func (n NDCG) Bind(_ context.Context, ys []any) (Decoder, error) { return n.sortItems(ys, n.gains) }

func (n NDCG) BindParts(_ context.Context, ys []any, parts []int) (Decoder, error) {
	return sortParts(ys, parts, n.gains, "")
}

func (n NDCG) Affine() (Affine, error) {
	if n.Items == output.AnyLength {
		return Affine{}, errAbsent
	}
	discounts := n.discounts(n.Items)
	return Affine{
		Rank: float64(n.Items), C: 1, MaxF: floats.Norm(discounts, 2), MaxU: 1,
		F: func(row []float64, z any) {
			for p, d := range discounts {
				row[z.([]int)[p]] = -d
			}
		},
		U: func(row []float64, y any) { copy(row, n.gains(y)) },
	}, nil
}

// Oracle takes each part of a structured input for an item, and all share one
// score function. Otherwise each item has its own.
func (n NDCG) Oracle(need Need) (Oracle, error) {
	layout := Layout{Name: "a discounted score for each item", Outputs: n.Items, MarginOnly: true}
	if need.Structured {
		layout.Outputs, layout.Parts = 1, max(n.Items, 0)
	} else if n.Items == output.AnyLength {
		return Oracle{}, errors.New("each item of a ranking of any length must be a part: set the data's PartWidth")
	}
	return Oracle{Layout: layout, Best: bySort, Example: func(y any, parts int) (ssvm.Example, error) {
		gains := n.gains(y)
		if len(gains) != parts*layout.Outputs {
			return nil, fmt.Errorf("it has %d parts, but its label has %d items", parts, len(gains))
		}
		return joint.Ranking(gains, n.discounts(len(gains))), nil
	}}, nil
}
