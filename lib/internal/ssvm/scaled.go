package ssvm

import "gonum.org/v1/gonum/floats"

// Scaled returns the example whose loss is multiplied by a factor of 0 or more.
func Scaled(e Example, factor float64) Example {
	if s, ok := e.(Separable); ok {
		return scaledHinges{scaled{e, factor}, s}
	}
	return scaled{e, factor}
}

type scaled struct {
	Example
	factor float64
}

func (e scaled) Violate(dst, scores []float64, h Objective) (loss float64, err error) {
	if h != nil {
		loss, err = e.Example.Violate(dst, scores, func(loss, score float64) float64 { return h(e.factor*loss, score) })
	} else {
		// factor·loss + score has its maximum where loss + score/factor does. The
		// floor makes the loss count for nothing without a division by 0.
		scores = floats.ScaleTo(make([]float64, len(scores)), 1/max(e.factor, 1e-100), scores)
		loss, err = e.Example.Violate(dst, scores, nil)
	}
	return e.factor * loss, err
}

type scaledHinges struct {
	scaled
	hinges Separable
}

func (e scaledHinges) Hinges() (positive []bool, margin float64) {
	positive, margin = e.hinges.Hinges()
	return positive, e.factor * margin
}
