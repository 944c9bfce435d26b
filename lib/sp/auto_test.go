package sp_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

// asNamed returns the same data with sparse inputs, for which Auto is always linear.
func asNamed[Y any](d sp.Data[Y]) sp.Data[Y] {
	features := make([]map[string]float64, d.Len())
	for i, x := range d.X {
		features[i] = map[string]float64{}
		for j, v := range x {
			features[i][fmt.Sprint(j)] = v
		}
	}
	return must(d.WithFeatures(features))
}

// linearly returns n rows of 3 features, and labels that depend on one of them through noise.
func linearly[Y any](n int, label func(t float64) Y) (d sp.Data[Y]) {
	rng := rand.New(rand.NewPCG(4, 4))
	for range n {
		x := []float64{2*rng.Float64() - 1, rng.NormFloat64(), rng.NormFloat64()}
		d.X, d.Y = append(d.X, x), append(d.Y, label(x[0]+0.1*rng.NormFloat64()))
	}
	return d
}

// autoLearns wants Auto far better than the best constant, on dense and on sparse
// rows, and the same from a file.
func autoLearns[Z, Y any](t *testing.T, loss sp.Loss[Z, Y], label func(t float64) Y) {
	t.Helper()
	dense := linearly(240, label)
	constant := must(loss.Decode(slices.Repeat(sp.Weights{1.0 / 240}, 240), dense.Y))
	baseline := must(loss.Mean(slices.Repeat([]Z{constant}, 240), dense.Y))
	for _, data := range []sp.Data[Y]{dense, asNamed(dense)} {
		train, test, err := data.Split(0.5, 1)
		if err != nil {
			t.Fatal(err)
		}
		model, path := must(loss.Auto().Fit(t.Context(), train)), filepath.Join(t.TempDir(), "model")
		if risk := must(model.Risk(t.Context(), test)); !(risk < 0.6*baseline) {
			t.Errorf("the risk is %.3g, and a constant's is %.3g, for %v", risk, baseline, model)
		}
		if err := model.Save(path); err != nil {
			t.Fatal(err)
		}
		loaded := must(loss.Load(path))
		if loaded.String() != model.String() || !reflect.DeepEqual(must(loaded.PredictData(t.Context(), test)), must(model.PredictData(t.Context(), test))) {
			t.Errorf("%v changed in a file, to %v", model, loaded)
		}
	}
}

func TestAutoLearnsEveryKindOfLoss(t *testing.T) {
	class := func(t float64) int { return max(0, min(int(1.5*(t+1)), 2)) }
	set := func(t float64) sp.Set { return sp.Set{t > 0, t < -0.3, t > 0.5, t < 0.2} }
	ranking := func(t float64) sp.Ranking { return []sp.Ranking{{0, 1, 2}, {1, 0, 2}, {2, 1, 0}}[class(t)] }
	number := func(t float64) float64 { return 1e6 + 10*t }
	autoLearns(t, sp.Classes(4).ZeroOne(), class)
	autoLearns(t, sp.Ordinal(3), class)
	autoLearns(t, sp.CostMatrix([][]float64{{0, 1, 5}, {1, 0, 1}, {2, 1, 0}, {0.6, 0.6, 0.6}}), class)
	for _, loss := range []sp.Loss[sp.Set, sp.Set]{sp.Hamming(4), sp.ZeroOne(4), sp.FScore(4), sp.FScore(4).Scale(2), sp.PrecisionAt(1, 4)} {
		autoLearns(t, loss, set)
	}
	autoLearns(t, sp.FScore(2), func(t float64) sp.Set { return sp.Set{t > 0.4, t < -0.4} })
	autoLearns(t, sp.NDCG(4), set)
	autoLearns(t, sp.MAP(4), set)
	autoLearns(t, sp.Kendall(3), ranking)
	for _, loss := range []sp.Loss[float64, float64]{sp.Squared(), sp.Absolute(), sp.Pinball(0.9)} {
		autoLearns(t, loss, number)
	}
	autoLearns(t, sp.Hinge(), func(t float64) float64 { return math.Copysign(1, t) })
	autoLearns(t, sp.SquaredEuclidean(2), func(t float64) sp.Vector { return sp.Vector{t, 5 - t} })
	autoLearns(t, sp.Hellinger(2), func(t float64) sp.Histogram { return sp.Histogram{0.5 + t/4, 0.5 - t/4} })
	autoLearns(t, sp.Circle().Geodesic(), func(t float64) sp.Vector { return sp.Vector{math.Cos(t), math.Sin(t)} })
	autoLearns(t, sp.Classes(3).Loss("mine", func(z, y int) float64 { return float64((z - y) * (z - y)) }), class)
}

