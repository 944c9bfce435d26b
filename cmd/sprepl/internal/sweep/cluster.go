package sweep

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/structpred/structpred/lib/slurm"
)

const (
	// script is the whole batch script. Its arguments are the paths of the program and of the batch.
	script = "#!/bin/sh\nexec \"$@\"\n"

	maxArrays     = 100              // in the queue at once
	refusalPause  = time.Minute      // before sbatch is asked again
	maxSilence    = 10 * time.Minute // of a controller, which may be restarting
	fileLag       = 90 * time.Second // NFS may hide another machine's new file for a minute
	cancelTimeout = time.Minute
)

// A cluster runs each batch as a job array. The batch's file is written before the array is
// submitted, and bears the job's name, so no array is unknown to a later sweep in the folder.
// A task whose batch has been removed does nothing.
type cluster struct {
	folder  folder
	program string
	args    []string
	log     Log

	arrays  []*array // oldest first
	size    int      // of the next array, at most
	refused time.Time
	heard   time.Time // when squeue last answered
	silent  bool
}

type array struct {
	name      string
	tasks     []task
	live      int               // how many of them have not ended
	completed map[int]time.Time // when each was first seen to have exited with 0
}

func (c *cluster) batchFile(name string) string { return c.folder.work(name + ".batch") }

func (c *cluster) logFile(a *array, index int) string {
	return c.folder.work(fmt.Sprintf("%s-%d.log", a.name, index))
}

// find takes over the arrays of earlier sweeps in the folder.
func (c *cluster) find() error {
	entries, err := os.ReadDir(c.folder.work(""))
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".batch"); ok {
			var b batch
			if err := readJSON(c.batchFile(name), &b); err != nil {
				return err
			}
			c.arrays = append(c.arrays, &array{name, b.Tasks, len(b.Tasks), map[int]time.Time{}})
		}
	}
	return err
}

