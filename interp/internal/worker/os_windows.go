package worker

import (
	"context"
	"os"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// bequeath arranges for cmd to inherit files, and returns their handles there.
// The caller calls release once cmd has started.
func bequeath(cmd *exec.Cmd, files []*os.File) (handles []uintptr, release func(), err error) {
	cmd.SysProcAttr = new(syscall.SysProcAttr)
	release = func() {
		for _, h := range handles {
			_ = windows.CloseHandle(windows.Handle(h))
		}
	}
	self := windows.CurrentProcess()
	for _, f := range files {
		var h windows.Handle
		if err := windows.DuplicateHandle(self, windows.Handle(f.Fd()), self, &h, 0, true, windows.DUPLICATE_SAME_ACCESS); err != nil {
			release()
			return handles, nil, err
		}
		handles = append(handles, uintptr(h))
		cmd.SysProcAttr.AdditionalInheritedHandles = append(cmd.SysProcAttr.AdditionalInheritedHandles, syscall.Handle(h))
	}
	return handles, release, nil
}

// inherit opens a bequeathed file, and keeps it from this process's own children.
func inherit(handle uintptr, name string) *os.File {
	syscall.CloseOnExec(syscall.Handle(handle))
	return os.NewFile(handle, name)
}

// duplicate opens f again, under another handle.
func duplicate(f *os.File) (*os.File, error) {
	var h windows.Handle
	self := windows.CurrentProcess()
	if err := windows.DuplicateHandle(self, windows.Handle(f.Fd()), self, &h, 0, false, windows.DUPLICATE_SAME_ACCESS); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(h), f.Name()), nil
}

func unpolledPipe() (r, w *os.File, err error) { return os.Pipe() }

// runShell puts the command in a job, whose processes the system ends when the
// job's handle is closed, however the worker dies.
func runShell(ctx context.Context, command string) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(job) }()
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}

	cmd := exec.CommandContext(ctx, "cmd.exe")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /s /c "` + command + `"`}
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = cmd.Process.WithHandle(func(process uintptr) { // fails for a command that has ended already
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	return cmd.Wait()
}

// cpuTime returns the processor time that this process has used.
func cpuTime() (time.Duration, error) {
	var created, exited, system, user windows.Filetime
	err := windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &system, &user)
	ticks := func(t windows.Filetime) int64 { return int64(t.HighDateTime)<<32 | int64(t.LowDateTime) }
	return time.Duration(ticks(system)+ticks(user)) * 100, err
}
