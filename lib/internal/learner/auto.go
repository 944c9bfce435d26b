package learner

import (
	"context"
	"errors"
	"fmt"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
	"github.com/structpred/structpred/lib/internal/weights"
)

func init() { register("auto", Auto{}, nil) }

// A Chooser is a Spec that looks at the training data before it is encoded, and
// names another to fit in its place.
type Chooser interface {
	Choose(ctx context.Context, l *loss.Loss, train dataset.Data) (Choice, error)
}

// A Choice is a method, with the form in which it takes the training inputs.
type Choice struct {
	Spec    Spec
	Scaling scale.Kind
	Facts   []result.Fact // what was chosen, and why

	// If the inputs have been encoded already, this is the form that was chosen.
	Encoded
}

// Encoded is a Source with its encoder and its rows, or else rows as they came.
type Encoded struct {
	Source  dataset.Source
	Encoder dataset.Encoder
	X       rows.Rows
}

// Encode fits an encoder to s, and applies it.
func Encode(ctx context.Context, s dataset.Source) (e Encoded, err error) {
	if e.Encoder, err = s.Fit(ctx); err == nil {
		e.X, _, err = e.Encoder.Encode(ctx, s)
	}
	e.Source = s
	return e, err
}

// Auto is the Chooser that serves any loss and any data.
type Auto struct{}

func (Auto) String() string         { return "Auto" }
func (Auto) Check(*loss.Loss) error { return nil }

func (Auto) Fit(context.Context, *loss.Loss, dataset.Data) (Predictor, error) {
	return nil, errors.New("a Chooser is not fitted: its Choice is")
}

// Choose has a case for each kind of input that only one method serves. Rows and
// tables go to a contest.
func (Auto) Choose(ctx context.Context, l *loss.Loss, train dataset.Data) (Choice, error) {
	_, tasks := l.Tasks()
	switch {
	case tasks:
		return because(tunedRidge(train.Len()), "each task has its own rows"), nil
	case train.PartWidth > 0:
		return forParts(l, train), nil
	case train.Len() < 2:
		return Choice{}, fmt.Errorf("got %d training row, and choosing a method takes 2 or more", train.Len())
	}
	return runContest(ctx, l, train)
}

func forParts(l *loss.Loss, train dataset.Data) Choice {
	parts, _ := train.Parts()
	s := tunedRidge(parts.Len())
	if chain := ChainQS(s); chain.Check(l) == nil {
		return because(chain, "the labels are sequences, with a part of the row for each position")
	}
	return because(s, "the rows are made of parts")
}

// because returns the choice of a method that needs no contest.
func because(s Spec, why string) Choice {
	return Choice{Spec: s, Facts: []result.Fact{{Name: "chose", Value: s.String()}, {Name: "because", Value: why}}}
}

// Kernel ridge is exact up to exactRows rows, and then takes Nyström's centres.
// Its settings are searched on searchRows of them.
const (
	exactRows      = 8000
	nystromCenters = 2000
	searchRows     = 1500
)

func tunedRidge(n int) QS {
	w := weights.Auto{SearchRows: searchRows}
	if n > exactRows {
		w.Centers = nystromCenters
	}
	return QS{weights.Weighting{Spec: w}}
}
