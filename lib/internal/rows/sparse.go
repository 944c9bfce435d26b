package rows

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
)

// IsSparse reports whether x is stored by its non-zeros.
func IsSparse(x Rows) bool {
	_, sparse := x.(Sparse)
	return sparse
}

// Column returns the column of Value[k].
func (r Row) Column(k int) int {
	if r.Index == nil {
		return k
	}
	return int(r.Index[k])
}

// NonZeros yields each column in which r is not 0, with its value.
func (r Row) NonZeros() iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for k, v := range r.Value {
			if v != 0 && !yield(r.Column(k), v) {
				return
			}
		}
	}
}

// Compact returns a sparse copy of r.
func (r Row) Compact() Row {
	count := 0
	for range r.NonZeros() {
		count++
	}
	compact := Row{make([]int32, 0, count), make([]float64, 0, count)}
	for j, v := range r.NonZeros() {
		compact.Index, compact.Value = append(compact.Index, int32(j)), append(compact.Value, v)
	}
	return compact
}

// Compact returns x as sparse rows. Those that already are, are not copied.
func Compact(x Rows) Sparse {
	if sparse, ok := x.(Sparse); ok {
		return sparse
	}
	sparse := Sparse{Columns: x.Width(), Rows: make([]Row, x.Len())}
	for i := range sparse.Rows {
		sparse.Rows[i] = x.At(i).Compact()
	}
	return sparse
}

// Density returns the share of the numbers of x that are not 0.
func Density(x Rows) float64 {
	count := 0.0
	for i := range x.Len() {
		for range x.At(i).NonZeros() {
			count++
		}
	}
	return count / max(float64(x.Len())*float64(x.Width()), 1)
}

// Map returns x with the stored values of each row changed in a copy.
func Map(x Rows, change func(Row)) Rows {
	changed := func(i int) Row {
		r := Row{x.At(i).Index, slices.Clone(x.At(i).Value)}
		change(r)
		return r
	}
	if IsSparse(x) {
		sparse := Sparse{Columns: x.Width(), Rows: make([]Row, x.Len())}
		for i := range sparse.Rows {
			sparse.Rows[i] = changed(i)
		}
		return sparse
	}
	dense := make(Dense, x.Len())
	for i := range dense {
		dense[i] = changed(i).Value
	}
	return dense
}

// SquaredDistance returns ‖a − b‖².
func SquaredDistance(a, b Row) (sum float64) {
	for k, l := 0, 0; k < len(a.Value) || l < len(b.Value); {
		var difference float64
		i, j := a.columnOrEnd(k), b.columnOrEnd(l)
		if i <= j {
			difference, k = a.Value[k], k+1
		}
		if j <= i {
			difference, l = difference-b.Value[l], l+1
		}
		sum += difference * difference
	}
	return sum
}

func (r Row) columnOrEnd(k int) int {
	if k == len(r.Value) {
		return math.MaxInt
	}
	return r.Column(k)
}

// Check names the first fault in rows that may come from a damaged file.
func (s Sparse) Check() error {
	if s.Columns < 0 || s.Columns > math.MaxInt32 {
		return fmt.Errorf("sparse rows cannot have %d columns", s.Columns)
	}
	for i, r := range s.Rows {
		if len(r.Index) != len(r.Value) {
			return fmt.Errorf("row %d has %d indices and %d values", i, len(r.Index), len(r.Value))
		}
		for k, j := range r.Index {
			if j < 0 || int(j) >= s.Columns || k > 0 && j <= r.Index[k-1] {
				return fmt.Errorf("row %d: feature %d is out of order, or not among %d", i, j, s.Columns)
			}
			if v := r.Value[k]; v-v != 0 {
				return fmt.Errorf("row %d: feature %d is %v", i, j, v)
			}
		}
	}
	return nil
}

// Store returns x in the one of two fields of a saved state that suits it.
func Store(x Rows) ([][]float64, *Sparse) {
	if sparse, ok := x.(Sparse); ok {
		return nil, &sparse
	}
	dense, _ := x.(Dense)
	return dense, nil
}

// Restore undoes Store, and checks that there are rows, all finite and of one width.
func Restore(dense [][]float64, sparse *Sparse) (Rows, error) {
	if sparse != nil && sparse.Len() > 0 {
		return *sparse, sparse.Check()
	}
	if len(dense) == 0 {
		return nil, errors.New("there are no rows")
	}
	for i, row := range dense {
		if err := Check(row, len(dense[0]), false, "row 0 has"); err != nil {
			return nil, fmt.Errorf("row %d: %w", i, err)
		}
	}
	return Dense(dense), nil
}

// PartCount returns the number of parts of the given width in r. A sparse row
// stores an entry in its last part, even if that is 0.
func (r Row) PartCount(width int) int {
	if len(r.Value) == 0 {
		return 0
	}
	return r.Column(len(r.Value)-1)/width + 1
}

func sparseParts(x Rows, width int) (_ Rows, starts []int) {
	parts := Sparse{Columns: width}
	starts = make([]int, 1, x.Len()+1)
	for i := range x.Len() {
		row := x.At(i)
		index := make([]int32, len(row.Index))
		for part, from, to := 0, 0, 0; part < row.PartCount(width); part, from = part+1, to {
			for ; to < len(index) && int(row.Index[to]) < (part+1)*width; to++ {
				index[to] = row.Index[to] - int32(part*width)
			}
			parts.Rows = append(parts.Rows, Row{index[from:to:to], row.Value[from:to:to]})
		}
		starts = append(starts, parts.Len())
	}
	return parts, starts
}

// JoinParts undoes Parts.
func JoinParts(parts Sparse, starts []int) (Sparse, error) {
	x := Sparse{Rows: make([]Row, len(starts)-1)}
	for i := range x.Rows {
		own := parts.Rows[starts[i]:starts[i+1]]
		if len(own) > math.MaxInt32/parts.Columns {
			return Sparse{}, fmt.Errorf("row %d has %d parts of %d features, and the limit is 2³¹ features in all", i, len(own), parts.Columns)
		}
		var row Row
		for k, part := range own {
			if len(part.Index) == 0 && k == len(own)-1 {
				part = Row{[]int32{0}, []float64{0}}
			}
			for _, j := range part.Index {
				row.Index = append(row.Index, int32(k*parts.Columns)+j)
			}
			row.Value = append(row.Value, part.Value...)
		}
		x.Rows[i], x.Columns = row, max(x.Columns, len(own)*parts.Columns)
	}
	return x, nil
}

// Portable is rows, or none, as plain data.
type Portable struct {
	Dense  Dense
	Sparse *Sparse
}

// PortableOf shares the numbers of x, which may be nil.
func PortableOf(x Rows) Portable {
	dense, sparse := Store(x)
	return Portable{dense, sparse}
}

// Rows undoes PortableOf.
func (p Portable) Rows() Rows {
	switch {
	case p.Sparse != nil:
		return *p.Sparse
	case p.Dense != nil:
		return p.Dense
	}
	return nil
}
