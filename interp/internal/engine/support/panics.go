package support

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/engine/abi"
)

// try calls f and returns its panic, if any.
func (g *goroutine) try(f func()) (failure *Failure) {
	returned, here := false, g.depth()
	defer func() {
		if !returned {
			failure = g.caught(recover(), here)
		}
	}()
	f()
	returned = true
	return nil
}

// caught makes a Failure of what recover returned, and drops the calls that the panic has ended.
func (g *goroutine) caught(value any, here depth) *Failure {
	if value == nil { // Goexit
		return nil
	}
	failure, ok := value.(*Failure)
	if !ok {
		if failure = g.unwinding; failure == nil || g.stack.Returned || !abi.Same(value, failure.Value) {
			failure = &Failure{Value: g.explain(value), Trace: g.trace()}
		}
		g.unwinding = nil
	}
	g.returnTo(here)
	return failure
}

// rethrow continues a panic, if there is one, in the caller.
func (g *goroutine) rethrow(failure *Failure) {
	if failure != nil {
		g.throw(failure)
	}
}

// throw panics. The caller may be compiled code which recovers, so it is given the
// panic's own value, and the traceback is kept aside.
func (g *goroutine) throw(failure *Failure) {
	switch {
	case g.depth() == depth{} && !g.guarded:
		g.escape(failure)
	case failure.Cause == OmittedError:
		panic(failure)
	}
	g.unwinding, g.stack.Returned = failure, false
	panic(failure.Value)
}

// Format prints the value, for compiled code that recovers an omitted error.
func (f *Failure) Format(s fmt.State, verb rune) { fmt.Fprintf(s, fmt.FormatString(s, verb), f.Value) }

// Deferred holds the calls that one function has put off.
type Deferred struct{ calls []deferredCall }

type deferredCall struct {
	call       func()
	mayRecover bool
}

func (g *goroutine) runDeferring(variables []reflect.Value, run func()) ([]reflect.Value, *Failure) {
	deferred, here := new(Deferred), g.depth()
	variables[0].SetPointer(unsafe.Pointer(deferred))
	results := make([]reflect.Value, len(variables)-1)
	for i, box := range variables[1:] {
		box.Set(reflect.New(box.Type().Elem()))
		results[i] = box.Elem()
	}
	defer func() {
		if len(deferred.calls) > 0 {
			g.returnTo(here)
			g.finishExiting(deferred)
		}
	}()
	return results, g.runDeferred(deferred, g.try(run))
}

// runDeferred makes the calls, last first, and returns the panic that is left.
func (g *goroutine) runDeferred(d *Deferred, failure *Failure) *Failure {
	top := g.top
	recoverable := top.recoverable
	for len(d.calls) > 0 {
		if top.recoverable = recoverable; failure != nil {
			top.recoverable = nil // to a "defer recover()", a newer panic hides it
		}
		last := d.calls[len(d.calls)-1]
		d.calls = d.calls[:len(d.calls)-1]
		if last.mayRecover {
			g.offer = failure
		}
		next := g.try(last.call)
		g.offer = nil
		if next != nil || failure != nil && failure.recovered {
			failure = next
		}
	}
	return failure
}

// finishExiting runs deferred calls during a Goexit. After an interrupt they get
// a short time, so that locks are released and files closed. As in a compiled
// program, os.Exit and a stack overflow skip them.
func (g *goroutine) finishExiting(d *Deferred) {
	here := g.depth()
	if run := g.run; run.stopped.Load() {
		if run.failure.Cause != Interrupted || run.cleanup == nil {
			return
		}
		g = run.cleanup.adopt()
		g.returnTo(here)
		defer run.adopt()
	}
	defer func() {
		if len(d.calls) > 0 { // one of them called Goexit again
			g.returnTo(here)
			g.finishExiting(d)
		}
	}()
	if failure := g.runDeferred(d, nil); failure != nil {
		g.run.report(failure)
	}
}

// Panic is the built-in.
func Panic(value any) { panic(value) }

// Recover is the built-in.
func Recover() any {
	failure := current().top.recoverable
	if failure == nil || failure.recovered || failure.Cause != Panicked {
		return nil
	}
	failure.recovered = true
	return failure.Value
}

// FailWith ends the cell because of an error that it left out. Deferred calls
// run, but cannot recover.
func FailWith(err error) {
	panic(&Failure{Cause: OmittedError, Value: err, Trace: current().trace()})
}

// Defer returns the helper for a defer statement. It takes a *Deferred, a func
// value of the given signature, and its arguments.
func Defer(signature reflect.Type, mayRecover bool) abi.Body {
	return func(args []reflect.Value) []reflect.Value {
		d, f, args := (*Deferred)(args[0].UnsafePointer()), args[1].UnsafePointer(), copies(args[2:])
		d.calls = append(d.calls, deferredCall{func() { invoke(signature, f, args) }, mayRecover})
		return nil
	}
}

// Go returns the helper for a go statement. It takes a func value of the given
// signature, and its arguments.
func Go(signature reflect.Type) abi.Body {
	return func(args []reflect.Value) []reflect.Value {
		f, args := notNil(args[0].UnsafePointer()), copies(args[1:])
		go current().spawn(func() { invoke(signature, f, args) })()
		return nil
	}
}
