package support

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/engine/abi"
)

// A Type is a run-time type that a later cell may replace. The runtime remembers
// for ever which interfaces a type fails to implement, so a type that gains a
// method needs a new descriptor.
type Type struct{ descriptor atomic.Pointer[descriptor] }

type descriptor struct {
	reflect.Type
	pointer func() reflect.Type // to it, which reflect.NewAt would look up under a lock
}

var (
	superseded    sync.Map // from an old reflect.Type to its *Type
	anySuperseded atomic.Bool
)

// Get returns the present descriptor.
func (t *Type) Get() reflect.Type { return t.descriptor.Load().Type }

// at returns the variable of the type t at p.
func (t *Type) at(p unsafe.Pointer) reflect.Value {
	return reflect.ValueOf(abi.Retype(p, t.descriptor.Load().pointer())).Elem()
}

// Set gives t its first descriptor, or a new one of the same layout.
func (t *Type) Set(to reflect.Type) {
	pointer := sync.OnceValue(func() reflect.Type { return reflect.PointerTo(to) })
	if old := t.descriptor.Swap(&descriptor{to, pointer}); old != nil && old.Type != to {
		superseded.Store(old.Type, t)
		anySuperseded.Store(true)
	}
}

// Successor returns the present descriptor of the type that t describes.
func Successor(t reflect.Type) reflect.Type {
	if now, ok := superseded.Load(t); ok {
		return now.(*Type).Get()
	}
	return t
}

// Fresh returns v with the present descriptor of its dynamic type.
func Fresh(v any) any {
	if v != nil && anySuperseded.Load() {
		if t, ok := superseded.Load(reflect.TypeOf(v)); ok {
			return abi.Retype(v, t.(*Type).Get())
		}
	}
	return v
}

// An Interface is the static type of an interface value.
type Interface struct {
	*Type
	HasMethods bool
}

// Open returns the dynamic value.
func (i Interface) Open(w abi.Words) any {
	if i.HasMethods {
		return Fresh(*(*interface{ method() })(unsafe.Pointer(&w)))
	}
	return Fresh(*(*any)(unsafe.Pointer(&w)))
}

// Wrap converts v, which is nil or implements the interface.
func (i Interface) Wrap(v any) abi.Words {
	if v == nil || !i.HasMethods {
		return *(*abi.Words)(unsafe.Pointer(&v))
	}
	w, _ := abi.ToInterface(i.Get(), v, true)
	return w
}

// Box returns the conversion of a concrete value, given its address, to an interface.
func Box(from *Type, to Interface) func(unsafe.Pointer) abi.Words {
	return func(p unsafe.Pointer) abi.Words {
		return to.Wrap(from.at(p).Interface())
	}
}

// Rebox returns the conversion from one interface to another.
func Rebox(from, to Interface) func(abi.Words) abi.Words {
	return func(w abi.Words) abi.Words { return to.Wrap(from.Open(w)) }
}

// Assert returns a type assertion, which stores its result at out. If must is
// set it panics rather than return false.
func Assert(from Interface, to *Type, must bool) func(w abi.Words, out unsafe.Pointer) bool {
	return func(w abi.Words, out unsafe.Pointer) bool {
		v, want := from.Open(w), to.Get()
		switch {
		case v == nil:
		case reflect.TypeOf(v) == want:
			to.at(out).Set(reflect.ValueOf(v))
			return true
		case want.Kind() != reflect.Interface:
		case want.NumMethod() == 0:
			*(*any)(out) = v
			return true
		default:
			words, ok := abi.ToInterface(want, v, must)
			*(*abi.Words)(out) = words
			return ok
		}
		if must {
			iface := from.Get()
			if want.Kind() == reflect.Interface {
				iface = nil // the runtime does not name it
			}
			panic(abi.AssertionError(iface, reflect.TypeOf(v), want))
		}
		to.at(out).SetZero()
		return false
	}
}

// EqualInterfaces returns the == of two interface types.
func EqualInterfaces(left, right Interface) func(x, y abi.Words) bool {
	return func(x, y abi.Words) bool { return left.Open(x) == right.Open(y) }
}

// Method returns the look-up of an interface's i-th method. It gives a func
// value and the receiver to call that with.
func Method(i int) func(abi.Words) (method, receiver unsafe.Pointer) {
	return func(w abi.Words) (method, receiver unsafe.Pointer) {
		notNil(w.Table)
		return abi.MethodOf(w, i), w.Data
	}
}
