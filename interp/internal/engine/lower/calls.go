package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/engine/support"
	"github.com/structpred/structpred/interp/internal/engine/typemap"
)

// In lowered code every call is of a func value with a fixed list of parameters. A
// method is a func that takes its receiver first, variadic arguments are put in
// their slice here, and a cell's function is read from a variable at each call,
// so that earlier code sees it when it is declared again.

// A callee is what a call calls. Its code is in one of three places.
type callee struct {
	compiled unsafe.Pointer
	declared *unsafe.Pointer
	dynamic  value

	signature *types.Signature
	receiver  []value // none or one
}

// calledAs returns the func type through which c is called.
func (f *function) calledAs(c callee) reflect.Type {
	if len(c.receiver) > 0 {
		return f.types.FuncView(c.signature, c.receiver[0].twin)
	}
	return f.types.FuncView(c.signature)
}

// codeOf returns c as a func value that takes the receiver, if any, first.
func (f *function) codeOf(c callee) value {
	switch {
	case c.compiled != nil:
		return f.symbol(reflect.ValueOf(c.compiled))
	case c.declared != nil:
		return f.follow(f.symbol(reflect.ValueOf(c.declared)))
	}
	return c.dynamic
}

// funcValue returns c as a func value, with its receiver bound.
func (f *function) funcValue(c callee) value {
	if len(c.receiver) == 0 {
		return f.codeOf(c)
	}
	return f.compute(support.Bind(f.calledAs(c), f.types.FuncView(c.signature)), typemap.Pointer, f.codeOf(c), c.receiver[0])
}

func (f *function) callee(e ast.Expr) callee {
	if name := f.qualified(e); name != nil {
		if fn, ok := f.info.Uses[name].(*types.Func); ok {
			return f.namedFunc(name, fn)
		}
	}
	if s, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && f.info.Selections[s] != nil && f.info.Selections[s].Kind() == types.MethodVal {
		return f.method(s)
	}
	v := f.expr(e)
	return callee{dynamic: v, signature: v.typ.Underlying().(*types.Signature)}
}

func (f *function) method(e *ast.SelectorExpr) callee {
	x := f.expr(e.X)
	member := f.types.Member(x.typ, f.info.Selections[e].Obj())
	f.methods = append(f.methods, methodUse{x.typ, member.Method})
	receiver := f.walk(x, member.Path, e.Sel.Pos()).as(member.Type)
	c := callee{compiled: member.Compiled, declared: member.Declared, signature: member.Method.Signature()}
	switch held := is[*types.Pointer](member.Type); {
	case member.InInterface():
		f.note(e.Sel.Pos())
		found := f.help(support.Method(member.InterfaceIndex), []reflect.Type{typemap.Pointer, typemap.Pointer}, receiver)
		c.dynamic, receiver = found[0], found[1]
	case member.WantsPointer && !held:
		receiver = f.untyped(f.addressOf(receiver))
	case !member.WantsPointer && held:
		receiver = f.indirect(receiver, e.Sel.Pos())
	}
	c.receiver = []value{f.nested(receiver)}
	return c
}

// callOperands lowers everything about a call but the call itself.
func (f *function) callOperands(e *ast.CallExpr) (callee, []value) {
	f.prepare(append([]ast.Expr{e.Fun}, e.Args...)...)
	c := f.callee(e.Fun)
	args, params := f.prepared(e.Args), c.signature.Params()
	if last := params.Len() - 1; c.signature.Variadic() && !e.Ellipsis.IsValid() {
		rest := f.zero(params.At(last).Type())
		if len(args) > last {
			rest = f.sliceOf(rest.typ, args[last:])
		}
		args = append(args[:last:last], rest)
	}
	all := c.receiver
	for i, arg := range args {
		v := f.nested(f.convert(arg, params.At(i).Type()))
		if c.compiled != nil {
			v = f.callback(v)
		}
		all = append(all, v)
	}
	return c, all
}

func (f *function) call(e *ast.CallExpr) []value {
	if f.info.Types[e.Fun].IsType() {
		to := f.typeOf(e.Fun)
		if c := f.info.Types[e.Args[0]].Value; c != nil && has(to, types.IsNumeric) {
			return []value{f.constantOf(c, to)} // to was a type parameter, or e would be constant
		}
		return []value{f.convert(f.expr(e.Args[0]), to)}
	}
	if name := f.builtinName(e); name != "" {
		return f.builtin(name, e)
	}
	c, args := f.callOperands(e)
	fn := f.codeOf(c)
	if c.declared != nil { // a call reads even a symbol afresh
		fn = f.symbol(reflect.ValueOf(c.declared).Elem())
	}
	f.note(e.Lparen)
	results := f.invoke(f.calledAs(c), fn, args...)
	for i := range results {
		results[i].typ = c.signature.Results().At(i).Type()
	}
	if f.dropped[e] {
		err := results[len(results)-1]
		f.fault(e.Lparen, func() { f.help(support.FailWith, nil, err) }, f.compare(err, token.NEQ, f.zero(err.typ)))
		results = results[:len(results)-1]
	}
	return results
}
