package interp

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp/internal/bindings"
	"github.com/structpred/structpred/interp/internal/check"
	"github.com/structpred/structpred/interp/internal/extend"
	"github.com/structpred/structpred/interp/internal/worker"
	"github.com/structpred/structpred/lib"
)

//go:embed *.go internal
var ownFiles embed.FS

// ownSource is a function so that a worker, which never calls it, does not contain the source.
func ownSource() *extend.Source {
	return extend.NewSource(map[string]fs.FS{"interp": ownFiles, "display": display.Source, "lib": lib.Source})
}

// imports is what a session has beyond the packages that are compiled in.
type imports struct {
	source *extend.Source
	wish   extend.Wish
	built  *extend.Worker // nil while this program serves as the worker
	broken bool           // the latest edit to a package does not compile
}

// program returns what a new worker runs. If that has gone from the cache, it is
// this program until the next cell has built another.
func (im *imports) program() string {
	if im.built != nil {
		if _, err := os.Stat(im.built.Program); err == nil {
			return im.built.Program
		}
	}
	im.built = nil
	return ""
}

// forget drops the packages, and keeps the modules that they can come from.
func (im *imports) forget() {
	*im = imports{source: im.source, wish: extend.Wish{Fetched: im.wish.Fetched}}
}

// callGo is [Session.call] for a request with Go in it. It first takes in any edit
// to an imported package, and builds the packages that the Go turns out to need.
func (s *Session) callGo(ctx context.Context, request worker.Request) (worker.Reply, *Error) {
	if err := s.followEdits(ctx); err != nil {
		return worker.Reply{}, err
	}
	reply, refusal := s.call(ctx, request)
	if refusal == nil || refusal.Kind != CompileError || reply.Defined {
		return reply, refusal
	}
	missing := slices.DeleteFunc(check.Imports(request.Text), func(path string) bool {
		return isCompiledIn(path) || path == "unsafe" || path == "C" || slices.Contains(s.imports.wish.Packages, path)
	})
	if len(missing) == 0 {
		return reply, refusal
	}
	b, err := s.builder(ctx)
	if errors.Is(err, extend.ErrNoGo) {
		if !strings.Contains(refusal.Report, "did you mean") { // other hints are of no use without Go
			refusal.Report = refusal.Message
		}
		refusal.Report += "\nA package that is not compiled in has to be built, and " + err.Error()
		return reply, refusal
	}
	if err == nil {
		err = s.extend(ctx, b, s.imports.wish.With(missing, b.Project()))
	}
	if unknown, ok := errors.AsType[extend.UnknownError](err); ok && strings.Contains(refusal.Message, fmt.Sprintf("%q", string(unknown))) {
		return reply, refusal // which has a place and a hint
	}
	if err != nil {
		return reply, buildFailure(ctx, "cannot import "+strings.Join(missing, ", "), err)
	}
	return s.call(ctx, request)
}

func isCompiledIn(path string) bool {
	_, importable := bindings.Base{}.Binds(path)
	return importable
}

func buildFailure(ctx context.Context, what string, err error) *Error {
	if ctx.Err() != nil {
		return &Error{Kind: Interrupt, Message: "interrupted", Report: "interrupted; the session is as it was"}
	}
	failure := failf("%s: %v", what, err)
	if strings.Contains(failure.Report, "\n") {
		failure.Message, failure.Report = failf("%s", what).Message, failf("%s:\n%v", what, err).Report
	}
	return failure
}

// followEdits builds the worker again if one of the user's packages has been edited.
// An edit that does not compile fails one cell; the cells after it get a warning.
func (s *Session) followEdits(ctx context.Context) *Error {
	if _, err := s.worker(); err != nil {
		return err
	}
	giveUp := s.imports.forget
	switch built := s.imports.built; {
	case built != nil && built.Edited():
		acknowledge := built.Acknowledge()
		giveUp = func() {
			acknowledge()
			s.imports.broken = true
		}
	case built != nil || len(s.imports.wish.Packages) == 0:
		if s.imports.broken {
			s.warnf("warning: an edited package does not compile, so this cell has its earlier version")
		}
		return nil
	}
	b, err := s.builder(ctx)
	if err == nil {
		err = s.extend(ctx, b, s.imports.wish)
	}
	if err == nil {
		return nil
	}
	if ctx.Err() == nil {
		giveUp()
	}
	return buildFailure(ctx, "this cell has not run, because the imported packages cannot be built again", err)
}

// builder returns one with the worker's environment and directory.
func (s *Session) builder(ctx context.Context) (*extend.Builder, error) {
	reply, failure := s.call(ctx, worker.Request{Op: worker.Environ})
	if failure != nil {
		return nil, failure
	}
	if s.imports.source == nil {
		s.imports.source = ownSource()
	}
	return extend.NewBuilder(ctx, s.imports.source, s.dir, reply.Lines)
}

// extend moves the session to a worker for wish. If that fails, nothing changes.
func (s *Session) extend(ctx context.Context, b *extend.Builder, wish extend.Wish) error {
	bar := s.startBar()
	defer bar.finish()
	b.Progress = bar.report
	built, err := b.Build(ctx, wish)
	if err != nil {
		return err
	}
	var losses []string
	if s.imports.built == nil || built.Program != s.imports.built.Program {
		bar.report("carrying variables over", 0, 0)
		if losses, err = s.moveTo(ctx, built.Program); err != nil {
			return err
		}
	}
	bar.finish()
	for _, loss := range losses {
		s.warnf("warning: %s", loss)
	}
	wish.Project = built.Project
	s.imports.wish, s.imports.built, s.imports.broken = wish, built, false
	return nil
}

// moveTo starts program, has it take over from the worker, and only then stops that.
func (s *Session) moveTo(ctx context.Context, program string) (losses []string, _ error) {
	environ, failure := s.call(ctx, worker.Request{Op: worker.Environ})
	if failure != nil {
		return nil, failure
	}
	dir, err := os.MkdirTemp("", "structpred-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	next, err := s.start(program, environ.Lines)
	if err != nil {
		return nil, err
	}
	spare := next
	defer func() { spare.Stop() }()
	keep := context.AfterFunc(ctx, next.Kill)
	defer keep()
	ask := func(op worker.Op, text string) ([]string, error) {
		reply := next.Call(ctx, worker.Request{Op: op, Text: text})
		if reply.Failure != nil {
			return nil, fmt.Errorf("the new worker failed: %s", reply.Failure.Message)
		}
		return reply.Lines, nil
	}
	if _, err := ask(worker.Who, ""); err != nil { // a package's init may end it
		return nil, err
	}
	state := filepath.Join(dir, "session")
	if _, failure := s.call(ctx, worker.Request{Op: worker.HandOver, Text: state}); failure != nil {
		return nil, failure
	}
	if losses, err = ask(worker.TakeOver, state); err != nil {
		return nil, err
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process == nil || !keep() { // closed or interrupted meanwhile
		return nil, cmp.Or(ctx.Err(), errors.New("the session is closed"))
	}
	spare, s.process = s.process, next
	go s.watch(next)
	return losses, nil
}
