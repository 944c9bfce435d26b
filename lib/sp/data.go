package sp

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
)

// Data pairs inputs with labels: row X[i] has the label Y[i]. Only X and Y are
// required; the other fields describe them for pictures and messages.
//
// X is nil in data that Fit has yet to encode (see [AutoColumns]) or that is
// held sparse. Len, Split, Rows and the like work on it as on any other.
type Data[Y any] struct {
	X [][]float64
	Y []Y

	Name         string
	FeatureNames []string // one for each column of a row, or of a part
	LabelNames   []string // of the labels, classes or items that Y numbers

	// PartWidth, when positive, makes each row a structured input: its parts
	// (a query's documents, a word's letters) laid end to end, each of
	// PartWidth features. Such rows may differ in length.
	PartWidth int

	// ImageWidth, when positive, says that a row (or a part) is an image of
	// that many columns, stored row by row.
	ImageWidth int

	other  *dataset.Inputs // stands for a nil X: sparse rows, or what needs an encoder
	origin *dataset.Origin
}

// unlabelled returns d in plain form, without the cost of converting its labels.
//
//go:noinline
func unlabelled[Y any](d *Data[Y]) dataset.Data {
	return dataset.Data{Inputs: inputsOf(d.X, d.other), Header: dataset.Header{
		Name: d.Name, FeatureNames: d.FeatureNames, LabelNames: d.LabelNames, PartWidth: d.PartWidth, ImageWidth: d.ImageWidth, Origin: d.origin,
	}}
}

func inputsOf(x [][]float64, other *dataset.Inputs) dataset.Inputs {
	if x == nil && other != nil {
		return *other
	}
	return dataset.Inputs{X: rows.Dense(x)}
}

//go:noinline
func plainData[Y any](d *Data[Y]) dataset.Data {
	all := unlabelled(d)
	all.Y = plainList(d.Y)
	return all
}

// withLabels returns the inputs of d with the given labels or, after an error, no data.
//
//go:noinline
func withLabels[Y any](d dataset.Data, labels []Y, err error) (Data[Y], error) {
	if err != nil {
		return Data[Y]{}, err
	}
	typed := Data[Y]{
		X: d.Dense(), Y: labels, Name: d.Name, FeatureNames: d.FeatureNames, LabelNames: d.LabelNames, PartWidth: d.PartWidth, ImageWidth: d.ImageWidth,
		origin: d.Origin,
	}
	if typed.X == nil && d.Len() > 0 {
		typed.other = new(d.Inputs)
	}
	return typed, nil
}

func typedData[Y any](d dataset.Data, err error) (Data[Y], error) {
	return withLabels(d, typedList[Y](d.Y), err)
}

// relabel returns d with other labels.
func relabel[Y, To any](d Data[Y], labels []To) Data[To] {
	relabelled, _ := withLabels(unlabelled(&d), labels, nil)
	return relabelled
}

// Len returns the number of rows.
func (d Data[Y]) Len() int { return inputsOf(d.X, d.other).Len() }

// Check returns nil if d can be learnt from, and otherwise names the first
// fault: no rows, sizes that disagree, or a feature that is NaN or infinite.
// Rows and features are counted from 0.
func (d Data[Y]) Check() error { return checkData(unlabelled(&d), len(d.Y)) }

func checkData(d dataset.Data, labels int) error {
	return cmp.Or(dataset.Paired(d.Len(), labels), d.CheckInputs())
}

// Summary describes the data: its sizes, names and labels.
func (d Data[Y]) Summary() Summary {
	return summaryOf(plainData(&d).Summary(output.Type(reflect.TypeFor[Y]().String())))
}

// String returns the summary as text.
func (d Data[Y]) String() string { return d.Summary().String() }

// Standardize returns d with each feature centred and scaled by its mean and
// standard deviation in reference, which should be the training data:
//
//	train, test = train.Standardize(train), test.Standardize(train)
//
// A feature that is constant in reference is only centred. Under
// cross-validation use Learner.Standardized, which sees no held-out row.
func (d Data[Y]) Standardize(reference Data[Y]) (Data[Y], error) {
	scaled, err := standardize(unlabelled(&d), unlabelled(&reference), len(d.Y), len(reference.Y))
	return withLabels(scaled, d.Y, err)
}

func standardize(d, reference dataset.Data, labels, referenceLabels int) (dataset.Data, error) {
	if err := checkData(d, labels); err != nil {
		return d, err
	}
	if err := checkData(reference, referenceLabels); err != nil {
		return d, fmt.Errorf("reference: %w", err)
	}
	return d.Standardize(reference)
}

// Features returns the data with only the given features, in the given order.
// Of a structured input, it keeps those features of each part.
func (d Data[Y]) Features(columns ...int) (Data[Y], error) {
	kept, err := unlabelled(&d), d.Check()
	if err == nil {
		kept, err = kept.Features(columns)
	}
	return withLabels(kept, d.Y, err)
}

// AsAny returns the data with its labels as values of type any, for a loss on
// a space from Outputs.
func (d Data[Y]) AsAny() Data[any] { return relabel(d, output.List(d.Y)) }

// Relevant returns the data with each row's grades reduced to the set of items
// whose grade is at least atLeast, for a loss such as MAP.
func Relevant(d Data[Grades], atLeast float64) Data[Set] {
	sets := make([]Set, len(d.Y))
	for i, grades := range d.Y {
		sets[i] = make(Set, len(grades))
		for j, g := range grades {
			sets[i][j] = g >= atLeast
		}
	}
	return relabel(d, sets)
}

// LowerHalves turns images into a problem of reconstruction: the input is the
// upper half of an image, and the label is its lower half as a histogram. The
// least value in any image counts as no mass.
func LowerHalves(images Data[int]) (Data[Histogram], error) {
	if err := images.Check(); err != nil {
		return Data[Histogram]{}, err
	}
	return typedData[Histogram](dataset.LowerHalves(unlabelled(&images)))
}

// Tasks stacks the data of several tasks, whose rows have the same features, for
// a Multitask loss. A row's label holds its own task's value, and NaN for the rest.
func Tasks(tasks ...Data[float64]) (Data[Vector], error) {
	return typedData[Vector](dataset.StackTasks(each(tasks, func(task Data[float64]) dataset.Data { return plainData(&task) })))
}
