package datafile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/rows"
)

// isMatrix reports whether scipy.sparse.save_npz wrote the archive.
func (z npz) isMatrix() bool {
	return slices.Contains(z.names, "format") && slices.Contains(z.names, "shape")
}

// readMatrix reads a SciPy matrix of features, whose labels are another file or another array.
func (t *Table) readMatrix(z npz) error {
	r := t.request
	if r.choosesLabels() || len(r.Arrays)+len(r.SkipColumns)+len(r.OneHot)+len(r.Folds)+len(r.Carry) > 0 || r.HasParts() {
		return errors.New("options that choose columns, and groups of rows, do not apply to a sparse matrix from SciPy")
	}
	x, err := z.matrix()
	if err = cmp.Or(err, t.checkWidth(x.Columns)); err != nil {
		return err
	}
	t.request.Raw, t.request.Features, t.request.FeatureCount = false, nil, 0
	if r.Kind != Unlabeled {
		if err := t.readMatrixLabels(z, x.Len()); err != nil {
			return err
		}
	}
	t.FeatureNames = slices.Clone(r.Features)
	if t.rows, t.X = x.Len(), nil; r.Storage != Dense {
		t.Sparse = x
		return nil
	}
	if err := checkSize(x.Len(), x.Columns); err != nil {
		return err
	}
	t.X = rows.Expand(x)
	return nil
}

func (t *Table) readMatrixLabels(z npz, n int) error {
	read := func(y *array) error { return t.readArrays(&array{rows: n, shape: []int{n, 0}, size: 1}, y, nil, nil) }
	t.labelsAlone = true
	if t.request.LabelFile != "" {
		return t.withLabelFile(read)
	}
	y, err := z.open(labelArrays...)
	if y == nil && err == nil {
		err = errors.New("a sparse matrix from SciPy has no labels; give their npy or npz file with sp.LabelFile(path)")
	}
	if err != nil {
		return err
	}
	return read(y)
}

// matrix reads a matrix in the format csr, csc or coo. Entries for one place add up.
func (z npz) matrix() (x rows.Sparse, err error) {
	format, formatErr := z.texts("format")
	shape, shapeErr := z.indices("shape", math.MaxInt32)
	if err := errors.Join(formatErr, shapeErr); err != nil {
		return x, err
	}
	if len(format) != 1 || len(shape) != 2 || shape[0] == 0 || shape[1] == 0 {
		return x, errors.New("the sparse matrix is not a table of rows and columns")
	}
	if !slices.Contains([]string{"csr", "csc", "coo"}, format[0]) {
		return x, fmt.Errorf("the sparse format %s is not supported; save the matrix's tocsr()", mention(format[0]))
	}
	n, width := int(shape[0]), int(shape[1])
	if err := checkSparse(n, width, 0); err != nil {
		return x, err
	}
	values, err := readAll(z, "data", func(v float64) (float64, bool) { return v, math.Abs(v) <= math.MaxFloat64 })
	if err != nil {
		return x, err
	}
	var row, column []int32
	var rowErr, columnErr error
	switch format[0] {
	case "csr":
		row, rowErr = z.runs(n, len(values))
		column, columnErr = z.indices("indices", width)
	case "csc":
		row, rowErr = z.indices("indices", n)
		column, columnErr = z.runs(width, len(values))
	case "coo":
		row, rowErr = z.indices("row", n)
		column, columnErr = z.indices("col", width)
	}
	if err := errors.Join(rowErr, columnErr); err != nil {
		return x, err
	}
	if len(row) != len(values) || len(column) != len(values) {
		return x, errors.New("the arrays of the sparse matrix differ in length")
	}
	return gather(n, width, row, column, values), nil
}

