package abi

import "unsafe"

// A Goroutine is the start of the runtime's record of one. Its address
// identifies the goroutine for as long as that lives.
type Goroutine struct{ stackLow, stackHigh uintptr }

// StackSize returns the bytes that the runtime has set aside for the calling
// goroutine's stack, which g must be. It doubles whenever the stack is full.
func (g *Goroutine) StackSize() uintptr { return g.stackHigh - g.stackLow }

// StackUsed returns the bytes of the calling goroutine's stack, which g must be, that are in use.
func (g *Goroutine) StackUsed() uintptr {
	var here byte
	return g.stackHigh - uintptr(unsafe.Pointer(&here))
}

// A Local is a value that belongs to a goroutine and that the goroutines it
// starts inherit. It is stored as the goroutine's profiler labels, which work
// just so, and reads as an empty list of them.
type Local[T any] struct {
	labels []label
	Value  T
}

type label struct{ _, _ string } // a key and a value

// noLabels tells a Local from labels that a profiler set.
var noLabels [1]label

//go:linkname getLabels runtime/pprof.runtime_getProfLabel
func getLabels() unsafe.Pointer

//go:linkname setLabels runtime/pprof.runtime_setProfLabel
func setLabels(labels unsafe.Pointer)

// Install makes l the calling goroutine's Local. A program may use only one T.
func (l *Local[T]) Install() {
	l.labels = noLabels[:0]
	setLabels(unsafe.Pointer(l))
}

// Installed returns the calling goroutine's Local, or nil.
func Installed[T any]() *Local[T] {
	labels := getLabels()
	if labels == nil || unsafe.SliceData(*(*[]label)(labels)) != &noLabels[0] {
		return nil
	}
	return (*Local[T])(labels)
}
