package linear

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

func TestFoldsNeverScoreARowThatTheyFit(t *testing.T) {
	for n, want := range map[int][2]int{2: {2, 2}, 20: {5, 20}, 5000: {2, 2000}, 43410: {1, 4341}, 1e6: {1, 13107}} {
		folds, held := Folds(n), map[int]bool{}
		for _, f := range folds {
			all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.Train, f.Held))))
			if len(all) != len(f.Train)+len(f.Held) || len(all) != min(n, enoughTrained) {
				t.Errorf("n = %d: a fold has %d and %d rows, %d of them distinct", n, len(f.Train), len(f.Held), len(all))
			}
			for _, i := range f.Held {
				held[i] = true
			}
		}
		if got := [2]int{len(folds), len(held)}; got != want {
			t.Errorf("n = %d: got %v folds and held rows, want %v", n, got, want)
		}
	}
}

// With weights of variance 1 and noise of variance σ², the best penalty is σ².
func TestSearchFindsTheBayesPenalty(t *testing.T) {
	for _, variance := range []float64{0.02, 1, 32} {
		r := rand.New(rand.NewPCG(5, 6))
		const n, d, m = 250, 100, 8
		normals := func(count int, scale float64) []float64 {
			v := make([]float64, count)
			for j := range v {
				v[j] = scale * r.NormFloat64()
			}
			return v
		}
		w := normals(d*m, 1)
		var x, u rows.Dense
		for i := range n {
			x, u = append(x, normals(d, 0.1)), append(u, normals(m, math.Sqrt(variance)))
			gather(u[i], w, x.At(i))
		}
		s := Search{X: x, U: u, Folds: Folds(n), Losses: func(_ context.Context, held []int, e linalg.Matrix) ([]float64, error) {
			losses := make([]float64, len(held))
			for k, i := range held {
				for c, v := range e.Row(k) {
					losses[k] += math.Abs(v - u[i][c])
				}
			}
			return losses, nil
		}}
		trials, err := s.Run(t.Context(), Identity)
		if err != nil {
			t.Fatal(err)
		}
		if got := trials[Best(trials)].Penalty; got < variance/4 || got > variance*4 {
			t.Errorf("chose the penalty %v, want about %v", got, variance)
		}
	}
}

func TestTheTaskLossDecidesUnlessItIsWithinNoise(t *testing.T) {
	steady := Trial{Losses: []float64{1, 0, 1, 0, 1, 0}, Risk: 0.5, Squares: 1}
	lucky := Trial{Losses: []float64{0, 1, 0, 0, 1, 0}, Risk: 1.0 / 3, Squares: 2}
	better := Trial{Losses: make([]float64, 6), Squares: 2}
	if Best([]Trial{lucky, steady}) != 1 || Best([]Trial{steady, better}) != 1 {
		t.Error("want the least squares among ties, and otherwise the least risk")
	}
}
