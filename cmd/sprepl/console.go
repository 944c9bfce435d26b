package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"golang.org/x/term"

	"github.com/structpred/structpred/cmd/sprepl/internal/editor"
	"github.com/structpred/structpred/cmd/sprepl/internal/screen"
	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp"
)

// A console joins a session to the standard streams. It is the session's Frontend.
type console struct {
	*screen.Screen
	session *interp.Session

	interactive bool           // standard input is a terminal
	editor      *editor.Editor // nil unless the terminal is a capable one
	typedAhead  string
	lines       lineReader
	widget      atomic.Pointer[display.Output] // the latest that the running cell has shown
	interrupts  chan struct{}                  // Ctrl-C, for a prompt that has no editor

	// onTermination, if not nil, is given a [termination] in place of exiting at once.
	onTermination func(error)
}

func newConsole(pictures string) (*console, error) {
	graphics, typed, err := screen.Detect(pictures, os.Stdin, os.Stdout)
	if err != nil {
		return nil, usageError{err}
	}
	return &console{
		Screen:      screen.New(os.Stdout, os.Stderr, graphics),
		interactive: term.IsTerminal(int(os.Stdin.Fd())),
		typedAhead:  typed,
		interrupts:  make(chan struct{}, 1),
	}, nil
}

// start starts the session, and from then on handles signals.
func (c *console) start(options interp.Options) (err error) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	state, _ := term.GetState(int(os.Stdin.Fd())) // nil unless it is a terminal
	if c.session, err = interp.NewSession(c, options); err != nil {
		return err
	}
	go func() {
		for received := range signals {
			switch {
			case received == os.Interrupt:
				c.interrupt()
			case c.onTermination != nil:
				c.onTermination(termination{received})
			default:
				c.terminate(termination{received}, state)
			}
		}
	}()
	screen.OnResume(c.Resumed)
	return nil
}

func (c *console) interrupt() {
	if c.interactive {
		c.Echoed("^C")
	}
	c.session.Interrupt()
	select {
	case c.interrupts <- struct{}{}:
	default:
	}
}

// A termination is a signal that asks the program to end.
type termination struct{ signal os.Signal }

func (t termination) Error() string { return "stopped by the signal: " + t.signal.String() }

func (t termination) status() exitStatus {
	number, _ := t.signal.(syscall.Signal)
	return exitStatus(128 + int(number))
}

// terminate leaves the terminal as it was found. The worker goes when its pipe closes.
func (c *console) terminate(received termination, found *term.State) {
	if found != nil {
		if now, err := term.GetState(int(os.Stdin.Fd())); err == nil && *now != *found {
			_ = term.Restore(int(os.Stdin.Fd()), found) // it may have hung up
			os.Stdout.WriteString(editor.Reset + "\n")
		}
	}
	os.Exit(int(received.status()))
}

func (c *console) close() error {
	if c.session != nil {
		c.session.Close()
	}
	c.EndCell()
	return c.Err()
}

// oneStream reports whether standard output and error are the same file or
// terminal, in which their order matters and the difference does not.
func oneStream() bool {
	out, errOut := os.Stdout.Stat()
	err, errErr := os.Stderr.Stat()
	return errOut == nil && errErr == nil && os.SameFile(out, err)
}

// run runs a cell and shows its result, but not its failure.
func (c *console) run(name, source string) *interp.Error {
	result, err := c.session.Run(context.Background(), interp.Cell{Name: name, Source: source, Device: c.Device()})
	c.show(result)
	failure, _ := errors.AsType[*interp.Error](err)
	return failure
}

func (c *console) show(result interp.Result) {
	for _, value := range result.Values {
		c.Display(display.Output{Bundle: value})
	}
	if result.Help != "" {
		c.Display(display.Output{Bundle: textBundle(display.Escape(result.Help))})
	}
	if c.editor == nil || c.widget.Load() == nil { // or it is about to be redrawn
		c.EndCell()
	}
}

// fail reports the failure that ends a script, and returns its exit status.
func (c *console) fail(failure *interp.Error) error {
	switch failure.Kind {
	case interp.Exit: // as silent as in a compiled program
		return exitStatus(failure.ExitCode)
	case interp.Interrupt:
		c.Error(failure.Report)
		return exitStatus(statusInterrupted)
	case interp.Crash: // the rest is advice for a session that goes on
		c.Error(failure.Message)
	default:
		c.Error(failure.Report)
	}
	return exitStatus(statusFailed)
}
