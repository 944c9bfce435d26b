package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/structpred/structpred/cmd/sprepl/internal/screen"
	"github.com/structpred/structpred/cmd/sprepl/internal/sweep"
	"github.com/structpred/structpred/display"
)

func parseSweep(args []string) (job sweep.Job, err error) {
	if at := slices.Index(args, "--"); at >= 0 {
		args, job.SlurmArgs = args[:at], args[at+1:]
	}
	flags := new(flag.FlagSet)
	flags.StringVar(&job.Folder, "o", "", "")
	flags.IntVar(&job.AtOnce, "jobs", 0, "")
	flags.BoolVar(&job.Slurm, "slurm", false, "")
	flags.Func("p", "", job.Grid.Add)
	names, err := parseAmong(flags, args)
	switch {
	case err != nil && strings.Contains(err.Error(), "not defined") && slices.Contains(args, "--slurm"):
		return job, usagef("%w; options for sbatch go last, after --", err)
	case err != nil:
		return job, err
	case len(names) != 1:
		return job, usagef("sweep wants one notebook, and got %d names", len(names))
	case len(job.Grid) == 0:
		return job, usagef("sweep wants at least one -p NAME=V1,V2")
	case job.AtOnce < 0:
		return job, usagef("--jobs is %d, want a positive number", job.AtOnce)
	case len(job.SlurmArgs) > 0 && !job.Slurm:
		return job, usagef("what follows -- is for sbatch, and needs --slurm")
	}
	job.Notebook = names[0]
	job.Folder = cmp.Or(job.Folder, strings.TrimSuffix(job.Notebook, filepath.Ext(job.Notebook))+".sweep")
	return job, nil
}

func runSweep(args []string) error {
	job, err := parseSweep(args)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		if received := <-signals; received == os.Interrupt {
			stop(sweep.ErrInterrupted)
		} else {
			stop(termination{received})
		}
	}()

	log := &sweepLog{Screen: screen.New(os.Stdout, os.Stderr, screen.Graphics{}), live: screen.IsLive(os.Stderr)}
	table, err := job.Run(ctx, log)
	log.EndCell()
	if received, ok := errors.AsType[termination](err); ok {
		return received.status()
	}
	if errors.Is(err, sweep.ErrInterrupted) {
		return exitStatus(statusInterrupted)
	}
	if table.Rows != nil {
		shown, renderErr := display.Render(table, log.Device())
		log.Display(display.Output{Bundle: shown})
		err = cmp.Or(err, renderErr, log.Err())
	}
	return err
}

// A sweepLog redraws a sweep's progress in a terminal, and elsewhere prints it when it changes.
type sweepLog struct {
	*screen.Screen
	live bool
	last string
}

func (l *sweepLog) Notef(format string, args ...any) {
	l.Stderr(display.Escape(fmt.Sprintf(format, args...)) + "\n")
}

func (l *sweepLog) Progress(line string) {
	if line = oneLine(line); l.live {
		l.Display(display.Output{Bundle: textBundle(line), Progress: true})
	} else if line != l.last {
		l.Stderr(line + "\n")
	}
	l.last = line
}
