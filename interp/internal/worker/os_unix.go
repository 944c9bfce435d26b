//go:build unix

package worker

import (
	"context"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// bequeath arranges for cmd to inherit files, and returns their descriptors there.
// The caller calls release once cmd has started.
func bequeath(cmd *exec.Cmd, files []*os.File) (descriptors []uintptr, release func(), err error) {
	cmd.ExtraFiles = files
	for i := range files {
		descriptors = append(descriptors, uintptr(3+i))
	}
	return descriptors, func() {}, nil
}

// inherit opens a bequeathed file, and keeps it from this process's own children.
func inherit(descriptor uintptr, name string) *os.File {
	syscall.CloseOnExec(int(descriptor))
	return os.NewFile(descriptor, name)
}

// duplicate opens f again, under another descriptor.
func duplicate(f *os.File) (*os.File, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	descriptor, err := syscall.Dup(int(f.Fd()))
	if err != nil {
		return nil, os.NewSyscallError("dup", err)
	}
	return inherit(uintptr(descriptor), f.Name()), nil
}

// unpolledPipe is os.Pipe without the runtime's poller, which every write would wake.
func unpolledPipe() (r, w *os.File, err error) {
	var ends [2]int
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := syscall.Pipe(ends[:]); err != nil {
		return nil, nil, os.NewSyscallError("pipe", err)
	}
	return inherit(uintptr(ends[0]), "|0"), inherit(uintptr(ends[1]), "|1"), nil
}

// tethered runs its first argument as a command, beside a watcher that kills the
// whole process group when descriptor 3 ends. The system closes the other end
// however the worker dies, so no pipeline outlives it.
const tethered = `(read _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
exec /bin/sh -c "$1" 3<&-`

func runShell(ctx context.Context, command string) error {
	watched, tether, err := os.Pipe()
	if err != nil {
		return err
	}
	defer watched.Close()
	defer tether.Close()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", tethered, "sh", command)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = os.Stdout, os.Stderr, []*os.File{watched}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Run()
}

// cpuTime returns the processor time that this process has used.
func cpuTime() (time.Duration, error) {
	var usage syscall.Rusage
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), err
}
