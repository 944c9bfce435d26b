// Package slurm runs Slurm's own programs, and reads what they say. It needs no accounting database.
//
// It is public only because both sprepl and the library need it, and holds no more than they use.
// Everyone else wants sp.WithSlurm or "sprepl sweep".
package slurm

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// ErrNotInstalled is the cause of the error on a machine that lacks one of Slurm's programs.
var ErrNotInstalled = errors.New("Slurm is not installed here") //nolint:staticcheck // a proper name

// Command prepares one of Slurm's programs, such as srun. No shell sees the arguments.
func Command(ctx context.Context, program string, args ...string) (*exec.Cmd, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	if cmd.Err != nil {
		return nil, fmt.Errorf("%w: there is no %s on the PATH", ErrNotInstalled, program)
	}
	// A user's defaults for these two are filters, which would hide our jobs from them.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "SQUEUE_") || strings.HasPrefix(setting, "SCANCEL_")
	})
	return cmd, nil
}

// Output runs one of Slurm's programs and returns what it prints. If it fails, the error is in its own words.
func Output(ctx context.Context, program string, args ...string) (string, error) {
	cmd, err := Command(ctx, program, args...)
	if err != nil {
		return "", err
	}
	out, err := cmd.Output()
	if err == nil {
		return string(out), nil
	}
	if ctx.Err() != nil {
		return "", fmt.Errorf("%s: %w", program, context.Cause(ctx))
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return "", errors.New(strings.ReplaceAll(strings.TrimSpace(string(exit.Stderr)), "\n", "; "))
	}
	return "", fmt.Errorf("%s: %w", program, err)
}

// A Job is a job, or one task of an array, as squeue lists it.
type Job struct {
	ID     string // "12", or "12_3" for task 3 of array 12
	Name   string
	State  string // such as PENDING, RUNNING or TIMEOUT
	Reason string // why it waits or failed, if Slurm says
	Nodes  string
	status int // as wait(2) gives it
}

// Queued reports whether the job waits for its turn.
func (j Job) Queued() bool {
	return slices.Contains([]string{"PENDING", "CONFIGURING", "REQUEUED", "REQUEUE_FED", "REQUEUE_HOLD", "RESV_DEL_HOLD", "SPECIAL_EXIT"}, j.State)
}

// Ended reports whether the job is over, and its processes gone.
func (j Job) Ended() bool {
	return slices.Contains([]string{"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REVOKED", "TIMEOUT"}, j.State)
}

// String gives Slurm's account, as in "job 12_3 on n1: FAILED (NonZeroExitCode), exit code 2".
func (j Job) String() string {
	text := "job " + j.ID
	if j.Nodes != "" {
		text += " on " + j.Nodes
	}
	text += ": " + j.State
	if j.Reason != "" {
		text += " (" + j.Reason + ")"
	}
	// A job that could not be launched has one of Slurm's own error numbers there, such as 4021.
	switch signal, code := j.status&0x7f, j.status>>8; {
	case signal != 0 && code == 0:
		text += fmt.Sprintf(", signal %d", signal)
	case signal == 0 && code > 0 && code < 256:
		text += fmt.Sprintf(", exit code %d", code)
	}
	return text
}

// Jobs lists this user's jobs that have one of the names, which hold no commas.
// Slurm forgets a job MinJobAge after its end: five minutes, unless the cluster says otherwise.
func Jobs(ctx context.Context, names ...string) ([]Job, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, err := Output(ctx, "squeue", "--me", "--all", "--array", "--noheader", "--states=all", "--name="+strings.Join(names, ","),
		"--Format=JobArrayID:|,Name:|,State:|,exit_code:|,NodeList:|,Reason:")
	if err != nil {
		return nil, err
	}
	return parseJobs(out)
}

func parseJobs(listing string) ([]Job, error) {
	var jobs []Job
	for line := range strings.Lines(listing) {
		f := strings.SplitN(strings.TrimSpace(line), "|", 6)
		if len(f) != 6 {
			return nil, fmt.Errorf("squeue printed %q, which is not a job", line)
		}
		job := Job{ID: f[0], Name: f[1], State: f[2], Nodes: f[4]}
		job.status, _ = strconv.Atoi(f[3]) // without it, the state is still worth having
		if f[5] != "None" {
			job.Reason = f[5]
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

// Cancel cancels this user's jobs of that name, if there are any. It does not wait for them to end.
func Cancel(ctx context.Context, name string) error {
	if name == "" {
		return errors.New("the jobs to cancel have no name")
	}
	_, err := Output(ctx, "scancel", "--me", "--name="+name)
	return err
}
