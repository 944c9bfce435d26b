package interp

import (
	"cmp"
	"fmt"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp/internal/worker"
)

// An ErrorKind says how a cell failed. Jupyter shows it as the error's name.
type ErrorKind string

// The ways in which a cell can fail.
const (
	CompileError ErrorKind = worker.CompileError // it is not valid Go, and none of it ran
	Panic        ErrorKind = worker.Panic        // it panicked
	Failed       ErrorKind = worker.Error        // a call, a magic or a shell command returned an error
	Exit         ErrorKind = worker.Exit         // it called os.Exit or log.Fatal
	Interrupt    ErrorKind = worker.Interrupt    // it was interrupted
	Crash        ErrorKind = worker.Crash        // the worker process ended, and its variables with it
)

// An Error says why a cell failed. Control characters in its texts are written out.
type Error struct {
	Kind     ErrorKind
	Message  string // the cause alone
	Report   string // the cause with its position, source line and traceback
	ExitCode int    // the argument of os.Exit
}

// Error returns the report.
func (e *Error) Error() string { return e.Report }

func errorOf(f *worker.Failure) *Error {
	return &Error{Kind: ErrorKind(f.Kind), Message: display.Escape(f.Message), Report: display.Escape(cmp.Or(f.Report, f.Message)), ExitCode: f.ExitCode}
}

func failf(format string, args ...any) *Error {
	message := display.Escape(fmt.Sprintf(format, args...))
	return &Error{Kind: Failed, Message: message, Report: message}
}
