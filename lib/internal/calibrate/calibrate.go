// Package calibrate turns any model's scores into probabilities, by a map that
// is fitted to held-out rows, and checks probabilities against what happened.
package calibrate

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Map gives class or label j, whose score is s, the logit
//
//	Scales[j]·h(s) + Biases[j]
//
// where h is an increasing broken line that all share. Logits become probabilities
// by a softmax over classes, and by a sigmoid for each label. A straight h is
// temperature or Platt scaling, which suits margins and logits; its bends serve
// scores that already estimate probabilities, as a ridge regression's do.
//
// Only the differences between the scores of classes count. Two classes are one
// label, scored by the second less the first.
//
// A Map is plain data, which saved models hold.
type Map struct {
	Classes        int       // 0 for labels
	Knots, Heights []float64 // of h, which goes straight on beyond the first and the last
	Scales, Biases []float64
}

// Width returns the number of scores in a row, and of probabilities.
func (m Map) Width() int { return max(m.Classes, len(m.Biases)) }

// Check refuses a map that no fit could have made.
func (m Map) Check() error {
	ok := len(m.Knots) >= 2 && len(m.Heights) == len(m.Knots) && len(m.Biases) > 0 && len(m.Scales) == len(m.Biases) &&
		(m.Classes == 0 || m.Classes == 2 && len(m.Biases) == 1 || m.Classes != 2 && m.Classes == len(m.Biases))
	for k := 1; k < len(m.Knots); k++ {
		ok = ok && m.Knots[k] > m.Knots[k-1]
	}
	if !ok || !finite(slices.Concat(m.Knots, m.Heights, m.Scales, m.Biases)) {
		return errors.New("the map from scores to probabilities is damaged")
	}
	return nil
}

func finite(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v - v) })
}

func (m Map) softmax() bool { return m.Classes != 0 && m.Classes != 2 }

// inputs returns what h is applied to.
func (m Map) inputs(scores []float64) []float64 {
	if m.Classes == 2 {
		return []float64{scores[1] - scores[0]}
	}
	s := slices.Clone(scores)
	if m.softmax() {
		floats.AddConst(-floats.Sum(s)/float64(len(s)), s)
	}
	return s
}

// locate returns the piece of h that serves s, and how far along it s lies.
func (m Map) locate(s float64) (piece int, along float64) {
	piece, _ = slices.BinarySearch(m.Knots[1:len(m.Knots)-1], s)
	return piece, (s - m.Knots[piece]) / (m.Knots[piece+1] - m.Knots[piece])
}

func (m Map) height(piece int, along float64) float64 {
	return m.Heights[piece] + along*(m.Heights[piece+1]-m.Heights[piece])
}

// Logits returns the log of each class's probability, or of each label's odds.
func (m Map) Logits(scores []float64) []float64 {
	z := m.inputs(scores)
	for j, s := range z {
		z[j] = m.Scales[j]*m.height(m.locate(s)) + m.Biases[j]
	}
	if m.Classes == 2 {
		z = []float64{0, z[0]}
	}
	if m.Classes > 0 {
		floats.AddConst(-floats.LogSumExp(z), z)
	}
	return z
}

// Probabilities returns the probability of each class or label.
func (m Map) Probabilities(scores []float64) []float64 {
	p := m.Logits(scores)
	for j, z := range p {
		if m.Classes > 0 {
			p[j] = math.Exp(z)
		} else {
			p[j] = 1 / (1 + math.Exp(-z))
		}
	}
	return p
}
