package sp_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

// shardedFiles writes three files, the first of several blocks, and one that joins them.
// label is given a number that rises through the files, so each lacks some labels.
func shardedFiles(t *testing.T, header string, label func(rising float64) string) (shards []string, joined string) {
	const n = 5000
	rng, lines := rand.New(rand.NewPCG(1, 2)), make([]string, n)
	for i := range lines {
		rising := float64(i) / n
		lines[i] = fmt.Sprintf("%.5f,%.3f,%s\n", rising+0.1*rng.NormFloat64(), 1000+50*rng.NormFloat64(), label(rising))
	}
	file := func(name string, from, to int) string {
		return writeDataFile(t, name, "a,b,"+header+"\n"+strings.Join(lines[from:to], ""))
	}
	return []string{file("one $x.csv", 0, 4400), file("two.csv", 4400, 4401), file("three.csv", 4401, n)}, file("all.csv", 0, n)
}

func fitsFilesAsJoined[Z, Y any](t *testing.T, ctx context.Context, l sp.Loss[Z, Y], read func(string, ...sp.ReadOption) (sp.Data[Y], error),
	header string, label func(float64) string, options ...sp.ReadOption) {
	t.Helper()
	shards, joined := shardedFiles(t, header, label)
	data := must(read(joined, options...))
	for _, learner := range []sp.Learner[Z, Y]{
		l.QS(sp.Nystrom(sp.Gaussian(0.5), 1e-3, 30, sp.Seed(3))).Standardized(),
		l.QS(sp.NystromAt(sp.Gaussian(2), 1e-4, [][]float64{{0, 0}, {0.5, 0.5}, {1, 0.3}}).WithIntercept()).Scaled(sp.UnitRange),
	} {
		model, err := learner.FitFiles(ctx, shards, options...)
		if err != nil {
			t.Fatalf("%v: %v", l, err)
		}
		path := filepath.Join(t.TempDir(), "model")
		if err := model.Export(path); err != nil {
			t.Fatal(err)
		}
		want := must(must(learner.Fit(t.Context(), data)).PredictAll(t.Context(), data.X))
		if !nearlyEqual(must(model.PredictData(t.Context(), data)), want) || !nearlyEqual(must(must(l.Load(path)).PredictFile(t.Context(), joined)), want) {
			t.Errorf("%v, %v: the predictions are not those of a fit to the joined files", l, learner)
		}
	}
}

func className(rising float64) string { return []string{"mid", "low", "high"}[int(rising*2.2)] }

func fitsEveryKindOfLabel(t *testing.T, ctx context.Context) {
	fitsFilesAsJoined(t, ctx, sp.Classes(3).ZeroOne(), sp.ReadClasses, "class", className)
	fitsFilesAsJoined(t, ctx, sp.Classes(3).Loss("own", func(z, y int) float64 { return float64(max(z-y, 2*(y-z))) }), sp.ReadClasses, "class", className)
	fitsFilesAsJoined(t, ctx, sp.FScore(4), sp.ReadLabelSets, "labels", func(r float64) string { return className(r) + []string{";any", ""}[int(r*7)%2] })
	fitsFilesAsJoined(t, ctx, sp.ZeroOne(2), sp.ReadLabelSets, "p,q", func(r float64) string { return fmt.Sprintf("%d,%d", int(r*2), int(r*5)%2) }, sp.LabelsLast(2))
	fitsFilesAsJoined(t, ctx, sp.Kendall(3), sp.ReadRankings, "ranking", func(r float64) string { return []string{"x>y>z", "z>x>y", "y>z>x"}[int(r*3)] })
	fitsFilesAsJoined(t, ctx, sp.Squared(), sp.ReadReals, "target", func(r float64) string { return fmt.Sprint(100 + r*r) })
	fitsFilesAsJoined(t, ctx, sp.SquaredEuclidean(2), sp.ReadVectors, "u,v", func(r float64) string { return fmt.Sprint(r, ",", r*r) }, sp.LabelsLast(2))
}

func TestFitFilesIsFitOnTheJoinedFiles(t *testing.T) { fitsEveryKindOfLabel(t, t.Context()) }

func TestSlurmFitsFiles(t *testing.T) { fitsEveryKindOfLabel(t, onWorkers(t)) }

