package lower

import (
	"fmt"
	"go/types"
	"reflect"
	"strings"

	"github.com/structpred/structpred/interp/internal/engine/abi"
	"github.com/structpred/structpred/interp/internal/engine/fast"
	"github.com/structpred/structpred/interp/internal/engine/support"
	"github.com/structpred/structpred/interp/internal/engine/typemap"
)

// A value is an expression of the lowered code. It has no effects, and is
// evaluated where its text is used.
type value struct {
	text  string
	class class
	twin  reflect.Type
	typ   types.Type // nil for a value that the source has no name for

	known   reflect.Value // of a constant
	pointer *value        // for a place *p, p
	locate  func() value  // the address of a place, if "&" will not give it
}

// A class says where a value's text may stand.
type class int

const (
	constant  class = iota // a symbol
	temporary              // a register that nothing else changes
	local                  // a register that is a variable of the source
	place                  // addressable memory
	operand                // anything else that may be nested
	operation              // only a whole right-hand side or condition
)

var (
	intTwin  = reflect.TypeFor[int]()
	boolTwin = reflect.TypeFor[bool]()
	intType  = types.Typ[types.Int]
	boolType = types.Typ[types.Bool]
)

func (v value) String() string { return v.text }

// as returns v with a type of the same twin.
func (v value) as(t types.Type) value {
	v.typ = t
	return v
}

// primary is v's text, fit to be followed by a selector, an index or arguments.
func (v value) primary() string {
	if strings.HasPrefix(v.text, "*") {
		return "(" + v.text + ")"
	}
	return v.text
}

func expression(class class, twin reflect.Type, format string, args ...any) value {
	return value{text: fmt.Sprintf(format, args...), class: class, twin: twin}
}

func (a *assembly) store(to, from value) {
	if to.twin != from.twin {
		panic(fmt.Sprintf("storing %v in %v", from.twin, to.twin))
	}
	if to.text != from.text || to.class == place {
		a.emit("%s = %s", to, from)
	}
}

// copied returns a new temporary that holds v.
func (a *assembly) copied(v value) value {
	t := a.temporary(v.twin)
	a.store(t, v)
	return t.as(v.typ)
}

// pinned returns what v is now, whatever is assigned later.
func (a *assembly) pinned(v value) value {
	if v.class <= temporary {
		return v
	}
	return a.copied(v)
}

// simple returns v in a form that is cheap to use twice.
func (a *assembly) simple(v value) value {
	if v.class <= local {
		return v
	}
	return a.copied(v)
}

// nested returns v in a form that may be part of an expression.
func (a *assembly) nested(v value) value {
	if v.class == operation {
		return a.copied(v)
	}
	return v
}

// varying is [assembly.nested] for where yaegi would try to fold a constant.
func (a *assembly) varying(v value) value {
	if v.class == constant {
		return a.copied(v)
	}
	return a.nested(v)
}

// addressOf returns a typed pointer to v or, if v is not addressable, to a copy.
func (a *assembly) addressOf(v value) value {
	switch {
	case v.pointer != nil:
		return *v.pointer
	case v.locate != nil:
		return v.locate()
	case v.class == constant || v.class > place:
		v = a.copied(v)
	}
	return expression(operand, reflect.PointerTo(v.twin), "&%s", v)
}

// follow returns the place that a typed pointer points to.
func (a *assembly) follow(p value) value {
	v := expression(place, p.twin.Elem(), "*%s", p)
	v.pointer = &p
	return v
}

// cast converts between numbers, or between typed and untyped pointers.
// See [support.Conversion].
func (a *assembly) cast(v value, to reflect.Type) value {
	if v.twin == to {
		return v
	}
	return expression(operand, to, "%s(%s)", a.typeName(to), a.varying(v))
}

// untyped returns a typed pointer as the twin of a pointer.
func (a *assembly) untyped(p value) value { return a.cast(p, typemap.Pointer) }

// through returns the place of the given type that an untyped pointer leads to.
func (a *assembly) through(p value, t reflect.Type) value {
	return a.follow(a.cast(p, reflect.PointerTo(t)))
}

// view returns the memory of v as another type of the same layout.
func (a *assembly) view(v value, t reflect.Type) value {
	switch {
	case v.twin == t:
		return v
	case v.class == temporary || v.class == local:
		return a.alias(v, t)
	}
	return a.through(a.untyped(a.addressOf(v)), t)
}

// alias returns a register of the type t that has the memory of v, which is a
// register or an addressable symbol.
func (a *assembly) alias(v value, t reflect.Type) value {
	register := a.local(t)
	a.aliases = append(a.aliases, support.Alias{Name: register.text, Of: v.text})
	return register
}

// invoke calls a func value of the given signature, and returns its results in temporaries.
func (a *assembly) invoke(signature reflect.Type, fn value, args ...value) []value {
	var names, plainNames []string // the first are all addressable
	for _, v := range append([]value{fn}, args...) {
		v = a.simple(v)
		if plainNames = append(plainNames, v.text); v.class == constant && !v.known.CanAddr() {
			addressable := reflect.New(v.twin).Elem()
			addressable.Set(v.known)
			v = a.symbol(addressable)
		}
		names = append(names, v.text)
	}
	results := make([]value, signature.NumOut())
	for i := range results {
		results[i] = a.temporary(signature.Out(i))
		names, plainNames = append(names, results[i].text), append(plainNames, results[i].text)
	}
	call := a.symbol(reflect.ValueOf(support.NewCall(signature, len(a.operandNames))))
	a.operandNames = append(a.operandNames, names...)
	a.emit("%s(%s)", a.typeName(call.twin), call)
	a.code[len(a.code)-1].call = &fast.Call{Signature: signature, Operands: plainNames}
	return results
}

// help calls a helper of package support. The arguments and results need only
// have the layouts of the helper's own, which may also be an [abi.Body].
func (a *assembly) help(helper any, results []reflect.Type, args ...value) []value {
	params := make([]reflect.Type, len(args))
	for i, arg := range args {
		params[i] = arg.twin
	}
	signature := typemap.FuncOf(params, results, false)
	fn := reflect.ValueOf(helper)
	if body, ok := helper.(abi.Body); ok {
		fn = reflect.MakeFunc(signature, body)
	}
	return a.invoke(signature, a.symbol(reflect.ValueOf(abi.FuncPointer(fn))), args...)
}

// compute is [assembly.help] for a helper with one result.
func (a *assembly) compute(helper any, result reflect.Type, args ...value) value {
	return a.help(helper, []reflect.Type{result}, args...)[0]
}
