package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"text/tabwriter"
	"time"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp/internal/check"
	"github.com/structpred/structpred/interp/internal/engine"
	"github.com/structpred/structpred/lib/sp"
)

// An evaluator holds the session's definitions, and answers requests about them.
type evaluator struct {
	engine  *engine.Engine
	streams []*standardStream

	// Never touched, ballast takes no memory. It keeps the collector from running every
	// 2 MB in a young session, which costs a loop over strings a quarter of its time.
	ballast atomic.Pointer[[16 << 20]byte]
}

func newEvaluator() (*evaluator, error) {
	blas64.Use(sp.BLAS())
	e, err := engine.New()
	ev := &evaluator{engine: e, streams: []*standardStream{lend(&os.Stdout), lend(&os.Stderr)}}
	// Making it sets off a collection, which the first cell should not wait for.
	time.AfterFunc(50*time.Millisecond, func() { ev.ballast.Store(new([16 << 20]byte)) })
	return ev, errors.Join(err, ev.reopenStreams())
}

func (e *evaluator) reopenStreams() (err error) {
	for _, s := range e.streams {
		err = errors.Join(err, s.reopen())
	}
	return err
}

func (e *evaluator) answer(ctx context.Context, r Request) Reply {
	if err := e.reopenStreams(); err != nil {
		return failed(err)
	}
	names := e.engine.Session()
	switch r.Op {
	case Run:
		return e.runCell(ctx, r, func() error { return nil })
	case Time:
		return e.time(ctx, r)
	case Timeit:
		return e.timeit(ctx, r)
	case Shell:
		return shell(ctx, r.Text)
	case Chdir:
		return failed(os.Chdir(r.Text))
	case Setenv:
		return failed(os.Setenv(r.Name, r.Text))
	case Environ:
		return Reply{Lines: os.Environ()}
	case HandOver:
		return e.handOver(r.Text)
	case TakeOver:
		return e.takeOver(r.Text)
	case Who:
		return Reply{Text: table(names.Definitions())}
	case Export:
		program, err := check.Export(r.Sources)
		if err != nil {
			return failed(err)
		}
		return Reply{Text: string(program)}
	case Complete:
		c := names.Complete(r.Text, r.Cursor)
		return Reply{Start: c.Start, End: c.End, Matches: matches(c.Items)}
	case CompletePath:
		return Reply{End: len(r.Text), Matches: matches(check.CompletePath(r.Text))}
	case Inspect:
		return helpReply(names.Inspect(r.Text, r.Cursor))
	case Describe:
		if help, found := names.Describe(r.Text); found {
			return helpReply(help, found)
		}
		return Reply{Hint: names.Suggest(r.Text)}
	}
	return failed(fmt.Errorf("the worker does not know the request %q; was the program replaced while it ran?", r.Op))
}

func (e *evaluator) run(ctx context.Context, name, source string) ([]any, error) {
	return e.engine.Run(display.WithProgress(ctx), name, source)
}

// runCell runs the cell of a request and, if that succeeds, calls after and shows its value.
func (e *evaluator) runCell(ctx context.Context, r Request, after func() error) Reply {
	defer e.engine.Tidy()
	values, steps, err := e.engine.RunSteps(display.WithProgress(ctx), r.Name, Source{Text: r.Text, Steps: r.Steps})
	reply := failed(err)
	if err == nil {
		if reply = failed(cmp.Or(e.reopenStreams(), after())); reply.Failure == nil {
			reply = e.render(ctx, r, values)
		}
	}
	reply.Defined, reply.Steps = err == nil || steps > 0, steps
	return reply
}

// render ends a cell that ran. Showing a value may call the cell's own methods,
// which can panic or loop like any of its code.
func (e *evaluator) render(ctx context.Context, r Request, values []any) Reply {
	if r.Quiet || len(values) == 0 {
		return Reply{}
	}
	rendered := make(chan Reply, 1)
	if err := e.engine.Do(ctx, func() { rendered <- renderAll(values, r.Device) }); err != nil {
		return failed(err)
	}
	return <-rendered
}

func renderAll(values []any, dev display.Device) (reply Reply) {
	for _, v := range values {
		bundle, err := display.Render(v, dev)
		if err != nil {
			return failed(err)
		}
		reply.Results = append(reply.Results, bundle)
	}
	return reply
}

func shell(ctx context.Context, command string) Reply {
	err := runShell(ctx, command)
	switch {
	case ctx.Err() != nil:
		return Reply{Failure: &Failure{Kind: Interrupt, Message: "interrupted"}}
	case err != nil:
		return failed(fmt.Errorf("!%s: %w", command, err))
	}
	return Reply{}
}

// failed returns the reply that reports err, which may be nil.
func failed(err error) Reply {
	if err == nil {
		return Reply{}
	}
	f := &Failure{Kind: Error, Message: err.Error(), Report: err.Error()}
	if _, ok := errors.AsType[*check.Error](err); ok {
		f.Kind = CompileError
		f.Message, _, _ = strings.Cut(f.Report, "\n")
	}
	if stopped, ok := errors.AsType[*engine.Error](err); ok {
		f.Kind, f.Message, f.ExitCode = kinds[stopped.Kind], stopped.Message, stopped.Status
	}
	return Reply{Failure: f}
}

var kinds = map[engine.Kind]string{engine.Panic: Panic, engine.Failed: Error, engine.Interrupt: Interrupt, engine.Exit: Exit}

func table(definitions []check.Definition) string {
	if len(definitions) == 0 {
		return "Nothing is defined.\n"
	}
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, d := range definitions {
		fmt.Fprintf(columns, "%s\t%s\t%s\n", d.Name, d.Kind, d.Type)
	}
	columns.Flush()
	return text.String()
}

func matches(items []check.Completion) []Match {
	all := make([]Match, len(items))
	for i, item := range items {
		all[i] = Match{Text: item.Text, Kind: item.Kind, Signature: item.Type}
	}
	return all
}

func helpReply(help check.Help, found bool) Reply {
	if !found {
		return Reply{}
	}
	return Reply{Text: help.String()}
}
