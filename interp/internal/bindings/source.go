package bindings

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/types"
	"slices"
	"strings"
	"sync"

	"github.com/structpred/structpred/interp/internal/bindings/generic/unique"
	"github.com/structpred/structpred/interp/internal/bindings/table"
)

// A generic function has no compiled form until it is instantiated, so those
// of the standard library are written again, for the evaluator to specialize.
//
//go:embed generic/*/source.go
var genericFiles embed.FS

// Language is the version of the Go language that the evaluator knows.
const Language = "go1.26"

// genericPrefix starts the path under which such source is checked.
const genericPrefix = "generic/"

type genericSource struct {
	funcs map[string]*ast.FuncDecl
	info  *types.Info
}

var genericSources struct {
	sync.Mutex
	bySlug map[string]*genericSource
}

// compiledHelpers holds the functions of that source which are not interpreted.
var compiledHelpers = map[string]any{genericPrefix + "unique.Canonical": unique.Canonical}

// Source returns the declaration of a generic function, of a method of a generic
// type, or of a helper that such a declaration calls; otherwise nil. Its type
// parameters need not be those of fn, but correspond to them by position.
func Source(fn *types.Func) (*ast.FuncDecl, *types.Info) {
	if fn.Pkg() == nil {
		return nil, nil
	}
	name, isGeneric := fn.Name(), fn.Signature().TypeParams().Len() > 0
	if owner := receiverOf(fn); owner != nil {
		name, isGeneric = owner.Obj().Name()+"_"+name, owner.TypeParams().Len() > 0
	}
	path, isHelper := strings.CutPrefix(fn.Pkg().Path(), genericPrefix)
	if !isHelper {
		b := all()[path]
		if b == nil || !isGeneric {
			return nil, nil
		}
		if decl := b.generic.funcs[fn.FullName()]; decl != nil {
			return decl, b.generic.info
		}
		if owner, _, _ := strings.Cut(name, "_"); !Restated()[table.Slug(path)+"."+owner] {
			return nil, nil
		}
	}
	slug := table.Slug(path)

	genericSources.Lock()
	defer genericSources.Unlock()
	source := genericSources.bySlug[slug]
	if source == nil {
		var err error
		if source, err = checkGeneric(slug); err != nil {
			panic(fmt.Sprintf("bindings: embedded source of %s: %v", path, err))
		}
		if genericSources.bySlug == nil {
			genericSources.bySlug = map[string]*genericSource{}
		}
		genericSources.bySlug[slug] = source
	}
	return source.funcs[name], source.info
}

// Restated returns the generic functions and types that are written again, as [table.Restated] does.
var Restated = sync.OnceValue(func() map[string]bool {
	restated, _ := table.Restated(genericFiles) // the compiler has read the same files
	return restated
})

func receiverOf(fn *types.Func) *types.Named {
	if fn.Signature().Recv() == nil {
		return nil
	}
	t := fn.Signature().Recv().Type()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// CanInstantiate reports whether the evaluator can make any instance of a generic
// type: it knows the type's fields, and has the source of its methods.
func CanInstantiate(generic *types.Named) bool {
	if fields, ok := generic.Underlying().(*types.Struct); ok && Hides(fields) || generic.TypeParams().Len() == 0 {
		return false
	}
	for method := range generic.Methods() {
		if decl, _ := Source(method); decl == nil {
			return false
		}
	}
	b := all()[generic.Obj().Pkg().Path()]
	return generic.NumMethods() > 0 || b != nil && b.isExtension()
}

// Hides reports whether t has a placeholder in the place of unexported fields.
func Hides(t *types.Struct) bool {
	for field := range t.Fields() {
		owner, ok := strings.CutPrefix(field.Name(), table.Placeholder(""))
		if ok && Owns(field.Pkg()) && field.Pkg().Scope().Lookup(owner) != nil {
			return true
		}
	}
	return false
}

// checkWithBodies checks declarations among which generic code has its source.
// A body that uses what could not be bound is as good as none.
func (b *binding) checkWithBodies(file *ast.File) (*types.Package, error) {
	var failure error
	unusable := map[ast.Decl]bool{}
	config := types.Config{Importer: importer{}, GoVersion: Language, Error: func(err error) {
		reported, _ := errors.AsType[types.Error](err)
		i := slices.IndexFunc(file.Decls, func(decl ast.Decl) bool { return decl.Pos() <= reported.Pos && reported.Pos < decl.End() })
		if _, isFunc := file.Decls[max(i, 0)].(*ast.FuncDecl); isFunc {
			unusable[file.Decls[max(i, 0)]] = true
		} else if !reported.Soft {
			failure = cmp.Or(failure, err)
		}
	}}
	b.generic = genericSource{map[string]*ast.FuncDecl{}, NewInfo()}
	pkg, _ := config.Check(b.Path, Fset, []*ast.File{file}, b.generic.info)
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && !unusable[decl] && fn.Body != nil {
			b.generic.funcs[b.generic.info.Defs[fn.Name].(*types.Func).FullName()] = fn
		}
	}
	return pkg, failure
}

func checkGeneric(slug string) (*genericSource, error) {
	name := genericPrefix + slug + "/source.go"
	src, err := genericFiles.ReadFile(name)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(Fset, name, src, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	source := &genericSource{map[string]*ast.FuncDecl{}, NewInfo()}
	for _, decl := range file.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok {
			source.funcs[fn.Name.Name] = fn
		}
	}
	config := types.Config{Importer: importer{}}
	_, err = config.Check(genericPrefix+slug, Fset, []*ast.File{file}, source.info)
	return source, err
}

// NewInfo returns an Info that records all that the evaluator needs.
func NewInfo() *types.Info {
	return &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Instances:  map[*ast.Ident]types.Instance{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Implicits:  map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
		Scopes:     map[ast.Node]*types.Scope{},
	}
}
