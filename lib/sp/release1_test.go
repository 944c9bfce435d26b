package sp_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

// Release 1 wrote the file, from the first 12 rows, and gave these predictions.
func TestFormat1ModelWithANilLabelOpens(t *testing.T) {
	model := must(sp.Outputs(nil, 1, "x").ZeroOne().Load(filepath.Join("testdata", "models", "nil-label.model")))
	x := must(sp.ClassProblem(3, 2, 1, 1).Sample(15, 1)).X[12:]
	if got, want := must(model.PredictAll(t.Context(), x)), []any{nil, 1, "x"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOwnLossNeedServeOnlyTheLabelsOfTheData(t *testing.T) {
	byFirstLabel := func(weights ...float64) sp.Loss[sp.Set, sp.Set] { // it panics on the empty set
		return sp.Hamming(3).Reweight("weighted", nil, func(y sp.Set) float64 { return weights[y.Labels()[0]] })
	}
	data := must(noisySets(1, 30, 3, 3).Filter(func(_ []float64, y sp.Set) bool { return y.Size() > 0 }))
	l, path := byFirstLabel(1, 2, 3), filepath.Join(t.TempDir(), "model")
	for _, learner := range []sp.Learner[sp.Set, sp.Set]{l.QS(sp.TraceNorm(sp.Linear(), 0.01)), l.Threshold(sp.Ridge(sp.Linear(), 0.1))} {
		model := must(learner.Fit(t.Context(), data))
		if err := model.Save(path); err != nil {
			t.Fatal(err)
		}
		wantNear(t, "the risk", must(must(l.Load(path)).Risk(t.Context(), data)), must(model.Risk(t.Context(), data)), 0)
	}
	wantError(t, errorOf(byFirstLabel(1, 2, 4).Load(path)), "other costs")
}

func TestBySizeMayChooseCandidates(t *testing.T) {
	l, data, only := sp.Hamming(3), noisySets(1, 20, 3, 3), sp.Set{true, false, true}
	fit := func(chosen sp.Loss[sp.Set, sp.Set]) (sp.Model[sp.Set, sp.Set], error) {
		return l.BySize("sized", func(int) sp.Learner[sp.Set, sp.Set] { return chosen.QS(sp.NearestNeighbors(1)) }).Fit(t.Context(), data)
	}
	for _, z := range must(must(fit(l.OverCandidates(only))).PredictAll(t.Context(), data.X)) {
		if !slices.Equal(z, only) {
			t.Fatalf("got %v, want %v", z, only)
		}
	}
	wantError(t, errorOf(fit(sp.FScore(3))), "BySize is for Hamming")
}

func TestWhatNeedsDenseRowsRefusesOthers(t *testing.T) {
	named := []map[string]float64{{"a": 1, "b": 2}, {"c": 3, "d": 4}}
	wantError(t, errorOf(sp.Tasks(must(sp.Data[float64]{Y: []float64{1, 2}}.WithFeatures(named)))), "task 0", "want dense rows")
	wantError(t, errorOf(sp.LowerHalves(must(sp.Data[int]{Y: []int{0, 1}}.WithFeatures(named)))), "want dense rows")
}

func TestRestrictRefusesANilFunction(t *testing.T) {
	wantError(t, sp.Hamming(3).Restrict(nil).Err(), "the function is nil")
}
