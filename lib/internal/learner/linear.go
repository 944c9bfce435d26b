package learner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/linear"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/target"
	"github.com/structpred/structpred/lib/internal/weights"
)

func init() { register("linear", Linear{}, loadLinear) }

// Linear regresses a coding of the labels on the features, and decodes its
// estimates. What it learns holds no training row.
type Linear struct {
	Coding  target.Kind
	Link    linear.Link
	Penalty float64 // nλ
	Damp    bool    // see linear.Damp
}

func (s Linear) String() string {
	return fmt.Sprintf("linear (%v, nλ = %.3g)", s.Link, s.Penalty)
}

func (s Linear) Check(*loss.Loss) error { return kernel.Positive("nλ", s.Penalty) }

// maxCoefficients bounds a linear model, at the cost of the columns that vary least.
const maxCoefficients = 1 << 27

func codings(ctx context.Context, l *loss.Loss, ys []any, features int) ([]target.Targets, error) {
	d, err := l.Bind(ctx, ys, nil)
	if err != nil {
		return nil, err
	}
	return target.Fit(ctx, l, d, ys, maxCoefficients/max(features, 1<<14))
}

// prepare returns the rows as the solver takes them, sparse if they are mostly
// zeros, and the factors of any columns that it damped.
func (s Linear) prepare(x rows.Rows) (rows.Rows, []float64) {
	if !rows.IsSparse(x) && rows.Density(x) < 0.3 {
		x = rows.Compact(x)
	}
	if s.Damp {
		return linear.Damp(x)
	}
	return x, nil
}

func (s Linear) Fit(ctx context.Context, l *loss.Loss, train dataset.Data) (Predictor, error) {
	all, err := codings(ctx, l, train.Y, train.Width())
	if err != nil {
		return nil, err
	}
	t := all[len(all)-1] // on other rows than it was chosen for, the coding may not be on offer
	if k := slices.IndexFunc(all, func(t target.Targets) bool { return t.Kind == s.Coding }); k >= 0 {
		t = all[k]
	}
	ctx, bar := progress.Start(ctx, "fitting", 0)
	defer bar.Finish()
	x, factors := s.prepare(train.X)
	m, err := linear.Fit(ctx, x, t.U, linear.Settings{Link: s.Link, Penalty: s.Penalty})
	if err != nil {
		return nil, err
	}
	m.Undamp(factors)
	return (&LinearFit{m, t.Coding, t.Dropped}).pipeline(l), nil
}

// A LinearFit is the Scorer of Linear. Its scores are the estimate of the whole code.
type LinearFit struct {
	Model   linear.Model
	Coding  *target.Coding
	dropped int
}

type linearState struct {
	Model   linear.Model
	Coding  target.State
	Dropped int
}

func (f *LinearFit) pipeline(l *loss.Loss) *Pipeline {
	p := &Pipeline{Scorer: f, Serial: l.Serial, Decode: f.decode, State: f.save}
	f.scoreLabels(p, l)
	p.addFact("method", fmt.Sprintf("linear, %v, with an intercept", f.Model.Link))
	p.addFact("estimates", f.Coding)
	p.addFact("nλ", fmt.Sprintf("%.3g", f.Model.Penalty))
	if !f.Model.Converged {
		p.Notes = append(p.Notes, "the solver stopped before it converged")
	}
	if f.dropped > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("to bound the model's size, the %d outputs that vary least are taken as constant", f.dropped))
	}
	if l.Approximate != "" {
		p.Notes = append(p.Notes, "the decoder is approximate: "+l.Approximate)
	}
	return p
}

func (f *LinearFit) Plan(context.Context, int) (weights.Regression, int, error) {
	return f.codes, weights.BatchSize(len(f.Coding.Means)), nil
}

func (f *LinearFit) checkWidth(x rows.Rows) error {
	if x.Width()*f.Model.Outputs() != len(f.Model.Weights) {
		return fmt.Errorf("%w: the coefficients do not suit %d features", spec.ErrDamaged, x.Width())
	}
	return nil
}

func (f *LinearFit) codes(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
	if err := f.checkWidth(x); err != nil {
		return linalg.Matrix{}, err
	}
	estimates, err := f.Model.EstimateAll(ctx, x)
	codes := linalg.New(x.Len(), len(f.Coding.Means))
	for i := range codes.Rows {
		copy(codes.Row(i), f.Coding.Code(estimates.Row(i)))
	}
	return codes, err
}

func (f *LinearFit) decode(ctx context.Context, _ rows.Row, code []float64) (any, error) {
	return f.Coding.Decode(ctx, code)
}

func (f *LinearFit) save() (spec.Record, error) {
	return spec.Pack("linear", linearState{f.Model, f.Coding.State, f.dropped})
}

func loadLinear(ctx context.Context, l *loss.Loss, record spec.Record) (Predictor, error) {
	var s linearState
	if err := record.Unpack(&s); err != nil {
		return nil, err
	}
	if err := s.Model.Check(len(s.Model.Weights) / max(len(s.Coding.Columns), 1)); err != nil || len(s.Coding.Columns) != s.Model.Outputs() {
		return nil, errors.Join(spec.ErrDamaged, err)
	}
	coding, err := target.New(ctx, l, s.Coding)
	if err != nil {
		return nil, err
	}
	return (&LinearFit{s.Model, coding, s.Dropped}).pipeline(l), nil
}
