// Sprepl runs Go against the structpred library in a terminal: interactively, from
// a script, or from a notebook. "sprepl --help" lists the ways.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/structpred/structpred/cmd/sprepl/internal/sweep"
	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp"
)

const usage = `sprepl is a terminal REPL for structured prediction in Go.

Usage:
  sprepl                        read cells from the terminal, or from a pipe
  sprepl -e CODE [ARG...]       run a snippet
  sprepl FILE.go [ARG...]       run a script, or a whole package main
  sprepl run NOTEBOOK.ipynb [-o OUT.ipynb] [-p NAME=VALUE]...
                                run a notebook without Jupyter
  sprepl sweep NOTEBOOK.ipynb -p NAME=V1,V2... [-o FOLDER] [--jobs N] [--slurm [-- SBATCH-OPTION...]]
                                run it for each combination that is missing, and gather what it records
  sprepl predict MODEL FILE [--id COLUMN]... [--probabilities]
                                print a saved model's predictions; FILE may be -
  sprepl learn [LESSON]         step through a lesson of the course, or list them
  sprepl grade SOLUTION.ipynb FOLDER [--limit 5m] [-o MARKS.csv]
                                run a class's notebooks, with your rights, under the solution's checks
  sprepl --version

Options, before the command:
  --pictures HOW   auto, kitty, iterm2, sixel or none (default $SPREPL_PICTURES, or auto)

Options of predict, for what FILE does not show:
  --separator C  --decimal-mark C  --skip-lines N  --skip COLUMN  --missing MARK
  --header[=false]  --quoted[=false]  --day-first[=false]

In the REPL, %help lists the magics, ?name describes a name, and Ctrl-D leaves.
`

// The exit statuses, beside 0 and whatever a script gives os.Exit.
const (
	statusFailed      = 1
	statusMisused     = 2
	statusInterrupted = 130
)

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// An exitStatus ends the program after a failure that has been reported.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	interp.ServeIfWorker()
	sweep.ServeIfTask()
	err := run(os.Args[1:])
	status, reported := errors.AsType[exitStatus](err)
	_, misused := errors.AsType[usageError](err)
	switch {
	case reported:
		os.Exit(int(status))
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
	case misused:
		fmt.Fprintf(os.Stderr, "sprepl: %s\n\n%s", display.Escape(err.Error()), usage)
		os.Exit(statusMisused)
	case err != nil:
		fmt.Fprintln(os.Stderr, "sprepl:", display.Escape(err.Error()))
		os.Exit(statusFailed)
	}
}

func run(args []string) error {
	flags := new(flag.FlagSet)
	var snippets []string
	flags.Func("e", "", func(code string) error {
		snippets = append(snippets, code)
		return nil
	})
	pictures := flags.String("pictures", cmp.Or(os.Getenv("SPREPL_PICTURES"), "auto"), "")
	version := flags.Bool("version", false, "")
	if err := parse(flags, args); err != nil {
		return err
	}
	if *version {
		fmt.Println("sprepl", interp.Version())
		return nil
	}
	if flags.Arg(0) == "predict" && len(snippets) == 0 {
		return predict(flags.Args()[1:])
	}
	if flags.Arg(0) == "sweep" && len(snippets) == 0 {
		return runSweep(flags.Args()[1:])
	}
	c, err := newConsole(*pictures)
	if err != nil {
		return err
	}
	switch args = flags.Args(); {
	case len(snippets) > 0:
		err = c.runScript(append([]string{"-e"}, args...), snippets...)
	case len(args) == 0:
		err = c.repl()
	case args[0] == "run":
		err = c.runNotebook(args[1:])
	case args[0] == "learn":
		err = c.learn(args[1:])
	case args[0] == "grade":
		err = c.grade(args[1:])
	case args[0] == "help":
		err = flag.ErrHelp
	default:
		err = c.runFile(args)
	}
	return cmp.Or(c.close(), err)
}

func parse(flags *flag.FlagSet, args []string) error {
	flags.SetOutput(io.Discard)
	err := flags.Parse(args)
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		return usageError{err}
	}
	return err
}

// parseAmong reads options that may stand before, between or after names, and returns the names.
func parseAmong(flags *flag.FlagSet, args []string) (names []string, err error) {
	for len(args) > 0 {
		if err := parse(flags, args); err != nil {
			return nil, err
		}
		if args = flags.Args(); len(args) > 0 {
			names, args = append(names, args[0]), args[1:]
		}
	}
	return names, nil
}
