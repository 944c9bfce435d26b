package bind

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Generic code has no compiled form before it is instantiated, so the evaluator
// specializes it from its source, which goes into the declarations. Whatever that
// source mentions must be bound too, be it private.

// generics is what is known of the generic code of the packages that want theirs.
type generics struct {
	info      *types.Info
	templates map[types.Object]ast.Node // the declaration of each generic function, type and method of one
	private   map[types.Object]bool     // the unexported fields and methods that they use
}

func newGenerics() generics {
	return generics{
		info: &types.Info{
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Types: map[ast.Expr]types.TypeAndValue{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
		},
		templates: map[types.Object]ast.Node{},
		private:   map[types.Object]bool{},
	}
}

// isGenericFunc reports whether fn is a generic function, or a method of a generic type.
func isGenericFunc(fn *ast.FuncDecl) bool {
	if fn.Recv == nil {
		return fn.Type.TypeParams != nil
	}
	for n := range ast.Preorder(fn.Recv) {
		switch n.(type) {
		case *ast.IndexExpr, *ast.IndexListExpr:
			return fn.Type.TypeParams == nil
		}
	}
	return false
}

func (g generics) collectGenerics(file *ast.File) {
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if isGenericFunc(decl) && decl.Body != nil {
				g.addTemplate(decl.Name, decl)
			}
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok && spec.TypeParams != nil {
					g.addTemplate(spec.Name, spec)
				}
			}
		}
	}
}

func (g generics) addTemplate(name *ast.Ident, decl ast.Node) {
	g.templates[g.info.Defs[name]] = decl
	use := func(member types.Object) { g.private[member] = !member.Exported() }
	fieldsOf := func(t types.Type) []*types.Var {
		if t == nil {
			return nil
		}
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		if fields, ok := t.Underlying().(*types.Struct); ok {
			return slices.Collect(fields.Fields())
		}
		return nil
	}
	for n := range ast.Preorder(decl) {
		switch n := n.(type) {
		case *ast.CompositeLit:
			for _, field := range fieldsOf(g.info.TypeOf(n)) {
				use(field)
			}
		case *ast.SelectorExpr:
			if selection := g.info.Selections[n]; selection != nil {
				use(selection.Obj())
				t, path := selection.Recv(), selection.Index()
				for _, i := range path[:len(path)-1] {
					embedded := fieldsOf(t)[i]
					use(embedded)
					t = embedded.Type()
				}
			}
		}
	}
}

// isOpen reports whether a struct is declared with its true fields, because generic code uses them.
func (b *binder) isOpen(t *types.Named) bool {
	fields, ok := t.Origin().Underlying().(*types.Struct)
	return ok && (b.hasSource(t.Obj()) || slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool { return b.private[f] }))
}

// needs returns the package-level objects that a declaration mentions.
func (g generics) needs(decl ast.Node) []types.Object {
	var objects []types.Object
	for n := range ast.Preorder(decl) {
		if id, ok := n.(*ast.Ident); ok && isPackageLevel(g.info.Uses[id]) {
			objects = append(objects, g.info.Uses[id])
		}
	}
	return objects
}

func isPackageLevel(obj types.Object) bool {
	return obj != nil && obj.Pkg() != nil && obj.Pkg() != types.Unsafe && obj.Parent() == obj.Pkg().Scope()
}

// hasSource reports whether obj is generic code that the evaluator can specialize from its own source.
func (b *binder) hasSource(obj types.Object) bool {
	decl := b.templates[obj]
	return decl != nil && !b.isRestated(obj) && !slices.ContainsFunc(b.needs(decl), func(need types.Object) bool {
		_, isConst := need.(*types.Const)
		return !isConst && !isGeneric(need) && !isConstraint(need.Type()) && !b.canName(need)
	})
}

// canName reports whether generated code can get hold of a package-level object, or of a method.
func (b *binder) canName(obj types.Object) bool {
	return isPublic(obj) || b.sources[obj.Pkg()].Exposable
}

func isPublic(obj types.Object) bool { return obj.Exported() && !isPrivate(obj.Pkg().Path()) }

// ExposedPackage is the path of the package through which others hand over their private names.
const ExposedPackage = Module + "/interp/extended/exposed"

// expose has pkg hand over the value of an expression, and returns what fetches it.
func (b *binder) expose(pkg *types.Package, value string) expression {
	if b.reached.exposed[pkg] == nil {
		b.reached.exposed[pkg] = map[string]bool{}
	}
	b.reached.exposed[pkg][value] = true
	return expression{fmt.Sprintf("%s.Values[%q]", b.alias(ExposedPackage), pkg.Path()+" "+value), []string{ExposedPackage}}
}

// funcSource returns the source of a generic function or method as it must be in the declarations of a.
func (b *binder) funcSource(a *api, fn *types.Func) string {
	decl := b.templates[fn].(*ast.FuncDecl)
	file := b.fset.File(decl.Pos())
	text, copied := b.sources[fn.Pkg()].texts[file], decl.Pos()
	var src strings.Builder
	fmt.Fprintf(&src, "//line %s/%s:%d\n", fn.Pkg().Path(), baseName(file.Name()), file.Line(copied))
	replace := func(from, to token.Pos, with string) {
		src.Write(text[file.Offset(copied):file.Offset(from)])
		src.WriteString(with)
		copied = to
	}
	ast.Inspect(decl, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			if id, ok := n.X.(*ast.Ident); ok {
				if name, ok := b.info.Uses[id].(*types.PkgName); ok {
					replace(id.Pos(), id.End(), b.qualifier(a, name.Imported()))
					return false
				}
			}
		case *ast.Ident:
			if obj := b.info.Uses[n]; isPackageLevel(obj) && obj.Pkg() != a.pkg { // imported with a dot
				replace(n.Pos(), n.Pos(), b.qualifier(a, obj.Pkg())+".")
			}
		}
		return true
	})
	replace(decl.End(), decl.End(), "")
	for _, need := range b.needs(decl) {
		b.object(need)
	}
	return src.String()
}

func baseName(file string) string { return file[strings.LastIndexAny(file, `/\`)+1:] }
