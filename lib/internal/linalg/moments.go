package linalg

import "context"

// AddGram adds aᵀ·a to the lower triangle of c, and uses a's sparsity if that pays.
func AddGram(ctx context.Context, a, c Matrix) error {
	if !SparseGram(a) {
		return Syrk(ctx, Trans, 1, a, 1, c)
	}
	var present []int
	for i := 0; i < a.Rows && ctx.Err() == nil; i++ {
		row := a.Row(i)
		present = present[:0]
		for j, v := range row {
			if v == 0 {
				continue
			}
			present = append(present, j)
			sums := c.Row(j)
			for _, k := range present {
				sums[k] += v * row[k]
			}
		}
	}
	return ctx.Err()
}

// SparseGram reports whether AddGram would use a's sparsity.
func SparseGram(a Matrix) bool { return a.sparserThan(1.0 / 12) }

// AddCross adds aᵀ·b to c, and uses a's sparsity if that pays.
func AddCross(ctx context.Context, a, b, c Matrix) error {
	if !a.sparserThan(1.0 / 10) {
		return Gemm(ctx, Trans, NoTrans, 1, a, b, 1, c)
	}
	return For(ctx, b.Cols, 1024, func(lo, hi int) {
		for i := range a.Rows {
			for j, v := range a.Row(i) {
				if v != 0 {
					Axpy(v, b.Row(i)[lo:hi], c.Row(j)[lo:hi])
				}
			}
		}
	})
}

// sparserThan reports whether at most that share of the elements are not zero.
func (m Matrix) sparserThan(share float64) bool {
	allowed := int(share * float64(m.Rows*m.Cols))
	for i := range m.Rows {
		for _, v := range m.Row(i) {
			if v != 0 {
				allowed--
			}
		}
		if allowed < 0 {
			return false
		}
	}
	return true
}
