package sp_test

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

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
