package sp

import (
	"context"

	"github.com/structpred/structpred/lib/internal/evaluate"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/theory"
)

// A Problem is a distribution that is known in full: x is uniform on the cube
// [−1, 1]^dim, and y is drawn from ρ(y|x) on a finite list of labels.
type Problem[Y any] struct{ problem *theory.Problem }

// Problem returns the problem in which rho(x) holds the probability of each
// output of the space, in the order of All.
func (s Space[T]) Problem(dim int, rho func(x []float64) []float64) Problem[T] {
	return Problem[T]{theory.NewProblem(orZero(s.space), dim, rho)}
}

// ClassProblem is a seeded problem on k classes, of which two make it binary. Each
// class has a smooth random score s_y(x) of variance 1, and ρ(y|x) ∝ exp(s_y(x)/noise).
// With no noise the label is a function of x; at 1 the classes overlap a good deal.
func ClassProblem(k, dim int, noise float64, seed uint64) Problem[int] {
	return Problem[int]{theory.ClassProblem(k, dim, noise, seed)}
}

// SetProblem is ClassProblem for sets of at most 12 labels. A set scores
// Σ_j y_j (s_j(x) − ½), and 1 more for each of the pairs of labels (0, 1), (2, 3), …
// that it holds. Labels thus depend on each other, and different losses call for
// different predictions.
func SetProblem(m, dim int, noise float64, seed uint64) Problem[Set] {
	return Problem[Set]{theory.SetProblem(m, dim, noise, seed)}
}

// RankingProblem is ClassProblem for rankings of at most 6 items. A ranking scores
// −Σ_j σ(j) s_j(x), where σ(j) is the position of item j.
func RankingProblem(m, dim int, noise float64, seed uint64) Problem[Ranking] {
	return Problem[Ranking]{theory.RankingProblem(m, dim, noise, seed)}
}

// GradesProblem is ClassProblem for the grades 0, 1 and 2 of at most 7 items. They
// score −Σ_j (y_j − s_j(x) − ½)².
func GradesProblem(m, dim int, noise float64, seed uint64) Problem[Grades] {
	return Problem[Grades]{theory.GradesProblem(m, dim, noise, seed)}
}

// String describes the problem.
func (p Problem[Y]) String() string { return orZero(p.problem).Name }

// Labels lists the labels, in the order of Rho.
func (p Problem[Y]) Labels() []Y {
	return typedList[Y](output.Map(orZero(p.problem).Labels, output.Clone))
}

// Rho returns ρ(y|x) for each of the labels.
func (p Problem[Y]) Rho(x []float64) ([]float64, error) { return orZero(p.problem).Rho(x) }

// Sample draws n rows. A larger sample with the same seed starts with the same rows.
func (p Problem[Y]) Sample(n int, seed uint64) (Data[Y], error) {
	return typedData[Y](orZero(p.problem).Sample(n, seed))
}

// A Theory computes the quantities of learning theory for a loss on a Problem.
// Expectations over y are exact sums. Those over x are means over 2048 fixed
// inputs that fill the cube evenly, so an excess risk is never negative, and every
// inequality that holds for each x holds for the means.
type Theory[Z, Y any] struct{ theory *theory.Theory }

func theoryOf(t *theory.Theory) *theory.Theory {
	if t == nil {
		return theory.Empty()
	}
	return t
}

// Theory returns the theory of the loss on a problem. The loss's predictions must
// be few enough to enumerate.
func (l Loss[Z, Y]) Theory(ctx context.Context, p Problem[Y]) (Theory[Z, Y], error) {
	t, err := theory.New(live(ctx), orZero(l.loss), orZero(p.problem))
	return Theory[Z, Y]{t}, err
}

// Summary describes the problem and its Bayes risk.
func (t Theory[Z, Y]) Summary() Summary { return summaryOf(theoryOf(t.theory).Summary()) }

// String returns the summary as text.
func (t Theory[Z, Y]) String() string { return theoryOf(t.theory).Summary().String() }

