package linalg

import "context"

// The float32 micro-kernel updates a tile of tileRows×singleCols.
const (
	singleCols  = 16
	singleUnit  = 48  // columns that make whole tiles both ways
	singleBlock = 192 // columns whose panels stay in the second-level cache
	singleRows  = 480 // of the result, in one task

	// Adding singleGrain and taking it away leaves a multiple of 2⁻⁶¹, so that no
	// product is one of float32's slow subnormal numbers.
	singleGrain = 0x1p-8
)

// singlePanels hold depth rows in float32 twice over: in panels of tileRows
// columns, and in panels of singleCols.
type singlePanels struct {
	a, b  []float32
	depth int
}

// addSingleGram adds the Gram matrix of x's rows less center to the lower triangle
// of c, and spoils what is above it. It sums runs of blockDepth rows in float32,
// and adds up the runs in float64. c and center are padded to a multiple of singleUnit.
func (p *singlePanels) addSingleGram(ctx context.Context, x Matrix, center []float64, c Matrix) error {
	across, down := ceilDiv(c.Cols, singleBlock), ceilDiv(c.Rows, singleRows)
	for lo := 0; lo < x.Rows && ctx.Err() == nil; lo += blockDepth {
		p.fill(ctx, x.RowSlice(lo, min(lo+blockDepth, x.Rows)), center)
		_ = For(ctx, across*down, 1, func(task, _ int) {
			left := task / down * singleBlock
			top := left + task%down*singleRows
			for i := top; i < min(top+singleRows, c.Rows); i += tileRows {
				tiles := ceilDiv(min(singleBlock, i+tileRows-left), singleCols)
				singleTiles(tiles, p.depth, p.a[i*p.depth:], p.b[left*p.depth:], c.Data[i*c.Stride+left:], c.Stride)
			}
		})
	}
	return ctx.Err()
}

// fill sets the panels to x's rows less center.
func (p *singlePanels) fill(ctx context.Context, x Matrix, center []float64) {
	if p.depth = x.Rows; p.a == nil {
		p.a, p.b = make([]float32, blockDepth*len(center)), make([]float32, blockDepth*len(center))
	}
	whole := x.Cols / singleUnit * singleUnit
	_ = For(ctx, x.Rows, 32, func(lo, hi int) {
		var tail [singleUnit]float64
		for k := lo; k < hi; k++ {
			a, b := p.a[k*tileRows:], p.b[k*singleCols:]
			narrow(a, b, p.depth, x.Row(k)[:whole], center)
			if copy(tail[:], x.Row(k)[whole:]) > 0 {
				narrow(a[whole*p.depth:], b[whole*p.depth:], p.depth, tail[:], center[whole:])
			}
		}
	})
}

// narrowGo writes x − center to the first row of the panels that start at a and at b.
func narrowGo(a, b []float32, depth int, x, center []float64) {
	for j, v := range x {
		single := float32(v - center[j] + singleGrain - singleGrain)
		a[j/tileRows*tileRows*depth+j%tileRows], b[j/singleCols*singleCols*depth+j%singleCols] = single, single
	}
}

// singleTilesGo adds aᵀ·b to a row of tiles of c. b holds a panel for each.
func singleTilesGo(tiles, depth int, a, b []float32, c []float64, stride int) {
	for j := range tiles * singleCols {
		panel := b[j/singleCols*singleCols*depth+j%singleCols:]
		for i := range tileRows {
			var sum float32
			for k := range depth {
				sum += a[k*tileRows+i] * panel[k*singleCols]
			}
			c[i*stride+j] += float64(sum)
		}
	}
}
