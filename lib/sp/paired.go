package sp

import (
	"errors"
	"fmt"

	"github.com/structpred/structpred/lib/internal/measures"
)

// A PairedTest says whether two learners' risks differ by more than chance.
type PairedTest struct {
	First, Second string
	Method        string
	Columns       []string     // the losses
	Differences   []Difference // under each
}

// A Difference is one learner's risk less another's, so it is negative if the first is better.
type Difference struct {
	Mean, StdErr float64
	Low, High    float64 // its 95% confidence interval
	P            float64 // the chance of a difference so large, of either sign, between equal learners
}

// Paired tests the learners in two rows of the table, counted from 0, against each other.
//
// After Comparison.Test it is Student's paired test over the test rows, which
// compares those two fitted models. After CrossValidate the pairs are folds, which
// share training rows, so it has Nadeau and Bengio's correction. Repeats then
// sharpen it a little. Neither allows for making many comparisons.
func (t Table) Paired(first, second int) (PairedTest, error) {
	for _, i := range []int{first, second} {
		if i < 0 || i >= min(len(t.Rows), len(t.Cells)) {
			return PairedTest{}, fmt.Errorf("there is no row %d: the table has %d, counted from 0", i, len(t.Rows))
		}
		if len(t.Cells[i]) != len(t.Columns) {
			return PairedTest{}, fmt.Errorf("row %d has %d cells for %d columns", i, len(t.Cells[i]), len(t.Columns))
		}
	}
	if first == second {
		return PairedTest{}, errors.New("a learner cannot be tested against itself")
	}
	if !(t.Overlap >= 0) {
		return PairedTest{}, fmt.Errorf("the table's Overlap is %v, want 0 or more", t.Overlap)
	}
	test := PairedTest{First: t.Rows[first], Second: t.Rows[second], Columns: t.Columns}
	for j := range t.Columns {
		a, b := t.Cells[first][j].Values, t.Cells[second][j].Values
		if len(a) != len(b) || len(a) < 2 {
			return PairedTest{}, fmt.Errorf("the cells of column %d have %d and %d values, want two or more pairs", j, len(a), len(b))
		}
		if test.Method = fmt.Sprintf("paired t-test on %d rows", len(a)); t.Overlap > 0 {
			test.Method = fmt.Sprintf("paired t-test on %d folds, corrected for their overlap", len(a))
		}
		test.Differences = append(test.Differences, Difference(measures.Paired(a, b, t.Overlap)))
	}
	return test, nil
}

// Summary gives the difference under each loss, with a verdict at the 5% level.
func (t PairedTest) Summary() Summary {
	s := Summary{Title: "The first's risk less the second's", Facts: []Fact{{"first", t.First}, {"second", t.Second}, {"method", t.Method}}}
	for j, d := range t.Differences[:min(len(t.Differences), len(t.Columns))] {
		verdict := "no clear difference"
		if d.P < 0.05 && d.Mean < 0 {
			verdict = "the first is better"
		} else if d.P < 0.05 {
			verdict = "the second is better"
		}
		s.Facts = append(s.Facts, Fact{t.Columns[j], fmt.Sprintf("%.3g (95%%: %.3g to %.3g), p = %.2g: %s", d.Mean, d.Low, d.High, d.P, verdict)})
	}
	return s
}

// String returns the summary as text.
func (t PairedTest) String() string { return t.Summary().String() }
