package loss

import (
	"cmp"
	"context"
	"fmt"

	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/transport"
)

func init() {
	register("sinkhorn", Sinkhorn{})
	register("wasserstein", Wasserstein{})
}

// Sinkhorn is min_T ⟨T, C⟩ + ε Σ T log T or, if Sharp, ⟨T, C⟩ at that minimum.
type Sinkhorn struct {
	Ground  Ground
	Epsilon float64
	Sharp   bool
	Effort  Effort
}

func (s Sinkhorn) Define() (Info, Rule) {
	info := on(s.Ground.histograms(), fmt.Sprintf("Sinkhorn(%v, ε = %v)", s.Ground, s.Epsilon), "min_T ⟨T, C⟩ + ε Σ T log T")
	if s.Sharp {
		info.Name, info.Formula = "sharp "+info.Name, "⟨T, C⟩, where T minimises ⟨T, C⟩ + ε Σ T log T"
	}
	defaults := minimize.Limits{Iterations: 1000, Tolerance: 1e-6, Starts: 8}
	if info.Labels.Shape.Size > 16 { // where each descent is costly
		defaults.Tolerance, defaults.Starts = 1e-5, 1
	}
	limits, err := s.Effort.over(defaults)
	info.Fault, info.Approximate = cmp.Or(err, s.Ground.checkEpsilon(s.Epsilon)), localSearch
	entropic := transport.Entropic{Ground: s.Ground.cost, Epsilon: s.Epsilon, Sharp: s.Sharp}
	return info, composed{onNormalized(entropic.Of), bindMean(output.Normalized, entropic.Barycenter, limits)}
}

func onNormalized(of func(z, y []float64) float64) func(z, y []float64) float64 {
	return func(z, y []float64) float64 { return of(output.Normalized(z), output.Normalized(y)) }
}

// Wasserstein is min_T ⟨T, C⟩.
type Wasserstein struct {
	Ground Ground
	Effort Effort
}

func (w Wasserstein) Define() (Info, Rule) {
	ground := w.Ground
	limits, err := w.Effort.over(minimize.Defaults())
	info := on(ground.histograms(), fmt.Sprintf("Wasserstein(%v)", ground), "min_T ⟨T, C⟩")
	if info.Fault = err; ground.cost != nil && ground.cost.IsLine() {
		return info, composed{onNormalized(transport.LineCost), bindLine}
	}
	info.Fault, info.Approximate = cmp.Or(err, ground.checkExact(maxExactBins)), localSearch
	return info, composed{
		of:   onNormalized(func(z, y []float64) float64 { return ground.cost.Exact(context.Background(), z, y).Cost }),
		bind: func(ys []any) (Decoder, error) { return w.bindExact(ys, limits) },
	}
}

func (w Wasserstein) bindExact(ys []any, limits minimize.Limits) (Decoder, error) {
	d, err := bindMean(output.Normalized, w.Ground.cost.ExactBarycenter, limits)(ys)
	decode := d.Decode
	d.Decode = func(ctx context.Context, alpha []float64) (any, error) {
		if n := len(minimize.Heaviest(alpha, 1, len(alpha))) + len(minimize.Heaviest(alpha, -1, len(alpha))); n > maxExactLabels {
			return nil, fmt.Errorf("got %d weights that are not 0, and the limit for exact transport is %d: use SharpSinkhorn", n, maxExactLabels)
		}
		return decode(ctx, alpha)
	}
	return d, cmp.Or(err, w.Ground.checkExact(maxExactDecoded))
}

func bindLine(ys []any) (Decoder, error) {
	const limit = 1 << 28
	if bins := float64(len(ys[0].([]float64))); float64(len(ys))*bins*bins > limit {
		return Decoder{}, fmt.Errorf("got %d labels of %v bins, and the limit on labels × bins² is %d", len(ys), bins, limit)
	}
	line := transport.NewLine(output.MapRows(ys, output.Normalized))
	return descentDecoder(len(ys), func(_ context.Context, alpha []float64) minimize.Result {
		return minimize.Result{X: line.Barycenter(alpha), Converged: true}
	}), nil
}
