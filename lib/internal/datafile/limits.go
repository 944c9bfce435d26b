package datafile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
)

const (
	maxCells         = 1 << 28 // 2 GiB of float64
	maxRows          = 1 << 24
	maxColumns       = 1 << 20
	maxSparseColumns = 1 << 26
	maxLineBytes     = 1 << 25
	maxFileBytes     = 1 << 33 // after unpacking
	maxHeldBytes     = 1 << 30 // of an archive that has to be copied into memory
)

// checkSize refuses a table that is too large to hold.
func checkSize(rows, columns int) error {
	switch {
	case columns > maxColumns:
		return fmt.Errorf("%d columns exceed the limit of %d", columns, maxColumns)
	case rows > maxRows:
		return fmt.Errorf("%d rows exceed the limit of %d", rows, maxRows)
	case int64(rows)*int64(columns) > maxCells:
		return fmt.Errorf("%d rows of %d columns exceed the limit of %d values", rows, columns, maxCells)
	}
	return nil
}

// checkSparse is checkSize for a table that is held by its non-zeros.
func checkSparse(rows, columns, nonZeros int) error {
	switch {
	case columns > maxSparseColumns:
		return fmt.Errorf("%d columns exceed the limit of %d", columns, maxSparseColumns)
	case nonZeros > maxCells:
		return fmt.Errorf("the values that are not 0 exceed the limit of %d", maxCells)
	}
	return checkSize(rows, 1)
}

const bufferSize = 1 << 16

// unpack returns a file's content, inflating it if it is compressed. Reading it
// fails once ctx is done.
func unpack(ctx context.Context, file io.Reader, endless bool) (*bufio.Reader, error) {
	plain := bufio.NewReaderSize(stoppable{ctx, file}, bufferSize)
	magic, err := plain.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		return plain, nil
	}
	z, err := gzip.NewReader(plain)
	if err != nil {
		return nil, damaged(err)
	}
	return bufio.NewReaderSize(stoppable{ctx, &inflater{r: z, endless: endless}}, bufferSize), nil
}

func damaged(err error) error {
	return fmt.Errorf("the compressed data is damaged or cut short: %w", err)
}

type stoppable struct {
	ctx context.Context
	r   io.Reader
}

func (s stoppable) Read(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.r.Read(p)
}

// An inflater bounds the bytes that come out of a compressed stream. Their ratio
// to those that go in says nothing: a table of mostly zeros reaches deflate's highest.
type inflater struct {
	r       io.Reader
	n       int64
	endless bool // the bytes are not kept
}

func (f *inflater) Read(p []byte) (int, error) {
	if f.n > maxFileBytes && !f.endless {
		return 0, fmt.Errorf("the content exceeds the limit of %d GiB", maxFileBytes>>30)
	}
	n, err := f.r.Read(p)
	f.n += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}
