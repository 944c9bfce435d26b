package cluster

import "syscall"

// endsWithParent makes srun cancel a queued job when this process dies. To a running
// worker srun only forwards the signal, which Go ignores, so that the worker ends with
// its input and its job counts as completed. Its own group keeps srun from a SIGKILL for ours.
func endsWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGUSR1}
}
