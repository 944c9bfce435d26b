package slurm

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestWithoutSlurmTheErrorSaysSo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Jobs(t.Context(), "a"); !errors.Is(err, ErrNotInstalled) || !strings.Contains(err.Error(), "no squeue") {
		t.Errorf("got %v", err)
	}
}

func TestJobsAreToldInSlurmsWords(t *testing.T) {
	for line, want := range map[string]string{
		"5|a|FAILED|768|n1|NonZeroExitCode":                "job 5 on n1: FAILED (NonZeroExitCode), exit code 3",
		"7_1|a|FAILED|9|n2|JobLaunchFailure":               "job 7_1 on n2: FAILED (JobLaunchFailure), signal 9",
		"11|a|FAILED|4021|n2|JobLaunchFailure":             "job 11 on n2: FAILED (JobLaunchFailure)",
		"12|a|COMPLETED|0|n1|None":                         "job 12 on n1: COMPLETED",
		"13|a|PENDING|0||ReqNodeNotAvail, Unavailable:n|1": "job 13: PENDING (ReqNodeNotAvail, Unavailable:n|1)",
	} {
		if jobs, err := parseJobs(line + "\n"); err != nil || len(jobs) != 1 || jobs[0].String() != want {
			t.Errorf("%s: got %v, %v, want %s", line, jobs, err, want)
		}
	}
	if _, err := parseJobs("Welcome\n"); err == nil {
		t.Error("a banner was read as a job")
	}
}

func TestAllocationFromTheEnvironment(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(16))
	t.Setenv("PATH", t.TempDir())
	for _, c := range []struct {
		job, perTask, onNode, memory, perCore string
		cores                                 int
		bytes                                 int64
	}{
		{cores: 16},
		{memory: "100", cores: 16},
		{job: "1", onNode: "64", memory: "0", cores: 16},
		{job: "1", onNode: "8", perTask: "2", memory: "100", cores: 2, bytes: 100 << 20},
		{job: "1", onNode: "4", perCore: "1.50G", cores: 4, bytes: 6 << 30},
		{job: "1", onNode: "many", memory: "much", cores: 16},
	} {
		t.Setenv("SLURM_JOB_ID", c.job)
		t.Setenv("SLURM_CPUS_PER_TASK", c.perTask)
		t.Setenv("SLURM_CPUS_ON_NODE", c.onNode)
		t.Setenv("SLURM_MEM_PER_NODE", c.memory)
		t.Setenv("SLURM_MEM_PER_CPU", c.perCore)
		if Cores() != c.cores || Memory() != c.bytes {
			t.Errorf("%+v: got %d cores and %d bytes", c, Cores(), Memory())
		}
	}
}

func needCluster(t *testing.T) {
	if os.Getenv("SLURM_JOB_LOG") == "" {
		t.Skip("make test-slurm runs this, on a cluster of its own")
	}
}

func TestSlurmTellsAJobItsAllocation(t *testing.T) {
	needCluster(t)
	if os.Getenv("SLURM_JOB_ID") != "" {
		fmt.Printf("%d cores, %d MB\n", Cores(), Memory()>>20)
		return
	}
	for option, want := range map[string]string{"--mem=300": "1 cores, 300 MB", "--mem-per-cpu=1G": "1 cores, 1024 MB"} {
		out, err := Output(t.Context(), "srun", option, os.Args[0], "-test.run=^"+t.Name()+"$")
		if err != nil || !strings.Contains(out, want) {
			t.Errorf("%s: got %q, %v, want %s", option, out, err, want)
		}
	}
}

func TestSlurmListsAndCancelsJobsByName(t *testing.T) {
	needCluster(t)
	t.Setenv("SQUEUE_PARTITION", "other")
	t.Setenv("SCANCEL_STATE", "RUNNING")
	ctx := t.Context()
	if _, err := Output(ctx, "sbatch", "--partition=none", "--wrap=true"); err == nil || !strings.Contains(err.Error(), "invalid partition") {
		t.Errorf("got %v", err)
	}
	for _, args := range [][]string{{"--job-name=held", "--hold", "--array=0-1"}, {"--job-name=fails"}} {
		if _, err := Output(ctx, "sbatch", append(args, "--output=/dev/null", "--wrap=exit 3")...); err != nil {
			t.Fatal(err)
		}
	}
	if jobs, err := Jobs(ctx, "held"); err != nil || len(jobs) != 2 || !jobs[1].Queued() || jobs[1].Reason != "JobHeldUser" {
		t.Errorf("got %v, %v, want two held tasks", jobs, err)
	}
	if err := Cancel(ctx, "held"); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		jobs, err := Jobs(ctx, "held", "fails")
		if err != nil || time.Now().After(deadline) {
			t.Fatal(jobs, err)
		}
		if !slices.ContainsFunc(jobs, func(j Job) bool { return !j.Ended() }) {
			if told := fmt.Sprint(jobs); !strings.Contains(told, "CANCELLED") || !strings.Contains(told, "FAILED (NonZeroExitCode), exit code 3") {
				t.Error(told)
			}
			return
		}
	}
}
