package ssvm

import (
	"slices"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

// An Entry is a value for one output of one part.
type Entry struct {
	Part, Output int
	Value        float64
}

// A Basis holds the features of the training parts, and a weight vector for
// each output.
type Basis interface {
	Outputs() int

	// Score returns the inner product of an output's weights and a part's features.
	Score(part, output int) float64

	// Add adds step times a part's features to an output's weights.
	Add(part, output int, step float64)

	// Respond sets each of to to the change in its score that adding from would make.
	Respond(to, from []Entry)

	SquaredNorm() float64

	// Weights returns a row for each output, without copying.
	Weights() []float64
}

// linear holds the weights themselves.
type linear struct {
	rows             []row
	weights, scratch linalg.Matrix // scratch is zero between uses
}

// A row is dense if its index is nil.
type row struct {
	sparse
	norm float64 // squared
}

func (r row) dot(w []float64) float64 {
	if r.index == nil {
		return linalg.Dot(r.value, w)
	}
	return r.sparse.dot(w)
}

func (r row) addTo(w []float64, step float64) {
	if r.index == nil {
		linalg.Axpy(step, r.value, w)
	} else {
		r.sparse.addTo(w, step)
	}
}

// clearIn undoes addTo on zeros.
func (r row) clearIn(w []float64) {
	if r.index == nil {
		clear(w)
	}
	for _, j := range r.index {
		w[j] = 0
	}
}

// NewLinear returns the basis of the given features, and then a constant 1 if
// intercept is set. Its Weights have a column for each feature.
func NewLinear(parts rows.Rows, outputs int, intercept bool) Basis {
	b, width := &linear{rows: make([]row, parts.Len())}, parts.Width()
	if intercept {
		width++
	}
	for i := range b.rows {
		x := parts.At(i).Compact()
		if intercept {
			x = rows.Row{Index: slices.Concat(x.Index, []int32{int32(width - 1)}), Value: slices.Concat(x.Value, []float64{1})}
		}
		// A gathered product costs about as much as eight dense ones.
		if 8*len(x.Index) >= width {
			x = rows.Row{Value: x.Expand(width)}
		}
		b.rows[i] = row{sparse{x.Index, x.Value}, linalg.Dot(x.Value, x.Value)}
	}
	b.weights, b.scratch = linalg.New(outputs, width), linalg.New(outputs, width)
	return b
}

func (b *linear) Outputs() int                   { return b.weights.Rows }
func (b *linear) Weights() []float64             { return b.weights.Data }
func (b *linear) SquaredNorm() float64           { return linalg.Dot(b.weights.Data, b.weights.Data) }
func (b *linear) Score(part, output int) float64 { return b.rows[part].dot(b.weights.Row(output)) }

func (b *linear) Add(part, output int, step float64) { b.rows[part].addTo(b.weights.Row(output), step) }

func (b *linear) Respond(to, from []Entry) {
	if len(to) == 0 {
		return
	}
	elsewhere := func(e Entry) bool { return e.Part != to[0].Part }
	if !slices.ContainsFunc(to, elsewhere) && !slices.ContainsFunc(from, elsewhere) {
		for _, e := range from {
			b.scratch.Row(e.Output)[0] = e.Value
		}
		for k, e := range to {
			to[k].Value = b.rows[e.Part].norm * b.scratch.Row(e.Output)[0]
		}
		for _, e := range from {
			b.scratch.Row(e.Output)[0] = 0
		}
		return
	}
	for _, e := range from {
		b.rows[e.Part].addTo(b.scratch.Row(e.Output), e.Value)
	}
	for k, e := range to {
		to[k].Value = b.rows[e.Part].dot(b.scratch.Row(e.Output))
	}
	for _, e := range from {
		b.rows[e.Part].clearIn(b.scratch.Row(e.Output))
	}
}

// kernelized holds each output's weights as a sum over the parts. It keeps all
// the scores up to date, since a step changes few outputs.
type kernelized struct {
	gram, coefficients, scores linalg.Matrix
	byOutput                   [][]Entry // empty between uses
}

// NewKernel returns the basis whose parts have the given full Gram matrix. Its
// Weights have a column for each part.
func NewKernel(gram linalg.Matrix, outputs int) Basis {
	return &kernelized{gram, linalg.New(outputs, gram.Rows), linalg.New(outputs, gram.Rows), make([][]Entry, outputs)}
}

func (b *kernelized) Outputs() int                   { return b.scores.Rows }
func (b *kernelized) Weights() []float64             { return b.coefficients.Data }
func (b *kernelized) SquaredNorm() float64           { return linalg.Dot(b.coefficients.Data, b.scores.Data) }
func (b *kernelized) Score(part, output int) float64 { return b.scores.At(output, part) }

func (b *kernelized) Add(part, output int, step float64) {
	b.coefficients.Row(output)[part] += step
	linalg.Axpy(step, b.gram.Row(part), b.scores.Row(output))
}

func (b *kernelized) Respond(to, from []Entry) {
	for _, e := range from {
		b.byOutput[e.Output] = append(b.byOutput[e.Output], e)
	}
	for k, e := range to {
		sum, similarities := 0.0, b.gram.Row(e.Part)
		for _, f := range b.byOutput[e.Output] {
			sum += f.Value * similarities[f.Part]
		}
		to[k].Value = sum
	}
	for _, e := range from {
		b.byOutput[e.Output] = b.byOutput[e.Output][:0]
	}
}
