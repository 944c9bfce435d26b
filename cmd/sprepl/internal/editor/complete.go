package editor

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/reeflective/readline"

	"github.com/structpred/structpred/interp"
)

// tab indents at the start of a line. Elsewhere it completes as far as all matches
// agree, and opens the menu when that adds nothing.
func (e *Editor) tab(openMenu func()) {
	before, after := e.aroundCursor()
	if strings.TrimSpace(lastLine(before)) == "" {
		e.insert("\t")
		return
	}
	c := e.assistant.Complete(before+after, len(before))
	typed, common := before[c.Start:], commonPrefix(c.Matches)
	switch {
	case len(c.Matches) == 1 || len(common) > len(typed):
		e.deleteBack(utf8.RuneCountInString(typed))
		e.insert(printable(common))
	case len(c.Matches) > 1:
		e.menuOpen = true
		openMenu()
	}
}

// closeMenu removes a menu that an edit has made stale, by making an empty one.
func (e *Editor) closeMenu() {
	if e.menuOpen && !e.searching() {
		e.menuOpen = false
		e.shell.Keymap.Commands()["possible-completions"]()
		e.shell.Hint.Reset()
	}
}

func commonPrefix(matches []interp.Match) string {
	if len(matches) == 0 {
		return ""
	}
	common := matches[0].Text
	for _, m := range matches {
		for !strings.HasPrefix(m.Text, common) {
			_, size := utf8.DecodeLastRuneInString(common)
			common = common[:len(common)-size]
		}
	}
	return common
}

func (e *Editor) menu(line []rune, cursor int) readline.Completions {
	if !e.menuOpen {
		return readline.Completions{}
	}
	before := string(line[:cursor])
	c := e.assistant.Complete(string(line), len(before))

	// readline replaces a prefix, which must not be empty, and takes its length in
	// bytes for its length in characters. So the prefix starts one character early
	// if need be, and with a name such as α the matches can only be listed.
	start := c.Start
	if start == len(before) && start > 0 {
		start--
	}
	prefix := before[start:]
	if strings.ContainsFunc(prefix, func(r rune) bool { return r >= utf8.RuneSelf }) {
		var names []string
		for _, m := range c.Matches {
			names = append(names, printable(m.Text))
		}
		return readline.CompleteMessage("%s", strings.Join(names, "  "))
	}

	columns, rows := size()
	entries, asList := fit(c.Matches, columns, rows-e.rowsOf(line)-menuMargin)
	values := make([]readline.Completion, len(entries))
	for i, entry := range entries {
		values[i] = readline.Completion{Value: before[start:c.Start] + printable(c.Matches[i].Text), Display: entry}
	}
	menu := readline.CompleteRaw(values)
	if asList {
		menu = menu.DisplayList()
	}
	if hidden := len(c.Matches) - len(entries); hidden > 0 {
		menu = menu.Merge(readline.CompleteMessage("%d more; type on to narrow them", hidden))
	}
	menu.PREFIX = prefix
	return menu
}

// menuMargin is the rows that a menu leaves free. readline would scroll the input
// out of the window.
const menuMargin = 4

// fit returns the entries of a menu: one a row with its signature if there is room,
// and otherwise as many names as fit in columns.
func fit(matches []interp.Match, columns, rows int) (entries []string, asList bool) {
	const gap = 2
	widest := 0
	for _, m := range matches {
		widest = max(widest, ansi.StringWidth(m.Text))
	}
	if asList = len(matches) <= rows; !asList {
		matches = matches[:min(len(matches), max(1, rows)*max(1, columns/(widest+gap)))]
	}
	for _, m := range matches {
		entry := m.Text
		if asList {
			entry += strings.Repeat(" ", widest+gap-ansi.StringWidth(m.Text)) + m.Signature
		}
		entries = append(entries, ansi.Truncate(printable(entry), columns-2*gap, ""))
	}
	return entries, asList
}
