package editor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func TestHighlightChangesOnlyColors(t *testing.T) {
	const program = "%time for α := range 3 { /* a\nb */ s := `x\ny` + \"é\" + 'c' } // done\n!ls 1.5e"
	for end := range program {
		if got := ansi.Strip(highlight(program[:end])); got != program[:end] {
			t.Errorf("got %q, want %q", got, program[:end])
		}
	}
	if got, want := highlight("if x > 1"), magenta+"if"+plain+" x > "+yellow+"1"+plain; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHistorySurvivesDamageAndIsTrimmed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	if err := os.WriteFile(path, []byte(strings.Repeat("\"old\"\n", 2*keptEntries+1)+"\"cut sho\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	h, err := OpenHistory(path)
	if err != nil {
		t.Fatal(err)
	}
	const cell = "if a < b {\n}"
	if _, err := h.Write(cell); err != nil {
		t.Fatal(err)
	}
	if h, err = OpenHistory(path); err != nil {
		t.Fatal(err)
	}
	if last, _ := h.GetLine(h.Len() - 1); last != cell || h.Len() != keptEntries+1 {
		t.Errorf("got %d cells ending in %q", h.Len(), last)
	}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	const whole = "\"one\"\n\"two\"\n"
	for end := len("\"one\"\n"); end <= len(whole); end++ {
		path := filepath.Join(t.TempDir(), "history")
		h, err := OpenHistory(path)
		if err == nil {
			err = os.WriteFile(path, []byte(whole[:end]), 0o600) // as another session left it
		}
		if err == nil {
			_, err = h.Write("three")
		}
		if err == nil {
			h, err = OpenHistory(path)
		}
		want := []string{"one", "three"}
		if end >= len(whole)-1 {
			want = []string{"one", "two", "three"}
		}
		if err != nil || !slices.Equal(h.cells, want) {
			t.Errorf("after %q: got %+v, %v", whole[:end], h, err)
		}
	}
}

// The file was typed into release 1, and is never rewritten.
func TestHistoryOfRelease1(t *testing.T) {
	h, err := OpenHistory(filepath.Join("testdata", "history-release1"))
	want := []string{`λ := "<a & b>\n"`, "if λ != \"\" {\n\tfmt.Print(λ)\n}", "%who"}
	if err != nil || !slices.Equal(h.cells, want) {
		t.Errorf("got %+v, %v", h, err)
	}
}
