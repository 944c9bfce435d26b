// Package memory refuses allocations that the machine cannot hold. Go cannot
// recover from running out of memory, so the question must be asked first.
package memory

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/structpred/structpred/lib/slurm"
)

// share is the part of the memory that one computation may ask for.
const share = 0.8

// machine is the physical memory, or the limit of this process's cgroup or of
// one above it, as a container, JupyterHub or Slurm sets, if that is lower.
// A Slurm job's share counts even where no cgroup enforces it.
var machine = sync.OnceValue(func() float64 {
	total := 16e9 // if the system does not say
	if physical, err := memlimit.FromSystem(); err == nil {
		total = float64(physical)
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, float64(limit))
	}
	if limit := slurm.Memory(); limit > 0 {
		total = min(total, float64(limit))
	}
	return total
})

// Check returns an error, which starts with what, unless so many float64 values
// fit in memory. GOMEMLIMIT lowers the limit, unless it leaves room for the whole
// share, as the one that a session's worker sets for itself does.
func Check(what string, values float64) error {
	limit := share * machine()
	if soft := float64(debug.SetMemoryLimit(-1)); soft < limit {
		limit = share * soft
	}
	if 8*values > limit {
		return fmt.Errorf("%s needs %s of memory, and the limit here is %s", what, text(8*values), text(limit))
	}
	return nil
}

func text(bytes float64) string {
	switch {
	case bytes >= 1e12:
		return fmt.Sprintf("%.1f TB", bytes/1e12)
	case bytes >= 1e9:
		return fmt.Sprintf("%.1f GB", bytes/1e9)
	}
	return fmt.Sprintf("%.1f MB", bytes/1e6)
}
