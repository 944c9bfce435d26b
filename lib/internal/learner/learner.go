package learner

import (
	"context"
	"fmt"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/weights"
)

// A Spec holds a learner's settings, in exported fields of plain data.
type Spec interface {
	fmt.Stringer

	// Check returns what is wrong with the settings, or with their use for this
	// loss. The loss may have a fault of its own.
	Check(l *loss.Loss) error

	// Fit is given a checked loss, and data whose rows and labels have been checked.
	Fit(ctx context.Context, l *loss.Loss, train dataset.Data) (Predictor, error)
}

// A Sized Spec can tell from the size of its data that a fit would not have the memory.
type Sized interface {
	CheckSize(l *loss.Loss, size Size) error
}

// A Size counts training rows, their parts (the rows, if they have none) and a part's features.
type Size struct{ Rows, Parts, Width int }

// An Expander is a Spec that is fitted to other rows than it is given.
type Expander interface {
	Expand(l *loss.Loss, train dataset.Data) (dataset.Data, error)
}

// A Direct Spec may read a Source itself. Its Fit is then given that Source, with
// no encoder, and must return a SourcePredictor.
type Direct interface {
	Reads(s dataset.Source) bool
}

// A SourcePredictor is a Predictor that is never given rows.
type SourcePredictor interface {
	PredictSource(ctx context.Context, s dataset.Source) (Predictions, error)
}

// A Predictor is what a learner learnt. It is safe for concurrent use unless
// it calls users' code.
type Predictor interface {
	// Predict is given checked rows. With an error that wraps
	// minimize.ErrNotConverged, the predictions are still set.
	Predict(ctx context.Context, x rows.Rows) (Predictions, error)

	Describe() Description

	// Save returns the state that the loader of its kind is given. The error
	// wraps spec.ErrNone for a predictor that cannot be saved.
	Save() (spec.Record, error)
}

// A Description is what users may ask of a fit.
type Description struct {
	Facts []result.Fact
	Notes []string // what to say beside any figure from it

	Weigher weights.Weigher // if a weighting is behind it
	QS      bool            // it decodes the Weigher's α, and so any loss can

	Shared  []float64          // the weights that belong to no single part
	History result.Convergence // of an iterative solver

	// LabelScores, if not nil, scores each class or label, higher if it is likelier.
	// Probabilities are made from it. A QS fit needs none.
	LabelScores func(ctx context.Context, x rows.Rows) ([][]float64, error)
}

// A loader rebuilds a predictor for the loss that it was fitted for.
type loader func(ctx context.Context, l *loss.Loss, state spec.Record) (Predictor, error)

var (
	specs   = spec.Registry{Of: "learner"}
	loaders = map[string]loader{}
)

// register gives a learner its name in saved files.
func register(kind string, example Spec, load loader) {
	specs.Add(kind, example)
	loaders[kind] = load
}

// Kinds lists the registered learners.
func Kinds() []string { return specs.Kinds() }

// Record returns a learner's spec. The error wraps spec.ErrNone if it has none.
func Record(s Spec) (spec.Record, error) { return specs.Pack(s) }

// Build undoes Record.
func Build(record spec.Record) (Spec, error) {
	built, err := specs.Build(record)
	s, _ := built.(Spec)
	return s, err
}

// Load undoes Predictor.Save, for any method but QS.
func Load(ctx context.Context, l *loss.Loss, state spec.Record) (Predictor, error) {
	if load := loaders[state.Kind]; load != nil {
		return load(ctx, l, state)
	}
	return nil, state.Unknown("learner")
}

// serves refuses a loss for a method that predicts any label of one type.
func serves(method string, t output.Type, l *loss.Loss) error {
	switch {
	case l.Err() != nil:
		return nil
	case l.Predictions.Type != t || l.Labels.Type != t:
		return fmt.Errorf("%s predicts an %s from labels of that type, but %s predicts %s from %s", method, t, l.Name, l.Predictions.Name, l.Labels.Name)
	case l.Predictions.Name != l.Labels.Name:
		return fmt.Errorf("%s may predict any of the %s, but %s allows only %s", method, l.Labels.Name, l.Name, l.Predictions.Name)
	}
	return nil
}
