package bind

import (
	"fmt"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/structpred/structpred/interp/internal/bindings/table"
)

// An api is what the type checker is told about one package: Go declarations
// without bodies. Private details are left out, so that it does not change with
// the operating system or a patch release.
type api struct {
	pkg     *types.Package
	decls   map[string]string // source, by name
	docs    map[string]string // by "Name" or "Type.Member"; "" is the package
	imports map[string]bool
	omitted []string
}

// declare writes the declarations of the packages that are bound whole, and of what they mention.
func (b *binder) declare() {
	b.apis, b.sealing = map[string]*api{}, map[string]bool{}
	for t := range b.reached.origins {
		if iface, ok := t.Type().Underlying().(*types.Interface); ok {
			for method := range iface.Methods() {
				b.sealing[method.Id()] = !method.Exported()
			}
		}
	}
	for _, path := range b.whole {
		a := b.apiOf(b.packages[path])
		a.docs[""] = b.overviews[a.pkg]
		for _, obj := range exported(a.pkg) {
			name, isType := obj.(*types.TypeName)
			if !isGeneric(obj) || b.isRestated(obj) || b.hasSource(obj) || isType && b.reached.origins[name] {
				b.object(obj)
			} else {
				a.omitted = append(a.omitted, obj.Name())
			}
		}
	}
}

func (b *binder) apiOf(pkg *types.Package) *api {
	if b.apis[pkg.Path()] == nil {
		b.apis[pkg.Path()] = &api{pkg: pkg, decls: map[string]string{}, docs: map[string]string{}, imports: map[string]bool{}}
	}
	return b.apis[pkg.Path()]
}

func (b *binder) object(obj types.Object) {
	if b.inBase(obj.Pkg().Path()) {
		return
	}
	a := b.apiOf(obj.Pkg())
	if _, done := a.decls[obj.Name()]; done {
		return
	}
	a.decls[obj.Name()] = ""
	b.document(a, obj.Name(), obj)
	var src string
	switch obj := obj.(type) {
	case *types.Const:
		src = b.constant(a, obj)
	case *types.Var:
		src = fmt.Sprintf("var %s %s", obj.Name(), b.spell(a, obj.Type()))
	case *types.Func:
		if b.hasSource(obj) {
			src = b.funcSource(a, obj)
		} else if src = "func " + obj.Name() + b.signature(a, obj.Type()); isGeneric(obj) {
			src += b.noBody()
		}
	case *types.TypeName:
		switch t := obj.Type().(type) {
		case *types.Alias:
			src = fmt.Sprintf("type %s%s = %s", obj.Name(), b.typeParams(a, t.TypeParams()), b.spell(a, t.Rhs()))
		case *types.Named:
			src = b.named(a, t)
		}
	}
	a.decls[obj.Name()] = src
}

// document records the doc comment of obj, unless it is of a package that users do not see.
func (b *binder) document(a *api, key string, obj types.Object) {
	path := a.pkg.Path()
	if doc := b.docs[obj.Pos()]; doc != "" && (b.isImportable(path) || strings.HasPrefix(path, Module) || b.sources[a.pkg].Generic) {
		a.docs[key] = doc
	}
}

// spell writes t as source of the package a, and declares the types that it mentions.
func (b *binder) spell(a *api, t types.Type) string {
	mentions(t, func(obj *types.TypeName) { b.object(obj) })
	return types.TypeString(t, func(pkg *types.Package) string { return b.qualifier(a, pkg) })
}

// qualifier returns what the declarations of a call pkg, which they then import.
func (b *binder) qualifier(a *api, pkg *types.Package) string {
	if pkg == a.pkg {
		return ""
	}
	a.imports[pkg.Path()] = true
	return b.alias(pkg.Path())
}

// noBody stands for the body of a generic function, on which go/types insists.
// Where bodies are checked, it must not pass for an empty one.
func (b *binder) noBody() string {
	if b.Base != nil {
		return " { _ = 0 / 0 }"
	}
	return " {}"
}

func (b *binder) signature(a *api, t types.Type) string {
	return strings.TrimPrefix(b.spell(a, t), "func")
}

func (b *binder) typeParams(a *api, list *types.TypeParamList) string {
	var params []string
	for param := range list.TypeParams() {
		params = append(params, param.Obj().Name()+" "+b.spell(a, param.Constraint()))
	}
	return bracket(params)
}

func bracket(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return "[" + strings.Join(list, ", ") + "]"
}

func (b *binder) constant(a *api, c *types.Const) string {
	typ, value := "", c.Val().ExactString()
	if basic, ok := c.Type().(*types.Basic); !ok || basic.Info()&types.IsUntyped == 0 {
		typ = " " + b.spell(a, c.Type())
	}
	switch {
	case slices.Contains(b.Platform, c.Pkg().Path()+"."+c.Name()):
		value = "platform"
	case c.Type() == types.Typ[types.UntypedRune]:
		value = `'\x00' + ` + value
	case c.Val().Kind() == constant.Complex:
		value = fmt.Sprintf("%s + (%s)*1i", exactFloat(constant.Real(c.Val())), exactFloat(constant.Imag(c.Val())))
	case c.Val().Kind() == constant.Float || c.Type() == types.Typ[types.UntypedFloat]:
		value = exactFloat(c.Val())
	}
	return fmt.Sprintf("const %s%s = %s", c.Name(), typ, value)
}

