package sp

import (
	"fmt"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/encode/named"
)

// WithFeatures returns d with sparse inputs in place of its own: a map for each
// row, from the names of its features to their values. A name that is absent is 0.
//
//	train := sp.Data[int]{Y: classes}.WithFeatures(rows)
//
// X is then nil. A model takes the names that its training rows hold, and ignores
// any other. Give it new rows in the same way, with PredictData.
func (d Data[Y]) WithFeatures(features []map[string]float64) (Data[Y], error) {
	source, err := named.New(features)
	data, err := withNamed(unlabelled(&d), source, len(d.Y), err)
	return withLabels(data, d.Y, err)
}

// WithPartFeatures is WithFeatures for structured inputs, such as sequences or
// queries: features[i][t] is the map of part t of row i. PartWidth stays 0.
func (d Data[Y]) WithPartFeatures(features [][]map[string]float64) (Data[Y], error) {
	source, err := named.NewParts(features)
	data, err := withNamed(unlabelled(&d), source, len(d.Y), err)
	return withLabels(data, d.Y, err)
}

func withNamed(d dataset.Data, source *named.Source, labels int, err error) (dataset.Data, error) {
	if err == nil && labels > 0 && labels != source.Len() {
		err = fmt.Errorf("got %d rows of features for %d labels", source.Len(), labels)
	}
	return dataset.Data{Inputs: dataset.Inputs{Source: source}, Header: dataset.Header{Name: d.Name, LabelNames: d.LabelNames}}, err
}
