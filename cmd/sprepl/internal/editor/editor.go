// Package editor reads cells from a terminal, with multi-line editing,
// highlighting, completion and history.
package editor

import (
	"errors"
	"os"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"
	"golang.org/x/term"

	"github.com/structpred/structpred/cmd/sprepl/internal/screen"
	"github.com/structpred/structpred/interp"
)

// ErrInterrupt means that the user gave up the input with Ctrl-C.
var ErrInterrupt = readline.ErrInterrupt

var errSuspend = errors.New("suspended")

// An Assistant knows the names in scope. A session is one.
type Assistant interface {
	Complete(source string, cursor int) interp.Completions
	Inspect(source string, cursor int) string
}

// An Editor edits one cell at a time on standard input and output.
type Editor struct {
	shell     *readline.Shell
	assistant Assistant
	color     bool

	prompt    string
	draft     string // what the input starts with, before the cursor
	draftEnd  string // and after it
	menuOpen  bool
	cursorRow int // at the last redraw, or less
}

// New returns an Editor. The history may be nil.
func New(assistant Assistant, history *History, color bool) (*Editor, error) {
	e := &Editor{shell: readline.NewShell(inputrc.WithApp("sprepl")), assistant: assistant, color: color}
	e.shell.Prompt.Primary(e.primaryPrompt)
	e.shell.Prompt.Secondary(func() string { return "" })
	e.shell.SyntaxHighlighter = e.redraw
	e.shell.Completer = e.menu
	e.shell.PasteTransformer = printable
	if history != nil {
		e.shell.History.Add("history", history)
	}
	settings := map[string]any{
		"enable-bracketed-paste":       true,
		"menu-complete-display-prefix": true,
		"completion-ignore-case":       true,
		"convert-meta":                 false, // é is a letter, not Alt-i
		"output-meta":                  true,
		"multiline-column":             false,
		// The probe loses the keys that arrive with its answer, and waits for ever if
		// none comes. makeRoom does the job that it is for.
		"cursor-position-probe": false,
	}
	var err error
	for name, value := range settings {
		err = errors.Join(err, e.shell.Config.Set(name, value))
	}
	return e, errors.Join(err, e.bindKeys())
}

// Type queues keys as if the user had pressed them.
func (e *Editor) Type(keys string) { e.shell.Keys.Feed(false, []rune(keys)...) }

// Read returns a cell, which starts as draft. It returns [ErrInterrupt] after
// Ctrl-C and io.EOF after Ctrl-D.
func (e *Editor) Read(prompt, draft string) (string, error) {
	defer e.shell.Hint.ClearTransient()
	e.prompt, e.draft, e.draftEnd = prompt, printable(draft), ""
	for {
		e.cursorRow, e.menuOpen = 0, false
		if e.draft+e.draftEnd != "" {
			e.shell.Keys.Feed(true, []rune(draftKey)...)
		}
		source, err := e.shell.Readline()
		if !errors.Is(err, errSuspend) {
			return source, err
		}
		screen.Suspend() // now that the terminal is as the shell left it
	}
}

// Notify shows one line below the input. Any goroutine may call it.
func (e *Editor) Notify(line string) {
	columns, _ := size()
	e.shell.Hint.SetTransient(ansi.Truncate("[Enter shows all] "+printable(ansi.Strip(line)), columns-1, ""))
}

// Reset undoes what the editor sets in the terminal, for an exit in mid-edit.
const Reset = ansi.ResetModeBracketedPaste + ansi.ShowCursor + plain

func (e *Editor) primaryPrompt() string {
	if e.color {
		return green + e.prompt + plain
	}
	return e.prompt
}

// printable drops from input the control characters with which it could drive a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

func size() (columns, rows int) {
	columns, rows, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || columns <= 0 || rows <= 0 {
		return 80, 24
	}
	return columns, rows
}

func (e *Editor) redraw(line []rune) string {
	e.makeRoom(line)
	if e.color {
		return highlight(string(line))
	}
	return string(line)
}

// makeRoom scrolls until there is a spare row below the input, which readline's
// redrawing relies on. It runs before the new frame reaches the terminal.
func (e *Editor) makeRoom(line []rune) {
	_, rows := size()
	if below := min(e.rowsOf(line), rows-1) - e.cursorRow; below > 0 {
		os.Stdout.WriteString(strings.Repeat(ansi.Index, below) + ansi.CursorUp(below))
	}
	e.cursorRow = strings.Count(string(line[:min(e.shell.Cursor().Pos(), len(line))]), "\n")
}

// rowsOf returns the rows that the input takes.
func (e *Editor) rowsOf(line []rune) (rows int) {
	const tabWidth = 5 // as readline draws one
	columns, _ := size()
	for text := range strings.SplitSeq(string(line), "\n") {
		rows += 1 + (len(e.prompt)+ansi.StringWidth(text)+tabWidth*strings.Count(text, "\t"))/columns
	}
	return rows
}
