package dataset

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
)

// CheckIndices refuses a row that is not among n.
func CheckIndices(indices []int, n int) error {
	for _, i := range indices {
		if i < 0 || i >= n {
			return fmt.Errorf("there is no row %d: the data has %d rows", i, n)
		}
	}
	return nil
}

// Split divides n rows at random.
func Split(n int, testFraction float64, seed uint64) (train, test []int, err error) {
	if !(testFraction > 0 && testFraction < 1) {
		return nil, nil, fmt.Errorf("the test fraction is %v, want a number between 0 and 1", testFraction)
	}
	held := int(math.Round(testFraction * float64(n)))
	if held == 0 || held == n {
		return nil, nil, fmt.Errorf("a test fraction of %v of %d rows leaves one side with no rows", testFraction, n)
	}
	shuffled := random.New(seed).Perm(n)
	return shuffled[held:], shuffled[:held], nil
}

// Concat returns the inputs of several data sets in turn, under the first's
// header and the longest list of label names. It is given the numbers of their
// labels, and leaves the labels out.
func Concat(sets []Data, labels []int) (Data, error) {
	first := sets[0]
	if err := Paired(first.Len(), labels[0]); err != nil {
		return Data{}, err
	}
	all, x := Data{Header: first.Header}, slices.Clone(first.Dense())
	for k, other := range sets[1:] {
		err := Paired(other.Len(), labels[k+1])
		if err == nil && first.Len() > 0 && other.Len() > 0 {
			err = other.SameColumns(first.Header, first.Width(), "the first")
		}
		if err != nil {
			return Data{}, fmt.Errorf("data set %d: %w", k+2, err)
		}
		x = append(x, other.Dense()...)
		if len(other.LabelNames) > len(all.LabelNames) {
			all.LabelNames = other.LabelNames
		}
	}
	all.X = rows.Dense(x)
	return all, nil
}

// Features returns checked data with only the given features of each row or part.
func (d Data) Features(columns []int) (Data, error) {
	if len(columns) == 0 {
		return Data{}, errors.New("no features were chosen")
	}
	width := d.Width()
	for _, j := range columns {
		if j < 0 || j >= width {
			return Data{}, fmt.Errorf("there is no feature %d: the data has %d", j, width)
		}
	}
	kept, x := d, make(rows.Dense, d.Len())
	kept.X, kept.FeatureNames, kept.ImageWidth = x, nil, 0
	for i, row := range d.Dense() {
		for part := range slices.Chunk(row, width) {
			x[i] = append(x[i], order.Pick(part, columns)...)
		}
	}
	if len(d.FeatureNames) == width {
		kept.FeatureNames = order.Pick(d.FeatureNames, columns)
	}
	if d.PartWidth > 0 {
		kept.PartWidth = len(columns)
	}
	return kept, nil
}

// Standardize scales checked data by the z-scores of a reference.
func (d Data) Standardize(reference Data) (Data, error) {
	if err := d.SameColumns(reference.Header, reference.Width(), "the reference"); err != nil {
		return Data{}, err
	}
	parts, _ := reference.Parts()
	d.X = scale.ZScores.Learn(parts).Apply(d.X)
	return d, nil
}
