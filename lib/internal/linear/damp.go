package linear

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/rows"
)

// A column is heavy if its mean square is above heavySquare, as that of a number
// or a common category is and that of a word is not. Squares that add up to
// dampedSquares still outweigh any penalty that suits words.
const (
	heavySquare   = 0.02
	dampedSquares = 100
)

// Damp scales down the heavy columns of wide rows whose features are of size
// about 1, such as a table's numbers beside its text. The passes of the dual grow
// with ‖x‖², and such columns have so much data that a larger penalty on them
// changes little. It returns the factor of each column, or nil if none is scaled.
func Damp(x rows.Rows) (_ rows.Rows, factors []float64) {
	if Narrow(x) {
		return x, nil
	}
	factors = make([]float64, x.Width())
	for i := range x.Len() {
		for j, v := range x.At(i).NonZeros() {
			factors[j] += v * v
		}
	}
	heavy := false
	for j, squares := range factors {
		if factors[j] = 1; squares > max(heavySquare*float64(x.Len()), dampedSquares) {
			factors[j], heavy = math.Sqrt(dampedSquares/squares), true
		}
	}
	if !heavy {
		return x, nil
	}
	return rows.Map(x, func(row rows.Row) {
		for k := range row.Value {
			row.Value[k] *= factors[row.Column(k)]
		}
	}), factors
}

// Undamp makes a model that was fitted to damped rows take them as they were.
func (m Model) Undamp(factors []float64) {
	for j, factor := range factors {
		floats.Scale(factor, m.Weights[j*m.Outputs():][:m.Outputs()])
	}
}
