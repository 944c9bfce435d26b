package calibrate

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/structpred/structpred/lib/internal/measures"
)

// distortions turn a true probability into the scores of different kinds of model.
var distortions = map[string]func(p float64) float64{
	"probabilities":      func(p float64) float64 { return p },
	"overconfident logs": func(p float64) float64 { return 7 * math.Log(p) },
	"tiny, shifted":      func(p float64) float64 { return 5 + 1e-4*math.Sqrt(p) },
}

func mapEach(row []float64, f func(float64) float64) []float64 {
	out := make([]float64, len(row))
	for j, v := range row {
		out[j] = f(v)
	}
	return out
}

// checkRecovered fails unless m's probabilities are near the true ones.
func checkRecovered(t *testing.T, name string, m Map, err error, scores, truth [][]float64) {
	t.Helper()
	if err := errors.Join(err, m.Check()); err != nil {
		t.Fatal(err)
	}
	gap := 0.0
	for i, row := range scores {
		gap += floats.Distance(m.Probabilities(row), truth[i], 1) / float64(len(scores)*len(row))
	}
	if t.Logf("%s, %d wide: off by %.4f", name, m.Width(), gap); !(gap < 0.02) {
		t.Fail()
	}
}

func TestTrueProbabilitiesOfClassesAreRecovered(t *testing.T) {
	for name, distort := range distortions {
		for _, width := range []int{1, 2, 5} {
			rng := rand.New(rand.NewPCG(1, 1))
			var scores, truth [][]float64
			var classes []int
			for range 4000 {
				p := make([]float64, width)
				for j := range p {
					p[j] = math.Exp(2*rng.NormFloat64() - float64(j)/2)
				}
				floats.Scale(1/floats.Sum(p), p)
				scores, truth, classes = append(scores, mapEach(p, distort)), append(truth, p), append(classes, int(distuv.NewCategorical(p, rng).Rand()))
			}
			m, err := Classes(t.Context(), scores, classes)
			checkRecovered(t, name, m, err, scores, truth)
		}
	}
}

func TestTrueProbabilitiesOfLabelsAreRecovered(t *testing.T) {
	for name, distort := range distortions {
		rng := rand.New(rand.NewPCG(2, 2))
		var scores, truth [][]float64
		var sets [][]bool
		for range 2000 {
			p, set := make([]float64, 8), make([]bool, 8)
			for j := range p {
				p[j] = 1 / (1 + math.Exp(2*rng.NormFloat64()+float64(j)))
				set[j] = rng.Float64() < p[j]
			}
			scores, truth, sets = append(scores, mapEach(p, distort)), append(truth, p), append(sets, set)
		}
		m, err := Labels(t.Context(), scores, sets)
		checkRecovered(t, name, m, err, scores, truth)
	}
}

func TestScoresThatSayNothingGiveTheBaseRates(t *testing.T) {
	rng, rates := rand.New(rand.NewPCG(3, 3)), []float64{0.7, 0.25, 0.05, 0}
	for name, score := range map[string]func(float64) float64{"constant": func(float64) float64 { return 3 }, "noise": func(float64) float64 { return rng.NormFloat64() }} {
		var scores, truth [][]float64
		var classes []int
		for range 1000 {
			scores, truth, classes = append(scores, mapEach(rates, score)), append(truth, rates), append(classes, int(distuv.NewCategorical(rates, rng).Rand()))
		}
		m, err := Classes(t.Context(), scores, classes)
		checkRecovered(t, name, m, err, scores, truth)
	}
}

// Laplace's rule gives 21/22 to a success after twenty, and the priors only pull towards ½.
func TestRowsWithoutAMistakeDoNotLeadToCertainty(t *testing.T) {
	m, err := Classes(t.Context(), slices.Repeat([][]float64{{1, 0}, {0, 1}}, 10), slices.Repeat([]int{0, 1}, 10))
	if p := m.Probabilities([]float64{0, 1}); err != nil || p[1] > 21./22 || p[1] < 0.93 {
		t.Errorf("got %v, %v", p, err)
	}
}

func TestAgainstScikitLearn(t *testing.T) {
	var peer struct {
		Cases []struct {
			Scores  [][]float64
			Classes []int
			LogLoss map[string]float64
		}
		Curve struct {
			P, Observed, Predicted []float64
			Happened               []bool
		}
	}
	data, _ := os.ReadFile("testdata/sklearn.json")
	if err := json.Unmarshal(data, &peer); err != nil || len(peer.Cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range peer.Cases {
		m, err := Classes(t.Context(), c.Scores[:300], c.Classes[:300])
		if err != nil {
			t.Fatal(err)
		}
		var p [][]float64
		for _, row := range c.Scores[300:] {
			p = append(p, m.Probabilities(row))
		}
		got := measures.ClassLogLoss(p, c.Classes[300:])
		if t.Logf("the log loss is %.4f, and the peer's are %.4v", got, c.LogLoss); got > slices.Min(slices.Collect(maps.Values(c.LogLoss)))+0.01 {
			t.Fail()
		}
	}
	var predicted, observed []float64
	for _, b := range Bins(peer.Curve.P, peer.Curve.Happened, 16) {
		predicted, observed = append(predicted, b.Predicted), append(observed, b.Observed)
	}
	if !floats.EqualApprox(predicted, peer.Curve.Predicted, 1e-12) || !floats.EqualApprox(observed, peer.Curve.Observed, 1e-12) {
		t.Errorf("the bins are %v and %v, want %v and %v", predicted, observed, peer.Curve.Predicted, peer.Curve.Observed)
	}
}

func TestErrorWeighsBinsByTheirCounts(t *testing.T) {
	if got := Error([]Bin{{3, 0.25, 0.5}, {1, 1, 0.5}}); got != 0.3125 {
		t.Errorf("got %v, want 0.3125", got)
	}
}

func TestRefusals(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Classes(ctx, [][]float64{{1, 0}}, []int{0}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	if _, err := Labels(t.Context(), [][]float64{{math.NaN()}}, [][]bool{{true}}); err == nil {
		t.Error("a score of NaN was taken")
	}
	one, two := []float64{1}, []float64{0, 1}
	for _, m := range []Map{{}, {3, two, two, one, one}, {0, []float64{1, 1}, two, one, one}, {0, two, one, one, one}, {0, two, two, one, []float64{math.Inf(1)}}} {
		if m.Check() == nil {
			t.Errorf("%v was taken", m)
		}
	}
}
