package sp_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/structpred/structpred/lib/sp"
)

// These tests need the real cluster of install/scripts/with-slurm.

func slurmSays(t *testing.T, program string, args ...string) string {
	if os.Getenv("SLURM_JOB_LOG") == "" {
		t.Skip("there is no test cluster")
	}
	return strings.TrimSpace(string(must(exec.CommandContext(t.Context(), program, args...).Output())))
}

// awaitJobs waits until Slurm has jobs in just these states.
func awaitJobs(t *testing.T, want string, patience time.Duration) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		got := strings.Join(strings.Fields(slurmSays(t, "squeue", "--noheader", "--sort=t", "--format=%t")), " ")
		if got == want {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("the jobs are in the states %q, want %q", got, want)
		}
	}
}

// endless is a study that outlasts any test.
func endless(ctx context.Context) error {
	return errorOf(sp.FScore(3).QS(sp.AutoRidge()).CrossValidate(ctx, noisySets(1, 2000, 4, 3), sp.Repeats(10_000)))
}

func TestSlurmRunsAKilledWorkersPieceAgain(t *testing.T) {
	awaitJobs(t, "", time.Minute)
	sets, l := noisySets(1, 400, 4, 3), sp.FScore(3).QS(sp.AutoRidge())
	var kill sync.Once
	heard := ""
	cluster := sp.WithProgress(sp.WithSlurm(t.Context(), 1), func(p sp.Progress) {
		if heard += p.Warning; p.Status == "3 queued, 1 running, 2 done" {
			kill.Do(func() { // the study waits for this report, so it cannot end first
				slurmSays(t, "scancel", "--me", "--signal=KILL", "--full")
				awaitJobs(t, "", time.Minute)
			})
		}
	})
	got, want := must(l.CrossValidate(cluster, sets, sp.Folds(6))), must(l.CrossValidate(t.Context(), sets, sp.Folds(6)))
	if exactly(got) != exactly(want) || strings.Count(heard, "its piece is run again") != 1 {
		t.Errorf("got %v with the warnings %q, want %v and one", got, heard, want)
	}
}

func TestSlurmJobsAreCancelledByAnInterrupt(t *testing.T) {
	awaitJobs(t, "", time.Minute)
	ctx, interrupt := context.WithCancel(sp.WithSlurm(t.Context(), 3))
	defer interrupt()
	ended := make(chan error, 1)
	go func() { ended <- endless(ctx) }()
	awaitJobs(t, "PD R R", time.Minute)
	if interrupt(); !errors.Is(<-ended, context.Canceled) {
		t.Error("the error is not the context's")
	}
	awaitJobs(t, "", 15*time.Second) // less than idle workers are kept for
}

func TestSlurmJobsEndWithTheProcessThatWaits(t *testing.T) {
	if os.Getenv("SP_WAIT_FOR_WORKERS") != "" {
		t.Fatal(endless(sp.WithProgress(sp.WithSlurm(t.Context(), 3), func(p sp.Progress) { fmt.Println(p.Status) })))
	}
	awaitJobs(t, "", time.Minute)
	waiter := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	waiter.Env = append(os.Environ(), "SP_WAIT_FOR_WORKERS=1")
	statuses := bufio.NewScanner(must(waiter.StdoutPipe()))
	if err := waiter.Start(); err != nil {
		t.Fatal(err)
	}
	for statuses.Scan() && !strings.Contains(statuses.Text(), "2 running") {
	}
	awaitJobs(t, "PD R R", time.Minute)
	if err := waiter.Process.Kill(); err != nil || waiter.Wait() == nil {
		t.Fatal("the process was not killed:", err)
	}
	awaitJobs(t, "", time.Minute)
}

func TestSlurmJobsCompleteWhenTheProgramEnds(t *testing.T) {
	if os.Getenv("SP_LEAVE_WORKERS") != "" {
		must(sp.FScore(3).QS(sp.AutoRidge()).Fit(sp.WithSlurm(context.WithoutCancel(t.Context()), 1, "--comment="+t.Name()), noisySets(1, 50, 4, 3)))
		return
	}
	awaitJobs(t, "", time.Minute)
	program := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	program.Env = append(os.Environ(), "SP_LEAVE_WORKERS=1")
	if out, err := program.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	awaitJobs(t, "", time.Minute)
	if jobs := slurmSays(t, "squeue", "--states=all", "--format=%k %T"); !strings.Contains(jobs, t.Name()+" COMPLETED") {
		t.Errorf("its job did not complete:\n%s", jobs)
	}
}

func TestSlurmsOwnReasonIsGiven(t *testing.T) {
	awaitJobs(t, "", time.Minute)
	wantError(t, endless(sp.WithSlurm(t.Context(), 2, "--partition=no; such $(place)")), "invalid partition specified: no; such $(place)")

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	held := sp.WithProgress(sp.WithSlurm(ctx, 1, "--hold"), func(p sp.Progress) {
		if strings.HasSuffix(p.Status, "0 running, 0 done (JobHeldUser)") {
			stop()
		}
	})
	if err := endless(held); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}

	killer := sp.WithProgress(sp.WithSlurm(t.Context(), 1), func(p sp.Progress) {
		if strings.Contains(p.Status, "1 running") {
			slurmSays(t, "scancel", "--me")
		}
	})
	wantError(t, endless(killer), "3 workers were lost", "CANCELLED")
}

func TestSlurmKeepsAWorkersStreams(t *testing.T) {
	awaitJobs(t, "", time.Minute)
	log := filepath.Join(t.TempDir(), "log")
	t.Setenv("SLURM_STDOUTMODE", log)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	crossValidatesAlike(t, sp.WithSlurm(ctx, 1, "--output="+log, "--input=none"), sp.Hamming(3).QS(sp.NearestNeighbors(3)), noisySets(1, 30, 3, 3))
}
