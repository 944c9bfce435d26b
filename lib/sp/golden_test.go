package sp_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/sp"
)

type goldenFile struct {
	Sets map[string]struct {
		M               int
		Gamma, Lambda   float64
		Alpha           []float64 `json:"alpha_first5"`
		AlphaSum        float64   `json:"alpha_sum"`
		ZeroOne         float64   `json:"zero_one"`
		Hamming, FScore float64
		ZeroOneFirst    []int `json:"zero_one_first_row_labels"`
		HammingFirst    []int `json:"hamming_first_row_labels"`
		FScoreFirst     []int `json:"fscore_first_row_labels"`
	}
	OHSUMED map[string]any
}

func readGolden(t *testing.T) (golden goldenFile) {
	if err := json.Unmarshal(must(os.ReadFile("testdata/golden.json")), &golden); err != nil || len(golden.Sets) != 5 {
		t.Fatalf("got %d sets: %v", len(golden.Sets), err)
	}
	return golden
}

func TestMultilabelFiguresEqualNumpys(t *testing.T) {
	for name, want := range readGolden(t).Sets {
		t.Run(name, func(t *testing.T) {
			if os.Getenv("SP_SLOW") == "" && name != "emotions" {
				t.Skip("one set is enough for a short run")
			}
			train := must(sp.ReadLabelSets(dataFile(t, name+"/"+name+"-train.arff.gz")))
			test := must(sp.ReadLabelSets(dataFile(t, name+"/"+name+"-test.arff.gz")))
			first := must(sp.Hamming(want.M).QS(sp.Ridge(sp.Gaussian(want.Gamma), want.Lambda)).Fit(t.Context(), train))
			alpha := must(first.Alpha(test.X[0]))
			wantNear(t, "the error of α", floats.Distance(alpha[:5], want.Alpha, 1), 0, 1e-9)
			wantNear(t, "Σα", floats.Sum(alpha), want.AlphaSum, 1e-9)
			for _, c := range []struct {
				loss  sp.Loss[sp.Set, sp.Set]
				risk  float64
				first []int
			}{
				{sp.ZeroOne(want.M), want.ZeroOne, want.ZeroOneFirst},
				{sp.Hamming(want.M), want.Hamming, want.HammingFirst},
				{sp.FScore(want.M), 1 - want.FScore, want.FScoreFirst},
			} {
				model := must(c.loss.Reuse(first.Fitted()))
				wantNear(t, c.loss.String(), must(model.Risk(t.Context(), test)), c.risk, 1e-6)
				if got := must(model.Predict(test.X[0])).Labels(); !slices.Equal(got, c.first) {
					t.Errorf("%v predicts %v for the first row, want %v", c.loss, got, c.first)
				}
			}
		})
	}
}

func TestRankingFiguresEqualNumpys(t *testing.T) {
	want := readGolden(t).OHSUMED
	part := func(i int) sp.Data[sp.Grades] {
		return must(sp.ReadQueries(dataFile(t, fmt.Sprintf("ohsumed/S%d.txt.gz", i))))
	}
	train, test := must(part(1).Append(part(2), part(3))), part(5)
	for _, k := range []int{3, 5, 10} {
		model := must(sp.GradedNDCGAt(k, sp.AnyLength).QS(sp.Ridge(sp.Linear(), want["lambda"].(float64))).Fit(t.Context(), train))
		name := fmt.Sprint("ndcg@", k)
		// The recorded figures leave tied documents in the file's order, as predictions do.
		wantNear(t, name, 1-must(model.Loss().Mean(must(model.PredictAll(t.Context(), test.X)), test.Y)), want[name].(float64), 1e-6)
		// These are numpy's, with each document's gain replaced by the mean gain of its tie.
		averaged := map[int]float64{3: 0.340684, 5: 0.356172, 10: 0.331396}
		wantNear(t, name+" over ties", 1-must(model.Risk(t.Context(), test)), averaged[k], 1e-6)
	}
}
