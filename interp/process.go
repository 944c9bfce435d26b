package interp

import (
	"context"
	"fmt"
	"os"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp/internal/worker"
)

// worker returns the worker process, which it starts if there is none.
func (s *Session) worker() (*worker.Process, *Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, failf("the session is closed")
	}
	if s.process != nil {
		return s.process, nil
	}
	if _, err := os.Stat(s.dir); err != nil && s.dir != "" {
		s.dir = ""
		return nil, failf("cannot return to the working directory, so the next cell runs in the first one: %v", err)
	}
	p, err := s.start(s.imports.program(), s.env)
	if err != nil {
		return nil, failf("%v", err)
	}
	s.process = p
	go s.watch(p)
	return p, nil
}

func (s *Session) start(program string, env []string) (*worker.Process, error) {
	return worker.Start(worker.Config{
		Program: program, Dir: s.dir, Env: env, Args: s.options.Args, Stdin: s.options.Stdin, OneStream: s.options.OneStream,
		Stdout: s.out.stdout, Stderr: s.out.stderr, Display: s.out.display, Late: s.out.late, Input: s.out.input,
	})
}

// watch reports a worker that dies between cells, of a goroutine's fault.
func (s *Session) watch(p *worker.Process) {
	cause := p.Cause()
	s.turn.Lock()
	defer s.turn.Unlock()
	if s.retire(p) {
		s.out.stderr([]byte(s.crashed(cause).Report + "\n"))
	}
}

// retire forgets p, and reports whether it was still the session's worker.
func (s *Session) retire(p *worker.Process) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process != p {
		return false
	}
	s.process = nil
	return true
}

func (s *Session) stopWorker() {
	s.mu.Lock()
	p := s.process
	s.process = nil
	s.mu.Unlock()
	if p != nil {
		p.Stop()
	}
}

// call makes one request of the worker. The caller holds s.turn.
func (s *Session) call(ctx context.Context, request worker.Request) (worker.Reply, *Error) {
	p, err := s.worker()
	if err != nil {
		return worker.Reply{}, err
	}
	request.Device, request.Origin = s.device, s.out.begin(request.Op == worker.Run || request.Op == worker.Time)
	reply := p.Call(ctx, request)
	if reply.Dir != "" {
		s.dir = reply.Dir
	}
	switch {
	case reply.Failure == nil:
		return reply, nil
	case reply.Failure.Kind != worker.Crash:
		return reply, errorOf(reply.Failure)
	case !s.retire(p):
		return reply, failf("the session is closed")
	}
	crash := s.crashed(reply.Failure.Message)
	if request.Op == worker.Complete || request.Op == worker.Inspect { // whose errors nobody sees
		s.out.stderr([]byte(crash.Report + "\n"))
	}
	return reply, crash
}

// crashed records that the worker's definitions are gone, and says so.
func (s *Session) crashed(cause string) *Error {
	s.mu.Lock()
	if s.running != nil && s.running.killed {
		cause = "the cell did not stop when interrupted"
	}
	s.mu.Unlock()
	s.journal.live = nil
	cause = display.Escape(cause)
	report := cause + "\nThe worker process has ended, and the session's definitions with it. The next cell gets a new one."
	if n := len(cellsOf(s.journal.choose(nil))); n > 0 {
		report += fmt.Sprintf("\n%%replay runs what succeeded again: %s.", plural(n, "cell"))
	}
	return &Error{Kind: Crash, Message: cause, Report: report}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
