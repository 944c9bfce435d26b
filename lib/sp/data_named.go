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
	data, err := withFeatures(unlabelled(&d), features, len(d.Y))
	return withLabels(data, d.Y, err)
}

func withFeatures(d dataset.Data, features []map[string]float64, labels int) (dataset.Data, error) {
	if labels > 0 && labels != len(features) {
		return d, fmt.Errorf("got %d rows of features for %d labels", len(features), labels)
	}
	source, err := named.New(features)
	return dataset.Data{Inputs: dataset.Inputs{Source: source}, Header: dataset.Header{Name: d.Name, LabelNames: d.LabelNames}}, err
}
