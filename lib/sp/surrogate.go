package sp

import (
	"errors"

	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/surrogate"
	"github.com/structpred/structpred/lib/internal/theory"
)

// A Coding is a way to encode labels as vectors, and to decode a vector g.
type Coding int

// The codings. Their numbers are part of the model file format.
const (
	// SignCoding encodes two classes as −1 and 1, or a set by that for each
	// label. It decodes by sign, whatever the loss.
	SignCoding Coding = iota + 1

	// OneHotCoding encodes the k-th label of a finite space as the k-th unit
	// vector. It decodes g to the prediction of least loss under the
	// probabilities that g estimates; a hinge or a surrogate of your own estimates
	// none, and takes the label of the largest g_k as certain.
	OneHotCoding

	// SimplexCoding encodes k labels as the corners of a regular simplex in k−1
	// dimensions, and decodes as OneHotCoding does.
	SimplexCoding

	// LossCoding encodes y as its row U_y in the loss's decomposition, and gives
	// the estimate of E[U_y | x] to the loss's own decoder. With the squared
	// surrogate it is QS. With the logistic one, each coordinate of U is scaled to
	// lie between −1 and 1.
	LossCoding
)

// String returns the name of the coding.
func (c Coding) String() string { return learner.Coding(c).String() }

// A Surrogate is a convex loss S(g, c) between a vector g and a label's code c.
type Surrogate struct{ surrogate learner.Surrogate }

// SquaredSurrogate is ‖g − c‖².
func SquaredSurrogate() Surrogate { return Surrogate{learner.Surrogate{Name: "squared"}} }

// LogisticSurrogate is Σ_j log(1 + exp(−g_j c_j)) on codes of ±1. On one-hot and
// simplex codes it is multinomial: log Σ_z exp⟨g, c_z⟩ − ⟨g, c⟩.
func LogisticSurrogate() Surrogate { return Surrogate{learner.Surrogate{Name: "logistic"}} }

// HingeSurrogate is Σ_j max(0, 1 − g_j c_j) on codes of ±1. On one-hot codes it is
// Crammer and Singer's max_z 1(z ≠ y) + g_z − g_y, which is not consistent. On
// simplex codes it is Σ_{z ≠ y} max(0, 1/(k−1) + ⟨g, c_z⟩), which is.
func HingeSurrogate() Surrogate { return Surrogate{learner.Surrogate{Name: "hinge"}} }

// SurrogateFunc is a surrogate of your own, which must be convex in g and not
// negative. It is differentiated numerically, and fitted by L-BFGS, which may stop
// short on a kink and then says so. A model that uses it cannot be saved.
func SurrogateFunc(name string, s func(g, code []float64) float64) Surrogate {
	if s == nil {
		return Surrogate{learner.Surrogate{Name: name, Err: errors.New("the surrogate's function is nil")}}
	}
	return Surrogate{learner.Surrogate{Name: name, Own: surrogate.Numeric(s)}}
}

// MarginSurrogate is the SurrogateFunc Σ_j phi(g_j c_j), for codes of ±1.
func MarginSurrogate(name string, phi func(margin float64) float64) Surrogate {
	if phi == nil {
		return SurrogateFunc(name, nil)
	}
	return SurrogateFunc(name, func(g, code []float64) (sum float64) {
		for j, c := range code {
			sum += phi(g[j] * c)
		}
		return sum
	})
}

// String returns the name of the surrogate.
func (s Surrogate) String() string { return s.surrogate.Name }

// SurrogateCurve returns binary surrogates against the margin y·g, over the 0-1 loss.
func SurrogateCurve(surrogates ...Surrogate) (Curve, error) {
	return curveOf(theory.SurrogateCurve(each(surrogates, Surrogate.plain)))
}

// MinimizerCurve returns the g that minimises each binary surrogate's expected
// value, against the probability that y is 1.
func MinimizerCurve(surrogates ...Surrogate) (Curve, error) {
	return curveOf(theory.MinimizerCurve(each(surrogates, Surrogate.plain)))
}

func (s Surrogate) plain() learner.Surrogate { return s.surrogate }
