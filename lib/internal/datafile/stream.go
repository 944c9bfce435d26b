package datafile

import (
	"errors"
	"io"
	"slices"
	"strings"
)

// A block is full at either limit.
const (
	blockRows  = 2048
	blockBytes = 1 << 23
)

// Stream reads rows a block at a time, so that memory does not grow with their
// number. The request should fix the features. The table that visit gets is good
// until the next block. Unless the request fixes the names of the labels, they are
// those of all the blocks so far, with a blank for each number that none has used: only
// MergeNames can tell whether that is a label.
//
// The parts of inputs, arrays in Fortran's order, SciPy's matrices and archives that come through a
// pipe have to be held whole.
func Stream(name string, file io.Reader, r Request, visit func(*Table) error) error {
	var failed error // visit's errors are not about the line at which the block ended
	t := newTable(name, r)
	t.visit = func() error {
		failed = visit(t)
		return failed
	}
	err := t.read(file)
	if failed == nil && err == nil {
		return visit(t)
	}
	if failed != nil {
		return failed
	}
	return err
}

// blockIsFull reports whether the rows so far, which take the given bytes, are due to be visited.
func (t *Table) blockIsFull(bytes int) bool {
	return t.visit != nil && !t.request.HasParts() && (t.rows >= blockRows || bytes >= blockBytes)
}

// handOver visits the block that finish completes, and empties the table.
func (t *Table) handOver(finish func() error) error {
	if err := finish(); err != nil {
		return placed{err}
	}
	if err := t.visit(); err != nil {
		return err
	}
	t.earlier += t.rows
	t.rows, t.lines, t.X, t.Sparse.Rows, t.numbers = 0, nil, nil, nil, nil
	for _, c := range t.labels {
		if c.codes = nil; !c.declared && len(t.request.Labels) > 0 {
			*c = *newColumn(c.name, nil)
		}
	}
	for _, c := range t.Cells {
		c.Release()
	}
	for _, c := range t.Carried {
		c.Release()
	}
	return nil
}

// placed marks an error that is not about the line being read.
type placed struct{ error }

func (p placed) Unwrap() error { return p.error }

func isPlaced(err error) bool {
	_, ok := errors.AsType[placed](err)
	return ok
}

// ReadRow reads one row without labels, from its cells under the names of their columns.
func ReadRow(names, cells []string, r Request) (*Table, error) {
	r.Kind = Unlabeled
	t, h := newTable("", r), header{fields: make([]field, len(names)), named: true}
	t.binary, cells = true, slices.Clone(cells)
	for j, name := range names {
		var err error
		if h.fields[j].name, err = cleanName(name); err != nil {
			return nil, err
		}
		cells[j] = strings.TrimSpace(cells[j])
	}
	b, err := t.newBuilder(h)
	if err == nil {
		err = b.addLine(0, cells)
	}
	if err == nil {
		err = b.finish()
	}
	return t, err
}
