package datafile

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// readNPY reads a table from one array, or its features from one and its labels from another file.
func (t *Table) readNPY(content io.Reader) error {
	x, err := openArray(content)
	if err != nil {
		return err
	}
	if t.request.LabelFile != "" {
		return t.withLabelFile(func(y *array) error { return t.readArrays(x, y, nil, nil) })
	}
	if t.request.Kind != Unlabeled && !t.request.choosesLabels() {
		return errors.New("give the npy file of the labels with sp.LabelFile(path), or " + whichLabels)
	}
	return t.readArrays(x, nil, nil, nil)
}

// withLabelFile calls read with the labels in an npy file, or in a sparse matrix from SciPy.
func (t *Table) withLabelFile(read func(y *array) error) error {
	path := t.request.LabelFile
	t.request.LabelFile = ""
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	y, err := openLabels(t.request.context(), f)
	if err != nil {
		return inFile(path, err)
	}
	return read(y)
}

func openLabels(ctx context.Context, file io.Reader) (*array, error) {
	content, err := unpack(ctx, file, false)
	if err != nil {
		return nil, err
	}
	if magic, _ := content.Peek(2); string(magic) != "PK" { // read errors come again
		return openArray(content)
	}
	z, err := openNPZ(ctx, file, content)
	if err != nil {
		return nil, err
	}
	y, err := z.matrix()
	if err != nil {
		return nil, err
	}
	return denseArray(y)
}

var labelArrays = []string{"Y", "target", "labels"}

// An npz is a zip archive of npy files.
type npz struct {
	ctx   context.Context
	files []*zip.File
	names []string
}

func openNPZ(ctx context.Context, file io.Reader, content *bufio.Reader) (npz, error) {
	source, size, err := randomAccess(file, content)
	if err != nil {
		return npz{}, err
	}
	archive, err := zip.NewReader(source, size)
	if err != nil {
		return npz{}, damaged(err)
	}
	z := npz{ctx: ctx}
	for _, f := range archive.File {
		if name, ok := strings.CutSuffix(f.Name, ".npy"); ok {
			z.files, z.names = append(z.files, f), append(z.names, name)
		}
	}
	if len(z.files) == 0 {
		return z, errors.New("the file is a zip archive without arrays; save a workbook as CSV, or unpack the archive")
	}
	return z, nil
}

// randomAccess returns the file itself if it is an archive on disk, or else a copy of its content.
func randomAccess(file io.Reader, content *bufio.Reader) (io.ReaderAt, int64, error) {
	if f, ok := file.(*os.File); ok {
		var magic [2]byte
		info, statErr := f.Stat()
		if _, err := f.ReadAt(magic[:], 0); err == nil && statErr == nil && string(magic[:]) == "PK" {
			return f, info.Size(), nil
		}
	}
	data, err := io.ReadAll(io.LimitReader(content, maxHeldBytes+1))
	if len(data) > maxHeldBytes {
		err = fmt.Errorf("the archive exceeds the limit of %d GiB for one that is not a plain file; unpack it first", maxHeldBytes>>30)
	}
	return bytes.NewReader(data), int64(len(data)), err
}

// open opens the first of the named arrays that the archive has, or returns nil.
func (z npz) open(names ...string) (*array, error) {
	index := indexNames(z.names)
	for _, name := range names {
		i := index.find(name)
		if i < 0 {
			continue
		}
		if z.files[i].UncompressedSize64 > maxFileBytes {
			return nil, fmt.Errorf("array %s exceeds the limit of %d GiB", mention(name), maxFileBytes>>30)
		}
		member, err := z.files[i].Open() // holds nothing that needs closing
		if err != nil {
			return nil, damaged(err)
		}
		a, err := openArray(bufio.NewReaderSize(stoppable{z.ctx, member}, bufferSize))
		if err != nil {
			return nil, fmt.Errorf("array %s: %w", mention(name), err)
		}
		return a, nil
	}
	return nil, nil
}

// texts returns an array of names, or nil if the archive lacks it or has
// pickled it: the numbers do not depend on the names.
func (z npz) texts(names ...string) ([]string, error) {
	a, err := z.open(names...)
	if errors.Is(err, errPickled) {
		return nil, nil
	}
	if err != nil || a == nil {
		return nil, err
	}
	if a.columns != 1 || a.rows > maxColumns {
		return nil, fmt.Errorf("array %s is not a list of names", names[0])
	}
	var texts []string
	for range a.rows {
		if err := a.nextRow(); err != nil {
			return nil, err
		}
		name, err := cleanName(a.text(0))
		if err != nil {
			return nil, err
		}
		texts = append(texts, name)
	}
	return texts, a.close()
}

