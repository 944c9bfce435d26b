package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/structpred/structpred/lib/internal/archive"
	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
)

// Export writes only what prediction needs, in a file that opens without a loss being given.
func Export(ctx context.Context, m *model.Model, path string) error {
	if m.Predictor == nil {
		return model.ErrEmpty
	}
	f, err := export(ctx, m)
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("cannot export a model of %s: %w", m.Learner.Name, err))
	}
	content, err := spec.Marshal(f)
	if err != nil {
		return err
	}
	if int64(len(content))+1<<10 > maxOpened { // with its envelope
		return fmt.Errorf("cannot export a model of %s: its %d MiB exceed the limit of 2 GiB", m.Learner.Name, len(content)>>20)
	}
	return archive.Write(path, content)
}

func export(ctx context.Context, m *model.Model) (f file, err error) {
	table := m.Table
	if _, err := m.Loss.Record(); err != nil && table == nil {
		if table, err = m.Loss.Tabulated(ctx); err != nil {
			return f, fmt.Errorf("%s cannot go in a file: %w; Save keeps the model for that loss's Load", m.Loss.Name, err)
		}
	}
	calibration, err := m.Calibration(ctx)
	if err != nil && !errors.Is(err, model.ErrNoProbabilities) {
		return f, err
	}
	if f, err = pack(m, table); err != nil {
		return f, err
	}
	f.Settled = spec.Record{}
	state, err := learner.Export(ctx, m.Predictor, cmp.Or(table, m.Loss), m.Train, calibration != nil)
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return f, nil
	case err == nil && table != nil && !f.QS:
		err = checkTable(ctx, m, table, state)
	}
	f.Loss, f.State, f.Exported = m.Loss.Identity(), state, true
	f.QS, f.X, f.Sparse, f.Labels.Values, f.Only = false, nil, nil, nil, nil
	return f, err
}

// checkTable refuses a state that predicts otherwise with the loss's table. A
// loss that is made from a built-in one may have lent it more than its values.
func checkTable(ctx context.Context, m *model.Model, table *loss.Loss, state spec.Record) error {
	const probes, mostValues = 64, 256
	rng, x := random.New(0), rows.Sparse{Columns: m.Width}
	for i := range probes {
		var row rows.Row
		for _, j := range random.Sample(uint64(i), m.Width, mostValues) {
			row.Index, row.Value = append(row.Index, int32(j)), append(row.Value, rng.NormFloat64())
		}
		x.Rows = append(x.Rows, row)
	}
	if p, err := learner.Load(ctx, table, state); err == nil && m.Train.PartWidth == 0 {
		got, gotErr := p.Predict(ctx, x)
		want, wantErr := m.Predictor.Predict(ctx, x)
		if !minimize.Failed(gotErr) && !minimize.Failed(wantErr) && reflect.DeepEqual(got.Outputs, want.Outputs) {
			return nil
		}
	}
	return fmt.Errorf("it depends on more than the values of %s, which are all that a file can hold of that; a QS model does not", m.Loss.Name)
}
