package sp_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

// The Palmer penguins as they were recorded: Gorman, Williams and Fraser, 2014 (CC0).
var penguinsPath = filepath.Join("testdata", "penguins_raw.csv")

func readPenguins(options ...sp.ReadOption) sp.Data[int] {
	return must(sp.ReadClasses(penguinsPath, append(options, sp.LabelColumns("species"), sp.AutoColumns())...))
}

func wantParts(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("got %v\nwant it to have %q", got, part)
		}
	}
}

func TestAutoColumnsTakesPenguinsAsRecorded(t *testing.T) {
	d := readPenguins()
	if d.X != nil || d.Len() != 344 || len(d.LabelNames) != 3 || len(d.FeatureNames) != 14 {
		t.Fatalf("got %v", d)
	}
	// The counts are those of pandas.
	wantParts(t, d, "Sex: category, 2 values: MALE, FEMALE; 11 missing", "Date Egg: date, 2007-11-09 to 2009-12-01", "labels from: Species",
		"Clutch Completion: boolean, 308 true, 36 false", "Body Mass (g): number, 2700 to 6300; 2 missing", `"Individual ID" is left out as an identifier`)
	wantParts(t, readPenguins(sp.NumberColumns("Sample Number"), sp.TextColumns("Comments"), sp.IdentifierColumns("Island")),
		"Sample Number: number, 1 to 152", "Comments: text", "Island: identifier")
	risk := must(sp.Classes(3).ZeroOne().QS(sp.Ridge(sp.Gaussian(0.05), 1e-3)).CrossValidate(t.Context(), d))
	if risk.Mean > 0.03 {
		t.Errorf("got the risk %v, want under 0.03", risk)
	}
}

func TestTablesAreRefusedWithoutTheOption(t *testing.T) {
	runReadCases(t, []readCase{
		{"gap", asClasses, "a,c\n1,x\nNA,y\n", nil, "error: sp.AutoColumns() imputes"},
		{"text", asClasses, "a,c\nu,x\n", nil, "error: sp.AutoColumns()"},
		{"later text", asClasses, "a,c\n1,x\nu,y\n", nil, "error: sp.AutoColumns()"},
		{"no label", asClasses, "a,c\n1,x\n2,\n", nil, "error: sp.AutoColumns() leaves out"},
		{"beside text", asClasses, "t,a,c\nhi,,x\n", readWith(sp.TextColumns("t")), "error: sp.AutoColumns()"},
		{"the labels as text", asClasses, "a,t\n1,hi\n", readWith(sp.TextColumns("t")), "error: sp.LabelColumns says"},
		{"marks alone", asClasses, "1,x\n", readWith(sp.MissingValues("1")), "error: apply only"},
		{"matrix", asMatrix, "1,2\n", readWith(sp.AutoColumns()), "error: PredictFile"},
		{"queries", asQueries, "qid,a,grade\n1,2,1\n", readWith(sp.AutoColumns()), "error: do not apply"},
	})
}

// The training rows have a = 0 and 2, so a z-score is a − 1. Had the encoder seen
// the row that is held out, or the one without a label, it would be another.
func TestEncoderSeesOnlyTrainingRows(t *testing.T) {
	d := must(sp.ReadReals(writeDataFile(t, "data", "a,y\n0,-1\n2,1\n500,NA\n101,0\n"), sp.AutoColumns()))
	wantParts(t, d, "1 row of the file has no label")
	model := must(sp.Squared().QS(sp.Ridge(sp.Gaussian(1e-4), 1)).Fit(t.Context(), d.Head(2)))
	dense := must(sp.Squared().QS(sp.Ridge(sp.Gaussian(1e-4), 1)).Fit(t.Context(), sp.Data[float64]{X: [][]float64{{-1}, {1}}, Y: d.Y[:2]}))
	got, want := must(model.PredictData(t.Context(), d))[2], must(dense.Predict([]float64{100}))
	if math.Abs(got-want) > 1e-12 || want == 0 {
		t.Errorf("got %v, want %v", got, want)
	}
	_, err := model.Predict([]float64{1})
	wantParts(t, err, "PredictData")
}

func TestLikeModel(t *testing.T) {
	for _, options := range [][]sp.ReadOption{{sp.AutoColumns(), sp.MissingValues("-9")}, {sp.OneHot("site"), sp.SkipColumns("id")}} {
		train := must(sp.ReadClasses(writeDataFile(t, "train", "kind,id,a,site\nx,1,1,hill\ny,2,9,lake\nx,3,2,hill\ny,4,8,lake\n"), append(options, sp.LabelColumns("kind"))...))
		loss, path := sp.Classes(2).ZeroOne(), filepath.Join(t.TempDir(), "model")
		if err := must(loss.QS(sp.NearestNeighbors(1)).Fit(t.Context(), train)).Save(path); err != nil {
			t.Fatal(err)
		}
		model := must(loss.Load(path))
		test := must(sp.ReadClasses(writeDataFile(t, "test", "SITE;kind;a;remark\nlake;y;7,5;so so\n"), sp.Like(model)))
		if got := must(model.PredictData(t.Context(), test)); !slices.Equal(got, []int{1}) || !slices.Equal(test.Y, got) {
			t.Errorf("got %v for %v, want [1]", got, test.Y)
		}
		if all := must(train.Append(test)); all.Len() != 5 || must(model.Risk(t.Context(), all)) != 0 {
			t.Errorf("got %v", all)
		}
		_, err := sp.ReadClasses(writeDataFile(t, "test", "kind,site\ny,lake\n"), sp.Like(model))
		wantParts(t, err, `"a"`)
		if train.X != nil {
			continue
		}
		test = must(sp.ReadClasses(writeDataFile(t, "test", "kind,a,site\ny,9,sea\nx,-9,hill\n,1,hill\ny,8,sea\n"), sp.Like(model)))
		wantParts(t, must(model.Decoded(t.Context(), test)).Notes, `2 rows have a category in column "site" that training never saw, such as sea`, `1 row has a gap in column "a"`)
		wantParts(t, must(train.Features(1)).FeatureNames, "[site]")
	}
}

func TestSparseFilesKeepXWhereItFits(t *testing.T) {
	small := writeDataFile(t, "small", "0 0:1 3:2\n1 1:1\n0 0:2\n1 1:3 2:1\n")
	dense, sparse := must(sp.ReadClasses(small)), must(sp.ReadClasses(small, sp.KeepSparse()))
	if fmt.Sprint(dense.X[0]) != "[1 0 0 2]" || sparse.X != nil || sparse.Len() != 4 {
		t.Fatalf("got %v and %v", dense, sparse)
	}
	model := must(sp.Classes(2).ZeroOne().QS(sp.Ridge(sp.Linear(), 0.01)).Fit(t.Context(), must(sparse.Features(1, 0))))
	both := must(must(sparse.Append(dense)).Features(1, 0))
	if risk := must(model.Risk(t.Context(), both)); risk != 0 || both.Len() != 8 {
		t.Errorf("got the risk %v on %v", risk, both)
	}
	wide := must(sp.ReadClasses(writeDataFile(t, "wide", strings.Repeat("0 0:1\n1 2999999:2\n", 100))))
	wantParts(t, wide, "features: 3000000, sparse: 1 a row")
	wantParts(t, must(sp.ReadClasses(writeDataFile(t, "test", "1 5:1\n"), sp.Like(wide))), "features: 3000000, sparse")
}
