package ridgepath

import (
	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
)

// unit returns q, or nil if there is no intercept.
func (p *Problem) unit() []float64 {
	if p.Constant == nil {
		return nil
	}
	return floats.ScaleTo(make([]float64, len(p.Constant)), 1/floats.Norm(p.Constant, 2), p.Constant)
}

// along returns qᵀ·m.
func along(m linalg.Matrix, q []float64) []float64 {
	if q == nil {
		return nil
	}
	sum := make([]float64, m.Cols)
	for i, weight := range q {
		linalg.Axpy(weight, m.Row(i), sum)
	}
	return sum
}

// project overwrites m with (I − qqᵀ)·m.
func project(m linalg.Matrix, q []float64) {
	sum := along(m, q)
	for i, weight := range q {
		linalg.Axpy(-weight, sum, m.Row(i))
	}
}

// projectGram overwrites the lower triangle of k with that of (I − qqᵀ)·k·(I − qqᵀ),
// which is k − qwᵀ − wqᵀ for w = kq − ½(qᵀkq)·q.
func projectGram(k linalg.Matrix, q []float64) {
	if q == nil {
		return
	}
	k.MirrorLower()
	w := along(k, q)
	linalg.Axpy(-linalg.Dot(q, w)/2, q, w)
	for i := range q {
		row := k.Row(i)[:i+1]
		linalg.Axpy(-q[i], w[:i+1], row)
		linalg.Axpy(-w[i], q[:i+1], row)
	}
}
