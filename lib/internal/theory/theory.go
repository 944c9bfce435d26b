package theory

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
)

// theoryPoints is the number of inputs that stand for the whole cube.
const theoryPoints = 2048

// A Theory holds the conditional risks of a loss on a Problem, at fixed inputs
// that fill the cube evenly.
type Theory struct {
	loss        *loss.Loss
	problem     *Problem
	outputs     []any
	index       map[string]int // of each output
	costs       linalg.Matrix  // L(z, y)
	x           rows.Dense
	rho         linalg.Matrix // a row for each x
	conditional linalg.Matrix // ℓ(z, x), with a row for each x
}

var errNoTheory = errors.New("the theory is empty: get one from a loss")

// Empty returns the theory whose every use reports that it is empty.
func Empty() *Theory { return &Theory{loss: new(loss.Loss), problem: new(Problem)} }

// New returns the theory of a loss whose predictions can be enumerated.
func New(ctx context.Context, l *loss.Loss, p *Problem) (*Theory, error) {
	if err := cmp.Or(p.valid(), l.CheckLabels(p.Labels)); err != nil {
		return nil, err
	}
	zs, err := l.Predictions.All()
	if err = cmp.Or(err, limit.Table(len(zs), max(len(p.Labels), theoryPoints))); err != nil {
		return nil, err
	}
	t := &Theory{loss: l, problem: p, outputs: zs, index: l.Predictions.Index(zs), x: evenPoints(theoryPoints, p.dim), rho: linalg.New(theoryPoints, len(p.Labels))}
	if t.costs, err = l.Tabulate(ctx, zs, p.Labels); err != nil {
		return nil, err
	}
	err = linalg.Each(ctx, len(t.x), true, func(i int) error {
		rho, err := p.Rho(t.x[i])
		copy(t.rho.Row(i), rho)
		return err
	})
	if err == nil {
		t.conditional, err = linalg.Mul(ctx, linalg.NoTrans, linalg.Trans, t.rho, t.costs)
	}
	return t, err
}

// mean returns the mean over x of a function of the conditional risks there.
func (t *Theory) mean(of func(i int, conditional []float64) float64) (sum float64) {
	for i := range t.x {
		sum += of(i, t.conditional.Row(i))
	}
	return sum / float64(len(t.x))
}

// at returns ℓ(z, x) for every z.
func (t *Theory) at(x []float64) ([]float64, error) {
	if t.x == nil {
		return nil, errNoTheory
	}
	rho, err := t.problem.Rho(x)
	if err != nil {
		return nil, err
	}
	conditional := make([]float64, t.costs.Rows)
	linalg.Gemv(linalg.NoTrans, 1, t.costs, rho, 0, conditional)
	return conditional, nil
}

// Summary describes the problem and its Bayes risk.
func (t *Theory) Summary() result.Summary {
	s := result.Summary{Title: "Theory"}
	s.Add("loss", "%s", t.loss.Name)
	s.Add("problem", "%s", t.problem.Name)
	s.Add("Bayes risk", "%.4g", t.BayesRisk())
	return s
}

// ConditionalRisk returns ℓ(z, x) = Σ_y L(z, y) ρ(y|x).
func (t *Theory) ConditionalRisk(z any, x []float64) (float64, error) {
	conditional, err := t.at(x)
	if err = cmp.Or(err, t.loss.Predictions.Check(z)); err != nil {
		return 0, err
	}
	return conditional[t.index[t.loss.Predictions.KeyOf(z)]], nil
}

// Bayes returns the Bayes predictor f*(x) = argmin_z ℓ(z, x), as a model.
func (t *Theory) Bayes() *model.Model {
	return model.New(t.loss, &model.Fitted{Learner: &model.Learner{Name: "the Bayes predictor"}, Width: t.problem.dim}, &learner.Pipeline{
		Serial: true,
		Decode: func(_ context.Context, x rows.Row, _ []float64) (any, error) {
			conditional, err := t.at(x.Expand(t.problem.dim))
			if err != nil {
				return nil, err
			}
			return output.Clone(t.outputs[floats.MinIdx(conditional)]), nil
		},
	})
}

// BayesRisk returns E(f*), the least risk of any predictor.
func (t *Theory) BayesRisk() float64 {
	return t.mean(func(_ int, conditional []float64) float64 { return floats.Min(conditional) })
}

// ExcessRisk returns E(f) − E(f*) under the theory's loss, whichever loss the model was fitted for.
func (t *Theory) ExcessRisk(ctx context.Context, m *model.Model) (float64, error) {
	if t.x == nil {
		return 0, errNoTheory
	}
	p, err := m.PredictRows(ctx, t.x)
	if err == nil {
		err = t.loss.Predictions.CheckAll("prediction", p.Outputs)
	}
	if err != nil {
		return 0, err
	}
	return t.mean(func(i int, conditional []float64) float64 {
		return conditional[t.index[t.loss.Predictions.KeyOf(p.Outputs[i])]] - floats.Min(conditional)
	}), nil
}

// Margin returns γ(x), by how much the second best prediction at x is worse than the best.
func (t *Theory) Margin(x []float64) (float64, error) {
	conditional, err := t.at(x)
	if err != nil {
		return 0, err
	}
	return marginOf(conditional), nil
}

func marginOf(conditional []float64) float64 {
	best, second := math.Inf(1), math.Inf(1)
	for _, risk := range conditional {
		best, second = min(best, risk), min(second, max(best, risk))
	}
	return second - best
}

// Margins returns the distribution of the margin, P(γ(X) ≤ ε) against ε, for each
// theory. The less mass it has near 0, the faster the
// excess risk falls.
func Margins(theories []*Theory) result.Curve {
	curve := result.Curve{Title: "Distribution of the margin", XLabel: "ε", YLabel: "P(γ(X) ≤ ε)"}
	for _, t := range theories {
		curve.Series = append(curve.Series, t.margins(t.problem.Name+"; "+t.loss.Name))
	}
	return curve
}

func (t *Theory) margins(name string) result.Series {
	const every = 8
	margins := make([]float64, len(t.x))
	for i := range margins {
		margins[i] = marginOf(t.conditional.Row(i))
	}
	slices.Sort(margins)
	series := result.Series{Name: name}
	for i := every; i <= len(margins); i += every {
		series.X, series.Y = append(series.X, margins[i-1]), append(series.Y, float64(i)/float64(len(margins)))
	}
	return series
}
