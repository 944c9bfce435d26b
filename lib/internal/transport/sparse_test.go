package transport

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
)

// The truth takes every sum of Sinkhorn's iteration as a log-sum-exp.
func TestListedKernelsIterateAsWholeOnesDo(t *testing.T) {
	const n, iterations = 270, 25
	rng := rand.New(rand.NewPCG(1, 2))
	cost, a, b := linalg.New(n, n), make([]float64, n), make([]float64, n)
	for i := range n {
		a[i], b[i] = 0.1+rng.Float64(), 0.1+rng.Float64()
		for j := range n {
			cost.Set(i, j, math.Pow(float64(i-j)/n, 2))
		}
	}
	floats.Scale(1/floats.Sum(a), a)
	floats.Scale(1/floats.Sum(b), b)
	for epsilon, listed := range map[float64]bool{1e-3: false, 1e-5: true} {
		fit := func(own, other, mass []float64) { // the cost is symmetric
			for i := range own {
				own[i] = math.Log(mass[i]) - floats.LogSumExp(floats.AddScaledTo(make([]float64, n), other, -1/epsilon, cost.Row(i)))
			}
		}
		f, g := make([]float64, n), make([]float64, n)
		for j := range g {
			g[j] = math.Log(b[j])
		}
		fit(f, g, a)
		for range iterations {
			fit(g, f, b)
			fit(f, g, a)
		}
		s := NewSolver(Dense(cost), epsilon)
		s.Iterate(t.Context(), a, b, iterations)
		plan, miss := s.Plan(), 0.0
		for i := range n {
			for j := range n {
				miss += math.Abs(plan.At(i, j) - math.Exp(f[i]+g[j]-cost.At(i, j)/epsilon))
			}
		}
		if !(miss < 1e-12) {
			t.Errorf("ε = %v: the plan is off by %v", epsilon, miss)
		}

		// Newton's method multiplies vectors of either sign.
		v, got, want := floats.SubTo(make([]float64, n), a, b), make([]float64, n), make([]float64, n)
		s.kernel.forward(got, v)
		s.kernel.backward(want, floats.MulTo(got, got, a))
		for range listAfter + 1 {
			s.kernel.roundTrip(t.Context(), got, v, a, false)
		}
		used := slices.ContainsFunc(s.kernel.(*block).shares, func(h share) bool { return h.listed })
		if miss := floats.Distance(got, want, 1); used != listed || !(miss < 1e-14*floats.Norm(want, 1)) {
			t.Errorf("ε = %v: listed is %v, and a product is off by %v", epsilon, used, miss)
		}
	}
}
