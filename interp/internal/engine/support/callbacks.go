package support

import (
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/engine/abi"
	"github.com/structpred/structpred/interp/internal/engine/fast"
	"github.com/structpred/structpred/interp/internal/engine/funcs"
)

// Compiled code reaches a cell's func through reflect.MakeFunc, which costs more
// than a comparison or a kernel does. So where a func of a common shape is an
// argument of compiled code, that is given a Go closure in its place.

// Callback returns the helper that makes such a closure of a func value of the
// given signature, or nil if the shape is uncommon.
func Callback(signature reflect.Type) func(f unsafe.Pointer) unsafe.Pointer {
	wrap := callbacks()[funcs.ShapeOf(signature)].wrap
	if wrap == nil {
		return nil
	}
	return func(f unsafe.Pointer) unsafe.Pointer {
		if f != nil {
			if c := current().stack.ClosureOf(f); c != nil && c.Direct {
				return wrap(c)
			}
		}
		return f
	}
}

type callback struct {
	signature reflect.Type
	wrap      func(*fast.Closure) unsafe.Pointer
}

var callbacks = sync.OnceValue(func() map[funcs.Shape]callback {
	type (
		f = float64
		l = []byte
	)
	all := map[funcs.Shape]callback{}
	for _, c := range []callback{
		callback1[int, bool](), callback1[rune, bool](), callback1[rune, rune](), callback1[int, f](), callback1[f, f](), callback1[l, f](), callback1[l, l](),
		callback2[int, int, bool](), callback2[int, int, f](), callback2[f, f, f](), callback2[l, l, f](), callback2[any, any, f](),
	} {
		all[funcs.ShapeOf(c.signature)] = c
	}
	return all
})

// How the frames of such funcs start.
type (
	frame1[A, R any] struct {
		fast.Frame
		a      A
		result R
	}
	frame2[A, B, R any] struct {
		fast.Frame
		a      A
		b      B
		result R
	}
)

func callback1[A, R any]() callback {
	return callback{reflect.TypeFor[func(A) R](), func(c *fast.Closure) unsafe.Pointer {
		return abi.FuncPointer(reflect.ValueOf(func(a A) R {
			g, frame := callBack(c)
			call := (*frame1[A, R])(unsafe.Pointer(frame))
			call.a = a
			g.rethrow(g.finish(frame))
			return call.result
		}))
	}}
}

func callback2[A, B, R any]() callback {
	return callback{reflect.TypeFor[func(A, B) R](), func(c *fast.Closure) unsafe.Pointer {
		return abi.FuncPointer(reflect.ValueOf(func(a A, b B) R {
			g, frame := callBack(c)
			call := (*frame2[A, B, R])(unsafe.Pointer(frame))
			call.a, call.b = a, b
			g.rethrow(g.finish(frame))
			return call.result
		}))
	}}
}

func callBack(c *fast.Closure) (*goroutine, *fast.Frame) {
	g := current()
	if g.asking {
		panic(c)
	}
	g.begin()
	return g, g.stack.Push(c)
}

// ClosureOf returns the function of a cell that is behind a func value, and what
// that captured. It reports whether there is one.
func ClosureOf(f unsafe.Pointer) (_ *Func, captured []reflect.Value, ok bool) {
	if f == nil {
		return nil, nil, false
	}
	g := current()
	c := g.stack.ClosureOf(f)
	for _, kind := range callbacks() {
		if own := abi.FuncAt(kind.signature, f); c == nil && own.Pointer() == abi.FuncAt(kind.signature, kind.wrap(nil)).Pointer() {
			c = g.ask(own)
		}
	}
	if c == nil {
		return nil, nil, false
	}
	fn, ok := c.Callee.(*Func)
	return fn, slices.Clone(c.Captured), ok
}

// ask has a callback say what it calls, and not call it.
func (g *goroutine) ask(callback reflect.Value) (c *fast.Closure) {
	g.asking = true
	defer func() { c, g.asking = recover().(*fast.Closure), false }()
	var args []reflect.Value
	for t := range callback.Type().Ins() {
		args = append(args, reflect.Zero(t))
	}
	callback.Call(args)
	return nil
}
