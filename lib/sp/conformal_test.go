package sp_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

// meanCoverage deals rest many times into 49 rows that calibrate and others that
// test. It checks Coverage against Sets, and returns the mean shares.
func meanCoverage[Z, Y any](t *testing.T, l sp.Learner[Z, Y], data sp.Data[Y], listed bool) (covered, within float64) {
	t.Helper()
	const trials = 150
	train, rest, _ := data.Split(0.85, 1)
	model := must(l.Fit(t.Context(), train))
	for seed := range uint64(trials) {
		test, held, _ := rest.Split(49/float64(rest.Len()), seed)
		test = test.Head(40)
		c := must(model.Conformal(t.Context(), held, 0.9))
		r := must(c.Coverage(t.Context(), test))
		covered, within = covered+r.Covered/trials, within+r.Within/trials
		sets, err := c.Sets(t.Context(), sp.Data[Y]{X: test.X})
		if !listed {
			wantError(t, err, "too large to list", "Radius")
			continue
		}
		holding := 0.0
		for i, set := range must(sets, err) {
			if slices.ContainsFunc(set, func(y Y) bool { return reflect.DeepEqual(y, test.Y[i]) }) {
				holding++
			}
			if len(set) != r.Sizes[i] || len(set) == 0 {
				t.Fatalf("the set %v is said to have %d members", set, r.Sizes[i])
			}
		}
		wantNear(t, "the share of sets that hold the truth", r.Covered, holding/40, 1e-12)
	}
	return covered, within
}

// Without ties the coverage is 45/50 on average, and the mean of the trials has a standard error of 0.005.
func TestConformalCoverageIsWhatWasAskedFor(t *testing.T) {
	ridge := sp.Ridge(sp.Gaussian(0.3), 0.01)
	classes, _ := overlapping(1, 600, 3)
	sets := noisySets(1, 600, 3, 4)
	near := func(what string, got float64) { wantNear(t, what, got, 0.9, 0.02) }
	atLeast := func(what string, got float64) { near(what, min(got, 0.9)) }

	covered, within := meanCoverage(t, sp.Classes(3).ZeroOne().QS(ridge), classes, true)
	near("classes", covered)
	atLeast("the 0-1 radius", within)
	covered, _ = meanCoverage(t, sp.CostMatrix([][]float64{{0, 1, 1}, {0.3, 0.3, 0.3}}).QS(ridge), classes, true)
	near("classes that are not what is predicted", covered)
	covered, within = meanCoverage(t, sp.FScore(4).QS(ridge), sets, true)
	near("label sets", covered)
	atLeast("the F-score's radius", within)
	covered, _ = meanCoverage(t, sp.NDCG(4).QS(ridge), sets, true)
	near("relevant items", covered)
	_, within = meanCoverage(t, sp.Absolute().QS(ridge), must(sp.SyntheticCurve(600, 0.2, 0.05, 1)), false)
	near("reals", within)
	_, within = meanCoverage(t, sp.Hellinger(5).QS(ridge), must(sp.SyntheticHistograms(600, 5, 0.2, 1)), false)
	near("histograms", within)

	rankings := sp.Data[sp.Ranking]{X: sets.X}
	for _, x := range noisySets(1, 600, 3, 4).X {
		r := sp.Ranking{0, 1, 2}
		slices.SortFunc(r, func(a, b int) int { return int(1e6 * (x[a] - x[b] + math.Sin(1e3*x[a]) - math.Sin(1e3*x[b]))) })
		rankings.Y = append(rankings.Y, r)
	}
	covered, within = meanCoverage(t, sp.Kendall(3).QS(ridge), rankings, true)
	atLeast("rankings", covered)
	wantNear(t, "rankings within the radius", within, covered, 1e-12)
}

func TestTheRadiusIsAnOrderStatistic(t *testing.T) {
	ctx := t.Context()
	model := must(sp.Absolute().QS(sp.NearestNeighbors(1)).Fit(ctx, sp.Data[float64]{X: [][]float64{{0}}, Y: []float64{0}}))
	var held sp.Data[float64]
	for i := range 19 {
		held.X, held.Y = append(held.X, []float64{0}), append(held.Y, -float64(1+i*7%19))
	}
	wantNear(t, "the radius", must(model.Conformal(ctx, held, 0.9)).Radius(), 18, 0)
	wantError(t, errorOf(model.Conformal(ctx, held, 0.99)), "at least 99", "19")
	wantError(t, errorOf(model.Conformal(ctx, held, 90)), "between 0 and 1")
	wantError(t, errorOf(sp.Conformal[int, int]{}.Sets(ctx, sp.Iris())), "empty")
}

func TestSetsOfManyLabelsAreRefusedButHaveARadius(t *testing.T) {
	ctx := t.Context()
	train, held := noisySets(1, 30, 20, 80), noisySets(2, 20, 20, 80)
	c := must(must(sp.Hamming(80).QS(sp.Ridge(sp.Linear(), 1)).Fit(ctx, train)).Conformal(ctx, held, 0.9))
	wantError(t, errorOf(c.Sets(ctx, held)), "too large to list", "Radius")
	if r := must(c.Coverage(ctx, held)); r.Sizes != nil || len(r.Notes) != 1 || r.Within < 0.9 {
		t.Error(r)
	}
}
