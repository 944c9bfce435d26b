package extend

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// inputs are the files of a build that can change: those that are not in the module cache.
type inputs struct {
	Dirs  []string // of packages, where any source file counts, be it new
	Files []string // go.mod, go.work and embedded files
}

var sourceExtensions = strings.Fields(".go .s .S .sx .c .h .cc .cpp .cxx .hh .hpp .hxx .m .f .F .for .f90 .swig .swigcxx .syso")

func (in inputs) files() []string {
	files := slices.Clone(in.Files)
	for _, dir := range in.Dirs {
		entries, _ := os.ReadDir(dir) // one that is gone has no files, which is a change
		for _, entry := range entries {
			name := entry.Name()
			if slices.Contains(sourceExtensions, filepath.Ext(name)) && !strings.HasSuffix(name, "_test.go") && !strings.ContainsAny(name[:1], "._") {
				files = append(files, filepath.Join(dir, name))
			}
		}
	}
	return files
}

// stamp changes when a file is written. It is cheap enough to take before every cell.
func (in inputs) stamp() string {
	var stamp strings.Builder
	for _, name := range in.files() {
		if info, err := os.Stat(name); err == nil {
			fmt.Fprintln(&stamp, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}

// content changes when what a file holds does.
func (in inputs) content() string {
	sum := sha256.New()
	for _, name := range in.files() {
		if file, err := os.Open(name); err == nil {
			size, _ := io.Copy(sum, file)
			fmt.Fprintln(sum, name, size, file.Close())
		}
	}
	return digest(sum.Sum(nil))
}

// A Worker is a built program.
type Worker struct {
	Program string
	Project []string // that of the wish, or none if it was not used

	inputs  inputs
	stamp   string
	settled Fetched // the requirements of a build whose go.mod the go command had to complete
}

// Edited reports whether a file of the user's that went into the worker has been
// written since it was built, or since [Worker.Acknowledge].
func (w *Worker) Edited() bool { return w.inputs.stamp() != w.stamp }

// Acknowledge returns a function after which only edits later than this call count.
func (w *Worker) Acknowledge() func() {
	stamp := w.inputs.stamp()
	return func() { w.stamp = stamp }
}
