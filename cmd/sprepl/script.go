package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/structpred/structpred/cmd/sprepl/internal/ipynb"
	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp"
	"github.com/structpred/structpred/lib/atomicfile"
)

func (c *console) runFile(args []string) error {
	if filepath.Ext(args[0]) == ".ipynb" {
		return usagef("to run a notebook, say: sprepl run %s", args[0])
	}
	source, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	return c.runScript(args, string(source))
}

// runScript runs cells under the name args[0], until one fails.
func (c *console) runScript(args []string, cells ...string) error {
	if err := c.start(interp.Options{Args: args, Stdin: os.Stdin, OneStream: oneStream()}); err != nil {
		return err
	}
	for _, source := range cells {
		if failure := c.run(args[0], source); failure != nil {
			return c.fail(failure)
		}
	}
	return nil
}

// A notebookJob is the command line of "sprepl run".
type notebookJob struct {
	in, out    string
	parameters []ipynb.Parameter
}

func parseNotebookJob(args []string) (job notebookJob, err error) {
	flags := new(flag.FlagSet)
	flags.StringVar(&job.out, "o", "", "")
	flags.Func("p", "", func(text string) error {
		p, err := ipynb.ParseParameter(text)
		job.parameters = append(job.parameters, p)
		return err
	})
	names, err := parseAmong(flags, args)
	if err != nil {
		return job, err
	}
	if len(names) != 1 {
		return job, usagef("run wants one notebook, and got %d", len(names))
	}
	if job.in = names[0]; job.out != "" {
		job.out, err = writablePath(job.out)
	}
	return job, err
}

// writablePath finds out now, and not after hours of running, whether a file can be
// replaced. It returns the file's absolute path.
func writablePath(path string) (string, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("cannot write %s: not a regular file", path)
	}
	probe, err := os.CreateTemp(filepath.Dir(path), ".sprepl-")
	if err != nil {
		return "", fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	if err := errors.Join(probe.Close(), os.Remove(probe.Name())); err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func (c *console) runNotebook(args []string) error {
	job, err := parseNotebookJob(args)
	if err != nil {
		return err
	}
	nb, err := readNotebook(job.in)
	if err != nil {
		return err
	}
	if err := os.Chdir(filepath.Dir(job.in)); err != nil { // as Jupyter does
		return err
	}

	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	runner, options := ipynb.Runner{Parameters: job.parameters}, interp.Options{Stdin: os.Stdin}
	if job.out == "" {
		options.OneStream = oneStream()
		runner.Device, runner.Ran = c.Device(), func(result interp.Result, err error) {
			if c.show(result); err != nil {
				c.Error(err.Error())
			}
		}
	} else {
		c.onTermination = stop
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // losing the log is no reason to lose the notebook
		runner.Console, runner.Device, runner.Ran = c, display.Device{Notebook: true}, func(interp.Result, error) { c.EndCell() }
	}
	if err := c.start(options); err != nil {
		return err
	}
	runner.Session = c.session
	err = runner.Run(ctx, nb)
	failure, failed := errors.AsType[*interp.Error](err)
	if err != nil && !failed {
		return err
	}
	var written error
	if job.out != "" {
		written = writeNotebook(job.out, nb)
	}
	if !failed {
		return written
	}
	c.Error(fmt.Sprintf("%s stopped at cell %d:\n%s", job.in, c.session.Count(), failure.Report))
	status := exitStatus(statusFailed)
	if received, ok := errors.AsType[termination](context.Cause(ctx)); ok {
		status = received.status()
	} else if failure.Kind == interp.Interrupt {
		status = statusInterrupted
	}
	return cmp.Or[error](written, status)
}

func readNotebook(path string) (*ipynb.Notebook, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	nb, err := ipynb.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return nb, nil
}

func writeNotebook(path string, nb *ipynb.Notebook) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		text, err := nb.Marshal()
		if err == nil {
			_, err = w.Write(text)
		}
		return err
	})
}
