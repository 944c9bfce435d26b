package measures

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/stat"
)

type report[Y any] struct {
	Predicted, Truth                         []Y
	P                                        [][]float64
	Precision, Recall, F1                    []float64
	Accuracy, Micro, Macro, Example, LogLoss float64
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func (r report[Y]) check(t *testing.T, add func(*Tally, Y, Y), logLoss func([][]float64, []Y) float64) {
	tally := NewTally(len(r.F1))
	for i, truth := range r.Truth {
		add(tally, r.Predicted[i], truth)
	}
	for j, c := range tally.Labels {
		near(t, "precision", c.Precision(), r.Precision[j])
		near(t, "recall", c.Recall(), r.Recall[j])
		near(t, "F1", c.F1(), r.F1[j])
	}
	near(t, "accuracy", tally.Accuracy(), r.Accuracy)
	near(t, "micro F1", tally.Micro().F1(), r.Micro)
	near(t, "macro F1", Macro(tally.Labels, Counts.F1), r.Macro)
	near(t, "per-example F1", tally.ExampleF1(), r.Example)
	near(t, "log loss", logLoss(r.P, r.Truth), r.LogLoss)
}

func TestAgainstScikitLearnAndSciPy(t *testing.T) {
	var peer struct {
		Classes report[int]
		Sets    report[[]bool]
		Pairs   []struct {
			A, B         []float64
			P, Low, High float64
		}
	}
	data, _ := os.ReadFile("testdata/sklearn.json")
	if err := json.Unmarshal(data, &peer); err != nil || len(peer.Pairs) == 0 {
		t.Fatal(err)
	}
	peer.Classes.check(t, (*Tally).AddClass, ClassLogLoss)
	peer.Sets.check(t, (*Tally).AddSet, LabelLogLoss)
	for _, pair := range peer.Pairs {
		d := Paired(pair.A, pair.B, 0)
		near(t, "p", d.P, pair.P)
		near(t, "the interval's start", d.Low, pair.Low)
		near(t, "the interval's end", d.High, pair.High)
	}
}

// Two learners each threshold a feature of their own, and the features are equally good.
func TestThePairedTestKeepsItsLevelOnOverlappingFolds(t *testing.T) {
	const rows, folds, repeats, trials = 100, 5, 10, 300
	rng := rand.New(rand.NewPCG(1, 1))
	var corrected, plain float64
	for range trials {
		var x [2][rows]float64
		for i := range rows {
			x[0][i], x[1][i] = float64(i%2)+rng.NormFloat64(), float64(i%2)+rng.NormFloat64()
		}
		var risks [2][]float64
		for range repeats {
			fold := rng.Perm(rows)
			for f := range folds {
				for learner, x := range x {
					weights, wrong := make([]float64, rows), 0
					for i := range weights {
						weights[i] = float64(count(fold[i]%folds != f))
					}
					threshold := stat.Mean(x[:], weights)
					for i, v := range x {
						wrong += count(weights[i] == 0 && count(v > threshold) != i%2)
					}
					risks[learner] = append(risks[learner], ratio(wrong, rows/folds))
				}
			}
		}
		corrected += ratio(count(Paired(risks[0], risks[1], 1./(folds-1)).P < 0.05), trials)
		plain += ratio(count(Paired(risks[0], risks[1], 0).P < 0.05), trials)
	}
	if corrected > 0.075 || corrected < 0.01 || plain < 0.4 {
		t.Errorf("at the 5%% level, %v of the tests found a difference, and %v without the correction", corrected, plain)
	}
}

func TestPairsWithoutSpread(t *testing.T) {
	third := math.Nextafter(0.3, 1)
	near(t, "p for equal values", Paired([]float64{0, 0}, []float64{0, 0}, 0.25).P, 1)
	near(t, "p for rounding", Paired([]float64{0.3, 0.3}, []float64{third, third}, 0.25).P, 1)
	near(t, "p for a steady gap", Paired([]float64{1, 2}, []float64{2, 3}, 0.25).P, 0)
}
