package sp

import (
	"context"
	"fmt"

	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/result"
)

// A Conformal says how far a model's predictions may be from the truth.
type Conformal[Z, Y any] struct{ conformal *model.Conformal }

// Conformal measures the model's mistakes on held, which it must not have been
// trained, tuned or Calibrated on. If new rows are drawn as those were, then on
// average over both, at least the share coverage of them have their label in their
// set, and at least that share have it within the radius. That holds however poor
// the model is, but not for each kind of row by itself.
func (m Model[Z, Y]) Conformal(ctx context.Context, held Data[Y], coverage float64) (Conformal[Z, Y], error) {
	c, err := orZero(m.model).Conformal(live(ctx), plainData(&held), coverage)
	return Conformal[Z, Y]{c}, err
}

// Radius returns the loss that a prediction stays within: L(prediction, label) ≤ Radius.
// Every loss has one.
func (c Conformal[Z, Y]) Radius() float64 { return orZero(c.conformal).Radius }

// Sets lists the labels that each row of data may have; its own are not used, and
// may be missing. For classes and sets of labels they are the prediction and then
// the likeliest others, so an easy row has few. For other finite outputs they are
// those within the radius, nearest first. Too many to list is an error.
func (c Conformal[Z, Y]) Sets(ctx context.Context, data Data[Y]) ([][]Y, error) {
	sets, err := orZero(c.conformal).Sets(live(ctx), unlabelled(&data))
	if err != nil {
		return nil, err
	}
	return each(sets, typedList[Y]), nil
}

// Coverage checks the radius and the sets on labelled rows. It is shown as a picture of both.
func (c Conformal[Z, Y]) Coverage(ctx context.Context, test Data[Y]) (Coverage, error) {
	return coverageOf(orZero(c.conformal).Coverage(live(ctx), plainData(&test)))
}

// Curve returns the radius that each coverage would need.
func (c Conformal[Z, Y]) Curve() Curve {
	curve, _ := curveOf(orZero(c.conformal).Curve(), nil)
	return curve
}

// Summary gives the radius, and says how the sets are made.
func (c Conformal[Z, Y]) Summary() Summary { return summaryOf(orZero(c.conformal).Summary()) }

// String returns the summary as text.
func (c Conformal[Z, Y]) String() string { return c.Summary().String() }

// A Coverage checks a Conformal on labelled rows.
type Coverage struct {
	Loss          string
	Level, Radius float64 // Level is the coverage that was asked for

	Losses           []float64 // of each row
	Within           float64   // the share of them that are at most Radius
	Predicted, Truth []float64 // nil unless the outputs are reals

	// These are unset if the sets cannot be listed.
	Sizes    []int        // of each row's set
	Covered  float64      // the share of the sets that hold the truth
	Examples []SetExample // the first rows

	Notes []string
}

// A SetExample is one row's prediction set, in words.
type SetExample struct {
	Truth   string
	Members []string // the first few
	Covered bool
}

//go:noinline
func coverageOf(c result.Coverage, err error) (Coverage, error) {
	if err != nil {
		return Coverage{}, err
	}
	return Coverage{
		Loss: c.Loss, Level: c.Level, Radius: c.Radius, Losses: c.Losses, Within: c.Within, Predicted: c.Predicted, Truth: c.Truth,
		Sizes: c.Sizes, Covered: c.Covered, Examples: each(c.Examples, func(e result.SetExample) SetExample { return SetExample(e) }), Notes: c.Notes,
	}, nil
}

// Summary sets the coverage that was reached beside the one that was asked for.
func (c Coverage) Summary() Summary {
	s := result.Summary{Title: fmt.Sprintf("Coverage of %d rows, where %.6g%% was asked for", len(c.Losses), 100*c.Level), Notes: c.Notes}
	if total := 0; c.Sizes != nil {
		for _, size := range c.Sizes {
			total += size
		}
		s.Add("sets", "%.1f%% hold the truth, and their mean size is %.2f", 100*c.Covered, float64(total)/float64(len(c.Sizes)))
	}
	s.Add("radius", "%.1f%% are within %.4g (loss: %s)", 100*c.Within, c.Radius, c.Loss)
	return summaryOf(s)
}

// String returns the summary as text.
func (c Coverage) String() string { return c.Summary().String() }
