package lib

import (
	"context"
	"reflect"
	"slices"

	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/model"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/weights"
)

// A host moves a session's values to another worker by copying their memory, which
// it cannot do with a closure that compiled code has made. So a struct that holds
// such closures travels as the parts that it can be made from again.

type (
	encoded     []byte // of a struct that marshals itself
	givenValues []any  // of a space

	fittedParts struct {
		rest    model.Fitted
		weigher spec.Record
	}
	modelParts struct {
		rest      model.Model
		predictor spec.Record // unless the model is QS
	}
)

type marshaler interface {
	MarshalCBOR() ([]byte, error)
	UnmarshalCBOR([]byte) error
}

// Dismantle returns the parts of the library's struct that p points to, or nil if
// that should be copied as it is. Those that are late may call users' functions
// when they are put together, and so come after all others.
//
// Dismantle and [Assemble] are for programs that host cells.
func Dismantle(p any) (parts any, late bool) {
	switch p := p.(type) {
	case *loss.Loss:
		if parts := p.Parts(); parts != nil {
			return parts, false
		}
	case *model.Fitted:
		if p.Weigher != nil {
			rest := *p
			rest.Weigher = nil
			if state, err := p.Weigher.Save(); err == nil {
				return fittedParts{rest, state}, true
			}
		}
	case *model.Model:
		if _, plain := p.Predictor.(*learner.Annotator); plain || p.Predictor == nil { // it may hold a user's function
			break
		}
		rest := *p
		if rest.Predictor = nil; p.Weigher != nil {
			return modelParts{rest: rest}, true
		}
		if state, err := p.Predictor.Save(); err == nil {
			return modelParts{rest, state}, true
		}
	case *weights.Weighting: // plain data already
	case marshaler:
		if space, ok := p.(*output.Space); ok && space.Shape.Kind == "value" && space.Each != nil {
			return givenValues(slices.Collect(space.Each)), false
		}
		if reflect.ValueOf(p).Elem().IsZero() {
			break
		}
		if data, err := p.MarshalCBOR(); err == nil {
			return encoded(data), false
		}
	}
	return nil, false
}

// Assemble undoes [Dismantle], into the zero struct that p points to.
func Assemble(ctx context.Context, p, parts any) (err error) {
	switch parts := parts.(type) {
	case *loss.Parts:
		*p.(*loss.Loss) = *parts.Loss()
	case givenValues:
		*p.(*output.Space) = output.Values(parts)
	case encoded:
		err = p.(marshaler).UnmarshalCBOR(parts)
	case fittedParts:
		f := p.(*model.Fitted)
		*f = parts.rest
		x, _ := rows.Parts(f.Scaling.Apply(f.Train.X), f.Train.PartWidth)
		f.Weigher, err = weights.Load(ctx, parts.weigher, x)
	case modelParts:
		m := p.(*model.Model)
		if *m = parts.rest; m.Weigher == nil {
			m.Predictor, err = learner.Load(ctx, m.Loss, parts.predictor)
			break
		}
		var reused *model.Model
		if reused, err = m.Reuse(ctx, m.Loss); err == nil {
			m.Predictor = reused.Predictor
		}
	}
	return err
}
