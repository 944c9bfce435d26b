package loss

import (
	"context"
	"fmt"

	"github.com/structpred/structpred/lib/internal/linalg"
)

// Reweighted is Prediction(z)·L(z, y)·Label(y), where a nil function stands for 1.
type Reweighted struct {
	Name              string
	Loss              *Loss
	Prediction, Label func(any) float64
}

func (r Reweighted) Define() (Info, Rule) {
	if r.Label == nil {
		r.Label = func(any) float64 { return 1 }
	}
	if r.Prediction != nil {
		value := func(z, y any) float64 { return r.Prediction(z) * r.Loss.Of(z, y) * r.Label(y) }
		return Func{Name: r.Name, Like: r.Loss, Value: value}.Define()
	}
	info := r.Loss.derived(r.Name)
	info.Decoding = r.Loss.Decoding
	info.ByMode = false
	return info, wrapper(labelWeighted{r.Name, r.Loss, r.Label})
}

// labelWeighted scales each label's rows of U, and so keeps the decoders.
type labelWeighted struct {
	name   string
	loss   *Loss
	weight func(y any) float64
}

func (w labelWeighted) Of(z, y any) float64  { return w.loss.Of(z, y) * w.weight(y) }
func (w labelWeighted) Agree(z, y any) error { return w.loss.rule.Agree(z, y) }

// Affine would need the largest weight of any label, which only enumeration finds.
func (labelWeighted) Affine() (Affine, error) { return Affine{}, errAbsent }

// Tasks would weigh each observation, and the weight is of the whole label.
func (labelWeighted) Tasks() (TaskSplit, error) { return TaskSplit{}, errAbsent }

func (w labelWeighted) Oracle(need Need) (Oracle, error) {
	o, err := w.loss.oracleIfNeeded(need)
	return o.weighted(w.weight), err
}

func (w labelWeighted) Bind(ctx context.Context, ys []any) (Decoder, error) {
	return w.BindParts(ctx, ys, nil)
}

func (w labelWeighted) BindParts(ctx context.Context, ys []any, parts []int) (Decoder, error) {
	var factors []float64
	for i, y := range ys {
		factor, count := w.weight(y), 1
		if !linalg.Finite(factor) {
			return Decoder{}, fmt.Errorf("%s: row %d: the label's weight is %v", w.name, i, factor)
		}
		if parts != nil {
			count = parts[i]
		}
		for range count {
			factors = append(factors, factor)
		}
	}
	d, err := w.loss.Bind(ctx, ys, parts)
	if err == nil {
		d.U = d.U.Scaled(factors)
	}
	return d, err
}
