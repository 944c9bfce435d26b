// Package atomic restates the methods of atomic.Pointer for the evaluator.
package atomic

import (
	"sync/atomic"
	"unsafe"
)

func word[T any](x *atomic.Pointer[T]) *unsafe.Pointer { return (*unsafe.Pointer)(unsafe.Pointer(x)) }

// Pointer_Load is the method Load.
func Pointer_Load[T any](x *atomic.Pointer[T]) *T { return (*T)(atomic.LoadPointer(word(x))) }

// Pointer_Store is the method Store.
func Pointer_Store[T any](x *atomic.Pointer[T], next *T) {
	atomic.StorePointer(word(x), unsafe.Pointer(next))
}

// Pointer_Swap is the method Swap.
func Pointer_Swap[T any](x *atomic.Pointer[T], next *T) *T {
	return (*T)(atomic.SwapPointer(word(x), unsafe.Pointer(next)))
}

// Pointer_CompareAndSwap is the method CompareAndSwap.
func Pointer_CompareAndSwap[T any](x *atomic.Pointer[T], expected, next *T) bool {
	return atomic.CompareAndSwapPointer(word(x), unsafe.Pointer(expected), unsafe.Pointer(next))
}
