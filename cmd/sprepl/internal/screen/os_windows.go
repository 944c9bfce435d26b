package screen

import (
	"image"
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes asks a console to obey escape codes, and reports whether it will.
func enableEscapes(f *os.File) bool {
	var mode uint32
	console := windows.Handle(f.Fd())
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

func inForeground(*os.File) bool { return true }

func cellSize(*os.File) image.Point { return image.Point{} }

// OnResume does nothing, since Windows has no job control.
func OnResume(func()) {}

// Suspend does nothing, since Windows has no job control.
func Suspend() {}
