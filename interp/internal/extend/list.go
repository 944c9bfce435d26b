package extend

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"github.com/structpred/structpred/interp/internal/bindings/bind"
)

// A listed package is a record of go list.
type listed struct {
	bind.Source
	Name                                        string
	CompiledGoFiles, IgnoredGoFiles, EmbedFiles []string
	Module                                      *listedModule
	Error                                       *struct{ Pos, Err string }
}

type listedModule struct {
	Path, Version, Dir, GoMod string
	Replace                   *struct{ Version string }
}

const listedFields = "ImportPath,Dir,GoFiles,ImportMap,Standard,Name,CompiledGoFiles,IgnoredGoFiles,EmbedFiles,Module,Error"

func (p *listed) isForeign() bool { return p.Module != nil && !isOurs(p.Module.Path) }

// isLocal reports whether the package is in a directory that the user can edit.
func (p *listed) isLocal() bool {
	return p.isForeign() && p.Module.Replace != nil && p.Module.Replace.Version == ""
}

// wantsCgo reports whether the package has a file that was left out for want of cgo.
func (p *listed) wantsCgo() bool {
	return p.isForeign() && slices.ContainsFunc(p.IgnoredGoFiles, func(name string) bool {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(p.Dir, name), nil, parser.ImportsOnly)
		for i := 0; err == nil && i < len(file.Imports); i++ {
			if file.Imports[i].Path.Value == `"C"` {
				return true
			}
		}
		return false
	})
}

// list returns the wanted packages, each after those that it imports.
//
// With -mod=mod the go command would download whatever module an import might be
// in. So it gets that freedom only once nothing but checksums is lacking.
func (j *job) list(ctx context.Context) ([]*listed, error) {
	packages, err := j.listWith(ctx, "-mod=readonly")
	if err != nil && strings.Contains(err.Error(), "updates to go.mod needed") || lacksOnlySums(packages) {
		if err := j.requireAll(ctx); err != nil {
			return nil, err
		}
		packages, err = j.listWith(ctx, "-mod=readonly")
	}
	if lacksOnlySums(packages) {
		packages, err = j.listWith(ctx, "-mod=mod")
		err = errors.Join(err, j.reread())
	}
	if err == nil && !j.cgo && j.settings.CGO == "1" && slices.ContainsFunc(packages, (*listed).wantsCgo) {
		j.cgo = true
		return j.list(ctx)
	}
	for _, p := range packages {
		if err == nil {
			err = j.objection(p)
		}
		// Once our main package imports it, its module must be named, and not only led to.
		if m := p.Module; m != nil && m.Version != "" && j.module.Require[m.Path] != m.Version {
			j.module.Require[m.Path], j.untidy = m.Version, true
		}
	}
	return packages, err
}

func (j *job) listWith(ctx context.Context, mode string) (packages []*listed, err error) {
	args := []string{"list", mode, "-e", "-deps", fmt.Sprint("-compiled=", j.cgo), "-json=" + listedFields}
	out, err := j.run(ctx, append(args, j.wish.Packages...)...)
	if err != nil && strings.Contains(err.Error(), "missing go.sum entry") { // of a go.mod
		err = fmt.Errorf("updates to go.mod needed: %w", err)
	}
	for records := json.NewDecoder(bytes.NewReader(out)); err == nil && records.More(); {
		p := new(listed)
		err = records.Decode(p)
		if packages = append(packages, p); j.cgo {
			p.GoFiles = slices.DeleteFunc(p.CompiledGoFiles, func(name string) bool {
				return filepath.Ext(name) != ".go" && filepath.Ext(name) != "" // those in the build cache have none
			})
		}
	}
	return packages, err
}

func lacksOnlySums(packages []*listed) bool {
	failed := slices.DeleteFunc(slices.Clone(packages), func(p *listed) bool { return p.Error == nil })
	return len(failed) > 0 && !slices.ContainsFunc(failed, func(p *listed) bool {
		return !strings.Contains(p.Error.Err, "missing go.sum entry")
	})
}

// requireAll has the go command settle the versions of a go.mod that was not
// tidy, and then requires every module that it leads to.
func (j *job) requireAll(ctx context.Context) error {
	out, err := j.run(ctx, "list", "-mod=mod", "-e", "-m", "-f", "{{if not .Main}}{{.Path}} {{.Version}}{{end}}", "all")
	if err != nil {
		return err
	}
	if err := j.reread(); err != nil {
		return err
	}
	j.untidy = true
	for line := range strings.Lines(string(out)) {
		if path, version, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			j.module.require(path, version)
		}
	}
	return j.writeModule()
}

// objection says why a package cannot be part of a worker, if it cannot.
func (j *job) objection(p *listed) error {
	wanted := slices.Contains(j.wish.Packages, p.ImportPath)
	switch {
	case p.Error != nil && (strings.Contains(p.Error.Err, "no required module") || strings.Contains(p.Error.Err, "cannot find module")):
		if wanted {
			return fmt.Errorf("the module %s has no package %s", cmp.Or(j.module.provider(p.ImportPath), bind.Module), p.ImportPath)
		}
		return errors.New(j.absolute(p.Error.Pos) + ": " + UnknownError(p.ImportPath).Error())
	case p.Error != nil:
		return errors.New(strings.TrimPrefix(j.absolute(p.Error.Pos)+": "+j.absolute(strings.TrimSpace(p.Error.Err)), ": "))
	case wanted && p.Name == "main":
		return fmt.Errorf("%s is a program, not an importable package", p.ImportPath)
	}
	return nil
}