func factOf(s sp.Summary, name string) string {
	for _, f := range s.Facts {
		if f.Name == name {
			return f.Value
		}
	}
	return ""
}

// By chance a kernel wins some contests that it should tie, so several are held.
func TestAutoTakesAKernelWhereALineWillNotDo(t *testing.T) {
	kernels := func(label func(t float64) int) (wins int) {
		for n := 100; n < 180; n += 10 {
			s := must(sp.Classes(2).ZeroOne().Auto().Fit(t.Context(), linearly(n, label))).Summary()
			if !strings.Contains(factOf(s, "because"), fmt.Sprint(n, " held-out")) {
				t.Errorf("no reason is given in %v", s)
			}
			kernel := strings.HasPrefix(factOf(s, "chose"), "QS, ridge")
			if kernel {
				wins++
			}
			// The kernel is the costliest, so it wins only by overtaking.
			if why := factOf(s, "because"); kernel == strings.Contains(why, "no costlier") || kernel && !strings.Contains(why, `below that of "linear`) {
				t.Errorf("the wrong reason is given in %v", s)
			}
		}
		return wins
	}
	plane := kernels(func(t float64) int { return int(math.Copysign(0.5, t) + 0.5) })
	band := kernels(func(t float64) int { return min(int(2*math.Abs(t)), 1) })
	if plane > 3 || band < 8 {
		t.Errorf("of 8 contests a kernel won %d on a plane and %d on a band, want few and all", plane, band)
	}
}

func TestAutoServesRowsOfParts(t *testing.T) {
	train, test := must(sp.SyntheticSequences(40, 3, 0.3, 1)), must(sp.SyntheticSequences(40, 3, 0.3, 2))
	model := must(sp.SequenceHamming(3, sp.AnyLength).Auto().Fit(t.Context(), train))
	if risk := must(model.Risk(t.Context(), test)); risk > 0.3 || !strings.Contains(factOf(model.Summary(), "because"), "sequences") {
		t.Errorf("the risk is %v for %v", risk, model)
	}
}

func TestALinearModelDoesNotGrowWithItsTrainingRows(t *testing.T) {
	var sizes []int64
	for _, n := range []int{300, 3000} {
		path := filepath.Join(t.TempDir(), "model")
		if err := must(sp.Squared().Auto().Fit(t.Context(), asNamed(linearly(n, func(t float64) float64 { return t })))).Save(path); err != nil {
			t.Fatal(err)
		}
		sizes = append(sizes, must(os.Stat(path)).Size())
	}
	if sizes[1] > sizes[0]+100 {
		t.Errorf("the files take %v bytes for 300 and 3000 rows", sizes)
	}
}

func TestAutoOnDegenerateData(t *testing.T) {
	auto := sp.Classes(3).ZeroOne().Auto()
	for _, d := range []sp.Data[int]{
		{X: [][]float64{{1}, {2}}, Y: []int{0, 2}},
		{X: [][]float64{{1}, {2}, {3}}, Y: []int{2, 2, 2}},
		{X: [][]float64{{0, 5}, {0, 5}, {0, 5}}, Y: []int{1, 2, 2}},
	} {
		if z := must(must(auto.Fit(t.Context(), d)).Predict(d.X[1])); z != 2 {
			t.Errorf("from %v and %v it predicts %d for row 1, want 2", d.X, d.Y, z)
		}
	}
	wantError(t, errorOf(auto.Fit(t.Context(), sp.Iris().Head(1))), "2 or more")
	wantError(t, errorOf(auto.Standardized().Fit(t.Context(), sp.Iris())), "chooses the scaling itself")
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := auto.Fit(sp.WithProgress(ctx, func(sp.Progress) { cancel() }), sp.Iris()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
}
