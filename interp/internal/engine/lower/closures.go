package lower

import (
	"go/ast"
	"go/types"
	"reflect"

	"github.com/structpred/structpred/interp/internal/engine/support"
	"github.com/structpred/structpred/interp/internal/engine/typemap"
)

// yaegi's closures copy their whole frame and race with their own calls. So each
// func literal is lifted into a function of its own, which takes what it
// captures as parameters: the box of a variable that has one, and else its value.

func (f *function) funcLiteral(e *ast.FuncLit) value {
	lifted := f.newFunction("func literal")
	lifted.outer = f
	fn := lifted.lowerFunc(f.info.TypeOf(e).(*types.Signature), e.Body)
	for _, v := range lifted.captured {
		inside := lifted.variables[v]
		capture := support.Capture{Real: f.types.Type(inside.typ), Twin: inside.twin}
		if inside.pointer != nil {
			capture = support.Capture{Real: f.types.Type(types.NewPointer(inside.typ)), Twin: inside.pointer.twin}
		}
		fn.Captured = append(fn.Captured, capture)
	}
	var typeArguments []types.Type
	if f.substitution != nil {
		typeArguments = f.list
	}
	f.Lowered(fn, e.Pos(), typeArguments)
	return f.closure(fn, lifted.captured).as(f.typeOf(e))
}

// capture gives a lifted function a parameter for a variable of the function around it.
func (f *function) capture(v *types.Var) value {
	if f.outer == nil {
		refuse("the variable %s has no value yet", v.Name())
	}
	outside := f.outer.variable(v)
	if outside.pointer != nil {
		f.variables[v] = f.follow(f.parameter(&f.captures, outside.pointer.twin)).as(outside.typ)
	} else {
		f.variables[v] = f.parameter(&f.captures, outside.twin).as(outside.typ)
	}
	f.captured = append(f.captured, v)
	return f.variables[v]
}

func (f *function) closure(fn *support.Func, captured []*types.Var) value {
	if len(captured) == 0 {
		return f.symbol(reflect.ValueOf(fn.Closure(nil)))
	}
	args := make([]value, len(captured))
	for i, v := range captured {
		if args[i] = f.variable(v); args[i].pointer != nil {
			args[i] = *args[i].pointer
		}
	}
	return f.compute(func(captured []reflect.Value) []reflect.Value {
		return []reflect.Value{reflect.ValueOf(fn.Closure(captured))}
	}, typemap.Pointer, args...)
}
