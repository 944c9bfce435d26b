package kernel

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/rows"
)

// Distinct returns the rows without their repeats, in sorted order.
func Distinct(x rows.Rows) rows.Rows {
	compare := func(i, j int) int {
		return cmp.Or(slices.Compare(x.At(i).Index, x.At(j).Index), slices.Compare(x.At(i).Value, x.At(j).Value))
	}
	sorted := slices.SortedFunc(slices.Values(order.UpTo(x.Len())), compare)
	return x.Pick(slices.CompactFunc(sorted, func(i, j int) bool { return compare(i, j) == 0 }))
}

// MeanDistances returns the mean squared Euclidean distance and the mean L1
// distance between two rows that are drawn with replacement.
func MeanDistances(ctx context.Context, x rows.Rows) (squared, manhattan float64, err error) {
	n, columns := float64(x.Len()), make([][]float64, x.Width())
	for i := range x.Len() {
		for j, v := range x.At(i).NonZeros() {
			columns[j] = append(columns[j], v)
		}
	}
	for j := 0; j < len(columns) && ctx.Err() == nil; j++ {
		column, zeros := columns[j], n-float64(len(columns[j]))
		slices.Sort(column)
		origin := 0.0 // keeps the digits of a column that is far from 0
		if zeros == 0 {
			origin = column[0]
		}
		floats.AddConst(-origin, column)
		mean := floats.Sum(column) / n
		squared += 2 * mean * mean * zeros / n
		for i, v := range column {
			rank := float64(i)
			if v > 0 {
				rank += zeros
			}
			squared += 2 * (v - mean) * (v - mean) / n
			manhattan += 2 * v * (2*rank + 1 - n) / (n * n)
		}
	}
	return squared, manhattan, ctx.Err()
}

const (
	epsilon = 0x1p-52

	// plainError is the relative error that the plain normal equations may cause.
	plainError = 1e-7
)

// Whitening returns a Cholesky factor L of the centres' kernel matrix k, of
// which it reads the lower triangle, and whether the features need it.
//
// Nyström's normal equations square the condition number of k. With the features
// L⁻¹·k(x) they do not, at twice the work.
func Whitening(ctx context.Context, k linalg.Matrix, lambda float64) (l linalg.Matrix, needed bool, err error) {
	var squares, trace float64
	for i := range k.Rows {
		squares += 2 * linalg.Dot(k.Row(i)[:i+1], k.Row(i)[:i+1])
		trace += k.At(i, i)
	}
	l = k.Clone()
	if linalg.Cholesky(ctx, l) == nil {
		// Rounding moves K_nMᵀ·K_nM by about ε·(n/M)·‖k‖², beside a penalty of at least nλ·smallest.
		smallest := smallestEigenvalue(ctx, l)
		if epsilon*squares < plainError*float64(k.Rows)*lambda*smallest && epsilon*trace < plainError*smallest {
			return l, false, ctx.Err()
		}
	}
	// A shift as small as the rounding error in k itself lets a singular k be factorised.
	err = linalg.ErrNotPositive
	for shift := epsilon; shift < 1e-9 && errors.Is(err, linalg.ErrNotPositive); shift *= 16 {
		l.CopyFrom(k)
		l.AddDiagonal(max(shift*trace, 1e-300))
		err = linalg.Cholesky(ctx, l)
	}
	return l, true, err
}

// smallestEigenvalue estimates that of l·lᵀ by inverse iteration.
func smallestEigenvalue(ctx context.Context, l linalg.Matrix) float64 {
	v, rng := linalg.New(l.Rows, 1), rand.New(rand.NewPCG(1, 1))
	for i := range v.Data {
		v.Data[i] = rng.NormFloat64()
	}
	for range 3 {
		floats.Scale(1/floats.Norm(v.Data, 2), v.Data)
		if linalg.CholeskySolve(ctx, l, v) != nil {
			return math.NaN()
		}
	}
	return 1 / floats.Norm(v.Data, 2)
}
