package sp

import (
	"cmp"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/evaluate"
	"github.com/structpred/structpred/lib/internal/folds"
	"github.com/structpred/structpred/lib/internal/memory"
)

// A SplitOption says what a split or a cross-validation must respect: Stratified,
// Groups or GroupsIn, which go together; Times, TimesIn or InOrder; or Seed.
type SplitOption interface {
	FoldOption
	splits()
}

func (Seed) splits() {}

type design evaluate.Design

func (design) splits() {}

func (d design) applyToFolds(s *evaluate.Folds) {
	s.Stratified, s.Groups, s.Times = s.Stratified || d.Stratified, cmp.Or(d.Groups, s.Groups), cmp.Or(d.Times, s.Times)
}

// Stratified gives each part its share of each class, to within a row. Sets of
// labels are spread by iterative stratification, rarest label first, and reals by
// tenths. With groups it is as even as they allow.
func Stratified() SplitOption { return design{Stratified: true} }

// Groups keeps rows with the same number on the same side, such as the visits of
// one patient. It takes one number for each row.
func Groups(numbers []int) SplitOption {
	return design{Groups: &evaluate.Key{Groups: slices.Clone(numbers)}}
}

// GroupsIn is Groups by the values in a column, which stays a feature if it was one.
func GroupsIn(name string) SplitOption { return design{Groups: &evaluate.Key{Column: &name}} }

// Times trains on earlier rows and tests on later ones, and never parts rows of
// one time. It takes a time for each row, in any unit. For k folds the rows are cut
// into k+1 periods, and each but the first is tested after training on all before it.
func Times(times []float64) SplitOption {
	return design{Times: &evaluate.Key{Times: slices.Clone(times)}}
}

// TimesIn is Times by a column of dates or numbers.
func TimesIn(name string) SplitOption { return design{Times: &evaluate.Key{Column: &name}} }

// InOrder is Times for rows that are already in time order.
func InOrder() SplitOption { return design{Times: &evaluate.Key{InOrder: true}} }

// SplitBy is Split with options, as in data.SplitBy(0.25, sp.Stratified(), sp.Seed(1)).
// Whole groups or times may move the fraction a little.
func (d Data[Y]) SplitBy(testFraction float64, options ...SplitOption) (train, test Data[Y], err error) {
	s, err := holdOut(plainData(&d), testFraction, options)
	if err == nil {
		train, _ = d.Rows(s.Train...)
		test, _ = d.Rows(s.Test...)
	}
	return train, test, err
}

func holdOut(d dataset.Data, fraction float64, options []SplitOption) (folds.Split, error) {
	return foldsOf(each(options, func(o SplitOption) FoldOption { return o })).HoldOut(d, fraction)
}

// A Fold lists the training and the test rows of one step of a cross-validation.
type Fold struct{ Train, Test []int }

// Folds returns the folds that CrossValidate would use with these options, for a
// loop of your own: data.Rows(fold.Train...) is a fold's training data.
func (d Data[Y]) Folds(options ...FoldOption) ([]Fold, error) {
	return listFolds(plainData(&d), foldsOf(options))
}

func listFolds(d dataset.Data, set evaluate.Folds) (list []Fold, _ error) {
	if err := memory.Check("listing the folds", float64(set.Repeats)*float64(min(set.Folds, d.Len()))*2*float64(d.Len())); err != nil {
		return nil, err
	}
	plan, err := set.Plan(d)
	for k := 0; err == nil && k < set.Repeats*set.Folds; k++ {
		list = append(list, Fold(plan.At(k)))
	}
	return list, err
}