// Whole numbers from 0 keep their values only if all the files have no other labels.
func TestFitFilesNumbersLabelsAsTheJoinedFilesDo(t *testing.T) {
	for count, names := range map[int][][]string{2: {{"-1", "+1"}, {"2", "none"}, {"1", "2000"}}, 4: {{"1", "3"}, {"3", "0"}}} {
		for _, pair := range names {
			label := func(rising float64) string { return pair[int(rising+0.12005)] } // the first file has one, and the others the other
			fitsFilesAsJoined(t, t.Context(), sp.Classes(count).ZeroOne(), sp.ReadClasses, "class", label)
		}
	}
	fitsFilesAsJoined(t, t.Context(), sp.Hamming(2), sp.ReadLabelSets, "labels", func(r float64) string { return []string{"2;other", "2"}[int(r+0.12005)] })
}

func TestFitFilesOffersNoOptionThatItRefuses(t *testing.T) {
	l := sp.Squared().QS(sp.Nystrom(sp.Gaussian(1), 0.1, 5))
	for _, rows := range []string{"1,2,3\n1,,3\n", "1,2,3\n1,2,\n", "1,2,3\n1,x,3\n", "1,x,3\n2,y,3\n"} {
		_, err := l.FitFiles(t.Context(), []string{writeDataFile(t, "bad.csv", "a,b,target\n"+rows)})
		if err == nil || strings.Contains(err.Error(), "AutoColumns") || strings.Contains(err.Error(), "OneHot") {
			t.Errorf("%q: got %v", rows, err)
		}
	}
}

func TestFitFilesTakesFilesAsTheyAreSaved(t *testing.T) {
	shards, joined := shardedFiles(t, "class", className)
	data, l := must(sp.ReadClasses(joined)), sp.Classes(3).ZeroOne().QS(sp.Nystrom(sp.Gaussian(0.5), 1e-3, 30)).Standardized()
	want, clean := must(must(l.Fit(t.Context(), data)).PredictData(t.Context(), data)), string(must(os.ReadFile(shards[2])))
	var swapped strings.Builder
	for line := range strings.Lines(clean) {
		cells := strings.Split(strings.TrimSpace(line), ",")
		fmt.Fprintf(&swapped, "%s\t%s\t%s\r\n\r\n", cells[2], cells[1], cells[0])
	}
	for name, content := range map[string]string{
		"other order.tsv": swapped.String(), "packed.csv.gz": gzipText(clean), "titled.csv": "\ufeffThird run\n" + strings.ToUpper(clean[:10]) + clean[10:],
		"headless.csv": clean[10:], "commas.csv": strings.NewReplacer(",", ";", ".", ",").Replace(clean),
	} {
		model, err := l.FitFiles(t.Context(), append(shards[:2:2], writeDataFile(t, name, content)))
		if err != nil || !slices.Equal(must(model.PredictData(t.Context(), data)), want) {
			t.Errorf("%s: other predictions, or the error %v", name, err)
		}
	}
}

func TestFitFilesNamesWhatItCannotDo(t *testing.T) {
	shards, _ := shardedFiles(t, "target", func(r float64) string { return fmt.Sprint(int(r * 4)) })
	w := sp.Nystrom(sp.Gaussian(1), 0.1, 5)
	l := sp.Squared().QS(w)
	with := func(content string) []string { return append(shards[:1:1], writeDataFile(t, "bad.csv", content)) }
	wantError(t, errorOf(l.FitFiles(t.Context(), nil)), "empty")
	wantError(t, errorOf(l.FitFiles(t.Context(), []string{shards[0], shards[0]})), "listed twice")
	if link := filepath.Join(t.TempDir(), "latest.csv"); os.Symlink(shards[0], link) == nil {
		wantError(t, errorOf(l.FitFiles(t.Context(), []string{shards[0], link})), "listed twice")
	}
	wantError(t, errorOf(l.FitFiles(t.Context(), []string{t.TempDir()})), "not a plain file")
	wantError(t, errorOf(l.FitFiles(t.Context(), with("a,target\n1,2\n"))), "bad.csv", `"b"`)
	wantError(t, errorOf(l.FitFiles(t.Context(), with("a,b,target\n1,2,3\n1,,3\n"))), "bad.csv", "line 3")
	wantError(t, errorOf(l.FitFiles(t.Context(), shards, sp.AutoColumns())), "only columns of numbers")
	wantError(t, errorOf(sp.Squared().QS(sp.Ridge(sp.Linear(), 1)).FitFiles(t.Context(), shards)), "only QS with Nystrom")
	wantError(t, errorOf(sp.Absolute().QS(w).FitFiles(t.Context(), shards)), "needs every training label")
	wantError(t, errorOf(sp.Classes(3).ZeroOne().QS(w).FitFiles(t.Context(), shards)), "the files have 4 classes")
	model := must(l.FitFiles(t.Context(), shards))
	wantError(t, errorOf(model.Explain([]float64{0, 1000})), "FitFiles")
}
