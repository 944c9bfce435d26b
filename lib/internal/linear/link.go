package linear

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

// A Link says how scores f estimate the mean of the targets.
type Link int

// The links. Their numbers are part of the model file format.
const (
	// Identity is ridge regression: A = ½f², and the mean is f.
	Identity Link = iota

	// Rectified has A = ½ max(f, 0)², and the mean max(f, 0). Unlike ridge it does
	// not mind a wrong class scoring far below 0, which matters when classes are many.
	Rectified

	// Logistic has A = log(1 + eᶠ) in each column.
	Logistic

	// Softmax has A = log Σ_c exp f_c. Each row of targets must be a distribution.
	Softmax
)

func (l Link) String() string {
	return [...]string{"ridge", "rectified least squares", "logistic", "multinomial logistic"}[l]
}

func (l Link) exponential() bool { return l == Logistic || l == Softmax }

// curvature returns a typical second derivative of A.
func (l Link) curvature() float64 {
	if l.exponential() {
		return 1.0 / 8
	}
	return 1
}

// constant returns the score whose mean is about the given one of n targets.
func (l Link) constant(mean, n float64) float64 {
	p := (n*mean + 0.5) / (n + 1)
	switch l {
	case Logistic:
		return math.Log(p / (1 - p))
	case Softmax:
		return math.Log(p)
	}
	return mean
}

// mean sets p = ∇A(f). They may be the same slice.
func (l Link) mean(p, f []float64) {
	switch l {
	case Identity:
		copy(p, f)
	case Rectified:
		for c, v := range f {
			p[c] = max(v, 0)
		}
	case Logistic:
		floats.ScaleTo(p, -1, f)
		linalg.Exp(p)
		for c, e := range p {
			p[c] = 1 / (1 + e)
		}
	case Softmax:
		_, top := linalg.Bounds(f)
		for c, v := range f {
			p[c] = v - top
		}
		linalg.Exp(p)
		floats.Scale(1/floats.Sum(p), p)
	}
}

// loss returns A(f) − u·f, plus a constant that keeps it from being negative, given p = ∇A(f).
func (l Link) loss(f, p, u []float64) (sum float64) {
	switch l {
	case Logistic:
		product := 1.0 // saves a logarithm for each column; a panel is too narrow to underflow it
		for c, v := range f {
			sum += max(v, 0) - u[c]*v
			product *= max(p[c], 1-p[c])
		}
		return sum - math.Log(product)
	case Softmax:
		top := floats.MaxIdx(f)
		return f[top] - math.Log(p[top]) - floats.Dot(u, f)
	}
	for c, v := range f {
		sum += (p[c]-u[c])*(p[c]-u[c])/2 + u[c]*(p[c]-v)
	}
	return sum
}

// tieBreak keeps rectified estimates positive and in the order of their scores,
// so that a row whose scores are all negative still has a best class.
const tieBreak = 1e-9

// estimate turns scores into estimates of the targets as they were given.
func (l Link) estimate(f, low, span []float64) {
	if l == Rectified {
		for c, v := range f {
			f[c] = max(v, 0) + tieBreak/(1-min(v, 0))
		}
	} else {
		l.mean(f, f)
	}
	for c, p := range f {
		f[c] = low[c] + span[c]*p
	}
}

// LinkFor returns the link that suits the targets u. Where they are mostly at
// their floor, as the codes of labels are, it is one that does not mind scores far
// below: on narrow rows the logistic, and on wide ones the rectified, which is
// several times quicker there and predicts as well or better.
func LinkFor(x, u rows.Rows) Link {
	distributions, negative, signs, zeros := true, false, true, 0
	for i := range u.Len() {
		row := u.At(i).Value
		zeros += u.Width() - len(row)
		for _, v := range row {
			negative, signs = negative || v < 0, signs && (v == 0 || v == 1 || v == -1)
			if v == 0 {
				zeros++
			}
		}
		distributions = distributions && math.Abs(floats.Sum(row)-1) < 1e-9
	}
	switch {
	case !signs && (negative || 2*zeros < u.Len()*u.Width()):
		return Identity
	case !Narrow(x):
		return Rectified
	case distributions && !negative && u.Width() > 1:
		return Softmax
	}
	return Logistic
}
