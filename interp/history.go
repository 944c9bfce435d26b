package interp

import (
	"context"
	"slices"

	"github.com/structpred/structpred/interp/internal/worker"
)

// An Entry is a numbered cell that has been run, whether it succeeded or not.
type Entry struct {
	Number int // from 1
	Source string
	Value  string // the text of its last value, if it had one
}

// Count returns the number of the latest numbered cell, or 0.
func (s *Session) Count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.history)
}

// History returns the numbered cells, oldest first.
func (s *Session) History() []Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.history)
}

// A journal holds what succeeded since the last %reset. Shell commands are not in
// it: what they did outlasts the worker.
type journal struct {
	dir      string           // where the first request ran
	requests []worker.Request // for %replay
	live     []worker.Source  // the Go that the present worker has run, for %export
}

func (j *journal) record(r worker.Request) {
	j.requests = append(j.requests, r)
	if r.Op == worker.Run {
		j.live = append(j.live, worker.Source{Text: r.Text, Steps: r.Steps})
	}
}

// cells counts the cells that have Go in the journal. A cell with magics in it
// may have several pieces.
func (j *journal) cells() (n int) {
	last := ""
	for _, r := range j.requests {
		if r.Op == worker.Run && r.Name != last {
			n, last = n+1, r.Name
		}
	}
	return n
}

// replay runs the journal in a new worker. A cell that now fails is reported and
// dropped; after an interrupt or a crash, the rest is kept for another try.
func (s *Session) replay(ctx context.Context) *Error {
	old := s.journal
	if old.cells() == 0 {
		return failf("no cell has succeeded since the session began or was reset")
	}
	s.stopWorker()
	s.dir, s.journal = old.dir, journal{dir: old.dir}
	failures := 0
	for i, request := range old.requests {
		request.Quiet = true
		reply, err := s.call(ctx, request)
		switch {
		case err == nil:
			s.journal.record(request)
		case err.Kind == Interrupt:
			s.journal.requests = append(s.journal.requests, old.requests[i:]...)
			return err
		case err.Kind == Crash:
			s.journal.requests = append(s.journal.requests, old.requests[i+1:]...)
			err.Report = request.Name + ", which later replays will leave out: " + s.crashed(err.Message).Report
			return err
		default:
			if failures++; reply.Defined {
				request.Steps = reply.Steps
				s.journal.record(request)
			}
			s.out.stderr([]byte(err.Report + "\n"))
		}
	}
	if failures > 0 {
		return failf("%d of %s failed this time", failures, plural(old.cells(), "cell"))
	}
	s.printf("Replayed %s.\n", plural(old.cells(), "cell"))
	return nil
}
