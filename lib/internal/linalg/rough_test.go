package linalg

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func roughSum(t *testing.T, phi, metric Matrix, height int) (Matrix, float64) {
	g, err := NewRoughGram(t.Context(), phi.Cols, metric)
	must(t, err)
	for lo := 0; lo < phi.Rows; lo += height {
		must(t, g.Add(t.Context(), phi.RowSlice(lo, min(lo+height, phi.Rows))))
	}
	sum, bound, err := g.Sum(t.Context())
	must(t, err)
	sum = sum.Clone()
	sum.MirrorLower()
	return sum, bound
}

func TestRoughGramBoundsItsError(t *testing.T) {
	bothKernels(t, func(t *testing.T, rng *rand.Rand) {
		for _, c := range []struct{ rows, cols, height int }{{5, 1, 5}, {300, 48, 300}, {601, 53, 7}, {270, 200, 259}, {21, 499, 21}} {
			phi, l := random(rng, NoTrans, c.rows, c.cols), lineGram(rng, c.cols, 1e-3)
			floats.AddConst(100, phi.Data) // without centring, this would cost four digits
			must(t, Cholesky(t.Context(), l))
			sum, bound := roughSum(t, phi, spoilUpper(l), c.height)

			var miss, half, whole mat.Dense
			miss.Mul(dense(phi).T(), dense(phi))
			miss.Sub(&miss, dense(sum))
			if worst := floats.Norm(miss.RawMatrix().Data, math.Inf(1)); !(worst < 2e-6*float64(c.rows)) {
				t.Errorf("%v: an element is off by %v", c, worst)
			}
			lower := mat.NewTriDense(c.cols, mat.Lower, l.Data)
			must(t, half.Solve(lower, &miss))
			must(t, whole.Solve(lower, half.T()))
			// The Frobenius norm is at least the spectral one.
			if size := mat.Norm(&whole, 2); !(size < bound && bound < 8*size) {
				t.Errorf("%v: the error is %v, and its bound %v", c, size, bound)
			}
		}
	})
}

func TestRoughGramOwnsUpBeyondFloat32(t *testing.T) {
	bothKernels(t, func(t *testing.T, rng *rand.Rand) {
		for _, size := range []float64{1e-25, 1e25} {
			phi := random(rng, NoTrans, 50, 20)
			floats.Scale(size, phi.Data)
			if _, bound := roughSum(t, phi, Matrix{}, 50); bound < size*size {
				t.Errorf("values of %v gave the bound %v", size, bound)
			}
		}
	})
}

func TestThreadsDoNotChangeARoughGram(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	phi := random(rand.New(rand.NewPCG(1, 2)), NoTrans, 300, 530)
	want, wantBound := roughSum(t, phi, Matrix{}, 280)
	runtime.GOMAXPROCS(3)
	if got, bound := roughSum(t, phi, Matrix{}, 280); !slices.Equal(got.Data, want.Data) || bound != wantBound {
		t.Error("three threads changed the result")
	}
}
