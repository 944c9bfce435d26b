package kernel

import (
	"context"
	"fmt"
	"runtime"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/rows"
)

// A Basis is a kernel with its second argument prepared for fixed rows. It is
// safe for concurrent use unless its Spec CallsUser. All rows, its own and the
// inputs', must be of one length.
type Basis struct {
	rows   rows.Rows
	fill   filler
	serial bool
	name   string
}

// A filler computes one block, on the calling goroutine.
type filler func(ctx context.Context, b block) error

// A block asks for out[i][j] = k(x[i], rows[j]), for the first out.Cols rows
// of the basis.
type block struct {
	x   rows.Rows
	out linalg.Matrix

	// In a block of the Gram matrix, x is the last x.Len() of those rows, and
	// what lies above the diagonal need not be computed.
	gram bool
}

// cols returns the number of leading columns that are needed in row i.
func (b block) cols(i int) int {
	if b.gram {
		return b.out.Cols - b.x.Len() + i + 1
	}
	return b.out.Cols
}

// row returns the part of row i that is needed.
func (b block) row(i int) []float64 { return b.out.Row(i)[:b.cols(i)] }

// NewBasis prepares a kernel for one or more rows, which it keeps.
func NewBasis(s Spec, x rows.Rows) (*Basis, error) {
	if err := s.Check(); err != nil {
		return nil, fmt.Errorf("%v: %w", s, err)
	}
	fill, err := s.filler(x)
	if err != nil {
		return nil, err
	}
	return &Basis{rows: x, fill: fill, serial: s.CallsUser(), name: "the kernel " + s.String()}, nil
}

// NewDistances returns a Basis whose values are the distances d in a Gaussian
// or Laplacian kernel exp(−γd). Rounding can leave them slightly below 0.
func NewDistances(kind Kind, gamma float64, x rows.Rows) *Basis {
	return &Basis{rows: x, fill: distances(kind, gamma, x, nil), name: "a distance"}
}

// Rows returns the rows, which the caller must not change.
func (b *Basis) Rows() rows.Rows { return b.rows }

// Len returns the number of rows.
func (b *Basis) Len() int { return b.rows.Len() }

// Gram returns the kernel matrix of the rows. Only its lower triangle is
// meaningful, and the system need not provide the pages of the rest;
// MirrorLower completes it.
func (b *Basis) Gram(ctx context.Context) (linalg.Matrix, error) {
	n := b.Len()
	if err := memory.Check(fmt.Sprintf("the kernel matrix of %d rows", n), float64(n)*float64(n)); err != nil {
		return linalg.Matrix{}, err
	}
	// Zeroing reused memory can take longer than an interrupt should wait.
	allocated := make(chan linalg.Matrix, 1)
	go func() { allocated <- linalg.New(n, n) }()
	select {
	case k := <-allocated:
		return k, b.GramInto(ctx, k)
	case <-ctx.Done():
		return linalg.Matrix{}, ctx.Err()
	}
}

// GramInto is Gram with the caller's matrix, which may be one step of a linalg.Staircase.
func (b *Basis) GramInto(ctx context.Context, k linalg.Matrix) error {
	top := k.Cols - k.Rows
	return b.blocks(ctx, k.Rows, func(lo, hi int) block {
		lo, hi = k.Rows-hi, k.Rows-lo // the longest rows first, so that the cores finish together
		return block{x: rows.Range(b.rows, top+lo, top+hi), out: k.Slice(lo, hi, 0, top+hi), gram: true}
	})
}

// Cross returns the matrix of k(x[i], rows[j]).
func (b *Basis) Cross(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
	what := fmt.Sprintf("a %d×%d kernel matrix", x.Len(), b.Len())
	if err := memory.Check(what, float64(x.Len())*float64(b.Len())); err != nil {
		return linalg.Matrix{}, err
	}
	k := linalg.New(x.Len(), b.Len())
	return k, b.CrossInto(ctx, k, x)
}

// CrossInto is Cross with the caller's matrix.
func (b *Basis) CrossInto(ctx context.Context, k linalg.Matrix, x rows.Rows) error {
	return b.blocks(ctx, x.Len(), func(lo, hi int) block {
		return block{x: rows.Range(x, lo, hi), out: k.RowSlice(lo, hi)}
	})
}

// blockRows is enough to repay the packing of the basis, and few enough that a
// block is still in the cache when its exponentials are taken.
const blockRows = 192

func (b *Basis) blocks(ctx context.Context, n int, blockOf func(lo, hi int) block) error {
	inner := linalg.Serial(ctx)
	if b.serial {
		ctx = inner
	}
	// No value depends on the block that it falls in, so the blocks can suit the cores.
	cores := runtime.GOMAXPROCS(0)
	count := cores * ((n + cores*blockRows - 1) / (cores * blockRows))
	grain := max((n+count*6-1)/max(count*6, 1)*6, 24)
	errs := make([]error, n/grain+1)
	if err := linalg.For(ctx, n, grain, func(lo, hi int) { errs[lo/grain] = b.compute(inner, blockOf(lo, hi)) }); err != nil {
		return err
	}
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *Basis) compute(ctx context.Context, blk block) error {
	if err := b.fill(ctx, blk); err != nil {
		return err
	}
	for i := range blk.x.Len() {
		row := blk.row(i)
		if squares := linalg.Dot(row, row); squares-squares == 0 {
			continue
		}
		for j, v := range row {
			if v-v != 0 {
				return fmt.Errorf("%s is %v at training row %d, want a finite number; are the features too large?", b.name, v, j)
			}
		}
	}
	return nil
}
