package theory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/weights"
)

// An Inequality holds both sides of the comparison inequality for one model:
//
//	Excess ≤ Bound = Q·√SurrogateExcess
type Inequality struct {
	Excess          float64 // E(f) − E(f*)
	SurrogateExcess float64 // R(g) − R(g*), for the squared surrogate risk R
	Q               float64 // 2·max_z ‖F_z‖₂
	Bound           float64
}

// ExcessSurrogateRisk returns R(g) − R(g*) for a model from a framework, under
// its surrogate, or from QS, as Inequality describes.
func (t *Theory) ExcessSurrogateRisk(ctx context.Context, m *model.Model) (sum float64, err error) {
	pipeline := m.Pipeline()
	if pipeline.Coder == nil {
		q, err := t.Inequality(ctx, m)
		return q.SurrogateExcess, err
	}
	if t.x == nil {
		return 0, errNoTheory
	}
	if err := cmp.Or(m.CheckInput(t.x[0]), m.Loss.CheckLabels(t.problem.Labels)); err != nil {
		return 0, err
	}
	var p population
	if p.Codes, err = pipeline.Coder.Codes(t.problem.Labels); err != nil {
		return 0, err
	}
	if err := p.setLoss(pipeline.Coder.Loss); err != nil {
		return 0, err
	}
	err = pipeline.Each(ctx, m.Scaling.Apply(t.x), true, func(i int, g []float64) error {
		rho := t.rho.Row(i)
		sum += max(0, p.Risk(nil, g, rho)-p.Risk(nil, p.Best(rho), rho))
		return p.err
	})
	return sum / float64(len(t.x)), err
}

// Inequality returns both sides of E(f) − E(f*) ≤ q·√(R(g) − R(g*)) for a QS model.
// Without a closed form, U_y is a unit vector and F_z is a row of the loss's
// matrix: a row, since columns give a false bound for a loss that is not symmetric.
func (t *Theory) Inequality(ctx context.Context, m *model.Model) (q Inequality, err error) {
	if q.Excess, err = t.ExcessRisk(ctx, m); err != nil {
		return Inequality{}, err
	}
	switch {
	case m.Weigher == nil:
		return Inequality{}, fmt.Errorf("%w; for a Framework, see ExcessSurrogateRisk and Calibration", m.NoWeights())
	case t.loss.Same(m.Loss):
	case m.Loss.Name != t.loss.Name:
		return Inequality{}, fmt.Errorf("the model decodes for %s, not for %s: see Reuse", m.Loss.Name, t.loss.Name)
	default:
		return Inequality{}, fmt.Errorf("the model decodes for another %s, with other costs or predictions: see Reuse", m.Loss.Name)
	}
	labels := t.problem.Labels
	unique, group := t.loss.Labels.Distinct(slices.Concat(labels, m.Train.Y))
	if len(unique) > len(labels) {
		return Inequality{}, errors.New("the model was trained on labels that the problem does not have")
	}
	var u linalg.Matrix
	if a, ok, err := t.loss.ClosedForm(); !ok {
		for _, row := range t.costs.ToRows() {
			q.Q = max(q.Q, 2*floats.Norm(row, 2))
		}
	} else if err = cmp.Or(err, limit.Table(len(labels), int(min(a.Rank, limit.MaxTable+1)))); err != nil {
		return Inequality{}, err
	} else {
		u, q.Q = linalg.New(len(labels), int(a.Rank)), 2*a.MaxF
		for i, y := range labels {
			a.U(u.Row(i), y)
		}
	}
	estimate := &weights.Sums{Weigher: m.Weigher, U: embedding.Groups(group[len(labels):], len(labels))}
	if q.SurrogateExcess, err = t.squaredExcess(ctx, estimate, m.Scaling, u); err != nil {
		return Inequality{}, err
	}
	q.Bound = q.Q * math.Sqrt(q.SurrogateExcess)
	return q, nil
}

// squaredExcess returns the mean of ‖(ρ̂ − ρ)·u‖², where an empty u is the identity.
func (t *Theory) squaredExcess(ctx context.Context, estimate *weights.Sums, s scale.Transform, u linalg.Matrix) (sum float64, _ error) {
	rhoOf, batch, err := estimate.Plan(ctx, len(t.x))
	if err != nil {
		return 0, err
	}
	for from := 0; from < len(t.x); from += batch {
		errs, err := rhoOf(ctx, s.Apply(t.x[from:min(from+batch, len(t.x))]))
		if err != nil {
			return 0, err
		}
		for i := range errs.Rows {
			floats.Sub(errs.Row(i), t.rho.Row(from+i))
		}
		if u.Rows > 0 {
			if errs, err = linalg.Mul(ctx, linalg.NoTrans, linalg.NoTrans, errs, u); err != nil {
				return 0, err
			}
		}
		for i := range errs.Rows {
			sum += floats.Dot(errs.Row(i), errs.Row(i))
		}
	}
	return sum / float64(len(t.x)), nil
}
