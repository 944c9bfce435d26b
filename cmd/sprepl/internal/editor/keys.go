package editor

import (
	"errors"
	"strings"

	"github.com/reeflective/readline/inputrc"

	"github.com/structpred/structpred/interp"
)

// draftKey is a sequence that no keyboard sends. readline empties its buffer when
// it starts, so a draft has to arrive as a key.
const draftKey = "\x1b[9999~"

func (e *Editor) bindKeys() (err error) {
	builtin := e.shell.Keymap.Commands()
	accept, selfInsert, menu := builtin["accept-line"], builtin["self-insert"], builtin["menu-complete"]
	abort, backspace := builtin["abort"], builtin["backward-delete-char"]
	// A search admits commands by name, so those that are wrapped keep theirs.
	e.shell.Keymap.Register(map[string]func(){
		"accept-line":          func() { e.enter(accept) },
		"abort":                func() { e.interrupt(abort) },
		"self-insert":          func() { e.closeMenu(); e.character(selfInsert) },
		"backward-delete-char": func() { e.closeMenu(); backspace() },
		"indent-or-complete":   func() { e.tab(menu) },
		"open-line":            e.openLine,
		"describe":             e.describe,
		"insert-draft":         e.insertDraft,
		"suspend":              e.suspend,
	})
	for key, command := range map[string]string{
		"\t": "indent-or-complete", "\x1b[Z": "describe", "\x1b\r": "open-line", draftKey: "insert-draft", "\x1a": "suspend",
		"\x1b[A": "up-line-or-history", "\x1bOA": "up-line-or-history", "\x10": "up-line-or-history",
		"\x1b[B": "down-line-or-history", "\x1bOB": "down-line-or-history", "\x0e": "down-line-or-history",
	} {
		spellings := []string{key}
		if key[0] == '\x1b' { // readline's own bindings spell Escape as Meta, and would win
			spellings = append(spellings, string(inputrc.Enmeta(rune(key[1])))+key[2:])
		}
		for _, spelling := range spellings {
			err = errors.Join(err, e.shell.Config.Bind("emacs", spelling, command, false), e.shell.Config.Bind("vi-insert", spelling, command, false))
		}
	}
	return err
}

// aroundCursor returns the input before and after the cursor.
func (e *Editor) aroundCursor() (before, after string) {
	line := []rune(*e.shell.Line())
	at := min(e.shell.Cursor().Pos(), len(line))
	return string(line[:at]), string(line[at:])
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

func (e *Editor) insert(text string) { e.shell.Cursor().InsertAt([]rune(text)...) }

func (e *Editor) deleteBack(runes int) {
	at := e.shell.Cursor().Pos()
	e.shell.Line().Cut(at-runes, at)
	e.shell.Cursor().Set(at - runes)
}

func (e *Editor) searching() bool { return e.shell.Keymap.Local() == "isearch" }

// pasting reports whether keys come faster than fingers, from a terminal that does
// not bracket a paste. Such text has its own indentation.
func (e *Editor) pasting() bool { return !e.shell.Keys.Empty() }

// enter runs the cell if it is whole and the cursor is on its last line.
func (e *Editor) enter(accept func()) {
	before, after := e.aroundCursor()
	status, _ := interp.IsComplete(before + after)
	if e.searching() || status != interp.Incomplete && !strings.Contains(strings.TrimSpace(after), "\n") {
		e.shell.Hint.ClearTransient()
		accept()
		return
	}
	e.openLine()
}

// interrupt drops the input on Ctrl-C, which readline ignores if another key follows closely.
func (e *Editor) interrupt(abort func()) {
	if e.shell.Keymap.Local() != "" || string(e.shell.Keys.Caller()) != "\x03" {
		abort()
		return
	}
	e.shell.Display.AcceptLine()
	e.shell.History.Accept(false, false, ErrInterrupt)
}

// suspend gives up the terminal on Ctrl-Z, and keeps the input for when it is back.
func (e *Editor) suspend() {
	e.closeMenu()
	e.draft, e.draftEnd = e.aroundCursor()
	e.shell.Display.AcceptLine()
	e.shell.History.Accept(false, false, errSuspend)
}

func (e *Editor) insertDraft() {
	e.insert(e.draft + e.draftEnd)
	e.shell.Cursor().Set(len([]rune(e.draft)))
}

func (e *Editor) openLine() {
	e.closeMenu()
	before, _ := e.aroundCursor()
	_, indent := interp.IsComplete(before)
	if e.pasting() {
		indent = ""
	}
	e.insert("\n" + indent)
}

// character inserts what was typed. A closing bracket first undoes one indent.
func (e *Editor) character(selfInsert func()) {
	typed := string(e.shell.Keys.Caller())
	before, _ := e.aroundCursor()
	indent := lastLine(before)
	if strings.ContainsAny(typed, "})]") && indent != "" && strings.Trim(indent, "\t") == "" {
		if _, usual := interp.IsComplete(strings.TrimSuffix(before, "\n"+indent)); usual == indent {
			e.deleteBack(1)
		}
	}
	if len(typed) > 1 { // readline misplaces the cursor after a wide character, and drops accents
		e.insert(printable(typed))
		return
	}
	selfInsert()
}

// describe shows the signature and the first lines of the documentation below the input.
func (e *Editor) describe() {
	const maxLines = 8
	before, after := e.aroundCursor()
	lines := strings.Split(strings.TrimSpace(printable(e.assistant.Inspect(before+after, len(before)))), "\n")
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], "…")
	}
	e.shell.Hint.SetTemporary(strings.Join(lines, "\r\n"))
}
