package loss

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/histogram"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
)

func init() { register("kernel", Kernel{}) }

// Kernel is 1 − k(z, y), for a kernel on the outputs' coordinates.
type Kernel struct {
	Space  output.Space
	Kernel kernel.Spec
}

func (k Kernel) Define() (Info, Rule) {
	info := on(k.Space, fmt.Sprintf("1 − %v", k.Kernel), "1 − k(z, y)")
	info.Fault, info.Decoding, info.Serial = cmp.Or(k.Space.Valid(), k.Kernel.Check()), searching(k.Space), !k.hasGradient()
	if !k.Space.Type.HasCoordinates() {
		info.Fault = cmp.Or(info.Fault, fmt.Errorf("a kernel needs outputs that have coordinates, not %s: use Space.Loss", k.Space.Name))
	}
	return info, &k
}

func (k *Kernel) Of(z, y any) float64 {
	return 1 - k.Kernel.Between(k.Space.Type.Coordinates(z), k.Space.Type.Coordinates(y))
}

// hasGradient reports whether the kernel is Gaussian, on all vectors or histograms.
func (k *Kernel) hasGradient() bool {
	return k.Kernel.Kind == kernel.Gaussian && (k.Space.Spec.Kind == "vectors" || k.Space.Spec.Kind == "histograms")
}

// Bind searches a continuous space for a pre-image.
func (k *Kernel) Bind(_ context.Context, ys []any) (Decoder, error) {
	if k.Space.Each != nil || k.Space.Minimize == nil {
		return Decoder{}, errAbsent
	}
	points := make(rows.Dense, len(ys))
	for i, y := range ys {
		points[i] = k.Space.Type.Coordinates(y)
	}
	if k.hasGradient() {
		return descentDecoder(len(ys), k.gaussianDescent(points)), nil
	}
	basis, err := kernel.NewBasis(k.Kernel, points)
	return Decoder{U: embedding.Identity(len(ys)), Decode: func(ctx context.Context, alpha []float64) (any, error) {
		alpha = minimize.UnitWeights(alpha)
		return k.Space.Minimize(ctx, func(z any) float64 {
			values, err := basis.Cross(ctx, rows.Dense{k.Space.Type.Coordinates(z)})
			if err != nil {
				return math.NaN()
			}
			return -linalg.Dot(values.Row(0), alpha)
		}, ys)
	}}, err
}

func (k *Kernel) gaussianDescent(ys [][]float64) descent {
	box := minimize.Around(ys)
	return func(ctx context.Context, alpha []float64) minimize.Result {
		objective, heaviest := gaussianObjective(k.Kernel.Gamma, alpha, ys), order.Pick(ys, minimize.Heaviest(alpha, 1, 32))
		if k.Space.Type == output.Histogram {
			return minimize.OnSimplex(ctx, objective, append(histogram.Starts(alpha, ys), heaviest...), scaledLimits(alpha))
		}
		return box.Minimize(ctx, objective, append(box.Sample(32), heaviest...), scaledLimits(alpha))
	}
}

// gaussianObjective returns z ↦ −Σ alpha[i]·exp(−γ‖z − ys[i]‖²).
func gaussianObjective(gamma float64, alpha []float64, ys [][]float64) minimize.Func {
	gap := make([]float64, len(ys[0]))
	return func(z, gradient []float64) (value float64) {
		clear(gradient)
		for i, a := range alpha {
			if a == 0 {
				continue
			}
			floats.SubTo(gap, z, ys[i])
			term := a * math.Exp(-gamma*linalg.Dot(gap, gap))
			if value -= term; gradient != nil {
				linalg.Axpy(2*gamma*term, gap, gradient)
			}
		}
		return value
	}
}
