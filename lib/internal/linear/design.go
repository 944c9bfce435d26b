package linear

import (
	"cmp"
	"context"
	"errors"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

// Rows are narrow, and solved in the primal, if they have at most fewColumns. Up
// to manyColumns they still are if a d×d matrix is not far larger than they are.
const (
	fewColumns  = 256
	manyColumns = 2048
)

// A design is the inputs, with what fits of any targets need to know of them.
type design struct {
	x       rows.Rows
	squares []float64     // ‖x_i‖²
	scale   float64       // their mean, or 1 if that is 0
	every   []int32       // the indices of a dense row, if the rows are wide
	gram    linalg.Matrix // the lower triangle of [X 1]ᵀ[X 1], if the rows are narrow
}

func newDesign(ctx context.Context, x rows.Rows) (*design, error) {
	if x.Len() == 0 {
		return nil, errors.New("there are no rows to fit")
	}
	d := &design{x: x, squares: make([]float64, x.Len())}
	for i := range d.squares {
		v := x.At(i).Value
		d.squares[i] = linalg.Dot(v, v)
		d.scale += d.squares[i]
	}
	if !linalg.Finite(d.scale) {
		return nil, errors.New("the features are too large: their squares are not finite")
	}
	d.scale = cmp.Or(d.scale/float64(x.Len()), 1)
	if Narrow(x) {
		return d, d.formGram(ctx)
	}
	d.every = upTo(x.Width())
	return d, nil
}

func (d *design) indices(x rows.Row) []int32 {
	if x.Index == nil {
		return d.every[:len(x.Value)]
	}
	return x.Index
}

// Narrow reports whether x is solved in the primal, where every link is quick at any penalty.
func Narrow(x rows.Rows) bool {
	stored, width := 0, x.Width()
	for i := range x.Len() {
		stored += len(x.At(i).Value)
	}
	return width <= fewColumns || width <= manyColumns && width*width <= 4*stored
}

func (d *design) narrow() bool { return d.gram.Rows > 0 }

// tolerance returns the default of Settings.Tolerance.
func (d *design) tolerance() float64 {
	if d.narrow() {
		return primalTolerance
	}
	return dualTolerance
}

func (d *design) formGram(ctx context.Context) error {
	n, width := d.x.Len(), d.x.Width()
	d.gram = linalg.New(width+1, width+1)
	buffer := linalg.New(min(n, 512), width+1)
	for from := 0; from < n; from += buffer.Rows {
		block := buffer.RowSlice(0, min(buffer.Rows, n-from))
		clear(buffer.Data)
		for k := range block.Rows {
			d.x.At(from+k).AddTo(block.Row(k), 1)
			block.Set(k, width, 1)
		}
		if err := linalg.AddGram(ctx, block, d.gram); err != nil {
			return err
		}
	}
	return nil
}
