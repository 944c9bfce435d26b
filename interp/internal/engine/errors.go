package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/structpred/structpred/interp/internal/engine/support"
)

// A Kind says how a cell failed while it ran.
type Kind int

// The kinds of [Error].
const (
	Panic     Kind = iota // also a stack overflow
	Failed                // a call returned an error that the cell left out
	Interrupt             // its context was cancelled
	Exit                  // os.Exit or log.Fatal
)

// An Error is the failure of a cell that had begun to run. It wraps no error of
// the cell's, whose methods may panic or never return.
type Error struct {
	Kind      Kind
	Message   string
	Traceback string // lines of cells, innermost call first; may be empty
	Status    int    // of an Exit
	Hint      string // what to try, or ""
}

// Error returns the message, the traceback and the hint.
func (e *Error) Error() string {
	lines := []string{e.Message, e.Traceback, e.Hint}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func (e *Engine) explain(failure *support.Failure) *Error {
	err := &Error{Traceback: e.traceback(failure.Trace)}
	switch failure.Cause {
	case support.Panicked:
		err.Message = "panic: " + e.describe(failure.Value)
	case support.OmittedError:
		err.Kind, err.Message = Failed, e.describe(failure.Value)
	case support.Interrupted:
		err.Kind, err.Message = Interrupt, "interrupted"
	case support.Exited:
		err.Kind, err.Status = Exit, failure.Value.(int)
		err.Message = fmt.Sprintf("exit status %d", err.Status)
	case support.Overflowed:
		err.Message = fmt.Sprintf("stack overflow: %d calls are in progress", len(failure.Trace))
	case support.Goexited:
		err.Message = "runtime.Goexit ended the cell"
	}
	return err
}

// describing is how long a value's own Error or String method gets.
const describing = 2 * time.Second

// contextHint explains a failure that comes of a context which is kept in a
// variable, and has ended. It returns "" for any other.
func (e *Engine) contextHint(failure *support.Failure) string {
	err, isError := failure.Value.(error)
	if !isError {
		return ""
	}
	var hints []string
	for _, def := range e.session.Definitions() {
		if def.Type != "context.Context" {
			continue
		}
		v, _ := e.value(def.Name)
		if own, ok := v.(context.Context); !ok || !e.endedWith(own, err) {
			continue
		}
		hides := ""
		if def.Name == "ctx" {
			hides = " hides the cell's own and"
		}
		hints = append(hints, fmt.Sprintf("%s is a variable of yours, which%s has ended; %[1]s = context.WithoutCancel(%[1]s) makes it usable again", def.Name, hides))
	}
	return strings.Join(hints, "\n")
}

// endedWith may call a cell's own methods, which need not return.
func (e *Engine) endedWith(own context.Context, err error) bool {
	ctx, cancel := context.WithTimeout(context.Background(), describing)
	defer cancel()
	var ended bool
	return e.attempt(ctx, func(context.Context) { ended = own.Err() != nil && errors.Is(err, own.Err()) }) == nil && ended
}

// describe prints the value of a panic as the runtime does, but a struct in full.
func (e *Engine) describe(v any) string {
	ctx, cancel := context.WithTimeout(context.Background(), describing)
	defer cancel()
	text := make(chan string, 1)
	failure := e.attempt(ctx, func(context.Context) {
		switch v := support.Fresh(v).(type) {
		case error:
			text <- v.Error()
		case fmt.Stringer:
			text <- v.String()
		default:
			switch t := reflect.TypeOf(v); {
			case t.Name() == t.Kind().String():
				text <- fmt.Sprint(v)
			case t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String:
				text <- fmt.Sprintf("%T(%#[1]v)", v)
			case t.Kind() == reflect.Struct:
				text <- fmt.Sprintf("%T%+[1]v", v)
			default:
				text <- fmt.Sprintf("(%T) %[1]v", v)
			}
		}
	})
	if failure == nil {
		return <-text
	}
	if p := reflect.ValueOf(v); p.Kind() == reflect.Pointer && p.IsNil() {
		return fmt.Sprintf("a nil %T, which as an interface is not nil", v)
	}
	return fmt.Sprintf("a %T, whose method to print it failed", v)
}

const (
	tracebackEnds = 10  // calls shown at each end of a long traceback
	sourceWidth   = 160 // characters shown of a line of source
)

func (e *Engine) traceback(calls []support.Position) string {
	var entries []string
	for len(calls) > 0 {
		call, times := calls[0], 1
		for times < len(calls) && calls[times] == call {
			times++
		}
		if position, line, inCell := e.session.Position(call.Pos); inCell {
			entry := fmt.Sprintf("%s:%d", position.Filename, position.Line)
			if call.Func != "" {
				entry += ", in " + call.Func
			}
			if times > 1 {
				entry += fmt.Sprintf(" (%d times)", times)
			}
			entries = append(entries, fmt.Sprintf("%s\n    %.*s", entry, sourceWidth, strings.TrimSpace(line)))
		}
		calls = calls[times:]
	}
	if hidden := len(entries) - 2*tracebackEnds; hidden > 1 {
		entries = slices.Replace(entries, tracebackEnds, tracebackEnds+hidden, fmt.Sprintf("… %d more …", hidden))
	}
	return strings.Join(entries, "\n")
}
