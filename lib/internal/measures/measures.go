// Package measures scores predictions as papers report them, and tests whether
// two learners differ. Its conventions are scikit-learn's, unless it says otherwise.
// NDCG and MAP are 1 less their losses, in package loss.
package measures

import "math"

// Counts compares the predictions of a label with the truth.
type Counts struct{ Right, Predicted, True int }

// ratio is 0 where there is nothing to divide by.
func ratio(a, b int) float64 { return float64(a) / float64(max(b, 1)) }

// Precision is the share of the predictions that were right.
func (c Counts) Precision() float64 { return ratio(c.Right, c.Predicted) }

// Recall is the share of the truth that was predicted.
func (c Counts) Recall() float64 { return ratio(c.Right, c.True) }

// F1 is the harmonic mean of precision and recall.
func (c Counts) F1() float64 { return ratio(2*c.Right, c.Predicted+c.True) }

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	c.Right, c.Predicted, c.True = c.Right+other.Right, c.Predicted+other.Predicted, c.True+other.True
}

// A Tally gathers predictions of classes, or of sets of labels, a row at a time.
type Tally struct {
	Labels []Counts

	rows, exact int
	exampleF1   float64
}

// NewTally returns an empty tally of so many classes or labels.
func NewTally(labels int) *Tally { return &Tally{Labels: make([]Counts, labels)} }

// AddClass counts a row that has one class.
func (t *Tally) AddClass(predicted, truth int) {
	t.Labels[predicted].Predicted++
	t.Labels[truth].True++
	row := Counts{Predicted: 1, True: 1}
	if predicted == truth {
		t.Labels[truth].Right++
		row.Right++
	}
	t.addRow(row)
}

// AddSet counts a row that has a set of labels.
func (t *Tally) AddSet(predicted, truth []bool) {
	var row Counts
	for j := range t.Labels {
		c := Counts{count(predicted[j] && truth[j]), count(predicted[j]), count(truth[j])}
		t.Labels[j].Add(c)
		row.Add(c)
	}
	t.addRow(row)
}

func count(in bool) int {
	if in {
		return 1
	}
	return 0
}

func (t *Tally) addRow(row Counts) {
	if t.rows++; row.Right == row.Predicted && row.Right == row.True {
		t.exact++
		t.exampleF1++
	} else {
		t.exampleF1 += row.F1()
	}
}

// Accuracy is the share of the rows that were wholly right.
func (t *Tally) Accuracy() float64 { return ratio(t.exact, t.rows) }

// ExampleF1 is the mean of each row's F1. An empty set that is predicted as
// empty scores 1, as in the F-score loss.
func (t *Tally) ExampleF1() float64 { return t.exampleF1 / float64(t.rows) }

// Micro pools the counts of all labels.
func (t *Tally) Micro() (all Counts) {
	for _, c := range t.Labels {
		all.Add(c)
	}
	return all
}

// Macro averages a measure, such as Counts.F1, over the labels.
func Macro(labels []Counts, measure func(Counts) float64) (mean float64) {
	for _, c := range labels {
		mean += measure(c) / float64(len(labels))
	}
	return mean
}

// Surprise is −log p, the log loss of an outcome that was given the probability
// p. It stops at the machine's precision, so one row cannot make a mean infinite.
func Surprise(p float64) float64 { return -math.Log(max(p, 0x1p-52)) }

// ClassLogLoss is the mean surprise at each row's class.
func ClassLogLoss(p [][]float64, classes []int) (mean float64) {
	for i, class := range classes {
		mean += Surprise(p[i][class]) / float64(len(classes))
	}
	return mean
}

// LabelLogLoss is the mean surprise, over rows and labels, at a label's presence or absence.
func LabelLogLoss(p [][]float64, sets [][]bool) (mean float64) {
	for i, set := range sets {
		for j, in := range set {
			given := p[i][j]
			if !in {
				given = 1 - given
			}
			mean += Surprise(given) / float64(len(sets)*len(set))
		}
	}
	return mean
}
