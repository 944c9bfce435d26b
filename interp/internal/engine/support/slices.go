package support

import (
	"fmt"
	"reflect"
	"unsafe"
)

// Slice is the layout of any slice.
type Slice struct {
	data     unsafe.Pointer
	len, cap int
}

func (s Slice) as(t reflect.Type) reflect.Value { return reflect.NewAt(t, unsafe.Pointer(&s)).Elem() }

const (
	maxAllocation = 1 << 48 // beyond which the runtime calls a make out of range
	hopeless      = 1 << 40 // beyond which it would run out of memory, and end the process
)

// MakeSlice returns make for the slice type t.
func MakeSlice(t reflect.Type) func(length, capacity int) Slice {
	size := t.Elem().Size()
	limit := int64(maxAllocation / max(uint64(size), 1))
	if size == 0 {
		limit = 1<<63 - 1
	}
	allocate := allocator(t)
	return func(length, capacity int) Slice {
		switch {
		case length < 0 || int64(length) > limit:
			panic(runtimeError("makeslice: len out of range"))
		case capacity < length || int64(capacity) > limit:
			panic(runtimeError("makeslice: cap out of range"))
		case uint64(capacity)*uint64(size) > hopeless:
			panic(runtimeError(fmt.Sprintf("makeslice: out of memory for %d elements of %d bytes", capacity, size)))
		}
		return Slice{allocate(capacity), length, capacity}
	}
}

// allocator returns a func that makes n elements for a slice of the type t. reflect
// takes twice as long as the compiler's own make.
func allocator(t reflect.Type) func(n int) unsafe.Pointer {
	switch t.Elem().Kind() {
	case reflect.Int, reflect.Float64:
		return elements[uint64]
	case reflect.Bool, reflect.Uint8:
		return elements[byte]
	case reflect.String:
		return elements[string]
	}
	return func(n int) unsafe.Pointer { return reflect.MakeSlice(t, n, n).UnsafePointer() }
}

func elements[T any](n int) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(make([]T, n))) }

// CloneOf returns a func that makes copies of a slice.
func CloneOf(template reflect.Value) func() Slice {
	n := template.Len()
	blank := true
	for i := 0; i < n && blank; i++ {
		blank = template.Index(i).IsZero()
	}
	if blank {
		allocate := allocator(template.Type())
		return func() Slice { return Slice{allocate(n), n, n} }
	}
	return func() Slice {
		clone := reflect.MakeSlice(template.Type(), n, n)
		reflect.Copy(clone, template)
		return Slice{clone.UnsafePointer(), n, n}
	}
}

// Bounds says which operands a slice expression has, beyond its low one.
type Bounds struct{ High, Max bool }

// Reslice returns s[low:high:limit] for elements of the given size.
func Reslice(size uintptr, has Bounds) func(s Slice, low, high, limit int) Slice {
	return func(s Slice, low, high, limit int) Slice {
		shadow := make([]struct{}, s.len, s.cap)
		switch {
		case has.Max:
			shadow = shadow[low:high:limit]
		case has.High:
			shadow = shadow[low:high]
		default:
			shadow = shadow[low:]
		}
		if cap(shadow) > 0 { // never point past the end
			s.data = unsafe.Add(s.data, uintptr(low)*size)
		}
		return Slice{s.data, len(shadow), cap(shadow)}
	}
}

// SliceArray returns p[low:high:limit] for pointers to arrays of the type t.
func SliceArray(t reflect.Type, has Bounds) func(p unsafe.Pointer, low, high, limit int) Slice {
	reslice, n := Reslice(t.Elem().Size(), has), t.Len()
	return func(p unsafe.Pointer, low, high, limit int) Slice {
		if has.Max && (limit < 0 || limit > n) {
			panic(arrayBoundFault("::", limit, n))
		}
		if has.High && !has.Max && (high < 0 || high > n) {
			panic(arrayBoundFault(":", high, n))
		}
		return reslice(Slice{notNil(p), n, n}, low, high, limit)
	}
}

func arrayBoundFault(colons string, bound, n int) error {
	if bound < 0 {
		return runtimeError(fmt.Sprintf("slice bounds out of range [%s%d]", colons, bound))
	}
	return runtimeError(fmt.Sprintf("slice bounds out of range [%s%d] with length %d", colons, bound, n))
}

// Substring returns s[low:high].
func Substring(has Bounds) func(s string, low, high, _ int) string {
	if has.High {
		return func(s string, low, high, _ int) string { return s[low:high] }
	}
	return func(s string, low, _, _ int) string { return s[low:] }
}

// ArrayOf returns the conversion of a slice to a pointer to an array of length n.
func ArrayOf(n int) func(Slice) unsafe.Pointer {
	return func(s Slice) unsafe.Pointer {
		if s.len < n {
			panic(runtimeError(fmt.Sprintf("cannot convert slice with length %d to array or pointer to array with length %d", s.len, n)))
		}
		return s.data
	}
}

// ElementAt returns the address of the i-th of n elements of the given size that start at p + offset.
func ElementAt(offset, size uintptr, n int) func(p unsafe.Pointer, i int) unsafe.Pointer {
	return func(p unsafe.Pointer, i int) unsafe.Pointer {
		_ = make([]struct{}, n)[i]
		return unsafe.Add(p, offset+uintptr(i)*size)
	}
}

// Copy returns the built-in for slices of the type t.
func Copy(t reflect.Type) func(dst, src Slice) int {
	if size := int(t.Elem().Size()); t.Elem().Kind() <= reflect.Complex128 { // numbers are only bytes
		return func(dst, src Slice) int {
			n := min(dst.len, src.len)
			copy(unsafe.Slice((*byte)(dst.data), n*size), unsafe.Slice((*byte)(src.data), n*size))
			return n
		}
	}
	return func(dst, src Slice) int { return reflect.Copy(dst.as(t), src.as(t)) }
}

// CopyString is the built-in copy from a string.
func CopyString(dst []byte, src string) int { return copy(dst, src) }

// ClearSlice returns the built-in for slices of the type t.
func ClearSlice(t reflect.Type) func(Slice) { return func(s Slice) { s.as(t).Clear() } }

// SliceElementAt returns &s[i] for elements of the given size.
func SliceElementAt(size uintptr) func(s Slice, i int) unsafe.Pointer {
	return func(s Slice, i int) unsafe.Pointer {
		_ = make([]struct{}, s.len)[i]
		return unsafe.Add(s.data, uintptr(i)*size)
	}
}
