package sp_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/sp"
)

// overlapping returns Gaussian classes of unequal sizes, and each row's true probabilities by Bayes's rule.
func overlapping(seed uint64, n, classes int) (data sp.Data[int], truth [][]float64) {
	rng := rand.New(rand.NewPCG(seed, 2))
	center := func(c int) []float64 { return []float64{1.3 * math.Cos(2*float64(c)), 1.3 * math.Sin(2*float64(c))} }
	for range n {
		y := rng.IntN(classes+1) % classes // class 0 is twice as common
		x, p := floats.AddTo(make([]float64, 2), center(y), []float64{rng.NormFloat64(), rng.NormFloat64()}), make([]float64, classes)
		for c := range p {
			p[c] = math.Exp(-math.Pow(floats.Distance(x, center(c), 2), 2) / 2)
		}
		p[0] *= 2
		data.X, data.Y, truth = append(data.X, x), append(data.Y, y), append(truth, floats.ScaleTo(p, 1/floats.Sum(p), p))
	}
	return data, truth
}

func meanGap(p, truth [][]float64) (gap float64) {
	for i, row := range truth {
		gap += floats.Distance(p[i], row, 1) / float64(len(truth)*len(row))
	}
	return gap
}

func TestProbabilitiesOfClassesAreNearBayess(t *testing.T) {
	for _, classes := range []int{2, 3} {
		train, _ := overlapping(1, 500, classes)
		test, truth := overlapping(2, 300, classes)
		loss, k := sp.Classes(classes).ZeroOne(), sp.Gaussian(0.1)
		learners := []sp.Learner[int, int]{
			loss.QS(sp.Ridge(k, 0.01)).Standardized(), loss.QS(sp.AutoRidge()), loss.Auto(), loss.QS(sp.NearestNeighbors(60)), sp.Ordinal(classes).QS(sp.Nystrom(k, 0.01, 30)),
			loss.SVM(sp.Linear(), 10), loss.Framework(sp.OneHotCoding, sp.LogisticSurrogate()).Learner(sp.Linear(), 0.1),
			loss.Framework(sp.SimplexCoding, sp.SquaredSurrogate()).Learner(k, 0.01),
		}
		if classes == 2 {
			learners = append(learners, loss.Framework(sp.SignCoding, sp.HingeSurrogate()).Learner(sp.Linear(), 0.01))
		}
		test.Y = nil
		for _, l := range learners {
			p := must(must(l.Fit(t.Context(), train)).Probabilities(t.Context(), test))
			wantNear(t, "a row's sum", floats.Sum(p[0]), 1, 1e-12)
			wantNear(t, l.String()+": the gap", meanGap(p, truth), 0, 0.05)
		}
	}
}

func TestProbabilitiesOfLabelsAreNearTheTruth(t *testing.T) {
	train, test := noisySets(1, 500, 3, 4), noisySets(2, 300, 3, 4)
	var truth [][]float64
	for i, x := range test.X {
		truth = append(truth, make([]float64, 4))
		for j := range 4 {
			truth[i][j] = math.Erfc(-(x[j%3]+0.5*x[(j+1)%3]-0.3)/0.5/math.Sqrt2) / 2
		}
	}
	ridge := sp.Ridge(sp.Gaussian(0.05), 1e-3)
	for _, l := range []sp.Learner[sp.Set, sp.Set]{
		sp.FScore(4).QS(ridge), sp.FScore(4).Auto(), sp.Hamming(4).Auto(), sp.ZeroOne(4).Auto(), sp.FScore(4).Threshold(ridge), sp.Hamming(4).SVM(sp.Linear(), 30),
		sp.Hamming(4).Framework(sp.SignCoding, sp.LogisticSurrogate()).Learner(sp.Linear(), 0.1),
	} {
		wantNear(t, l.String()+": the gap", meanGap(must(must(l.Fit(t.Context(), train)).Probabilities(t.Context(), test)), truth), 0, 0.04)
	}
}

// On its own training rows this model is never wrong.
func TestAModelThatMemorisesIsNotSure(t *testing.T) {
	train, _ := overlapping(1, 500, 3)
	test, _ := overlapping(2, 2000, 3)
	r := must(must(sp.Classes(3).ZeroOne().QS(sp.NearestNeighbors(1)).Fit(t.Context(), train)).Reliability(t.Context(), test))
	if r.Error > 0.06 || slices.Max(r.Predicted) > 0.85 {
		t.Error(r)
	}
}

