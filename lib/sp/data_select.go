package sp

import (
	"cmp"
	"errors"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/random"
)

// Rows returns the given rows, in the given order. Like every selection of
// rows, it shares their features and labels with d.
func (d Data[Y]) Rows(indices ...int) (Data[Y], error) {
	picked := unlabelled(&d)
	if err := cmp.Or(dataset.Paired(picked.Len(), len(d.Y)), dataset.CheckIndices(indices, picked.Len())); err != nil {
		return Data[Y]{}, err
	}
	picked.Inputs = picked.Inputs.Pick(indices)
	return withLabels(picked, order.Pick(d.Y, indices), nil)
}

// Head returns the first n rows, or all of them if there are fewer.
func (d Data[Y]) Head(n int) Data[Y] {
	n = max(n, 0)
	if d.X == nil && d.other != nil {
		d.other = new(d.other.Pick(order.UpTo(min(n, d.other.Len()))))
	}
	d.X, d.Y = slices.Clip(d.X[:min(n, len(d.X))]), slices.Clip(d.Y[:min(n, len(d.Y))])
	return d
}

// Filter returns the rows for which keep is true. If the data's X is nil, so is x.
func (d Data[Y]) Filter(keep func(x []float64, y Y) bool) (Data[Y], error) {
	if keep == nil {
		return Data[Y]{}, errors.New("cannot filter the rows: the function is nil")
	}
	if err := dataset.Paired(d.Len(), len(d.Y)); err != nil {
		return Data[Y]{}, err
	}
	var kept []int
	for i, y := range d.Y {
		var x []float64
		if d.X != nil {
			x = d.X[i]
		}
		if keep(x, y) {
			kept = append(kept, i)
		}
	}
	return d.Rows(kept...)
}

// Shuffle returns the rows in a random order, which the seed fixes.
func (d Data[Y]) Shuffle(seed uint64) (Data[Y], error) {
	return d.Rows(random.New(seed).Perm(d.Len())...)
}

// Split sets aside a random fraction of the rows, rounded to the nearest whole
// number, as a test set. The seed fixes the choice.
func (d Data[Y]) Split(testFraction float64, seed uint64) (train, test Data[Y], err error) {
	kept, held, err := dataset.Split(d.Len(), testFraction, seed)
	if err = cmp.Or(dataset.Paired(d.Len(), len(d.Y)), err); err == nil {
		train, _ = d.Rows(kept...)
		test, _ = d.Rows(held...)
	}
	return train, test, err
}

// Append returns the rows of d followed by those of the others, which must have
// the same features and labels.
func (d Data[Y]) Append(others ...Data[Y]) (Data[Y], error) {
	sets, counts, labels := []dataset.Data{unlabelled(&d)}, []int{len(d.Y)}, slices.Clone(d.Y)
	for i, other := range others {
		sets, counts, labels = append(sets, unlabelled(&others[i])), append(counts, len(other.Y)), append(labels, other.Y...)
	}
	all, err := dataset.Concat(sets, counts)
	return withLabels(all, labels, err)
}
