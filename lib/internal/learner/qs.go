package learner

import (
	"context"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/weights"
)

// A QS model's file holds its weigher and its training data, so it has no loader.
func init() { register("qs", QS{}, nil) }

// QS is the quadratic surrogate estimator, f(x) = argmin_z Σ α_i(x) L(z, y_i).
type QS struct{ Weights weights.Weighting }

func (q QS) String() string         { return "QS, " + q.Weights.String() }
func (q QS) Check(*loss.Loss) error { return q.Weights.Check() }

func (q QS) CheckSize(l *loss.Loss, size Size) error {
	if _, ok := l.Tasks(); ok { // each has only some of the rows
		return nil
	}
	return q.Weights.CheckSize(size.Parts, size.Width)
}

func (q QS) Fit(ctx context.Context, l *loss.Loss, train dataset.Data) (Predictor, error) {
	d, err := l.Bind(ctx, train.Y, train.PartCounts())
	if err != nil {
		return nil, err
	}
	var w weights.Weigher
	if split, ok := l.Tasks(); ok {
		w, err = q.fitTasks(ctx, split, train)
	} else {
		w, err = q.Weights.Fit(ctx, problemOf(l, train, d))
	}
	if err != nil {
		return nil, err
	}
	if lacksIntercept(l, w.Describe()) {
		progress.Warn(ctx, noIntercept)
	}
	return Decoding(l, d, w, train.PartWidth), nil
}

const noIntercept = "the linear kernel has no intercept, so its weights need not sum to 1 and continuous predictions " +
	"can be far off: follow the weighting with .WithIntercept()"

// lacksIntercept reports whether the decoder would divide by a Σ α_i that may be near 0.
func lacksIntercept(l *loss.Loss, d weights.Description) bool {
	return l.Predictions.Minimize != nil && d.Linear
}

// Decoding returns the QS predictor that decodes w's weights with d, a decoder of l.
func Decoding(l *loss.Loss, d loss.Decoder, w weights.Weigher, partWidth int) *Pipeline {
	p := &Pipeline{
		Description: Description{Facts: w.Describe().Facts, Weigher: w, QS: true},
		Scorer:      &weights.Sums{Weigher: w, U: d.U}, PartWidth: partWidth, Serial: l.Serial, State: w.Save,
		Ties:   func(z any, theta []float64) Ties { return tiesOf(l, d.Sorts, z, theta) },
		Decode: func(ctx context.Context, _ rows.Row, theta []float64) (any, error) { return d.Decode(ctx, theta) },
	}
	if lacksIntercept(l, w.Describe()) {
		p.Notes = append(p.Notes, noIntercept)
	}
	if d.Note != "" {
		p.Notes = append(p.Notes, d.Note)
	}
	if partWidth == 0 {
		p.Notes = append(p.Notes, approximation(l)...)
	}
	return p
}

func approximation(l *loss.Loss) []string {
	if l.Approximate == "" {
		return nil
	}
	return []string{"the decoder is approximate: " + l.Approximate}
}
