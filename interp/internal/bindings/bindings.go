// Package bindings describes the compiled packages that cells may import: to
// the type checker as go/types packages, and to the evaluator as reflect values.
//
// Both views are generated together, so the checker accepts exactly what is
// bound. The export data is Go source without bodies (the api directories).
// There a struct's unexported fields are collapsed into one placeholder, and
// what they promote is declared on the struct itself, so compiled fields and
// methods must be selected by name and not by index.
//
// Generic code of a package that is not compiled in has its body there, and a
// struct that such code looks into has its true fields.
//
// Nothing is read or built until it is asked for.
package bindings

import (
	"cmp"
	"embed"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/structpred/structpred/interp/internal/bindings/gonum"
	"github.com/structpred/structpred/interp/internal/bindings/lib"
	"github.com/structpred/structpred/interp/internal/bindings/std"
	"github.com/structpred/structpred/interp/internal/bindings/table"
)

//go:generate go run ./gen

// Fset holds the positions of imported packages. Code that is checked against
// them must use it too.
var Fset = token.NewFileSet()

// A binding is one package, with its two views.
type binding struct {
	table.Entry
	files    embed.FS
	compiled func() table.Package

	once    sync.Once
	pkg     *types.Package
	generic genericSource // of a package that is not compiled in
	err     error
}

// A Group is a generated package of bindings.
type Group struct {
	Packages  []table.Entry
	Files     embed.FS
	Instances func() map[string]any
}

// Where two groups bind one package, the later has the say.
var groups = slices.Concat([]Group{
	{std.Packages, std.Files, std.Instances},
	{gonum.Packages, gonum.Files, gonum.Instances},
	{lib.Packages, lib.Files, lib.Instances},
}, laterGo)

// Extend adds the packages that a worker was built for. It comes before every other call.
func Extend(g Group) { groups = append(groups, g) }

var all = sync.OnceValue(func() map[string]*binding {
	byPath := map[string]*binding{}
	for _, g := range groups {
		for _, entry := range g.Packages {
			byPath[entry.Path] = &binding{Entry: entry, files: g.Files, compiled: sync.OnceValue(entry.Load)}
		}
	}
	return byPath
})

var instances = sync.OnceValue(func() map[string]any {
	byKey := map[string]any{}
	for _, g := range groups {
		maps.Copy(byKey, g.Instances())
	}
	return byKey
})

func (b *binding) isExtension() bool { return b.Stem != "" }

func (b *binding) read(folder, extension string) ([]byte, error) {
	return b.files.ReadFile(folder + "/" + cmp.Or(b.Stem, table.Slug(b.Path)) + extension)
}

// Base tells the generator of an extension what this program has.
type Base struct{}

// Binds reports whether a package has bindings, and whether cells may import it.
func (Base) Binds(path string) (bound, importable bool) {
	b := all()[path]
	return b != nil, b != nil && b.Importable
}

// Declares reports whether a bound package has the whole of one declaration.
func (Base) Declares(path, name string) bool {
	b := all()[path]
	return b.Importable && !Omitted(path, name) || b.compiled().Types[name] != nil
}

