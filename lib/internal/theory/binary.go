package theory

import (
	"cmp"
	"fmt"

	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/surrogate"
)

// SurrogateCurve returns binary surrogates against the margin y·g, over the 0-1 loss.
func SurrogateCurve(surrogates []learner.Surrogate) (result.Curve, error) {
	curve := result.Curve{Title: "Surrogate losses", XLabel: "margin y·g", YLabel: "loss"}
	err := addBinary(&curve, surrogates, -1.5, 2.5, func(p surrogate.Population, margin float64) float64 {
		return p.Value(nil, []float64{margin}, []float64{1})
	})
	curve.Series = append(curve.Series, result.Series{Name: "0-1", X: []float64{-1.5, 0, 0, 2.5}, Y: []float64{1, 1, 0, 0}, Reference: true})
	return curve, err
}

// MinimizerCurve returns the g that minimises each binary surrogate's expected
// value, against the probability that y is 1.
func MinimizerCurve(surrogates []learner.Surrogate) (result.Curve, error) {
	curve := result.Curve{Title: "Population minimisers", XLabel: "ρ(y = 1 | x)", YLabel: "g*(x)"}
	err := addBinary(&curve, surrogates, 0.025, 0.975, func(p surrogate.Population, eta float64) float64 {
		return p.Best([]float64{1 - eta, eta})[0]
	})
	return curve, err
}

func addBinary(c *result.Curve, surrogates []learner.Surrogate, from, to float64, value func(surrogate.Population, float64) float64) error {
	const steps = 200
	for _, s := range surrogates {
		loss, err := s.On(learner.SignCoding, 2)
		if err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(s.Name, "surrogate"), err)
		}
		series := result.Series{Name: s.Name}
		for i := range steps + 1 {
			x := from + (to-from)*float64(i)/steps
			series.X, series.Y = append(series.X, x), append(series.Y, value(surrogate.Population{Loss: loss, Codes: [][]float64{{-1}, {1}}}, x))
		}
		c.Series = append(c.Series, series)
	}
	return nil
}
