package learner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/ssvm"
	"github.com/structpred/structpred/lib/internal/surrogate"
	"github.com/structpred/structpred/lib/internal/weights"
)

func init() { register("surrogate", Surrogated{}, loadSurrogated) }

// A Framework stands in for a loss with an encoding of the labels as vectors, a
// convex surrogate on those, and a decoding.
type Framework struct {
	Coding    Coding
	Surrogate Surrogate

	// These are a user's own coding, if Own is set.
	Own    bool
	Encode func(y any) []float64
	Decode func(g []float64) any
}

func (f Framework) String() string {
	if f.Own {
		return f.Surrogate.Name + ", your own coding"
	}
	return fmt.Sprintf("%s, %v", f.Surrogate.Name, f.Coding)
}

func (f Framework) check(l *loss.Loss) (err error) {
	if f.Own && (f.Encode == nil || f.Decode == nil) {
		err = errors.New("the encoding or the decoding is nil")
	} else if !f.Own && (f.Coding < SignCoding || f.Coding > LossCoding) {
		err = fmt.Errorf("there is no %v", f.Coding)
	}
	_, wrong := f.Surrogate.On(SignCoding, 2)
	return cmp.Or(errors.Join(err, wrong), l.Err())
}

// usesDecoder reports whether the decoding ends in the loss's own decoder.
func (f Framework) usesDecoder() bool { return !f.Own && f.Coding != SignCoding }

type frameworkSpec struct {
	Coding    Coding
	Surrogate string
}

func (f Framework) builtIn() bool { return !f.Own && f.Surrogate.builtIn() }

// MarshalCBOR lets a built-in framework be a field of a learner's spec.
func (f Framework) MarshalCBOR() ([]byte, error) {
	if !f.builtIn() {
		return nil, spec.ErrNone
	}
	return spec.Marshal(frameworkSpec{f.Coding, f.Surrogate.Name})
}

// UnmarshalCBOR undoes MarshalCBOR.
func (f *Framework) UnmarshalCBOR(data []byte) error {
	var s frameworkSpec
	err := spec.Unmarshal(data, &s)
	*f = Framework{Coding: s.Coding, Surrogate: Surrogate{Name: s.Surrogate}}
	return err
}

// Surrogated decodes the g, in the kernel's space, which minimises
//
//	(1/n) Σ S(g(x_i), c(y_i)) + λ‖g‖²
type Surrogated struct {
	Framework Framework
	Kernel    kernel.Spec
	Lambda    float64
	Solver    Solver
}

func (s Surrogated) String() string {
	return fmt.Sprintf("%v (%v, λ = %.4g%v)", s.Framework, s.Kernel, s.Lambda, s.Solver)
}

func (s Surrogated) Check(l *loss.Loss) error {
	return errors.Join(s.Framework.check(l), s.Kernel.Check(), kernel.Positive("λ", s.Lambda))
}

func (s Surrogated) CheckSize(_ *loss.Loss, size Size) error {
	return checkKernel(s.Kernel, size.Parts)
}

func (s Surrogated) Fit(ctx context.Context, l *loss.Loss, train dataset.Data) (Predictor, error) {
	if train.PartWidth > 0 {
		return nil, errors.New("a surrogate framework takes whole rows: set PartWidth to 0")
	}
	c, err := s.Framework.Bind(ctx, l, train.Y)
	if err != nil {
		return nil, err
	}
	codes, err := c.Codes(train.Y)
	if err != nil {
		return nil, err
	}
	e, err := s.solve(ctx, c.Loss, train.X, codes)
	if err != nil {
		return nil, err
	}
	return s.Framework.predictor(l, c, e)
}

// solve takes the squared surrogate on dense rows in closed form, a hinge in the dual as an
// SVM does, and any other by L-BFGS.
func (s Surrogated) solve(ctx context.Context, objective surrogate.Loss, x rows.Rows, codes [][]float64) (expansion, error) {
	outputs := len(codes[0])
	if objective.Example != nil {
		examples := make([]ssvm.Example, len(codes))
		for i, code := range codes {
			examples[i] = objective.Example(code)
		}
		return SVM{s.Kernel, Margin{1 / (2 * s.Lambda), s.Solver}}.solve(ctx, loss.Layout{Outputs: outputs}, x, order.UpTo(x.Len()+1), examples, 2*s.Lambda)
	}
	if err := checkScores(x.Len(), x.Width(), outputs); err != nil {
		return expansion{}, err
	}
	d := design{kernel: s.Kernel, intercept: !s.Solver.NoIntercept}
	features, err := d.features(ctx, x)
	if err != nil {
		return expansion{}, err
	}
	var w []float64
	var history result.Convergence
	if dense, ok := features.(surrogate.Dense); ok && objective.Quadratic {
		w, err = surrogate.LeastSquares(ctx, linalg.Matrix(dense), codes, s.Lambda)
	} else {
		_, width := features.Size()
		w, history, err = s.Solver.minimize(ctx, objective.Risk(features, codes), outputs*width, s.Lambda)
	}
	if err != nil {
		return expansion{}, weights.ExplainFactorization(err, s.Lambda)
	}
	e, err := d.onFeatures(ctx, features, w, outputs)
	e.History = history
	return e, err
}

type frameworkState struct {
	Coding    Coding
	Surrogate string
	Bound     output.Stored // the labels that LossCoding was bound to; in format 1, the field Labels
	Scorer    expansion
}

func (f Framework) predictor(l *loss.Loss, c *Coder, e expansion) (Predictor, error) {
	p, err := e.pipeline("surrogate", frameworkState{f.Coding, f.Surrogate.Name, output.Stored{Type: l.Labels.Type, Values: c.bound}, e})
	if err != nil {
		return nil, err
	}
	p.addFact("dimension of g", len(e.Bias))
	p.Coder, p.Serial, p.PerLabel = c, l.Serial || f.Own, f.perLabel(l)
	p.Decode = func(ctx context.Context, _ rows.Row, g []float64) (any, error) { return c.Decode(ctx, g) }
	if f.usesDecoder() && l.Approximate != "" {
		p.Notes = append(p.Notes, "the decoder is approximate: "+l.Approximate)
	}
	if !f.builtIn() {
		p.State = nil
	}
	return p, nil
}

func loadSurrogated(ctx context.Context, l *loss.Loss, state spec.Record) (Predictor, error) {
	var s frameworkState
	var err error
	if state.Gob != nil {
		s.Bound.Values, err = l.Labels.Type.UnpackGob(state, "Labels", &s)
	} else {
		err = state.Unpack(&s)
	}
	if err != nil {
		return nil, err
	}
	f := Framework{Coding: s.Coding, Surrogate: Surrogate{Name: s.Surrogate}}
	c, err := f.Bind(ctx, l, s.Bound.Values)
	if err != nil {
		return nil, err
	}
	return f.predictor(l, c, s.Scorer)
}
