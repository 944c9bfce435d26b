package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/folds"
)

// A Design says what a split must respect. The zero Design only shuffles.
type Design struct {
	Stratified bool

	Groups *Key // nil unless it was asked for
	Times  *Key // likewise
}

// A Key gives each row a group or a time: as listed, by its value in a column, or by its place.
type Key struct {
	Groups  []int
	Times   []float64
	Column  *string
	InOrder bool
}

func (d Design) shuffles() bool { return !d.Stratified && d.Groups == nil && d.Times == nil }

// words follows "cross-validation" in a title.
func (d Design) words() string {
	switch {
	case d.Times != nil:
		return " in time order"
	case d.Groups != nil && d.Stratified:
		return ", grouped and stratified,"
	case d.Groups != nil:
		return ", grouped,"
	case d.Stratified:
		return ", stratified,"
	}
	return ""
}

func (k *Key) groups(d dataset.Data) ([]int, error) {
	if k.Column == nil {
		return k.Groups, nil
	}
	c, err := d.Column(*k.Column)
	if err != nil {
		return nil, err
	}
	groups, numbers := make([]int, c.Len()), map[string]int{}
	for i := range groups {
		if c.Gap(i) {
			return nil, fmt.Errorf("row %d has a gap in %q, so its group is not known", i, c.Name)
		}
		value := c.Text(i)
		if _, ok := numbers[value]; !ok {
			numbers[value] = len(numbers)
		}
		groups[i] = numbers[value]
	}
	return groups, nil
}

func (k *Key) times(d dataset.Data) (times []float64, _ error) {
	switch {
	case k.InOrder:
		for i := range d.Len() {
			times = append(times, float64(i))
		}
		return times, nil
	case k.Column == nil:
		return k.Times, nil
	}
	c, err := d.Column(*k.Column)
	if err != nil {
		return nil, err
	}
	if !c.Kind.Numeric() {
		return nil, fmt.Errorf("the column %q was read as %v, and times must be dates or numbers", c.Name, c.Kind)
	}
	return c.Numbers, nil
}

// resolve returns the data's times if the design has any, and otherwise its rows.
func (d Design) resolve(data dataset.Data) (r folds.Rows, times folds.Times, err error) {
	oneEach := func(what string, n int) {
		if err == nil && n != data.Len() {
			err = fmt.Errorf("got %d %s for %d rows, want one for each", n, what, data.Len())
		}
	}
	if r.Len = data.Len(); d.Times != nil {
		if d.Stratified || d.Groups != nil {
			return r, nil, errors.New("time order decides where each row goes, so it cannot also be stratified or grouped")
		}
		times, err = d.Times.times(data)
		oneEach("times", len(times))
		return r, times, err
	}
	if d.Groups != nil {
		r.Groups, err = d.Groups.groups(data)
		oneEach("groups", len(r.Groups))
	}
	if d.Stratified && err == nil {
		r.Labels, err = dataset.Strata(data.Y)
	}
	return r, nil, err
}

// HoldOut sets aside a fraction of the rows.
func (f Folds) HoldOut(data dataset.Data, fraction float64) (s folds.Split, err error) {
	if err := dataset.Paired(data.Len(), len(data.Y)); err != nil {
		return s, err
	}
	r, times, err := f.resolve(data)
	switch {
	case err != nil:
		return s, err
	case f.Times != nil:
		return times.HoldOut(fraction)
	case f.shuffles():
		s.Train, s.Test, err = dataset.Split(r.Len, fraction, f.Seed)
		return s, err
	}
	rng := generator(f.Seed, 0)
	s, err = r.HoldOut(fraction, rng)
	for _, side := range [][]int{s.Train, s.Test} { // as a plain split does, so that Head is a fair sample
		rng.Shuffle(len(side), func(i, j int) { side[i], side[j] = side[j], side[i] })
	}
	return s, err
}

// A Plan gives the splits of a cross-validation, one repeat after another.
type Plan struct {
	At      func(k int) folds.Split // not for concurrent use
	overlap float64
}

// Plan checks the settings against some data.
func (f Folds) Plan(data dataset.Data) (Plan, error) {
	if err := cmp.Or(CheckRepeats(f.Repeats), dataset.Paired(data.Len(), len(data.Y))); err != nil {
		return Plan{}, err
	}
	r, times, err := f.resolve(data)
	if err != nil {
		return Plan{}, err
	}
	if f.Times != nil {
		return f.inTime(times)
	}
	p, n := Plan{overlap: 1 / float64(f.Folds-1)}, r.Len
	if f.shuffles() {
		if f.Folds < 2 || f.Folds > n {
			return p, fmt.Errorf("got %d folds, want 2 to %d, the number of rows", f.Folds, n)
		}
		p.At = func(k int) folds.Split {
			order, fold := shuffled(n, f.Seed, k/f.Folds), k%f.Folds
			from, to := fold*n/f.Folds, (fold+1)*n/f.Folds
			return folds.Split{Train: slices.Concat(order[:from], order[to:]), Test: order[from:to]}
		}
		return p, nil
	}
	repeat := 0
	splits, err := r.Folds(f.Folds, generator(f.Seed, repeat))
	p.At = func(k int) folds.Split {
		if k/f.Folds != repeat {
			repeat = k / f.Folds
			splits, _ = r.Folds(f.Folds, generator(f.Seed, repeat)) // it fails for every seed or for none
		}
		return splits[k%f.Folds]
	}
	return p, err
}

func (f Folds) inTime(times folds.Times) (Plan, error) {
	if f.Repeats > 1 {
		return Plan{}, errors.New("folds in time order have no chance in them, so they cannot be repeated")
	}
	splits, err := times.Folds(f.Folds)
	var train, test int
	for _, s := range splits {
		train, test = train+len(s.Train), test+len(s.Test)
	}
	return Plan{func(k int) folds.Split { return splits[k] }, float64(test) / float64(train)}, err
}
