package abi

import (
	"iter"
	"reflect"
	"unsafe"
)

// HasPointers reports whether a value of type t has any word that the collector follows.
func HasPointers(t reflect.Type) bool { return descriptorOf(t).ptrBytes != 0 }

// IsDirect reports whether an interface holds a value of type t itself, and not its address.
func IsDirect(t reflect.Type) bool { return descriptorOf(t).flags&flagDirect != 0 }

// TableOf returns the first word of a value of the interface type iface with the
// given dynamic type, or nil if that lacks a method.
func TableOf(iface, dynamic reflect.Type) unsafe.Pointer {
	if iface.NumMethod() == 0 {
		return unsafe.Pointer(descriptorOf(dynamic))
	}
	return unsafe.Pointer(getitab(descriptorOf(iface), descriptorOf(dynamic), true))
}

// EntryOf returns the address of the code of a func value.
func EntryOf(f unsafe.Pointer) uintptr { return *(*uintptr)(f) }

// CapturesNothing reports whether a func value is no more than its code. Only such
// a one lies in the program's image, between the code and the variables.
func CapturesNothing(f unsafe.Pointer) bool {
	return EntryOf(f) < uintptr(f) && uintptr(f) < uintptr(unsafe.Pointer(&closures))
}

// FuncOfCode is the inverse of [EntryOf], for a function that captures nothing.
func FuncOfCode(code uintptr) unsafe.Pointer { return unsafe.Pointer(&code) }

// A MethodValue is what the func value p.M points to, for a pointer p.
type MethodValue struct {
	Code     uintptr
	Receiver unsafe.Pointer
}

//go:linkname typelinks reflect.typelinks
func typelinks() (sections []unsafe.Pointer, offsets [][]int32)

// LinkedTypes yields the type literals of the program, which lead to its named types.
func LinkedTypes() iter.Seq[reflect.Type] {
	return func(yield func(reflect.Type) bool) {
		sections, offsets := typelinks()
		for i, section := range sections {
			for _, offset := range offsets[i] {
				if !yield((*descriptor)(unsafe.Add(section, offset)).reflect()) {
					return
				}
			}
		}
	}
}
