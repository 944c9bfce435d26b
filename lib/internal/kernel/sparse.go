package kernel

import (
	"context"
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

// An invertedIndex lists, for each feature, the rows in which it is not zero.
// A pair of rows then costs only the features that they share.
type invertedIndex struct {
	rows    rows.Rows
	columns []column
}

type column struct {
	rows   []int32 // increasing
	values []float64
}

// sparseCost is how many steps of a dense product take as long as one scattered step.
const sparseCost = 24

// sparseIndex returns nil if dense products would be faster.
func sparseIndex(x rows.Rows) *invertedIndex {
	counts := make([]int, x.Width())
	for i := range x.Len() {
		for j := range x.At(i).NonZeros() {
			counts[j]++
		}
	}
	shared := 0.0 // features, by an average pair of rows
	for _, count := range counts {
		share := float64(count) / float64(x.Len())
		shared += share * share
	}
	if sparseCost*shared >= float64(len(counts)) {
		return nil
	}
	index := &invertedIndex{rows: x, columns: make([]column, len(counts))}
	for j, count := range counts {
		index.columns[j] = column{make([]int32, 0, count), make([]float64, 0, count)}
	}
	for i := range x.Len() {
		for j, v := range x.At(i).NonZeros() {
			c := &index.columns[j]
			c.rows, c.values = append(c.rows, int32(i)), append(c.values, v)
		}
	}
	return index
}

// nearOrigin reports whether distances can be taken from norms without the
// centring that would fill in the zeros.
func (index *invertedIndex) nearOrigin() bool {
	var squares, offset float64
	for _, c := range index.columns {
		sum := floats.Sum(c.values)
		squares += linalg.Dot(c.values, c.values)
		offset += sum * sum / float64(index.rows.Len())
	}
	return offset <= 0.99*squares
}

// filler starts each row of a block with start, and then calls add for each of
// the input's features that is not zero.
func (index *invertedIndex) filler(start func(out, x []float64), add func(out []float64, v float64, c column), then func(b block, i int)) filler {
	return func(ctx context.Context, b block) error {
		for i := range b.x.Len() {
			if err := ctx.Err(); err != nil {
				return err
			}
			out := b.row(i)
			start(out, b.x.At(i).Value)
			for j, v := range b.x.At(i).NonZeros() {
				c := index.columns[j]
				if b.gram {
					c.rows = c.rows[:sort.Search(len(c.rows), func(k int) bool { return int(c.rows[k]) >= len(out) })]
				}
				add(out, v, c)
			}
			then(b, i)
		}
		return nil
	}
}

func scatter(out []float64, v float64, c column) {
	values := c.values[:len(c.rows)]
	for k, row := range c.rows {
		out[row] += v * values[k]
	}
}

func (index *invertedIndex) products(f finisher) filler {
	return index.filler(func(out, _ []float64) { clear(out) }, scatter, func(b block, i int) { f.finish(b, i, 0, b.out.Cols) })
}

func (index *invertedIndex) squaredDistances(gamma float64, f finisher) filler {
	return index.distances(gamma, f, func(x []float64) float64 { return linalg.Dot(x, x) },
		func(out []float64, v float64, c column) { scatter(out, -2*v, c) })
}

func (index *invertedIndex) manhattan(gamma float64, f finisher) filler {
	return index.distances(gamma, f, func(x []float64) float64 { return floats.Norm(x, 1) },
		func(out []float64, v float64, c column) {
			for k, row := range c.rows {
				out[row] += math.Abs(v-c.values[k]) - math.Abs(v) - math.Abs(c.values[k])
			}
		})
}

// distances starts from the sum of two norms, which is right for rows that
// share no feature, and corrects it for each feature that they do share.
func (index *invertedIndex) distances(gamma float64, f finisher, norm func([]float64) float64, correct func([]float64, float64, column)) filler {
	norms := make([]float64, index.rows.Len())
	for j := range norms {
		norms[j] = norm(index.rows.At(j).Value)
	}
	start := func(out, x []float64) {
		copy(out, norms)
		floats.AddConst(norm(x), out)
	}
	r := newRemeasurer(gamma, norms)
	return index.filler(start, correct, func(b block, i int) {
		x := b.x.At(i)
		r.correct(b, i, 0, b.out.Cols, norm(x.Value), func(j int) float64 { return norm(gaps(x, index.rows.At(j))) })
		b.zeroDiagonal(i, 0, b.out.Cols)
		f.finish(b, i, 0, b.out.Cols)
	})
}
