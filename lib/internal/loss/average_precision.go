package loss

import (
	"context"
	"math"

	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
)

func init() { register("average precision", AveragePrecision{}) }

// AveragePrecision is 1 − Σ_{l ≤ j} y_j y_l / (|y| · max(σ(j), σ(l))). Its labels are sets.
type AveragePrecision struct{ Relevance }

func (a AveragePrecision) Define() (Info, Rule) {
	a.Graded = false
	info := a.info("1 − MAP", "1 − Σ_{l≤j} y_j y_l / (|y|·max(σ(j), σ(l)))")
	info.Approximate = hardBeyond(a.Items)
	return info, a
}

func (AveragePrecision) Of(z, y any) float64 { return 1 - averagePrecision(z.([]int), y.([]bool)) }

func averagePrecision(z []int, y []bool) float64 {
	hits, sum := 0, 0.0
	for p, item := range z {
		if y[item] {
			hits++
			sum += float64(hits) / float64(p+1)
		}
	}
	return sum / float64(max(hits, 1))
}

func (a AveragePrecision) Bind(_ context.Context, ys []any) (Decoder, error) {
	m, err := a.commonItems(ys)
	if err != nil {
		return Decoder{}, err
	}
	return Decoder{U: embed(ys, m*(m+1)/2, addRelevantPairs), Decode: func(ctx context.Context, theta []float64) (any, error) {
		return precisionProblem(m, theta).Best(ctx)
	}}, checkPairedItems(m)
}

func (AveragePrecision) BindParts(_ context.Context, ys []any, parts []int) (Decoder, error) {
	return sortParts(ys, parts, func(v any) []float64 {
		y := v.([]bool)
		shares := make([]float64, len(y))
		output.AddMembers(shares, 1/float64(output.SizeOf(y)), y)
		return shares
	}, "the parts are sorted by y_j/|y|, which leaves out the terms of MAP on pairs")
}

// addRelevantPairs adds weight·y_j·y_l/|y| to dst, a packed lower triangle.
func addRelevantPairs(dst []float64, weight float64, y any) {
	labels := output.Members(y.([]bool))
	for k, j := range labels {
		for _, l := range labels[:k+1] {
			dst[j*(j+1)/2+l] += weight / float64(len(labels))
		}
	}
}

func precisionProblem(m int, theta []float64) order.Problem {
	p := order.Problem{M: m, Own: make([]float64, m), After: make([]float64, m*m), Discount: make([]float64, m)}
	for j := range m {
		row := theta[j*(j+1)/2:]
		p.Own[j], p.Discount[j] = row[j], 1/float64(j+1)
		for l, t := range row[:j] {
			p.After[j*m+l], p.After[l*m+j] = t, t
		}
	}
	return p
}

func (a AveragePrecision) Affine() (Affine, error) {
	m := a.Items
	if m == output.AnyLength {
		return Affine{}, errAbsent
	}
	harmonic := 0.0
	for p := m; p >= 1; p-- {
		harmonic += 1 / float64(p)
	}
	return Affine{
		Rank: pairsOf(m + 1), C: 1, MaxF: math.Sqrt(harmonic), MaxU: 1,
		F: func(row []float64, z any) {
			positions := output.Positions(z.([]int))
			for j := range m {
				for l := range j + 1 {
					row[j*(j+1)/2+l] = -1 / float64(1+max(positions[j], positions[l]))
				}
			}
		},
		U: times(1, addRelevantPairs),
	}, nil
}
