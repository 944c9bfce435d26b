package datafile

import (
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/internal/rows"
)

func numpyFile(name string) string { return filepath.Join("..", "..", "sp", "testdata", "numpy", name) }

func wideARFF(columns int) string {
	var head strings.Builder
	head.WriteString("@relation 'r: -C 1'\n@attribute p {0,1}\n")
	for j := range columns {
		fmt.Fprintf(&head, "@attribute a%d real\n", j)
	}
	return head.String() + "@data\n"
}

func TestSparseRowsEqualDenseOnes(t *testing.T) {
	const arff = "@relation r\n@attribute a real\n@attribute s {7,0}\n@attribute site {hill,lake}\n@attribute c {x,y}\n@data\n{2 lake,0 2}\n0,0,hill,y\n{1 0}\n"
	for _, c := range []struct {
		content string
		r       Request
	}{
		{"0 3:1 1:2\n1\n0 1:5 2:0 3:7\n", Request{}},
		{"0 1:1 2:2\n1 0:3\n", Request{FeatureCount: 5}},
		{arff, Request{}},
		{arff, Request{Features: []string{"site=lake", "s", "site=hill", "a"}}},
		{"a,b,c\n0,1.5,x\nTrue,0,y\n", Request{}},
	} {
		c.r.Kind = Classes
		dense, denseErr := parse("data", strings.NewReader(c.content), c.r)
		c.r.Storage = Sparse
		sparse, err := parse("data", strings.NewReader(c.content), c.r)
		if err != nil || denseErr != nil {
			t.Fatal(err, denseErr)
		}
		if got := rows.Expand(sparse.Sparse); sparse.X != nil || !reflect.DeepEqual(got, rows.Dense(dense.X)) {
			t.Errorf("%q: got %v, want %v", c.content, got, dense.X)
		}
		for _, row := range sparse.Sparse.Rows {
			if tidied := tidy(rows.Row{Index: append([]int32{}, row.Index...), Value: append([]float64{}, row.Value...)}); fmt.Sprint(tidied) != fmt.Sprint(row) {
				t.Errorf("%q: the row %v is out of order or has zeros", c.content, row)
			}
		}
	}
}

func TestLargeSparseFilesTakeLittleMemory(t *testing.T) {
	for content, want := range map[string]string{
		strings.Repeat("0 2:1 30000000:4\n", 20000):                "20000 30000000 {[1 29999999] [1 4]}",
		wideARFF(20000) + strings.Repeat("{0 1,9 2,3 5}\n", 20000): "20000 20000 {[2 8] [5 2]}",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		table, _, err := interpret(strings.NewReader(content), Request{Kind: Sets, Storage: DenseOrSparse})
		runtime.ReadMemStats(&after)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(table.Sparse.Len(), table.Sparse.Width(), table.Sparse.At(19999)); got != want || after.TotalAlloc-before.TotalAlloc > 64<<20 {
			t.Errorf("got %s in %d bytes, want %s", got, after.TotalAlloc-before.TotalAlloc, want)
		}
	}
}

// SciPy wrote the matrices. That in coo has its entries out of order, and one in two parts.
func TestReadsSciPyMatrices(t *testing.T) {
	want := rows.Dense{{0, 2.5, 0, -1}, {0, 0, 0, 0}, {3, 0, 0, 4}}
	for _, format := range []string{"csr", "csc", "coo"} {
		table, err := Read(numpyFile("scipy_"+format+".npz"), Request{Kind: Sets, Storage: DenseOrSparse, LabelFile: numpyFile("scipy_labels.npz")})
		if err != nil {
			t.Fatal(err)
		}
		sets, _, err := table.Sets()
		if got := rows.Expand(table.Sparse); err != nil || !reflect.DeepEqual(got, want) || fmt.Sprint(sets) != "[[true false] [false false] [true true]]" {
			t.Errorf("%s: got %v %v (%v)", format, got, sets, err)
		}
	}
	wide, err := Read(numpyFile("scipy_wide.npz"), Request{Kind: Classes, Storage: DenseOrSparse, LabelFile: numpyFile("y.npy")})
	if err != nil || fmt.Sprint(wide.Sparse) != "{3000000 [{[5] [1]} {[2999999] [2]} {[7] [3]}]}" {
		t.Errorf("got %v (%v)", wide, err)
	}
	if dense, err := Read(numpyFile("scipy_csr.npz"), Request{}); err != nil || !reflect.DeepEqual(rows.Dense(dense.X), want) {
		t.Errorf("got %v (%v), want %v", dense, err, want)
	}
	for name, want := range map[string]string{"scipy_dia.npz": "tocsr()", "scipy_csr.npz": "sp.LabelFile"} {
		if _, err := Read(numpyFile(name), Request{Kind: Classes}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

// endless repeats a text, and counts how much of it was taken.
type endless struct {
	text  string
	taken int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.taken%len(e.text):])
	e.taken += n
	return n, nil
}

func TestStreamReadsNoMoreThanItHandsOver(t *testing.T) {
	for _, c := range []struct{ head, row string }{
		{"id,b,a\n", "u,2,1\n"}, {"", "0 1:1 2:2\n"}, {"@relation r\n@attribute a real\n@attribute b real\n@data\n", "{0 1,1 2}\n"},
		{npyFile("|u1", "False", "100000000, 2", ""), "\x01\x02"},
	} {
		source, seen := &endless{text: c.row}, 0
		r := Request{Features: []string{"a", "b"}, FeatureCount: 2}
		err := Stream("-", io.MultiReader(strings.NewReader(c.head), source), r, func(block *Table) error {
			if seen += block.Len(); len(block.X) != blockRows || fmt.Sprint(block.X[blockRows-1]) != "[1 2]" || source.taken > seen*len(c.row)+2*bufferSize {
				t.Fatalf("%q: got %d rows like %v after %d bytes", c.row, len(block.X), block.X[0], source.taken)
			}
			if seen < 3*blockRows {
				return nil
			}
			return io.ErrShortWrite
		})
		if err == nil || err.Error() != io.ErrShortWrite.Error() {
			t.Errorf("%q: got %v, want the visitor's error", c.row, err)
		}
	}
}
