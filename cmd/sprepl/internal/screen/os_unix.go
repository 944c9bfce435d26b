//go:build unix

package screen

import (
	"image"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"
)

func enableEscapes(*os.File) bool { return true }

// inForeground reports whether this process may read the terminal without being stopped.
func inForeground(terminal *os.File) bool {
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}

// cellSize returns a character's size in pixels, or zero if the terminal has not told the system.
func cellSize(terminal *os.File) image.Point {
	w, err := unix.IoctlGetWinsize(int(terminal.Fd()), unix.TIOCGWINSZ)
	if err != nil || w.Col == 0 || w.Row == 0 || w.Xpixel < w.Col || w.Ypixel < w.Row {
		return image.Point{}
	}
	return image.Pt(int(w.Xpixel/w.Col), int(w.Ypixel/w.Row))
}

// OnResume has f called whenever the process goes on after being stopped.
func OnResume(f func()) {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, unix.SIGCONT)
	go func() {
		for range resumed {
			f()
		}
	}()
}

// Suspend stops the job, as a terminal does on Ctrl-Z, and returns when it goes on.
func Suspend() {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, unix.SIGCONT)
	defer signal.Stop(resumed)
	_ = unix.Kill(0, unix.SIGTSTP)
	select {
	case <-resumed:
	case <-time.After(time.Second): // with no shell to resume it, a job is not stopped
	}
}
