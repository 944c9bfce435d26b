package linalg

import (
	"context"
	"math"
)

// A BandFactor is the Cholesky factor L of a shifted band.
type BandFactor struct {
	rows Matrix // row i holds L[i][i−width], …, L[i][i−1] and 1/L[i][i]
}

// Band returns B, without copying: row i holds B[i][i−width], …, B[i][i].
func (r *Reduction) Band() Matrix { return r.band }

// Factor factorises B + shift·I.
func (r *Reduction) Factor(shift float64) (BandFactor, error) {
	l, b := r.band.Clone(), r.width
	for i := range l.Rows {
		row := l.Row(i)
		for c := max(b-i, 0); c < b; c++ {
			above := l.Row(i - b + c)
			row[c] = (row[c] - Dot(row[:c], above[b-c:b])) * above[b]
		}
		pivot := row[b] + shift - Dot(row[:b], row[:b])
		if !(pivot > 0) {
			return BandFactor{}, ErrNotPositive
		}
		row[b] = 1 / math.Sqrt(pivot)
	}
	return BandFactor{l}, nil
}

// Solve sets x = (L·Lᵀ)⁻¹·b.
func (f BandFactor) Solve(ctx context.Context, x, b Matrix) error {
	n, width := f.rows.Rows, f.rows.Cols-1
	mustAgree("rows", b.Rows, n)
	columns := Borrow(n, width) // row i holds L[i+1][i], …, L[i+width][i]
	defer Return(columns)
	for i := range n {
		for k := range min(width, n-1-i) {
			columns.Set(i, k, f.rows.At(i+1+k, width-1-k))
		}
	}
	return For(ctx, b.Cols, stripWidth, func(lo, hi int) {
		s := Borrow(n, stripWidth)
		defer Return(s)
		loadStrip(s, b, lo, hi)
		for i := range n {
			row, k := f.rows.Row(i), min(i, width)
			eliminate(s.Row(i), s.Row(i), row[width-k:width], s.Data[(i-k)*stripWidth:], row[width])
		}
		for i := n - 1; i >= 0; i-- {
			eliminate(s.Row(i), s.Row(i), columns.Row(i)[:min(width, n-1-i)], s.Data[(i+1)*stripWidth:], f.rows.At(i, width))
		}
		x.Slice(0, n, lo, hi).CopyFrom(s.Slice(0, n, 0, hi-lo))
	})
}

// loadStrip copies columns [lo, hi) of b into s, and pads them with zeros.
func loadStrip(s, b Matrix, lo, hi int) {
	for i := range b.Rows {
		row := s.Row(i)
		clear(row[copy(row, b.Row(i)[lo:hi]):])
	}
}

// QuadraticForms returns zᵀ·(L·Lᵀ)⁻¹·z, with a row for each factor and a column
// for each column of z. The factors come from one Reduction.
func QuadraticForms(ctx context.Context, factors []BandFactor, z Matrix) (Matrix, error) {
	forms := New(len(factors), z.Cols)
	return forms, For(ctx, z.Cols, stripWidth, func(lo, hi int) {
		s := Borrow(z.Rows, stripWidth)
		defer Return(s)
		loadStrip(s, z, lo, hi)
		for k, f := range factors {
			if ctx.Err() == nil {
				sums := f.forwardSquares(s)
				copy(forms.Row(k)[lo:hi], sums[:])
			}
		}
	})
}

// forwardSquares returns the squared norms of the columns of L⁻¹·s. It keeps
// only a window of that product, which stays in the first-level cache.
func (f BandFactor) forwardSquares(s Matrix) (sums [stripWidth]float64) {
	width := f.rows.Cols - 1
	step := max(width, 32)
	window := Borrow(width+step, stripWidth)
	defer Return(window)
	clear(window.Data)
	for lo := 0; lo < s.Rows; lo += step {
		count := min(step, s.Rows-lo)
		l, src, x := f.rows.Data[lo*(width+1):], s.Data[lo*stripWidth:], window.Data
		for range count {
			eliminate(x[width*stripWidth:], src, l[:width], x, l[width])
			l, src, x = l[width+1:], src[stripWidth:], x[stripWidth:]
		}
		addSquares(&sums, window.Data[width*stripWidth:(width+count)*stripWidth])
		copy(window.Data, window.Data[step*stripWidth:])
	}
	return sums
}
