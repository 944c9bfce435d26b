package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Reduction writes a symmetric matrix as Q·B·Qᵀ, with Q orthogonal and B a
// band. Every shift of the matrix then shares Q, and B + shift·I is cheap to factorise.
//
// A band of width 1 is the classical tridiagonal form. A wider one is block
// tridiagonal, and is reached by matrix products alone, where half the work of
// the classical reduction waits for memory.
type Reduction struct {
	width int
	band  Matrix // row i holds B[i][i−width], …, B[i][i]

	// Column j of reflectors is the unit vector, or 0, of the jth Householder
	// reflection; Q is their product. It starts in row j+width.
	reflectors Matrix
	couplings  []Matrix // of each group of them
}

// Reduce reads the lower triangle of a, and takes over all of a's storage. B
// has width diagonals on each side of the main one.
func Reduce(ctx context.Context, a Matrix, width int) (*Reduction, error) {
	mustAgree("rows and columns", a.Rows, a.Cols)
	n := a.Rows
	r := &Reduction{width: width, band: New(n, width+1), reflectors: a}
	panel, work := New(width, n), New(n, 3*width)
	for lo := 0; lo < n; lo += width {
		hi := min(lo+width, n)
		for i := lo; i < hi; i++ {
			copy(r.band.Row(i)[width-(i-lo):], a.Row(i)[lo:i+1])
		}
		if hi == n {
			break
		}
		below, vt := a.Slice(hi, n, lo, hi), View(width, n-hi, panel.Data)
		vt.CopyTransposed(below)
		triangularize(vt, func(i, j int, v float64) { r.band.Set(hi+i, j-i, v) })
		below.CopyTransposed(vt)
		if err := reflectBothSides(ctx, a.Slice(hi, n, hi, n), below, vt, work.RowSlice(0, n-hi)); err != nil {
			return nil, err
		}
	}
	for i := range n {
		clear(a.Row(i)[max(i-width+1, 0):min(i+groupSize, n)]) // above the reflectors' starts
	}
	r.couplings = make([]Matrix, ceilDiv(max(n-width, 0), groupSize))
	return r, For(ctx, len(r.couplings), 1, func(k, _ int) {
		r.couplings[k], _ = coupling(Serial(ctx), Trans, r.group(k*groupSize)) // For reports a cancellation
	})
}

// triangularize is the QR factorisation of the matrix whose columns are vt's
// rows. It hands over each element of R, and leaves the reflectors in vt.
func triangularize(vt Matrix, setR func(i, j int, v float64)) {
	dots := make([]float64, vt.Rows)
	for j := range vt.Rows {
		row := vt.Row(j)
		for i := range min(j, vt.Cols) {
			setR(i, j, row[i])
			row[i] = 0
		}
		if j >= vt.Cols {
			continue
		}
		v := row[j:]
		setR(j, j, householder(v))
		rest := vt.Slice(j+1, vt.Rows, j, vt.Cols)
		Gemv(NoTrans, -2, rest, v, 0, dots[:rest.Rows])
		for i := range rest.Rows {
			Axpy(dots[i], v, rest.Row(i))
		}
	}
}

// householder replaces x by a unit v such that (I − 2vvᵀ)x = (first, 0, …, 0).
func householder(x []float64) (first float64) {
	norm := math.Sqrt(Dot(x, x))
	if norm < 1e-140 || norm > 1e140 { // the squares may have left the range of float64
		largest := floats.Norm(x, math.Inf(1))
		if largest == 0 {
			return 0
		}
		for i := range x {
			x[i] /= largest
		}
		return largest * householder(x)
	}
	first = -math.Copysign(norm, x[0])
	x[0] -= first
	floats.Scale(1/math.Sqrt(2*norm*math.Abs(x[0])), x)
	return first
}

// coupling returns the lower triangular S for which the product of the
// reflections in v's columns is H = I − V·S⁻ᵀ·Vᵀ.
func coupling(ctx context.Context, op Op, v Matrix) (Matrix, error) {
	count, _ := v.dims(op)
	s := New(count, count)
	err := Syrk(ctx, op, 1, v, 0, s)
	for i := range count {
		s.Set(i, i, 0.5)
	}
	return s, err
}

