// Package rows holds inputs as the learners see them: a row of numbers for each
// example, stored densely or by its non-zeros.
package rows

// Rows is a list of rows. They are read-only, so goroutines may share them.
type Rows interface {
	Len() int
	// Width is the number of columns. Dense rows of parts may differ in length,
	// and then it is the length of the first.
	Width() int
	// At returns row i without copying it.
	At(i int) Row
	// Pick returns the given rows, in that order, sharing their numbers.
	Pick(indices []int) Rows
}

// A Row is one input. If Index is nil, Value holds every column. Otherwise
// Value[k] is in column Index[k], the indices increase, and the rest are zero.
// A row with no Value is all zeros either way.
type Row struct {
	Index []int32
	Value []float64
}

// Dot returns the product of r with w, which has an entry for each column.
func (r Row) Dot(w []float64) float64 {
	var sum float64
	if r.Index == nil {
		for j, v := range r.Value {
			sum += v * w[j]
		}
		return sum
	}
	for k, j := range r.Index {
		sum += r.Value[k] * w[j]
	}
	return sum
}

// AddTo adds scale·r to w, which has an entry for each column.
func (r Row) AddTo(w []float64, scale float64) {
	if r.Index == nil {
		for j, v := range r.Value {
			w[j] += scale * v
		}
		return
	}
	for k, j := range r.Index {
		w[j] += scale * r.Value[k]
	}
}

// Expand returns r with all of its width columns. A dense row is not copied.
func (r Row) Expand(width int) []float64 {
	if r.Index == nil && len(r.Value) > 0 {
		return r.Value
	}
	full := make([]float64, width)
	r.AddTo(full, 1)
	return full
}

// Dense stores every number of every row.
type Dense [][]float64

func (d Dense) Len() int     { return len(d) }
func (d Dense) At(i int) Row { return Row{Value: d[i]} }

func (d Dense) Width() int {
	if len(d) == 0 {
		return 0
	}
	return len(d[0])
}

func (d Dense) Pick(indices []int) Rows {
	picked := make(Dense, len(indices))
	for k, i := range indices {
		picked[k] = d[i]
	}
	return picked
}

// Sparse stores the non-zeros of each row, in Rows whose Index is set.
type Sparse struct {
	Columns int
	Rows    []Row
}

func (s Sparse) Len() int     { return len(s.Rows) }
func (s Sparse) Width() int   { return s.Columns }
func (s Sparse) At(i int) Row { return s.Rows[i] }

func (s Sparse) Pick(indices []int) Rows {
	picked := Sparse{Columns: s.Columns, Rows: make([]Row, len(indices))}
	for k, i := range indices {
		picked.Rows[k] = s.Rows[i]
	}
	return picked
}

// Expand returns every row of x with all its columns. Dense rows are not copied.
func Expand(x Rows) Dense {
	if dense, ok := x.(Dense); ok {
		return dense
	}
	dense := make(Dense, x.Len())
	for i := range dense {
		dense[i] = x.At(i).Expand(x.Width())
	}
	return dense
}
