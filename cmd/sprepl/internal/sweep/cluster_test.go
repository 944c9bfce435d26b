//go:build unix

package sweep

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// These are what the tests' own cluster cannot do: limits that need accounting, a silent controller, a slow file system.

type notes struct{ strings.Builder }

func (n *notes) Notef(format string, args ...any) { fmt.Fprintf(n, format+"\n", args...) }
func (*notes) Progress(string)                    {}

// pretend returns a cluster whose programs are the scripts that are given to set.
func pretend(t *testing.T) (c *cluster, set func(program, script string)) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	set = func(program, script string) {
		if err := os.WriteFile(filepath.Join(bin, program), []byte("#!/bin/sh\n"+script), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	set("sbatch", "")
	set("scancel", "")
	c = &cluster{folder: folder(t.TempDir()), log: new(notes), size: 1001}
	if err := os.Mkdir(c.folder.work(""), 0o777); err != nil {
		t.Fatal(err)
	}
	return c, set
}

func TestTheArraySizeIsTheLowerLimit(t *testing.T) {
	for config, want := range map[string]int{
		"MaxArraySize            = 1001\nMaxJobCount = 50":                           1001,
		"MaxArraySize = 100001\nSchedulerParameters = bf_continue,max_array_tasks=7": 7,
		"MaxArraySize = 0": 0,
	} {
		if got := arraySize(config); got != want {
			t.Errorf("%s: got %d, want %d", config, got, want)
		}
	}
}

func TestASubmitLimitShortensTheArrayAndPutsOffTheRest(t *testing.T) {
	c, set := pretend(t)
	const refuse = "echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit' >&2; exit 1"
	b := batch{Tasks: make([]task, 20)}
	set("sbatch", refuse)
	if n, err := c.start(t.Context(), b); n != 0 || err == nil || !strings.Contains(err.Error(), "QOSMaxSubmit") {
		t.Errorf("with nothing to wait for: got %d, %v", n, err)
	}
	set("sbatch", `case "$2" in --array=0-[0-5]) exit;; esac; `+refuse)
	if n, err := c.start(t.Context(), b); n != 5 || err != nil {
		t.Errorf("with room for 6: got %d, %v, want 5", n, err)
	}
	set("sbatch", refuse)
	if n, err := c.start(t.Context(), b); n != 0 || err != nil || !strings.Contains(c.log.(*notes).String(), "the rest will follow") {
		t.Errorf("with no room: got %d, %v", n, err)
	}
	set("sbatch", "")
	if n, _ := c.start(t.Context(), b); n != 0 {
		t.Error("sbatch was asked again at once")
	}
	c.refused = c.refused.Add(-refusalPause)
	if n, err := c.start(t.Context(), b); n != 20 || err != nil {
		t.Errorf("later: got %d, %v", n, err)
	}
	if kept, _ := filepath.Glob(c.batchFile("*")); len(kept) != 2 {
		t.Errorf("got the batches %v, want the two that were taken", kept)
	}
}

func TestSilenceAndSlowFilesLoseNoRun(t *testing.T) {
	c, set := pretend(t)
	if _, err := c.start(t.Context(), batch{Tasks: []task{{ID: "a"}, {ID: "b"}, {ID: "c"}}}); err != nil {
		t.Fatal(err)
	}
	const silent = "echo 'Unable to contact slurm controller' >&2; exit 1"
	set("squeue", silent)
	if _, err := c.poll(t.Context()); err == nil {
		t.Error("a controller that has never answered was taken to have no jobs")
	}
	listing := fmt.Sprintf("echo '7_0|%[1]s|COMPLETED|0|n1|None'; echo '7_1|%[1]s|PREEMPTED|15|n2|None'", c.arrays[0].name)
	set("squeue", listing)
	got, err := c.poll(t.Context())
	if err != nil || got["a"].phase != running || got["b"].phase != ended || got["c"].phase != ended ||
		got["b"].why != "job 7_1 on n2: PREEMPTED, signal 15" || !strings.Contains(got["c"].why, "no longer lists") {
		t.Errorf("got %+v, %v", got, err)
	}
	set("squeue", silent)
	if got, err := c.poll(t.Context()); len(got) != 0 || err != nil {
		t.Errorf("in a short silence: got %v, %v", got, err)
	}
	set("squeue", listing)
	c.arrays[0].completed[0] = time.Now().Add(-fileLag)
	if got, _ := c.poll(t.Context()); got["a"].phase != ended {
		t.Errorf("an outcome that never comes is still waited for: %+v", got)
	}
}

func TestOptionsThatWouldHideTheJobsAreRefused(t *testing.T) {
	c, _ := pretend(t)
	for args, ok := range map[string]bool{
		"-p short --mem=1G -c4 --exclusive --wait-all-nodes=1 --cluster-constraint=a": true,
		"-Jmine": false, "--output x": false, "--clusters=b": false, "--wait": false, "--mem=1G job.sh": false, "short": false,
	} {
		if err := checkSlurm(t.Context(), c.folder, strings.Fields(args)); (err == nil) != ok {
			t.Errorf("%s: got %v", args, err)
		}
	}
}
