package sp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/structpred/structpred/lib/sp"
)

// sparseSets returns the same rows twice: dense, and as maps.
func sparseSets(seed uint64, n, d int) (dense, sparse sp.Data[sp.Set]) {
	rng := rand.New(rand.NewPCG(seed, 2))
	var features []map[string]float64
	for i := range n {
		x, y, named := make([]float64, d), make(sp.Set, 3), map[string]float64{}
		for _, j := range append(rng.Perm(d)[:3], i%d) {
			x[j] = 0.5 + rng.Float64()
			named[fmt.Sprintf("f%04d", j)], y[j%3] = x[j], y[j%3] || x[j] > 1
		}
		dense.X, dense.Y, features = append(dense.X, x), append(dense.Y, y), append(features, named)
	}
	return dense, must(dense.WithFeatures(features))
}

func TestEveryLearnerTakesSparseRowsAsItDoesDenseOnes(t *testing.T) {
	dense, sparse := sparseSets(1, 80, 40)
	denseTest, sparseTest := sparseSets(2, 40, 40)
	loss := sp.Hamming(3)
	for _, learner := range []sp.Learner[sp.Set, sp.Set]{
		loss.QS(sp.Ridge(sp.Linear(), 0.01)), loss.QS(sp.Ridge(sp.Laplacian(0.2), 0.01)), loss.QS(sp.LinearRidge(0.01)),
		loss.QS(sp.Ridge(sp.Gaussian(0.01), 0.01)).Standardized(), loss.QS(sp.Nystrom(sp.Gaussian(0.2), 0.01, 30)),
		loss.QS(sp.NearestNeighbors(3)), loss.QS(sp.NadarayaWatson(sp.Gaussian(1))), loss.QS(sp.AutoRidge(sp.Scalings{sp.Unscaled})),
		loss.Threshold(sp.LinearRidge(0.01)), loss.SVM(sp.Linear(), 30), loss.SVM(sp.Gaussian(0.2), 30),
		loss.Framework(sp.SignCoding, sp.LogisticSurrogate()).Learner(sp.Cosine(), 0.001, sp.Tolerance(1e-10)),
		loss.Framework(sp.SignCoding, sp.SquaredSurrogate()).Learner(sp.Linear(), 0.01, sp.Tolerance(1e-10)),
		loss.Framework(sp.SignCoding, sp.LogisticSurrogate()).Learner(sp.Gaussian(0.2), 0.001),
	} {
		want := must(must(learner.Fit(t.Context(), dense)).PredictData(t.Context(), denseTest))
		model, path := must(learner.Fit(t.Context(), sparse)), filepath.Join(t.TempDir(), "model")
		if err := model.Save(path); err != nil {
			t.Fatal(err)
		}
		for _, m := range []sp.Model[sp.Set, sp.Set]{model, must(loss.Load(path))} {
			if got := must(m.PredictData(t.Context(), sparseTest)); !reflect.DeepEqual(got, want) {
				t.Errorf("%v: sparse rows give other predictions than dense ones", learner)
			}
		}
	}
}

func TestSparseFitsTakeMemoryByTheirNonZeros(t *testing.T) {
	const n, each = 1000, 50 // 400 MB if dense
	features, classes := make([]map[string]float64, n), make([]int, n)
	for i := range features {
		classes[i], features[i] = i%2, map[string]float64{fmt.Sprint("class ", i%2): 3}
		for j := range each {
			features[i][fmt.Sprint(i, " ", j)] = 0.2
		}
	}
	data, loss := must(sp.Data[int]{Y: classes}.WithFeatures(features)), sp.Classes(2).ZeroOne()
	for _, learner := range []sp.Learner[int, int]{
		loss.Auto(), loss.QS(sp.LinearRidge(0.01)), loss.QS(sp.Nystrom(sp.Gaussian(0.1), 0.01, 500)).Scaled(sp.UnitRange),
		loss.SVM(sp.Linear(), 1), loss.Framework(sp.OneHotCoding, sp.LogisticSurrogate()).Learner(sp.Linear(), 0.01),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		risk := must(must(learner.Fit(t.Context(), data)).Risk(t.Context(), data))
		if runtime.ReadMemStats(&after); risk > 0 || after.TotalAlloc-before.TotalAlloc > 150e6 {
			t.Errorf("%v: a risk of %v after allocating %d MB, want 0 and under 150", learner, risk, (after.TotalAlloc-before.TotalAlloc)/1e6)
		}
	}
}

