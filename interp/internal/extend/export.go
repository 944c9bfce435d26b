package extend

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/structpred/structpred/interp/internal/bindings/bind"
	"github.com/structpred/structpred/lib/atomicfile"
)

// ExportHeader starts the files that an export wrote, and may write again.
const ExportHeader = "// Exported from a structpred session.\n\n"

func isExported(name string) bool {
	text, _ := os.ReadFile(name)
	return bytes.HasPrefix(text, []byte(ExportHeader))
}

// Export writes the go.mod and go.sum of the program in a file, which imports the
// given packages. w is the worker of the wish, or nil.
// It returns the go.mod's name, and the flags that
// go run needs. It runs no go command, so it works without one.
//
// Where a go.mod would replace the user's own, or cut packages off from it, the
// two files are named after the program, and so are for -modfile.
func Export(source *Source, wish Wish, w *Worker, program string, imports []string) (name, flags string, err error) {
	m, err := exportedModule(source, wish, w, imports)
	if err != nil {
		return "", "", err
	}
	dir, path := filepath.Dir(program), "session"
	name = filepath.Join(dir, "go.mod")
	if theirs := enclosingGoMod(dir); theirs != "" && (theirs == name || hasOtherGoFiles(program)) {
		name = strings.TrimSuffix(program, ".go") + ".mod"
		flags = "-modfile=" + filepath.Base(name) + " "
		if file, _, err := readGoMod(theirs); err == nil && file.Module != nil {
			path = file.Module.Mod.Path
			delete(m.Require, path)
			delete(m.Replace, module.Version{Path: path})
		}
	}
	sumName := strings.TrimSuffix(name, ".mod") + ".sum"
	for _, existing := range []string{name, sumName} {
		if _, err := os.Lstat(existing); err == nil && !isExported(name) {
			return "", "", fmt.Errorf("%s exists, and is not from an earlier export", existing)
		}
	}
	files := m.files(path)
	write := func(name string, content []byte) error {
		return atomicfile.Write(name, func(w io.Writer) error {
			_, err := w.Write(content)
			return err
		})
	}
	return name, flags, errors.Join(write(name, append([]byte(ExportHeader), files["go.mod"]...)), write(sumName, files["go.sum"]))
}

func exportedModule(source *Source, wish Wish, w *Worker, imports []string) (*goMod, error) {
	p, err := readProject(wish.Project)
	if err != nil {
		return nil, err
	}
	m := newGoMod()
	m.Go = ownModule().Go
	usesUs := slices.ContainsFunc(imports, func(path string) bool { return isWithin(path, bind.Module) }) || p.Require[bind.Module] != "" || wish.Fetched.Require[bind.Module] != ""
	if usesUs || slices.ContainsFunc(imports, func(path string) bool { return ownModule().provider(path) != "" }) {
		m.merge(ownModule())
	}
	m.merge(p.goMod)
	m.merge(wish.Fetched.goMod())
	if w != nil {
		m.merge(w.settled.goMod())
	}
	for _, path := range imports {
		m.requireReplaced(path)
	}
	// The program gets the versions that the session had.
	versions := map[string]string{}
	for _, path := range wish.Fetched.Named {
		versions[path] = wish.Fetched.Require[path]
	}
	for _, path := range fixed {
		versions[path] = ownModule().Require[path]
	}
	for path, version := range versions {
		maps.DeleteFunc(m.Replace, func(old, _ module.Version) bool { return old.Path == path })
		if required := m.Require[path]; required != "" && required != version {
			m.replace(path, module.Version{Path: path, Version: version})
			m.addSums(ownGoSum)
		}
	}
	if !usesUs {
		return m, nil
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == bind.Module && info.Main.Sum != "" { // it came from a module proxy
		m.Require[bind.Module] = info.Main.Version
		m.Sum = append(m.Sum, fmt.Sprint(bind.Module, " ", info.Main.Version, " ", info.Main.Sum), ownGoModSum(info.Main.Version))
		return m, nil
	}
	cache, err := OpenCache()
	if err != nil {
		return nil, err
	}
	dir, err := cache.entry("source-"+source.digest(), source.writeTo)
	m.use(bind.Module, dir)
	return m, err
}

// ownGoModSum returns the line of a go.sum for our go.mod.
func ownGoModSum(version string) string {
	sum, _ := dirhash.Hash1([]string{"go.mod"}, func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(ownGoMod)), nil })
	return fmt.Sprint(bind.Module, " ", version, "/go.mod ", sum)
}

// enclosingGoMod returns the user's go.mod in dir or above it, or "".
func enclosingGoMod(dir string) string {
	name := filepath.Join(dir, "go.mod")
	switch _, err := os.Stat(name); {
	case err == nil && isExported(name), err != nil && filepath.Dir(dir) == dir:
		return ""
	case err == nil:
		return name
	}
	return enclosingGoMod(filepath.Dir(dir))
}

// hasOtherGoFiles reports whether there is any Go in the program's directory or below it, but exports.
func hasOtherGoFiles(program string) (found bool) {
	_ = filepath.WalkDir(filepath.Dir(program), func(name string, _ fs.DirEntry, _ error) error {
		if found = filepath.Ext(name) == ".go" && !isExported(name); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
