package loss

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/ssvm"
)

// Reparametrized is L(Prediction(z), Label(y)), where a nil function changes nothing.
type Reparametrized struct {
	Name                       string
	Loss                       *Loss
	Prediction, Inverse, Label func(any) any
}

func (r Reparametrized) Define() (Info, Rule) {
	info, unchanged := r.Loss.derived(r.Name), func(v any) any { return v }
	if r.Prediction == nil {
		if r.Inverse != nil {
			info.Fault = errors.New("got an inverse, but no function of the predictions")
		}
		r.Prediction, r.Inverse = unchanged, unchanged
	} else if r.Inverse != nil {
		info.Predictions = r.Loss.Predictions.Preimage(r.Prediction, r.Inverse)
	}
	if r.Label == nil {
		r.Label = unchanged
	} else {
		info.Labels, info.Ordered = r.Loss.Labels.Preimage(r.Label, nil), false
	}
	if r.Inverse != nil {
		info.Decoding = r.Loss.Decoding
		info.ByMode = false
	}
	return info, wrapper(r)
}

func (r Reparametrized) Of(z, y any) float64 {
	if r.Inverse == nil { // a search must not hand the loss a value that is off its space
		return r.Loss.valueOrNaN(r.Prediction(z), r.Label(y))
	}
	return r.Loss.Of(r.Prediction(z), r.Label(y))
}

func (l *Loss) valueOrNaN(z any, y any) float64 {
	if v, err := l.Value(z, y); err == nil {
		return v
	}
	return math.NaN()
}

func (r Reparametrized) Agree(z, y any) error {
	_, err := r.Loss.Value(r.Prediction(z), r.Label(y))
	return err
}

// Affine would need the largest rows of F and U that the functions reach.
func (Reparametrized) Affine() (Affine, error) { return Affine{}, errAbsent }

// Tasks would map each observation, and the functions are of whole outputs.
func (Reparametrized) Tasks() (TaskSplit, error) { return TaskSplit{}, errAbsent }

func (r Reparametrized) Bind(ctx context.Context, ys []any) (Decoder, error) {
	return r.BindParts(ctx, ys, nil)
}

func (r Reparametrized) BindParts(ctx context.Context, ys []any, parts []int) (Decoder, error) {
	if r.Inverse == nil {
		return Decoder{}, errAbsent
	}
	d, err := r.Loss.Bind(ctx, output.Map(ys, r.Label), parts)
	decode := d.Decode
	d.Decode = func(ctx context.Context, theta []float64) (any, error) {
		best, err := decode(ctx, theta)
		if minimize.Failed(err) {
			return best, err
		}
		z, wrong := r.invert(best)
		return z, cmp.Or(wrong, err)
	}
	return d, err
}

func (r Reparametrized) invert(best any) (any, error) {
	z := r.Inverse(best)
	if back := r.Prediction(z); !output.Near(back, best) {
		return z, fmt.Errorf("%s: the inverse is wrong: it takes %v to %v, which maps to %v", r.Name, best, z, back)
	}
	return z, nil
}

func (r Reparametrized) Oracle(need Need) (Oracle, error) {
	if r.Inverse == nil {
		return Oracle{}, errAbsent
	}
	inner, err := r.Loss.oracleIfNeeded(need)
	return Oracle{
		Layout:  inner.Layout,
		Example: func(y any, parts int) (ssvm.Example, error) { return inner.Example(r.Label(y), parts) },
		Best:    func(scores []float64) any { return r.Inverse(inner.Best(scores)) },
	}, err
}
