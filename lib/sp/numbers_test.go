package sp_test

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/sp"
)

// warnings returns a context, and the warnings that it has heard.
func warnings(t *testing.T) (context.Context, *string) {
	heard := new(string)
	return sp.WithProgress(t.Context(), func(p sp.Progress) { *heard += p.Warning }), heard
}

// meanOverOrders is the mean loss of every ranking that keeps the scores from rising.
func meanOverOrders[Y any](loss sp.Loss[sp.Ranking, Y], scores []float64, y Y) float64 {
	var losses []float64
	for _, z := range must(sp.Rankings(len(scores)).All()) {
		if slices.IsSortedFunc(z, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) }) {
			losses = append(losses, loss.Of(z, y))
		}
	}
	return stat.Mean(losses, nil)
}

func TestARiskAveragesOverTiedItems(t *testing.T) {
	y := sp.Grades{3, 2, 1, 1, 0, 0, 0}
	train := sp.Data[sp.Grades]{X: [][]float64{{7, 6, 5, 4, 3, 2, 1}}, Y: []sp.Grades{y}, PartWidth: 1}
	ndcg, ridge := sp.GradedNDCGAt(4, sp.AnyLength), sp.Ridge(sp.Linear(), 1e-3)
	for _, scores := range [][]float64{{1, 1, 1, 1, 1, 0.5, 0.5}, {2, 1, 2, 1, 2, 1, 3}, {2, 2, 2, 2, 2, 2, 1}} {
		test := sp.Data[sp.Grades]{X: [][]float64{scores}, Y: train.Y, PartWidth: 1}
		for _, learner := range []sp.Learner[sp.Ranking, sp.Grades]{
			ndcg.QS(ridge), ndcg.SVM(sp.Linear(), 10), ndcg.Scale(2).QS(ridge), sp.GradedPairwiseDisagreement(sp.AnyLength).QS(ridge),
		} {
			model := must(learner.Fit(t.Context(), train))
			want := meanOverOrders(model.Loss(), scores, y)
			wantNear(t, fmt.Sprint(learner, scores), must(model.Risk(t.Context(), test)), want, 1e-12)
			table := must(model.Loss().Compare(learner).Test(t.Context(), train, test))
			if wantNear(t, "in a table", table.Cells[0][0].Mean, want, 1e-12); !strings.Contains(fmt.Sprint(table), "averaged") {
				t.Errorf("no note in\n%v", table)
			}
			ctx, heard := warnings(t)
			if must(model.PredictAll(ctx, test.X)); !strings.Contains(*heard, "sorted by relevance") {
				t.Errorf("PredictAll warned %q", *heard)
			}
		}
	}
}

func TestAConstantRankerDoesNotWinOnASortedFile(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var whole sp.Data[sp.Grades]
	for range 60 {
		x := make([]float64, 8)
		for j := range x {
			x[j] = 1000 * rng.NormFloat64()
		}
		whole.X, whole.Y = append(whole.X, x), append(whole.Y, sp.Grades{3, 1, 0, 0})
	}
	parts := whole
	parts.PartWidth = 2
	for _, loss := range []sp.Loss[sp.Ranking, sp.Grades]{sp.GradedNDCG(4), sp.GradedPairwiseDisagreement(4)} {
		chance, narrow := meanOverOrders(loss, make([]float64, 4), whole.Y[0]), sp.Gaussian(1e4)
		for _, data := range []sp.Data[sp.Grades]{whole, parts} {
			wantNear(t, loss.String(), must(loss.QS(sp.Ridge(narrow, 1e-3)).CrossValidate(t.Context(), data)).Mean, chance, 1e-12)
			model := must(loss.QS(sp.AutoRidge(sp.Kernels{narrow}, sp.Lambdas{1e-3})).Fit(t.Context(), data))
			wantNear(t, "left out", must(model.Tuning()).Risks[0][0], chance, 0.1)
		}
	}
}

func TestASearchSeesClassesThatAlternate(t *testing.T) {
	var data sp.Data[int]
	for i := range 400 {
		data.X, data.Y = append(data.X, []float64{math.Sin(float64(i * i))}), append(data.Y, i%2)
	}
	// The labels are noise, and only a sample of one class would make them look easy.
	for _, option := range []sp.AutoRidgeOption{sp.SearchRows(100), sp.ScoredRows(100)} {
		auto := sp.AutoRidge(sp.Kernels{sp.Gaussian(1)}, sp.Lambdas{0.01}, option)
		wantNear(t, fmt.Sprintf("%T", option), must(must(sp.Classes(2).ZeroOne().QS(auto).Fit(t.Context(), data)).Tuning()).Risks[0][0], 0.5, 0.15)
	}
}

