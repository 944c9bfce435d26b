package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"

	"github.com/structpred/structpred/interp/internal/bindings"
	"github.com/structpred/structpred/interp/internal/engine/abi"
	"github.com/structpred/structpred/interp/internal/engine/support"
	"github.com/structpred/structpred/interp/internal/engine/typemap"
)

// values lowers a prepared expression, which may be a call with any number of results.
func (f *function) values(e ast.Expr) []value {
	e = ast.Unparen(e)
	if results, ok := f.hoisted[e]; ok {
		return results
	}
	if c := f.info.Types[e].Value; c != nil {
		return []value{f.constantOf(c, types.Default(f.typeOf(e)))}
	}
	if call, ok := e.(*ast.CallExpr); ok {
		return f.call(call)
	}
	return []value{f.single(e)}
}

// expr lowers a prepared expression that has one value.
func (f *function) expr(e ast.Expr) value { return f.values(e)[0] }

func (f *function) single(e ast.Expr) value {
	if name := f.qualified(e); name != nil {
		return f.object(name).as(f.typeOf(e))
	}
	switch e := e.(type) {
	case *ast.SelectorExpr:
		return f.selector(e)
	case *ast.IndexExpr:
		return f.index(e)
	case *ast.SliceExpr:
		return f.slice(e)
	case *ast.StarExpr:
		return f.indirect(f.expr(e.X), e.Pos())
	case *ast.TypeAssertExpr:
		f.prepare(e.X)
		v, _ := f.assert(f.expr(e.X), f.typeOf(e.Type), true, e.Lparen)
		return v
	case *ast.UnaryExpr:
		return f.unary(e)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return f.logical(e)
		}
		return f.binary(e.Op, f.nested(f.expr(e.X)), f.expr(e.Y), e.OpPos).as(types.Default(f.typeOf(e)))
	case *ast.CompositeLit:
		return f.literal(e)
	case *ast.FuncLit:
		return f.funcLiteral(e)
	}
	panic("unknown expression " + types.ExprString(e))
}

// qualified returns the name in x, pkg.x, x[T] or pkg.x[T], and nil for anything else.
func (f *function) qualified(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		if f.info.Selections[e] == nil {
			return e.Sel
		}
	case *ast.IndexExpr:
		if f.info.Types[e.Index].IsType() {
			return f.qualified(e.X)
		}
	case *ast.IndexListExpr:
		return f.qualified(e.X)
	}
	return nil
}

func (f *function) object(name *ast.Ident) value {
	switch obj := f.info.Uses[name].(type) {
	case *types.Nil:
		return f.zero(types.Typ[types.UntypedNil])
	case *types.Func:
		return f.funcValue(f.namedFunc(name, obj))
	case *types.Var:
		compiled, ok := bindings.Symbol(obj.Pkg().Path(), obj.Name())
		ok = ok && obj.Parent() == obj.Pkg().Scope() // a local of generic code may have the same name
		if obj.Name() == "ctx" && obj.Pos() == token.NoPos {
			compiled, ok = reflect.ValueOf(&f.Context).Elem(), true
		}
		if ok {
			return f.external(reflect.NewAt(f.twin(obj.Type()), compiled.Addr().UnsafePointer()))
		}
		return f.variable(obj)
	}
	panic("unknown name " + name.Name)
}

// namedFunc finds the code of a package-level function.
func (f *function) namedFunc(name *ast.Ident, fn *types.Func) callee {
	if reason := support.Unavailable(fn.FullName()); reason != "" {
		f.pos = name.Pos()
		refuse("%s is not available: %s", fn.FullName(), reason)
	}
	if compiled, ok := typemap.Compiled(fn, nil); ok {
		return callee{signature: fn.Signature(), compiled: abi.FuncPointer(compiled)}
	}
	signature, generic := fn.Signature(), f.info.Instances[name]
	if generic.Type != nil {
		signature = f.concrete(generic.Type).(*types.Signature)
	}
	def := f.funcs[fn]
	if def == nil {
		def = f.definition(fn)
	}
	return callee{signature: signature, declared: &f.instance(def, f.concreteList(generic.TypeArgs)).code}
}

func (f *function) unary(e *ast.UnaryExpr) value {
	t := types.Default(f.typeOf(e))
	switch e.Op {
	case token.ARROW:
		f.prepare(e.X)
		v, _ := f.receive(f.expr(e.X))
		return v
	case token.AND:
		x := f.expr(e.X)
		if _, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok {
			return f.allocated(x).as(t)
		}
		return f.untyped(f.addressOf(x)).as(t)
	case token.ADD:
		return f.expr(e.X)
	}
	x := f.varying(f.expr(e.X))
	return expression(operation, x.twin, "%s %s", e.Op, x).as(t)
}

// allocated returns a pointer to a new copy of v.
func (f *function) allocated(v value) value {
	box := f.newBox(v.typ, f.temporary)
	f.store(box, v)
	return f.cast(*box.pointer, typemap.Pointer)
}