func TestCalibrationAndSavedModels(t *testing.T) {
	ctx, loss, path := t.Context(), sp.Classes(3).ZeroOne(), filepath.Join(t.TempDir(), "model")
	train, _ := overlapping(1, 100, 3)
	held, _ := overlapping(2, 600, 3)
	test, truth := overlapping(3, 200, 3)
	reload := func(m sp.Model[int, int]) sp.Model[int, int] {
		if err := m.Save(path); err != nil {
			t.Fatal(err)
		}
		return must(loss.Load(path))
	}
	same := func(what string, a, b sp.Model[int, int]) {
		wantNear(t, what, meanGap(must(a.Probabilities(ctx, test)), must(b.Probabilities(ctx, test))), 0, 1e-6)
	}
	qs, svm := must(loss.QS(sp.AutoRidge()).Fit(ctx, train)), must(loss.SVM(sp.Linear(), 10).Fit(ctx, train))
	same("QS, saved first", reload(qs), qs)
	linear := must(loss.Auto().Fit(ctx, train))
	if !strings.Contains(linear.String(), "chose: linear") {
		t.Fatal(linear)
	}
	same("Auto, saved first", reload(linear), linear)
	bare := reload(svm)
	wantError(t, errorOf(bare.Probabilities(ctx, test)), "saved before", "Calibrated")
	calibrated := must(bare.Calibrated(ctx, held))
	wantNear(t, "the gap", meanGap(must(calibrated.Probabilities(ctx, test)), truth), 0, 0.06)
	wantError(t, errorOf(bare.Probabilities(ctx, test)), "saved before")
	same("an SVM, calibrated on other rows", reload(calibrated), calibrated)
	must(svm.Probabilities(ctx, test))
	same("an SVM, calibrated first", reload(svm), svm)
	if p := must(must(sp.Classes(4).ZeroOne().Reuse(qs.Fitted())).Probabilities(ctx, test)); len(p[0]) != 4 || p[0][3] > 0.02 {
		t.Errorf("with a fourth class that no row has: %v", p[0])
	}
}

func TestWhatHasNoProbabilitiesSaysWhy(t *testing.T) {
	ctx, ridge := t.Context(), sp.Ridge(sp.Gaussian(1), 0.1)
	classes, _ := overlapping(1, 10, 3)
	reals, sets, loss := must(sp.SyntheticCurve(10, 0.1, 0, 1)), noisySets(1, 10, 2, 2), sp.Classes(3).ZeroOne()
	wantError(t, errorOf(sp.Model[int, int]{}.Probabilities(ctx, classes)), "empty")
	wantError(t, errorOf(must(sp.Squared().QS(ridge).Fit(ctx, reals)).Probabilities(ctx, reals)), "not for reals")
	wantError(t, errorOf(must(sp.FScore(2).Framework(sp.LossCoding, sp.SquaredSurrogate()).Learner(sp.Linear(), 1).Fit(ctx, sets)).Probabilities(ctx, sets)), "no score for each")
	wantError(t, errorOf(must(loss.QS(ridge).Fit(ctx, classes.Head(1))).Probabilities(ctx, classes)), "1 training rows", "Calibrated")

	model := must(loss.QS(ridge).Fit(ctx, classes))
	cancelled, cancel := context.WithCancel(ctx)
	defer cancel()
	cancelled = sp.WithProgress(cancelled, func(p sp.Progress) {
		if p.Task == "calibrating" {
			cancel()
		}
	})
	if _, err := model.Probabilities(cancelled, classes); !errors.Is(err, context.Canceled) {
		t.Errorf("interrupted: %v", err)
	}
	var warning string
	must(model.Calibrated(sp.WithProgress(ctx, func(p sp.Progress) { warning += p.Warning }), classes))
	if !strings.Contains(warning, "seem to be the training rows") {
		t.Errorf("got the warning %q", warning)
	}
}

func TestDecide(t *testing.T) {
	p := sp.Probabilities{{0.95, 0.05}, {0.7, 0.3}, {0.2, 0.8}, {0.5, 0.5}}
	missCosts5 := [][]float64{{0, 5}, {1, 0}}
	for _, c := range []struct {
		costs [][]float64
		want  []int
	}{{[][]float64{{0, 1}, {1, 0}}, []int{0, 0, 1, 0}}, {missCosts5, []int{0, 1, 1, 1}}, {[][]float64{{0, 1}, {1, 0}, {0.25, 0.25}}, []int{0, 2, 1, 2}}} {
		if got := must(p.Decide(c.costs)); !slices.Equal(got, c.want) {
			t.Errorf("costs %v: got %v, want %v", c.costs, got, c.want)
		}
	}
	labels := sp.Probabilities{{0.16, 0.17, 0.9}} // the threshold is 1/6
	if got := must(labels.DecideLabels(missCosts5)); !reflect.DeepEqual(got, []sp.Set{{false, true, true}}) {
		t.Errorf("got %v", got)
	}
	wantError(t, errorOf(labels.Decide([][]float64{{0, 1, 1}})), "sum to 1.23", "DecideLabels")
	wantError(t, errorOf(p.Decide([][]float64{{0, 1, 1}})), "2 probabilities", "3 columns")
	wantError(t, errorOf(p.Decide([][]float64{{0, 1}, {1}})), "row 1 has 1 costs")
	wantError(t, errorOf(p.Decide([][]float64{{0, math.NaN()}})), "finite")
	wantError(t, errorOf(p.DecideLabels([][]float64{{0, 1}})), "want 2×2")
}
