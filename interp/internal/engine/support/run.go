// Package support is what lowered code calls while it runs: the function
// prologue with its defers and panics, goroutines and their interruption, and
// the operations on interfaces, channels, maps and slices that yaegi lacks or
// gets wrong.
//
// Lowered code knows values only by their layouts (see package typemap). So
// helpers here take an [abi.Words] for any interface, a [Slice] for any slice,
// and an unsafe.Pointer for a pointer, map, channel or func, or for the address
// of a value whose size varies.
package support

import (
	"context"
	"fmt"
	"go/token"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/structpred/structpred/interp/internal/engine/abi"
	"github.com/structpred/structpred/interp/internal/engine/fast"
)

// A Cause says why code ended early.
type Cause int

// The causes of a [Failure].
const (
	Panicked     Cause = iota // Value is the panic's
	OmittedError              // Value is an error that the cell left out
	Interrupted
	Exited // Value is the status
	Overflowed
	Goexited
)

// A Failure is an early end.
type Failure struct {
	Cause Cause
	Value any
	Trace []Position // innermost first

	recovered bool
}

// A Position is a line of a traceback.
type Position struct {
	Func string
	Pos  token.Pos
}

// A Run is one execution of a cell, with the goroutines that it starts.
type Run struct {
	ctx       context.Context // for calls of the library that name none
	report    func(*Failure)
	claimed   sync.Map // see claim
	lastChild atomic.Pointer[child]

	live    atomic.Int32 // goroutines, other than those that libraries start
	stopped atomic.Bool
	done    chan struct{} // closed once stopped

	mu       sync.Mutex
	failure  *Failure
	finished bool
	cleanup  *Run // what deferred calls belong to after an interrupt
}

// NewRun returns a Run that hands report the failures that come too late, or
// on another goroutine, to be the result of [Run.Do]. ctx is the cell's.
func NewRun(ctx context.Context, report func(*Failure)) *Run {
	cleanup := &Run{ctx: context.WithoutCancel(ctx), report: report, done: make(chan struct{})}
	return &Run{ctx: ctx, report: report, done: make(chan struct{}), cleanup: cleanup}
}

// unwinding is how long a stopped cell gets to run its deferred calls.
const unwinding = 250 * time.Millisecond

// Do calls f on a new goroutine and waits until it ends or the run is stopped.
// A goroutine that is blocked in compiled code is left behind, and ends if it wakes.
func (r *Run) Do(f func()) *Failure {
	ended := make(chan *Failure, 1)
	go func() {
		failure := &Failure{Cause: Goexited}
		defer func() { ended <- failure }()
		failure = r.start(f)
	}()
	var failure *Failure
	select {
	case failure = <-ended:
	case <-r.done:
	}
	for start := time.Now(); r.Stopped() && r.live.Load() > 0 && time.Since(start) < unwinding; {
		time.Sleep(time.Millisecond)
	}
	r.cleanup.Stop(&Failure{Cause: Interrupted})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.finished = true
	if r.failure != nil {
		return r.failure
	}
	return failure
}

// Stop ends every goroutine of the run at its next loop, call or blocking operation.
func (r *Run) Stop(why *Failure) {
	r.mu.Lock()
	first, late := r.failure == nil, r.finished
	if first {
		r.failure = why
		r.stopped.Store(true)
		close(r.done)
	}
	r.mu.Unlock()
	if first && late && why.Cause != Interrupted {
		r.report(why)
	}
}

// Live reports whether any goroutine of the run has yet to end.
func (r *Run) Live() bool { return r.live.Load() > 0 }

// Stopped reports whether the run has been stopped.
func (r *Run) Stopped() bool { return r.stopped.Load() }

// goroutine is the state of one goroutine that runs interpreted code.
type goroutine struct {
	id        *abi.Goroutine
	run       *Run
	top       *activation // the innermost one
	stack     fast.Stack
	spawned   int
	asking    bool // see ask
	retiring  *activation
	unwinding *Failure // the panic on its way from one call to its caller
	guarded   bool     // something catches a panic of the outermost call
	offer     *Failure // the panic that the function about to start may recover
}

// adopt makes the calling goroutine one of r's.
func (r *Run) adopt() *goroutine {
	local := &abi.Local[goroutine]{Value: goroutine{id: abi.Current(), run: r}}
	local.Value.stack.Stopped, local.Value.stack.Host = &r.stopped, &local.Value
	local.Install()
	return &local.Value
}

// start runs f as the whole life of the calling goroutine, and returns its panic.
func (r *Run) start(f func()) *Failure {
	r.live.Add(1)
	defer r.live.Add(-1)
	g := r.adopt()
	g.guarded = true
	defer func() {
		g.retire(nil)
		g.stack.Release()
		g.returnTo(depth{})
		g.guarded = false // a descendant may inherit g and be given the same address
	}()
	return g.try(f)
}

// escape ends a goroutine that a library started, because a cell's function that
// it called has panicked. The library may not recover, and then the process would end.
func (g *goroutine) escape(failure *Failure) {
	g.run.mu.Lock()
	finished := g.run.finished
	g.run.mu.Unlock()
	if finished {
		g.run.report(failure)
	} else {
		g.run.Stop(failure) // or the cell would wait for the library for ever
	}
	runtime.Goexit()
}

// current returns the calling goroutine's state. One that compiled code started
// joins the run of its parent.
func current() *goroutine {
	local := abi.Installed[goroutine]()
	switch {
	case local == nil:
		return NewRun(context.Background(), func(f *Failure) { fmt.Fprintf(os.Stderr, "in a goroutine: panic: %v\n", f) }).adopt()
	case local.Value.id != abi.Current():
		return local.Value.run.adopt()
	}
	return &local.Value
}

// poll ends the goroutine if its run has been stopped. Leaving by Goexit means
// that nothing can recover, and takes time linear in the depth of the stack.
func (g *goroutine) poll() {
	if g.run.stopped.Load() {
		runtime.Goexit()
	}
}

// abort stops the goroutine's run and does not return.
func (g *goroutine) abort(cause Cause, value any) {
	g.run.Stop(&Failure{Cause: cause, Value: value, Trace: g.trace()})
	runtime.Goexit()
}

// spawn is [Run.guard] for a goroutine that g is about to start. A loop on the fast
// path starts them faster than they run, and each that waits holds a stack, so it makes way now and then.
func (g *goroutine) spawn(f func()) func() {
	if g.spawned++; g.stack.Top != nil && g.spawned%128 == 0 {
		runtime.Gosched()
	}
	return g.run.guard(f)
}

// guard wraps f, which is to be the whole life of a goroutine of r, so that its
// panic is reported and does not end the process.
func (r *Run) guard(f func()) func() {
	return func() {
		if failure := r.start(f); failure != nil {
			r.report(failure)
		}
	}
}