func (t *Table) readNPZ(file io.Reader, content *bufio.Reader) error {
	z, err := openNPZ(t.request.context(), file, content)
	if err != nil {
		return err
	}
	if z.isMatrix() {
		return t.readMatrix(z)
	}
	r := t.request
	xNames, yNames := []string{"X", "data", "features"}, labelArrays
	switch {
	case len(r.Arrays) > 0:
		xNames, yNames = r.Arrays[:1], r.Arrays[1:]
	case len(z.names) == 1:
		xNames = z.names
	}
	needsY := r.Kind != Unlabeled && !r.choosesLabels()
	if !needsY && len(r.Arrays) < 2 || r.Kind == Unlabeled {
		yNames = nil
	}
	x, xErr := z.open(xNames...)
	y, yErr := z.open(yNames...)
	features, featuresErr := z.texts("feature_names")
	labels, labelsErr := z.texts("label_names", "target_names")
	if err := errors.Join(xErr, yErr, featuresErr, labelsErr); err != nil {
		return err
	}
	if x == nil || y == nil && (needsY || len(yNames) > 0) {
		return fmt.Errorf("the arrays are %s; name those of the features and the labels with sp.Arrays", mentionAll(z.names))
	}
	return t.readArrays(x, y, features, labels)
}

// readArrays reads x, with the columns of y, if there is one, as its labels.
func (t *Table) readArrays(x, y *array, featureNames, labelNames []string) error {
	if len(x.shape) == 0 || y != nil && len(y.shape) == 0 {
		return errors.New("the array is a single value, not a table")
	}
	h, err := t.describeArrays(x, y, featureNames, labelNames)
	if err != nil {
		return err
	}
	b, err := t.newBuilder(h)
	if err != nil {
		return err
	}
	if err := checkSize(x.rows, len(h.fields)); err != nil && t.visit == nil {
		return err
	}
	if len(x.shape) == 3 && b.width == x.columns {
		t.ImageWidth = x.shape[2]
	}
	var arrays []*array
	if x.columns > 0 {
		arrays = append(arrays, x)
	}
	if y != nil {
		arrays = append(arrays, y)
	}
	for i := range x.rows {
		if err := b.addArrayRow(i, arrays); isPlaced(err) {
			return err
		} else if err != nil {
			return fmt.Errorf("row %d: %w", i, err)
		}
	}
	for _, a := range arrays {
		if err := a.close(); err != nil {
			return err
		}
	}
	return b.finish()
}

func (t *Table) describeArrays(x, y *array, featureNames, labelNames []string) (header, error) {
	h := header{fields: make([]field, x.columns), named: featureNames != nil}
	if h.named && len(featureNames) != x.columns {
		return h, fmt.Errorf("there are %d feature names for %d columns", len(featureNames), x.columns)
	}
	for j, name := range featureNames {
		h.fields[j].name = name
	}
	switch {
	case y == nil:
		return h, nil
	case t.request.choosesLabels():
		return h, errors.New("the labels are given both as an array and as columns")
	case y.rows != x.rows:
		return h, fmt.Errorf("the features have %d rows, but the labels have %d", x.rows, y.rows)
	}
	var labels []int
	for j, name := range numerals(0, y.columns) {
		labels = append(labels, x.columns+j)
		h.fields = append(h.fields, field{name: "y" + name, role: ignored})
	}
	h.declared = func() ([]int, error) { return labels, nil }
	t.givenNames, t.labelsUnnamed = labelNames, true
	return h, nil
}

func (b *builder) addArrayRow(i int, arrays []*array) error {
	if b.needsEveryCell() {
		var cells []string
		for _, a := range arrays {
			if err := a.nextRow(); err != nil {
				return err
			}
			for j := range a.columns {
				cells = append(cells, a.text(j))
			}
		}
		return b.addLine(i, cells)
	}
	if err := b.beginRow(i); err != nil {
		return err
	}
	first := 0
	for _, a := range arrays {
		err := a.nextRow()
		for j := 0; j < a.columns && err == nil; j++ {
			if a.holdsText() {
				err = b.setText(first+j, a.text(j))
			} else {
				err = b.setNumber(first+j, a.number(j))
			}
		}
		if err != nil {
			return err
		}
		first += a.columns
	}
	return nil
}
