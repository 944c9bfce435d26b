package fast

import (
	"reflect"
	"unsafe"
)

// A layout says how to copy the values of a type. The collector must see each
// pointer being stored, so only what has none can be copied as bytes.
type layout struct {
	class class
	size  uintptr
	parts []part       // of a mixed type
	t     reflect.Type // of a large one
}

type class uint8

const (
	word    class = iota // eight bytes that are no pointer
	pointer              // or a map, channel or func
	oneByte
	twoWords
	plain // any other type without pointers
	text
	slice
	iface
	mixed // a few of the above
	large
)

type part struct {
	offset uintptr
	layout
}

// mostParts is the number of parts beyond which reflect copies a value sooner.
const mostParts = 12

func layoutOf(t reflect.Type) *layout {
	if !hasPointers(t) {
		return bytesLayout(t.Size())
	}
	parts, ok := appendParts(nil, t, 0)
	switch {
	case !ok:
		return &layout{class: large, size: t.Size(), t: t}
	case len(parts) == 1 && parts[0].offset == 0:
		return &parts[0].layout
	}
	return &layout{class: mixed, size: t.Size(), parts: parts}
}

func bytesLayout(size uintptr) *layout {
	switch size {
	case 1:
		return &layout{class: oneByte, size: size}
	case 8:
		return &layout{class: word, size: size}
	case 16:
		return &layout{class: twoWords, size: size}
	}
	return &layout{class: plain, size: size}
}

func hasPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && hasPointers(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if hasPointers(field.Type) {
				return true
			}
		}
		return false
	}
	return t.Kind() > reflect.Complex128
}

// appendParts adds those of a t at the given offset. It reports whether they are few enough.
func appendParts(parts []part, t reflect.Type, offset uintptr) (_ []part, ok bool) {
	ok, class := true, pointer
	switch {
	case t.Size() == 0:
		return parts, true
	case !hasPointers(t):
		class = bytesLayout(t.Size()).class
	case t.Kind() == reflect.Array:
		for i := 0; i < t.Len() && ok; i++ {
			parts, ok = appendParts(parts, t.Elem(), offset+uintptr(i)*t.Elem().Size())
		}
		return parts, ok
	case t.Kind() == reflect.Struct:
		for i := 0; i < t.NumField() && ok; i++ {
			parts, ok = appendParts(parts, t.Field(i).Type, offset+t.Field(i).Offset)
		}
		return parts, ok
	case t.Kind() == reflect.String:
		class = text
	case t.Kind() == reflect.Slice:
		class = slice
	case t.Kind() == reflect.Interface:
		class = iface
	}
	return append(parts, part{offset, layout{class: class, size: t.Size()}}), len(parts) < mostParts
}

// copy copies a value. If it is mixed, the two places must be the same or apart.
func (l *layout) copy(to, from unsafe.Pointer) {
	switch l.class {
	case word:
		*(*uint64)(to) = *(*uint64)(from)
	case pointer:
		*(*unsafe.Pointer)(to) = *(*unsafe.Pointer)(from)
	case oneByte:
		*(*byte)(to) = *(*byte)(from)
	case twoWords:
		*(*[2]uint64)(to) = *(*[2]uint64)(from)
	case plain:
		copy(unsafe.Slice((*byte)(to), l.size), unsafe.Slice((*byte)(from), l.size))
	case text:
		*(*string)(to) = *(*string)(from)
	case slice:
		*(*[]byte)(to) = *(*[]byte)(from)
	case iface:
		*(*any)(to) = *(*any)(from)
	case mixed:
		for i := range l.parts {
			p := &l.parts[i]
			p.copy(unsafe.Add(to, p.offset), unsafe.Add(from, p.offset))
		}
	case large:
		reflect.NewAt(l.t, to).Elem().Set(reflect.NewAt(l.t, from).Elem())
	}
}

// transfer is copy, with the commonest case small enough to be inlined.
func (l *layout) transfer(to, from unsafe.Pointer) {
	if l.class == word {
		*(*uint64)(to) = *(*uint64)(from)
	} else {
		l.copy(to, from)
	}
}

// allocator returns new for t, which has the layout l. That of reflect looks up the type *t at each call.
func (l *layout) allocator(t reflect.Type) func() unsafe.Pointer {
	switch l.class {
	case word:
		return allocate[uint64]
	case pointer:
		return allocate[unsafe.Pointer]
	case twoWords:
		return allocate[[2]uint64]
	case text:
		return allocate[string]
	case slice:
		return allocate[[]byte]
	}
	return func() unsafe.Pointer { return reflect.New(t).UnsafePointer() }
}

func allocate[T any]() unsafe.Pointer { return unsafe.Pointer(new(T)) }
