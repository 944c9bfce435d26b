package sp_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/sp"
)

// refitRisk leaves out each row of a sample, with its copies, by fitting again with nλ held fixed.
func refitRisk[Y any](t *testing.T, loss sp.Loss[Y, Y], ridge func(lambda float64) sp.Weighting, lambda float64, data sp.Data[Y], step int) float64 {
	n, total := data.Len(), 0.0
	for _, i := range random.Sample(0, n, n/step) {
		rest := must(data.Filter(func(x []float64, _ Y) bool { return !slices.Equal(x, data.X[i]) }))
		model := must(loss.QS(ridge(lambda*float64(n)/float64(rest.Len()))).Fit(t.Context(), rest))
		total += loss.Of(must(model.Predict(data.X[i])), data.Y[i])
	}
	return total / float64(n/step)
}

func tuningEqualsRefitting[Y any](t *testing.T, loss sp.Loss[Y, Y], data sp.Data[Y]) {
	copied := must(data.Append(data.Head(12), data.Head(4)))
	copied.Y[data.Len()] = data.Y[5] // a copy may have another label
	plain := func(w sp.Weighting) sp.Weighting { return w }
	tuningEqualsRefittingWith(t, loss, data, plain)
	tuningEqualsRefittingWith(t, loss, copied, plain)
	tuningEqualsRefittingWith(t, loss, copied, sp.Weighting.WithIntercept)
}

func tuningEqualsRefittingWith[Y any](t *testing.T, loss sp.Loss[Y, Y], data sp.Data[Y], with func(sp.Weighting) sp.Weighting) {
	kernels, lambdas := sp.Kernels{sp.Linear(), sp.Gaussian(0.2)}, sp.Lambdas{1e-4, 0.1}
	for _, step := range []int{1, 4} {
		model := must(loss.QS(with(sp.AutoRidge(kernels, lambdas, sp.ScoredRows(data.Len()/step)))).Fit(t.Context(), data))
		tuning := must(model.Tuning())
		for i, k := range kernels {
			for j, lambda := range lambdas {
				want := refitRisk(t, loss, func(lambda float64) sp.Weighting { return with(sp.Ridge(k, lambda)) }, lambda, data, step)
				wantNear(t, fmt.Sprint(loss, k, lambda, step), tuning.Risks[i][j], want, 1e-7)
				if want < tuning.Risks[tuning.BestRow][tuning.BestColumn]-1e-7 {
					t.Errorf("%v: %v at λ = %v beats the choice", loss, k, lambda)
				}
			}
		}
		chosen := must(loss.QS(with(sp.Ridge(kernels[tuning.BestRow], lambdas[tuning.BestColumn]))).Fit(t.Context(), data))
		if !slices.Equal(must(model.Alpha(data.X[0])), must(chosen.Alpha(data.X[0]))) {
			t.Errorf("%v: the model is not the fit of its choice", loss)
		}
	}
}

func TestLeaveOneOutEqualsRefitting(t *testing.T) {
	sets := noisySets(1, 72, 5, 4)
	tuningEqualsRefitting(t, sp.Hamming(4), sets)
	tuningEqualsRefitting(t, sp.FScore(4), sets)
	tuningEqualsRefitting(t, sp.FScore(30), noisySets(2, 40, 5, 30)) // its embedding is wider than n
	reals := sp.Data[float64]{X: sets.X}
	for _, x := range sets.X {
		reals.Y = append(reals.Y, math.Sin(x[0])+x[1])
	}
	tuningEqualsRefitting(t, sp.Cauchy(1, sp.Within(-5, 5)), reals) // decoded from α itself
}

// With K = I a held-out row's θ is pure rounding error, which must not give its label away.
func TestLeaveOneOutLearnsNothingFromAnIdentityKernel(t *testing.T) {
	data := noisySets(1, 100, 20, 3)
	loss := sp.Hamming(3)
	empty := must(loss.Mean(slices.Repeat([]sp.Set{make(sp.Set, 3)}, 100), data.Y))
	for _, risk := range must(fitHamming(t, sp.AutoRidge(sp.Kernels{sp.Gaussian(1e4)}), data).Tuning()).Risks[0] {
		wantNear(t, "the risk", risk, empty, 1e-12)
	}
}

