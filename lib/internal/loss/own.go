package loss

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/output"
)

// Func is a user's function on the spaces of another loss or, if Like is nil, on one space.
type Func struct {
	Name  string
	Like  *Loss
	Space output.Space
	Value func(z, y any) float64
}

func (f Func) Define() (Info, Rule) {
	var info Info
	if f.Like != nil {
		info = f.Like.derived(f.Name)
	} else {
		info = on(f.Space, f.Name, "")
		info.Serial, info.Fault, info.Decoding = true, f.Space.Valid(), searching(f.Space)
	}
	if f.Value == nil {
		info.Fault = errors.New("the function is nil")
	}
	return info, &f
}

func (f *Func) Of(z, y any) float64 { return f.Value(z, y) }

func (f *Func) Agree(z, y any) error {
	if f.Like == nil {
		return nil
	}
	return f.Like.rule.Agree(z, y)
}

// derived describes a loss that is computed from l and from users' functions,
// and is decoded from its values.
func (l *Loss) derived(name string) Info {
	info := l.Info
	info.Name, info.Formula, info.Fault, info.Serial, info.Decoding = name, "", l.Err(), true, searching(l.Predictions)
	return info
}

// WithDecoder is a loss with a user's decoder.
type WithDecoder struct {
	Loss    *Loss
	Decoder func(labels []any) func(alpha []float64) any
}

func (w WithDecoder) Define() (Info, Rule) {
	info := w.Loss.Info
	info.Serial, info.Decoding = true, Decoding{OwnDecoder: true}
	if w.Loss.rule.Rule == nil {
		info.Fault = w.Loss.Err()
	}
	if w.Decoder == nil {
		info.Fault = errors.New("the decoder is nil")
	}
	return info, wrapper(w)
}

func (w WithDecoder) Of(z, y any) float64              { return w.Loss.Of(z, y) }
func (w WithDecoder) Agree(z, y any) error             { return w.Loss.rule.Agree(z, y) }
func (w WithDecoder) Affine() (Affine, error)          { return w.Loss.rule.Affine() }
func (w WithDecoder) Oracle(need Need) (Oracle, error) { return w.Loss.oracleIfNeeded(need) }
func (w WithDecoder) Tasks() (TaskSplit, error)        { return w.Loss.rule.Tasks() }

func (w WithDecoder) Bind(_ context.Context, ys []any) (Decoder, error) {
	decode := w.Decoder(ys)
	return Decoder{U: embedding.Identity(len(ys)), Decode: func(_ context.Context, alpha []float64) (any, error) {
		z := decode(slices.Clone(alpha))
		if err := w.Loss.Predictions.Member(z); err != nil {
			return z, fmt.Errorf("the decoder of %s left its space: %w", w.Loss.Name, err)
		}
		return output.Clone(z), nil
	}}, nil
}

// BindParts would pass over the user's decoder, which takes whole rows.
func (WithDecoder) BindParts(context.Context, []any, []int) (Decoder, error) {
	return Decoder{}, errAbsent
}
