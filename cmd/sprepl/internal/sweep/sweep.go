// Package sweep runs a notebook for each combination of its parameters, and gathers what the runs record.
//
// Each try at a run is a task: this program again, in a process of this machine or in a job array.
// A task leaves its notebook and its outcome in the sweep's folder, under an ID that stands for the
// notebook's code and the values. So the process that waits can die, and a later one carries on.
package sweep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/lib/slurm"
)

const (
	maxTries    = 3 // at a run whose task is killed
	maxTold     = 10
	gatherEvery = 30 * time.Second
)

// ErrInterrupted, as the cause of a context's end, cancels Slurm's jobs. Under any other they go on.
var ErrInterrupted = errors.New("interrupted")

// A Job is the command line of "sprepl sweep".
type Job struct {
	Notebook, Folder string
	Grid             Grid
	AtOnce           int // 0 for one run a core, or for all that Slurm takes
	Slurm            bool
	SlurmArgs        []string
}

// A Log is told how a sweep is going.
type Log interface {
	Notef(format string, args ...any)
	Progress(line string)
}

// A runner has tasks done somewhere.
type runner interface {
	// start starts some of the batch's tasks, from the first on, or none if there is no room.
	start(context.Context, batch) (started int, err error)
	// poll tells of the latest task of each run, by ID. A task's end is told at least once.
	poll(context.Context) (map[string]status, error)
	// pause is the time between polls.
	pause(elapsed time.Duration) time.Duration
	// leave ends the tasks that cannot outlive this process, or if cancel is set, all.
	leave(cancel bool) error
}

type phase int

const (
	waiting phase = iota // to be started
	queued
	running
	ended // its task has; a run is then done, failed, or waiting again
	done
	failed
)

type status struct {
	phase phase
	why   string // it is queued, or it ended
	log   string // a file that may say more
}

type run struct {
	task
	status
	outcome
	tries   int
	cleared bool // of an outcome from before
}

// A sweep is a Job under way.
type sweep struct {
	Job
	log    Log
	folder folder
	batch  batch // with no tasks
	runs   []*run
	told   map[phase]int
}

// Run does the runs that the folder lacks, and writes the CSV. It returns the table for a screen
// if every run has ended, and an error unless every one is done.
func (job Job) Run(ctx context.Context, log Log) (display.Table, error) {
	s := &sweep{Job: job, log: log, told: map[phase]int{}}
	program, source, err := s.plan(ctx)
	if err != nil {
		return display.Table{}, err
	}
	release, err := s.folder.open(log)
	if err != nil {
		return display.Table{}, err
	}
	defer release()
	if err := s.resume(source); err != nil {
		return display.Table{}, err
	}
	r, err := s.runner(ctx, program)
	if err == nil {
		err = s.follow(ctx, r)
	}
	if r != nil {
		err = errors.Join(err, r.leave(errors.Is(context.Cause(ctx), ErrInterrupted)))
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
		log.Notef("%v, with %d of %d runs done; the same command does the rest", err, s.count(done), len(s.runs))
	}
	if err != nil {
		if s.count(done) > 0 {
			err = errors.Join(err, s.gather())
		}
		return display.Table{}, err
	}
	if err := s.gather(); err != nil {
		return display.Table{}, err
	}
	s.warn()
	if n := s.count(failed); n > 0 {
		err = fmt.Errorf("%d of %d runs failed; the same command tries them again", n, len(s.runs))
	}
	return s.shown(), err
}

// plan checks the job and lists its runs, and writes nothing.
func (s *sweep) plan(ctx context.Context) (program string, source []byte, err error) {
	nb, source, err := readNotebook(s.Notebook)
	if err != nil {
		return "", nil, err
	}
	for _, a := range s.Grid {
		if err := nb.CheckParameter(a.name); err != nil {
			return "", nil, err
		}
	}
	dir, dirErr := filepath.Abs(filepath.Dir(s.Notebook))
	path, pathErr := filepath.Abs(s.Folder)
	program, id, buildErr := build()
	if err := cmp.Or(dirErr, pathErr, buildErr); err != nil {
		return "", nil, err
	}
	s.folder, s.batch = folder(path), batch{Build: id, Folder: []byte(path), Dir: []byte(dir), Code: digest([]byte(nb.Code()))}
	for _, setting := range s.Grid.settings() {
		s.runs = append(s.runs, &run{task: task{setting.id(s.batch.Code), setting}})
	}
	if s.Slurm {
		err = checkSlurm(ctx, s.folder, s.SlurmArgs)
	}
	return program, source, err
}

// resume finds the runs that are done, and keeps a copy of the notebook for the others.
func (s *sweep) resume(source []byte) error {
	for _, r := range s.runs {
		var o outcome
		if readJSON(s.folder.outcome(r.ID), &o) == nil && o.Error == "" && exists(s.folder.notebook(r.ID)) {
			r.phase, r.outcome = done, o
		}
	}
	copied := s.folder.work(s.batch.Code + ".ipynb")
	if n := s.count(done); n > 0 {
		s.log.Notef("%d of %d runs were done before", n, len(s.runs))
	} else if !exists(copied) && exists(s.folder.results()) {
		// The old results must neither pass for the new code's, nor be lost.
		old := "results-until-" + time.Now().Format("20060102-150405.000") + ".csv"
		if err := os.Rename(s.folder.results(), filepath.Join(string(s.folder), old)); err != nil {
			return err
		}
		s.log.Notef("the notebook's code has changed, so every run is done again; the earlier results are now %s", old)
	}
	return write(copied, source)
}

