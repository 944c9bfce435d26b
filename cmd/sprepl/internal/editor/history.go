package editor

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/structpred/structpred/lib/atomicfile"
)

// keptEntries is how many cells a history keeps. Its file may grow to twice that.
const keptEntries = 10_000

// A History is the cells typed in this and earlier sessions. Its file, which only
// its owner can read, has one JSON string a line. Each cell is appended at once, so
// that sessions can share the file and a crash loses nothing.
type History struct {
	path  string
	cells []string
}

// HistoryPath returns the file named by $SPREPL_HISTORY, or else the usual one.
// It is empty when that variable is set and empty.
func HistoryPath() (string, error) {
	if path, ok := os.LookupEnv("SPREPL_HISTORY"); ok {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("XDG_STATE_HOME"), filepath.Join(home, ".local", "state")), "sprepl", "history"), err
}

// OpenHistory reads a history, which need not exist yet.
func OpenHistory(path string) (*History, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	h := &History{path: path}
	var lines [][]byte
	for line := range bytes.Lines(text) {
		var cell string
		if json.Unmarshal(line, &cell) == nil { // a full disk may have cut one short
			h.cells, lines = append(h.cells, printable(cell)), append(lines, line)
		}
	}
	if extra := len(lines) - keptEntries; extra > keptEntries {
		h.cells = h.cells[extra:]
		return h, atomicfile.Write(path, func(w io.Writer) error {
			_, err := w.Write(bytes.Join(lines[extra:], nil))
			return err
		})
	}
	return h, nil
}

// Write adds a cell. It and the methods below implement readline.History.
func (h *History) Write(cell string) (int, error) {
	h.cells = append(h.cells, cell)
	file, err := os.OpenFile(h.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return len(h.cells), err
	}
	var entry bytes.Buffer
	if isTorn(file) {
		entry.WriteByte('\n')
	}
	encoder := json.NewEncoder(&entry)
	encoder.SetEscapeHTML(false)
	if err = encoder.Encode(cell); err == nil {
		_, err = entry.WriteTo(file)
	}
	return len(h.cells), errors.Join(err, file.Close())
}

// isTorn reports whether the file stops within a line, as a full disk or a crash
// may leave it at any time, since sessions share it.
func isTorn(file *os.File) bool {
	last := make([]byte, 1)
	if _, err := file.Seek(-1, io.SeekEnd); err != nil {
		return false // it is empty
	}
	_, err := file.Read(last)
	return err == nil && last[0] != '\n'
}

// GetLine returns a cell, counting from the oldest.
func (h *History) GetLine(i int) (string, error) {
	if i < 0 || i >= len(h.cells) {
		return "", fmt.Errorf("there is no entry %d in a history of %d", i, len(h.cells))
	}
	return h.cells[i], nil
}

// Len returns the number of cells.
func (h *History) Len() int { return len(h.cells) }

// Dump returns the cells.
func (h *History) Dump() any { return h.cells }
