package folds

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

func singles(classes []int) [][]int { return slices.Collect(slices.Chunk(classes, 1)) }

// folds returns r's folds, having checked that each is a partition and that they test on every row once.
func folds(t *testing.T, r Rows, k, seed int) (tests [][]int) {
	t.Helper()
	splits, err := r.Folds(k, seeded(seed))
	if err != nil || len(splits) != k {
		t.Fatalf("got %d folds, %v", len(splits), err)
	}
	for _, s := range splits {
		checkPartition(t, r, s.Train, s.Test)
		tests = append(tests, s.Test)
	}
	checkPartition(t, r, tests...)
	return tests
}

func checkPartition(t *testing.T, r Rows, parts ...[]int) {
	t.Helper()
	all := slices.Sorted(slices.Values(slices.Concat(parts...)))
	if len(all) != r.Len || len(slices.Compact(all)) != r.Len || slices.ContainsFunc(parts, func(p []int) bool { return len(p) == 0 }) {
		t.Fatalf("%v does not divide %d rows", parts, r.Len)
	}
	home := map[int]int{}
	for p, part := range parts {
		for _, i := range part {
			if r.Groups == nil {
				return
			}
			if h, ok := home[r.Groups[i]]; ok && h != p {
				t.Fatalf("group %d is in parts %d and %d", r.Groups[i], h, p)
			}
			home[r.Groups[i]] = p
		}
	}
}

// gaps returns how far the count of each label among some rows is from its share.
func gaps(r Rows, rows []int, share float64) map[int]float64 {
	gaps := map[int]float64{}
	for _, labels := range r.Labels {
		for _, label := range labels {
			gaps[label] -= share
		}
	}
	for _, i := range rows {
		for _, label := range r.Labels[i] {
			gaps[label]++
		}
	}
	return gaps
}

func unevenness(r Rows, tests [][]int) (sum float64) {
	for _, test := range tests {
		for _, gap := range gaps(r, test, 1/float64(len(tests))) {
			sum += math.Abs(gap)
		}
	}
	return sum
}

func TestEachClassIsWithinOneRowOfItsShare(t *testing.T) {
	for seed := range 500 {
		rng := seeded(seed)
		classes, spread := make([]int, 10+rng.IntN(100)), 20*rng.Float64()
		for i := range classes {
			classes[i] = int(spread * rng.ExpFloat64())
		}
		r, k, fraction := Rows{Len: len(classes), Labels: singles(classes)}, 2+rng.IntN(9), 0.1+0.8*rng.Float64()
		check := func(test []int, share, slack float64) {
			if math.Abs(float64(len(test))-share*float64(r.Len)) >= 1 {
				t.Fatalf("seed %d: %d of %d rows are not a share of %v", seed, len(test), r.Len, share)
			}
			for class, gap := range gaps(r, test, share) {
				if math.Abs(gap) > 1+slack {
					t.Fatalf("seed %d: class %d is %v rows from its share of %v", seed, class, gap, share)
				}
			}
		}
		for _, test := range folds(t, r, k, seed) {
			check(test, 1/float64(k), -1e-9)
		}
		s, err := r.HoldOut(fraction, rng)
		if held, _ := Held(fraction, r.Len); err != nil || len(s.Test) != held {
			t.Fatalf("seed %d: got %d test rows, %v; want %d", seed, len(s.Test), err, held)
		}
		checkPartition(t, r, s.Train, s.Test)
		check(s.Test, float64(len(s.Test))/float64(r.Len), 0.01)
	}
}

func TestLabelSetsAreFarMoreEvenThanByChance(t *testing.T) {
	rng := seeded(1)
	r := Rows{Len: 600, Labels: make([][]int, 600)}
	for i := range r.Labels {
		for label := range 30 {
			if rng.Float64() < 0.5/float64(1+label) {
				r.Labels[i] = append(r.Labels[i], label)
			}
		}
	}
	tests := folds(t, r, 5, 1)
	if got, chance := unevenness(r, tests), unevenness(r, folds(t, Rows{Len: r.Len}, 5, 1)); got > chance/3 {
		t.Errorf("counts are off by %v rows in all, and by %v at random", got, chance)
	}
	for f, test := range tests {
		seen := map[int]bool{}
		for _, i := range test {
			for _, label := range r.Labels[i] {
				seen[label] = true
			}
		}
		if len(test) != 120 || len(seen) != 30 {
			t.Errorf("fold %d has %d rows and %d labels, want 120 and 30", f, len(test), len(seen))
		}
	}
}

