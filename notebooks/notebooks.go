// Package notebooks holds the course, so that the commands can hand it out without
// a source tree.
package notebooks

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/structpred/structpred/lib/atomicfile"
)

//go:generate go run ./internal/generate

//go:embed *.ipynb
var course embed.FS

// Course returns the students' notebooks. Their names sort in the order of the course.
func Course() fs.FS { return course }

// earlier has a line for each lesson of each earlier release: its [digest] and its name.
//
//go:embed earlier.txt
var earlier string

// Write copies the course into dir, which it makes if need be. It replaces a lesson
// whose cells are still those of an earlier release. Any other file that is there
// may hold someone's work, and is kept. Write returns the paths of both kinds.
func Write(dir string) (written, kept []string, err error) {
	entries, err := course.ReadDir(".")
	if err != nil {
		return nil, nil, err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		lesson, err := course.ReadFile(entry.Name())
		if err != nil {
			return written, kept, err
		}
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !isOutdated(path, lesson) {
			kept = append(kept, path)
			continue
		}
		if err := atomicfile.Write(path, func(w io.Writer) error { _, err := w.Write(lesson); return err }); err != nil {
			return written, kept, err
		}
		written = append(written, path)
	}
	return written, kept, nil
}

func isOutdated(path string, lesson []byte) bool {
	text, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	found := digest(text)
	return found != digest(lesson) && slices.Contains(strings.Split(earlier, "\n"), found+" "+filepath.Base(path))
}

// digest stands for the kinds and texts of a notebook's cells. It leaves out what
// merely running them changes: outputs, and the empty cell that follows the last.
func digest(notebook []byte) string {
	var nb struct {
		Cells []struct {
			Type   string `json:"cell_type"`
			Source any    // a string, or a list of them
		}
	}
	if json.Unmarshal(notebook, &nb) != nil {
		return ""
	}
	sum := sha256.New()
	for _, cell := range nb.Cells {
		lines, isList := cell.Source.([]any)
		if !isList {
			lines = []any{cell.Source}
		}
		if source := fmt.Sprint(lines...); source != "" {
			fmt.Fprintf(sum, "%s %q\n", cell.Type, source)
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}
