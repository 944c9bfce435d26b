package sp

import (
	"fmt"

	"github.com/structpred/structpred/lib/internal/result"
)

// A Summary describes a data set, a loss or a model in a few lines.
type Summary struct {
	Title string
	Facts []Fact
	Notes []string // what the reader should be warned of
}

// A Fact is one line of a Summary.
type Fact struct{ Name, Value string }

//go:noinline
func summaryOf(s result.Summary) Summary {
	return Summary{s.Title, each(s.Facts, func(f result.Fact) Fact { return Fact(f) }), s.Notes}
}

func (s *Summary) add(name, format string, args ...any) {
	s.Facts = append(s.Facts, Fact{name, fmt.Sprintf(format, args...)})
}

// String returns the summary as lines of text.
func (s Summary) String() string {
	return result.Summary{Title: s.Title, Facts: each(s.Facts, func(f Fact) result.Fact { return result.Fact(f) }), Notes: s.Notes}.String()
}

// An Estimate is a mean with its standard error.
type Estimate struct {
	Mean   float64
	StdErr float64   // NaN when there is only one value
	Values []float64 // what was averaged: one for each row, fold or repeat
	Notes  []string  // what the reader should be warned of
}

// String returns the estimate as "mean ± standard error".
func (e Estimate) String() string { return result.Estimate(e).String() }

// A Curve is one or more lines on common axes, such as a learning curve.
type Curve struct {
	Title          string
	XLabel, YLabel string
	LogX, LogY     bool
	Series         []Series
	Notes          []string
}

// A Series is one line of a Curve.
type Series struct {
	Name      string
	X, Y      []float64
	StdErr    []float64 // of each Y, drawn as a band; nil if there is none
	Reference bool      // a bound or a baseline, not a measurement
}

//go:noinline
func curveOf(c result.Curve, err error) (Curve, error) {
	return Curve{
		Title: c.Title, XLabel: c.XLabel, YLabel: c.YLabel, LogX: c.LogX, LogY: c.LogY,
		Series: each(c.Series, func(s result.Series) Series { return Series(s) }), Notes: c.Notes,
	}, err
}

// A Table holds the risks of learners (its rows) under losses (its columns).
// The lowest mean of a column is the best.
type Table struct {
	Title   string
	Rows    []string
	Columns []string
	Cells   [][]Estimate
	Notes   []string

	// Overlap, for a cross-validation, is the ratio of test rows to training rows,
	// by which Paired allows for folds that share rows. It is 0 for one test set.
	Overlap float64
}

//go:noinline
func tableOf(t result.Table, err error) (Table, error) {
	cells := each(t.Cells, func(row []result.Estimate) []Estimate {
		return each(row, func(e result.Estimate) Estimate { return Estimate(e) })
	})
	return Table{Title: t.Title, Rows: t.Rows, Columns: t.Columns, Cells: cells, Notes: t.Notes, Overlap: t.Overlap}, err
}

// Decoded holds a model's predictions beside the truth.
type Decoded struct {
	Loss      string
	Predicted any       // a slice of the prediction type, such as []Set
	Truth     any       // a slice of the label type
	Losses    []float64 // of each row, averaged over the orders of tied items
	Risk      float64   // their mean

	PredictedShape, TruthShape Shape
	PredictedText, TruthText   []string // each output in words, with its labels' names

	// These are the data's.
	X                        [][]float64
	FeatureNames, LabelNames []string
	PartWidth, ImageWidth    int
	Sentences                []Sentence // in place of X, if the inputs are words

	Notes []string

	Texts []string // each row's first column of text, if there is one
}

// An Explanation shows why a model made one prediction.
type Explanation struct {
	Loss       string
	Input      []float64
	Prediction string

	Alpha       Weights
	Influential []int // the training rows of largest |α|, largest first

	// Candidates are the best outputs by estimated risk, the prediction first.
	// They come from the whole space if it is small, and otherwise from the
	// training labels.
	Candidates []Candidate

	// Reasons are set by ExplainAt, unless the model is QS on dense rows. X is then
	// nil, and a model that is not QS has no weights, candidates or labels either.
	Reasons []Reason

	// These describe the training data, with each label in words.
	X            [][]float64
	Labels       []string
	FeatureNames []string
	ImageWidth   int
}

// A Candidate is an output z with its estimated risk, Σ α_i L(z, y_i).
type Candidate struct {
	Output string
	Risk   float64
}

// Regions holds a model's decisions on a grid over a plane of inputs, and the
// data that lie in that plane.
type Regions struct {
	Title          string
	XLabel, YLabel string
	Outputs        []string // every output that is decided or is a point's label

	GridX, GridY []float64 // the centres of the grid's cells, increasing
	Decisions    [][]int   // Outputs[Decisions[i][j]] is decided at (GridX[j], GridY[i])

	Points [][]float64
	Labels []int // Outputs[Labels[i]] is the label of Points[i]
}
