package sp

import (
	"github.com/structpred/structpred/lib/internal/datafile"
	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/reading"
)

// ReadLabelSets reads rows that each have a set of labels.
//
// Like every reader, it recognises ARFF, LIBSVM, delimited text (CSV, TSV), npy
// and npz by their content, plain or compressed with gzip. Gaps and text are
// refused unless [AutoColumns] is given. Read a test file with [Like], so that it
// agrees with the training file.
//
// The labels of an ARFF file are those in the Mulan XML file beside it whose
// name is the longest prefix of its own, or else those of MEKA's -C flag.
// [LabelsLast], [LabelsFirst] and [LabelColumns] choose them in any table: a
// column of 0 and 1 for each label, or one column of lists such as "sea;sky".
func ReadLabelSets(path string, options ...ReadOption) (Data[Set], error) {
	t, err := readTable(path, datafile.Sets, options)
	if err != nil {
		return Data[Set]{}, err
	}
	sets, names, err := t.Sets()
	if err != nil {
		return Data[Set]{}, err
	}
	return tableData(t, convertRows[Set](sets), names), nil
}

// ReadClasses reads rows that each have one class: by default in the column
// named class, label or target, or else in the last.
//
// Classes written as whole numbers from 0 to 1000 keep those numbers. Others are
// numbered from 0 in sorted order, or as an ARFF file declares them.
func ReadClasses(path string, options ...ReadOption) (Data[int], error) {
	t, err := readTable(path, datafile.Classes, options)
	if err != nil {
		return Data[int]{}, err
	}
	classes, names, err := t.Classes()
	if err != nil {
		return Data[int]{}, err
	}
	return tableData(t, classes, names), nil
}

// ReadRankings reads rows that each rank the same items: in one column, written
// like b>a>c, or in a column for each item that holds its place.
func ReadRankings(path string, options ...ReadOption) (Data[Ranking], error) {
	t, err := readTable(path, datafile.Rankings, options)
	if err != nil {
		return Data[Ranking]{}, err
	}
	rankings, names, err := t.Rankings()
	if err != nil {
		return Data[Ranking]{}, err
	}
	return tableData(t, convertRows[Ranking](rankings), names), nil
}

// ReadReals reads rows that each have one real target: by default in the column
// named target or label, or else in the last.
func ReadReals(path string, options ...ReadOption) (Data[float64], error) {
	t, vectors, names, err := readNumbers(path, datafile.Reals, options)
	if err != nil {
		return Data[float64]{}, err
	}
	targets := make([]float64, len(vectors))
	for i, v := range vectors {
		targets[i] = v[0]
	}
	return tableData(t, targets, names), nil
}

// ReadVectors reads rows that each have several real targets, in the columns
// that [LabelsLast], [LabelsFirst] or [LabelColumns] chooses. [LabelSpace] checks
// that they lie on a space, such as a sphere.
func ReadVectors(path string, options ...ReadOption) (Data[Vector], error) {
	t, vectors, names, err := readNumbers(path, datafile.Vectors, options)
	if err != nil {
		return Data[Vector]{}, err
	}
	return tableData(t, convertRows[Vector](vectors), names), nil
}

// ReadHistograms is like [ReadVectors] for masses that are not negative and sum
// to 1. A sum within 0.001 of 1, as rounding leaves it, is scaled to 1; any other
// is an error that names the row.
func ReadHistograms(path string, options ...ReadOption) (Data[Histogram], error) {
	t, err := readTable(path, datafile.Vectors, options)
	if err != nil {
		return Data[Histogram]{}, err
	}
	masses, names, err := t.Histograms()
	if err != nil {
		return Data[Histogram]{}, err
	}
	return tableData(t, convertRows[Histogram](masses), names), nil
}

// ReadQueries reads documents with grades of relevance, from a LETOR file or from
// a table with a [GroupColumn]. Each query becomes one row, whose parts are its
// documents. Queries and documents keep the order of the file.
func ReadQueries(path string, options ...ReadOption) (Data[Grades], error) {
	t, err := readTable(path, datafile.Queries, options)
	if err != nil {
		return Data[Grades]{}, err
	}
	grades, err := t.Grades()
	if err != nil {
		return Data[Grades]{}, err
	}
	return groupedData[Grades](t, grades, nil)
}

// ReadSequences reads sequences with a class at each position, from a file with
// a line for each position: Taskar's OCR table (see [InFolds]), a table with a
// [GroupColumn], or LIBSVM with a qid for each sequence. Each sequence becomes
// one row, whose parts are its positions. Classes are numbered as in [ReadClasses].
func ReadSequences(path string, options ...ReadOption) (Data[Sequence], error) {
	t, err := readTable(path, datafile.Sequences, options)
	if err != nil {
		return Data[Sequence]{}, err
	}
	classes, names, err := t.Classes()
	if err != nil {
		return Data[Sequence]{}, err
	}
	return groupedData[Sequence](t, classes, names)
}

// ReadMatrix reads rows of numbers without labels, such as a cost matrix or
// inputs to predict for. With [Like] it takes the training data's features.
func ReadMatrix(path string, options ...ReadOption) ([][]float64, error) {
	o, err := readOptions(datafile.Unlabeled, options)
	if err != nil {
		return nil, err
	}
	return reading.Matrix(path, o)
}

// A dataFile is a file whose inputs have been read, and whose labels are yet to be interpreted.
type dataFile struct {
	*datafile.Table
	inputs dataset.Data
}

func readTable(path string, kind datafile.Kind, options []ReadOption) (t dataFile, err error) {
	o, err := readOptions(kind, options)
	if err == nil {
		t.Table, t.inputs, err = reading.Read(path, o)
	}
	return t, err
}

func readNumbers(path string, kind datafile.Kind, options []ReadOption) (t dataFile, labels [][]float64, names []string, err error) {
	if t, err = readTable(path, kind, options); err == nil {
		labels, names, err = t.Vectors()
	}
	return t, labels, names, err
}

func tableData[Y any](t dataFile, y []Y, labelNames []string) Data[Y] {
	t.inputs.LabelNames = labelNames
	d, _ := withLabels(t.inputs, y, nil)
	return d
}

func convertRows[Y ~[]E, E any](rows [][]E) []Y {
	converted := make([]Y, len(rows))
	for i, row := range rows {
		converted[i] = row
	}
	return converted
}

// groupedData makes one label from those of each group of a file's rows.
func groupedData[Y ~[]E, E any](t dataFile, labels []E, labelNames []string) (Data[Y], error) {
	groups, err := t.Groups()
	if err != nil {
		return Data[Y]{}, err
	}
	d := tableData(t, make([]Y, len(groups)), labelNames)
	for g, rows := range groups {
		d.Y[g] = order.Pick(labels, rows)
	}
	return d, nil
}
