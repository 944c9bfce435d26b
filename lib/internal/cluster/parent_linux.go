package cluster

import "syscall"

// endsWithParent makes srun cancel its job, even a queued one, when this process
// dies. Its own group keeps it from a SIGKILL for ours, which would not let it.
func endsWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}
