package interp

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp/internal/worker"
)

// interruptGrace is how long a cell has to stop before a second interrupt ends
// the worker, so that an impatient double Ctrl-C costs no variables.
const interruptGrace = time.Second

// ServeIfWorker returns at once in a process that a user started. In one that a
// Session started, it runs that session's cells and never returns.
func ServeIfWorker() { worker.Serve() }

// Options are the settings of a Session that never change. The zero value is
// right for a notebook.
type Options struct {
	Args      []string // what cells see as os.Args
	Stdin     *os.File // if not nil, cells read this file and Frontend.Input is not called
	OneStream bool     // send standard error to Frontend.Stdout, in the exact order of printing
}

// A Cell is one piece of input.
type Cell struct {
	Source string
	Name   string         // in error messages; by default "cell 3" for the third
	Device display.Device // what the front end can show

	// Frontend, if not nil, takes the place of the session's for this cell, and for
	// the goroutines that it starts. Calls to different front ends may overlap.
	Frontend Frontend

	Unnumbered bool // leave it out of the count and the history
}

// A Result is what a cell leaves to be shown when it has ended.
type Result struct {
	Values []display.Bundle // of its last expression
	Help   string           // the answer to ?name, for a pager
}

// A Session is a sequence of cells that share their definitions. Its methods may
// be called concurrently; all but Interrupt, Close, Count, History, Move and Release
// wait for the running cell.
type Session struct {
	options Options
	out     *switchboard
	mover   mover

	turn    sync.Mutex // held for a whole cell, and guards the fields below
	device  display.Device
	dir     string // the worker's working directory, which outlasts it
	env     []string
	journal journal
	imports imports
	loading int // the depth of %load

	mu      sync.Mutex // guards the fields below, and is never held for long
	process *worker.Process
	running *run // nil between cells
	history []Entry
	closed  bool
}

// A run is the state of the running cell that Interrupt needs.
type run struct {
	cancel      context.CancelFunc
	interrupted time.Time
	killed      bool
}

// NewSession starts a session whose output goes to front. The caller closes it.
func NewSession(front Frontend, options Options) (*Session, error) {
	s := &Session{options: options, out: newSwitchboard(front, options.OneStream)}
	s.dir, _ = os.Getwd() // if it has been removed, the worker inherits it all the same
	s.journal.dir = s.dir
	if _, err := s.worker(); err != nil {
		return nil, err
	}
	return s, nil
}

// Run runs a cell, and returns once all its output has been delivered. The error,
// if any, is an [*Error]. Cancelling ctx interrupts the cell.
func (s *Session) Run(ctx context.Context, cell Cell) (Result, error) {
	s.turn.Lock()
	defer s.turn.Unlock()
	ctx, end := s.interruptible(ctx)
	defer end()

	s.mu.Lock()
	name := "input"
	if !cell.Unnumbered {
		s.history = append(s.history, Entry{Number: len(s.history) + 1, Source: cell.Source})
		name = fmt.Sprintf("cell %d", len(s.history))
	}
	s.mu.Unlock()
	if cell.Name != "" {
		name = cell.Name
	}

	if undo := s.out.connect(cell.Frontend); cell.Unnumbered {
		defer undo()
	}
	s.device = cell.Device
	result, failure := s.runSource(ctx, name, cell.Source)
	s.out.flush()

	s.mu.Lock()
	defer s.mu.Unlock()
	if failure != nil {
		return Result{}, failure
	}
	if n := len(result.Values); n > 0 && !cell.Unnumbered {
		s.history[len(s.history)-1].Value = result.Values[n-1].Data["text/plain"]
	}
	return result, nil
}

// interruptible returns a context that Interrupt cancels, until end is called.
func (s *Session) interruptible(ctx context.Context) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancel(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = &run{cancel: cancel}
	return ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.running = nil
		cancel()
	}
}

// runSource runs the Go and the magics of a cell in turn, until one fails.
func (s *Session) runSource(ctx context.Context, name, source string) (result Result, err *Error) {
	if !utf8.ValidString(source) {
		return Result{}, failf("%s is not UTF-8 text", name)
	}
	pieces := split(source)
	for i, p := range pieces {
		if ctx.Err() != nil {
			return Result{}, &Error{Kind: Interrupt, Message: "interrupted", Report: "interrupted"}
		}
		if result.Help != "" { // only the last piece has a pager
			s.printf("%s\n", result.Help)
		}
		p.cell, p.last = name, i == len(pieces)-1
		if p.magic == "" {
			result, err = s.runGo(ctx, worker.Run, p)
		} else {
			result, err = s.runMagic(ctx, p)
		}
		if err != nil {
			return Result{}, err
		}
	}
	return result, nil
}

func (s *Session) runGo(ctx context.Context, op worker.Op, p piece) (Result, *Error) {
	request := worker.Request{Op: op, Name: p.cell, Text: p.positioned(), Quiet: !p.last}
	reply, err := s.callGo(ctx, request)
	s.recordGo(request, reply)
	s.printf("%s", reply.Text)
	return Result{Values: reply.Results}, err
}

func (s *Session) printf(format string, args ...any) {
	s.out.stdout(fmt.Appendf(nil, format, args...))
}

// warnf prints a line on standard error.
func (s *Session) warnf(format string, args ...any) {
	s.out.stderr([]byte(display.Escape(fmt.Sprintf(format, args...)) + "\n"))
}

// Interrupt stops the running cell, if there is one. If the cell does not stop, a
// second call ends the worker process, and the session goes on with a new one.
func (s *Session) Interrupt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.running
	switch {
	case r == nil:
	case r.interrupted.IsZero():
		r.interrupted = time.Now()
		r.cancel()
	default:
		time.AfterFunc(interruptGrace-time.Since(r.interrupted), func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if s.running == r && s.process != nil {
				r.killed = true
				s.process.Kill()
			}
		})
	}
}

// Close ends the worker process, and with it any running cell.
func (s *Session) Close() {
	s.mu.Lock()
	s.closed = true
	if s.running != nil {
		defer s.running.cancel() // it may be building a worker
	}
	s.mu.Unlock()
	s.stopWorker()
	s.out.flushAll()
}
