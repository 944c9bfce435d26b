package sp_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/sp"
)

// visits has three rows for each of 30 patients, whose class says nothing of the next one's.
func visits() (data sp.Data[int], patients []int) {
	data.FeatureNames = []string{"patient", "day"}
	for i := range 90 {
		patient := i % 30
		data.X, data.Y, patients = append(data.X, []float64{float64(100 * patient), float64(i * 7 % 45)}), append(data.Y, patient%2), append(patients, patient)
	}
	return data, patients
}

func TestGroupsStopALeak(t *testing.T) {
	data, patients := visits()
	learner := sp.Classes(2).ZeroOne().QS(sp.NearestNeighbors(1))
	leaky, grouped := must(learner.CrossValidate(t.Context(), data)), must(learner.CrossValidate(t.Context(), data, sp.Groups(patients)))
	if leaky.Mean > 0.15 || grouped.Mean < 0.5 || !reflect.DeepEqual(grouped, must(learner.CrossValidate(t.Context(), data, sp.GroupsIn("patient")))) {
		t.Errorf("the risk is %v, and by groups %v", leaky, grouped)
	}
}

func TestFoldsAreThoseThatCrossValidateUses(t *testing.T) {
	data, patients := visits()
	learner := sp.Classes(2).ZeroOne().QS(sp.NearestNeighbors(3))
	for _, options := range [][]sp.FoldOption{
		{sp.Repeats(2), sp.Seed(3)}, {sp.Stratified(), sp.Repeats(2)}, {sp.Stratified(), sp.Groups(patients), sp.Folds(3)}, {sp.TimesIn("day")}, {sp.InOrder()},
	} {
		var risks []float64
		for _, fold := range must(data.Folds(options...)) {
			risks = append(risks, must(must(learner.Fit(t.Context(), must(data.Rows(fold.Train...)))).Risk(t.Context(), must(data.Rows(fold.Test...)))))
		}
		if got := must(learner.CrossValidate(t.Context(), data, options...)).Values; !slices.Equal(got, risks) {
			t.Errorf("got %v, want %v", got, risks)
		}
	}
	if folds := must(data.Folds(sp.Stratified(), sp.Repeats(2))); reflect.DeepEqual(folds[:5], folds[5:]) {
		t.Error("the repeats are alike")
	}
}

func TestSplitBy(t *testing.T) {
	data, patients := visits()
	_, test, _ := sp.Iris().SplitBy(0.2, sp.Stratified(), sp.Seed(4))
	if slices.IsSorted(test.Y) || !slices.Equal(slices.Sorted(slices.Values(test.Y)), slices.Sorted(slices.Values(slices.Repeat([]int{0, 1, 2}, 10)))) {
		t.Errorf("stratified: %v", test.Y)
	}
	reals := must(sp.SyntheticCurve(100, 0.1, 0, 1))
	_, held, _ := reals.SplitBy(0.1, sp.Stratified())
	for k, y := range slices.Sorted(slices.Values(held.Y)) {
		if rank, _ := slices.BinarySearch(slices.Sorted(slices.Values(reals.Y)), y); rank/10 != k {
			t.Errorf("held-out real %d has the rank %d", k, rank)
		}
	}
	train, test, _ := data.SplitBy(0.2, sp.TimesIn("day"))
	if last := train.X[train.Len()-1][1]; test.Len() != 18 || last != 35 || test.X[0][1] != 36 {
		t.Errorf("in time: %v and %v", train.X, test.X)
	}
	_, plain, _ := data.Split(0.3, 2)
	if _, same, _ := data.SplitBy(0.3, sp.Seed(2)); !reflect.DeepEqual(plain, same) {
		t.Error("without options it is not Split")
	}
	wantError(t, errorOf(data.Folds(sp.Groups(patients[1:]))), "89 groups for 90 rows")
	wantError(t, errorOf(data.Folds(sp.Times(nil))), "0 times for 90 rows")
	wantError(t, errorOf(data.Folds(sp.GroupsIn("Doctor"))), `"Doctor"`, "patient, day")
	wantError(t, errorOf(data.Folds(sp.InOrder(), sp.Stratified())), "cannot also")
	wantError(t, errorOf(data.Folds(sp.InOrder(), sp.Repeats(2))), "cannot be repeated")
	wantError(t, errorOf(must(sp.SyntheticHistograms(10, 3, 0.1, 1)).Folds(sp.Stratified())), "can be stratified")
}

func TestPairedFollowsTheTablesDesign(t *testing.T) {
	data, _ := overlapping(1, 120, 3)
	test, _ := overlapping(2, 400, 3)
	loss := sp.Classes(3).ZeroOne()
	c := loss.Compare(loss.QS(sp.Ridge(sp.Gaussian(0.1), 0.01)), loss.QS(sp.NearestNeighbors(1)))
	for factor, table := range map[float64]sp.Table{
		1./12 + 1./3: must(c.CrossValidate(t.Context(), data, sp.Folds(4), sp.Repeats(3), sp.Stratified())),
		1./3 + 1./2:  must(c.CrossValidate(t.Context(), data, sp.Folds(3), sp.InOrder())),
		1. / 400:     must(c.Test(t.Context(), data, test)),
	} {
		a, b := table.Cells[0][0], table.Cells[1][0]
		variance := stat.Variance(a.Values, nil) + stat.Variance(b.Values, nil) - 2*stat.Covariance(a.Values, b.Values, nil)
		paired := must(table.Paired(0, 1))
		wantNear(t, "the difference", paired.Differences[0].Mean, a.Mean-b.Mean, 1e-12)
		wantNear(t, table.Title, paired.Differences[0].StdErr, math.Sqrt(factor*variance), 1e-12)
		if factor < 0.01 && !strings.Contains(must(table.Paired(1, 0)).String(), "the second is better") {
			t.Error(paired)
		}
		wantError(t, errorOf(table.Paired(0, 2)), "no row 2")
		wantError(t, errorOf(table.Paired(1, 1)), "itself")
	}
	wantError(t, errorOf(sp.Table{Rows: []string{"a", "b"}, Columns: []string{""}, Cells: [][]sp.Estimate{{{}}, {{}}}}.Paired(0, 1)), "two or more")
}

func TestBadSelectionsSayWhatWouldWork(t *testing.T) {
	_, _, err := sp.Iris().Split(0.001, 1)
	wantError(t, err, "from 1/150 to 149/150")
	_, _, err = sp.Iris().Head(1).Split(0.5, 1)
	wantError(t, err, "2 rows or more")
	wantError(t, errorOf(sp.Iris().Filter(nil)), "the function is nil")
}
