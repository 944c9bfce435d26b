package abi

import (
	"reflect"
	"runtime"
	"unsafe"
)

// FuncPointer returns the single word of a func value.
func FuncPointer(f reflect.Value) unsafe.Pointer {
	boxed := f.Interface()
	return (*Words)(unsafe.Pointer(&boxed)).Data
}

// FuncAt is the inverse of [FuncPointer]. The signature need not be the func's
// own, as long as each parameter and result has the same layout.
func FuncAt(signature reflect.Type, f unsafe.Pointer) reflect.Value {
	words := Words{unsafe.Pointer(descriptorOf(signature)), f}
	return reflect.ValueOf(*(*any)(unsafe.Pointer(&words)))
}

// A Body is a func in the form that reflect.MakeFunc takes.
type Body = func(args []reflect.Value) []reflect.Value

// madeFunc is what a func value from reflect.MakeFunc points to.
type madeFunc struct {
	code, stackMap, argsSize, registers uintptr
	signature                           *descriptor
	body                                Body
}

var madeFuncCode = (*madeFunc)(FuncPointer(reflect.MakeFunc(reflect.TypeFor[func()](), nil))).code

// BodyOf undoes reflect.MakeFunc, so that a caller that already holds
// reflect.Values saves two translations. It returns nil for any other func.
func BodyOf(f unsafe.Pointer) Body {
	if *(*uintptr)(f) != madeFuncCode {
		return nil
	}
	return (*madeFunc)(f).body
}

// CodeOf returns the address of the code of a body, as reflect.Value.Pointer does.
func CodeOf(body Body) uintptr { return **(**uintptr)(unsafe.Pointer(&body)) }

// methodTable is the first word of an interface value that has methods.
type methodTable struct {
	iface, dynamic *descriptor
	hash           uint32
	code           [1]uintptr // one for each method
}

//go:linkname getitab runtime.getitab
func getitab(iface, dynamic *descriptor, canFail bool) *methodTable

// ToInterface converts a non-nil v to the interface type iface, which has
// methods. If v lacks one, it returns false or, if must is set, panics as a
// failed assertion does.
func ToInterface(iface reflect.Type, v any, must bool) (Words, bool) {
	words := *(*Words)(unsafe.Pointer(&v))
	table := getitab(descriptorOf(iface), (*descriptor)(words.Table), !must)
	if table == nil {
		return Words{}, false
	}
	return Words{unsafe.Pointer(table), words.Data}, true
}

// MethodOf returns the i-th method of a non-nil interface value as a func value
// whose first parameter is the value's data word.
func MethodOf(v Words, i int) unsafe.Pointer {
	// A func value is the address of a word that holds the address of code.
	f := unsafe.Add(unsafe.Pointer(&(*methodTable)(v.Table).code), uintptr(i)*unsafe.Sizeof(uintptr(0)))
	if behind := behindTrampoline(*(*uintptr)(f)); behind != nil {
		return behind
	}
	return f
}

// Retype returns v with another dynamic type of the same layout.
func Retype(v any, t reflect.Type) any {
	(*Words)(unsafe.Pointer(&v)).Table = unsafe.Pointer(descriptorOf(t))
	return v
}

// Equal returns the == of a comparable type, on the addresses of two values.
func Equal(t reflect.Type) func(p, q unsafe.Pointer) bool { return descriptorOf(t).equal }

// AssertionError returns the runtime's error for a failed assertion from the
// interface type iface. The dynamic type is nil if the value was.
func AssertionError(iface, dynamic, asserted reflect.Type) *runtime.TypeAssertionError {
	fields := struct {
		iface, dynamic, asserted *descriptor
		missingMethod            string
	}{descriptorOf(iface), descriptorOf(dynamic), descriptorOf(asserted), ""}
	return (*runtime.TypeAssertionError)(unsafe.Pointer(&fields))
}

// SignatureOf returns the type that reflect.MakeFunc was given for f.
func SignatureOf(f unsafe.Pointer) reflect.Type { return (*madeFunc)(f).signature.reflect() }

// Same reports whether x and y are copies of one interface value. Unlike ==, it never panics.
func Same(x, y any) bool { return *(*Words)(unsafe.Pointer(&x)) == *(*Words)(unsafe.Pointer(&y)) }
