package check

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/structpred/structpred/interp/internal/bindings"
)

const module = "github.com/structpred/structpred"

// IsLibrary reports whether pkg is sp or display.
func IsLibrary(pkg *types.Package) bool {
	return pkg != nil && (pkg.Path() == module+"/lib/sp" || pkg.Path() == module+"/display")
}

// preloaded maps each name that needs no import to its package: the standard
// library, and these.
var preloaded = sync.OnceValue(func() map[string]string {
	paths := map[string]string{}
	for _, p := range bindings.Standard() {
		paths[packageName(p)] = p
	}
	for _, p := range []string{
		"encoding/json", "math/rand/v2", "text/template", // of several with one name
		module + "/lib/sp", module + "/display",
		"gonum.org/v1/gonum/mat", "gonum.org/v1/gonum/floats", "gonum.org/v1/gonum/stat", "gonum.org/v1/gonum/optimize",
		"gonum.org/v1/plot", "gonum.org/v1/plot/plotter", "gonum.org/v1/plot/vg",
	} {
		paths[packageName(p)] = p
	}
	return paths
})

func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

func packageName(importPath string) string { return bindings.Name(importPath) }

// mustImport imports a package that is known to be bound.
func mustImport(importPath string) *types.Package {
	pkg, err := bindings.Import(importPath)
	if err != nil {
		panic(fmt.Sprintf("check: embedded declarations of %s: %v", importPath, err))
	}
	return pkg
}

// predeclared returns what name means when no cell defines it, or nil.
// Only a name before a dot means a package, so "undefined: path" stays just that.
func (e environment) predeclared(name string, use mention) types.Object {
	if name == "ctx" {
		return e.ctx()
	}
	if importPath, ok := preloaded()[name]; ok && use.selected != "" {
		return types.NewPkgName(token.NoPos, e.pkg, name, mustImport(importPath))
	}
	return types.Universe.Lookup(name)
}

func importSpecs(items []ast.Node) iter.Seq[*ast.ImportSpec] {
	return func(yield func(*ast.ImportSpec) bool) {
		for _, item := range items {
			if decl, ok := item.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
				for _, spec := range decl.Specs {
					if !yield(spec.(*ast.ImportSpec)) {
						return
					}
				}
			}
		}
	}
}

func importPath(spec *ast.ImportSpec) string {
	unquoted, _ := strconv.Unquote(spec.Path.Value) // the parser has reported a bad one
	return unquoted
}

func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return packageName(importPath(spec))
}

// resolveImports returns the definitions that the imports among items make.
func (e environment) resolveImports(items []ast.Node) (map[key]*definition, []problem) {
	defs := map[key]*definition{}
	var problems []problem
	for spec := range importSpecs(items) {
		pkg, err := bindings.Import(importPath(spec))
		if err != nil {
			problems = append(problems, problem{spec.Path.Pos(), err.Error(), importHint(importPath(spec))})
			continue
		}
		var objects []types.Object
		switch name := importName(spec); name {
		case "_":
		case ".":
			objects = exportedMembers(pkg)
		default:
			if old, ok := e.object(name).(*types.PkgName); !ok || old.Imported() != pkg {
				objects = append(objects, types.NewPkgName(spec.Pos(), e.pkg, name, pkg))
			}
		}
		for _, obj := range objects {
			defs[key{name: obj.Name()}] = &definition{obj: obj, latest: obj}
		}
	}
	return defs, problems
}

func exportedMembers(pkg *types.Package) []types.Object {
	var members []types.Object
	for _, name := range pkg.Scope().Names() {
		if token.IsExported(name) {
			members = append(members, pkg.Scope().Lookup(name))
		}
	}
	return members
}

// importHint says what can be imported in the place of a path that cannot.
func importHint(wanted string) string {
	first, _, _ := strings.Cut(wanted, "/")
	if wanted == "unsafe" || wanted == "C" {
		return "cells cannot use it, but a package of yours that they import can"
	}
	if strings.Contains(first, ".") {
		return "fetch its module with %get " + wanted
	}
	if near := packagesNamed(packageName(wanted)); len(near) > 0 && first == wanted {
		return "did you mean " + strings.Join(near, " or ") + "?"
	}
	var names []string
	for _, p := range bindings.Paths() {
		names = append(names, packageName(p))
	}
	if near := nearest(packageName(wanted), slices.Values(names)); near != "" && slices.ContainsFunc(packagesNamed(near), func(quoted string) bool {
		return first == wanted || strings.HasPrefix(quoted, `"`+first+"/")
	}) {
		return "did you mean " + strings.Join(packagesNamed(near), " or ") + "?"
	}
	return "a package of your own needs a go.mod in the working directory, or above it, that names its module"
}

// packagesNamed returns the quoted paths of the available packages with the given name.
func packagesNamed(name string) []string {
	var quoted []string
	for _, p := range bindings.Paths() {
		if packageName(p) == name {
			quoted = append(quoted, strconv.Quote(p))
		}
	}
	return quoted
}