// checkSlurm refuses what would fail, or would hide the jobs from the sweep.
func checkSlurm(ctx context.Context, f folder, args []string) error {
	if _, err := slurm.Command(ctx, "sbatch"); err != nil {
		return fmt.Errorf("%w; without --slurm, the runs use this machine", err)
	}
	if strings.Contains(string(f), `\`) {
		return fmt.Errorf("sbatch cannot write to %s, which has a backslash; name another folder with -o", f)
	}
	reserved := regexp.MustCompile(`^(-[aJoeDMW]|--(array|job-name|output|error|chdir|clusters?|wrap|wait|test-only)(=|$))`)
	for i, arg := range args {
		isValue := i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=")
		if reserved.MatchString(arg) {
			return fmt.Errorf("a sweep cannot give sbatch %s: it names, places and follows its arrays itself", arg)
		} else if !isValue && !strings.HasPrefix(arg, "-") || arg == "--" {
			return fmt.Errorf("%q is not an option of sbatch, such as --partition=short", arg)
		}
	}
	return nil
}

// prepare readies the folder, and learns how long an array may be.
func (c *cluster) prepare(ctx context.Context) error {
	config, err := slurm.Output(ctx, "scontrol", "show", "config")
	if err != nil {
		return err
	}
	if c.size = arraySize(config); c.size == 0 {
		return errors.New("this cluster allows no job arrays: its MaxArraySize is 0")
	}
	// If this process is itself in a job, its tasks would inherit that job's figures.
	for _, name := range []string{"SLURM_CPUS_PER_TASK", "SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU"} {
		os.Unsetenv(name)
	}
	return write(c.folder.work("task.sh"), []byte(script))
}

// arraySize reads the limits on an array from Slurm's configuration. Indices run from 0 to MaxArraySize − 1.
func arraySize(config string) int {
	size := maxRuns
	for _, match := range regexp.MustCompile(`\b(?:MaxArraySize|max_array_tasks) *= *(\d+)`).FindAllStringSubmatch(config, -1) {
		if n, err := strconv.Atoi(match[1]); err == nil {
			size = min(size, n)
		}
	}
	return size
}

// tooMany matches sbatch's words for a limit on jobs in the queue: a user's, an account's, or MaxJobCount.
var tooMany = regexp.MustCompile(`(Max|Grp)Submit|temporarily unavailable`)

// start submits one array. While others are in the queue, a refusal only puts it off.
func (c *cluster) start(ctx context.Context, b batch) (started int, err error) {
	busy := slices.ContainsFunc(c.arrays, func(a *array) bool { return a.live > 0 })
	if busy && (len(c.arrays) >= maxArrays || time.Since(c.refused) < refusalPause) {
		return 0, nil
	}
	for n := min(c.size, len(b.Tasks)); ; n /= 2 {
		switch err := c.submit(ctx, b.of(b.Tasks[:n])); {
		case err == nil:
			return n, nil
		case ctx.Err() != nil:
			return 0, err
		case n > 1 && tooMany.MatchString(err.Error()):
		case busy:
			if c.refused.IsZero() {
				c.log.Notef("Slurm takes no more for now, so the rest will follow: %v", err)
			}
			c.refused = time.Now()
			return 0, nil
		default:
			return 0, err
		}
	}
}

func (c *cluster) submit(ctx context.Context, b batch) error {
	name := "sweep-" + time.Now().UTC().Format("20060102-150405.000-") + rand.Text()[:6]
	if err := writeJSON(c.batchFile(name), b); err != nil {
		return err
	}
	// Slurm expands % in the whole path, even in the part that --chdir would give.
	logs := strings.ReplaceAll(c.folder.work(name), "%", "%%") + "-%a.log"
	_, err := slurm.Output(ctx, "sbatch", slices.Concat(c.args, []string{
		"--job-name=" + name, fmt.Sprintf("--array=0-%d", len(b.Tasks)-1), "--output=" + logs, "--error=" + logs,
		c.folder.work("task.sh"), c.program, arrayTask, c.batchFile(name),
	})...)
	if err != nil {
		// The controller may have taken it all the same, if only its answer was lost.
		_ = c.cancel(name)
		return errors.Join(err, remove(c.batchFile(name)))
	}
	c.arrays = append(c.arrays, &array{name, b.Tasks, len(b.Tasks), map[int]time.Time{}})
	return nil
}

func (c *cluster) cancel(name string) error {
	ctx, stop := context.WithTimeout(context.Background(), cancelTimeout)
	defer stop()
	return slurm.Cancel(ctx, name)
}

// poll asks about every array at once. It returns nothing while a controller that has answered before is silent.
func (c *cluster) poll(ctx context.Context) (map[string]status, error) {
	if err := c.forgetEnded(); err != nil {
		return nil, err
	}
	jobs, err := slurm.Jobs(ctx, c.names()...)
	if err != nil {
		if ctx.Err() != nil || time.Since(c.heard) > maxSilence {
			return nil, err
		}
		if !c.silent {
			c.log.Notef("warning: Slurm does not answer, and will be asked for %v: %v", maxSilence, err)
		}
		c.silent = true
		return nil, nil
	}
	c.heard, c.silent = time.Now(), false

	// The tasks that were cancelled together before they started share one line, with no index.
	listed := map[[2]string]slurm.Job{}
	for _, job := range jobs {
		_, index, _ := strings.Cut(job.ID, "_")
		if _, err := strconv.Atoi(index); err != nil {
			index = ""
		}
		listed[[2]string{job.Name, index}] = job
	}
	statuses := map[string]status{}
	for _, a := range c.arrays {
		a.live = 0
		for i, t := range a.tasks {
			job, ok := listed[[2]string{a.name, strconv.Itoa(i)}]
			if !ok {
				job = listed[[2]string{a.name, ""}]
			}
			s := c.status(a, i, job)
			if s.phase != ended {
				a.live++
			}
			statuses[t.ID] = s // of the tries at a run, the newest counts
		}
	}
	return statuses, nil
}

func (c *cluster) status(a *array, index int, job slurm.Job) status {
	log := c.logFile(a, index)
	switch {
	case job.ID == "":
		return status{phase: ended, why: "Slurm no longer lists its job", log: log}
	case job.Queued():
		return status{phase: queued, why: job.Reason}
	case !job.Ended():
		return status{phase: running}
	case job.State == "COMPLETED":
		if a.completed[index].IsZero() {
			a.completed[index] = time.Now()
		}
		if time.Since(a.completed[index]) < fileLag && !exists(c.folder.outcome(a.tasks[index].ID)) {
			return status{phase: running}
		}
	}
	return status{phase: ended, why: job.String(), log: log}
}

func (c *cluster) names() (names []string) {
	for _, a := range c.arrays {
		names = append(names, a.name)
	}
	return names
}

// forgetEnded drops the arrays whose end an earlier poll has told, and their logs that are empty.
func (c *cluster) forgetEnded() (err error) {
	c.arrays = slices.DeleteFunc(c.arrays, func(a *array) bool {
		if a.live > 0 {
			return false
		}
		for i := range a.tasks {
			log := c.logFile(a, i)
			if info, statErr := os.Stat(log); statErr == nil && info.Size() == 0 {
				os.Remove(log)
			}
		}
		err = errors.Join(err, remove(c.batchFile(a.name)))
		return true
	})
	return err
}

// pause spares the controller, which all the cluster's users share.
func (*cluster) pause(elapsed time.Duration) time.Duration {
	return min(max(elapsed/20, 500*time.Millisecond), 30*time.Second)
}

func (c *cluster) leave(cancel bool) error {
	if cancel {
		for _, a := range c.arrays {
			if err := c.cancel(a.name); err != nil {
				c.log.Notef("cannot cancel %s: %v", a.name, err)
			} else {
				a.live = 0
			}
		}
	}
	err := c.forgetEnded()
	if len(c.arrays) > 0 {
		c.log.Notef("Jobs go on, and the same command finds them again. To cancel them:\n  scancel --name=%s", strings.Join(c.names(), "\n  scancel --name="))
	}
	return err
}
