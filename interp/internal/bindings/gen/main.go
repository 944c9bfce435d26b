// Gen writes the bindings of the packages that are compiled in. It runs in the
// bindings directory.
//
// Of the standard library's bindings it writes those for the Go that runs it, so
// a change to their list takes one run under each supported Go.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/version"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/structpred/structpred/interp/internal/bindings/bind"
	"github.com/structpred/structpred/interp/internal/bindings/table"
)

func main() {
	log.SetFlags(0)
	files, err := generate(".", "linux", "amd64")
	if err == nil {
		err = write(".", files)
	}
	if err != nil {
		log.Fatalf("generating bindings: %v", err)
	}
}

// ownGroups returns the groups that this Go writes.
func ownGroups() []string {
	switch version.Lang(runtime.Version()) {
	case oldestGo:
		return []string{"gonum", "lib", "std"}
	case laterGo:
		return []string{"gonum", "lib", laterGroup}
	}
	return []string{"gonum", "lib"}
}

// generate returns the content of every file of [ownGroups], by its slash-separated
// path below dir. The result is meant to be the same for every goos and goarch.
func generate(dir, goos, goarch string) (map[string][]byte, error) {
	isLater := slices.Contains(ownGroups(), laterGroup)
	plan := bind.Plan{Importable: importable, Group: groupOf, Platform: platformConstants, Constraints: map[string]string{laterGroup: laterConstraint}}
	if isLater {
		plan.Importable = slices.Concat(importableLater, importable)
	}
	program, err := load(plan.Importable, goos, goarch)
	if err != nil {
		return nil, err
	}
	if plan.Restated, err = table.Restated(os.DirFS(dir)); err != nil {
		return nil, err
	}
	out, err := program.Bind(plan)
	if err == nil && isLater {
		plan.Group = regrouped(dir, out.Files)
		out, err = program.Bind(plan)
	}
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(out.Files, func(name string, _ []byte) bool {
		group, _, _ := strings.Cut(name, "/")
		return !slices.Contains(ownGroups(), group)
	})
	return out.Files, nil
}

// regrouped is groupOf, but for the standard packages whose files differ from those below dir.
func regrouped(dir string, files map[string][]byte) func(string) string {
	differs := func(name string) bool {
		old, _ := os.ReadFile(filepath.Join(dir, name)) // a new package has none
		return !bytes.Equal(old, files[name])
	}
	return func(path string) string {
		if slug := table.Slug(path); groupOf(path) == "std" && (differs("std/api/"+slug+".txt") || differs("std/"+slug+".gen.go")) {
			return laterGroup
		}
		return groupOf(path)
	}
}

func load(paths []string, goos, goarch string) (*bind.Program, error) {
	list := exec.Command("go", append([]string{"list", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap,Standard"}, paths...)...)
	list.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0")
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	var sources []*bind.Source
	for records := json.NewDecoder(bytes.NewReader(out)); records.More(); {
		sources = append(sources, new(bind.Source))
		if err := records.Decode(sources[len(sources)-1]); err != nil {
			return nil, err
		}
	}
	return bind.Load(sources, goarch)
}

// existing returns the files of [ownGroups] that are below dir now.
func existing(dir string) (map[string][]byte, error) {
	files := map[string][]byte{}
	root := os.DirFS(dir)
	for _, group := range ownGroups() {
		for _, pattern := range []string{group + "/*.go", group + "/*/*"} {
			names, err := fs.Glob(root, pattern)
			if err != nil {
				return nil, err
			}
			for _, name := range names {
				if files[name], err = fs.ReadFile(root, name); err != nil {
					return nil, err
				}
			}
		}
	}
	return files, nil
}

// write makes the generated files below dir equal to files.
func write(dir string, files map[string][]byte) error {
	old, err := existing(dir)
	if err != nil {
		return err
	}
	for name := range old {
		if files[name] == nil {
			if err := os.Remove(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	for name, content := range files {
		if bytes.Equal(old[name], content) {
			continue
		}
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
