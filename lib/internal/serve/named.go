package serve

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/reading"
)

// A Reply is all that a model says of one row.
type Reply struct {
	Answer
	Probabilities map[string]float64 // nil unless the model is calibrated
	Notes         []string
}

// Named predicts for one row of values under the names of their columns.
func Named(ctx context.Context, m *model.Model, row map[string]any) (Reply, error) {
	if _, ok := m.Predictor.(*learner.Annotator); ok {
		return Reply{}, errors.New("the model takes sentences, not named columns: use PredictStream")
	}
	d, err := inputOf(m, row)
	if err != nil {
		return Reply{}, err
	}
	ctx = progress.Quiet(ctx)
	p, err := m.PredictInputs(ctx, d)
	if minimize.Failed(err) {
		return Reply{}, err
	}
	reply := Reply{Answer: answerOf(m.Loss, p.Outputs[0]), Notes: p.Notes}
	if err != nil {
		reply.Notes = append(reply.Notes, err.Error())
	}
	if m.KnownCalibration() == nil {
		return reply, nil
	}
	probabilities, _, err := m.Probabilities(ctx, d)
	if err != nil {
		return Reply{}, err
	}
	reply.Probabilities = make(map[string]float64, len(probabilities[0]))
	for k, v := range probabilities[0] {
		reply.Probabilities[output.NameOf(k, m.Train.LabelNames)] = v
	}
	return reply, nil
}

func inputOf(m *model.Model, row map[string]any) (dataset.Data, error) {
	like, err := m.Likeness()
	switch {
	case err != nil:
		return dataset.Data{}, err
	case like.PartWidth > 0:
		return dataset.Data{}, errors.New("the model's inputs are made of parts, each on a line of its own: use PredictStream")
	}
	names := slices.Sorted(maps.Keys(row))
	cells := make([]string, len(names))
	for j, name := range names {
		if cells[j], err = cellOf(row[name]); err != nil {
			return dataset.Data{}, fmt.Errorf("column %q: %w", name, err)
		}
	}
	return reading.Row(like, names, cells)
}

// cellOf writes a value as a file would hold it.
func cellOf(value any) (string, error) {
	if date, ok := value.(time.Time); ok {
		return date.Format(time.RFC3339Nano), nil
	}
	switch v := reflect.ValueOf(value); {
	case value == nil, v.Kind() == reflect.Pointer && v.IsNil():
		return "", nil
	case v.Kind() == reflect.Pointer && v.Elem().Kind() != reflect.Pointer && v.Elem().Kind() != reflect.Interface:
		return cellOf(v.Elem().Interface())
	case v.Kind() == reflect.String:
		return v.String(), nil
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool()), nil
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10), nil
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10), nil
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits()), nil
	}
	return "", fmt.Errorf("got a value of type %T, want a string, a number, a bool, a time.Time or nil", value)
}