// ConditionalRisk returns ℓ(z, x) = Σ_y L(z, y) ρ(y|x).
func (t Theory[Z, Y]) ConditionalRisk(z Z, x []float64) (float64, error) {
	return theoryOf(t.theory).ConditionalRisk(plain(z), x)
}

// Bayes returns the Bayes predictor f*(x) = argmin_z ℓ(z, x), as a model.
func (t Theory[Z, Y]) Bayes() Model[Z, Y] { return Model[Z, Y]{theoryOf(t.theory).Bayes()} }

// BayesRisk returns E(f*), the least risk of any predictor.
func (t Theory[Z, Y]) BayesRisk() float64 { return theoryOf(t.theory).BayesRisk() }

// ExcessRisk returns E(f) − E(f*) under the theory's loss, whichever loss the model was fitted for.
func (t Theory[Z, Y]) ExcessRisk(ctx context.Context, m Model[Z, Y]) (float64, error) {
	return theoryOf(t.theory).ExcessRisk(live(ctx), orZero(m.model))
}

// Margin returns γ(x), by how much the second best prediction at x is worse than the best.
func (t Theory[Z, Y]) Margin(x []float64) (float64, error) { return theoryOf(t.theory).Margin(x) }

// Margins returns the distribution of the margin, P(γ(X) ≤ ε) against ε, for this
// theory and any others beside it. The less mass it has near 0, the faster the
// excess risk falls.
func (t Theory[Z, Y]) Margins(others ...Theory[Z, Y]) Curve {
	theories := []*theory.Theory{theoryOf(t.theory)}
	for _, other := range others {
		theories = append(theories, theoryOf(other.theory))
	}
	curve, _ := curveOf(theory.Margins(theories), nil)
	return curve
}

// ExcessSurrogateRisk returns R(g) − R(g*) for a model from a Framework, under its
// surrogate, or from QS, as Inequality describes.
func (t Theory[Z, Y]) ExcessSurrogateRisk(ctx context.Context, m Model[Z, Y]) (float64, error) {
	return theoryOf(t.theory).ExcessSurrogateRisk(live(ctx), orZero(m.model))
}

// Inequality returns both sides of the comparison inequality for a QS model of the
// theory's loss:
//
//	E(f) − E(f*) ≤ q·√(R(g) − R(g*))
//
// Here g(x) = Σ α_i(x) U_{y_i}, R is its squared risk, and q = 2·max_z ‖F_z‖₂. F and U
// are the loss's decomposition if it has one in closed form. Otherwise U_y is a unit
// vector, and F_z is a row of the loss's matrix: a row, since columns give a false
// bound for a loss that is not symmetric.
func (t Theory[Z, Y]) Inequality(ctx context.Context, m Model[Z, Y]) (Inequality, error) {
	q, err := theoryOf(t.theory).Inequality(live(ctx), orZero(m.model))
	return Inequality(q), err
}

// Rates returns the excess risk of each learner, under each loss, against the size
// of a sample from the problem, with the slopes on logarithmic axes. The default
// Sizes double from 16 to 512, and each has 5 Repeats, whose standard errors are
// the bands. The theory bounds the excess risk by a multiple of n^(−1/4), and the
// least multiple that stays above the curves is drawn. Smooth problems fall faster.
func (c Comparison[Z, Y]) Rates(ctx context.Context, p Problem[Y], options ...CurveOption) (Rates, error) {
	return rates(ctx, orZero(c.comparison), p.problem, options)
}

// Rates is Comparison.Rates for one learner under its own loss.
func (l Learner[Z, Y]) Rates(ctx context.Context, p Problem[Y], options ...CurveOption) (Rates, error) {
	return rates(ctx, alone(l.learner), p.problem, options)
}

func rates(ctx context.Context, c *evaluate.Comparison, p *theory.Problem, options []CurveOption) (Rates, error) {
	r, err := theory.RatesOf(live(ctx), *c, orZero(p), sizesOf(512, 5, options))
	curve, err := curveOf(r.Curve, err)
	return Rates{curve, r.Slopes}, err
}
