// Package datafile reads labelled data from ARFF, LIBSVM, LETOR, delimited text,
// npy and npz files, plain or gzip-compressed.
//
// [Read] recognises the format by its content and returns a [Table], whose
// methods turn the label columns into classes, sets, rankings or groups. The
// formats that have columns all feed one builder, so that choosing columns,
// reading numbers and refusing missing values work alike in each.
//
// A [Request] may ask for the features as they are written, as [Cells], from
// which package table makes typed columns. [Stream] reads a block at a time.
//
// Errors are written for the users of package sp, and name its options.
package datafile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/structpred/structpred/lib/internal/rows"
)

// A Kind says what the labels of a file are wanted as.
type Kind int

// The kinds of label.
const (
	Unlabeled Kind = iota
	Classes
	Sets
	Rankings
	Reals
	Vectors
	Queries
	Sequences
)

func (k Kind) numeric() bool { return k == Reals || k == Vectors || k == Queries }
func (k Kind) grouped() bool { return k == Queries || k == Sequences }
func (k Kind) single() bool  { return k == Classes || k == Reals || k.grouped() }

// A Storage says how the caller can take rows of numbers.
type Storage uint8

// The storages.
const (
	Dense         Storage = iota
	DenseOrSparse         // sparse if the file is, and is too large to expand or comes from SciPy
	Sparse
)

// A Request holds what the caller knows about a file. Only Kind is required.
type Request struct {
	Kind    Kind
	Context context.Context `cbor:"-"` // stops the reading when it is done

	LabelColumns            []string
	LabelsFirst, LabelsLast int
	LabelFile               string
	SkipColumns, OneHot     []string
	Grouped                 bool // the rows are parts, even if their labels are not wanted
	GroupColumn             string
	Folds                   []int

	// Features and Labels, when set, are the names that the result must have,
	// in order. FeatureCount and LabelCount fix only how many there are.
	Features, Labels         []string
	FeatureCount, LabelCount int
	FirstFeature             *int
	Like                     Origin // holds where the file allows, and nothing else is said
	Storage                  Storage

	// Raw asks for Cells in place of numbers, where the format has columns. They
	// are then all the columns without another role, or else those among Features
	// and Optional.
	Raw           bool
	Optional      []string
	Gaps          []string // marks of a missing value, besides the usual ones
	SkipUnlabeled bool
	Carry         []string // columns to return as they are written, whatever their role

	Header, Quoted                        *bool
	Separator, ListSeparator, DecimalMark rune
	SkipLines                             int

	CheckVector func([]float64) error `cbor:"-"` // applied to each row's numeric labels; may be nil

	Arrays []string // of an npz file: the features, then the labels
}

// choosesLabels reports whether the caller said which columns hold the labels.
func (r Request) choosesLabels() bool {
	return len(r.LabelColumns) > 0 || r.LabelsFirst > 0 || r.LabelsLast > 0
}

// namedColumns lists the columns that the caller refers to by name.
func (r Request) namedColumns() []string {
	return slices.Concat(r.LabelColumns, r.SkipColumns, r.OneHot, r.Features, r.Carry)
}

// HasParts reports whether the rows of the file are the parts of its inputs.
func (r Request) HasParts() bool { return r.Grouped || r.Kind.grouped() }

func (r Request) context() context.Context { return cmp.Or(r.Context, context.Background()) }

// An Origin is what it takes, besides the names of the features and the labels,
// to read another file as one was read. Model files store it.
type Origin struct {
	LabelColumns []string `cbor:",omitempty"`
	GroupColumn  string   `cbor:",omitempty"`
	FirstFeature *int     `cbor:",omitempty"` // the index of column 0, in a LIBSVM file
}

// A Table is a file's rows, with their labels not yet interpreted.
type Table struct {
	Name         string
	X            [][]float64 // the features are in one of X, Sparse and Cells
	Sparse       rows.Sparse
	Cells        []*Cells
	FeatureNames []string // nil when the file has none
	ImageWidth   int
	Origin
	Carried   []*Cells
	Unlabeled int // rows that were left out

	path     string
	request  Request
	rows     int
	lines    []int // of each row, unless the file is binary
	binary   bool
	notation *notation
	numbers  [][]float64 // each row's labels, when their kind is numeric
	labels   []*column   // the label columns, when it is not
	group    *column

	visit   func() error // set if the table is a block of a stream
	earlier int          // rows in the blocks before it

	columnNames      []string
	labelsAlone      bool     // the features do not come through a builder
	labelColumnNames []string // nil when the file has none
	labelsUnnamed    bool     // the labels are an array, which only givenNames can name
	givenNames       []string // what the file says that its labels' numbers stand for
	guessed          bool     // the label column was taken only because it is the last
	lists            bool     // the format makes the label column a list of numbers
}

// Read reads the file at path.
func Read(path string, r Request) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return parse(path, f, r)
}

func parse(path string, file io.Reader, r Request) (*Table, error) {
	t := newTable(path, r)
	if err := t.read(file); err != nil {
		return nil, err
	}
	return t, nil
}

func newTable(path string, r Request) *Table {
	return &Table{Name: stem(path), path: path, request: r, notation: &notation{told: '.'}}
}

func (t *Table) read(file io.Reader) error {
	if f, ok := file.(*os.File); ok {
		// A read from a pipe may be waiting. Other files have no deadlines, and need none.
		defer context.AfterFunc(t.request.context(), func() { _ = f.SetReadDeadline(time.Now()) })()
	}
	err := t.fill(file)
	if err == nil && t.rows == 0 {
		err = errNoRows
		if t.Unlabeled > 0 {
			err = errors.New("no row has a label; to predict for such a file, use the model's PredictFile")
		}
	}
	return cmp.Or(t.request.context().Err(), t.Error(err))
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.rows }

var (
	errNoRows    = errors.New("the file has no rows of data")
	errNoColumns = errors.New("no column is left for the features")
)

func (t *Table) fill(file io.Reader) error {
	content, err := unpack(t.request.context(), file, t.visit != nil)
	if err != nil {
		return err
	}
	magic, _ := content.Peek(8) // a short file is not binary, and read errors come again
	switch {
	case bytes.HasPrefix(magic, []byte(npyMagic)):
		t.binary = true
		return t.readNPY(content)
	case bytes.HasPrefix(magic, []byte("PK\x03\x04")):
		t.binary = true
		return t.readNPZ(file, content)
	case len(t.request.Arrays) > 0:
		return errors.New("sp.Arrays applies only to npz files")
	}
	return t.readText(content)
}

func (t *Table) readText(content *bufio.Reader) error {
	lines := newLineReader(content, t.request.SkipLines)
	sample, err := lines.sample(t.request.Raw)
	switch {
	case err != nil:
		return err
	case len(sample) == 0:
		return errNoRows
	case strings.ContainsRune(sample[0].text, 0):
		return errors.New("the file is neither UTF-8 text nor npy or npz, plain or compressed with gzip")
	case isARFF(t.path, sample):
		return t.readARFF(lines)
	case isLIBSVM(sample) && t.request.Separator == 0:
		return t.readLIBSVM(lines)
	}
	return t.readDelimited(lines, sample)
}

// stem returns a file's name without its folder, its extension and ".gz".
func stem(path string) string {
	name := withoutGzip(filepath.Base(path))
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// extension returns a file's extension in lower case, looking past ".gz".
func extension(path string) string { return strings.ToLower(filepath.Ext(withoutGzip(path))) }

func withoutGzip(path string) string {
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		return path[:len(path)-len(".gz")]
	}
	return path
}
