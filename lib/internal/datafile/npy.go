package datafile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

const (
	npyMagic     = "\x93NUMPY"
	maxNPYHeader = 1 << 16
	maxNPYText   = 1 << 10 // characters in a string element
)

// An array is the content of an npy file. Its first axis counts rows, and the
// others are flattened into columns.
type array struct {
	shape         []int
	rows, columns int
	fortran       bool
	kind          byte // numpy's: b, i, u, f, S or U
	size          int  // bytes in an element
	order         binary.ByteOrder
	data          io.Reader
	row           []byte
}

var (
	npyType  = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)([a-zA-Z])(\d{0,9})[^'"]*['"]`)
	npyOrder = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([^)]*)\)`)

	errNPYHeader = errors.New("the npy header is damaged")
	errPickled   = errors.New("elements of type O are pickled objects, and reading those could run code; convert the array with astype(float) or astype(str)")
)

// openArray reads an npy header, and checks the size that it declares.
func openArray(r io.Reader) (*array, error) {
	var start [12]byte
	if _, err := io.ReadFull(r, start[:10]); err != nil || string(start[:6]) != npyMagic {
		return nil, errNPYHeader
	}
	switch version := start[6]; version {
	case 1:
	case 2, 3:
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return nil, errNPYHeader
		}
	default:
		return nil, fmt.Errorf("npy version %d is not supported", version)
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxNPYHeader {
		return nil, errNPYHeader
	}
	text := make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return nil, errNPYHeader
	}
	order, shape := npyOrder.FindSubmatch(text), npyShape.FindSubmatch(text)
	if order == nil || shape == nil {
		return nil, errNPYHeader
	}
	a := &array{data: r, fortran: string(order[1]) == "True"}
	if err := a.setType(string(text)); err != nil {
		return nil, err
	}
	if err := a.setShape(string(shape[1])); err != nil {
		return nil, err
	}
	// Nothing is set up for the columns until one row's worth of data has arrived.
	var first bytes.Buffer
	_, err := io.CopyN(&first, r, int64(a.columns*a.size))
	a.data = io.MultiReader(&first, r)
	return a, a.cutShort(err)
}

func (a *array) setType(header string) error {
	descr := npyType.FindStringSubmatch(header)
	if descr == nil {
		return errors.New("arrays of records are not supported; save a plain array of numbers")
	}
	a.order = binary.LittleEndian
	if descr[1] == ">" {
		a.order = binary.BigEndian
	}
	a.kind = descr[2][0]
	a.size, _ = wholeNumber(descr[3])
	switch descr[2] + descr[3] {
	case "b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8":
		return nil
	case "O", "O4", "O8":
		return errPickled
	}
	if !a.holdsText() || a.size < 1 || a.size > maxNPYText {
		return fmt.Errorf("elements of type %s are not supported; convert the array with astype(float) or astype(str)", descr[2]+descr[3])
	}
	if a.kind == 'U' {
		a.size *= 4
	}
	return nil
}

func (a *array) holdsText() bool { return a.kind == 'S' || a.kind == 'U' }

func (a *array) setShape(shape string) error {
	a.rows, a.columns = 1, 1
	for axis, text := range strings.FieldsFunc(shape, func(r rune) bool { return r == ',' || r == ' ' || r == 'L' }) {
		n, err := strconv.Atoi(text)
		switch {
		case n < 0 || errors.Is(err, strconv.ErrSyntax):
			return errNPYHeader
		case n == 0:
			return fmt.Errorf("the array of shape (%s) is empty", shape)
		case n > maxCells/a.columns:
			return fmt.Errorf("the shape %s exceeds the limit of %d values", quote(shape), maxCells)
		case axis == 0:
			a.rows = n
		default:
			a.columns *= n
		}
		a.shape = append(a.shape, n)
	}
	if a.columns > maxLineBytes/a.size {
		return fmt.Errorf("a row of %d columns exceeds the limit of %d MiB", a.columns, maxLineBytes>>20)
	}
	return checkSize(1, a.columns)
}

// nextRow loads the next row.
func (a *array) nextRow() error {
	if a.row == nil {
		a.row = make([]byte, a.columns*a.size)
		if a.fortran {
			if err := a.transpose(); err != nil {
				return err
			}
		}
	}
	_, err := io.ReadFull(a.data, a.row)
	return a.cutShort(err)
}

func (a *array) cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the data ends before the %d rows of %d columns that the header declares", a.rows, a.columns)
	}
	return err
}

// close reads to the end, where a compressed stream has its checksum.
func (a *array) close() error {
	n, err := io.CopyN(io.Discard, a.data, 1)
	if n > 0 {
		return errors.New("more data follows the array")
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// transpose replaces data in Fortran's order by the same in C's.
func (a *array) transpose() error {
	var stored bytes.Buffer // grows only as data arrives, whatever the header declares
	if _, err := io.CopyN(&stored, a.data, int64(a.rows)*int64(len(a.row))); err != nil {
		return a.cutShort(err)
	}
	from, to := stored.Bytes(), make([]byte, stored.Len())
	for j := range a.columns {
		source, stride := 0, a.columns
		for axis, rest := len(a.shape)-1, j; axis > 0; axis-- {
			stride /= a.shape[axis]
			source += rest % a.shape[axis] * stride
			rest /= a.shape[axis]
		}
		for i := range a.rows {
			copy(to[(i*a.columns+j)*a.size:][:a.size], from[(source*a.rows+i)*a.size:])
		}
	}
	a.data = io.MultiReader(bytes.NewReader(to), a.data)
	return nil
}

// number returns element j of the current row.
func (a *array) number(j int) float64 {
	cell := a.row[j*a.size:]
	var bits uint64
	switch a.size {
	case 1:
		bits = uint64(cell[0])
	case 2:
		bits = uint64(a.order.Uint16(cell))
	case 4:
		bits = uint64(a.order.Uint32(cell))
	default:
		bits = a.order.Uint64(cell)
	}
	switch {
	case a.kind == 'i':
		unused := 64 - 8*a.size
		return float64(int64(bits<<unused) >> unused)
	case a.kind != 'f':
		return float64(bits)
	case a.size == 2:
		return halfFloat(uint16(bits))
	case a.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// halfFloat converts an IEEE 754 binary16 value.
func halfFloat(bits uint16) float64 {
	sign := 1 - 2*float64(bits>>15)
	switch exponent, fraction := int(bits>>10&31), float64(bits&1023); {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// text returns element j of the current row, as text.
func (a *array) text(j int) string {
	if !a.holdsText() {
		return strconv.FormatFloat(a.number(j), 'f', -1, 64)
	}
	cell := a.row[j*a.size:][:a.size]
	if a.kind == 'S' {
		return string(bytes.TrimRight(cell, "\x00"))
	}
	runes := make([]rune, a.size/4)
	for i := range runes {
		runes[i] = rune(a.order.Uint32(cell[4*i:]))
	}
	return strings.TrimRight(string(runes), "\x00")
}
