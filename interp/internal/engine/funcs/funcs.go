// Package funcs calls a func value that is known only by its address and by the
// layouts of its parameters and results.
package funcs

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/engine/abi"
)

// Call calls the func value f, which has the given signature. The results last
// until the goroutine's next call.
func Call(signature reflect.Type, f unsafe.Pointer, args []reflect.Value) []reflect.Value {
	if body := abi.BodyOf(f); body != nil && abi.SignatureOf(f) == signature {
		return body(args)
	}
	return abi.FuncAt(signature, f).Call(args)
}

// A Shortcut calls a func value without package reflect, which costs as much as
// twenty other steps. It is given the addresses of the arguments and then of the
// results, and ignores the rest.
type Shortcut func(f, a, b, c, d, e unsafe.Pointer)

// Operands is the number of addresses that a Shortcut takes.
const Operands = 5

// ShortcutFor returns the Shortcut for a signature, or nil if that is uncommon.
func ShortcutFor(signature reflect.Type) Shortcut { return shortcuts()[ShapeOf(signature)] }

// A Shape spells a signature with one letter for each way to pass a value.
type Shape string

// ShapeOf returns the shape of a func type. One with a '?' stands for no layout in particular.
func ShapeOf(signature reflect.Type) Shape {
	var letters []byte
	for t := range signature.Ins() {
		letters = append(letters, letter(t))
	}
	letters = append(letters, ':')
	for t := range signature.Outs() {
		letters = append(letters, letter(t))
	}
	return Shape(letters)
}

func letter(t reflect.Type) byte {
	switch t.Kind() {
	case reflect.Bool, reflect.Uint8:
		return 'b'
	case reflect.Int, reflect.Int64, reflect.Uint, reflect.Uint64:
		return 'i'
	case reflect.Int32, reflect.Uint32:
		return 'r'
	case reflect.Float64:
		return 'f'
	case reflect.String:
		return 's'
	case reflect.Slice:
		return 'l'
	case reflect.Pointer, reflect.UnsafePointer:
		return 'p'
	case reflect.Interface:
		return 'w'
	case reflect.Struct:
		if t.NumField() == 1 && t.Field(0).Type.Size() == t.Size() {
			return letter(t.Field(0).Type)
		}
	}
	return '?'
}

type (
	table map[Shape]Shortcut
	p     = unsafe.Pointer
)

// shortcuts has the shapes of the engine's helpers, and of what loops call most.
var shortcuts = sync.OnceValue(func() table {
	type (
		b = byte
		i = int
		r = rune
		f = float64
		s = string
		l = []byte
		w = any
	)
	t := table{}
	for _, add := range []func(table){
		call0[i], call0[f], call0[l], call0[w],
		unary[i], unary[r], unary[f], unary[s], unary[l], unary[p], unary[w],
		binary[i, i], binary[f, f], binary[s, s], binary[s, i], binary[l, l], binary[l, i],
		binary[p, i], binary[p, f], binary[p, s], binary[p, p], binary[p, w],
		call2[p, b, w], call2[s, b, i], call2[s, r, b], call2[s, l, s], call2[l, s, s], call2[l, s, i], call2[w, p, b], call2[w, w, b],
		do2[f, l], do2[w, p], do3[p, i, i], do3[l, f, l],
		call3[p, i, i, f], call3[p, i, i, b], call3[p, p, p, p], call3[s, s, s, s],
		call4[l, i, i, i, l], call4[p, i, i, i, l], call4[s, i, i, i, s], do4[p, i, i, f],
		pair1[w, p, p], pair1[s, i, w], pair1[p, i, i], pair1[f, f, f],
		pair2[s, i, r, i], pair2[s, i, f, w], pair2[p, s, i, w], pair2[p, r, i, w], pair2[p, l, i, w],
	} {
		add(t)
	}
	return t
})

// unary adds the funcs of one A, with any one result or none.
func unary[A any](t table) {
	for _, add := range []func(table){
		do1[A], call1[A, byte], call1[A, rune], call1[A, int], call1[A, float64], call1[A, string], call1[A, []byte], call1[A, p], call1[A, any],
	} {
		add(t)
	}
}

func binary[A, B any](t table) {
	for _, add := range []func(table){
		do2[A, B], call2[A, B, byte], call2[A, B, int], call2[A, B, float64], call2[A, B, string], call2[A, B, []byte], call2[A, B, p],
	} {
		add(t)
	}
}

func shape[F any]() Shape { return ShapeOf(reflect.TypeFor[F]()) }

func do1[A any](t table) {
	t[shape[func(A)]()] = func(f, a, _, _, _, _ p) { (*(*func(A))(p(&f)))(*(*A)(a)) }
}

func do2[A, B any](t table) {
	t[shape[func(A, B)]()] = func(f, a, b, _, _, _ p) { (*(*func(A, B))(p(&f)))(*(*A)(a), *(*B)(b)) }
}

func do3[A, B, C any](t table) {
	t[shape[func(A, B, C)]()] = func(f, a, b, c, _, _ p) { (*(*func(A, B, C))(p(&f)))(*(*A)(a), *(*B)(b), *(*C)(c)) }
}

func do4[A, B, C, D any](t table) {
	t[shape[func(A, B, C, D)]()] = func(f, a, b, c, d, _ p) {
		(*(*func(A, B, C, D))(p(&f)))(*(*A)(a), *(*B)(b), *(*C)(c), *(*D)(d))
	}
}

func call0[R any](t table) {
	t[shape[func() R]()] = func(f, r, _, _, _, _ p) { *(*R)(r) = (*(*func() R)(p(&f)))() }
}

func call1[A, R any](t table) {
	t[shape[func(A) R]()] = func(f, a, r, _, _, _ p) { *(*R)(r) = (*(*func(A) R)(p(&f)))(*(*A)(a)) }
}

func call2[A, B, R any](t table) {
	t[shape[func(A, B) R]()] = func(f, a, b, r, _, _ p) { *(*R)(r) = (*(*func(A, B) R)(p(&f)))(*(*A)(a), *(*B)(b)) }
}

func call3[A, B, C, R any](t table) {
	t[shape[func(A, B, C) R]()] = func(f, a, b, c, r, _ p) {
		*(*R)(r) = (*(*func(A, B, C) R)(p(&f)))(*(*A)(a), *(*B)(b), *(*C)(c))
	}
}

func call4[A, B, C, D, R any](t table) {
	t[shape[func(A, B, C, D) R]()] = func(f, a, b, c, d, r p) {
		*(*R)(r) = (*(*func(A, B, C, D) R)(p(&f)))(*(*A)(a), *(*B)(b), *(*C)(c), *(*D)(d))
	}
}

func pair1[A, R, S any](t table) {
	t[shape[func(A) (R, S)]()] = func(f, a, r, s, _, _ p) { *(*R)(r), *(*S)(s) = (*(*func(A) (R, S))(p(&f)))(*(*A)(a)) }
}

func pair2[A, B, R, S any](t table) {
	t[shape[func(A, B) (R, S)]()] = func(f, a, b, r, s, _ p) {
		*(*R)(r), *(*S)(s) = (*(*func(A, B) (R, S))(p(&f)))(*(*A)(a), *(*B)(b))
	}
}