func exactFloat(x constant.Value) string {
	if constant.Num(x).Kind() == constant.Unknown { // too large or small for a fraction
		return x.ExactString()
	}
	return fmt.Sprintf("%s.0 / %s.0", constant.Num(x).ExactString(), constant.Denom(x).ExactString())
}

func (b *binder) named(a *api, t *types.Named) string {
	head := "type " + t.Obj().Name() + b.typeParams(a, t.TypeParams()) + " "
	if isConstraint(t) {
		return head + b.spell(a, t.Underlying())
	}
	if b.isRestated(t.Obj()) { // each is one pointer
		return head + "struct{ pointer *" + t.TypeParams().At(0).Obj().Name() + " }" + b.methods(a, t)
	}
	if !b.reached.origins[t.Obj()] || b.isOpaque(t) {
		return head + "struct{ " + b.placeholder(t) + " }"
	}
	switch u := t.Underlying().(type) {
	case *types.Interface:
		return head + b.interfaceType(a, t, u)
	case *types.Struct:
		return head + b.structType(a, t, u) + b.methods(a, t)
	}
	return head + b.spell(a, t.Underlying()) + b.methods(a, t)
}

// placeholder returns the field that stands for the unexported fields of t.
// Like them, it forbids unkeyed literals, conversions and perhaps comparison.
func (b *binder) placeholder(t *types.Named) string {
	if types.Comparable(t) && !b.isOpaque(t) {
		return table.Placeholder(t.Obj().Name()) + " int"
	}
	return table.Placeholder(t.Obj().Name()) + " []int"
}

func (b *binder) structType(a *api, t *types.Named, u *types.Struct) string {
	tags := map[*types.Var]string{}
	private := false
	for i := range u.NumFields() {
		tags[u.Field(i)] = u.Tag(i)
		private = private || !u.Field(i).Exported()
	}
	fields := visibleFields(u)
	if b.isOpen(t) {
		fields, private = slices.Collect(u.Fields()), false
	}
	var lines []string
	for _, field := range fields {
		b.document(a, t.Obj().Name()+"."+field.Name(), field)
		line := b.spell(a, field.Type())
		if !field.Embedded() {
			line = field.Name() + " " + line
		}
		if tags[field] != "" {
			line += fmt.Sprintf(" %q", tags[field])
		}
		lines = append(lines, line)
	}
	if private {
		lines = append(lines, b.placeholder(t))
	}
	return block("struct", lines)
}

func (b *binder) interfaceType(a *api, t *types.Named, u *types.Interface) string {
	var lines []string
	for embedded := range u.EmbeddedTypes() {
		if named, ok := types.Unalias(embedded).(*types.Named); ok && named.Obj().Pkg() != nil {
			b.reached.origins[named.Obj()] = true // its methods are needed even if no value has its type
		}
		lines = append(lines, b.spell(a, embedded))
	}
	for method := range u.ExplicitMethods() {
		lines = append(lines, b.method(a, t, method))
	}
	return block("interface", lines)
}

func block(keyword string, lines []string) string {
	if len(lines) == 0 {
		return keyword + "{}"
	}
	return keyword + " {\n\t" + strings.Join(lines, "\n\t") + "\n}"
}

// methods declares the methods of t, and as its own those promoted from unexported fields.
func (b *binder) methods(a *api, t *types.Named) string {
	for method := range t.Methods() {
		if method.Exported() && isGeneric(method) {
			a.omitted = append(a.omitted, t.Obj().Name()+"."+method.Name())
		}
	}
	var src strings.Builder
	byValue := types.NewMethodSet(t)
	for _, sel := range methodSet(t) {
		method := sel.Obj().(*types.Func)
		promoted := len(sel.Index()) > 1
		if promoted && (b.isOpen(t) || t.Underlying().(*types.Struct).Field(sel.Index()[0]).Exported()) {
			continue
		}
		if origin := method.Origin(); b.hasSource(t.Obj()) && b.hasSource(origin) {
			b.document(a, t.Obj().Name()+"."+method.Name(), method)
			src.WriteString("\n" + b.funcSource(a, origin))
			continue
		}
		if !method.Exported() && (!b.sealing[method.Id()] && !b.private[method] || method.Pkg() != a.pkg) {
			continue
		}
		params := method.Signature().RecvTypeParams()
		if promoted {
			params = t.TypeParams()
		}
		var names []string
		for param := range params.TypeParams() {
			names = append(names, param.Obj().Name())
		}
		receiver := t.Obj().Name() + bracket(names)
		if byValue.Lookup(method.Pkg(), method.Name()) == nil {
			receiver = "*" + receiver
		}
		fmt.Fprintf(&src, "\nfunc (%s) %s", receiver, b.method(a, t, method))
	}
	return src.String()
}

func (b *binder) method(a *api, t *types.Named, method *types.Func) string {
	if !method.Exported() && b.sources[a.pkg].Standard {
		return method.Name() + "()" // the true signature would drag in the runtime's internals
	}
	b.document(a, t.Obj().Name()+"."+method.Name(), method)
	return method.Name() + b.signature(a, method.Type())
}