func TestRepeatingEveryRowChangesNoChoice(t *testing.T) {
	once := noisySets(1, 60, 3, 4)
	thrice, loss := must(once.Append(once, once)), sp.FScore(4)
	// Three times the rows and three times the penalty nλ make the same fit.
	auto := sp.AutoRidge(sp.Kernels{sp.Gaussian(0.3), sp.Gaussian(30), sp.Linear()}, sp.Lambdas{1e-5, 1e-2})
	want, got := must(must(loss.QS(auto).Fit(t.Context(), once)).Tuning()), must(must(loss.QS(auto).Fit(t.Context(), thrice)).Tuning())
	if !floats.EqualApprox(got.Risks[0], want.Risks[0], 1e-9) || !floats.EqualApprox(got.Risks[2], want.Risks[2], 1e-9) || got.BestRow != want.BestRow {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
	for data, warns := range map[*sp.Data[sp.Set]]bool{&once: false, &thrice: true} {
		if risk := must(loss.QS(sp.NearestNeighbors(1)).CrossValidate(t.Context(), *data)); strings.Contains(risk.String(), "120 of the 180 rows") != warns {
			t.Errorf("cross-validation on %d rows gave %v", data.Len(), risk)
		}
	}
	for _, w := range []sp.Weighting{sp.Ridge(sp.Gaussian(1), 1e-4), sp.Ridge(sp.Linear(), 0.1).WithIntercept(), sp.NadarayaWatson(sp.Gaussian(2))} {
		threshold := func(data sp.Data[sp.Set]) sp.Fact {
			return slices.MaxFunc(must(loss.Threshold(w).Fit(t.Context(), data)).Summary().Facts, func(a, b sp.Fact) int {
				return strings.Count(a.Name, "threshold") - strings.Count(b.Name, "threshold")
			})
		}
		if got, want := threshold(thrice), threshold(once); got != want || want.Name != "threshold" {
			t.Errorf("%v: got %v, want %v", w, got, want)
		}
	}
}

func TestInputsThatRepeatByNatureAreNotCopies(t *testing.T) {
	var xor sp.Data[int]
	for i := range 80 {
		xor.X, xor.Y = append(xor.X, []float64{float64(i % 2), float64(i / 2 % 2)}), append(xor.Y, (i+i/2)%2)
	}
	wantNear(t, "the risk", must(must(sp.Classes(2).ZeroOne().QS(sp.AutoRidge()).Fit(t.Context(), xor)).Risk(t.Context(), xor)), 0, 0)
}

func TestAColumnThatIsConstantButForRoundingIsNotScaledUp(t *testing.T) {
	train := sp.Data[int]{X: [][]float64{{0.3, 0}, {math.Nextafter(0.3, 1), 1}, {0.3, 0.1}, {0.3, 0.9}}, Y: []int{0, 1, 0, 1}}
	test := sp.Data[int]{X: [][]float64{{0.31, 0}}, Y: []int{0}}
	wantNear(t, "the z-score", must(test.Standardize(train)).X[0][0], 0.01, 1e-12)
	for _, scaling := range []sp.Scaling{sp.ZScores, sp.UnitRange} {
		model := must(sp.Classes(2).ZeroOne().QS(sp.NearestNeighbors(1)).Scaled(scaling).Fit(t.Context(), train))
		wantNear(t, scaling.String(), must(model.Risk(t.Context(), test)), 0, 0)
	}
	// Small numbers that really differ still are.
	small := sp.Data[int]{X: [][]float64{{1e-20}, {3e-20}}, Y: []int{0, 1}}
	wantNear(t, "a small z-score", must(small.Standardize(small)).X[1][0], 1, 1e-12)
}

func TestDistancesSurviveLargeValuesBesideZeros(t *testing.T) {
	for _, width := range []int{1, 200} { // the second is stored by its non-zeros
		x := make([][]float64, 100)
		for i := range x {
			if x[i] = make([]float64, width); i >= 90 {
				x[i][0] = 1.7e9 + 0.3*float64(i)
			}
		}
		for p, k := range map[float64]sp.Kernel{1: sp.Laplacian(0.5), 2: sp.Gaussian(0.5)} {
			got := must(k.Matrix(t.Context(), x, x))
			for i := range x {
				for j := range x {
					wantNear(t, k.String(), got.At(i, j), math.Exp(-0.5*math.Pow(floats.Distance(x[i], x[j], p), p)), 1e-12)
				}
			}
			model := must(sp.Classes(1).ZeroOne().QS(sp.NadarayaWatson(k)).Fit(t.Context(), sp.Data[int]{X: x, Y: make([]int, len(x))}))
			wantNear(t, "a local weight", must(model.Alpha(x[95]))[96], got.At(95, 96)/floats.Sum(got.RawRowView(95)), 1e-12)
		}
	}
}

func TestRowsFarFromAllTrainingRowsGetANote(t *testing.T) {
	train, loss, k := noisySets(1, 30, 2, 3), sp.Hamming(3), sp.Gaussian(1)
	test := sp.Data[sp.Set]{X: [][]float64{train.X[0], {500, 500}}, Y: train.Y[:2]}
	for learner, arbitrary := range map[sp.Learner[sp.Set, sp.Set]]bool{
		loss.QS(sp.Ridge(k, 0.01)): true, loss.QS(sp.Nystrom(k, 0.01, 9)): true, loss.Threshold(sp.Ridge(k, 0.01)): true, loss.SVM(k, 1): true,
		loss.QS(sp.NadarayaWatson(k)): false, loss.QS(sp.Ridge(k, 0.01).WithIntercept()): false, loss.SVM(sp.Linear(), 1): false,
	} {
		model := must(learner.Fit(t.Context(), train))
		ctx, heard := warnings(t)
		must(model.Risk(ctx, test))
		for _, said := range []string{*heard, strings.Join(must(model.Decoded(t.Context(), test)).Notes, "")} {
			if strings.Contains(said, "at 1 of the 2 inputs (the first is row 1)") != arbitrary {
				t.Errorf("%v said %q", learner, said)
			}
		}
	}
	// Here the weights cancel, and are not 0.
	halfway := sp.Data[int]{X: [][]float64{{0}}, Y: []int{0}}
	model := must(sp.Ordinal(2).QS(sp.Ridge(sp.Gaussian(100), 0.5)).Fit(t.Context(), sp.Data[int]{X: [][]float64{{-1}, {1}}, Y: []int{0, 1}}))
	if notes := must(model.Decoded(t.Context(), halfway)).Notes; len(notes) > 0 {
		t.Errorf("got the notes %q", notes)
	}
}

func TestOrdinalWarnsOfTheAlphabetsOrder(t *testing.T) {
	for names, warns := range map[string]bool{
		"high,low,medium": true, "High,low,Medium": true, "H,L,M": true, "stage 1,stage 10,stage 2": true,
		"low,medium,high": false, "0,1,2": false, "A,B,C": false, "1 star,2 stars,3 stars": false,
	} {
		data := sp.Data[int]{X: [][]float64{{0}, {1}, {2}}, Y: []int{0, 1, 2}, LabelNames: strings.Split(names, ",")}
		for _, learner := range []sp.Learner[int, int]{sp.Ordinal(3).QS(sp.NearestNeighbors(1)), sp.Ordinal(3).Scale(2).SVM(sp.Linear(), 1)} {
			ctx, heard := warnings(t)
			model := must(learner.Fit(ctx, data))
			if strings.Contains(*heard, "LabelNames") != warns || strings.Contains(model.String(), "LabelNames") != warns {
				t.Errorf("on %s, %v warned %q", names, learner, *heard)
			}
		}
	}
}

func TestAnInterceptIsNotPenalised(t *testing.T) {
	const lambda = 0.3
	data := sp.Data[float64]{X: noisySets(1, 25, 3, 1).X}
	for i, x := range data.X {
		x[0] += 5
		data.Y = append(data.Y, 1e6+x[0]+math.Sin(float64(i)))
	}
	x, n, loss := []float64{4, 1, -1}, data.Len(), sp.Squared(sp.Within(0, 1e7))
	for w, k := range map[*sp.Weighting]sp.Kernel{
		new(sp.Ridge(sp.Linear(), lambda)): sp.Linear(), new(sp.Ridge(sp.Gaussian(0.2), lambda)): sp.Gaussian(0.2), new(sp.Nystrom(sp.Gaussian(0.2), lambda, n)): sp.Gaussian(0.2),
	} {
		// The conditions for a minimum: (K + nλI)·c + b = y, and Σ c_i = 0.
		system, gram := mat.NewDense(n+1, n+1, nil), must(k.Matrix(t.Context(), data.X, data.X))
		system.Copy(gram)
		for i := range n {
			system.Set(i, i, gram.At(i, i)+float64(n)*lambda)
			system.Set(i, n, 1)
			system.Set(n, i, 1)
		}
		var c mat.VecDense
		if err := c.SolveVec(system, mat.NewVecDense(n+1, append(slices.Clone(data.Y), 0))); err != nil {
			t.Fatal(err)
		}
		want := c.AtVec(n) + floats.Dot(must(k.Matrix(t.Context(), [][]float64{x}, data.X)).RawRowView(0), c.RawVector().Data[:n])
		ctx, heard := warnings(t)
		model := must(loss.QS(w.WithIntercept()).Fit(ctx, data))
		wantNear(t, w.String(), must(model.Predict(x)), want, 1e-6)
		wantNear(t, "through α", floats.Dot(must(model.Alpha(x)), data.Y), want, 1e-6)
		if *heard != "" {
			t.Errorf("%v warned %q", w, *heard)
		}
	}
	ctx, heard := warnings(t)
	if must(loss.QS(sp.Ridge(sp.Linear(), lambda)).Fit(ctx, data)); !strings.Contains(*heard, "WithIntercept") {
		t.Errorf("got the warning %q", *heard)
	}
}

// allocated returns the bytes that do allocates, which unlike its time do not depend on the machine.
func allocated(do func()) float64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func TestCostsFollowTheJob(t *testing.T) {
	sets := noisySets(1, 20_000, 3, 2)
	if bytes := allocated(func() { must(sp.Hamming(2).Threshold(sp.Ridge(sp.Linear(), 0.01)).Fit(t.Context(), sets)) }); bytes > 100e6 {
		t.Errorf("a threshold on 20,000 rows allocated %.3g bytes", bytes)
	}
	words := must(sp.SyntheticSequences(1700, 3, 0.8, 1))
	long := sp.Data[sp.Sequence]{X: [][]float64{slices.Concat(words.X...)}, Y: []sp.Sequence{slices.Concat(words.Y...)}, PartWidth: 3}
	for _, variant := range []sp.SVMVariant{sp.SlackRescaling, sp.SquaredSlack} {
		learner := sp.SequenceHamming(3, sp.AnyLength).SVM(sp.Linear(), 1, variant, sp.MaxIterations(3))
		// One table of every distance at every position would take 3.4 GB.
		if bytes := allocated(func() { must(learner.Fit(t.Context(), long)) }); bytes > 1e9 {
			t.Errorf("%v on %d positions allocated %.3g bytes", learner, len(long.Y[0]), bytes)
		}
	}
}

func TestResultsPrintReadably(t *testing.T) {
	iris, loss := must(sp.Iris().Features(0, 1)), sp.Classes(3).ZeroOne()
	learner := loss.QS(sp.AutoRidge(sp.Kernels{sp.Gaussian(1)}))
	model := must(learner.Fit(t.Context(), iris))
	for want, result := range map[string]any{
		"QS, auto ridge  0.":  must(loss.Compare(learner).CrossValidate(t.Context(), iris)),
		"training rows  test": must(learner.LearningCurve(t.Context(), iris, iris, sp.Sizes{20, 40})),
		"… 130 more":          must(model.Decoded(t.Context(), iris)),
		"predicts setosa":     must(model.Explain(iris.X[0])),
		"chose Gaussian":      must(model.Tuning()),
		"share of the plane":  must(model.Regions(t.Context(), iris)),
		"2      1  1  0":      must(loss.Matrix()),
		"share of the tri":    must(loss.Triangle(t.Context())),
		"slope":               must(loss.QS(sp.NearestNeighbors(1)).Rates(t.Context(), sp.ClassProblem(3, 1, 1, 1), sp.Sizes{4, 8}, sp.Repeats(1))),
		"fitted to 150 rows":  model.Fitted(),
	} {
		if text := fmt.Sprint(result); !strings.Contains(text, want) || strings.Contains(text, "{") {
			t.Errorf("%T lacks %q:\n%s", result, want, text)
		}
		if text := fmt.Sprint(reflect.Zero(reflect.TypeOf(result))); strings.Contains(text, "PANIC") {
			t.Error(text)
		}
	}
}
