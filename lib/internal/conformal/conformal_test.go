package conformal

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Each of n+1 different values is in turn the new row's, so the coverage is exact.
func TestCoverageIsTheLeastThatReachesTheLevel(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 9, 19, 30, 99} {
		all := make([]float64, n+1)
		for i := range all {
			all[i] = rng.NormFloat64()
		}
		for _, percent := range []int{1, 7, 50, 55, 90, 95, 99} {
			level, want := float64(percent)/100, ((n+1)*percent+99)/100
			if err := CheckLevel(level, n); (err != nil) != (want > n) {
				t.Errorf("%d rows at %v: got the error %v", n, level, err)
			} else if err == nil {
				covered := 0
				for i, v := range all {
					if v <= Threshold(slices.Concat(all[:i], all[i+1:]), level) {
						covered++
					}
				}
				if covered != want {
					t.Errorf("%d rows at %v: %d of %d are covered, want %d", n, level, covered, n+1, want)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for level, want := range map[float64]string{0.9: "at least 9 ", 0.95: "at least 19 ", 0.999: "at least 999 ", 90: "between 0 and 1", math.NaN(): "NaN"} {
		if err := CheckLevel(level, 8); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestClassesAlwaysHoldThePrediction(t *testing.T) {
	logP := []float64{-2, -9, -0.3, -4}
	for threshold, want := range map[float64][]int{math.Inf(-1): {3}, 0.3: {3, 2}, 5: {3, 2, 0}} {
		if got := Classes(logP, 3, threshold); !slices.Equal(got, want) {
			t.Errorf("within %v: got %v, want %v", threshold, got, want)
		}
	}
}

func TestSetsEqualEnumeration(t *testing.T) {
	const labels = 6
	rng, all := rand.New(rand.NewPCG(2, 2)), make([][]bool, 1<<labels)
	for mask := range all {
		for j := range labels {
			all[mask] = append(all[mask], mask>>j&1 == 1)
		}
	}
	for range 200 {
		odds, predicted := make([]float64, labels), all[rng.IntN(len(all))]
		for j := range odds {
			odds[j] = math.Round(20*rng.NormFloat64()) / 10 // with ties
		}
		threshold := Set(odds, predicted, all[rng.IntN(len(all))])
		got, _ := Sets(odds, predicted, threshold, len(all))
		for _, set := range all {
			p := 1.0
			for j, in := range set {
				p /= 1 + math.Exp(map[bool]float64{true: -odds[j], false: odds[j]}[in])
			}
			s, place := Set(odds, predicted, set), slices.IndexFunc(got, func(other []bool) bool { return slices.Equal(set, other) })
			if (place >= 0) != (s <= threshold) || (place == 0) != slices.Equal(set, predicted) || place != 0 && math.Abs(s+math.Log(p)) > 1e-12 ||
				place > 0 && Set(odds, predicted, got[place-1]) > s {
				t.Fatalf("odds %v: %v has p = %v, the strangeness %v of at most %v, and place %d", odds, set, p, s, threshold, place)
			}
		}
		if _, ok := Sets(odds, predicted, threshold, len(got)-1); ok {
			t.Fatalf("%d sets passed a lower limit", len(got))
		}
	}
}

func TestSetsGiveUpAtOnceOnManyLabels(t *testing.T) {
	if _, ok := Sets(make([]float64, 300), make([]bool, 300), 300, 1000); ok {
		t.Error("2³⁰⁰ sets passed a limit of 1000")
	}
}
