package slurm

import (
	"context"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// Cores is the number of cores that this process may use: those that Go would, which heeds affinity
// and cgroups, or fewer if it runs in a job that was given fewer. Not every cluster enforces that.
// Tasks that share a node must have been started with --cpus-per-task.
func Cores() int {
	cores := runtime.GOMAXPROCS(0)
	for _, name := range []string{"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"} {
		if n := number(os.Getenv(name)); n > 0 {
			cores = min(cores, int(n))
		}
	}
	return cores
}

// Memory is the number of bytes that this process's job has on this node. It is 0 outside a job,
// in one that has all the node's memory, and if Slurm does not say. It may ask the controller, so keep the answer.
func Memory() int64 {
	job := os.Getenv("SLURM_JOB_ID")
	if number(job) == 0 {
		return 0
	}
	perNode, perCore := os.Getenv("SLURM_MEM_PER_NODE"), os.Getenv("SLURM_MEM_PER_CPU")
	if perNode == "" && perCore == "" {
		// sbatch sets those variables, but an srun that makes its own allocation does not.
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		shown, _ := Output(ctx, "scontrol", "show", "job", job)
		perNode, perCore = field(shown, "MinMemoryNode"), field(shown, "MinMemoryCPU")
	}
	if perNode != "" {
		return size(perNode)
	}
	return size(perCore) * number(os.Getenv("SLURM_CPUS_ON_NODE"))
}

func field(shown, name string) string {
	if match := regexp.MustCompile(`\s` + name + `=(\S+)`).FindStringSubmatch(shown); match != nil {
		return match[1]
	}
	return ""
}

func number(text string) int64 {
	n, _ := strconv.ParseUint(text, 10, 32)
	return int64(n)
}

// size reads an amount such as 500, 500M or 1.50G. The units are powers of 1024, and the default is M.
func size(text string) int64 {
	digits, shift := strings.TrimRight(text, "KMGT"), 20
	if unit := text[len(digits):]; unit != "" {
		shift = 10 * (1 + strings.Index("KMGT", unit))
	}
	amount, _ := strconv.ParseFloat(digits, 64)
	return int64(max(amount, 0) * float64(int64(1)<<shift))
}