// gather sorts entries into their rows.
func gather(n, width int, row, column []int32, values []float64) rows.Sparse {
	x, counts := rows.Sparse{Columns: width, Rows: make([]rows.Row, n)}, make([]int, n)
	for _, i := range row {
		counts[i]++
	}
	index, value := column, values // rows that are in order already stay where they are
	if !slices.IsSorted(row) {
		index, value = make([]int32, len(column)), make([]float64, len(values))
	}
	for i, count := range counts {
		x.Rows[i] = rows.Row{Index: index[:0:count], Value: value[:0:count]}
		index, value = index[count:], value[count:]
	}
	for k, i := range row {
		r := &x.Rows[i]
		r.Index, r.Value = append(r.Index, column[k]), append(r.Value, values[k])
	}
	for i, r := range x.Rows {
		x.Rows[i] = tidy(r)
	}
	return x
}

// tidy orders a sparse row in place, adds up the entries of one column, and drops zeros.
func tidy(r rows.Row) rows.Row {
	if !slices.IsSorted(r.Index) {
		order := make([]int, len(r.Index))
		for k := range order {
			order[k] = k
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(r.Index[a], r.Index[b]) })
		values := slices.Clone(r.Value)
		for k, from := range order {
			r.Value[k] = values[from]
		}
		slices.Sort(r.Index)
	}
	kept := 0
	for k := 0; k < len(r.Index); {
		j, sum := r.Index[k], 0.0
		for ; k < len(r.Index) && r.Index[k] == j; k++ {
			sum += r.Value[k]
		}
		if sum != 0 {
			r.Index[kept], r.Value[kept] = j, sum
			kept++
		}
	}
	return rows.Row{Index: r.Index[:kept], Value: r.Value[:kept]}
}

// readAll reads an array of numbers, each of which convert must accept.
func readAll[T any](z npz, name string, convert func(float64) (T, bool)) ([]T, error) {
	a, err := z.open(name)
	switch {
	case err != nil:
		return nil, err
	case a == nil || a.holdsText() || a.columns != 1:
		return nil, fmt.Errorf("the sparse matrix lacks its list of numbers %s", quote(name))
	}
	var all []T // grows as data arrives, whatever the header declares
	for range a.rows {
		if err := a.nextRow(); err != nil {
			return nil, err
		}
		v, ok := convert(a.number(0))
		if !ok {
			return nil, fmt.Errorf("array %s of the sparse matrix holds %v, which cannot be right", name, a.number(0))
		}
		if len(all) == cap(all) {
			all = append(make([]T, 0, min(a.rows, 4*len(all)+1024)), all...)
		}
		all = append(all, v)
	}
	return all, a.close()
}

// indices reads an array of whole numbers from 0 to below limit.
func (z npz) indices(name string, limit int) ([]int32, error) {
	return readAll(z, name, func(v float64) (int32, bool) { return int32(v), v >= 0 && v < float64(limit) && !isFraction(v) })
}

// runs expands indptr, in which run i is the entries from indptr[i] to indptr[i+1], into each entry's run.
func (z npz) runs(count, entries int) ([]int32, error) {
	starts, err := z.indices("indptr", entries+1)
	if err != nil {
		return nil, err
	}
	if len(starts) != count+1 || starts[0] != 0 || !slices.IsSorted(starts) {
		return nil, errors.New("array indptr of the sparse matrix is damaged")
	}
	run := make([]int32, 0, entries)
	for i := range count {
		for range starts[i+1] - starts[i] {
			run = append(run, int32(i))
		}
	}
	return run, nil
}

// denseArray returns an array that reads as the matrix does.
func denseArray(x rows.Sparse) (*array, error) {
	a := &array{shape: []int{x.Len(), x.Columns}, rows: x.Len(), columns: x.Columns, kind: 'f', size: 8, order: binary.LittleEndian}
	a.data = &rowBytes{x: x}
	return a, checkSize(x.Len(), x.Columns)
}

// rowBytes reads as the rows of x do in an npy file.
type rowBytes struct {
	x       rows.Sparse
	pending []byte
}

func (r *rowBytes) Read(p []byte) (int, error) {
	if len(r.pending) == 0 {
		if r.x.Len() == 0 {
			return 0, io.EOF
		}
		for _, v := range r.x.At(0).Expand(r.x.Columns) {
			r.pending = binary.LittleEndian.AppendUint64(r.pending, math.Float64bits(v))
		}
		r.x.Rows = r.x.Rows[1:]
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}
