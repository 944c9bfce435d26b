package linalg

import (
	"cmp"
	"context"
	"sync/atomic"
)

// Each calls do for 0 to n−1, on all cores unless serial is set. It stops at an
// interrupt or an error, and returns the error of the lowest index.
func Each(ctx context.Context, n int, serial bool, do func(i int) error) error {
	if serial {
		ctx = Serial(ctx)
	}
	type failure struct {
		index int
		err   error
	}
	var first atomic.Pointer[failure]
	first.Store(&failure{index: n})
	err := For(ctx, n, 1, func(i, _ int) {
		if i > first.Load().index {
			return
		}
		if err := do(i); err != nil {
			for old := first.Load(); i < old.index && !first.CompareAndSwap(old, &failure{i, err}); {
				old = first.Load()
			}
		}
	})
	return cmp.Or(err, first.Load().err)
}
