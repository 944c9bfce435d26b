// Package engine runs cells so that they compute what compiled Go computes.
//
// A cell is checked by package check, and then goes through these packages:
//
//	lower    rewrites it into the part of Go that yaegi evaluates correctly
//	typemap  gives its types their run-time forms, which abi builds
//	backend  has yaegi compile the lowered functions
//	support  is what they call while they run
//
// One that is refused changes nothing, and one that fails keeps what it finished.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/types"
	"log"
	"sync"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp/internal/check"
	"github.com/structpred/structpred/interp/internal/engine/abi"
	"github.com/structpred/structpred/interp/internal/engine/lower"
	"github.com/structpred/structpred/interp/internal/engine/support"
)

// An Engine is one session of cells. They run one at a time, and use the
// process's standard streams, environment and directory.
type Engine struct {
	session *check.Session

	mu       sync.Mutex
	program  *lower.Program
	past     past
	tidyHeap uint64 // see Tidy
}

// New returns an engine with no definitions.
func New() (*Engine, error) {
	if err := abi.Check(); err != nil {
		return nil, err
	}
	log.SetOutput(standardError{})
	session := check.NewSession()
	e := &Engine{session: session, program: lower.NewProgram(session), past: newPast()}
	e.program.Lowered = e.past.noteFunc
	return e, nil
}

// standardError is os.Stderr as it is at each write.
type standardError struct{}

func (standardError) Write(p []byte) (int, error) { return support.TheHost.Stderr().Write(p) }

// Session returns the definitions, for completion and help.
func (e *Engine) Session() *check.Session { return e.session }

// Value returns the value of a top-level variable.
func (e *Engine) Value(name string) (any, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.value(name)
}

func (e *Engine) value(name string) (any, bool) {
	v, ok := e.session.Lookup(name).(*types.Var)
	if !ok {
		return nil, false
	}
	return support.Fresh(e.program.Variable(v).Interface()), true
}

// Run runs a cell, which errors will call name, and returns the values of its
// last expression. Cancelling ctx interrupts it.
//
// The error is a [*check.Error] if the cell was refused, and otherwise an [*Error].
func (e *Engine) Run(ctx context.Context, name, source string) ([]any, error) {
	values, _, err := e.RunSteps(ctx, name, check.Source{Text: source})
	return values, err
}

// RunSteps is [Engine.Run] for as much of a cell as source says. It also returns
// the Steps that do again what it has kept; if it fails and they are 0, it has kept nothing.
func (e *Engine) RunSteps(ctx context.Context, name string, source check.Source) (values []any, steps int, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	cell, err := e.session.Check(name, source.Text)
	if err != nil {
		return nil, 0, err
	}
	present := len(e.past.cells)
	e.past.cells, e.past.files[cell.File] = append(e.past.cells, pastCell{Name: name}), present
	defer func() {
		if err == nil || steps > 0 {
			e.past.cells[present].Source = check.Source{Text: source.Text, Steps: steps}
		}
	}()
	for e.session.Cut(cell, source.Steps); cell != nil; cell = cell.Next {
		var finished int
		values, finished, err = e.runPart(ctx, name, cell)
		if steps += finished; err != nil {
			return nil, min(steps, cmp.Or(source.Steps, steps)), err
		}
	}
	return values, source.Steps, nil
}

func (e *Engine) runPart(ctx context.Context, name string, cell *check.Cell) (_ []any, steps int, _ error) {
	unit, err := e.program.Compile(cell)
	if refusal, ok := errors.AsType[*lower.Error](err); ok {
		e.session.Discard()
		return nil, 0, errors.Join(e.session.Errorf(refusal.Pos, "%s", refusal.Reason), unit.Undo())
	}
	var values []any
	failure := e.attempt(ctx, func(ctx context.Context) {
		e.program.Context = ctx
		values = unit.Run()
	})
	if steps = cell.Steps(); failure != nil {
		steps = 1 + int(unit.Finished.Load())
		e.session.Cut(cell, steps)
	}
	e.notePart(cell)
	outcome := e.session.Commit(cell)
	e.program.Forget(outcome.Unreachable)
	for _, warning := range outcome.Warnings {
		fmt.Fprintf(standardError{}, "%s: warning: %s\n", name, warning)
	}
	if failure != nil {
		stopped := e.explain(failure)
		stopped.Hint = e.contextHint(failure)
		return nil, steps, stopped
	}
	for i, v := range values {
		values[i] = support.Fresh(v)
	}
	return values, steps, nil
}

// Do calls f as if it were a cell, so that it may call a cell's functions and
// methods: their panics, exits and endless loops become an [*Error]. After one, f
// may not have returned, so the caller must not read what f writes.
func (e *Engine) Do(ctx context.Context, f func()) error {
	failure := e.attempt(ctx, func(ctx context.Context) {
		e.program.Context = ctx
		f()
	})
	if failure != nil {
		return e.explain(failure)
	}
	return nil
}

func (e *Engine) attempt(ctx context.Context, f func(context.Context)) *support.Failure {
	interrupted := &support.Failure{Cause: support.Interrupted}
	if ctx.Err() != nil {
		return interrupted
	}
	// The cell's context ends only after the run has been stopped, so that a
	// library call that returns on that account does not let the cell go on. It
	// outlives a cell that ends by itself, as the cell's goroutines do.
	cellCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	run := support.NewRun(cellCtx, func(failure *support.Failure) {
		fmt.Fprintf(standardError{}, "in a goroutine: %s\n", display.Escape(e.explain(failure).Error()))
	})
	e.past.noteRun(run)
	defer context.AfterFunc(ctx, func() {
		run.Stop(interrupted)
		cancel()
	})()
	failure := run.Do(func() { f(cellCtx) })
	if run.Stopped() {
		cancel()
	}
	return failure
}