func TestLinearRidgeHasTheWeightsOfCentredRidge(t *testing.T) {
	for _, size := range [][2]int{{60, 20}, {30, 400}} {
		n, d := size[0], size[1]
		data, _ := sparseSets(3, n+1, d)
		x := mat.NewDense(n+1, d, slices.Concat(data.X...))
		for j := range d {
			column := mat.Col(nil, j, x)
			floats.AddConst(-floats.Sum(column[:n])/float64(n), column)
			x.SetCol(j, column)
		}
		var gram mat.Dense
		gram.Mul(x.Slice(0, n, 0, d), x.T())
		for i := range n {
			gram.Set(i, i, gram.At(i, i)+float64(n)*0.02)
		}
		var want mat.VecDense
		if err := want.SolveVec(gram.Slice(0, n, 0, n), gram.ColView(n)); err != nil {
			t.Fatal(err)
		}
		floats.AddConst(1/float64(n), want.RawVector().Data)
		model := must(sp.Hamming(3).QS(sp.LinearRidge(0.02)).Fit(t.Context(), sp.Data[sp.Set]{X: data.X[:n], Y: data.Y[:n]}))
		if got := must(model.Alpha(data.X[n])); !floats.EqualApprox(got, want.RawVector().Data, 1e-5) {
			t.Errorf("%v: got α = %.4g, want %.4g", size, got, want.RawVector().Data)
		}
	}
}

func TestNamedFeaturesNameTheirFaults(t *testing.T) {
	two := sp.Data[int]{Y: []int{0, 1}}
	wantError(t, errorOf(two.WithFeatures([]map[string]float64{{}})), "1 rows of features for 2 labels")
	wantError(t, errorOf(two.WithFeatures([]map[string]float64{{}, {"a": math.NaN()}})), `row 1: feature "a" is NaN`)
	learner := sp.Classes(2).ZeroOne().QS(sp.LinearRidge(0.1))
	wantError(t, errorOf(learner.Fit(t.Context(), must(two.WithFeatures(make([]map[string]float64, 2))))), "every feature is 0")
	model := must(learner.Fit(t.Context(), must(two.WithFeatures([]map[string]float64{{"a": 1}, {"b": 1}}))))
	wantError(t, errorOf(model.Predict([]float64{1, 0})), "PredictData")
	unlabelled := must(sp.Data[int]{}.WithFeatures([]map[string]float64{{"b": 1, "aa": 9}, {"a": 1}}))
	if got := must(model.PredictData(t.Context(), unlabelled)); !slices.Equal(got, []int{1, 0}) {
		t.Errorf("got %v, want [1 0]", got)
	}
}

func TestChainsTakeSparsePartsAsTheyDoDenseOnes(t *testing.T) {
	dense := must(sp.SyntheticSequences(60, 4, 0.4, 1))
	features := make([][]map[string]float64, dense.Len())
	for i, x := range dense.X {
		if i%7 == 0 {
			clear(x[len(x)-4:])
		}
		for part := range slices.Chunk(x, 4) {
			named := map[string]float64{}
			for j, v := range part {
				if part[j] = max(v, 0); v > 0 {
					named[fmt.Sprint(j)] = v
				}
			}
			features[i] = append(features[i], named)
		}
	}
	sparse := must(must(dense.Head(10).WithPartFeatures(features[:10])).Append(must(sp.Data[sp.Sequence]{Y: dense.Y[10:]}.WithPartFeatures(features[10:]))))
	loss, ridge := sp.SequenceHamming(4, sp.AnyLength), sp.Ridge(sp.Gaussian(0.5), 0.01)
	for _, learner := range []sp.Learner[sp.Sequence, sp.Sequence]{
		loss.CRF(sp.Linear(), 0.01, sp.Tolerance(1e-10)), loss.CRF(sp.Gaussian(0.5), 0.01).Standardized(), loss.SVM(sp.Linear(), 10), loss.QS(ridge), loss.ChainQS(ridge),
	} {
		want := must(must(learner.Fit(t.Context(), dense.Head(30))).PredictData(t.Context(), dense))
		path := filepath.Join(t.TempDir(), "model")
		if err := must(learner.Fit(t.Context(), sparse.Head(30))).Save(path); err != nil {
			t.Fatal(err)
		}
		if got := must(must(loss.Load(path)).PredictData(t.Context(), sparse)); !reflect.DeepEqual(got, want) {
			t.Errorf("%v: sparse parts give other predictions than dense ones", learner)
		}
	}
	auto, alone := must(loss.Auto().Fit(t.Context(), sparse.Head(30))), must(loss.QS(ridge).Fit(t.Context(), sparse.Head(30)))
	if got, want := must(auto.Risk(t.Context(), sparse)), must(alone.Risk(t.Context(), sparse)); !(got < want) {
		t.Errorf("positions alone have the risk %v, and %v has %v", want, auto, got)
	}
	wantError(t, errorOf(auto.PredictData(t.Context(), must(sp.Data[sp.Sequence]{}.WithFeatures(features[0])))), "WithPartFeatures")
	wantError(t, errorOf(dense.WithPartFeatures(make([][]map[string]float64, 60))), "row 0 has no parts")
}
