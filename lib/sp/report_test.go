package sp_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

// reportOn returns the report of a model that predicts the labels that it was trained on.
func reportOn[Z, Y any](t *testing.T, loss sp.Loss[Z, Y], trained, truth []Y, options ...sp.ReportOption) sp.Report {
	t.Helper()
	var x [][]float64
	for i := range truth {
		x = append(x, []float64{float64(i)})
	}
	model := must(loss.QS(sp.NearestNeighbors(1)).Fit(t.Context(), sp.Data[Y]{X: x, Y: trained}))
	return must(model.Report(t.Context(), sp.Data[Y]{X: x, Y: truth}, options...))
}

func wantMeasures(t *testing.T, r sp.Report, want map[string]float64) {
	t.Helper()
	for name, value := range want {
		wantNear(t, name, must(r.Value(name)), value, 1e-12)
	}
}

func TestReportsEqualSumsByHand(t *testing.T) {
	// Class 3 is neither true nor predicted, and so is left out.
	r := reportOn(t, sp.Classes(4).ZeroOne().WithLabelNames("a", "b", "c", "d"), []int{0, 0, 1, 1, 1}, []int{0, 1, 1, 1, 2})
	wantMeasures(t, r, map[string]float64{"Accuracy": 0.6, "micro F1": 0.6, "macro F1": 4. / 9, "macro precision": 7. / 18, "macro recall": 5. / 9})
	if want := (sp.LabelScore{Name: "a", Precision: 0.5, Recall: 1, F1: 2. / 3, Support: 1}); len(r.Labels) != 3 || r.Labels[0] != want || !strings.Contains(r.String(), "here 1 of 3") {
		t.Error(r)
	}
	wantError(t, errorOf(r.Value("F1")), `"macro F1"`)

	r = reportOn(t, sp.Hamming(3), []sp.Set{{true, true, false}, {false, false, false}, {true, false, false}}, []sp.Set{{true, false, false}, {false, false, false}, {false, true, false}})
	wantMeasures(t, r, map[string]float64{"accuracy": 1. / 3, "per-example F1": 5. / 9, "micro F1": 0.4, "micro precision": 1. / 3, "micro recall": 0.5, "macro F1": 2. / 9})

	r = reportOn(t, sp.GradedNDCG(3), []sp.Grades{{3, 2, 1}, {3, 2, 1}}, []sp.Grades{{0, 1, 2}, {0, 0, 0}}, sp.Cutoffs{2, 9})
	second := 1 / math.Log2(3)
	wantMeasures(t, r, map[string]float64{"NDCG@2": second / (3 + second) / 2, "NDCG@9": 1 - r.Measures[0].Value, "MAP": (1./2 + 2./3) / 2 / 2})

	r = reportOn(t, sp.Absolute(), []float64{1, 2, 6}, []float64{0, 2, 4})
	wantMeasures(t, r, map[string]float64{"mean absolute error": 1, "root mean squared error": math.Sqrt(5. / 3), "R²": 3. / 8})
}

func TestTheReportsLogLossIsThatOfTheProbabilities(t *testing.T) {
	train, _ := overlapping(1, 60, 3)
	test, _ := overlapping(2, 50, 3)
	model, want := must(sp.Classes(3).ZeroOne().QS(sp.Ridge(sp.Gaussian(0.2), 0.01)).Fit(t.Context(), train)), 0.0
	for i, p := range must(model.Probabilities(t.Context(), test)) {
		want -= math.Log(p[test.Y[i]]) / 50
	}
	wantMeasures(t, must(model.Report(t.Context(), test)), map[string]float64{"log loss": want})
	wantError(t, errorOf(model.Report(t.Context(), test, sp.Cutoffs{0})), "cutoff of 0")
}

// Shuffling a feature of variance 1 and weight w raises the squared error by 2w².
func TestImportanceOfALinearModel(t *testing.T) {
	rng, data := rand.New(rand.NewPCG(1, 1)), sp.Data[float64]{FeatureNames: []string{"weak", "idle", "strong"}}
	for range 1000 {
		x := []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		data.X, data.Y = append(data.X, x), append(data.Y, x[0]-2*x[2])
	}
	model, first := must(sp.Squared().QS(sp.Ridge(sp.Polynomial(1, 1, 1), 1e-8)).Fit(t.Context(), data.Head(100))), slices.Clone(data.X[0])
	r := must(model.Importance(t.Context(), data, sp.Repeats(3)))
	for j, want := range []float64{2, 0, 8} {
		wantNear(t, r.Columns[j], r.Rises[j], want, 0.12*want+1e-4)
	}
	if text := r.String(); strings.Index(text, "strong") > strings.Index(text, "weak") || !slices.Equal(data.X[0], first) {
		t.Errorf("%s\nand the first row is %v", text, data.X[0])
	}
	small := data.Head(20)
	if again := must(model.Importance(t.Context(), small)); !reflect.DeepEqual(again, must(model.Importance(t.Context(), small))) || reflect.DeepEqual(again, must(model.Importance(t.Context(), small, sp.Seed(1)))) {
		t.Error("the seed does not decide")
	}
	wantError(t, errorOf(model.Importance(t.Context(), data.Head(1))), "two rows")
}

