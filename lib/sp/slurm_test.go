package sp_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

// fakeSrun puts an srun on the PATH that runs a script, whose arguments are the task.
func fakeSrun(t *testing.T, script string) {
	if runtime.GOOS == "windows" {
		t.Skip("srun is stood in for by a shell script")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "srun"), []byte("#!/bin/sh\nshift $(($# - 2))\n"+script+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, silent := range []string{"squeue", "scancel"} { // so that no real cluster is asked
		if err := os.WriteFile(filepath.Join(dir, silent), []byte("#!/bin/sh\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// onWorkers returns a context with two workers: on the test cluster if there is one, and otherwise here.
func onWorkers(t *testing.T) context.Context {
	if os.Getenv("SLURM_JOB_LOG") == "" {
		fakeSrun(t, `echo "what a prolog prints"; exec "$@"`)
	}
	return sp.WithSlurm(t.Context(), 2)
}

// sameOnWorkers fails unless call gives the same bits there as here, and used the workers.
func sameOnWorkers[T any](t *testing.T, cluster context.Context, what string, call func(context.Context) (T, error)) {
	t.Helper()
	used := false
	got, err := call(sp.WithProgress(cluster, func(p sp.Progress) { used = used || strings.Contains(p.Status, "1 running") }))
	if want := must(call(t.Context())); err != nil || !used || exactly(got) != exactly(want) {
		t.Errorf("%s: got %v and the error %v (workers used: %v), want %v", what, got, err, used, want)
	}
}

// exactly prints every bit of every number, and lets a NaN equal itself.
func exactly(v any) string { return fmt.Sprintf("%#v", v) }

func TestSlurmGivesTheLocalComparisons(t *testing.T) {
	cluster, sets, l := onWorkers(t), noisySets(1, 120, 4, 3), sp.FScore(3)
	train, test, k := sets.Head(90), noisySets(2, 30, 4, 3), sp.Gaussian(0.3)
	byTheory := l.BySize("by size", func(n int) sp.Learner[sp.Set, sp.Set] { return l.QS(sp.Ridge(k, 1/float64(n))) })
	rivals := l.Compare(l.QS(sp.AutoRidge()), l.SVM(k, 1, sp.MaxIterations(2)).Standardized(), l.QS(sp.Nystrom(k, 0.01, 20)), byTheory).AlsoUnder(sp.Hamming(3))
	sameOnWorkers(t, cluster, "CrossValidate", func(ctx context.Context) (sp.Table, error) {
		return rivals.CrossValidate(ctx, sets, sp.Folds(3), sp.Repeats(2), sp.Stratified())
	})
	sameOnWorkers(t, cluster, "Test", func(ctx context.Context) (sp.Table, error) { return rivals.Test(ctx, train, test) })
	sameOnWorkers(t, cluster, "LearningCurve", func(ctx context.Context) (sp.Curve, error) {
		return rivals.LearningCurve(ctx, train, test, sp.Sizes{20, 40, 90}, sp.Repeats(2))
	})
	sameOnWorkers(t, cluster, "ValidationCurve", func(ctx context.Context) (sp.Curve, error) {
		return l.ValidationCurve(ctx, sets, "λ", []float64{1e-3, 0.1}, func(lambda float64) sp.Learner[sp.Set, sp.Set] { return l.QS(sp.Ridge(k, lambda)) })
	})
}

func crossValidatesAlike[Z, Y any](t *testing.T, cluster context.Context, l sp.Learner[Z, Y], data sp.Data[Y]) {
	t.Helper()
	sameOnWorkers(t, cluster, l.String(), func(ctx context.Context) (sp.Estimate, error) { return l.CrossValidate(ctx, data, sp.Folds(2)) })
}

func TestSlurmTakesEveryKindOfInput(t *testing.T) {
	cluster := onWorkers(t)
	_, sparse := sparseSets(1, 60, 30)
	crossValidatesAlike(t, cluster, sp.Classes(3).ZeroOne().Auto(), readPenguins())
	crossValidatesAlike(t, cluster, sp.Hamming(len(sparse.Y[0])).QS(sp.LinearRidge(0.01)), sparse)
	crossValidatesAlike(t, cluster, sp.Hamming(3).Auto(), asNamed(noisySets(1, 60, 3, 3)))
	crossValidatesAlike(t, cluster, sp.Attachment().Auto(), must(sp.ReadTrees(toyTreebank(t, 20, 1))))
}

func searchesAlike[Z, Y any](t *testing.T, cluster context.Context, l sp.Learner[Z, Y], data sp.Data[Y]) {
	t.Helper()
	sameOnWorkers(t, cluster, l.String(), func(ctx context.Context) ([]any, error) {
		model, err := l.Fit(ctx, data)
		if err != nil {
			return nil, err
		}
		tuning, _ := model.Tuning()
		return []any{model.Summary(), tuning.Risks, must(model.PredictData(t.Context(), data))}, nil
	})
}

func TestSlurmGivesTheLocalSearches(t *testing.T) {
	cluster, sets := onWorkers(t), noisySets(1, 150, 4, 3)
	searchesAlike(t, cluster, sp.FScore(3).QS(sp.AutoRidge(sp.SearchRows(70)).WithIntercept()), sets)
	searchesAlike(t, cluster, sp.FScore(3).Threshold(sp.AutoRidge()), sets)
	searchesAlike(t, cluster, sp.NDCG(3).QS(sp.AutoRidge(sp.SearchRows(50))), inParts(noisySets(1, 40, 3, 3)))
	searchesAlike(t, cluster, sp.SequenceHamming(3, sp.AnyLength).ChainQS(sp.AutoRidge()), must(sp.SyntheticSequences(12, 3, 0.8, 1)))
	searchesAlike(t, cluster, sp.Multitask(sp.Squared(), sp.Vectors(2)).QS(sp.AutoRidge()), must(sp.SyntheticTasks(30, 0.1, 0.3, 1)))
	searchesAlike(t, cluster, sp.FScore(3).Auto(), sets)
	searchesAlike(t, cluster, sp.Classes(3).ZeroOne().Auto(), readPenguins())
}

func TestSlurmShardsNystrom(t *testing.T) {
	cluster, curve := onWorkers(t), must(sp.SyntheticCurve(500, 0.1, 0, 1))
	for _, w := range []sp.Weighting{sp.Nystrom(sp.Gaussian(30), 1e-3, 20), sp.Nystrom(sp.Gaussian(3), 1e-9, 40).WithIntercept()} {
		status := ""
		got := must(sp.Squared().QS(w).Fit(sp.WithProgress(cluster, func(p sp.Progress) { status += p.Status }), curve))
		want := must(sp.Squared().QS(w).Fit(t.Context(), curve))
		if !nearlyEqual(must(got.PredictAll(t.Context(), curve.X)), must(want.PredictAll(t.Context(), curve.X))) || !strings.Contains(status, "1 done") {
			t.Errorf("%v: the predictions differ, or there was no second shard: %s", w, status)
		}
	}
}

func TestSlurmTakesALossOfYoursAsItsTable(t *testing.T) {
	type color struct{ name string }
	cluster, classes := onWorkers(t), must(sp.ClassProblem(3, 2, 1, 1).Sample(60, 1))
	own := sp.Classes(3).Loss("own", func(z, y int) float64 { return float64(max(z-y, 2*(y-z))) })
	crossValidatesAlike(t, cluster, own.QS(sp.AutoRidge()), classes)
	searchesAlike(t, cluster, own.Scale(3).Auto(), classes)
	colors, painted := []any{color{"red"}, color{"green"}, color{"blue"}}, sp.Data[any]{X: classes.X}
	for _, y := range classes.Y {
		painted.Y = append(painted.Y, colors[y])
	}
	byLength := sp.Outputs(colors...).Loss("by length", func(z, y any) float64 { return float64(max(len(z.(color).name)-len(y.(color).name), 0)) })
	crossValidatesAlike(t, cluster, byLength.Plus(sp.Outputs(colors...).ZeroOne()).QS(sp.AutoRidge()), painted)
}

// travels checks that each learner gives the same on workers, or is refused for a function of the user's.
func travels[Z, Y any](t *testing.T, cluster context.Context, l sp.Loss[Z, Y], mayRefuse bool, names []string, train, test sp.Data[Y]) {
	for _, name := range names {
		c := l.Compare(learners(l, 1)[name])
		got, err := c.Test(cluster, train, test)
		if err != nil && mayRefuse && strings.Contains(err.Error(), "sprepl sweep") {
			continue
		}
		if want, wantErr := c.Test(t.Context(), train, test); exactly(got) != exactly(want) || (err == nil) != (wantErr == nil) {
			t.Errorf("%s for %v: on workers got %v and the error %v, want %v and %v", name, l, got, err, want, wantErr)
		}
	}
}

func TestWhatCannotTravelIsRefusedBeforeAnyJob(t *testing.T) {
	fakeSrun(t, "exit 1")
	cluster, curve, l := sp.WithSlurm(t.Context(), 2), must(sp.SyntheticCurve(30, 0.1, 0, 1)), sp.Squared()
	ridge, own := sp.Ridge(sp.Linear(), 0.1), sp.KernelFunc("mine", func(x, y []float64) float64 { return x[0] * y[0] })
	for want, learner := range map[string]sp.Learner[float64, float64]{
		"infinitely many outputs": sp.Interval(-9, 9).Loss("own", func(z, y float64) float64 { return z * y }).QS(ridge),
		"its decoder":             l.WithDecoder(func(sp.Weights, []float64) float64 { return 0 }).QS(ridge),
		"ridge(mine":              l.QS(sp.Ridge(own, 0.1)),
	} {
		wantError(t, errorOf(learner.CrossValidate(cluster, curve)), want, "sprepl sweep")
	}
	wantError(t, errorOf(l.QS(sp.Nystrom(own, 0.1, 5)).Fit(cluster, curve)), "mine", "sprepl sweep")
	wantError(t, errorOf(l.QS(sp.AutoRidge(sp.Kernels{own})).Fit(cluster, curve)), "mine", "sprepl sweep")
	tagged := must(sp.ReadTagged(toyTreebank(t, 10, 1), sp.WordFeatures(func([]string, int) []string { return nil })))
	wantError(t, errorOf(sp.SequenceHamming(len(tagged.LabelNames), sp.AnyLength).Auto().CrossValidate(cluster, tagged)), "words' features", "sprepl sweep")
}

func TestFaultsOfTheClusterAreNamed(t *testing.T) {
	sets := noisySets(1, 30, 3, 3)
	try := func(workers int, args ...string) error {
		return errorOf(sp.Hamming(3).Auto().Fit(sp.WithSlurm(t.Context(), workers, args...), sets))
	}
	for script, want := range map[string]string{
		`echo "structpred worker 0123"; exec cat >/dev/null`: "another version",
		`echo "srun: error: Invalid account" >&2; exit 1`:    "3 times in a row, and no other is running: srun ended with exit status 1\nsrun: error: Invalid account",
		`head -c 50 | "$@" 2>/dev/null`:                      "3 workers were lost on the same piece",
	} {
		fakeSrun(t, script)
		wantError(t, try(1), want)
	}
	wantError(t, try(0), "got 0 workers, want 1 to 1000")
	wantError(t, try(1, "rm"), `got "rm", want options of srun`)
	t.Setenv("PATH", t.TempDir())
	wantError(t, try(1), "Slurm is not installed here")
}

func TestALearnersFaultOnAWorkerIsTheLocalOne(t *testing.T) {
	cluster, sets := onWorkers(t), noisySets(1, 30, 3, 3)
	l := sp.Hamming(3).QS(sp.NystromAt(sp.Linear(), 0.1, [][]float64{{1}}))
	wantError(t, errorOf(l.CrossValidate(cluster, sets)), errorOf(l.CrossValidate(t.Context(), sets)).Error())
	crossValidatesAlike(t, cluster, sp.Hamming(3).QS(sp.NearestNeighbors(3)), sets)
}
