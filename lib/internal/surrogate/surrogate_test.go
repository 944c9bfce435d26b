package surrogate

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/chain"
	"github.com/structpred/structpred/lib/internal/linalg"
)

func populations() map[string]Population {
	signs, oneHot, simplex := [][]float64{{-1}, {1}}, [][]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, NewSimplex(3)
	binary := func(l Loss) Population {
		return Population{l, signs, [][]float64{{0, 1}, {1, 0}}, func(g []float64) int { return floats.MaxIdx([]float64{0, g[0]}) }}
	}
	costs := [][]float64{{0, 1, 1}, {1, 0, 1}, {1, 1, 0}}
	nearest := func(g []float64) int { return floats.MaxIdx(simplex.Scores(g)) }
	return map[string]Population{
		"squared": binary(Squared()), "logistic": binary(Logistic()), "hinge": binary(Hinge()),
		"one-hot squared": {Squared(), oneHot, costs, floats.MaxIdx},
		"softmax":         {Softmax(), oneHot, costs, floats.MaxIdx},
		"Crammer-Singer":  {CrammerSinger(3), oneHot, costs, floats.MaxIdx},
		"simplex softmax": {simplex.Softmax(), simplex, costs, nearest},
		"simplex hinge":   {simplex.Hinge(), simplex, costs, nearest},
	}
}

func random(rng *rand.Rand, rows, cols int) linalg.Matrix {
	m := linalg.New(rows, cols)
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	return m
}

func checkGradient(t *testing.T, name string, risk Risk, w []float64) {
	t.Helper()
	got := make([]float64, len(w))
	value := func(w []float64) float64 {
		v, err := risk(t.Context(), got, w)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	want := fd.Gradient(nil, value, w, &fd.Settings{Formula: fd.Central})
	if value(w); !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("%s: the gradient is %v, but finite differences give %v", name, got, want)
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, p := range populations() {
		rng := rand.New(rand.NewPCG(1, 1))
		checkGradient(t, name, p.Loss.Risk(Dense(random(rng, len(p.Codes), 4)), p.Codes), random(rng, len(p.Codes[0]), 4).Data)
	}
	rng, s := rand.New(rand.NewPCG(2, 2)), Sequences{Classes: 3, Labels: [][]int{{0, 2, 1}, {1}, {2, 2}}}
	checkGradient(t, "CRF", Linear(Dense(random(rng, 6, 2)), 3, s.LogLoss), random(rng, 1, 6+chain.PairCount(3)).Data)
	checkGradient(t, "CRF without pairs", Linear(Dense(random(rng, 6, 2)), 3, s.LogLoss), random(rng, 1, 6).Data)
	checkGradient(t, "stacked", s.Stacked(random(rng, 6, 3)), random(rng, 1, 1+chain.PairCount(3)).Data)
}

func TestClosedFormsEqualTheEllipsoidMethod(t *testing.T) {
	for name, p := range populations() {
		rng, searched := rand.New(rand.NewPCG(3, 3)), p
		searched.Minimizer = nil
		for range 10 {
			rho := RandomDistribution(rng, len(p.Codes))
			got, want := p.Best(rho), searched.Best(rho)
			if math.Abs(p.Risk(nil, got, rho)-p.Risk(nil, want, rho)) > 1e-7 || !floats.EqualApprox(got, want, 0.01) {
				t.Errorf("%s at ρ = %v: the closed form is %v, but the search gives %v", name, rho, got, want)
			}
		}
	}
}

func TestCalibrationEqualsClosedForms(t *testing.T) {
	entropy := func(e float64) float64 { return ((1+e)*math.Log(1+e) + (1-e)*math.Log(1-e)) / 2 }
	levels := []float64{0.1, 0.3, 0.45, 0.7, 0.9}
	for name, want := range map[string]func(float64) float64{
		"squared":         func(e float64) float64 { return e * e },
		"hinge":           func(e float64) float64 { return e },
		"logistic":        entropy,
		"one-hot squared": func(e float64) float64 { return e * e / 2 },
		"softmax":         entropy,
		"Crammer-Singer":  func(e float64) float64 { return max(0, 2*e-1) },
	} {
		values, err := populations()[name].Calibration(t.Context(), levels, func() {})
		if err != nil {
			t.Fatal(err)
		}
		for i, e := range levels {
			if values[i] < want(e)-1e-9 || values[i] > 1.02*want(e)+1e-5 {
				t.Errorf("%s: H(%v) = %v, want %v", name, e, values[i], want(e))
			}
		}
	}
}

func TestMinimizeBracketsTheClosedForm(t *testing.T) {
	const lambda = 0.01
	rng := rand.New(rand.NewPCG(4, 4))
	features, codes := random(rng, 30, 5), random(rng, 30, 2).ToRows()
	want, err := LeastSquares(t.Context(), features, codes, lambda)
	if err != nil {
		t.Fatal(err)
	}
	risk := Squared().Risk(Dense(features), codes)
	least, _ := risk(t.Context(), make([]float64, 10), want)
	least += lambda * floats.Dot(want, want)
	got, converged, err := Minimize(t.Context(), risk, 10, Settings{Lambda: lambda, Tolerance: 1e-10, MaxIterations: 100,
		Report: func(upper, lower float64, _ int) {
			if lower > least+1e-12 || upper < least-1e-12 {
				t.Errorf("the minimum %v is outside the bounds %v and %v", least, lower, upper)
			}
		}})
	if err != nil || !converged || !floats.EqualApprox(got, want, 1e-4) {
		t.Errorf("got %v, %v, %v; want %v", got, converged, err, want)
	}
}

func TestMinimizeRaisesAPanicInItsCaller(t *testing.T) {
	defer func() {
		if r := recover(); r != "boom" {
			t.Errorf("recovered %v, want boom", r)
		}
	}()
	_, _, _ = Minimize(t.Context(), func(context.Context, []float64, []float64) (float64, error) { panic("boom") }, 1, Settings{Lambda: 1, MaxIterations: 5})
}
