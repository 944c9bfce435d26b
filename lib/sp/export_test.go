package sp_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/sp"
)

// holdsRow reports whether the file has the last feature of any row, as CBOR writes a float.
func holdsRow(content []byte, x [][]float64) bool {
	return slices.ContainsFunc(x, func(row []float64) bool {
		return bytes.Contains(content, binary.BigEndian.AppendUint64(nil, math.Float64bits(row[len(row)-1])))
	})
}

func nearlyEqual(got, want any) bool {
	switch want := want.(type) {
	case []float64:
		return floats.EqualApprox(got.([]float64), want, 1e-6)
	case []sp.Vector:
		return floats.EqualApprox(slices.Concat(got.([]sp.Vector)...), slices.Concat(want...), 1e-6)
	}
	return reflect.DeepEqual(got, want)
}

// checkExport compares a model with itself after Export and Load, and after another Save and Load.
func checkExport[Z, Y any](t *testing.T, learner sp.Learner[Z, Y], d sp.Data[Y], keepsRows bool) {
	t.Run(fmt.Sprint(learner), func(t *testing.T) {
		train, test, _ := d.Split(0.4, 1)
		model, path := must(learner.Fit(t.Context(), train)), filepath.Join(t.TempDir(), "model")
		if err := model.Export(path); err != nil {
			t.Fatal(err)
		}
		if holdsRow(must(os.ReadFile(path)), train.X) != keepsRows {
			t.Errorf("the file holds a training row: got %v, want %v", !keepsRows, keepsRows)
		}
		must(sp.Open(path))
		want := must(model.PredictData(t.Context(), test))
		probabilities, none := model.Probabilities(t.Context(), test)
		for range 2 {
			again := must(model.Loss().Load(path))
			if got := must(again.PredictData(t.Context(), test)); !nearlyEqual(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
			if got, err := again.Probabilities(t.Context(), test); (err == nil) != (none == nil) || !floats.EqualApprox(slices.Concat(got...), slices.Concat(probabilities...), 1e-3) {
				t.Errorf("got the probabilities %v (%v), want %v (%v)", got, err, probabilities, none)
			}
			if err := again.Save(path); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func relabelled[Y any](x [][]float64, label func(row []float64) Y) sp.Data[Y] {
	d := sp.Data[Y]{X: x}
	for _, row := range x {
		d.Y = append(d.Y, label(row))
	}
	return d
}

func TestExportKeepsPredictions(t *testing.T) {
	sets, wide := noisySets(1, 120, 5, 4), noisySets(2, 30, 50, 3)
	f, linear, gaussian := sp.FScore(4), sp.Ridge(sp.Linear(), 0.01), sp.Ridge(sp.Gaussian(0.2), 0.01)
	for _, w := range []sp.Weighting{
		linear, linear.WithIntercept(), sp.LinearRidge(0.01), sp.Ridge(sp.Cosine(), 0.01), sp.Ridge(sp.Polynomial(1, 2, 3), 0.01),
		sp.Nystrom(sp.Linear(), 0.01, 4), sp.TraceNorm(sp.Linear(), 0.01),
	} {
		checkExport(t, f.QS(w), sets, false)
	}
	for _, w := range []sp.Weighting{gaussian, gaussian.WithIntercept(), sp.Nystrom(sp.Gaussian(0.01), 1e-9, 40), sp.NearestNeighbors(3)} {
		checkExport(t, f.QS(w), sets, true)
	}
	checkExport(t, f.QS(sp.AutoRidge(sp.Kernels{sp.Linear()})), sets, false)
	checkExport(t, f.QS(linear).Standardized(), sets, false)
	checkExport(t, f.Threshold(linear), sets, false)
	checkExport(t, sp.ZeroOne(4).QS(linear), sets, false)
	checkExport(t, sp.MAP(4).QS(linear), sets, false)
	checkExport(t, sp.Hamming(4).SVM(sp.Linear(), 1), sets, false)
	checkExport(t, sp.Hamming(3).QS(linear), wide, false)
	checkExport(t, sp.Hamming(3).Framework(sp.SignCoding, sp.LogisticSurrogate()).Learner(sp.Linear(), 0.1), wide, false)

	reals := relabelled(sets.X, func(x []float64) float64 { return 100 + x[0] - x[1]*x[2] })
	checkExport(t, sp.Squared().QS(linear.WithIntercept()), reals, false)
	checkExport(t, sp.Cauchy(1).QS(linear.WithIntercept()), reals, true)
	sequences, chain := must(sp.SyntheticSequences(40, 3, 0.8, 1)), sp.SequenceHamming(3, sp.AnyLength)
	checkExport(t, chain.QS(linear), sequences, false)
	checkExport(t, chain.ChainQS(linear), sequences, false)
	checkExport(t, chain.CRF(sp.Linear(), 0.1), sequences, false)
	tasks := must(sp.Tasks(reals.Head(40), relabelled(sets.X[40:], func(x []float64) float64 { return x[3] })))
	checkExport(t, sp.Multitask(sp.Squared(), sp.Vectors(2)).QS(linear.WithIntercept()), tasks, true)
}

func TestExportOfOwnLosses(t *testing.T) {
	sets, linear := noisySets(1, 120, 5, 4), sp.Ridge(sp.Linear(), 0.01)
	missed := func(z, y sp.Set) (cost float64) {
		for j := range y {
			if y[j] && !z[j] {
				cost += 3
			} else if z[j] && !y[j] {
				cost++
			}
		}
		return cost
	}
	own := sp.Subsets(4).Loss("a miss costs 3", missed)
	checkExport(t, own.QS(linear), sets, false)
	checkExport(t, own.QS(sp.NearestNeighbors(5)), sets, true)
	checkExport(t, own.SVM(sp.Linear(), 1), sets, false)
	checkExport(t, sp.Hamming(4).Reweight("by size", nil, func(y sp.Set) float64 { return float64(1 + y.Size()) }).QS(linear), sets, false)

	path := filepath.Join(t.TempDir(), "model")
	large := sp.Subsets(12).Loss("large", missed)
	wantError(t, must(large.QS(linear).Fit(t.Context(), noisySets(1, 9, 3, 12))).Export(path), "large", "limit")
	first := own.WithDecoder(func(_ sp.Weights, ys []sp.Set) sp.Set { return ys[0] })
	wantError(t, must(first.QS(linear).Fit(t.Context(), sets)).Export(path), "its decoder is a function")
	gap := sp.Interval(0, 1).Loss("gap", func(z, y float64) float64 { return math.Abs(z - y) })
	wantError(t, must(gap.QS(linear).Fit(t.Context(), relabelled(sets.X, func([]float64) float64 { return 0.5 }))).Export(path), "infinitely many")
	dot := sp.KernelFunc("dot", floats.Dot)
	wantError(t, must(own.QS(sp.Ridge(dot, 1)).Fit(t.Context(), sets)).Export(path), "function")
	wantError(t, errorOf(os.Stat(path)), "model")

	if err := must(own.QS(linear).Fit(t.Context(), sets)).Export(path); err != nil {
		t.Fatal(err)
	}
	wantError(t, errorOf(sp.Hamming(4).Load(path)), "trained for a miss costs 3")
	wantError(t, errorOf(must(own.Load(path)).Alpha(sets.X[0])), "exported")
}

func TestExportedLinearModelDoesNotGrowWithItsRows(t *testing.T) {
	size := func(n int) int64 {
		path := filepath.Join(t.TempDir(), "model")
		if err := must(sp.FScore(4).QS(sp.Ridge(sp.Linear(), 0.01)).Fit(t.Context(), noisySets(1, n, 20, 4))).Export(path); err != nil {
			t.Fatal(err)
		}
		return must(os.Stat(path)).Size()
	}
	if few, many := size(200), size(4000); many > few+few/10 {
		t.Errorf("got %d bytes for 4000 rows, and %d for 200", many, few)
	}
}

// A change under a right checksum must give an error or a prediction, and no panic.
func TestOpenSurvivesDamage(t *testing.T) {
	const table = "a,site,d,t,c\n1,hill,2020-01-01,one fine day,x\n2,lake,2020-03-01,a fine night,y\n,hill,2021-05-01,one more day,x\n4,,2022-01-09,no more night,y\n"
	train := must(sp.ReadClasses(writeDataFile(t, "train", table+table[strings.Index(table, "\n")+1:]), sp.AutoColumns(), sp.TextColumns("t")))
	zeroOne, path, rng := sp.Classes(2).ZeroOne(), filepath.Join(t.TempDir(), "model"), rand.New(rand.NewPCG(1, 2))
	for _, learner := range []sp.Learner[int, int]{zeroOne.QS(sp.Ridge(sp.Linear(), 1)), zeroOne.QS(sp.Ridge(sp.Gaussian(1), 1)), zeroOne.SVM(sp.Linear(), 1), zeroOne.Auto()} {
		if err := must(learner.Fit(t.Context(), train)).Export(path); err != nil {
			t.Fatal(err)
		}
		whole := must(os.ReadFile(path))
		wantError(t, errorOf(sp.Open(writeDataFile(t, "cut", string(whole[:len(whole)/2])))), "damaged")
		for range 150 {
			content := slices.Clone(whole[:len(whole)-sha256.Size])
			content[rng.IntN(len(content))] ^= 1 << rng.IntN(4)
			sum := sha256.Sum256(content)
			if err := os.WriteFile(path, append(content, sum[:]...), 0o600); err != nil {
				t.Fatal(err)
			}
			if p, err := sp.Open(path); err == nil {
				streamed(t, p, table, sp.StreamOptions{Probabilities: true})
			}
		}
	}
	if err := os.Truncate(path, 3<<30); err != nil {
		t.Skip(err)
	}
	wantError(t, errorOf(sp.Open(path)), "limit")
}

func TestExportedModelsStillOpen(t *testing.T) {
	birds, zeroOne := readPenguins(sp.TextColumns("Comments")), sp.Classes(3).ZeroOne()
	own := sp.Classes(3).Loss("own", func(z, y int) float64 { return math.Abs(float64(z - y)) })
	for name, learner := range map[string]sp.Learner[int, int]{
		"exported-linear": zeroOne.QS(sp.Ridge(sp.Linear(), 1)), "exported-own": own.QS(sp.Nystrom(sp.Gaussian(0.1), 0.1, 5)),
	} {
		path, job := filepath.Join("testdata", "models", name), sp.StreamOptions{Probabilities: true}
		first := strings.Join(strings.SplitAfter(string(must(os.ReadFile(penguinsPath))), "\n")[:9], "")
		if _, err := os.Stat(path + ".model"); *addModels && errors.Is(err, fs.ErrNotExist) {
			err := must(learner.Fit(t.Context(), birds)).Export(path + ".model")
			if err = errors.Join(err, os.WriteFile(path+".csv", []byte(streamed(t, must(sp.Open(path+".model")), first, job)), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		checkReading(t, streamed(t, must(sp.Open(path+".model")), first, job), string(must(os.ReadFile(path+".csv"))))
	}
}
