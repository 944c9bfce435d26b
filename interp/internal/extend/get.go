package extend

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/structpred/structpred/interp/internal/bindings/bind"
)

// Fetched is what a session's %get lines have asked for. The zero value is nothing.
type Fetched struct {
	Named   []string          // the modules that were asked for
	Require map[string]string // the versions of those, and of what they need
	Sum     []string
	Go      string
}

func (f Fetched) goMod() *goMod {
	m := newGoMod()
	m.merge(&goMod{Go: f.Go, Require: f.Require, Sum: f.Sum})
	return m
}

// A Got is the outcome of one %get.
type Got struct {
	Fetched         Fetched
	Module, Version string // the version is empty if the module needed no fetching
	Package         string // the one that the argument names, if there is one to import
	Note            string // why nothing was fetched
}

// Get adds a module, or the module of a package, given as PATH or PATH@VERSION.
func (b *Builder) Get(ctx context.Context, before Fetched, argument string) (Got, error) {
	path, query, hasVersion := strings.Cut(argument, "@")
	if err := module.CheckImportPath(path); err != nil || strings.Contains(path, "...") || hasVersion && (query == "" || query == "none") {
		return Got{}, fmt.Errorf("got %s, want a module's path and perhaps a version, such as github.com/google/uuid@v1.6.0", argument)
	}
	got := Got{Fetched: before, Module: path}
	if ours := ownModule().provider(path); slices.Contains(fixed, ours) || isWithin(path, bind.Module) {
		if version := ownModule().Require[ours]; hasVersion && query != version {
			return got, fmt.Errorf("%s is compiled in, and its version cannot change; import it as it is", strings.TrimSpace(path+" "+version))
		}
		got.Note = "it comes with this program"
		return got, nil
	}
	if b.isStandard(path) {
		got.Note = "it is part of the standard library"
		return got, nil
	}
	if p, err := readProject(b.Project()); err == nil && !hasVersion {
		if p.requireReplaced(path); p.provider(path) != "" {
			got.Note = p.files[0] + " provides it"
			return got, nil
		}
	}
	fill := func(dir string) error { return b.fetch(ctx, before, argument, dir) }
	var dir string
	var err error
	if module.CanonicalVersion(query) == query && hasVersion { // its meaning never changes
		dir, err = b.cache.entry("get-"+digest(before, argument, ownGoMod), fill)
	} else if dir, err = b.cache.scratch(); err == nil {
		defer os.RemoveAll(dir)
		err = fill(dir)
	}
	if err != nil {
		return got, err
	}
	return got, readJSON(filepath.Join(dir, "got.json"), &got)
}

// fetch runs go get in a module of its own in dir, and leaves a Got there.
func (b *Builder) fetch(ctx context.Context, before Fetched, argument, dir string) error {
	b.report("fetching "+argument, 0, 0)
	sourceDir, err := b.sourceDir()
	if err != nil {
		return err
	}
	m := before.goMod()
	m.merge(&goMod{Go: ownModule().Go, Sum: ownModule().Sum})
	m.pinOurs(sourceDir)
	maps.DeleteFunc(m.Require, func(path, _ string) bool { return isOurs(path) })
	if err := writeFiles(dir, m.files("session")); err != nil {
		return err
	}
	modFile := "-modfile=" + filepath.Join(dir, "go.mod")
	if _, err := b.output(ctx, dir, "get", modFile, argument); err != nil {
		return err
	}
	file, sum, err := readGoMod(filepath.Join(dir, "go.mod"))
	if err != nil {
		return err
	}
	m = goModOf(file, sum, dir)
	path, _, _ := strings.Cut(argument, "@")
	got := Got{Module: m.provider(path), Version: m.Require[m.provider(path)]}
	named := slices.DeleteFunc(slices.Clone(before.Named), func(name string) bool { return name == got.Module || m.Require[name] == "" })
	got.Fetched = Fetched{Named: append(named, got.Module), Require: m.Require, Sum: m.Sum, Go: m.Go}

	// A module's path need not be that of a package, nor a package be a library.
	name, err := b.output(ctx, dir, "list", modFile, "-mod=readonly", "-e", "-f", "{{.Name}}", path)
	if name := strings.TrimSpace(string(name)); err == nil && name != "" && name != "main" {
		got.Package = path
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return writeJSON(filepath.Join(dir, "got.json"), got)
}

// isStandard reports whether the standard library has a package.
func (b *Builder) isStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	if strings.Contains(first, ".") || first == "cmd" {
		return false
	}
	files, _ := filepath.Glob(filepath.Join(b.settings.GOROOT, "src", path, "*.go"))
	return len(files) > 0
}

func readJSON(name string, value any) error {
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}

func writeJSON(name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(name, text, 0o644)
}
