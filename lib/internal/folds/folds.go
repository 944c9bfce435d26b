// Package folds chooses which rows train and which test: evenly in each label,
// keeping groups whole, or in time order.
package folds

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// A Split lists training and test rows.
type Split struct{ Train, Test []int }

// Rows is what a random split has to respect.
type Rows struct {
	Len    int
	Labels [][]int // the class or the labels of each row, from 0, to spread evenly; may be nil
	Groups []int   // rows with one number stay together; may be nil
}

// Folds returns k splits that test on each row once. Without groups, the sizes
// of their test sets differ by at most one row, and so do their counts of a class.
func (r Rows) Folds(k int, rng *rand.Rand) ([]Split, error) {
	units := r.units(rng)
	if k < 2 || k > len(units) {
		return nil, fmt.Errorf("got %d folds, want 2 to %d, the number of %s", k, len(units), r.unitName())
	}
	sizes := make([]int, k)
	for f := range sizes {
		sizes[f] = (f+1)*r.Len/k - f*r.Len/k
	}
	fold := deal(units, slices.Repeat([]float64{1 / float64(k)}, k), sizes)
	splits := make([]Split, k)
	for f := range splits {
		splits[f] = splitAt(fold, f)
	}
	return splits, nil
}

// HoldOut returns a split that tests on the given fraction of the rows, rounded,
// or as near to it as whole groups allow.
func (r Rows) HoldOut(fraction float64, rng *rand.Rand) (Split, error) {
	held, err := Held(fraction, r.Len)
	if err != nil {
		return Split{}, err
	}
	units := r.units(rng)
	if len(units) < 2 {
		return Split{}, fmt.Errorf("all %d rows are in one group, so none can be set aside", r.Len)
	}
	share := float64(held) / float64(r.Len)
	return splitAt(deal(units, []float64{1 - share, share}, []int{r.Len - held, held}), 1), nil
}

// Held returns the number of test rows that a fraction of n stands for.
func Held(fraction float64, n int) (int, error) {
	if !(fraction > 0 && fraction < 1) {
		return 0, fmt.Errorf("the test fraction is %v, want a number between 0 and 1", fraction)
	}
	if n < 2 {
		return 0, fmt.Errorf("a split takes 2 rows or more, and there are %d", n)
	}
	held := int(math.Round(fraction * float64(n)))
	if held == 0 || held == n {
		return 0, fmt.Errorf("a test fraction of %v of %d rows leaves one side with no rows: want from 1/%[2]d to %d/%[2]d", fraction, n, n-1)
	}
	return held, nil
}

func (r Rows) unitName() string {
	if r.Groups != nil {
		return "groups"
	}
	return "rows"
}

func splitAt(fold []int, test int) (s Split) {
	for i, f := range fold {
		if f == test {
			s.Test = append(s.Test, i)
		} else {
			s.Train = append(s.Train, i)
		}
	}
	return s
}

// Times holds the time of each row. Its splits train on the past and test on
// what follows, and never part rows of one time.
type Times []float64

// Folds cuts the rows into k+1 periods of about one size, and tests on each but
// the first after training on all that came before it.
func (t Times) Folds(k int) ([]Split, error) {
	order, starts, err := t.order()
	if err != nil {
		return nil, err
	}
	if k < 2 || k > len(starts) {
		return nil, fmt.Errorf("got %d folds, want 2 to %d, one fewer than the number of different times", k, len(starts))
	}
	splits, end := make([]Split, k), len(t)
	for f := k - 1; f >= 0; f-- {
		at := f + nearest(starts[f:], end-max(end/(f+2), 1)) // the earlier folds need a start each
		splits[f] = Split{slices.Clip(order[:starts[at]]), slices.Clip(order[starts[at]:end])}
		starts, end = starts[:at], starts[at]
	}
	return splits, nil
}

// HoldOut tests on the latest rows, about the given fraction of all.
func (t Times) HoldOut(fraction float64) (Split, error) {
	held, err := Held(fraction, len(t))
	if err != nil {
		return Split{}, err
	}
	order, starts, err := t.order()
	if err != nil {
		return Split{}, err
	}
	cut := starts[nearest(starts, len(t)-held)]
	return Split{slices.Clip(order[:cut]), order[cut:]}, nil
}

// order sorts the rows, and lists the places in that order at which time moves on.
func (t Times) order() (order, starts []int, err error) {
	order = make([]int, len(t))
	for i, time := range t {
		if order[i] = i; math.IsNaN(time) {
			return nil, nil, fmt.Errorf("row %d has no time", i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(t[i], t[j]) })
	for k := 1; k < len(t); k++ {
		if t[order[k]] > t[order[k-1]] {
			starts = append(starts, k)
		}
	}
	if len(starts) == 0 {
		return nil, nil, fmt.Errorf("all %d rows have one time, so none comes after the others", len(t))
	}
	return order, starts, nil
}

// nearest returns the index of the sorted value that is nearest to target.
func nearest(sorted []int, target int) int {
	k, _ := slices.BinarySearch(sorted, target)
	if k == len(sorted) || k > 0 && target-sorted[k-1] < sorted[k]-target {
		return k - 1
	}
	return k
}
