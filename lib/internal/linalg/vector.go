package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Dot returns x·y.
func Dot(x, y []float64) float64 {
	mustAgree("lengths", len(x), len(y))
	return dot(x, y)
}

// Axpy adds alpha·x to y.
func Axpy(alpha float64, x, y []float64) {
	mustAgree("lengths", len(x), len(y))
	axpy(alpha, x, y)
}

// scale multiplies x by beta, and does not read x if beta is 0.
func scale(beta float64, x []float64) {
	switch beta {
	case 0:
		clear(x)
	case 1:
	default:
		floats.Scale(beta, x)
	}
}

// RoundTrip sets y = aᵀ·w, where weigh turns each element of a·x into that of w,
// a few at a time. It fetches a from memory once, where two products would twice.
func RoundTrip(y []float64, a Matrix, x []float64, weigh func(first int, products []float64)) {
	mustAgree("lengths", len(x), a.Cols)
	mustAgree("lengths", len(y), a.Cols)
	clear(y)
	var w [4]float64
	i := 0
	from := func(count int) []float64 { return a.Data[i*a.Stride : (i+count-1)*a.Stride+a.Cols] }
	if a.Rows >= 4 {
		dot4(&w, from(4), a.Stride, x)
	}
	for ; i+4 <= a.Rows; i += 4 {
		if weigh(i, w[:]); i+8 <= a.Rows { // the next rows arrive while these are added
			axpyDot4(&w, from(8), a.Stride, x, y)
		} else {
			axpy4(&w, from(4), a.Stride, y)
		}
	}
	for ; i < a.Rows; i++ {
		w[0] = dot(a.Row(i), x)
		weigh(i, w[:1])
		axpy(w[0], a.Row(i), y)
	}
}

// Gemv sets y = alpha·op(a)·x + beta·y, on the calling goroutine.
func Gemv(op Op, alpha float64, a Matrix, x []float64, beta float64, y []float64) {
	rows, cols := a.dims(op)
	mustAgree("lengths", len(x), cols)
	mustAgree("lengths", len(y), rows)
	scale(beta, y)
	if rows == 0 || cols == 0 {
		return
	}
	i := 0
	for ; i+4 <= a.Rows; i += 4 {
		four := a.Data[i*a.Stride : (i+3)*a.Stride+a.Cols]
		if op == Trans {
			axpy4(&[4]float64{alpha * x[i], alpha * x[i+1], alpha * x[i+2], alpha * x[i+3]}, four, a.Stride, y)
			continue
		}
		var dots [4]float64
		dot4(&dots, four, a.Stride, x)
		for k, d := range dots {
			y[i+k] += alpha * d
		}
	}
	for ; i < a.Rows; i++ {
		if op == Trans {
			axpy(alpha*x[i], a.Row(i), y)
		} else {
			y[i] += alpha * dot(a.Row(i), x)
		}
	}
}

// Manhattan sets dst[i] to the L1 distance between x, which is not empty, and row i of a.
func Manhattan(dst []float64, a Matrix, x []float64) {
	mustAgree("lengths", len(x), a.Cols)
	mustAgree("lengths", len(dst), a.Rows)
	i := 0
	for ; i+4 <= a.Rows; i += 4 {
		manhattan4((*[4]float64)(dst[i:]), a.Data[i*a.Stride:(i+3)*a.Stride+a.Cols], a.Stride, x)
	}
	for ; i < a.Rows; i++ { // the same arithmetic, on one row four times
		var sums [4]float64
		manhattan4(&sums, a.Row(i), 0, x)
		dst[i] = sums[0]
	}
}

// Bounds returns the least and the greatest element of x, which is not empty and holds no NaN.
func Bounds(x []float64) (lo, hi float64) {
	_ = x[0]
	return bounds(x)
}

// Exp replaces each element of x by its exponential.
func Exp(x []float64) { ExpAbove(math.Inf(-1), x) }

// ExpAbove replaces each element v of x by exp(max(v, floor)).
func ExpAbove(floor float64, x []float64) { exp(x, 1, floor, math.Inf(1)) }

// Decay replaces each element d of x by exp(−rate·max(d, 0)), for a positive rate.
func Decay(rate float64, x []float64) { exp(x, -rate, math.Inf(-1), 0) }
