package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

var oracle gonum.Implementation

// bothKernels runs a test on the portable kernels, and on the assembly if there is any.
func bothKernels(t *testing.T, test func(t *testing.T, rng *rand.Rand)) {
	defer func(was bool) { useAssembly = was }(useAssembly)
	for _, assembly := range slices.Compact([]bool{useAssembly, false}) {
		useAssembly = assembly
		t.Run(fmt.Sprint("assembly=", assembly), func(t *testing.T) { test(t, rand.New(rand.NewPCG(1, 2))) })
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// random returns a matrix that is rows×cols once op is applied. The gaps between its rows hold NaN.
func random(rng *rand.Rand, op Op, rows, cols int) Matrix {
	if op == Trans {
		rows, cols = cols, rows
	}
	m := New(rows, cols+rng.IntN(4))
	for i := range m.Data {
		if m.Data[i] = rng.NormFloat64(); i%m.Cols >= cols {
			m.Data[i] = math.NaN()
		}
	}
	return m.Slice(0, rows, 0, cols)
}

func twin(m Matrix) Matrix {
	m.Data = slices.Clone(m.Data)
	return m
}

func spoilUpper(m Matrix) Matrix {
	for i := range m.Rows {
		for j := i + 1; j < m.Cols; j++ {
			m.Set(i, j, math.NaN())
		}
	}
	return m
}

func dense(m Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, m.Clone().Data) }

// agree compares whole backing arrays, so it also sees writes outside a matrix.
func agree(t *testing.T, what any, got, want []float64, tolerance float64) {
	t.Helper()
	for i, w := range want {
		if g := got[i]; g != w && !(math.IsNaN(g) && math.IsNaN(w)) && !(math.Abs(g-w) <= tolerance*(1+math.Abs(w))) {
			t.Fatalf("%v: element %d is %v, want %v", what, i, g, w)
		}
	}
}

// size is mostly small and ragged, and sometimes crosses a block's edge.
func size(rng *rand.Rand) int { return 1 + rng.IntN([]int{9, 30, 70, 140, 300}[rng.IntN(5)]) }

func trials(n int) int {
	if os.Getenv("SP_SLOW") == "" {
		return n / 8
	}
	return n
}

func pick[T any](rng *rand.Rand, among ...T) T { return among[rng.IntN(len(among))] }

func transposeOf(op Op) blas.Transpose {
	if op == Trans {
		return blas.Trans
	}
	return blas.NoTrans
}

func TestProductsMatchGonum(t *testing.T) {
	bothKernels(t, func(t *testing.T, rng *rand.Rand) {
		for range trials(300) {
			m, n, k, opA, opB := size(rng), size(rng), size(rng), pick(rng, NoTrans, Trans), pick(rng, NoTrans, Trans)
			alpha, beta := pick(rng, 1, -1, 0.3, 0), pick(rng, 0, 1, -0.7)
			a, b, c := random(rng, opA, m, k), random(rng, opB, k, n), random(rng, NoTrans, m, n)
			c.Set(0, 0, math.NaN()) // must survive unless beta is 0
			if alpha != 0 {
				a.Set(rng.IntN(a.Rows), rng.IntN(a.Cols), pick(rng, 1, math.NaN()))
			}
			want, viaBLAS := twin(c), twin(c)
			oracle.Dgemm(transposeOf(opA), transposeOf(opB), m, n, k, alpha, a.Data, a.Stride, b.Data, b.Stride, beta, want.Data, c.Stride)
			BLAS{}.Dgemm(transposeOf(opA), transposeOf(opB), m, n, k, alpha, a.Data, a.Stride, b.Data, b.Stride, beta, viaBLAS.Data, c.Stride)
			must(t, Gemm(t.Context(), opA, opB, alpha, a, b, beta, c))
			agree(t, []any{m, n, k, opA, opB, alpha, beta}, c.Data, want.Data, 1e-12)
			agree(t, "Dgemm", viaBLAS.Data, want.Data, 1e-12)
		}
	})
}

func TestSymmetricProductsMatchGonum(t *testing.T) {
	bothKernels(t, func(t *testing.T, rng *rand.Rand) {
		for range trials(100) {
			n, k, op, ul, beta := size(rng), size(rng), pick(rng, NoTrans, Trans), pick(rng, blas.Lower, blas.Upper), pick(rng, 0, 1, 0.5)
			a, b, c := random(rng, op, n, k), random(rng, op, n, k), random(rng, NoTrans, n, n)
			want := twin(c)
			for impl, c := range map[blas.Float64]Matrix{BLAS{}: c, oracle: want} {
				impl.Dsyrk(ul, transposeOf(op), n, k, -0.5, a.Data, a.Stride, beta, c.Data, c.Stride)
				impl.Dsyr2k(ul, transposeOf(op), n, k, 0.7, a.Data, a.Stride, b.Data, b.Stride, 2, c.Data, c.Stride)
			}
			agree(t, []any{"syrk", n, k, op, ul, beta}, c.Data, want.Data, 1e-12)

			s, x, y := spoilUpper(random(rng, NoTrans, n, n)), random(rng, NoTrans, n, k), random(rng, NoTrans, n, k)
			want = twin(y)
			oracle.Dsymm(blas.Left, blas.Lower, n, k, 2, s.Data, s.Stride, x.Data, x.Stride, beta, want.Data, y.Stride)
			must(t, Symm(t.Context(), 2, s, x, beta, y))
			agree(t, []any{"symm", n, k}, y.Data, want.Data, 1e-12)
		}
	})
}

func TestTriangularCallsMatchGonum(t *testing.T) {
	bothKernels(t, func(t *testing.T, rng *rand.Rand) {
		for range trials(200) {
			m, n := size(rng), size(rng)
			side, ul := pick(rng, blas.Left, blas.Right), pick(rng, blas.Lower, blas.Upper)
			tA, diag := pick(rng, blas.NoTrans, blas.Trans), pick(rng, blas.Unit, blas.NonUnit)
			order := map[blas.Side]int{blas.Left: m, blas.Right: n}[side]
			a := random(rng, NoTrans, order, order)
			floats.Scale(1/float64(order), a.Data)
			a.AddDiagonal(4)
			if spoilUpper(a); ul == blas.Upper {
				a = a.Transpose()
			}
			b := random(rng, NoTrans, m, n)
			want := twin(b)
			BLAS{}.Dtrsm(side, ul, tA, diag, m, n, 1.5, a.Data, a.Stride, b.Data, b.Stride)
			oracle.Dtrsm(side, ul, tA, diag, m, n, 1.5, a.Data, a.Stride, want.Data, b.Stride)
			agree(t, []any{"trsm", m, n, side, ul, tA, diag}, b.Data, want.Data, 1e-12)
			BLAS{}.Dtrmm(side, ul, tA, diag, m, n, -2, a.Data, a.Stride, b.Data, b.Stride)
			oracle.Dtrmm(side, ul, tA, diag, m, n, -2, a.Data, a.Stride, want.Data, b.Stride)
			agree(t, []any{"trmm", m, n, side, ul, tA, diag}, b.Data, want.Data, 1e-12)
		}
	})
}

func TestBLASRefusesWhatGonumRefuses(t *testing.T) {
	defer func() {
		if got := recover(); got != "blas: insufficient length of b" {
			t.Errorf("got the panic %v", got)
		}
	}()
	full := make([]float64, 40*40)
	BLAS{}.Dgemm(blas.NoTrans, blas.NoTrans, 40, 40, 40, 1, full, 40, full[1:], 40, 0, slices.Clone(full), 40)
}

func TestRoundTripAndBoundsMatchGonum(t *testing.T) {
	bothKernels(t, func(t *testing.T, rng *rand.Rand) {
		for n := 1; n < 70; n++ {
			m := 1 + rng.IntN(20)
			a, x, factors := random(rng, NoTrans, m, n), random(rng, NoTrans, 1, n).Row(0), random(rng, NoTrans, 1, m).Row(0)
			w, want, got := make([]float64, m), make([]float64, n), slices.Clone(x)
			oracle.Dgemv(blas.NoTrans, m, n, 1, a.Data, a.Stride, x, 1, 0, w, 1)
			floats.Mul(w, factors)
			oracle.Dgemv(blas.Trans, m, n, 1, a.Data, a.Stride, w, 1, 0, want, 1)
			RoundTrip(got, a, x, func(first int, products []float64) { floats.Mul(products, factors[first:][:len(products)]) })
			agree(t, []int{m, n}, got, want, 1e-12)

			lo, hi := Bounds(x)
			agree(t, n, []float64{lo, hi}, []float64{floats.Min(x), floats.Max(x)}, 0)
		}
	})
}

func TestVectorCallsMatchGonum(t *testing.T) {
	bothKernels(t, func(t *testing.T, rng *rand.Rand) {
		for range trials(300) {
			m, n, op := size(rng), size(rng), pick(rng, NoTrans, Trans)
			a, x, y := random(rng, op, m, n), random(rng, NoTrans, 1, n).Data, random(rng, NoTrans, 1, m).Data
			want, beta := slices.Clone(y), pick(rng, 0, 1, 0.5)
			for impl, y := range map[blas.Float64][]float64{BLAS{}: y, oracle: want} {
				impl.Dgemv(transposeOf(op), a.Rows, a.Cols, 0.3, a.Data, a.Stride, x, 1, beta, y, 1)
				impl.Daxpy(min(m, n), impl.Ddot(min(m, n), x, 1, a.Data, 1), x, 1, y, 1)
			}
			agree(t, []any{"gemv", m, n, op}, y, want, 1e-11)

			got := make([]float64, a.Rows)
			Manhattan(got, a, a.Row(0))
			turned := a.Transpose()
			for i := range got {
				agree(t, "Manhattan", got[i:], []float64{floats.Distance(a.Row(i), a.Row(0), 1)}, 1e-13)
				agree(t, "Transpose", mat.Col(nil, i, mat.NewDense(turned.Rows, turned.Cols, turned.Data)), a.Row(i), 0)
			}
		}
	})
}

func TestExp(t *testing.T) {
	bothKernels(t, func(t *testing.T, rng *rand.Rand) {
		x := []float64{0, math.NaN(), math.Inf(1), math.Inf(-1), 709, 710, 1e300, -1e300, -708, -720, -745, -746, 1e-300}
		for range 20001 {
			x = append(x, pick(rng, 1, 30, 700.0)*(2*rng.Float64()-1))
		}
		got, decayed := slices.Clone(x), slices.Clone(x)
		Exp(got)
		Decay(0.5, decayed)
		for i, v := range x {
			for g, want := range map[float64]float64{got[i]: math.Exp(v), decayed[i]: math.Exp(-0.5 * max(v, 0))} {
				near := math.Abs(g-want) <= 5e-16*want+5e-324 && !math.IsInf(want, 0)
				if g != want && !near && !(math.IsNaN(g) && math.IsNaN(v)) {
					t.Fatalf("at %v got %v, want %v", v, g, want)
				}
			}
		}
	})
}

// lineGram is nearly singular: its inputs lie on a line, and each is there twice.
func lineGram(rng *rand.Rand, n int, shift float64) Matrix {
	x := random(rng, NoTrans, 1, n).Data
	k := New(n, n)
	for i := range n {
		for j := range n {
			d := x[i/2] - x[j/2]
			k.Set(i, j, math.Exp(-d*d))
		}
	}
	k.AddDiagonal(shift)
	return k
}

func TestCholeskySolvesNearlySingularSystems(t *testing.T) {
	bothKernels(t, func(t *testing.T, rng *rand.Rand) {
		for _, n := range []int{1, 2, 47, 49, 97, 250, 401} {
			k := lineGram(rng, n, 1e-11)
			l := spoilUpper(k.Clone())
			must(t, Cholesky(t.Context(), l))
			columns, rows := k.Slice(0, n, 0, min(n, 35)).Clone(), k.RowSlice(0, min(n, 35)).Clone()
			must(t, CholeskySolve(t.Context(), l, columns))
			must(t, CholeskySolveRows(t.Context(), l, rows))
			for _, x := range []Matrix{columns, rows.Transpose()} {
				var back mat.Dense
				back.Mul(dense(k), dense(x))
				agree(t, n, back.RawMatrix().Data, k.Slice(0, n, 0, x.Cols).Clone().Data, 1e-12)
			}
			for _, bad := range []float64{-1, math.NaN(), math.Inf(1)} {
				spoilt := k.Clone()
				spoilt.Set(n-1, n-1, bad)
				if err := Cholesky(t.Context(), spoilt); !errors.Is(err, ErrNotPositive) {
					t.Errorf("n = %d, with %v on the diagonal: got %v", n, bad, err)
				}
			}
		}
	})
}

func TestReductionInvertsEveryShift(t *testing.T) {
	bothKernels(t, func(t *testing.T, rng *rand.Rand) {
		for _, n := range []int{1, 2, 32, 33, 65, 131, 230} {
			for _, width := range []int{1, 5, 32, 48} {
				k, shift := lineGram(rng, n, 0), pick(rng, 1e-3, 1)
				if rng.IntN(4) == 0 {
					k = New(n, n) // every reflector vanishes
				}
				r, err := Reduce(t.Context(), spoilUpper(k.Clone()), width)
				must(t, err)
				k.AddDiagonal(shift)
				var inverse, got mat.Dense
				must(t, inverse.Inverse(dense(k)))

				qt, rotated, solved := random(rng, NoTrans, n, n), New(n, n), New(n, n)
				rotated.AddDiagonal(1)
				must(t, r.Rotation(t.Context(), qt))
				must(t, r.Rotate(t.Context(), rotated))
				agree(t, "Rotate", rotated.Data, qt.Clone().Data, 1e-13)

				f, err := r.Factor(shift)
				must(t, err)
				must(t, f.Solve(t.Context(), solved, qt))
				got.Mul(dense(qt).T(), dense(solved))
				agree(t, []int{n, width}, got.RawMatrix().Data, inverse.RawMatrix().Data, 1e-7)
				forms, err := QuadraticForms(t.Context(), []BandFactor{f}, qt)
				must(t, err)
				for i := range n {
					agree(t, "diagonal", forms.Data[i:], []float64{inverse.At(i, i)}, 1e-9)
				}
				if _, err := r.Factor(-1); !errors.Is(err, ErrNotPositive) {
					t.Errorf("a negative shift gave %v", err)
				}
			}
		}
	})
}

func TestSparseMomentsMatchDense(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	a, b := New(60, 50), random(rng, NoTrans, 60, 1100)
	for range 100 {
		a.Data[rng.IntN(len(a.Data))] = rng.NormFloat64()
	}
	gram, wantGram, cross := New(50, 50), New(50, 50), New(50, 1100)
	must(t, AddGram(t.Context(), a, gram))
	must(t, Syrk(t.Context(), Trans, 1, a, 0, wantGram))
	agree(t, "AddGram", gram.Data, wantGram.Data, 1e-14)
	must(t, AddCross(t.Context(), a, b, cross))
	wantCross, err := Mul(t.Context(), Trans, NoTrans, a, b)
	must(t, err)
	agree(t, "AddCross", cross.Data, wantCross.Data, 1e-14)
}

// pipeline runs everything that is threaded.
func pipeline(ctx context.Context, k Matrix) ([]float64, error) {
	l, x, qt := k.Clone(), k.Clone(), New(k.Rows, k.Rows)
	r, err := Reduce(ctx, k.Clone(), 32)
	if err != nil {
		return nil, err
	}
	err = errors.Join(Cholesky(ctx, l), CholeskySolve(ctx, l, x), CholeskySolveRows(ctx, l, x), r.Rotation(ctx, qt))
	return slices.Concat(x.Data, qt.Data), err
}

func TestThreadsDoNotChangeResults(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	k := lineGram(rand.New(rand.NewPCG(5, 6)), 311, 0.1)
	want, err := pipeline(t.Context(), k)
	must(t, err)
	for _, threads := range []int{2, 3, 16} {
		runtime.GOMAXPROCS(threads)
		var callers sync.WaitGroup
		for range 2 {
			callers.Go(func() {
				if got, err := pipeline(t.Context(), k); err != nil || !slices.Equal(got, want) {
					t.Errorf("%d threads changed the result (error %v)", threads, err)
				}
			})
		}
		callers.Wait()
	}
}

// countdown is a context that is cancelled after it has been asked so many times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationIsAlwaysReported(t *testing.T) {
	k := lineGram(rand.New(rand.NewPCG(7, 8)), 200, 0.1)
	for checks := int64(0); ; checks += 1 + checks/4 {
		ctx := &countdown{Context: t.Context()}
		ctx.left.Store(checks)
		_, err := pipeline(ctx, k)
		if ctx.left.Load() >= 0 {
			must(t, err)
			return
		}
		if !errors.Is(err, context.Canceled) || errors.Is(err, ErrNotPositive) {
			t.Fatalf("cancelled at check %d, got %v", checks, err)
		}
	}
}

func TestForRaisesPanicsInTheCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "range 7" {
			t.Errorf("recovered %v", got)
		}
	}()
	_ = For(t.Context(), 100, 1, func(lo, _ int) {
		if lo == 7 {
			panic("range 7")
		}
	})
}

// The pauses fall on both sides of the moment at which a helper gives up waiting.
func TestNestedLoopsRunEveryRangeOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	const callers, rounds, outer, inner = 3, 200, 5, 7
	var total atomic.Int64
	var all sync.WaitGroup
	for range callers {
		all.Go(func() {
			for round := range rounds {
				_ = For(t.Context(), outer, 1, func(int, int) {
					_ = For(t.Context(), inner, 1, func(lo, hi int) { total.Add(int64(hi - lo)) })
				})
				time.Sleep(time.Duration(round%4) * lingerTime / 2)
			}
		})
	}
	all.Wait()
	if got, want := total.Load(), int64(callers*rounds*outer*inner); got != want {
		t.Errorf("ran %d ranges, want %d", got, want)
	}
}
