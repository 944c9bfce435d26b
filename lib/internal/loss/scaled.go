package loss

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
)

func init() { register("scaled", Scaled{}) }

// Scaled is a loss multiplied by a positive factor. It keeps every capability.
type Scaled struct {
	Loss   *Loss
	Factor float64
}

func (s Scaled) Define() (Info, Rule) {
	info := s.Loss.Info
	info.Name, info.Fault = fmt.Sprintf("%v × (%s)", s.Factor, info.Name), s.Loss.Err()
	if info.Formula != "" {
		info.Formula = fmt.Sprintf("%v × (%s)", s.Factor, info.Formula)
	}
	if !(s.Factor > 0 && linalg.Finite(s.Factor)) {
		info.Fault = fmt.Errorf("the factor is %v, want a positive number", s.Factor)
	}
	return info, wrapper(s)
}

func (s Scaled) Of(z, y any) float64       { return s.Factor * s.Loss.Of(z, y) }
func (s Scaled) Agree(z, y any) error      { return s.Loss.rule.Agree(z, y) }
func (s Scaled) Tasks() (TaskSplit, error) { return s.Loss.rule.Tasks() }

func (s Scaled) Bind(ctx context.Context, ys []any) (Decoder, error) {
	return s.Loss.rule.Bind(ctx, ys)
}

func (s Scaled) BindParts(ctx context.Context, ys []any, parts []int) (Decoder, error) {
	return s.Loss.rule.BindParts(ctx, ys, parts)
}

func (s Scaled) Affine() (Affine, error) {
	a, err := s.Loss.rule.Affine()
	f := a.F
	a.C, a.MaxF = s.Factor*a.C, s.Factor*a.MaxF
	a.F = func(row []float64, z any) {
		f(row, z)
		floats.Scale(s.Factor, row)
	}
	return a, err
}

// Oracle leaves to enumeration what the loss's own oracle would refuse.
func (s Scaled) Oracle(need Need) (Oracle, error) {
	o, err := s.Loss.rule.Oracle(need)
	if (err != nil || need.Slack && o.MarginOnly) && s.Loss.enumerates(need) {
		return Oracle{}, errAbsent
	}
	return o.weighted(func(any) float64 { return s.Factor }), err
}
