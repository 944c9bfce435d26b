package display_test

import (
	"math"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

// digits returns a weak model of the digits, and two other parts of them.
func digits() (model sp.Model[int, int], held, test sp.Data[int]) {
	rest, train, _ := sp.Digits().SplitBy(0.035, sp.Stratified())
	held, test, _ = rest.Split(0.5, 1)
	return fit(sp.Classes(10).ZeroOne(), 5e-4, 1e-3, train), held, test
}

func coverageOf[Z, Y any](loss sp.Loss[Z, Y], gamma float64, data sp.Data[Y]) sp.Coverage {
	train, rest, _ := data.Split(0.7, 1)
	held, test, _ := rest.Split(0.5, 1)
	return must(must(fit(loss, gamma, 1e-3, train).Conformal(ctx, held, 0.9)).Coverage(ctx, test))
}

var assessmentExhibits = []exhibit{
	{"probabilities", func() any {
		model, _, test := digits()
		return must(model.Probabilities(ctx, test))
	}, []string{"The first 12 of"}},
	{"reliability", func() any {
		model, _, test := digits()
		return must(model.Reliability(ctx, test))
	}, []string{"the likeliest class", "perfect"}},
	{"report", func() any {
		return must(fit(sp.Classes(3).ZeroOne(), 1, 1e-2, petals()).Report(ctx, petals()))
	}, []string{"macro F1", "versicolor", "log loss"}},
	{"importance", func() any {
		return must(fit(sp.Classes(3).ZeroOne(), 0.3, 1e-2, sp.Iris()).Importance(ctx, sp.Iris()))
	}, []string{"petal", "rise in risk"}},
	{"paired", func() any {
		loss := sp.Classes(3).ZeroOne()
		return must(must(loss.Compare(loss.QS(sp.Ridge(sp.Gaussian(1), 1e-2)), loss.QS(sp.Ridge(sp.Linear(), 1))).CrossValidate(ctx, petals(), sp.Stratified())).Paired(0, 1))
	}, []string{"the first is better"}},
	{"conformal", func() any {
		model, held, _ := digits()
		return must(model.Conformal(ctx, held, 0.95))
	}, []string{"95% of new rows", "radius"}},
	{"coverage-classes", func() any {
		model, held, test := digits()
		return must(must(model.Conformal(ctx, held, 0.95)).Coverage(ctx, test))
	}, []string{"Sizes of the sets", "hold the truth"}},
	{"coverage-sets", func() any {
		var data sp.Data[sp.Set]
		for i := range 600 {
			x, noise, y := normals(6, uint64(i)), normals(6, uint64(1000+i)), make(sp.Set, 6)
			for j := range y {
				y[j] = x[j]+0.6*noise[j] > 0.5
			}
			data.X, data.Y = append(data.X, x), append(data.Y, y)
		}
		return coverageOf(sp.FScore(6), 0.05, data)
	}, []string{"9–16"}},
	{"coverage-reals", func() any {
		var data sp.Data[float64]
		for i, noise := range normals(600, 1) {
			data.X, data.Y = append(data.X, []float64{float64(i) / 100}), append(data.Y, math.Sin(float64(i)/100)+noise/5)
		}
		return coverageOf(sp.Absolute(), 1, data)
	}, []string{"beyond it"}},
}

func TestReportsAndImportancesAreTablesToo(t *testing.T) {
	report := sp.Report{Measures: []sp.Measure{{Name: "R²", Value: 0.123456}}, Labels: []sp.LabelScore{{Name: "a", Precision: 1, Recall: 0.5, F1: 2. / 3, Support: 2}}}
	for want, v := range map[string]any{
		"row,0,1\n0,0.25,0.75\n":                                            sp.Probabilities{{0.25, 0.75}},
		"measure,value\nR²,0.123456\n":                                      report,
		"label,precision,recall,F1,support\na,1,0.5,0.6666666666666666,2\n": report.Labels,
		"column,rise in risk,standard error\nb,2,4\na,1,3\n":                sp.Importance{Columns: []string{"a", "b"}, Rises: []float64{1, 2}, StdErrs: []float64{3, 4}},
	} {
		if got := string(saved(t, "a.csv", v)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