// Standard returns the packages of the standard library that every worker has, sorted.
func Standard() []string {
	var paths []string
	for _, g := range groups {
		for _, entry := range g.Packages {
			if first, _, _ := strings.Cut(entry.Path, "/"); entry.Importable && entry.Stem == "" && !strings.Contains(first, ".") {
				paths = append(paths, entry.Path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Name returns the name of the package with the given path, or the usual one if it is not bound.
func Name(importPath string) string {
	if b := all()[importPath]; b != nil && b.isExtension() {
		return b.Name
	}
	return path.Base(strings.TrimSuffix(importPath, "/v2"))
}

// Paths returns the import paths that cells may use, sorted.
func Paths() []string {
	var paths []string
	for path, b := range all() {
		if b.Importable {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Import returns the package with the given path, the same one every time.
func Import(path string) (*types.Package, error) {
	if b := all()[path]; b != nil && b.Importable {
		return importer{}.Import(path)
	}
	return nil, fmt.Errorf("package %q is not available", path)
}

// Owns reports whether pkg is a bound package, and not that of the cells.
func Owns(pkg *types.Package) bool { return all()[pkg.Path()] != nil }

// importer also loads the packages that cells may not import.
type importer struct{}

func (importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	b := all()[path]
	if b == nil {
		return nil, fmt.Errorf("package %q is not bound", path)
	}
	b.once.Do(func() { b.pkg, b.err = b.check() })
	return b.pkg, b.err
}

func (b *binding) check() (*types.Package, error) {
	src, err := b.read("api", ".txt")
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(Fset, b.Path, src, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	if b.isExtension() {
		return b.checkWithBodies(file)
	}
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.CONST {
			b.fillPlatformValue(decl.Specs[0].(*ast.ValueSpec))
		}
	}
	config := types.Config{Importer: importer{}, IgnoreFuncBodies: true}
	return config.Check(b.Path, Fset, []*ast.File{file}, nil)
}

// fillPlatformValue completes a declaration "const Name = platform".
func (b *binding) fillPlatformValue(spec *ast.ValueSpec) {
	if id, ok := spec.Values[0].(*ast.Ident); !ok || id.Name != "platform" {
		return
	}
	switch value := b.compiled().Platform[spec.Names[0].Name].(type) {
	case string:
		spec.Values[0] = &ast.BasicLit{Kind: token.STRING, Value: fmt.Sprintf("%q", value)}
	case rune:
		spec.Values[0] = &ast.BasicLit{Kind: token.CHAR, Value: fmt.Sprintf("%q", value)}
	case int:
		spec.Values[0] = &ast.BasicLit{Kind: token.INT, Value: fmt.Sprint(value)}
	}
}

// Symbol returns a function, or an addressable variable, of a package. The name
// "Type.method" finds an unexported method that generic code calls.
// Generic functions have no symbol: see [Source].
func Symbol(path, name string) (reflect.Value, bool) {
	b := all()[path]
	if b == nil {
		value := reflect.ValueOf(compiledHelpers[path+"."+name])
		return value, value.IsValid()
	}
	value := reflect.Indirect(reflect.ValueOf(b.compiled().Symbols[name]))
	return value, value.IsValid()
}

// Symbols yields every [Symbol], by "path.Name".
func Symbols(yield func(string, reflect.Value) bool) {
	for _, path := range slices.Sorted(maps.Keys(all())) {
		for name, symbol := range all()[path].compiled().Symbols {
			if !strings.Contains(name, ".") && !yield(path+"."+name, reflect.Indirect(reflect.ValueOf(symbol))) {
				return
			}
		}
	}
}

// IsExtension reports whether a package is one that this worker was built for, or that such a one leads to.
func IsExtension(path string) bool { return all()[path] != nil && all()[path].isExtension() }

// Type returns the compiled type that t describes. Every type that the API of
// an importable package leads to has one, be it unexported or an instance.
func Type(t *types.Named) (reflect.Type, bool) {
	var entry any
	switch pkg := t.Obj().Pkg(); {
	case t.Obj() == types.Universe.Lookup("error"):
		entry = (*error)(nil)
	case pkg == nil || all()[pkg.Path()] == nil:
	case t.TypeArgs().Len() > 0:
		entry = instances()[table.Key(t)]
	default:
		entry = all()[pkg.Path()].compiled().Types[t.Obj().Name()]
	}
	switch entry := entry.(type) {
	case nil:
		return nil, false
	case reflect.Type:
		return entry, true
	}
	return reflect.TypeOf(entry).Elem(), true
}

// Instances spells the compiled instances of a generic type, with full import paths, sorted.
func Instances(generic *types.TypeName) []string {
	var keys []string
	for key := range instances() {
		if strings.HasPrefix(key, generic.Pkg().Path()+"."+generic.Name()+"[") {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// Omitted reports whether name is a generic function, type or "Type.Method" of the real
// package that cells cannot use.
func Omitted(path, name string) bool {
	b := all()[path]
	return b != nil && slices.Contains(b.compiled().Omitted, name)
}
