package fast

import (
	"reflect"
	"sync/atomic"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/engine/abi"
)

// A Callee is a function as any code can call it.
type Callee interface {
	Call(c *Closure, args []reflect.Value) []reflect.Value
}

// A Closure is what is behind the func value of a cell's function.
type Closure struct {
	Callee   Callee
	Func     *Func           // its translation, or nil
	Direct   bool            // translated code may run Func in place of Callee
	Captured []reflect.Value // addressable

	value unsafe.Pointer

	// For an entry of a method table, which has no Func of its own:
	method    *unsafe.Pointer         // the func value that it calls, which a later cell may replace
	byPointer bool                    // it is given the address of that method's receiver
	target    atomic.Pointer[Closure] // behind method, when last called
}

// Value makes c a func value. It must be called once.
func (c *Closure) Value(signature reflect.Type) unsafe.Pointer {
	c.value = abi.FuncPointer(reflect.MakeFunc(signature, c.body))
	return c.value
}

// A question is how the body of a func value is asked what is behind it: no call
// passes an invalid Value.
type question struct {
	args   [1]reflect.Value
	answer *Closure
}

func (c *Closure) body(args []reflect.Value) []reflect.Value {
	if len(args) == 1 && !args[0].IsValid() {
		(*question)(unsafe.Pointer(&args[0])).answer = c
		return nil
	}
	return c.Callee.Call(c, args)
}

var bodyCode = abi.CodeOf(new(Closure).body)

// ClosureOf returns what is behind a func value that [Closure.Value] made, and nil for any other.
func (s *Stack) ClosureOf(f unsafe.Pointer) *Closure {
	body := abi.BodyOf(f)
	if body == nil || abi.CodeOf(body) != bodyCode {
		return nil
	}
	body(s.question.args[:])
	return s.question.answer
}

type forwarding abi.Body

func (f forwarding) Call(_ *Closure, args []reflect.Value) []reflect.Value { return f(args) }

// Forwarder returns a func value like f, which reflect.MakeFunc made, and which only
// passes its arguments to the func value in method. If byPointer is set, it follows
// the first. Translated code then goes straight to the method.
func Forwarder(f unsafe.Pointer, method *unsafe.Pointer, byPointer bool) unsafe.Pointer {
	return (&Closure{Callee: forwarding(abi.BodyOf(f)), method: method, byPointer: byPointer}).Value(abi.SignatureOf(f))
}

// Method returns what a [Forwarder] would call, or nil if that cannot be called
// directly. So it does for a nil receiver, of which the forwarder knows what to say.
func (s *Stack) Method(forwarder *Closure, receiver unsafe.Pointer) *Closure {
	if forwarder.byPointer && receiver == nil {
		return nil
	}
	c := forwarder.target.Load()
	if c == nil || c.value != *forwarder.method {
		c = s.ClosureOf(*forwarder.method)
		forwarder.target.Store(c)
	}
	if c == nil || !c.Direct {
		return nil
	}
	return c
}

// SetReceiver sets the first parameter of a method from the pointer that its forwarder was given.
func (fr *Frame) SetReceiver(forwarder *Closure, p unsafe.Pointer) {
	if forwarder.byPointer {
		fr.fn.inputs[0].copy(fr.Input(0), p)
	} else {
		*(*unsafe.Pointer)(fr.Input(0)) = p
	}
}
