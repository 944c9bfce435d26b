package theory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/surrogate"
)

// A Verdict says what a framework decides when the distribution of labels is known.
type Verdict struct {
	Framework string
	Labels    []string
	Rho       []float64 // the probability of each label

	Minimizer []float64 // the g of least expected surrogate loss
	Decisions []string  // what it decodes to; several if it leaves a tie
	Bayes     string    // the prediction of least expected loss
	Excess    float64   // by how much the worst of Decisions is worse
}

// Verdict returns what the framework decides with unlimited data, at an input
// whose labels have the probabilities rho, in the order of the space's All.
func (s Study) Verdict(ctx context.Context, rho []float64) (Verdict, error) {
	p, err := s.population(ctx)
	if err == nil {
		err = checkDistribution(rho, len(p.labels))
	}
	if err != nil {
		return Verdict{}, err
	}
	v, _ := p.verdict(rho)
	return v, p.err
}

func (p *population) verdict(rho []float64) (v Verdict, decisions []int) {
	excesses := surrogate.Excesses(p.Costs, rho)
	v = Verdict{Framework: p.name, Labels: p.labels, Rho: slices.Clone(rho), Minimizer: p.Best(rho), Bayes: p.predictions[floats.MinIdx(excesses)]}
	decisions = p.Decisions(v.Minimizer)
	for _, z := range decisions {
		v.Decisions, v.Excess = append(v.Decisions, p.predictions[z]), max(v.Excess, excesses[z])
	}
	return v, decisions
}

// A Consistency is the outcome of a search for a distribution on which a
// framework is not Fisher consistent.
type Consistency struct {
	Framework      string
	Consistent     bool     // no counter-example was found, which is evidence and not proof
	Tried          int      // distributions
	CounterExample *Verdict // nil if Consistent
}

// Consistency searches 2000 seeded distributions (500 for a surrogate of your own
// in several dimensions) for one where decoding the surrogate's minimiser is not a
// Bayes decision. A minimiser that leaves a tie counts by its worst outcome.
func (s Study) Consistency(ctx context.Context) (Consistency, error) {
	p, err := s.population(ctx)
	if err != nil {
		return Consistency{}, err
	}
	return p.consistency(ctx)
}

// slight is the share of a loss's spread below which an excess is put down to the
// nudges that look for ties.
const slight = 100 * surrogate.Nudge

func (p *population) consistency(ctx context.Context) (Consistency, error) {
	c, rng, trials, tolerance := Consistency{Framework: p.name}, random.New(0), p.effort(2000), slight*p.spread()
	ctx, bar := progress.Start(ctx, "checking consistency", trials)
	defer bar.Finish()
	for c.Tried < trials {
		// Whole percentages make a counter-example easy to check by hand. A higher
		// power puts the mass on fewer labels.
		weights, rho := surrogate.RandomDistribution(rng, len(p.labels)), make([]float64, len(p.labels))
		for y := range weights {
			weights[y] = math.Pow(weights[y], float64(1+c.Tried%3))
		}
		for range 100 {
			rho[random.Draw(rng, weights)]++
		}
		for y := range rho {
			rho[y] /= 100
		}
		v, _ := p.verdict(rho)
		if err := cmp.Or(ctx.Err(), p.err); err != nil {
			return Consistency{}, err
		}
		if c.Tried++; v.Excess > tolerance {
			c.CounterExample = &v
			return c, nil
		}
		bar.Add(1)
	}
	c.Consistent = true
	return c, nil
}

// Calibration returns the calibration function of each framework:
// H(ε) is the least excess surrogate risk, at one input, that
// allows an excess risk of ε there. A framework is consistent if H(ε) > 0 for every
// ε > 0. The values come from a numerical search, for at most 16 outputs, and can
// only be too high.
func Calibration(ctx context.Context, studies []*Study) (result.Curve, error) {
	const steps = 20
	curve := result.Curve{Title: "Calibration function", XLabel: "excess risk ε", YLabel: "least excess surrogate risk H(ε)"}
	ctx, bar := progress.Start(ctx, "calibrating", steps*len(studies))
	defer bar.Finish()
	for _, s := range studies {
		p, err := s.population(ctx)
		if err == nil {
			err = p.addCalibration(ctx, &curve, steps, bar)
		}
		if err != nil {
			return result.Curve{}, fmt.Errorf("%s: %w", s.Framework, err)
		}
	}
	return curve, nil
}

func (p *population) addCalibration(ctx context.Context, curve *result.Curve, steps int, bar *progress.Task) error {
	if n := max(len(p.predictions), len(p.labels)); n > maxCalibrated {
		return fmt.Errorf("there are %d outputs, and the calibration function is searched for at most %d", n, maxCalibrated)
	}
	levels := floats.Span(make([]float64, steps+1), 0, p.spread())[1:]
	values, err := p.Calibration(ctx, levels, func() { bar.Add(1) })
	series := result.Series{Name: p.name, X: []float64{0}, Y: []float64{0}}
	for i, h := range values {
		if linalg.Finite(h) {
			series.X, series.Y = append(series.X, levels[i]), append(series.Y, h)
		}
	}
	curve.Series = append(curve.Series, series)
	return cmp.Or(err, p.err)
}
