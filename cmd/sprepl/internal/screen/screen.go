// Package screen shows a session's output on standard output and error, whether
// those are a terminal, a pipe or a file. Only a terminal gets escape codes.
package screen

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/structpred/structpred/display"
)

// loggedProgressInterval paces a progress bar that cannot be redrawn.
const loggedProgressInterval = 5 * time.Second

// A Screen is safe for concurrent use.
type Screen struct {
	out, err         *os.File
	liveOut, liveErr bool // they are terminals that can move the cursor
	color            bool
	graphics         Graphics

	mu        sync.Mutex
	failure   error // the first failure to write
	row       int   // of the cursor, counted from the start of the cell's output
	column    int
	slot      slot            // the last thing shown, if it can be replaced
	pictures  []picture       // those of this cell that are on the screen
	postponed *display.Output // the newest update, where nothing can be replaced
	raw       bool
	barShown  bool
	barLogged time.Time
	held      *backlog // while the editor has the terminal
}

type slot struct {
	id  string
	row int
}

type picture struct{ id, row int }

// New returns a Screen on two files.
func New(out, err *os.File, graphics Graphics) *Screen {
	s := &Screen{out: out, err: err, liveOut: IsLive(out), liveErr: IsLive(err), color: os.Getenv("NO_COLOR") == ""}
	if s.liveOut {
		s.graphics = graphics
	}
	return s
}

// IsLive reports whether f is a terminal that understands escape codes.
func IsLive(f *os.File) bool {
	return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" && enableEscapes(f)
}

// Color reports whether standard output may be coloured.
func (s *Screen) Color() bool { return s.liveOut && s.color }

// Device describes standard output as it is now.
func (s *Screen) Device() display.Device {
	return display.Device{Pictures: s.graphics.Protocol != None, Color: s.Color(), Width: width(s.out)}
}

func size(f *os.File) (columns, rows int) {
	columns, rows, _ = term.GetSize(int(f.Fd())) // zero for a pipe
	return cmp.Or(max(columns, 0), 80), cmp.Or(max(rows, 0), 24)
}

func width(f *os.File) int {
	columns, _ := size(f)
	return columns
}

// Err returns the first error met in writing to standard output.
func (s *Screen) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure
}

// Stdout prints text as it is.
func (s *Screen) Stdout(text string) { s.do(text, func() { s.print(s.out, text) }) }

// Stderr prints text as it is.
func (s *Screen) Stderr(text string) { s.do(text, func() { s.print(s.err, text) }) }

// Error prints a report on standard error, with its first line in red.
func (s *Screen) Error(report string) {
	report = display.Escape(strings.TrimRight(report, "\n")) + "\n"
	if first, rest, _ := strings.Cut(report, "\n"); s.liveErr && s.color {
		report = ansi.SGR(ansi.AttrRedForegroundColor) + first + ansi.ResetStyle + "\n" + rest
	}
	s.do(report, func() {
		s.endLine(s.err)
		s.print(s.err, report)
	})
}

// Display shows, replaces or clears a value, or moves the progress bar.
func (s *Screen) Display(out display.Output) {
	text := out.Data["text/plain"]
	s.do(text+"\n", func() {
		switch {
		case out.Clear:
			s.eraseFrom(0)
		case out.Progress:
			s.progress(text)
		case out.Update && !s.liveOut:
			if s.postponed != nil && s.postponed.ID != out.ID {
				s.catchUp()
			}
			s.postponed = &out
		default:
			if out.Update && out.ID == s.slot.id {
				s.eraseFrom(s.slot.row)
			}
			s.show(out)
		}
	})
}

// Replace shows some values in place of what was shown under an ID, or below it if
// more has been shown since.
func (s *Screen) Replace(id string, values []display.Bundle) {
	s.do("", func() {
		if id == s.slot.id {
			s.eraseFrom(s.slot.row)
		}
		s.endLine(s.out)
		start := s.row
		for _, value := range values {
			s.show(display.Output{Bundle: value})
		}
		s.slot = slot{id, start}
	})
}

// SetRaw says whether the terminal is in raw mode, where a newline only moves down.
func (s *Screen) SetRaw(raw bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.raw = raw
}

// EndCell leaves the cursor at the start of a line, below all output so far.
func (s *Screen) EndCell() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catchUp()
	s.hideBar()
	if term.IsTerminal(int(s.out.Fd())) {
		s.endLine(s.out)
	}
	s.row, s.slot, s.pictures, s.barLogged = 0, slot{}, nil, time.Time{}
}

