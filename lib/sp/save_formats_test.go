package sp_test

import (
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

var addModels = flag.Bool("add-models", false, "write the files that testdata/models lacks; none is ever rewritten")

// A storedAnswer is what a model said on the day that it was saved.
type storedAnswer[Y any] struct {
	Test sp.Data[Y]
	Risk float64
}

// stillOpens loads a model that an earlier build saved, and compares its risk
// with the risk that it had then.
func stillOpens[Z, Y any](t *testing.T, folder, name string, loss sp.Loss[Z, Y], learner sp.Learner[Z, Y], data sp.Data[Y]) {
	t.Run(name, func(t *testing.T) {
		path := filepath.Join("testdata", "models", folder, name)
		if _, err := os.Stat(path + ".model"); *addModels && errors.Is(err, fs.ErrNotExist) {
			train, test, _ := data.Split(0.3, 1)
			model := must(learner.Fit(t.Context(), train))
			answer := storedAnswer[Y]{test, must(model.Risk(t.Context(), test))}
			if err := errors.Join(model.Save(path+".model"), os.WriteFile(path+".json", must(json.Marshal(answer)), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		var answer storedAnswer[Y]
		if err := json.Unmarshal(must(os.ReadFile(path+".json")), &answer); err != nil {
			t.Fatal(err)
		}
		model, err := loss.Load(path + ".model")
		if err != nil {
			t.Fatal(err)
		}
		wantNear(t, "the risk", must(model.Risk(t.Context(), answer.Test)), answer.Risk, 1e-7)
	})
}

func TestModelsOfFormat1StillOpen(t *testing.T) { everyKindOpens(t, "") }

func TestModelsOfFormat2StillOpen(t *testing.T) {
	const folder = "format2"
	everyKindOpens(t, folder)
	sets, f := noisySets(1, 40, 2, 3), sp.FScore(3)
	stillOpens(t, folder, "intercept", f, f.QS(sp.Ridge(sp.Linear(), 0.01).WithIntercept()), sets)
	own, chosen := sp.Subsets(3).Loss("own", f.Of), f.Scale(2).Plus(sp.Hamming(3)).OverCandidates(sets.Y...)
	stillOpens(t, folder, "own-loss", own, own.SVM(sp.Linear(), 1), sets)
	stillOpens(t, folder, "wrapped-loss", chosen, chosen.SVM(sp.Linear(), 1), sets)
}

func everyKindOpens(t *testing.T, folder string) {
	k := sp.Gaussian(0.5)
	ridge := sp.Ridge(k, 0.01)
	sets, f := noisySets(1, 40, 2, 3), sp.FScore(3)
	for name, learner := range map[string]sp.Learner[sp.Set, sp.Set]{
		"ridge":      f.QS(ridge).Standardized(),
		"kernels":    f.QS(sp.Ridge(sp.Laplacian(1).Times(sp.Cosine()).Plus(sp.Polynomial(2, 0.5, 1).Scale(2)), 0.01)),
		"primal":     f.QS(sp.Ridge(sp.Linear(), 0.01)),
		"tuned":      f.QS(sp.AutoRidge(sp.Kernels{k}, sp.Lambdas{0.01, 0.1}, sp.Scalings{sp.ZScores})),
		"nystrom":    f.QS(sp.Nystrom(k, 0.01, 8)),
		"watson":     f.QS(sp.NadarayaWatson(k)),
		"neighbors":  f.QS(sp.NearestNeighbors(3)),
		"trace-norm": f.QS(sp.TraceNorm(k, 0.01)),
		"threshold":  f.Threshold(ridge),
		"svm":        f.SVM(k, 10),
		"surrogate":  f.Framework(sp.LossCoding, sp.LogisticSurrogate()).Learner(k, 0.01),
	} {
		stillOpens(t, folder, name, f, learner, sets)
	}
	words, letters := must(sp.SyntheticSequences(10, 3, 0.8, 1)), sp.SequenceHamming(3, sp.AnyLength)
	stillOpens(t, folder, "chain-svm", letters, letters.SVM(sp.Linear(), 1), words)
	stillOpens(t, folder, "crf", letters, letters.CRF(sp.Linear(), 0.1), words)
	stillOpens(t, folder, "chain-qs", letters, letters.ChainQS(ridge), words)
	tasks := sp.Multitask(sp.Squared(), sp.Vectors(2))
	stillOpens(t, folder, "tasks", tasks, tasks.QS(ridge), must(sp.SyntheticTasks(30, 0.1, 0, 1)))
}
