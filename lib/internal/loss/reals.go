package loss

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/scalar"
	"github.com/structpred/structpred/lib/internal/spec"
)

func init() {
	register("squared", Squared{})
	register("scalar", Scalar{})
	register("squared euclidean", SquaredEuclidean{})
}

// A Span is the interval on which a loss on the reals is decoded.
type Span struct {
	Within *[2]float64 // nil for the span of the training labels
}

func (s Span) info(name, formula string) Info {
	info := on(output.Reals(), name, formula)
	if s.Within != nil {
		info.Predictions = output.Interval(s.Within[0], s.Within[1])
	}
	return info
}

func (s Span) around(ys []float64) (lo, hi float64) {
	if s.Within != nil {
		return s.Within[0], s.Within[1]
	}
	return slices.Min(ys), slices.Max(ys)
}

// Squared is (z − y)². Its θ is (Σ α_i, Σ α_i y_i).
type Squared struct{ Span }

func (s Squared) Define() (Info, Rule) { return s.info("squared", "(z − y)²"), s }

func (Squared) Of(z, y any) float64 {
	r := z.(float64) - y.(float64)
	return r * r
}

func (s Squared) Bind(_ context.Context, ys []any) (Decoder, error) {
	lo, hi := s.around(output.As[float64](ys))
	u := embed(ys, 2, func(theta []float64, weight float64, y any) {
		theta[0] += weight
		theta[1] += weight * y.(float64)
	})
	return direct(u, func(theta []float64) any { return scalar.Quadratic(theta[0], theta[1], lo, hi) }), nil
}

// Scalar is one of the families of package scalar, with its parameter if it has one.
type Scalar struct {
	Family    string // its name, which is part of the model file format
	Parameter float64
	Span
}

// robust lists the families whose parameter is a scale c, with r = z − y.
var robust = map[string]struct {
	formula string
	loss    func(scale float64) scalar.Loss
}{
	"Huber":         {"r²/2 if |r| ≤ c, else c(|r| − c/2)", scalar.Huber},
	"Cauchy":        {"(c²/2) log(1 + r²/c²)", scalar.Cauchy},
	"Geman-McClure": {"(r²/2) / (1 + r²/c²)", scalar.GemanMcClure},
	"Fair":          {"c²(|r|/c − log(1 + |r|/c))", scalar.Fair},
	"L2-L1":         {"2c²(√(1 + r²/(2c²)) − 1)", scalar.L2L1},
}

func (s Scalar) Define() (Info, Rule) {
	p, rule := s.Parameter, scalarRule{span: s.around}
	info := s.info(fmt.Sprintf("%s(%v)", s.Family, p), "")
	switch s.Family {
	case "absolute":
		info.Name, info.Formula, rule.loss = s.Family, "|z − y|", scalar.Insensitive(0)
	case "hinge":
		info.Name, info.Formula, rule.loss = s.Family, "max(1 − zy, 0)", scalar.Hinge()
	case "logistic":
		info.Name, info.Formula, rule.loss = s.Family, "log(1 + exp(−zy))", scalar.Logistic()
		if s.Within == nil {
			rule.span = logOddsSpan
		}
	case "ε-insensitive":
		info.Formula, info.Fault, rule.loss = "max(|z − y| − ε, 0)", output.CheckReal(p), scalar.Insensitive(p)
		if !(p >= 0) {
			info.Fault = fmt.Errorf("ε is %v, want 0 or more", p)
		}
	case "pinball":
		info.Formula, rule.loss = "max(τ(y − z), (1 − τ)(z − y))", scalar.Pinball(p)
		if !(p > 0 && p < 1) {
			info.Fault = fmt.Errorf("τ is %v, want a number between 0 and 1", p)
		}
	default:
		family, ok := robust[s.Family]
		if !ok {
			info.Fault = spec.Record{Kind: s.Family}.Unknown("loss")
			break
		}
		info.Formula = fmt.Sprintf("%s, with r = z − y and c = %v", family.formula, p)
		info.Fault, rule.loss = checkScale("the scale", p), family.loss(p)
	}
	return info, rule
}

func checkScale(name string, v float64) error {
	if !(v >= 1/output.MaxReal && v <= output.MaxReal) {
		return fmt.Errorf("%s is %v, want a positive number from %v to %v", name, v, 1/output.MaxReal, output.MaxReal)
	}
	return nil
}

// logOddsSpan reaches 20/max|y| on either side of 0, or as far as the labels.
func logOddsSpan(ys []float64) (lo, hi float64) {
	largest := cmp.Or(floats.Norm(ys, math.Inf(1)), 1)
	reach := min(max(20/largest, largest), output.MaxReal)
	return -reach, reach
}

type scalarRule struct {
	loss scalar.Loss
	span func(ys []float64) (lo, hi float64)
}

func (r scalarRule) Of(z, y any) float64 { return r.loss.Of(z.(float64), y.(float64)) }

func (r scalarRule) Bind(_ context.Context, labels []any) (Decoder, error) {
	ys := output.As[float64](labels)
	lo, hi := r.span(ys)
	decode := r.loss.Decoder(ys, lo, hi)
	return Decoder{U: embedding.Identity(len(ys)), Decode: func(_ context.Context, alpha []float64) (any, error) {
		z, proved := decode(minimize.UnitWeights(alpha))
		if !proved {
			return z, fmt.Errorf("the search for the global minimum %w", minimize.ErrNotConverged)
		}
		return z, nil
	}}, nil
}

// SquaredEuclidean is ‖z − y‖². Each coordinate is decoded as by Squared.
type SquaredEuclidean struct{ Size int }

func (s SquaredEuclidean) Define() (Info, Rule) {
	return on(output.Vectors(s.Size), "squared Euclidean", "‖z − y‖²"), composed{linalg.SquaredDistance, s.bind}
}

func (s SquaredEuclidean) bind(ys []any) (Decoder, error) {
	box := minimize.Around(output.As[[]float64](ys))
	u := embedding.Dense(output.MapRows(ys, func(y []float64) []float64 { return append(slices.Clip(y), 1) }))
	return direct(u, func(theta []float64) any {
		z := make([]float64, s.Size)
		for j := range z {
			z[j] = scalar.Quadratic(theta[s.Size], theta[j], box.Lo[j], box.Hi[j])
		}
		return z
	}), nil
}
