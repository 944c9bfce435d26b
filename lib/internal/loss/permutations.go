package loss

import (
	"context"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/assign"
	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/output"
)

func init() {
	register("kendall", Kendall{})
	register("ranking hamming", RankingHamming{})
	register("lehmer", Lehmer{})
}

func onPermutations(m int, name, formula string) Info {
	info := on(output.Rankings(m), name, formula)
	info.Fault = checkPairs(m)
	return info
}

// Kendall is the share of pairs that two rankings order differently.
type Kendall struct{ Items int }

func (k Kendall) Define() (Info, Rule) {
	info := onPermutations(k.Items, "Kendall", "(1 − τ)/2, the share of pairs in different orders")
	info.Approximate = hardBeyond(k.Items)
	return info, k
}

func (k Kendall) Of(z, y any) float64 {
	ranking, positions, discordant := z.([]int), output.Positions(y.([]int)), 0
	for p, item := range ranking {
		for _, earlier := range ranking[:p] {
			if positions[earlier] > positions[item] {
				discordant++
			}
		}
	}
	return float64(discordant) / pairsOf(k.Items)
}

func (k Kendall) Bind(_ context.Context, ys []any) (Decoder, error) {
	return pairDecoder(k.Items, embed(ys, int(pairsOf(k.Items)), func(theta []float64, weight float64, y any) { positionSigns(theta, -weight, y) }))
}

func (k Kendall) Affine() (Affine, error) {
	pairs := pairsOf(k.Items)
	return Affine{Rank: pairs, C: 0.5, MaxF: 0.5 / math.Sqrt(pairs), MaxU: 1, F: times(0.5/pairs, positionSigns), U: times(-1, positionSigns)}, nil
}

// RankingHamming is the share of items that two rankings put in different positions.
type RankingHamming struct{ Items int }

func (h RankingHamming) Define() (Info, Rule) {
	return onPermutations(h.Items, "Hamming on rankings", "(1/m) Σ_j 1(σ(j) ≠ π(j))"), h
}

func (h RankingHamming) Of(z, y any) float64 {
	return mismatches(z.([]int), y.([]int)) / float64(h.Items)
}

func (h RankingHamming) places(dst []float64, weight float64, r any) {
	for p, item := range r.([]int) {
		dst[p*h.Items+item] += weight
	}
}

func (h RankingHamming) Bind(_ context.Context, ys []any) (Decoder, error) {
	m := h.Items
	u := embed(ys, m*m, func(cost []float64, weight float64, y any) { h.places(cost, -weight, y) })
	return direct(u, func(cost []float64) any { return assign.Min(cost, m, m) }), checkPairedItems(m)
}

func (h RankingHamming) Affine() (Affine, error) {
	m := float64(h.Items)
	return Affine{Rank: m * m, C: 1, MaxF: 1 / math.Sqrt(m), MaxU: 1, F: times(-1/m, h.places), U: times(1, h.places)}, nil
}

// Lehmer is the squared distance between two rankings' Lehmer codes, scaled to at most 1.
type Lehmer struct{ Items int }

func (l Lehmer) Define() (Info, Rule) {
	return onPermutations(l.Items, "Lehmer", "‖c(σ) − c(π)‖² / Σ_j j², for the Lehmer code c"), l
}

func (l Lehmer) largest() float64 { return pairsOf(l.Items) * float64(2*l.Items-1) / 3 }

func (l Lehmer) Of(z, y any) float64 {
	return linalg.SquaredDistance(lehmerCode(z), lehmerCode(y)) / l.largest()
}

func (Lehmer) Bind(_ context.Context, ys []any) (Decoder, error) {
	codes := make([][]float64, len(ys))
	for i, y := range ys {
		codes[i] = lehmerCode(y)
		codes[i][0] = 1 // c_0 is always 0, so its column can carry Σ α_i
	}
	return direct(embedding.Dense(codes), decodeLehmer), nil
}

func lehmerCode(ranking any) []float64 {
	r := ranking.([]int)
	code := make([]float64, len(r))
	for p, item := range r {
		for _, later := range r[p+1:] {
			code[item] += linalg.Indicator(later < item)
		}
	}
	return code
}

func decodeLehmer(theta []float64) any {
	r := []int{0}
	for j := 1; j < len(theta); j++ {
		// With a negative Σ α_i the parabola is concave, so rounding would not do.
		best, least := 0, 0.0
		for c := 1; c <= j; c++ {
			if v := float64(c) * (theta[0]*float64(c) - 2*theta[j]); v < least {
				best, least = c, v
			}
		}
		r = slices.Insert(r, j-best, j)
	}
	return r
}

// Affine expands the square: column 0 carries ‖c(z)‖², column j the
// product of the codes' coordinates j, and column m carries ‖c(y)‖².
func (l Lehmer) Affine() (Affine, error) {
	m, largest := l.Items, l.largest()
	squares := 2.0
	for j := range m {
		squares += math.Pow(2*float64(j)*float64(j)/largest, 2)
	}
	return Affine{
		Rank: float64(m + 1), MaxF: math.Sqrt(squares), MaxU: 1,
		F: func(row []float64, z any) {
			for j, c := range lehmerCode(z) {
				row[j] -= 2 * float64(j) * c / largest
				row[0] += c * c / largest
			}
			row[m] = 1
		},
		U: func(row []float64, y any) {
			for j, c := range lehmerCode(y)[1:] {
				row[j+1] = c / float64(j+1)
				row[m] += c * c / largest
			}
			row[0] = 1
		},
	}, nil
}