func TestAutoRidgeFindsScalesAndBandwidths(t *testing.T) {
	spoilt := func(seed uint64) sp.Data[sp.Set] {
		data := noisySets(seed, 200, 3, 1)
		for _, x := range data.X {
			x[2] = 1e9 + 1e4*x[2] // irrelevant, and far larger
		}
		return data
	}
	stripes := func(seed uint64) sp.Data[sp.Set] {
		data := noisySets(seed, 300, 1, 1)
		for i, x := range data.X {
			data.Y[i][0] = math.Sin(12*x[0]) > 0
		}
		return data
	}
	for _, problem := range []func(uint64) sp.Data[sp.Set]{spoilt, stripes} {
		model := fitHamming(t, sp.AutoRidge(), problem(1))
		if risk := must(model.Risk(t.Context(), problem(2))); risk > 0.2 { // guessing errs on 0.4 or more
			t.Errorf("the risk is %v with\n%v", risk, model)
		}
	}
}

func TestScaledRepeatsTheChoiceOfAutoRidge(t *testing.T) {
	wine, loss := sp.Wine(), sp.Ordinal(3)
	for _, scaling := range []sp.Scaling{sp.Unscaled, sp.ZScores, sp.UnitRange} {
		auto := must(loss.QS(sp.AutoRidge(sp.Scalings{scaling})).Fit(t.Context(), wine))
		chosen := must(auto.Tuning())
		// The second scaling replaces the first.
		again := must(loss.QS(sp.Ridge(chosen.Kernel, chosen.Lambda)).Standardized().Scaled(chosen.Scaling).Fit(t.Context(), wine))
		if got, want := must(again.Alpha(wine.X[7])), must(auto.Alpha(wine.X[7])); !floats.EqualApprox(got, want, 1e-9) {
			t.Errorf("%v: got the weights %v, want %v", scaling, got[:3], want[:3])
		}
	}
	if _, err := loss.QS(sp.NearestNeighbors(1)).Scaled(7).Fit(t.Context(), wine); err == nil || !strings.Contains(err.Error(), "got scaling 7") {
		t.Errorf("got the error %v for an unknown scaling", err)
	}
}

func TestAutoRidgeOnDegenerateData(t *testing.T) {
	for _, x := range [][][]float64{{{1, 2}}, {{0}, {0}, {0}}, {{3, 3}, {3, 3}, {3, 3}, {3, 3}}} {
		data := sp.Data[sp.Set]{X: x, Y: slices.Repeat([]sp.Set{{true, false}}, len(x))}
		if got := must(fitHamming(t, sp.AutoRidge(), data).Predict(x[0])); !slices.Equal(got, data.Y[0]) {
			t.Errorf("on %v: predicted %v", x, got)
		}
	}
}

func TestAutoRidgeSaysWhatItLeftOut(t *testing.T) {
	model := fitHamming(t, sp.AutoRidge(sp.SearchRows(70), sp.ScoredRows(30), sp.Centers(25)), noisySets(1, 200, 3, 2))
	if text := model.String(); !strings.Contains(text, "searched on 70 of 200 rows; scored on 30 rows") {
		t.Error(text)
	}
	wantError(t, errorOf(fitHamming(t, sp.NearestNeighbors(1), noisySets(1, 5, 3, 2)).Tuning()), "AutoRidge")
}

// The reference figures are numpy's, from a leave-one-out search over linear and Gaussian kernels.
func TestAutoRidgeKeepsUpWithTheReference(t *testing.T) {
	dataFile(t, "birds")
	if os.Getenv("SP_SLOW") == "" {
		t.Skip("fits six models")
	}
	for set, risks := range map[string][]float64{"birds": {0.526, 0.056, 1 - 0.633}, "medical": {0.338, 0.0117, 1 - 0.804}} {
		train, test, err := sp.Fetch(t.Context(), set)
		if err != nil {
			t.Fatal(err)
		}
		m := len(train.Y[0])
		for i, loss := range []sp.Loss[sp.Set, sp.Set]{sp.ZeroOne(m), sp.Hamming(m), sp.FScore(m)} {
			if risk := must(must(loss.QS(sp.AutoRidge()).Fit(t.Context(), train)).Risk(t.Context(), test)); risk > 1.05*risks[i] {
				t.Errorf("%s, %v: the risk is %v, and the reference's %v", set, loss, risk, risks[i])
			}
		}
	}
}

func ExampleAutoRidge() {
	var ring sp.Data[sp.Set] // no line separates it from its centre
	for i := range 60 {
		radius, angle := float64(1+i%2), float64(i)
		ring.X = append(ring.X, []float64{radius * math.Cos(angle), radius * math.Sin(angle)})
		ring.Y = append(ring.Y, sp.Set{radius > 1})
	}
	weights := sp.AutoRidge(sp.Kernels{sp.Linear(), sp.Gaussian(1)})
	model, _ := sp.Hamming(1).QS(weights).Fit(context.Background(), ring)
	tuning, _ := model.Tuning()
	fmt.Println(tuning.Kernel, tuning.Risks[tuning.BestRow][tuning.BestColumn])
	// Output: Gaussian(γ = 1) 0
}
