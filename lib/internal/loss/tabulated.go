package loss

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/output"
)

func init() { register("tabulated", Tabulated{}) }

// maxTabulated bounds the values of a Tabulated loss.
const maxTabulated = 1 << 22

// Tabulated is a loss that is given by all its values. It is how a file holds a user's function.
type Tabulated struct {
	Predictions, Labels output.Space
	Values              []float64 // a row for each prediction, in the order in which the spaces list them
}

func (t Tabulated) Define() (Info, Rule) {
	info := Info{Name: "tabulated loss", Predictions: t.Predictions, Labels: t.Labels}
	if t.Predictions.Each == nil || t.Labels.Each == nil || t.Predictions.Size*t.Labels.Size != float64(len(t.Values)) || !linalg.AllFinite(t.Values) {
		info.Fault = errors.New("the table does not have a finite value for each prediction and label")
		return info, nil
	}
	return info, &lookup{t, t.Predictions.Index(slices.Collect(t.Predictions.Each)), t.Labels.Index(slices.Collect(t.Labels.Each))}
}

type lookup struct {
	table       Tabulated
	row, column map[string]int
}

func (l *lookup) Of(z, y any) float64 {
	return l.table.Values[l.row[l.table.Predictions.KeyOf(z)]*len(l.column)+l.column[l.table.Labels.KeyOf(y)]]
}

// Tabulated returns the loss as its table, or says why it cannot be one.
func (l *Loss) Tabulated(ctx context.Context) (*Loss, error) {
	if !l.OwnDecoder && (l.Predictions.Spec.Kind == "" || l.Labels.Spec.Kind == "") {
		return nil, errors.New("its outputs are not those of a built-in space, such as Classes or Subsets")
	}
	values, err := l.table(ctx)
	if err != nil {
		return nil, err
	}
	return New(Tabulated{l.Predictions, l.Labels, values}), nil
}

// table returns the Values of a Tabulated.
func (l *Loss) table(ctx context.Context) ([]float64, error) {
	switch size := l.Predictions.Size * l.Labels.Size; {
	case l.OwnDecoder:
		return nil, errors.New("its decoder is a function of yours, which a table cannot hold")
	case l.Predictions.Each == nil || l.Labels.Each == nil:
		return nil, errors.New("it calls a function of yours on infinitely many outputs, so it has no table")
	case size > maxTabulated:
		return nil, fmt.Errorf("it calls a function of yours, and its table would have %s values, beyond the limit of %d", limit.Text(size), maxTabulated)
	}
	zs, ys, err := l.enumerate(maxTabulated)
	if err != nil {
		return nil, err
	}
	values, err := l.Tabulate(ctx, zs, ys)
	return values.Data, err
}