func (s *sweep) runner(ctx context.Context, program string) (runner, error) {
	c := &cluster{folder: s.folder, program: program, args: s.SlurmArgs, log: s.log}
	if err := c.find(); err != nil {
		return nil, err
	}
	if s.Slurm {
		return c, c.prepare(ctx)
	}
	// A folder that was copied from a cluster may name arrays, and no Slurm is here to ask.
	if _, err := c.poll(ctx); !errors.Is(err, slurm.ErrNotInstalled) {
		if err := cmp.Or(err, c.forgetEnded()); err != nil {
			return nil, err
		}
		if len(c.arrays) > 0 {
			return nil, fmt.Errorf("%s has jobs on Slurm (%s); add --slurm to wait for them", s.Folder, strings.Join(c.names(), ", "))
		}
	}
	cores := slurm.Cores()
	return newLocal(program, cores, max(1, min(cmp.Or(s.AtOnce, cores), s.count(waiting)))), nil
}

// follow starts tasks and hears of them, until every run is done or has failed.
func (s *sweep) follow(ctx context.Context, r runner) error {
	statuses, err := r.poll(ctx)
	if err != nil {
		return err
	}
	s.adopt(statuses)
	for began, gathered := time.Now(), time.Now(); ; {
		for _, run := range s.runs {
			if now, ok := statuses[run.ID]; ok && (run.phase == queued || run.phase == running) {
				if run.status = now; now.phase == ended {
					s.settle(run)
				}
			}
		}
		if err := s.startWaiting(ctx, r); err != nil {
			return err
		}
		s.log.Progress(s.progress())
		if s.count(done, failed) == len(s.runs) {
			return nil
		}
		if time.Since(gathered) > gatherEvery && s.count(done) > 0 {
			_, gathered = s.gather(), time.Now() // a spreadsheet may have the file open; the last time counts
		}
		select {
		case <-ctx.Done():
		case <-time.After(r.pause(time.Since(began))):
		}
		if statuses, err = r.poll(ctx); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
}

// adopt takes over the tasks of an earlier sweep.
func (s *sweep) adopt(statuses map[string]status) {
	for _, r := range s.runs {
		if _, ok := statuses[r.ID]; ok && r.phase == waiting {
			r.phase, r.tries = queued, 1
		}
	}
	if n := s.count(queued); n > 0 {
		s.log.Notef("found %d of the runs among the jobs that were submitted before", n)
	}
}

func (s *sweep) startWaiting(ctx context.Context, r runner) error {
	var next []*run
	var tasks []task
	room := cmp.Or(s.AtOnce, len(s.runs)) - s.count(queued, running)
	for _, run := range s.runs {
		if run.phase != waiting || len(next) >= room {
			continue
		}
		if !run.cleared {
			// An outcome from before would be taken for the new task's.
			if err := remove(s.folder.outcome(run.ID)); err != nil {
				return err
			}
			run.cleared = true
		}
		next, tasks = append(next, run), append(tasks, run.task)
	}
	for len(next) > 0 {
		n, err := r.start(ctx, s.batch.of(tasks))
		if n == 0 {
			return err
		}
		for _, run := range next[:n] {
			run.status, run.tries = status{phase: queued}, run.tries+1
		}
		next, tasks = next[n:], tasks[n:]
	}
	return nil
}

// settle decides what the end of its task means for a run.
func (s *sweep) settle(r *run) {
	var o outcome
	if readJSON(s.folder.outcome(r.ID), &o) != nil {
		said, _ := os.ReadFile(r.log)
		why := r.why + lastWords(string(said))
		if r.tries < maxTries {
			r.phase = waiting
			s.tell(r, "was lost, and is run again: "+why)
			return
		}
		o.Error = fmt.Sprintf("lost %d times: %s", r.tries, why)
	}
	if r.phase, r.outcome = done, o; o.Error != "" {
		r.phase = failed
		s.tell(r, "failed: "+o.Error)
	}
}

// tell reports the first few runs that are lost, and the first few that fail.
func (s *sweep) tell(r *run, what string) {
	if s.told[r.phase]++; s.told[r.phase] <= maxTold {
		s.log.Notef("%v %s", r.Setting, strings.ReplaceAll(what, "\n", "\n  "))
	} else if s.told[r.phase] == maxTold+1 && r.phase == failed {
		s.log.Notef("more runs have failed; results.csv says why")
	}
}

func (s *sweep) count(phases ...phase) (n int) {
	for _, r := range s.runs {
		if slices.Contains(phases, r.phase) {
			n++
		}
	}
	return n
}

func (s *sweep) progress() string {
	line := fmt.Sprintf("%d queued", s.count(waiting, queued))
	if i := slices.IndexFunc(s.runs, func(r *run) bool { return r.phase == queued && r.why != "" }); i >= 0 {
		line += " (" + s.runs[i].why + ")"
	}
	line += fmt.Sprintf(", %d running, %d done", s.count(running), s.count(done))
	if n := s.count(failed); n > 0 {
		line += fmt.Sprintf(", %d failed", n)
	}
	return line
}
