package linear

import (
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/linalg"
)

// A rowProblem finds the step in one row's a that makes its residual 0. A step
// moves the scores f by q times as much, where q = ‖x‖².
type rowProblem struct {
	link                        Link
	penalty                     float64
	u, f, a, mean, step, newton []float64
}

func newRowProblem(link Link, penalty float64, width int) *rowProblem {
	v := slices.Collect(slices.Chunk(make([]float64, 6*width), width))
	return &rowProblem{link, penalty, v[0], v[1], v[2], v[3], v[4], v[5]}
}

// solve sets step, and returns the squared residual before it.
func (r *rowProblem) solve(q float64) (squares float64) {
	r.link.mean(r.mean, r.f)
	for c, u := range r.u {
		residual := u - r.mean[c] - r.penalty*r.a[c]
		squares += residual * residual
	}
	if r.link.exponential() {
		clear(r.step)
		for tries := 0; tries < 20 && r.improve(q) > 0.5; tries++ {
			r.link.mean(r.mean, r.f)
		}
		return squares
	}
	shrink, inverse := 1/(q+r.penalty), 1/r.penalty
	for c, u := range r.u {
		r.step[c] = (u - r.f[c] - r.penalty*r.a[c]) * shrink
		if r.link == Rectified { // f ≤ 0 after the step, so the mean is 0
			r.step[c] = min(r.step[c], u*inverse-r.a[c])
		}
	}
	return squares
}

// improve takes a Newton step, and returns the range δ of its moves of the scores.
// The curvature changes by at most e^δ on the way, so log(1 + δ)/δ of it is safe.
func (r *rowProblem) improve(q float64) float64 {
	var along, rest float64
	for c, p := range r.mean {
		curvature := p
		if r.link == Logistic {
			curvature *= 1 - p
		}
		shrink := 1 / (r.penalty + q*curvature)
		r.newton[c] = (r.u[c] - p - r.penalty*(r.a[c]+r.step[c])) * shrink
		along, rest = along+p*r.newton[c], rest+p*shrink
	}
	if r.link == Softmax { // whose Hessian is diag(p) − ppᵀ: Sherman and Morrison's formula
		for c, p := range r.mean {
			r.newton[c] += q * p / (r.penalty + q*p) * along / (r.penalty * rest)
		}
	}
	low, high := linalg.Bounds(r.newton)
	delta, share := q*(max(high, 0)-min(low, 0)), 1.0
	if delta > 0.5 {
		share = math.Log1p(delta) / delta
	}
	linalg.Axpy(share, r.newton, r.step)
	linalg.Axpy(share*q, r.newton, r.f)
	return delta
}
