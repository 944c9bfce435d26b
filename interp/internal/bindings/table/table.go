// Package table holds what the generator of bindings, the code that it writes
// and the reader of that code must agree on.
package table

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"reflect"
	"strings"
)

// An Entry describes one compiled package. Nothing is built until Load is called.
type Entry struct {
	Path string
	// Importable is false for a package that is present only because the API
	// of an importable one mentions some of its types.
	Importable bool
	Load       func() Package

	// A package that is not compiled in states its name, and the stem of its files' names.
	Name, Stem string
}

// A Package holds the compiled side of a package's declarations.
type Package struct {
	// Symbols holds each function, a pointer to each variable, and as "Type.method"
	// each unexported method that generic code calls.
	Symbols map[string]any
	// Types holds a nil pointer to each type or, for a type that other
	// packages cannot name, its reflect.Type.
	Types map[string]any
	// Platform holds the constants whose values depend on the operating system or processor.
	Platform map[string]any
	// Omitted lists the generic functions, types and methods ("Type.Method") that cannot be bound.
	Omitted []string
}

// Slug turns an import path into the identifier that names its generated files.
func Slug(path string) string {
	if _, rest, ok := strings.Cut(path, "/structpred/"); ok {
		path = strings.TrimPrefix(rest, "lib/")
	}
	path = strings.TrimPrefix(path, "gonum.org/v1/")
	return strings.NewReplacer("/", "_", ".", "_", "-", "_", "~", "").Replace(path)
}

// UniqueSlug is [Slug] for any import path: it clashes with no other, and with no name in Go code.
func UniqueSlug(path string) string {
	return fmt.Sprintf("p%.6x", sha256.Sum256([]byte(path)))
}

// Placeholder names the field that stands for the unexported fields of a type.
func Placeholder(typeName string) string { return "private" + typeName }

// Restated returns the generic functions and types, as "slug.Name", that have source in
// generic/slug/source.go. The method M of a type T is there as the function T_M.
func Restated(files fs.FS) (map[string]bool, error) {
	names, err := fs.Glob(files, "generic/*/source.go")
	if err != nil {
		return nil, err
	}
	restated := map[string]bool{}
	for _, name := range names {
		src, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, src, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				owner, _, _ := strings.Cut(fn.Name.Name, "_")
				restated[strings.Split(name, "/")[1]+"."+owner] = true
			}
		}
	}
	return restated, nil
}

// Key spells t with full import paths and no aliases, so that identical
// instances of a generic type have the same key.
func Key(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].Name()
	case *types.Pointer:
		return "*" + Key(t.Elem())
	case *types.Slice:
		return "[]" + Key(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), Key(t.Elem()))
	case *types.Map:
		return fmt.Sprintf("map[%s]%s", Key(t.Key()), Key(t.Elem()))
	case *types.Interface:
		if t.Empty() {
			return "any"
		}
	case *types.Named:
		if t.TypeArgs().Len() > 0 {
			var args []string
			for arg := range t.TypeArgs().Types() {
				args = append(args, Key(arg))
			}
			return fmt.Sprintf("%s.%s[%s]", t.Obj().Pkg().Path(), t.Obj().Name(), strings.Join(args, ", "))
		}
	}
	return types.Unalias(t).String()
}

// Field returns the type of the named field of the struct type t.
func Field(t reflect.Type, name string) reflect.Type {
	field, _ := t.FieldByName(name)
	return field.Type
}

// Method returns the type, without a receiver, of the named method of t or *t.
func Method(t reflect.Type, name string) reflect.Type {
	if t.Kind() == reflect.Interface {
		method, _ := t.MethodByName(name)
		return method.Type
	}
	return reflect.New(t).MethodByName(name).Type()
}
