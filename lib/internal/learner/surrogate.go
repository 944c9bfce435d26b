package learner

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/surrogate"
)

// A Coding is a way to encode labels as vectors. Its numbers are part of the
// model file format.
type Coding int

// The codings, which package sp documents; 0 is a user's own.
const (
	SignCoding Coding = iota + 1
	OneHotCoding
	SimplexCoding
	LossCoding
)

// String returns the name of the coding.
func (c Coding) String() string {
	if c < SignCoding || c > LossCoding {
		return fmt.Sprintf("Coding(%d)", int(c))
	}
	return []string{"sign", "one-hot", "simplex", "the loss's own"}[c-SignCoding] + " coding"
}

// A Surrogate is a convex loss S(g, c) between a vector g and a label's code c.
type Surrogate struct {
	Name string         // of a built-in one, it is part of the model file format
	Own  surrogate.Loss // of a user's own
	Err  error
}

func (s Surrogate) builtIn() bool { return s.Own.Value == nil }

// On returns the surrogate for a coding of k labels.
func (s Surrogate) On(coding Coding, k int) (surrogate.Loss, error) {
	switch {
	case s.Err != nil || !s.builtIn():
		return s.Own, s.Err
	case s.Name == "squared":
		return surrogate.Squared(), nil
	case s.Name == "logistic" && coding == OneHotCoding:
		return surrogate.Softmax(), nil
	case s.Name == "logistic" && coding == SimplexCoding:
		return surrogate.NewSimplex(k).Softmax(), nil
	case s.Name == "logistic":
		return surrogate.Logistic(), nil
	case s.Name == "hinge" && coding == OneHotCoding:
		return surrogate.CrammerSinger(k), nil
	case s.Name == "hinge" && coding == SimplexCoding:
		return surrogate.NewSimplex(k).Hinge(), nil
	case s.Name == "hinge":
		return surrogate.Hinge(), nil
	}
	return surrogate.Loss{}, errors.New("the surrogate is empty: make one with a function such as SquaredSurrogate")
}

// checkSigns checks a code for a surrogate that is applied coordinate by coordinate.
func (s Surrogate) checkSigns(code []float64) error {
	if j := slices.IndexFunc(code, func(c float64) bool { return math.Abs(c) != 1 }); j >= 0 && s.builtIn() && s.Name != "squared" {
		return fmt.Errorf("the %s surrogate needs codes of ±1, but element %d is %v", s.Name, j, code[j])
	}
	return nil
}
