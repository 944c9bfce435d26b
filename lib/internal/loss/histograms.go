package loss

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/histogram"
	"github.com/structpred/structpred/lib/internal/manifold"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/output"
)

func init() {
	register("hellinger", Hellinger{})
	register("chi squared", ChiSquared{})
	register("fisher-rao", FisherRao{})
}

// Hellinger is ½ Σ_j (√z_j − √y_j)², which is 1 − ⟨√z, √y⟩.
type Hellinger struct{ Bins int }

func (h Hellinger) Define() (Info, Rule) {
	return on(output.Histograms(h.Bins), "Hellinger", "½ Σ_j (√z_j − √y_j)²"), h
}

func (Hellinger) Of(z, y any) float64 { return histogram.Hellinger(z.([]float64), y.([]float64)) }

func (Hellinger) Bind(_ context.Context, ys []any) (Decoder, error) {
	return direct(embedding.Dense(output.MapRows(ys, histogram.Roots)), func(theta []float64) any { return histogram.FromRoots(theta) }), nil
}

func (h Hellinger) Affine() (Affine, error) {
	roots := func(row []float64, weight float64, v any) {
		floats.ScaleTo(row, weight, histogram.Roots(v.([]float64)))
	}
	return Affine{Rank: float64(h.Bins), C: 1, MaxF: 1, MaxU: 1, F: times(-1, roots), U: times(1, roots)}, nil
}

// ChiSquared is Σ_j (z_j − y_j)² / (z_j + y_j).
type ChiSquared struct {
	Bins   int
	Effort Effort
}

func (c ChiSquared) Define() (Info, Rule) {
	defaults := minimize.Defaults()
	defaults.Starts = 3 // one start is the exact minimum on a fine grid
	limits, err := c.Effort.over(defaults)
	info := on(output.Histograms(c.Bins), "χ²", "Σ_j (z_j − y_j)² / (z_j + y_j)")
	info.Fault, info.Approximate = err, localSearch
	return info, composed{histogram.ChiSquared, bindMean(output.Normalized, histogram.DecodeChiSquared, limits)}
}

// FisherRao is (2 arccos Σ_j √(z_j y_j))².
type FisherRao struct {
	Bins   int
	Effort Effort
}

func (f FisherRao) Define() (Info, Rule) {
	limits, err := f.Effort.over(minimize.Defaults())
	info := on(output.Histograms(f.Bins), "Fisher-Rao", "(2 arccos Σ_j √(z_j y_j))²")
	info.Fault, info.Approximate = err, localSearch
	return info, composed{bind: bindMean(rootsOf, manifold.FisherMean, limits), of: func(z, y []float64) float64 {
		distance := 2 * manifold.Angle(rootsOf(z), rootsOf(y))
		return distance * distance
	}}
}

func rootsOf(h []float64) []float64 { return histogram.Roots(output.Normalized(h)) }

// A weightedMean minimises the weighted sum of a loss to the labels.
type weightedMean func(ctx context.Context, alpha []float64, ys [][]float64, limits minimize.Limits) minimize.Result

// bindMean binds a decoder that descends by mean, on the prepared labels.
func bindMean(prepare func([]float64) []float64, mean weightedMean, limits minimize.Limits) func([]any) (Decoder, error) {
	return func(ys []any) (Decoder, error) {
		prepared := output.MapRows(ys, prepare)
		return descentDecoder(len(ys), func(ctx context.Context, alpha []float64) minimize.Result {
			return mean(ctx, alpha, prepared, limits)
		}), nil
	}
}