// Resumed notes that a shell has had the terminal, so that nothing above the cursor is ours to erase.
func (s *Screen) Resumed() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.liveOut {
		s.row, s.column, s.slot, s.pictures, s.barShown = 0, 0, slot{}, nil, false
	}
}

// Echoed notes text that the terminal itself has shown, as the user typed it.
func (s *Screen) Echoed(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if term.IsTerminal(int(s.out.Fd())) {
		s.advance(text)
	}
}

func (s *Screen) show(out display.Output) {
	s.catchUp()
	s.endLine(s.out)
	start := s.row
	if !s.showPicture(out.Bundle) && out.Data["text/plain"] != "" {
		s.print(s.out, out.Data["text/plain"]+"\n")
	}
	s.slot = slot{out.ID, start}
}

func (s *Screen) showPicture(b display.Bundle) bool {
	if s.graphics.Protocol == None || b.Data["image/png"] == "" {
		return false
	}
	columns, rows := size(s.out)
	graphics := s.graphics
	graphics.Cell = cmp.Or(cellSize(s.out), graphics.Cell) // it changes with the font
	id := 1 + rand.IntN(math.MaxInt32)                     // other programs' pictures share the numbers
	codes, height, err := graphics.encode(b, id, columns, rows)
	if err != nil {
		s.print(s.err, fmt.Sprintf("cannot show the picture, so here is its text: %v\n", err))
		return false
	}
	// Terminals differ on where a picture leaves the cursor, so make room first
	// and put the cursor back.
	s.hideBar()
	s.write(s.out, strings.Repeat("\n", height)+ansi.CursorUp(height)+ansi.SaveCursor+codes+ansi.RestoreCursor+ansi.CursorDown(height))
	s.pictures = append(s.pictures, picture{id, s.row})
	s.row += height
	return true
}

func (s *Screen) catchUp() {
	if out := s.postponed; out != nil {
		s.postponed = nil
		s.show(*out)
	}
}

func (s *Screen) eraseFrom(row int) {
	s.postponed = nil
	if !s.liveOut {
		return
	}
	s.hideBar()
	if s.row > row {
		s.write(s.out, ansi.CursorUp(s.row-row))
	}
	for len(s.pictures) > 0 && s.pictures[len(s.pictures)-1].row >= row {
		if s.graphics.Protocol == Kitty { // whose pictures outlast the text under them
			s.write(s.out, kittyDelete(s.pictures[len(s.pictures)-1].id))
		}
		s.pictures = s.pictures[:len(s.pictures)-1]
	}
	s.write(s.out, "\r"+ansi.EraseScreenBelow)
	s.row, s.column, s.slot = row, 0, slot{}
}

func (s *Screen) progress(text string) {
	switch {
	case text == "":
		s.hideBar()
	case s.liveErr:
		s.endLine(s.err)
		s.write(s.err, "\r"+ansi.Truncate(text, width(s.err)-1, "")+ansi.EraseLineRight)
		s.barShown = true
	case time.Since(s.barLogged) >= loggedProgressInterval:
		s.write(s.err, text+"\n")
		s.barLogged = time.Now()
	}
}

func (s *Screen) hideBar() {
	if s.barShown {
		s.write(s.err, "\r"+ansi.EraseLineRight)
		s.barShown = false
	}
}

// shares reports whether what is written to f lands among standard output.
func (s *Screen) shares(f *os.File) bool { return f == s.out || s.liveOut && s.liveErr }

func (s *Screen) endLine(f *os.File) {
	if s.column > 0 && s.shares(f) {
		s.print(f, "\n")
	}
}

func (s *Screen) print(f *os.File, text string) {
	s.catchUp()
	s.hideBar()
	s.write(f, text)
	if s.shares(f) {
		s.advance(text)
	}
}

// advance follows the cursor, well enough to erase what has been shown.
func (s *Screen) advance(text string) {
	s.slot = slot{}
	if !s.liveOut { // where only being at the start of a line matters
		s.column = len(text) - strings.LastIndexByte(text, '\n') - 1
		return
	}
	columns := width(s.out)
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\n")
		if at := strings.LastIndexByte(line, '\r'); at >= 0 {
			line, s.column = line[at+1:], 0
		}
		if s.column += ansi.StringWidth(line); s.column > columns {
			s.row, s.column = s.row+(s.column-1)/columns, (s.column-1)%columns+1
		}
		if ended {
			s.row, s.column = s.row+1, 0
		}
	}
}

func (s *Screen) write(f *os.File, text string) {
	if s.raw && s.shares(f) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if _, err := f.WriteString(text); err != nil && f == s.out && s.failure == nil {
		s.failure = err
	}
}
