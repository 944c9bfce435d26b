package sp_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"github.com/structpred/structpred/lib/internal/archive"
	"github.com/structpred/structpred/lib/sp"
)

func savedModel(t *testing.T) (path string, model sp.Model[sp.Set, sp.Set]) {
	train := noisySets(1, 20, 2, 3)
	train.LabelNames = []string{"a", "b", "c"}
	model = must(sp.FScore(3).QS(sp.Ridge(sp.Gaussian(0.5), 0.01)).Standardized().Fit(t.Context(), train))
	path = filepath.Join(t.TempDir(), "f.model")
	if err := model.Save(path); err != nil {
		t.Fatal(err)
	}
	return path, model
}

func TestLoadedModelIsTheSavedOne(t *testing.T) {
	path, model := savedModel(t)
	test, loaded := noisySets(2, 50, 2, 3), must(sp.FScore(3).Load(path))
	if !reflect.DeepEqual(must(loaded.Decoded(t.Context(), test)), must(model.Decoded(t.Context(), test))) ||
		!slices.Equal(must(loaded.Alpha(test.X[0])), must(model.Alpha(test.X[0]))) || loaded.String() != model.String() {
		t.Errorf("loaded\n%v\nbut saved\n%v", loaded, model)
	}
	wantNear(t, "the risk under another loss", must(must(sp.MAP(3).Load(path)).Risk(t.Context(), test)),
		must(must(sp.MAP(3).Reuse(model.Fitted())).Risk(t.Context(), test)), 0)
	wantError(t, errorOf(sp.FScore(4).Load(path)), path, "3 labels", "on 4")
	wantError(t, errorOf(sp.Ordinal(3).Load(path)), "sets of 3 labels", "classes 0 to 2")
}

func TestEveryDamagedByteIsRefused(t *testing.T) {
	path, _ := savedModel(t)
	whole := must(os.ReadFile(path))
	load := func(content []byte) error {
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return errorOf(sp.FScore(3).Load(path))
	}
	for i := range whole {
		changed := slices.Clone(whole)
		changed[i] ^= 0x10
		want := "damaged"
		if i < len("structpred model ") {
			want = "not a saved model"
		}
		wantError(t, load(changed), path, want)
		wantError(t, load(whole[:i]), path, want)
	}
	newer := bytes.Replace(whole[:len(whole)-sha256.Size], []byte("model 2\nrelease 2\n"), []byte("model 3\nrelease 7\n"), 1)
	sum := sha256.Sum256(newer)
	wantError(t, load(append(newer, sum[:]...)), `format "3"`, "upgrade to release 7")
}

func TestFailedSaveKeepsTheOldFile(t *testing.T) {
	path, model := savedModel(t)
	before := must(os.ReadFile(path))
	own := sp.KernelFunc("mine", func(x, y []float64) float64 { return x[0] * y[0] })
	wantError(t, must(sp.Hamming(3).QS(sp.Ridge(own, 1)).Fit(t.Context(), noisySets(1, 9, 2, 3))).Save(path), "mine", "function")
	wantError(t, model.Save(filepath.Join(path+"s", "f")), "cannot write")
	folder := filepath.Join(filepath.Dir(path), "folder")
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	wantError(t, model.Save(folder), "cannot write "+folder+": it is a folder")
	if left := must(os.ReadDir(filepath.Dir(path))); len(left) != 2 || !bytes.Equal(must(os.ReadFile(path)), before) {
		t.Errorf("the folder holds %v, or the old file changed", left)
	}
}

func TestALossIsKnownByWhatItIsAndNotByItsName(t *testing.T) {
	steps, classes := sp.Ordinal(3), sp.Classes(3)
	costs := func(worst float64) sp.Loss[int, int] {
		return sp.CostMatrix([][]float64{{0, 1, worst}, {1, 0, 1}, {2, 1, 0}})
	}
	losses := []sp.Loss[int, int]{steps, steps.Scale(2), classes.ZeroOne(), costs(3), costs(4), classes.Loss("", costs(5).Of), classes.Loss("", costs(6).Of)}
	path := filepath.Join(t.TempDir(), "model")
	for i, saved := range losses {
		if err := must(saved.Named("L").SVM(sp.Linear(), 1).Fit(t.Context(), sp.Iris())).Save(path); err != nil {
			t.Fatal(err)
		}
		for j, other := range losses {
			if i != j {
				wantError(t, errorOf(other.Named("L").Load(path)), "another L")
			} else if err := errors.Join(errorOf(other.Named("M").Load(path)), errorOf(other.WithValues("N", other.Of).Load(path))); err != nil {
				t.Errorf("loss %d: %v", i, err)
			}
		}
	}
}

// TestAFileOfALaterReleaseSaysWhichIsNeeded adds a field to each struct of a
// file in turn, and changes each kind.
func TestAFileOfALaterReleaseSaysWhichIsNeeded(t *testing.T) {
	loss, path := sp.FScore(3).Scale(2), filepath.Join(t.TempDir(), "model")
	model := must(loss.Threshold(sp.AutoRidge(sp.Kernels{sp.Gaussian(1).Scale(2)})).Standardized().Fit(t.Context(), noisySets(1, 20, 2, 3)))
	if err := model.Save(path); err != nil {
		t.Fatal(err)
	}
	var content any
	if err := cbor.Unmarshal(must(archive.Read(t.Context(), path)).Content, &content); err != nil {
		t.Fatal(err)
	}
	tried := 0
	try := func(fields map[any]any, key string) {
		before, had := fields[key]
		fields[key], tried = "novel", tried+1
		file := append([]byte("structpred model 2\nrelease 9\n"), must(cbor.Marshal(content))...)
		sum := sha256.Sum256(file)
		if err := os.WriteFile(path, append(file, sum[:]...), 0o600); err != nil {
			t.Fatal(err)
		}
		wantError(t, errorOf(loss.Load(path)), path, "does not know", "upgrade to release 9")
		if fields[key] = before; !had {
			delete(fields, key)
		}
	}
	var walk func(v any)
	walk = func(v any) {
		switch v := v.(type) {
		case []any:
			for _, element := range v {
				walk(element)
			}
		case map[any]any:
			try(v, "Novelty")
			if v["Value"] != nil && v["Kind"] != nil {
				try(v, "Kind")
			}
			for _, field := range slices.Collect(maps.Values(v)) {
				walk(field)
			}
		}
	}
	if walk(content); tried < 20 {
		t.Errorf("only %d changes were tried", tried)
	}
}
