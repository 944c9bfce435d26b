package bind

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/structpred/structpred/interp/internal/bindings/table"
)

// An expression is Go source with the packages that it mentions.
type expression struct {
	text    string
	imports []string
}

// wrap substitutes e for the first verb of format.
func (e expression) wrap(format string, args ...any) expression {
	return expression{fmt.Sprintf(format, append([]any{e.text}, args...)...), e.imports}
}

// A reachedType is a named type that a cell can get hold of.
type reachedType struct {
	named *types.Named
	value expression // its entry in a table of types
	group string     // of the package whose API first led to it
}

// A closure is all that the exported API of some packages leads to.
type closure struct {
	types   []reachedType
	seen    map[string]bool                          // the types, by table.Key
	origins map[*types.TypeName]bool                 // the declarations of those types
	objects map[types.Object]bool                    // at package level
	symbols map[*types.Package]map[string]expression // functions, variables and unexported methods
	exposed map[*types.Package]map[string]bool       // see [binder.expose]
	lacking []string                                 // packages of which the base has too little
	group   string
}

func (b *binder) reach() {
	b.reached = &closure{
		seen: map[string]bool{}, origins: map[*types.TypeName]bool{}, objects: map[types.Object]bool{},
		symbols: map[*types.Package]map[string]expression{}, exposed: map[*types.Package]map[string]bool{},
	}
	for _, path := range b.whole {
		b.reached.group = b.Group(path)
		for _, obj := range exported(b.packages[path]) {
			b.reachObject(obj)
		}
	}
}

// isCovered reports whether obj is the base's business.
func (b *binder) isCovered(obj types.Object) bool {
	path := obj.Pkg().Path()
	if !b.inBase(path) {
		return false
	}
	if !b.Base.Declares(path, obj.Name()) && !isPrivate(path) && !slices.Contains(b.reached.lacking, path) {
		b.reached.lacking = append(b.reached.lacking, path)
	}
	return true
}

func (b *binder) reachObject(obj types.Object) {
	if b.reached.objects[obj] || b.isCovered(obj) {
		return
	}
	b.reached.objects[obj] = true
	if isGeneric(obj) {
		b.reachGeneric(obj)
		return
	}
	if !b.canName(obj) {
		return
	}
	value := func(format string) expression {
		if isPublic(obj) {
			return expression{b.alias(obj.Pkg().Path()) + "." + obj.Name(), []string{obj.Pkg().Path()}}.wrap(format)
		}
		return b.expose(obj.Pkg(), fmt.Sprintf(format, obj.Name()))
	}
	switch obj.(type) {
	case *types.TypeName:
		if !isConstraint(obj.Type()) {
			b.walk(obj.Type(), value("(*%s)(nil)").wrap("reflect.TypeOf(%s).Elem()"))
		} else {
			mentions(obj.Type().Underlying(), func(term *types.TypeName) { b.reachObject(term) })
		}
	case *types.Var:
		b.addSymbol(obj.Pkg(), obj.Name(), value("&%s"))
		b.walk(obj.Type(), value("&%s").wrap("reflect.TypeOf(%s).Elem()"))
	case *types.Func:
		b.addSymbol(obj.Pkg(), obj.Name(), value("%s"))
		b.walk(obj.Type(), value("%s").wrap("reflect.TypeOf(%s)"))
	default:
		if _, isBasic := obj.Type().(*types.Basic); !isBasic {
			b.walk(obj.Type(), value("%s").wrap("reflect.TypeOf(%s)"))
		}
	}
}

func (b *binder) addSymbol(pkg *types.Package, name string, value expression) {
	if b.reached.symbols[pkg] == nil {
		b.reached.symbols[pkg] = map[string]expression{}
	}
	b.reached.symbols[pkg][name] = value
}

// reachGeneric adds what the source of a generic function, type or method needs.
func (b *binder) reachGeneric(obj types.Object) {
	if !b.hasSource(obj) {
		return
	}
	for _, need := range b.needs(b.templates[obj]) {
		b.reachObject(need)
	}
	if t, ok := obj.Type().(*types.Named); ok {
		b.reached.origins[t.Obj()] = true
		for method := range t.Methods() {
			b.reachGeneric(method)
		}
	}
}