// On random labels a shuffle often mends as many rows as it spoils.
func TestImportanceIsZeroWhereChangesCancel(t *testing.T) {
	rng, data := rand.New(rand.NewPCG(1, 1)), sp.Data[int]{}
	for range 40 {
		data.X, data.Y = append(data.X, []float64{rng.Float64(), rng.Float64(), rng.Float64()}), append(data.Y, rng.IntN(2))
	}
	train, test, _ := data.Split(0.5, 1)
	model, cancelled := must(sp.Classes(2).ZeroOne().QS(sp.NearestNeighbors(1)).Fit(t.Context(), train)), 0
	for seed := range sp.Seed(100) {
		r := must(model.Importance(t.Context(), test, seed))
		for j, rise := range r.Rises {
			if rise != 0 && math.Abs(rise) < 0.009 { // one mistake in 5 shuffles of 20 rows is 0.01
				t.Fatalf("seed %d: got the rise %v, want 0", seed, rise)
			} else if rise == 0 && r.StdErrs[j] > 0 {
				cancelled++
			}
		}
	}
	if cancelled == 0 {
		t.Error("no changes cancelled")
	}
}

func TestATablesColumnsAreShuffledAndSplitByName(t *testing.T) {
	data := must(sp.ReadClasses("testdata/penguins_raw.csv", sp.LabelColumns("Species"), sp.AutoColumns()))
	train, test, err := data.SplitBy(0.3, sp.TimesIn("Date Egg"))
	if err != nil {
		t.Fatal(err)
	}
	// Which column matters most depends on the learner, so this one is fixed.
	linear := must(sp.Classes(3).ZeroOne().QS(sp.Ridge(sp.Linear(), 0.01)).Fit(t.Context(), train))
	r := must(linear.Importance(t.Context(), test))
	if top := r.Columns[slices.Index(r.Rises, slices.Max(r.Rises))]; top != "Culmen Length (mm)" || !slices.Contains(r.Columns, "Island") {
		t.Error(r)
	}
	model := must(sp.Classes(3).ZeroOne().Auto().Fit(t.Context(), train))
	if loss := must(must(model.Report(t.Context(), test)).Value("log loss")); loss > 0.2 {
		t.Errorf("the log loss is %v", loss)
	}
	var sizes []int
	for _, fold := range must(data.Folds(sp.GroupsIn("island"), sp.Folds(3))) {
		sizes = append(sizes, len(fold.Test))
	}
	if slices.Sort(sizes); !slices.Equal(sizes, []int{52, 124, 168}) {
		t.Errorf("the islands have %v penguins", sizes)
	}
	wantError(t, errorOf(data.Folds(sp.TimesIn("Island"))), "read as category")
	wantError(t, errorOf(data.Folds(sp.GroupsIn("Sex"))), "gap")
}

func TestReportsOfRankingsEqualScikitLearns(t *testing.T) {
	var queries []struct {
		Scores   []float64
		Grades   sp.Grades
		K        int
		NDCG, AP float64
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/sklearn_rankings.json")), &queries); err != nil || len(queries) == 0 {
		t.Fatal(err)
	}
	// This model scores an item by its one feature.
	rising := sp.Data[sp.Grades]{X: [][]float64{{0, 1}}, Y: []sp.Grades{{0, 1}}, PartWidth: 1}
	model := must(sp.GradedNDCG(sp.AnyLength).QS(sp.Ridge(sp.Linear(), 1)).Fit(t.Context(), rising))
	for _, q := range queries {
		test := sp.Data[sp.Grades]{X: [][]float64{q.Scores}, Y: []sp.Grades{q.Grades}, PartWidth: 1}
		wantMeasures(t, must(model.Report(t.Context(), test, sp.Cutoffs{q.K})), map[string]float64{fmt.Sprint("NDCG@", q.K): q.NDCG, "MAP": q.AP})
	}
	blind := sp.Data[sp.Grades]{X: slices.Repeat([][]float64{{1, 1}}, 9), Y: slices.Repeat([]sp.Grades{{1, 0}}, 9), PartWidth: 1}
	wantNear(t, "the radius on a sorted file", must(model.Conformal(t.Context(), blind, 0.9)).Radius(), (1-1/math.Log2(3))/2, 1e-12)
}
