package abi

import (
	"cmp"
	"fmt"
	"sync/atomic"
	"unsafe"
)

// A method table holds addresses of code, and a closure needs its context as
// well. So each method gets a trampoline: the i-th one loads closures[i] into
// the context register and jumps to its code, leaving the arguments alone.

// trampolineCount is fixed by the assembly files.
const trampolineCount = 1 << 15

var (
	closures        [trampolineCount]unsafe.Pointer
	originals       [trampolineCount]unsafe.Pointer
	trampolinesUsed atomic.Int32
)

// entryPoint returns code that calls the func value f, or its equivalent sooner if that is not nil.
func entryPoint(f, sooner unsafe.Pointer) (offset, error) {
	i := int(trampolinesUsed.Add(1)) - 1
	if i >= trampolineCount {
		return 0, fmt.Errorf("this session has defined more than %d methods: restart it", trampolineCount/2)
	}
	closures[i], originals[i] = cmp.Or(sooner, f), f
	return offset(addReflectOff(unsafe.Add(firstTrampoline(), i*trampolineSize))), nil
}

// behindTrampoline returns the func value that code calls, if it is an entry point.
func behindTrampoline(code uintptr) unsafe.Pointer {
	if i := (code - uintptr(firstTrampoline())) / max(trampolineSize, 1); i < trampolineCount {
		return originals[i]
	}
	return nil
}
