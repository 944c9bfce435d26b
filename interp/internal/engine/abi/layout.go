// Package abi builds what package reflect cannot: named types with methods,
// interface types, and structs with embedded fields. They are real types, so
// fmt, encoding/json, errors.As and every compiled interface treat a cell's
// types as they treat compiled ones.
//
// This is the only package that knows how the Go runtime lays out its type
// descriptors, func values and goroutines. What can be measured in the running
// program is measured, and [Check] tests the rest against it.
//
//nolint:unused // the mirrors of runtime structures need every field, for their offsets
package abi

import (
	"encoding/binary"
	"reflect"
	"sync"
	"unsafe"
)

// The types of this file mirror the starts of those in the runtime's internal/abi.
// Fields that follow are copied unseen: see [bodySizes].

type descriptor struct {
	size       uintptr
	ptrBytes   uintptr
	hash       uint32
	flags      uint8
	align      uint8
	fieldAlign uint8
	kind       uint8
	equal      func(p, q unsafe.Pointer) bool
	gcData     *byte
	str        offset
	ptrToThis  offset
}

const (
	flagUncommon  = 1 << 0
	flagExtraStar = 1 << 1
	flagNamed     = 1 << 2
	flagDirect    = 1 << 5 // an interface holds the value itself, not its address
)

type uncommon struct {
	pkgPath     offset
	methodCount uint16
	exported    uint16
	methodsAt   uint32
	_           uint32
}

type methodEntry struct {
	name, signature offset
	wordCode        offset // takes the data word of an interface as its receiver
	valueCode       offset
}

type interfaceMethod struct{ name, signature offset }

type structField struct {
	name   *byte
	typ    *descriptor
	offset uintptr
}

type (
	elemType struct { // pointers, slices, arrays and channels
		descriptor
		elem *descriptor
	}
	funcType struct {
		descriptor
		in, out uint16
	}
	interfaceType struct {
		descriptor
		pkgPath *byte
		methods []interfaceMethod
	}
	mapType struct {
		descriptor
		key, elem *descriptor
	}
	structType struct {
		descriptor
		pkgPath *byte
		fields  []structField
	}
)

// as views a descriptor as the structure that its kind gives it.
func as[T any](d *descriptor) *T { return (*T)(unsafe.Pointer(d)) }

func (d *descriptor) uncommon() *uncommon {
	return (*uncommon)(unsafe.Add(unsafe.Pointer(d), bodySize(reflect.Kind(d.kind))))
}

// parameters returns the parameter and result types of a func descriptor.
func (d *descriptor) parameters() []*descriptor {
	const variadic = 1 << 15
	f := as[funcType](d)
	count := f.in + f.out&^variadic
	if count == 0 {
		return nil
	}
	at := bodySize(reflect.Func)
	if d.flags&flagUncommon != 0 {
		at += unsafe.Sizeof(uncommon{})
	}
	return unsafe.Slice((**descriptor)(unsafe.Add(unsafe.Pointer(d), at)), count)
}

// Words is the layout of an interface value. Table is a type descriptor if the
// interface is empty, and a method table otherwise.
type Words struct{ Table, Data unsafe.Pointer }

func descriptorOf(t reflect.Type) *descriptor {
	return (*descriptor)((*Words)(unsafe.Pointer(&t)).Data)
}

func (d *descriptor) reflect() reflect.Type {
	t := reflect.TypeFor[int]()
	(*Words)(unsafe.Pointer(&t)).Data = unsafe.Pointer(d)
	return t
}

// An offset is how a descriptor refers to a name, a type or code.
type offset int32

//go:linkname addReflectOff reflect.addReflectOff
func addReflectOff(p unsafe.Pointer) int32

func offsetOf[T any](p *T) offset { return offset(addReflectOff(unsafe.Pointer(p))) }

// name is the runtime's record of an identifier.
type name struct {
	text, tag          string
	pkgPath            string // of an unexported method
	exported, embedded bool
}

func (n name) encode() *byte {
	b := append(binary.AppendUvarint([]byte{0}, uint64(len(n.text))), n.text...)
	if n.exported {
		b[0] |= 1 << 0
	}
	if n.tag != "" {
		b[0] |= 1 << 1
		b = append(binary.AppendUvarint(b, uint64(len(n.tag))), n.tag...)
	}
	if n.pkgPath != "" {
		b[0] |= 1 << 2
		b = binary.NativeEndian.AppendUint32(b, uint32(name{text: n.pkgPath}.offset()))
	}
	if n.embedded {
		b[0] |= 1 << 3
	}
	return &b[0]
}

func (n name) offset() offset { return offsetOf(n.encode()) }

var immortal struct {
	sync.Mutex
	values []any
}

// keep makes values live for ever. The collector follows neither the type word
// of an interface nor the pointers inside the descriptors that are built here.
func keep(values ...any) {
	immortal.Lock()
	defer immortal.Unlock()
	immortal.values = append(immortal.values, values...)
}
