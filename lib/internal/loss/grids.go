package loss

import (
	"context"
	"errors"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/joint"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/ssvm"
)

func init() { register("grid hamming", GridHamming{}) }

// GridHamming is the share of pixels at which two binary images differ.
type GridHamming struct{ Rows, Columns int }

func (g GridHamming) Define() (Info, Rule) {
	return on(output.Grids(g.Rows, g.Columns), "Hamming", "(1/pixels) Σ_p 1(z_p ≠ y_p)"), g
}

func (g GridHamming) pixels() Hamming { return Hamming{g.Rows * g.Columns} }

func (g GridHamming) layout() Layout {
	return Layout{Name: "a grid, by graph cut", Outputs: 1, Shared: joint.Grid(g).Shared(), Parts: g.Rows * g.Columns, NonNegative: true, MarginOnly: true}
}

func (g GridHamming) Of(z, y any) float64 { return g.pixels().Of(output.Pixels(z), output.Pixels(y)) }

func pixelSigns(row []float64, weight float64, grid any) {
	output.AddSigns(row, weight, output.Pixels(grid))
}

func (g GridHamming) decode(_ context.Context, theta []float64) (any, error) {
	return output.GridOf(joint.BestSet(theta), g.Columns), g.layout().CheckParts(len(theta))
}

func (g GridHamming) Bind(_ context.Context, ys []any) (Decoder, error) {
	return Decoder{U: embed(ys, g.Rows*g.Columns, pixelSigns), Decode: g.decode}, nil
}

func (g GridHamming) BindParts(_ context.Context, ys []any, parts []int) (Decoder, error) {
	n := g.Rows * g.Columns
	u := embedding.New(len(ys)*n, 1, func(theta []float64, weight float64, i int) {
		theta[0] += weight * (2*linalg.Indicator(ys[i/n].([][]bool)[i%n/g.Columns][i%g.Columns]) - 1)
	})
	return Decoder{U: u, Decode: g.decode}, g.layout().checkRows(parts)
}

func (g GridHamming) Affine() (Affine, error) {
	a, err := g.pixels().Affine()
	a.F, a.U = times(-0.5/a.Rank, pixelSigns), times(1, pixelSigns)
	return a, err
}

var errWholeImage = errors.New("each pixel must be a part: set the data's PartWidth to the number of features of a pixel")

func (g GridHamming) Oracle(need Need) (Oracle, error) {
	if !need.Structured {
		return Oracle{}, errWholeImage
	}
	return Oracle{
		Layout:  g.layout(),
		Example: func(y any, _ int) (ssvm.Example, error) { return joint.Grid(g).Example(output.Pixels(y)), nil },
		Best:    func(scores []float64) any { return output.GridOf(joint.Grid(g).Best(scores), g.Columns) },
	}, nil
}
