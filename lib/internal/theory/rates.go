package theory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/internal/evaluate"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/result"
)

// Rates are learning curves of excess risk.
type Rates struct {
	Curve  result.Curve // a series for each learner, and the n^(−1/4) bound as a reference
	Slopes []float64    // of each learner's log excess risk against log n; NaN if it reaches 0 too soon
}

// RatesOf returns the excess risk of each learner, under each loss, against the size
// of a sample from the problem, with the slopes on logarithmic axes. The
// theory bounds the excess risk by a multiple of n^(−1/4), and the
// least multiple that stays above the curves is drawn. Smooth problems fall faster.
func RatesOf(ctx context.Context, c evaluate.Comparison, p *Problem, set evaluate.Sizes) (Rates, error) {
	if err := cmp.Or(c.Check(), evaluate.CheckRepeats(set.Repeats)); err != nil {
		return Rates{}, err
	}
	if len(set.Sizes) == 0 || set.Sizes[0] < 1 {
		return Rates{}, fmt.Errorf("got the sizes %v, want sizes of 1 or more", set.Sizes)
	}
	ctx, bar := progress.Start(ctx, "excess risk", len(c.Learners)*len(set.Sizes)*set.Repeats)
	defer bar.Finish()
	theories := make([]*Theory, len(c.Losses))
	for j, l := range c.Losses {
		var err error
		if theories[j], err = New(ctx, l, p); err != nil {
			return Rates{}, err
		}
	}
	curve := result.Curve{Title: "Excess risk: " + p.Name, XLabel: "training rows", YLabel: "E(f) − E(f*)", LogX: true, LogY: true}
	for i, name := range c.Names() {
		series := make([]result.Series, len(theories))
		for _, n := range set.Sizes {
			excesses, seeds := make([][]float64, len(theories)), random.New(set.Seed)
			for range set.Repeats {
				notes, err := appendExcesses(ctx, excesses, theories, c.Learners[i], n, seeds.Uint64())
				if err != nil {
					return Rates{}, fmt.Errorf("%s on %d rows: %w", name, n, err)
				}
				// One note for each learner is warning enough.
				if len(notes) > 0 && !slices.ContainsFunc(curve.Notes, func(note string) bool { return strings.HasPrefix(note, name+" on ") }) {
					curve.Notes = append(curve.Notes, fmt.Sprintf("%s on %d rows: %s", name, n, notes[0]))
				}
				bar.Add(1)
			}
			for j := range series {
				if series[j].Name = name; len(series) > 1 {
					series[j].Name += ": " + c.Losses[j].Name
				}
				series[j].Append(float64(n), result.EstimateOf(excesses[j]))
			}
		}
		curve.Series = append(curve.Series, series...)
	}
	return withSlopes(curve), nil
}

// appendExcesses fits one sample, and appends its excess risk under each theory.
func appendExcesses(ctx context.Context, excesses [][]float64, theories []*Theory, l *model.Learner, n int, seed uint64) (notes []string, _ error) {
	train, err := theories[0].problem.Sample(n, seed)
	if err != nil {
		return nil, err
	}
	m, err := l.Fit(ctx, train)
	if err != nil {
		return nil, err
	}
	for j, t := range theories {
		excess, err := t.ExcessRisk(ctx, m)
		if err != nil {
			return nil, err
		}
		excesses[j] = append(excesses[j], excess)
	}
	return m.Predictor.Describe().Notes, nil
}

// withSlopes fits the slopes, and adds them and the bound to the curve.
func withSlopes(curve result.Curve) Rates {
	var r Rates
	multiple := 0.0
	for i, s := range curve.Series {
		var logN, logExcess []float64
		for k, excess := range s.Y {
			if excess > 0 {
				logN, logExcess = append(logN, math.Log(s.X[k])), append(logExcess, math.Log(excess))
			}
			multiple = max(multiple, excess*math.Pow(s.X[k], 0.25))
		}
		slope := math.NaN()
		if len(logN) > 1 {
			_, slope = stat.LinearRegression(logN, logExcess, nil, false)
			curve.Series[i].Name += fmt.Sprintf(" (slope %.2f)", slope)
		}
		r.Slopes = append(r.Slopes, slope)
	}
	bound := result.Series{Name: fmt.Sprintf("%.2g·n^(−1/4)", multiple), X: slices.Clone(curve.Series[0].X), Reference: true}
	for _, n := range bound.X {
		bound.Y = append(bound.Y, multiple*math.Pow(n, -0.25))
	}
	curve.Series = append(curve.Series, bound)
	r.Curve = curve
	return r
}
