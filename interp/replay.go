package interp

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp/internal/worker"
)

// A journal holds what took effect since the last %reset. Shell commands are not in
// it: what they did outlasts the worker.
type journal struct {
	dir   string          // where the first step ran
	steps []*step         // for %replay
	live  []worker.Source // the Go that the present worker has run, for %export
}

// A step is a piece of Go, a %cd or an %env.
type step struct {
	request worker.Request
	cell    int
	output  *checksum     // of the first time; nil if only a part of what ran then is here
	files   []worker.File // as the step left them, each time
	broken  bool          // it ended the worker in a replay
}

func (st *step) isGo() bool { return st.request.Op == worker.Run }

// record adds a step of the running cell to the journal.
func (s *Session) record(st step) {
	st.cell, st.request.Device = s.Count(), s.device
	s.journal.steps = append(s.journal.steps, &st)
	if st.isGo() {
		s.journal.live = append(s.journal.live, worker.Source{Text: st.request.Text, Steps: st.request.Steps})
	}
}

// recordGo adds as much of a piece of Go as took effect.
func (s *Session) recordGo(request worker.Request, reply worker.Reply) {
	if !reply.Defined {
		return
	}
	request.Op, request.Steps = worker.Run, reply.Steps
	st := step{request: request, files: reply.Files}
	if reply.Failure == nil {
		st.output = new(s.outputOf(reply))
	} else {
		st.request.Quiet = true // it may be showing its value that failed
	}
	s.record(st)
}

// outputOf sums up the output of the request that has just been answered.
func (s *Session) outputOf(reply worker.Reply) checksum {
	sum := s.out.checksum()
	for _, value := range reply.Results {
		sum.addBundle(value)
	}
	return sum
}

// choose returns the steps of the cells in the ranges, or with none of all cells
// that are not broken. Every %cd and %env is among them.
func (j *journal) choose(ranges []cellRange) []*step {
	return slices.DeleteFunc(slices.Clone(j.steps), func(st *step) bool {
		if !st.isGo() || ranges == nil {
			return st.broken
		}
		return !slices.ContainsFunc(ranges, func(r cellRange) bool { return r.first <= st.cell && st.cell <= r.last })
	})
}

// cellsOf returns the cells that have Go among steps. One with magics in it may have several steps.
func cellsOf(steps []*step) (cells []int) {
	for _, st := range steps {
		if st.isGo() {
			cells = append(cells, st.cell)
		}
	}
	return slices.Compact(cells)
}

type cellRange struct{ first, last int }

// parseRanges reads a list such as "1-4,6" or "1-4 6".
func parseRanges(text string) (ranges []cellRange, ok bool) {
	text = strings.NewReplacer(" - ", "-", "–", "-", ",", " ").Replace(text)
	for item := range strings.FieldsSeq(text) {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, errFirst := strconv.Atoi(from)
		last, errLast := strconv.Atoi(to)
		if errFirst != nil || errLast != nil || last < first {
			return nil, false
		}
		ranges = append(ranges, cellRange{first, last})
	}
	return ranges, ranges != nil
}

// replay runs steps of the journal in a new worker. They all stay in it.
func (s *Session) replay(ctx context.Context, p piece) (Result, *Error) {
	ranges, ok := parseRanges(p.text)
	if !ok && p.text != "" {
		return Result{}, failf("%%replay: got %s, want cell numbers and ranges such as 1-4,6", p.text)
	}
	steps := s.journal.choose(ranges)
	cells := cellsOf(steps)
	switch {
	case len(cells) == 0 && ranges != nil:
		return Result{}, failf("%%replay: no cell among %s has Go that took effect; %%history lists the cells", p.text)
	case len(cells) == 0:
		return Result{}, failf("no cell has succeeded since the session began or was reset")
	}

	s.stopWorker()
	s.dir, s.journal.live = s.journal.dir, nil
	if err := s.followEdits(ctx); err != nil {
		return Result{}, err
	}
	guard := worker.Request{Op: worker.Guard}
	for _, st := range steps {
		guard.Files = append(guard.Files, st.files...)
	}
	if _, err := s.call(ctx, guard); err != nil {
		return Result{}, err
	}
	defer func(device display.Device) { s.device = device }(s.device)
	var failed, differ []*step
	nameDifferences := func() {
		for _, cell := range cellsOf(differ) {
			s.warnf("The output of cell %d differs from the first time.", cell)
		}
	}
	for _, st := range steps {
		same, err := s.redo(ctx, st)
		switch {
		case err == nil && same:
		case err == nil:
			differ = append(differ, st)
		case err.Kind == Crash:
			err.Report = fmt.Sprintf("cell %d, which later replays will leave out: %s", st.cell, s.crashed(err.Message).Report)
			return Result{}, err
		case err.Kind == Interrupt:
			_, _ = s.call(context.Background(), worker.Request{Op: worker.Unguard})
			nameDifferences()
			err.Report += fmt.Sprintf("\nThe replay stopped in cell %d. To leave cells out, give ranges: %%replay 1-4,6", st.cell)
			return Result{}, err
		default:
			failed = append(failed, st)
			s.warnf("%s", err.Report)
		}
	}
	_, err := s.call(context.Background(), worker.Request{Op: worker.Unguard})
	nameDifferences()
	if len(failed) > 0 {
		return Result{}, failf("%d of %s failed this time", max(1, len(cellsOf(failed))), plural(len(cells), "cell"))
	}
	s.printf("Replayed %s.\n", plural(len(cells), "cell"))
	return Result{}, err
}

// redo runs a step again, and reports whether its output is what it was.
func (s *Session) redo(ctx context.Context, st *step) (same bool, err *Error) {
	s.device = st.request.Device // so that its values look as they did
	reply, err := s.call(ctx, st.request)
	same = st.output == nil || *st.output == s.outputOf(reply)
	st.files = append(st.files, reply.Files...)
	st.broken = err != nil && err.Kind == Crash
	if reply.Defined {
		s.journal.live = append(s.journal.live, worker.Source{Text: st.request.Text, Steps: reply.Steps})
	}
	slices.Sort(reply.Spared)
	for _, path := range slices.Compact(reply.Spared) {
		s.warnf("Cell %d left %s alone: it has changed since these cells wrote it.", st.cell, path)
	}
	return same, err
}