// reflectBothSides sets the lower triangle of a to that of Hᵀ·a·H, which is
// a − V·Wᵀ − W·Vᵀ for W = X − ½·V·S⁻¹·Vᵀ·X and X = a·V·S⁻ᵀ.
func reflectBothSides(ctx context.Context, a, v, vt, work Matrix) error {
	n, b := v.Rows, v.Cols
	s, _ := coupling(ctx, NoTrans, vt)
	work.Slice(0, n, 0, b).CopyFrom(v)
	work.Slice(0, n, 2*b, 3*b).CopyFrom(v)
	v = work.Slice(0, n, 0, b)
	w, g := work.Slice(0, n, b, 2*b), New(b, b)
	// These fail only when ctx is cancelled, which the last reports.
	_ = Symm(ctx, 1, a, v, 0, w)
	_ = SolveRight(ctx, Trans, s, w)
	_ = Gemm(ctx, NoTrans, NoTrans, 1, vt, w, 0, g)
	_ = SolveLeft(ctx, NoTrans, s, g)
	_ = Gemm(ctx, NoTrans, NoTrans, -0.5, v, g, 1, w)
	return GemmLower(ctx, NoTrans, Trans, -1, work.Slice(0, n, 0, 2*b), work.Slice(0, n, b, 3*b), 1, a)
}

// groupSize is the number of reflections that are applied together.
const groupSize = 96

// group returns the reflectors from column lo, without the zeros above them.
func (r *Reduction) group(lo int) Matrix {
	n := r.reflectors.Rows
	return r.reflectors.Slice(lo+r.width, n, lo, min(lo+groupSize, n-r.width))
}

// Rotate overwrites b with Qᵀ·b.
func (r *Reduction) Rotate(ctx context.Context, b Matrix) error {
	mustAgree("rows", b.Rows, r.reflectors.Rows)
	work := Borrow(groupSize, b.Cols)
	defer Return(work)
	for lo := 0; lo+r.width < b.Rows && ctx.Err() == nil; lo += groupSize {
		v, rest := r.group(lo), b.RowSlice(lo+r.width, b.Rows)
		s, w := r.couplings[lo/groupSize], work.RowSlice(0, v.Cols)
		_ = Gemm(ctx, Trans, NoTrans, 1, v, rest, 0, w)
		_ = SolveLeft(ctx, NoTrans, s, w)
		_ = Gemm(ctx, NoTrans, NoTrans, -1, v, w, 1, rest)
	}
	return ctx.Err()
}

// Rotation overwrites qt with Qᵀ, in two thirds of the time that Rotate would
// take on the identity.
func (r *Reduction) Rotation(ctx context.Context, qt Matrix) error {
	n := r.reflectors.Rows
	for i := range n {
		clear(qt.Row(i))
	}
	qt.AddDiagonal(1)
	work := Borrow(n, groupSize)
	defer Return(work)
	for lo := (n - r.width - 1) / groupSize * groupSize; lo >= 0 && n > r.width && ctx.Err() == nil; lo -= groupSize {
		v, rest := r.group(lo), qt.Slice(lo+r.width, n, lo+r.width, n)
		s, w := r.couplings[lo/groupSize], View(v.Rows, v.Cols, work.Data)
		// w = rest·v, where the first v.Cols rows and columns of rest are still the identity's.
		c, m := v.Cols, v.Rows
		w.RowSlice(0, c).CopyFrom(v.RowSlice(0, c))
		_ = Gemm(ctx, NoTrans, NoTrans, 1, rest.Slice(c, m, c, m), v.RowSlice(c, m), 0, w.RowSlice(c, m))
		_ = SolveRight(ctx, NoTrans, s, w)
		_ = Gemm(ctx, NoTrans, Trans, -1, w, v, 1, rest)
	}
	return ctx.Err()
}
