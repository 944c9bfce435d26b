package target

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/structpred/structpred/lib/internal/loss"
)

// If every label set is empty or of one size, the short code loses nothing.
func TestFScoreCodeIsExactOnSetsOfOneSize(t *testing.T) {
	const m = 6
	rng := rand.New(rand.NewPCG(1, 2))
	for trial := range 300 {
		size, l := 1+trial%3, loss.New(loss.FScore{Labels: m, BothEmpty: float64(trial % 2)})
		ys, alpha := make([]any, 8), make([]float64, 8)
		for i := range ys {
			y := make([]bool, m)
			for _, j := range rng.Perm(m)[:size*min(i, rng.IntN(4), 1)] {
				y[j] = true
			}
			ys[i], alpha[i] = y, math.Pow(rng.Float64(), 3)
		}
		z := decodeFScore(embedFScore(ys, m, size).Sum(alpha), size, float64(trial%2))
		for other := range l.Predictions.Each {
			if l.Objective(other, alpha, ys) < l.Objective(z, alpha, ys)-1e-12 {
				t.Fatalf("for %v with the weights %.3g, %v is better than %v", ys, alpha, other, z)
			}
		}
	}
}

func TestACodingRebuiltFromAFewLabelsDecodesAsTheLossDoes(t *testing.T) {
	rng, l := rand.New(rand.NewPCG(3, 4)), loss.New(loss.SquaredEuclidean{Size: 2})
	ys, alpha := make([]any, 200), make([]float64, 200)
	for i := range ys {
		ys[i] = []float64{rng.NormFloat64(), rng.NormFloat64()}
	}
	d, err := l.Bind(t.Context(), ys, nil)
	if err != nil {
		t.Fatal(err)
	}
	all, err := Fit(t.Context(), l, d, ys, 100)
	if err != nil || len(all[0].Labels.Values) > 5 || all[0].U.Width() != 2 {
		t.Fatalf("got %+v and the error %v, want 2 columns and at most 5 labels", all, err)
	}
	for range 50 { // weights this large often reach the box around the labels
		for i := range alpha {
			alpha[i] = rng.NormFloat64()
		}
		want, _ := d.Decode(t.Context(), d.U.Sum(alpha))
		if got, err := all[0].Decode(t.Context(), d.U.Sum(alpha)); err != nil || !slices.Equal(got.([]float64), want.([]float64)) {
			t.Fatalf("got %v and the error %v, want %v", got, err, want)
		}
	}
	damaged := all[0].State
	damaged.Columns = []int{3}
	if _, err := New(t.Context(), l, damaged); err == nil {
		t.Error("no error for a column beyond the code")
	}
}
