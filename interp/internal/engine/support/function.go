package support

import (
	"go/token"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/engine/abi"
	"github.com/structpred/structpred/interp/internal/engine/backend"
	"github.com/structpred/structpred/interp/internal/engine/fast"
	"github.com/structpred/structpred/interp/internal/engine/funcs"
)

// The calls in progress on one goroutine may take this much stack, which the
// runtime would let grow to 1 GB and then end the process, and this much memory
// for their frames.
const (
	stackLimit  = 200 << 20
	framesLimit = 1 << 30
)

// A Func is an interpreted function. Its code takes and returns nothing: the
// variables named here are set before it runs and read afterwards.
type Func struct {
	Name      string
	Signature reflect.Type
	Code      *backend.Code
	Symbols   map[string]reflect.Value

	Captures, Inputs, Outputs []string
	Operands                  []string // of its Calls: variables, and addressable symbols
	Sites                     []Site
	Aliases                   []Alias

	// Deferred is set in place of Outputs if the function has a defer. It names
	// a variable for a *Deferred, and then one for the address of each result.
	Deferred []string

	// Fast is what runs in place of Code, unless it is nil.
	Fast *fast.Func
	// Recovers says that the function calls recover.
	Recovers bool

	// Label and Captured let another worker make the same closures.
	Label    string
	Captured []Capture

	idle sync.Pool // of *activation
}

// A Capture gives the types of a value that a closure holds.
type Capture struct {
	Real *Type
	Twin reflect.Type
}

// An Alias is a variable that shares the memory of another, or of an addressable symbol.
type Alias struct{ Name, Of string }

// An activation is a frame of yaegi's for a Func, and the call that is using it.
// A call on the fast path has one, with no frame, only if it defers or recovers.
type activation struct {
	fn    *Func
	frame backend.Frame

	captures, inputs, outputs, deferred, operands []reflect.Value
	addresses                                     []unsafe.Pointer // of the operands

	at          *int    // where the function notes a token.Pos, or -k for its k-th site
	size        uintptr // of this frame and its callers'
	caller      depth
	recoverable *Failure
}

func (f *Func) activate() *activation {
	if a, ok := f.idle.Get().(*activation); ok {
		return a
	}
	a := &activation{fn: f, frame: f.Code.NewFrame()}
	for _, alias := range f.Aliases {
		a.frame.Move(alias.Name, unsafe.Pointer(a.lookup(alias.Of).UnsafeAddr()))
	}
	all := func(names []string) []reflect.Value {
		values := make([]reflect.Value, len(names))
		for i, name := range names {
			values[i] = a.lookup(name)
		}
		return values
	}
	a.captures, a.inputs, a.outputs, a.deferred, a.operands = all(f.Captures), all(f.Inputs), all(f.Outputs), all(f.Deferred), all(f.Operands)
	a.addresses = make([]unsafe.Pointer, len(a.operands)+funcs.Operands)
	for i, operand := range a.operands {
		a.addresses[i] = unsafe.Pointer(operand.UnsafeAddr())
	}
	a.at = (*int)(unsafe.Pointer(a.lookup("at").UnsafeAddr()))
	return a
}

func (a *activation) lookup(name string) reflect.Value {
	if v, ok := a.frame.Variable(name); ok {
		return v
	}
	return a.fn.Symbols[name]
}

// Closure returns the function as a func value.
func (f *Func) Closure(captured []reflect.Value) unsafe.Pointer {
	direct := f.Fast != nil && len(f.Deferred) == 0 && !f.Recovers
	c := &fast.Closure{Callee: f, Func: f.Fast, Direct: direct, Captured: copies(captured)}
	return c.Value(f.Signature)
}

// copies is for a helper that keeps its arguments, which are its caller's variables.
func copies(values []reflect.Value) []reflect.Value {
	kept := make([]reflect.Value, len(values))
	for i, v := range values {
		kept[i] = reflect.New(v.Type()).Elem()
		kept[i].Set(v)
	}
	return kept
}

// Call calls a closure of the function. The results last until the goroutine's next call.
func (f *Func) Call(c *fast.Closure, args []reflect.Value) []reflect.Value {
	g := current()
	offer := g.begin()
	if f.Fast == nil {
		return f.callOnYaegi(g, offer, c.Captured, args)
	}
	caller := g.depth()
	frame := g.stack.Push(c)
	frame.SetInputs(args)
	if c.Direct {
		g.rethrow(g.finish(frame))
		return frame.Outputs()
	}
	g.top = &activation{fn: f, caller: caller, size: caller.size(), recoverable: offer}
	results, failure := g.runBody(frame.Deferred(), frame.Outputs(), func() { g.stack.Run(frame) })
	g.stack.Pop(frame)
	g.top = caller.top
	g.rethrow(failure)
	return results
}

