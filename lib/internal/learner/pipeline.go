package learner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/chain"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/weights"
)

// A Scorer gives each part of an input a row of numbers.
type Scorer interface {
	// Plan returns the way to score so many parts, and how many to give it at a time.
	Plan(ctx context.Context, parts int) (weights.Regression, int, error)
}

// A Pipeline is the predictor that decodes each input from its parts' scores.
type Pipeline struct {
	Description
	Scorer    Scorer // nil if only the shared weights count
	PartWidth int
	Serial    bool // Decode calls users' code

	// Decode is given the scores of each of the row's parts in turn.
	Decode func(ctx context.Context, x rows.Row, scores []float64) (any, error)

	// PerLabel, if not nil, turns a row's scores into its LabelScores. It must not return them uncopied.
	PerLabel func(scores []float64) []float64

	// Ties, if not nil, returns the items of a prediction that its scores leave unordered.
	Ties func(z any, scores []float64) Ties

	// Resting, if not nil, holds a part's scores where the kernel is 0 at every training row.
	Resting []float64

	State func() (spec.Record, error) // nil if it cannot be saved

	Field *chain.Field // of a chain with probabilities
	Coder *Coder       // of a surrogate framework
}

// Describe adds the solver's verdict to the Description.
func (p *Pipeline) Describe() Description {
	d := p.Description
	d.Facts, d.Notes = slices.Clone(d.Facts), slices.Clone(d.Notes)
	if p.PerLabel != nil {
		d.LabelScores = p.labelScores
	}
	if len(d.History.Passes) > 0 {
		d.Facts = append(d.Facts, result.Fact{Name: "solver", Value: d.History.String()})
		if !d.History.Converged {
			d.Notes = slices.Insert(d.Notes, 0, d.History.Warning())
		}
	}
	return d
}

func (p *Pipeline) addFact(name string, value any) {
	p.Facts = append(p.Facts, result.Fact{Name: name, Value: fmt.Sprint(value)})
}

func (p *Pipeline) Save() (spec.Record, error) {
	if p.State == nil {
		return spec.Record{}, spec.ErrNone
	}
	return p.State()
}

func (p *Pipeline) Predict(ctx context.Context, x rows.Rows) (Predictions, error) {
	zs, errs, far := make([]any, x.Len()), make([]error, x.Len()), make([]bool, x.Len())
	var ties []Ties
	if p.Ties != nil {
		ties = make([]Ties, x.Len())
	}
	rests := p.restingTest()
	err := p.Each(ctx, x, p.Serial, func(i int, scores []float64) error {
		if zs[i], errs[i] = p.Decode(ctx, x.At(i), scores); minimize.Failed(errs[i]) {
			return errs[i]
		}
		far[i] = rests(scores)
		if p.Ties != nil {
			ties[i] = p.Ties(zs[i], scores)
		}
		return nil
	})
	if err != nil {
		return Predictions{}, err
	}
	return Predictions{Outputs: zs, Notes: p.farNotes(ctx, x, far), ties: ties}, countUnconverged(errs)
}

// Each calls visit with the scores of each input's parts, one part after another.
func (p *Pipeline) Each(ctx context.Context, x rows.Rows, serial bool, visit func(i int, scores []float64) error) error {
	ctx, bar := progress.Start(ctx, "predicting", x.Len())
	defer bar.Finish()
	parts, starts := rows.Parts(x, p.PartWidth)
	score, batch, err := cmp.Or[Scorer](p.Scorer, noScores{}).Plan(ctx, parts.Len())
	if err != nil {
		return err
	}
	for from, to := 0, 0; from < x.Len(); from = to {
		for to++; to < x.Len() && starts[to+1]-starts[from] <= batch; {
			to++
		}
		scores, err := score(ctx, rows.Range(parts, starts[from], starts[to]))
		if err != nil {
			return err
		}
		err = linalg.Each(ctx, to-from, serial, func(k int) error {
			i := from + k
			own, err := joinRows(scores, starts[i]-starts[from], starts[i+1]-starts[from], p.QS)
			if err == nil {
				err = visit(i, own)
			}
			if err != nil {
				return fmt.Errorf("row %d: %w", i, err)
			}
			bar.Add(1)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// joinRows lays some rows of scores end to end, and checks them.
func joinRows(scores linalg.Matrix, from, to int, weighted bool) ([]float64, error) {
	joined := scores.Row(from)
	for i := from + 1; i < to; i++ {
		joined = append(joined, scores.Row(i)...)
	}
	switch {
	case linalg.AllFinite(joined):
		return joined, nil
	case weighted:
		return nil, errors.New("the weights are not finite: the features may be too large for the kernel")
	}
	return nil, errors.New("the scores are not finite: the features may be too large")
}

type noScores struct{}

func (noScores) Plan(context.Context, int) (weights.Regression, int, error) {
	return func(_ context.Context, x rows.Rows) (linalg.Matrix, error) { return linalg.New(x.Len(), 0), nil }, weights.BatchSize(0), nil
}

// Marginals returns the probability of each class at each position of a chain.
func (p *Pipeline) Marginals(scores []float64) []float64 {
	marginals := make([]float64, len(scores))
	p.Field.Expect(marginals, make([]float64, len(p.Shared)), scores)
	return marginals
}