// walk adds the named types that t leads to. The expression route evaluates to
// the reflect.Type of t, and stands in for a name where a type has none in
// other packages.
func (b *binder) walk(t types.Type, route expression) {
	switch t := t.(type) {
	case *types.Alias:
		if isPackageLevel(t.Obj()) && b.Base != nil {
			b.reachObject(t.Obj())
		}
		b.walk(t.Rhs(), route)
	case *types.Named:
		b.walkNamed(t, route)
	case *types.Map:
		b.walk(t.Key(), route.wrap("%s.Key()"))
		b.walk(t.Elem(), route.wrap("%s.Elem()"))
	case interface{ Elem() types.Type }:
		b.walk(t.Elem(), route.wrap("%s.Elem()"))
	case *types.Signature:
		for i := range t.Params().Len() {
			b.walk(t.Params().At(i).Type(), route.wrap("%s.In(%d)", i))
		}
		for i := range t.Results().Len() {
			b.walk(t.Results().At(i).Type(), route.wrap("%s.Out(%d)", i))
		}
	case *types.Struct:
		b.walkFields(t, route)
	case *types.Interface:
		b.walkMethods(t, route)
	}
}

func (b *binder) walkFields(t *types.Struct, route expression) {
	for i := range t.NumFields() {
		b.walk(t.Field(i).Type(), route.wrap("%s.Field(%d).Type", i))
	}
}

func (b *binder) walkMethods(t types.Type, route expression) {
	for _, method := range methodSet(t) {
		if method.Obj().Exported() {
			b.walk(method.Type(), route.wrap("table.Method(%s, %q)", method.Obj().Name()))
		}
	}
}

func (b *binder) walkNamed(t *types.Named, route expression) {
	c, key, isInstance := b.reached, table.Key(t), t.TypeArgs().Len() > 0
	if t.Obj().Pkg() == nil || c.seen[key] || isConstraint(t) || b.isCovered(t.Obj()) && !isInstance {
		return
	}
	c.seen[key], c.origins[t.Obj()] = true, true
	value := route
	if name, ok := b.name(t); ok {
		value, route = name.wrap("(*%s)(nil)"), name.wrap("reflect.TypeFor[%s]()")
	}
	c.types = append(c.types, reachedType{t, value, c.group})
	if b.isOpaque(t) {
		return
	}
	switch u := t.Underlying().(type) {
	case *types.Interface:
	case *types.Struct:
		if b.isOpen(t) {
			b.walkFields(u, route)
			break
		}
		for _, field := range visibleFields(u) {
			b.walk(field.Type(), route.wrap("table.Field(%s, %q)", field.Name()))
		}
	default:
		b.walk(u, route)
	}
	b.walkMethods(t, route)
	if isInstance {
		b.reachObject(t.Obj())
	} else {
		b.walkPrivateMethods(t)
	}
}

// walkPrivateMethods adds the unexported methods of t that generic code calls.
// Naming one of an interface keeps the linker from dropping its implementations.
func (b *binder) walkPrivateMethods(t *types.Named) {
	for _, selection := range methodSet(t) {
		method := selection.Obj().(*types.Func)
		if !b.private[method] || len(selection.Index()) > 1 || method.Pkg() != t.Obj().Pkg() || !b.canName(method) {
			continue
		}
		receiver := t.Obj().Name()
		if _, byPointer := method.Signature().Recv().Type().(*types.Pointer); byPointer {
			receiver = "(*" + receiver + ")"
		}
		value := b.expose(method.Pkg(), receiver+"."+method.Name())
		b.addSymbol(method.Pkg(), t.Obj().Name()+"."+method.Name(), value)
		params := slices.Insert(slices.Collect(method.Signature().Params().Variables()), 0, method.Signature().Recv())
		b.walk(types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), method.Signature().Results(), false), value.wrap("reflect.TypeOf(%s)"))
	}
}

// name writes t as generated code would, if generated code can name it.
func (b *binder) name(t types.Type) (e expression, ok bool) {
	ok = true
	mentions(t, func(obj *types.TypeName) { ok = ok && isPublic(obj) })
	e.text = types.TypeString(t, func(pkg *types.Package) string {
		e.imports = append(e.imports, pkg.Path())
		return b.alias(pkg.Path())
	})
	return e, ok
}
