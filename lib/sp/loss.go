package sp

import (
	"context"
	"fmt"

	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/minimize"
)

// A Loss is the cost L(z, y) of predicting z when the label is y, together with
// the means to minimise Σ α_i L(z, y_i) over z. Learners start from it, as in
// loss.QS(weights).
//
// A constructor that is given bad arguments still returns a Loss. Its Err
// method, and every use of it, then reports the cause.
type Loss[Z, Y any] struct{ loss *loss.Loss }

// ErrNotConverged is wrapped by the error of a call whose iterative decoder
// stopped early. The call's other result is still set, to the best found.
var ErrNotConverged = minimize.ErrNotConverged

// String returns the name of the loss.
func (l Loss[Z, Y]) String() string { return orZero(l.loss).Name }

// Err reports what was wrong with the arguments that made the loss, if anything.
func (l Loss[Z, Y]) Err() error { return orZero(l.loss).Err() }

// Predictions returns the space of z.
func (l Loss[Z, Y]) Predictions() Space[Z] { return Space[Z]{&orZero(l.loss).Predictions} }

// Labels returns the space of y.
func (l Loss[Z, Y]) Labels() Space[Y] { return Space[Y]{&orZero(l.loss).Labels} }

// Exact reports whether the decoder is sure to find the minimum. When it is
// not, the summaries of the loss and of its models say why.
func (l Loss[Z, Y]) Exact() bool { return orZero(l.loss).Exact() }

// Named returns the loss with the name that pictures and tables should show.
func (l Loss[Z, Y]) Named(name string) Loss[Z, Y] { return Loss[Z, Y]{orZero(l.loss).Named(name)} }

// WithLabelNames returns the loss with names for its labels, classes or items,
// which its matrix shows. A model takes them from its training data.
func (l Loss[Z, Y]) WithLabelNames(names ...string) Loss[Z, Y] {
	return Loss[Z, Y]{orZero(l.loss).WithLabelNames(names)}
}

// WithImageWidth returns the loss with its outputs drawn as images of the given
// number of columns, stored row by row.
func (l Loss[Z, Y]) WithImageWidth(columns int) Loss[Z, Y] {
	return Loss[Z, Y]{orZero(l.loss).WithImageWidth(columns)}
}

// Of returns L(z, y). It panics with an error that names the cause if z or y
// is not in its space.
func (l Loss[Z, Y]) Of(z Z, y Y) float64 { return mustValue(orZero(l.loss), plain(z), plain(y)) }

func mustValue(l *loss.Loss, z, y any) float64 {
	if err := l.Err(); err != nil {
		panic(err)
	}
	v, err := l.Value(z, y)
	if err != nil {
		panic(fmt.Errorf("%s: %w", l.Name, err))
	}
	return v
}

// Mean returns the mean of L(predicted[i], labels[i]).
func (l Loss[Z, Y]) Mean(predicted []Z, labels []Y) (float64, error) {
	return orZero(l.loss).Mean(plainList(predicted), plainList(labels))
}

// Decode returns the z that minimises Σ alpha[i]·L(z, labels[i]). The weights
// may have either sign.
func (l Loss[Z, Y]) Decode(alpha Weights, labels []Y) (Z, error) {
	return l.DecodeContext(context.Background(), alpha, labels)
}

// DecodeContext is Decode, and stops when ctx does.
func (l Loss[Z, Y]) DecodeContext(ctx context.Context, alpha Weights, labels []Y) (Z, error) {
	z, err := orZero(l.loss).Decode(live(ctx), alpha, plainList(labels))
	return typed[Z](z), err
}

// Summary describes the loss: its formula, its spaces and its decoder.
func (l Loss[Z, Y]) Summary() Summary { return summaryOf(orZero(l.loss).Summary()) }

// Check tests the loss against its own values, and returns what was tested, or
// an error that gives a counter-example. It tests that
//
//   - L = F Uᵀ + c, and that A is right;
//   - no prediction beats the decoder's, on seeded weights of both signs.
//
// It enumerates up to 65,536 predictions, and samples a larger space. For an
// approximate decoder it reports the misses instead of failing. The labels to
// test with are drawn at random unless you give some.
func (l Loss[Z, Y]) Check(ctx context.Context, labels ...Y) (Summary, error) {
	s, err := orZero(l.loss).Check(live(ctx), plainList(labels))
	return summaryOf(s), err
}
