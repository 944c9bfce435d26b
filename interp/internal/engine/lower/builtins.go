package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"strings"

	"github.com/structpred/structpred/interp/internal/engine/support"
	"github.com/structpred/structpred/interp/internal/engine/typemap"
)

// yaegi lacks min, max and clear, and most of its other built-ins fail in
// reflect's words. It keeps len, cap, new and append; helpers do the rest.

func (s *scope) builtinName(e *ast.CallExpr) string {
	name, _ := ast.Unparen(e.Fun).(*ast.Ident)
	if builtin, ok := s.info.Uses[name].(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

func (f *function) builtin(name string, e *ast.CallExpr) []value {
	switch name {
	case "new":
		if f.info.Types[e.Args[0]].IsType() {
			return []value{f.untyped(*f.newBox(f.typeOf(e.Args[0]), f.temporary).pointer).as(f.typeOf(e))}
		}
		return []value{f.allocated(f.evaluate(e.Args[0])).as(f.typeOf(e))}
	case "make":
		return []value{f.make(f.typeOf(e), f.operands(e.Args[1:]...), e.Pos())}
	}
	args := f.operands(e.Args...)
	var result value
	switch name {
	case "len":
		result = f.length(args[0])
	case "cap":
		result = f.capacity(args[0])
	case "append":
		result = f.append(f.convert(args[0], f.typeOf(e)), args[1:], e.Ellipsis.IsValid())
	case "min", "max":
		result = f.extreme(name == "min", args)
	case "real", "imag":
		helper := map[string]any{"real": support.Real, "imag": support.Imag}[name]
		result = f.cast(f.compute(helper, reflect.TypeFor[float64](), f.cast(args[0], reflect.TypeFor[complex128]())), f.twin(f.typeOf(e)))
	case "complex":
		re, im := f.cast(args[0], reflect.TypeFor[float64]()), f.cast(args[1], reflect.TypeFor[float64]())
		result = f.cast(f.compute(support.Complex, reflect.TypeFor[complex128](), re, im), f.twin(f.typeOf(e)))
	default:
		helper, args, results := f.builtinHelper(name, args, f.addressOf)
		f.note(e.Pos())
		returned := f.help(helper, results, args...)
		if len(returned) == 0 {
			return nil
		}
		result = returned[0]
	}
	return []value{result.as(f.typeOf(e))}
}

// builtinHelper returns how to call a built-in that may stand as a statement, and
// so be deferred. address gives a pointer to a value that lasts until the call.
func (f *function) builtinHelper(name string, args []value, address func(value) value) (helper any, _ []value, results []reflect.Type) {
	switch name {
	case "panic":
		return support.Panic, []value{f.convert(args[0], anyType)}, nil
	case "recover":
		f.recovers = true
		return support.Recover, nil, []reflect.Type{f.twin(anyType)}
	case "print":
		return support.Print("", ""), []value{f.sliceOf(types.NewSlice(anyType), args)}, nil
	case "println":
		return support.Print(" ", "\n"), []value{f.sliceOf(types.NewSlice(anyType), args)}, nil
	case "close":
		return support.Close, args, nil
	case "delete":
		return support.Delete(f.types.MapView(args[0].typ)), []value{args[0], address(f.key(args[0], args[1]))}, nil
	case "copy":
		if has(args[1].typ, types.IsString) {
			return support.CopyString, args, []reflect.Type{intTwin}
		}
		return support.Copy(f.types.SliceView(args[0].typ)), args, []reflect.Type{intTwin}
	case "clear":
		if is[*types.Map](args[0].typ) {
			return support.ClearMap(f.types.MapView(args[0].typ)), args, nil
		}
		return support.ClearSlice(f.types.SliceView(args[0].typ)), args, nil
	}
	panic("unknown built-in " + name)
}

func (f *function) length(x value) value {
	switch t := pointee(x.typ).Underlying().(type) {
	case *types.Array:
		if x.pointer != nil {
			f.discard(*x.pointer)
		}
		return f.integer(int(t.Len()))
	case *types.Chan:
		return f.compute(support.ChanLen, intTwin, x).as(intType)
	case *types.Map:
		x = f.view(x, f.types.MapView(t))
	}
	if x.class == constant {
		return f.integer(x.known.Len())
	}
	return expression(operand, intTwin, "len(%s)", f.nested(x)).as(intType)
}

func (f *function) capacity(x value) value {
	switch x.typ.Underlying().(type) {
	case *types.Chan:
		return f.compute(support.ChanCap, intTwin, x)
	case *types.Slice:
		return expression(operand, intTwin, "cap(%s)", f.varying(x))
	}
	return f.length(x)
}

func (f *function) make(t types.Type, sizes []value, pos token.Pos) value {
	args := []value{f.integer(0)}
	for i, size := range sizes {
		args = append(args[:i], f.simple(f.asInt(size)))
	}
	f.note(pos)
	switch t.Underlying().(type) {
	case *types.Map:
		return f.compute(support.MakeMap(f.types.MapView(t)), typemap.Pointer, args[0]).as(t)
	case *types.Chan:
		return f.compute(support.MakeChan(f.types.ChanView(t)), typemap.Pointer, args[0]).as(t)
	}
	return f.compute(support.MakeSlice(f.types.SliceView(t)), f.twin(t), args[0], args[len(args)-1]).as(t)
}

func (f *function) append(s value, more []value, spread bool) value {
	if len(more) == 0 {
		return s
	}
	view, texts := f.types.SliceView(s.typ), make([]string, len(more))
	for i, v := range more {
		switch {
		case spread && has(v.typ, types.IsString):
			texts[i] = f.convert(v, types.NewSlice(types.Typ[types.Byte])).text + "..."
		case spread:
			texts[i] = f.view(f.varying(f.convert(v, s.typ)), view).text + "..."
		case len(more) > 1: // the first may overwrite what the second refers to
			texts[i] = f.pinned(f.convert(v, elemOf(s.typ))).text
		default:
			texts[i] = f.nested(f.convert(v, elemOf(s.typ))).text
		}
	}
	longer := expression(operation, view, "append(%s, %s)", f.view(f.varying(s), view), strings.Join(texts, ", "))
	return f.view(f.copied(longer), s.twin)
}

func elemOf(t types.Type) types.Type {
	return t.Underlying().(interface{ Elem() types.Type }).Elem()
}

// extreme is min or max.
func (f *function) extreme(least bool, args []value) value {
	beats, loses, helper := token.GTR, token.LSS, support.Max
	if least {
		beats, loses, helper = token.LSS, token.GTR, support.Min
	}
	best := f.copied(args[0])
	for _, v := range args[1:] {
		v = f.simple(v)
		better, worse, after := f.newLabel(), f.newLabel(), f.newLabel()
		f.branch(f.compare(v, beats, best), better, worse)
		f.place(better)
		f.store(best, v)
		f.jump(after)
		f.place(worse)
		if has(best.typ, types.IsFloat) { // a tie may be of zeros with two signs, or hide a NaN
			tie, wide := f.newLabel(), reflect.TypeFor[float64]()
			f.branch(f.compare(v, loses, best), after, tie)
			f.place(tie)
			f.store(best, f.cast(f.compute(helper, wide, f.cast(best, wide), f.cast(v, wide)), best.twin))
		}
		f.place(after)
	}
	return best
}
