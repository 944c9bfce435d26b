package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/structpred/structpred/cmd/sprepl/internal/editor"
	"github.com/structpred/structpred/cmd/sprepl/internal/screen"
	"github.com/structpred/structpred/interp"
)

func (c *console) repl() error {
	if err := c.startREPL(); err != nil {
		return err
	}
	if !c.interactive {
		return c.runPiped()
	}
	c.Stderr(fmt.Sprintf("structpred %s: Go for structured prediction. %%help for help, Ctrl-D to leave.\n", interp.Version()))
	for {
		if _, err := c.exchange(""); err != nil {
			return ignoreEOF(err)
		}
	}
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (c *console) startREPL() (err error) {
	if err := c.start(interp.Options{OneStream: oneStream()}); err != nil {
		return err
	}
	if !c.interactive || !screen.IsLive(os.Stdout) {
		return nil
	}
	var history *editor.History
	path, err := editor.HistoryPath()
	if err == nil && path != "" {
		history, err = editor.OpenHistory(path)
	}
	if err != nil {
		c.Error(fmt.Sprint("history will not be saved: ", err))
	}
	if c.editor, err = editor.New(c.session, history, c.Color()); err != nil {
		return err
	}
	c.editor.Type(c.typedAhead)
	return nil
}

// exchange reads one cell from the user and runs it. It reports whether the user
// only pressed Enter, and returns io.EOF when the user leaves.
func (c *console) exchange(draft string) (blank bool, err error) {
	source, err := c.readCell(fmt.Sprintf("sp[%d]> ", c.session.Count()+1), draft)
	word := strings.TrimSpace(source)
	switch {
	case errors.Is(err, editor.ErrInterrupt):
		return false, nil
	case err != nil || word == "":
		return true, err
	}
	failure := c.run("", source)
	switch {
	case failure == nil:
	case failure.Kind == interp.CompileError && (word == "exit" || word == "quit"): // and is no variable
		return false, io.EOF
	default:
		c.Error(failure.Report)
	}
	return false, cmp.Or(c.steer(), c.Err())
}

// runPiped runs cells as they arrive. Like a user at the prompt it goes on after a
// failure, but the exit status tells of it.
func (c *console) runPiped() (status error) {
	for c.Err() == nil {
		source, err := c.readCell("", "")
		switch {
		case errors.Is(err, io.EOF):
			return status
		case errors.Is(err, editor.ErrInterrupt):
			return exitStatus(statusInterrupted)
		case err != nil:
			return err
		case strings.TrimSpace(source) == "":
			continue
		}
		switch failure := c.run("", source); {
		case failure == nil:
		case failure.Kind == interp.Exit || failure.Kind == interp.Interrupt:
			return c.fail(failure)
		default:
			c.Error(failure.Report)
			status = exitStatus(statusFailed)
		}
	}
	return status
}
