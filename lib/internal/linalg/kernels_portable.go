package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// These portable kernels define what the assembly ones compute. Each
// architecture's file chooses between them.

// multiplyTilesGo sets c = alpha·a·b + beta·c on a row of tiles. b holds a
// packed panel for each. If beta is 0, c is not read.
func multiplyTilesGo(tiles int, alpha float64, a strip, b []float64, beta float64, c []float64, stride int) {
	for j := 0; j < tiles*tileCols; j += 4 {
		panel := b[j/tileCols*tileCols*a.depth+j%tileCols:]
		for i := 0; i < tileRows; i += 2 {
			var s0, s1, s2, s3, t0, t1, t2, t3 float64
			for k := range a.depth {
				at := i*a.rowStep + k*a.colStep
				u, v, w := a.data[at], a.data[at+a.rowStep], panel[k*tileCols:k*tileCols+4]
				s0, s1, s2, s3 = s0+u*w[0], s1+u*w[1], s2+u*w[2], s3+u*w[3]
				t0, t1, t2, t3 = t0+v*w[0], t1+v*w[1], t2+v*w[2], t3+v*w[3]
			}
			for k, sum := range [...]float64{s0, s1, s2, s3, t0, t1, t2, t3} {
				if out := &c[(i+k/4)*stride+j+k%4]; beta == 0 {
					*out = alpha * sum
				} else {
					*out = alpha*sum + beta**out
				}
			}
		}
	}
}

// packPanelsGo lays the first panels of src, of the given width, end to end in dst.
func packPanelsGo(dst []float64, src Matrix, width, panels int) {
	for k := range src.Rows {
		row := src.Row(k)
		for p := range panels {
			copy(dst[(p*src.Rows+k)*width:][:width], row[p*width:])
		}
	}
}

// transposeGo sets dst = srcᵀ.
func transposeGo(dst, src Matrix) {
	for i := range dst.Rows {
		row := dst.Row(i)
		for j := range row {
			row[j] = src.Data[j*src.Stride+i]
		}
	}
}

// eliminateGo sets dst = factor·(src − Σ coefficients[k]·(row k of x)), on rows of stripWidth.
func eliminateGo(dst, src, coefficients, x []float64, factor float64) {
	for j := 0; j < stripWidth; j += 4 {
		s0, s1, s2, s3 := src[j], src[j+1], src[j+2], src[j+3]
		for k, c := range coefficients {
			w := x[k*stripWidth+j : k*stripWidth+j+4]
			s0, s1, s2, s3 = s0-c*w[0], s1-c*w[1], s2-c*w[2], s3-c*w[3]
		}
		dst[j], dst[j+1], dst[j+2], dst[j+3] = factor*s0, factor*s1, factor*s2, factor*s3
	}
}

// addSquaresGo adds the squares of each of x's rows, of stripWidth, to sums.
func addSquaresGo(sums *[stripWidth]float64, x []float64) {
	for i, v := range x {
		sums[i%stripWidth] += v * v
	}
}

func dotGo(x, y []float64) float64 { return floats.Dot(x, y) }

func axpyGo(alpha float64, x, y []float64) { floats.AddScaled(y, alpha, x) }

// dot4Go sets dots to the products of x with four rows of a.
func dot4Go(dots *[4]float64, a []float64, stride int, x []float64) {
	for i := range dots {
		dots[i] = floats.Dot(a[i*stride:][:len(x)], x)
	}
}

// axpy4Go adds to y four rows of a, each times its weight.
func axpy4Go(weights *[4]float64, a []float64, stride int, y []float64) {
	for i, w := range weights {
		floats.AddScaled(y, w, a[i*stride:][:len(y)])
	}
}

// axpyDot4Go is axpy4Go on four rows of a, and then dot4Go on the next four.
func axpyDot4Go(w *[4]float64, a []float64, stride int, x, y []float64) {
	axpy4Go(w, a, stride, y)
	dot4Go(w, a[4*stride:], stride, x)
}

// manhattan4Go sets sums to the L1 distances from x to four rows of a.
func manhattan4Go(sums *[4]float64, a []float64, stride int, x []float64) {
	for i := range sums {
		sums[i] = floats.Distance(a[i*stride:][:len(x)], x, 1)
	}
}

func boundsGo(x []float64) (lo, hi float64) { return floats.Min(x), floats.Max(x) }

// expGo replaces each element v of x by the exponential of factor·v, kept between floor and ceiling.
func expGo(x []float64, factor, floor, ceiling float64) {
	for i, v := range x {
		x[i] = math.Exp(max(floor, min(factor*v, ceiling)))
	}
}