func TestGroupsStayWholeAndNoFoldIsEmpty(t *testing.T) {
	for seed := range 300 {
		rng := seeded(seed)
		var r Rows
		groups := 2 + rng.IntN(8)
		for g := range groups {
			for range 1 + int(math.Pow(4*rng.Float64(), 3)) {
				r.Len, r.Groups, r.Labels = r.Len+1, append(r.Groups, -7*g), append(r.Labels, []int{rng.IntN(1 + g)})
			}
		}
		if seed%2 == 0 {
			r.Labels = nil
		}
		folds(t, r, 2+rng.IntN(groups-1), seed)
		s, err := r.HoldOut(0.3, rng)
		if err != nil {
			t.Fatal(err)
		}
		checkPartition(t, r, s.Train, s.Test)
	}
}

func TestTheSeedDecides(t *testing.T) {
	plain, grouped := Rows{Len: 210}, Rows{Len: 210}
	for g := range 20 { // no two are of one size
		grouped.Groups = append(grouped.Groups, slices.Repeat([]int{g}, g+1)...)
	}
	for _, r := range []Rows{plain, grouped} {
		if first := folds(t, r, 3, 1); !reflect.DeepEqual(first, folds(t, r, 3, 1)) || reflect.DeepEqual(first, folds(t, r, 3, 2)) {
			t.Errorf("the seed does not decide %v", first)
		}
	}
}

func TestAgainstScikitLearn(t *testing.T) {
	var peer struct {
		Grouped []struct {
			Groups, Classes []int
			Tests           [][]int
		}
		Timed []struct {
			Rows   int
			Splits []Split
		}
	}
	data, _ := os.ReadFile("testdata/sklearn.json")
	if err := json.Unmarshal(data, &peer); err != nil {
		t.Fatal(err)
	}
	var ours, theirs float64
	for _, c := range peer.Grouped {
		r := Rows{len(c.Groups), singles(c.Classes), c.Groups}
		for seed := range 10 {
			ours, theirs = ours+unevenness(r, folds(t, r, 4, seed)), theirs+unevenness(r, c.Tests)
		}
	}
	if t.Logf("class counts are off by %v rows, and by %v in StratifiedGroupKFold", ours, theirs); ours > theirs {
		t.Fail()
	}
	for _, c := range peer.Timed {
		times := make(Times, c.Rows)
		for i := range times {
			times[i] = float64(i)
		}
		if got, err := times.Folds(len(c.Splits)); err != nil || !reflect.DeepEqual(got, c.Splits) {
			t.Errorf("got %v, %v; TimeSeriesSplit gives %v", got, err, c.Splits)
		}
	}
}

func TestTrainingRowsAreAllThoseBeforeTheTestRows(t *testing.T) {
	for seed := range 300 {
		rng := seeded(seed)
		times := Times{-1, -2, -3}
		for range rng.IntN(60) {
			times = append(times, math.Floor(3*rng.ExpFloat64()))
		}
		distinct := len(slices.Compact(slices.Sorted(slices.Values(times))))
		splits, err := times.Folds(2 + rng.IntN(distinct-2))
		last, err2 := times.HoldOut(0.3)
		if err != nil || err2 != nil {
			t.Fatal(err, err2)
		}
		checkPartition(t, Rows{Len: len(times)}, last.Train, last.Test)
		periods := [][]int{splits[0].Train}
		for _, s := range splits {
			periods = append(periods, s.Test)
		}
		checkPartition(t, Rows{Len: len(times)}, periods...)
		for _, s := range append(splits, last) {
			for i, time := range times {
				if slices.Contains(s.Train, i) != (time < times[s.Test[0]]) {
					t.Fatalf("times %v: row %d is misplaced in %v", times, i, s)
				}
			}
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestRefusals(t *testing.T) {
	for want, err := range map[string]error{
		"2 to 2, the number of groups": errorOf(Rows{Len: 4, Groups: []int{1, 1, 2, 2}}.Folds(3, seeded(0))),
		"got 1 folds":                  errorOf(Rows{Len: 4}.Folds(1, seeded(0))),
		"one group":                    errorOf(Rows{Len: 2, Groups: []int{1, 1}}.HoldOut(0.5, seeded(0))),
		"no rows":                      errorOf(Rows{Len: 4}.HoldOut(0.01, seeded(0))),
		"between 0 and 1":              errorOf(Times{1, 2}.HoldOut(math.NaN())),
		"row 1 has no time":            errorOf(Times{1, math.NaN(), 2}.Folds(2)),
		"have one time":                errorOf(Times{1, 1}.HoldOut(0.5)),
		"different times":              errorOf(Times{1, 1, 2, 3}.Folds(3)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