// begin comes before a call from compiled code, or from yaegi's. It returns the panic that the call may recover.
func (g *goroutine) begin() (offer *Failure) {
	g.poll()
	if g.id.StackSize() > stackLimit && g.id.StackUsed() > stackLimit {
		g.Overflow()
	}
	if offer = g.offer; offer != nil || g.unwinding != nil {
		g.offer, g.unwinding = nil, nil
	}
	return offer
}

// Overflow fails the cell because too many calls are in progress.
func (g *goroutine) Overflow() { g.abort(Overflowed, nil) }

// finish runs a call on the fast path that neither defers nor recovers. It is
// [goroutine.try] written out, since compiled code may call it millions of times.
func (g *goroutine) finish(frame *fast.Frame) (failure *Failure) {
	returned, top := false, g.top
	defer func() {
		if !returned {
			failure = g.caught(recover(), depth{top, frame.Caller()})
		}
	}()
	g.stack.Run(frame)
	g.stack.Pop(frame)
	returned = true
	return nil
}

func (f *Func) callOnYaegi(g *goroutine, offer *Failure, captured, args []reflect.Value) []reflect.Value {
	caller := g.depth()
	size := f.Code.FrameSize + caller.size()
	if size > framesLimit && g.top != nil {
		g.Overflow()
	}
	g.retire(nil)
	a := f.activate()
	for i, v := range captured {
		a.captures[i].Set(v)
	}
	for i, v := range args {
		a.inputs[i].Set(v)
	}
	*a.at, a.size, a.caller, a.recoverable = 0, size, caller, offer
	g.top = a
	results, failure := g.runBody(a.deferred, a.outputs, a.frame.Run)
	g.top, a.caller, a.recoverable = caller.top, depth{}, nil
	g.retire(a)
	g.rethrow(failure)
	return results
}

// runBody runs the innermost call, given the variables of its Deferred and Outputs.
func (g *goroutine) runBody(deferred, outputs []reflect.Value, run func()) ([]reflect.Value, *Failure) {
	if len(deferred) > 0 {
		return g.runDeferring(deferred, run)
	}
	return outputs, g.try(run)
}

// A depth is a point in the calls of a goroutine, which are two interleaved lists.
type depth struct {
	top   *activation
	frame *fast.Frame
}

func (g *goroutine) depth() depth     { return depth{g.top, g.stack.Top} }
func (g *goroutine) returnTo(d depth) { g.top, g.stack.Top = d.top, d.frame }

func (d depth) size() uintptr {
	if d.top == nil {
		return 0
	}
	return d.top.size
}

// retire makes an activation idle, but only at the goroutine's next call or
// return, since until then the caller is reading the results in it.
func (g *goroutine) retire(a *activation) {
	if g.retiring != nil {
		g.retiring.fn.idle.Put(g.retiring)
	}
	g.retiring = a
}

func (a *activation) site() *Site {
	if a.at == nil || *a.at >= 0 {
		return nil
	}
	return &a.fn.Sites[-*a.at-1]
}

// trace returns the calls in progress, innermost first.
func (g *goroutine) trace() []Position {
	var calls []Position
	for a, frame := g.top, g.stack.Top; ; a = a.caller.top {
		for ; frame != nil && (a == nil || frame != a.caller.frame); frame = frame.Caller() {
			name, pos := frame.Position()
			calls = append(calls, Position{name, pos})
		}
		if a == nil {
			return calls
		}
		if a.fn.Fast != nil {
			continue
		}
		pos := token.Pos(*a.at)
		if site := a.site(); site != nil {
			pos = site.Pos
		}
		calls = append(calls, Position{a.fn.Name, pos})
	}
}

// Bind returns the helper that makes a method value. It takes the method, as a
// func value of the given signature, and a receiver.
func Bind(method, bound reflect.Type) abi.Body {
	return func(args []reflect.Value) []reflect.Value {
		args = copies(args)
		f := reflect.MakeFunc(bound, func(rest []reflect.Value) []reflect.Value {
			return invoke(method, args[0].UnsafePointer(), slices.Concat(args[1:], rest))
		})
		return []reflect.Value{reflect.ValueOf(abi.FuncPointer(f))}
	}
}

// Forward returns a func value of the signature outer that calls a method of the
// signature inner. The two differ only in their receivers: find is given the
// one, and returns the method and the other.
func Forward(outer, inner reflect.Type, find func(reflect.Value) (unsafe.Pointer, reflect.Value)) unsafe.Pointer {
	return abi.FuncPointer(reflect.MakeFunc(outer, func(args []reflect.Value) []reflect.Value {
		method, receiver := find(args[0])
		args = slices.Clone(args)
		args[0] = receiver
		return invoke(inner, method, args)
	}))
}
