// Package carry copies the values of variables from one worker to another, which
// is another program.
//
// It copies memory, not values, so that all that was shared is still shared. The
// variables lead to regions, and regions that overlap make one block. A block is
// written as its bytes, without its pointers, and a link for each pointer says what
// that led to: a place in a block, a map or closure to make again, or something
// that the other program has too.
//
// A block is lost if it holds what cannot be copied, such as a channel, or if the
// other program lacks one of its types; and so is every block that leads to it.
// A variable is thus carried whole or not at all.
package carry

import (
	"iter"
	"reflect"
	"unsafe"
)

// A Program is what one end knows of itself, beyond reflection.
type Program struct {
	// Types yields the types that were made at run time, and Label tells apart
	// those that have one name.
	Types iter.Seq[reflect.Type]
	Label func(reflect.Type) string

	// Symbols yields the functions, and the addressable variables, that both
	// programs know by name. Of a variable that Shared accepts, each program has its
	// own value: a pointer to what one holds, as to io.EOF, becomes a pointer to the other's.
	Symbols iter.Seq2[string, reflect.Value]
	Shared  func(name string) bool

	// Open takes apart a func value of a cell. Closure returns what puts one together,
	// and the types of what that takes, or nil.
	Open    func(f unsafe.Pointer) (label string, captured []reflect.Value, ok bool)
	Closure func(label string) (make func(captured []reflect.Value) unsafe.Pointer, types []reflect.Type)

	// Dismantle returns what stands in for the struct that p points to, or nil, and
	// Assemble fills a zero struct from that. The late ones are assembled last.
	Dismantle func(p any) (parts any, late bool)
	Assemble  func(p, parts any) error
}

// A Variable is addressable, and has the same label in both programs.
type Variable struct {
	Label string
	Value reflect.Value
}

// A manifest comes before the bytes of its blocks.
type manifest struct {
	Types     []typeRecord
	Blocks    []block
	Objects   []object
	Variables []variableRecord
}

type block struct {
	Elem  int // a type, or none for a block without pointers
	Size  uintptr
	Skew  uintptr // its address modulo the size of a word
	Links []link
	Lost  string // why, if it is
}

const none = -1

// A place is an address. One of no size is in no block.
type place struct {
	Block  int
	Offset uintptr
}

// A link says what a word of a block is.
type link struct {
	At   uintptr
	Kind linkKind
	Type int    // what the word must lead to
	To   place  // for toObject, Block is the object; for toTable, the interface's type
	Name string // of a symbol, or of code
}

type linkKind uint8

const (
	toPlace  linkKind = iota
	toObject          // a map or a closure
	toTable           // the first word of an interface
	toSymbol          // a function, or the address of a variable
	toShared          // what a variable points to
	toCode            // a compiled function that captures nothing
	toParts           // not a word, but a struct that is assembled from an interface value
	toLateParts
)

// An object is made from parts: a map from its keys and its elements, a closure
// from what it captured, and a compiled method value from its receiver.
type object struct {
	Type  int    // of a map, or none
	Len   int    // of a map
	Label string // of a closure
	Code  string // of a method value
	Parts []place
	Types []int // of a closure's parts
}

type variableRecord struct {
	Label string
	Type  int
	At    place
}

const wordSize = unsafe.Sizeof(uintptr(0))

func word(p unsafe.Pointer) *unsafe.Pointer { return (*unsafe.Pointer)(p) }

func bytesAt(p unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(p), size) }

// sharedPointer returns the pointer that a variable holds, itself or in an interface.
func sharedPointer(v reflect.Value) (reflect.Value, bool) {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	return v, v.Kind() == reflect.Pointer && !v.IsNil()
}
