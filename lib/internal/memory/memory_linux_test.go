package memory

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
)

const (
	mountsV1 = "40 36 0:36 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n46 36 0:42 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
	mountsV2 = "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
)

// Each case is a file system in which the limit is 500 MB, made the root of a child process.
func TestTheLimitIsThatOfTheOwnCgroup(t *testing.T) {
	const rootVariable = "MEMORY_TEST_ROOT"
	if root := os.Getenv(rootVariable); root != "" {
		if err := syscall.Chroot(root); err != nil {
			t.Skip(err)
		}
		t.Log(Check("it", 1e9))
		return
	}
	for name, files := range map[string]map[string]string{
		"container": {
			"proc/self/mountinfo": mountsV2, "proc/self/cgroup": "0::/\n",
			"sys/fs/cgroup/memory.max": "500000000\n",
		},
		"JupyterHub": {
			"proc/self/mountinfo": mountsV2, "proc/self/cgroup": "0::/system.slice/jupyter-a.service\n",
			"sys/fs/cgroup/system.slice/memory.max":                   "max\n",
			"sys/fs/cgroup/system.slice/jupyter-a.service/memory.max": "500000000\n",
			"sys/fs/cgroup/system.slice/jupyter-b.service/memory.max": "100000000\n",
		},
		"Slurm, v2": {
			"proc/self/mountinfo": mountsV2, "proc/self/cgroup": "0::/slurmstepd.scope/job_7/step_0/task_0\n",
			"sys/fs/cgroup/slurmstepd.scope/job_7/memory.max":               "500000000\n",
			"sys/fs/cgroup/slurmstepd.scope/job_7/step_0/memory.max":        "700000000\n",
			"sys/fs/cgroup/slurmstepd.scope/job_7/step_0/task_0/memory.max": "max\n",
		},
		"Slurm, v1": {
			"proc/self/mountinfo": mountsV1, "proc/self/cgroup": "4:memory:/slurm/job_7/task_0\n0::/\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes":                    "9223372036854771712\n",
			"sys/fs/cgroup/memory/slurm/job_7/memory.limit_in_bytes":        "500000000\n",
			"sys/fs/cgroup/memory/slurm/job_7/task_0/memory.limit_in_bytes": "9223372036854771712\n",
			"sys/fs/cgroup/memory/slurm/job_7/task_0/memory.stat":           "cache 0\nhierarchical_memory_limit 500000000\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			for path, text := range files {
				path = filepath.Join(root, path)
				if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			child := exec.Command(os.Args[0], "-test.v", "-test.run=^TestTheLimitIsThatOfTheOwnCgroup$")
			child.Env = []string{rootVariable + "=" + root}
			child.SysProcAttr = &syscall.SysProcAttr{
				Cloneflags:  syscall.CLONE_NEWUSER,
				UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			}
			out, err := child.CombinedOutput()
			if child.ProcessState == nil || strings.Contains(string(out), "--- SKIP") {
				t.Skipf("a child cannot have a root of its own here: %v %s", err, out)
			}
			if want := "it needs 8.0 GB of memory, and the limit here is 400.0 MB"; !strings.Contains(string(out), want) {
				t.Errorf("got %s, want %q", out, want)
			}
		})
	}
}

func TestAJobsMemoryCountsWithoutACgroup(t *testing.T) {
	if os.Getenv("SLURM_JOB_ID") == "1" {
		t.Log(Check("it", 1e9))
		return
	}
	child := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = []string{"SLURM_JOB_ID=1", "SLURM_MEM_PER_NODE=100"}
	if out, _ := child.CombinedOutput(); !strings.Contains(string(out), "the limit here is 83.9 MB") {
		t.Errorf("got %s, want a limit of 0.8 × 100 × 2²⁰ bytes", out)
	}
}

func TestOnlyALowSoftLimitCounts(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(int64(0.9 * machine())))
	if err := Check("it", 0.79*machine()/8); err != nil {
		t.Error(err)
	}
	debug.SetMemoryLimit(1e8)
	if Check("it", 0.99e7) != nil || Check("it", 1.01e7) == nil {
		t.Error("under a soft limit of 100 MB, the limit is not 80 MB")
	}
}
