package loss

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/manifold"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/output"
)

func init() {
	register("geodesic", Geodesic{})
	register("chordal", Chordal{})
	register("diffusion", Diffusion{})
}

// Geodesic is d(z, y)², the squared length of the shortest path on a manifold.
type Geodesic struct {
	Manifold output.Manifold
	Effort   Effort
}

func (g Geodesic) Define() (Info, Rule) {
	m := g.Manifold
	limits, err := g.Effort.over(minimize.Defaults())
	info := on(m.Space(), "squared geodesic distance", "d(z, y)²")
	info.Fault, info.Approximate, info.Serial = err, localSearch, m.CallsUser()
	if m.Radius == 0 {
		return info, composed{m.Geometry.SquaredDistance, func(ys []any) (Decoder, error) { return meanDecoder(m, ys, limits) }}
	}
	rule := composed{bind: bindMean(output.UnitCopy, manifold.Zonal(manifold.SquaredAngle).Minimize, limits), of: func(z, y []float64) float64 {
		distance := m.Radius * manifold.Angle(z, y)
		return distance * distance
	}}
	if m.IsCircle() {
		rule.bind, info.Approximate = bindCircleMean, ""
	}
	return info, rule
}

func meanDecoder(m output.Manifold, ys []any, limits minimize.Limits) (Decoder, error) {
	points := output.As[[]float64](ys)
	if err := m.CheckLabels(points); err != nil {
		return Decoder{}, err
	}
	return Decoder{U: embedding.Identity(len(ys)), Decode: func(ctx context.Context, alpha []float64) (any, error) {
		total, limits := floats.Sum(alpha), limits
		if !m.Unbounded || total > 0 {
			if m.Unbounded && floats.Min(alpha) >= 0 { // convex
				limits.Starts = 1
			}
			return minimize.Outcome(ctx, m.Geometry.Mean(ctx, minimize.UnitWeights(alpha), points, limits))
		}
		limits.Iterations, limits.Starts = 0, 1
		z, err := minimize.Outcome(ctx, m.Geometry.Mean(ctx, minimize.UnitWeights(alpha), points, limits))
		if !minimize.Failed(err) {
			err = fmt.Errorf("the weights sum to %.3g, which leaves no minimum, so the descent %w", total, minimize.ErrNotConverged)
		}
		return z, err
	}}, nil
}

func bindCircleMean(ys []any) (Decoder, error) {
	angles := make([]float64, len(ys))
	for i, y := range ys {
		angles[i] = output.AngleOf(y.([]float64))
	}
	mean := manifold.CircleMean(angles)
	return descentDecoder(len(ys), func(_ context.Context, alpha []float64) minimize.Result {
		return minimize.Result{X: output.OnCircle(mean(alpha)), Converged: true}
	}), nil
}

// onSphere describes a loss that only circles and spheres have.
func onSphere(m output.Manifold, name, formula string) Info {
	info := on(m.Space(), name, formula)
	if info.Fault = info.Labels.Err; info.Fault == nil && m.Radius == 0 {
		info.Fault = fmt.Errorf("it is defined on circles and spheres, not on %v", m)
	}
	return info
}

// Chordal is ‖z − y‖² on a circle or sphere. It decodes to Σ α_i y_i, scaled to length 1.
type Chordal struct{ Manifold output.Manifold }

func (c Chordal) Define() (Info, Rule) {
	return onSphere(c.Manifold, "squared chordal distance", "‖z − y‖²"), composed{linalg.SquaredDistance, func(ys []any) (Decoder, error) {
		return direct(embedding.Dense(output.As[[]float64](ys)), func(theta []float64) any { return output.UnitCopy(theta) }), nil
	}}
}

// Diffusion is h_t(z, z) + h_t(y, y) − 2 h_t(z, y), for the heat kernel of a circle or sphere.
type Diffusion struct {
	Manifold output.Manifold
	Time     float64
	Effort   Effort
}

func (d Diffusion) Define() (Info, Rule) {
	const maxSize = 32 // beyond it the kernel's peak can overflow
	info := onSphere(d.Manifold, fmt.Sprintf("squared diffusion distance(t = %v)", d.Time), "h_t(z, z) + h_t(y, y) − 2 h_t(z, y)")
	limits, err := d.Effort.over(minimize.Defaults())
	size := info.Labels.Shape.Size
	switch {
	case !(d.Time >= 0.001 && d.Time <= 10):
		err = fmt.Errorf("t is %v, want 0.001 to 10", d.Time)
	case size > maxSize:
		err = fmt.Errorf("the points have %d coordinates, and the limit is %d", size, maxSize)
	}
	if info.Fault = cmp.Or(info.Fault, err); info.Fault != nil {
		return info, nil
	}
	heat := manifold.NewHeat(size, d.Time)
	of := func(z, y []float64) float64 {
		distance, _ := heat.Distance(math.Cos(manifold.Angle(z, y)))
		return distance
	}
	if !d.Manifold.IsCircle() {
		info.Approximate = localMinima
		return info, composed{of, bindMean(output.UnitCopy, manifold.Zonal(heat.Distance).Minimize, limits)}
	}
	return info, composed{of, func(ys []any) (Decoder, error) {
		u := embedding.Dense(output.MapRows(ys, func(y []float64) []float64 { return heat.Features(output.AngleOf(y)) }))
		return Decoder{U: u, Decode: func(ctx context.Context, theta []float64) (any, error) {
			angle, proved := heat.DecodeCircle(minimize.UnitWeights(theta))
			return minimize.Outcome(ctx, minimize.Result{X: output.OnCircle(angle), Converged: proved})
		}}, nil
	}}
}
