// Package unique restates the generic code of the standard package for the evaluator.
// A handle is a pointer to the one copy of its value.
package unique

import (
	"sync"
	"unique"
	"unsafe"
)

// Make returns the handle of value.
func Make[T comparable](value T) unique.Handle[T] {
	first := Canonical((*T)(nil), value, unsafe.Pointer(&value))
	return *(*unique.Handle[T])(unsafe.Pointer(&first))
}

// Handle_Value is the method Value.
func Handle_Value[T comparable](h unique.Handle[T]) T { return **(**T)(unsafe.Pointer(&h)) }

var copies sync.Map

// Canonical returns the first copy that was offered of a value of a static type. It
// runs compiled. Unlike the standard package, it keeps every value.
func Canonical(static, value any, offered unsafe.Pointer) unsafe.Pointer {
	first, _ := copies.LoadOrStore([2]any{static, value}, offered)
	return first.(unsafe.Pointer)
}
