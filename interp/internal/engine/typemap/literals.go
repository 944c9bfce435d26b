package typemap

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/structpred/structpred/interp/internal/bindings"
	"github.com/structpred/structpred/interp/internal/engine/abi"
)

// structure builds a type literal from its parts, without methods.
func (m *Map) structure(t types.Type) reflect.Type {
	switch t := t.(type) {
	case *types.Basic:
		return basics[t.Kind()]
	case *types.Pointer:
		return reflect.PointerTo(m.Real(t.Elem()))
	case *types.Slice:
		return reflect.SliceOf(m.Real(t.Elem()))
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), m.Real(t.Elem()))
	case *types.Map:
		return reflect.MapOf(m.Real(t.Key()), m.Real(t.Elem()))
	case *types.Chan:
		return reflect.ChanOf(directions[t.Dir()], m.Real(t.Elem()))
	case *types.Signature:
		return FuncOf(each(t.Params(), m.Real), each(t.Results(), m.Real), t.Variadic())
	case *types.Struct:
		return m.structOf(t)
	case *types.Interface:
		return m.interfaceOf(t)
	}
	panic(Refusal(fmt.Sprintf("the type %s has no values", t)))
}

func (m *Map) structOf(t *types.Struct) reflect.Type {
	if compiled, ok := compiledStruct(t); ok {
		return compiled
	}
	fields := make([]reflect.StructField, t.NumFields())
	texts := make([]string, len(fields))
	for i := range fields {
		f := t.Field(i)
		fields[i] = reflect.StructField{Name: f.Name(), Type: m.Real(f.Type()), Tag: reflect.StructTag(t.Tag(i)), Anonymous: f.Embedded()}
		if !f.Exported() {
			fields[i].PkgPath = f.Pkg().Path()
		}
		if texts[i] = fields[i].Type.String(); !f.Embedded() {
			texts[i] = f.Name() + " " + texts[i]
		}
		if t.Tag(i) != "" {
			texts[i] += fmt.Sprintf(" %q", t.Tag(i))
		}
	}
	return abi.StructOf("struct { "+strings.Join(texts, "; ")+" }", fields)
}

func (m *Map) interfaceOf(t *types.Interface) reflect.Type {
	if t.NumMethods() == 0 {
		return reflect.TypeFor[any]()
	}
	methods := m.signatures(slices.Collect(t.Methods()))
	abi.SortMethods(methods)
	texts := make([]string, len(methods))
	for i, method := range methods {
		texts[i] = method.Name + strings.TrimPrefix(method.Signature.String(), "func")
		if method.PkgPath != "" {
			texts[i] = method.PkgPath + "." + texts[i]
		}
	}
	return abi.InterfaceOf("interface { "+strings.Join(texts, "; ")+" }", methods)
}

// compiledStruct finds the compiled type whose hidden fields t has, as the
// underlying type of "type Day time.Time" does.
func compiledStruct(t *types.Struct) (reflect.Type, bool) {
	for field := range t.Fields() {
		if field.Exported() {
			continue
		}
		if !bindings.Owns(field.Pkg()) {
			continue
		}
		scope := field.Pkg().Scope()
		for _, name := range scope.Names() {
			if named, ok := scope.Lookup(name).Type().(*types.Named); ok && named.Underlying() == t {
				return bindings.Type(named)
			}
		}
		if bindings.Hides(t) {
			panic(Refusal(fmt.Sprintf("this generic type of package %s has hidden fields, and is compiled only for some type arguments", field.Pkg().Name())))
		}
	}
	return nil, false
}

// FuncOf is reflect.FuncOf, but refuses what is beyond its limit.
func FuncOf(params, results []reflect.Type, variadic bool) reflect.Type {
	const limit = 128
	if len(params)+len(results) > limit {
		panic(Refusal(fmt.Sprintf("this needs more than %d parameters, results, captured variables or select operands at once", limit)))
	}
	return reflect.FuncOf(params, results, variadic)
}

func each(vars *types.Tuple, form func(types.Type) reflect.Type) []reflect.Type {
	all := make([]reflect.Type, vars.Len())
	for i := range all {
		all[i] = form(vars.At(i).Type())
	}
	return all
}

var directions = [...]reflect.ChanDir{types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir}

var basics = [...]reflect.Type{
	types.Bool:          reflect.TypeFor[bool](),
	types.Int:           reflect.TypeFor[int](),
	types.Int8:          reflect.TypeFor[int8](),
	types.Int16:         reflect.TypeFor[int16](),
	types.Int32:         reflect.TypeFor[int32](),
	types.Int64:         reflect.TypeFor[int64](),
	types.Uint:          reflect.TypeFor[uint](),
	types.Uint8:         reflect.TypeFor[uint8](),
	types.Uint16:        reflect.TypeFor[uint16](),
	types.Uint32:        reflect.TypeFor[uint32](),
	types.Uint64:        reflect.TypeFor[uint64](),
	types.Uintptr:       reflect.TypeFor[uintptr](),
	types.Float32:       reflect.TypeFor[float32](),
	types.Float64:       reflect.TypeFor[float64](),
	types.Complex64:     reflect.TypeFor[complex64](),
	types.Complex128:    reflect.TypeFor[complex128](),
	types.String:        reflect.TypeFor[string](),
	types.UnsafePointer: Pointer,
	types.UntypedNil:    Pointer,
}
