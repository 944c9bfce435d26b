package support

import (
	"reflect"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/engine/abi"
	"github.com/structpred/structpred/interp/internal/engine/fast"
	"github.com/structpred/structpred/interp/internal/engine/funcs"
)

// MethodEntry is [Callback] for the methods that compiled code calls most: those of
// sort.Interface, heap.Interface and mat.Matrix. It is given a func value that takes
// a pointer to the receiver first, and returns nil if it knows no sooner way in.
func MethodEntry(f unsafe.Pointer) unsafe.Pointer {
	c := new(fast.Stack).ClosureOf(f)
	if c == nil || !fast.Enabled() {
		return nil
	}
	var entry any
	switch funcs.ShapeOf(abi.SignatureOf(f)) {
	case "p:i":
		entry = func(p unsafe.Pointer) int {
			if result := callMethod(c, p); result != nil {
				return *(*int)(result.Output(0))
			}
			return (*(*func(unsafe.Pointer) int)(unsafe.Pointer(&f)))(p)
		}
	case "pii:":
		entry = func(p unsafe.Pointer, i, j int) {
			if callMethod(c, p, i, j) == nil {
				(*(*func(unsafe.Pointer, int, int))(unsafe.Pointer(&f)))(p, i, j)
			}
		}
	case "pii:b":
		entry = pairEntry[byte](c, f)
	case "pii:f":
		entry = pairEntry[float64](c, f)
	default:
		return nil
	}
	return abi.FuncPointer(reflect.ValueOf(entry))
}

func pairEntry[R any](c *fast.Closure, f unsafe.Pointer) func(unsafe.Pointer, int, int) R {
	return func(p unsafe.Pointer, i, j int) R {
		if result := callMethod(c, p, i, j); result != nil {
			return *(*R)(result.Output(0))
		}
		return (*(*func(unsafe.Pointer, int, int) R)(unsafe.Pointer(&f)))(p, i, j)
	}
}

// callMethod returns the frame of the finished call, or nil if that must be made the usual way.
func callMethod(forwarder *fast.Closure, receiver unsafe.Pointer, args ...int) *fast.Frame {
	g := current()
	method := g.stack.Method(forwarder, receiver)
	if method == nil {
		return nil
	}
	g.begin()
	frame := g.stack.Push(method)
	frame.SetReceiver(forwarder, receiver)
	for i, arg := range args {
		*(*int)(frame.Input(1 + i)) = arg
	}
	g.rethrow(g.finish(frame))
	return frame
}
