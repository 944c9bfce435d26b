// Package typemap gives each type of a checked cell its two run-time forms.
//
// The real type is what compiled code and reflection see in an interface: it has
// the cell's names, unexported fields and methods. Its twin is all that yaegi
// sees: a nameless type of the same layout, in which every field is exported,
// every pointer, map, channel and func is an unsafe.Pointer, and an interface is
// a struct. Values never need translating between the two, and yaegi's own
// treatment of named types, methods and interfaces never comes into play.
package typemap

import (
	"go/types"
	"iter"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/structpred/structpred/interp/internal/bindings"
	"github.com/structpred/structpred/interp/internal/engine/abi"
	"github.com/structpred/structpred/interp/internal/engine/support"
)

// A Refusal is the panic by which lowering gives up on a cell.
type Refusal string

// A Map holds the run-time types of one session.
type Map struct {
	// declared returns the variable that holds the code of a cell's method.
	declared func(receiver *types.Named, method *types.Func) *unsafe.Pointer

	entries  typeutil.Map // to *entry
	recent   []*entry     // made since the last Commit
	building []*entry
	methods  []func() // method tables to fill once nothing is being built
	twins    map[reflect.Type]reflect.Type
	mapViews map[reflect.Type]reflect.Type

	promotions []*promotion
}

type entry struct {
	support.Type
	source types.Type
	built  bool
	users  map[*entry]bool // the types built from this one
}

// New returns an empty Map that finds the methods of cells' types with declared.
func New(declared func(receiver *types.Named, method *types.Func) *unsafe.Pointer) *Map {
	return &Map{declared: declared, twins: map[reflect.Type]reflect.Type{}, mapViews: map[reflect.Type]reflect.Type{}}
}

// Commit keeps the types made so far.
func (m *Map) Commit() { m.recent = nil }

// Rollback forgets the types made since the last Commit. None may have values.
func (m *Map) Rollback() {
	for _, e := range m.recent {
		m.entries.Delete(e.source)
		e.source = nil
	}
	m.recent, m.building, m.methods = nil, nil, nil
}

// Refresh rebuilds a type whose methods have changed, its instances if it is
// generic, and every type made from those.
func (m *Map) Refresh(changed *types.Named) {
	var stale []*entry
	var mark func(*entry)
	mark = func(e *entry) {
		if e.built && e.source != nil {
			e.built = false
			stale = append(stale, e)
			for user := range e.users {
				mark(user)
			}
		}
	}
	if changed.TypeParams().Len() > 0 {
		m.entries.Iterate(func(t types.Type, e any) {
			if named, ok := t.(*types.Named); ok && named.Origin() == changed {
				mark(e.(*entry))
			}
		})
	} else if e, ok := m.entries.At(changed).(*entry); ok {
		mark(e)
	}
	for _, e := range stale {
		m.Type(e.source)
	}
	m.refreshPromotions()
}

// All yields each type that has been asked for, with its present real type.
func (m *Map) All() iter.Seq2[types.Type, reflect.Type] {
	return func(yield func(types.Type, reflect.Type) bool) {
		for _, t := range m.entries.Keys() {
			if !yield(t, m.Real(t)) {
				return
			}
		}
	}
}

// Real returns the present real type of t.
func (m *Map) Real(t types.Type) reflect.Type { return m.Type(t).Get() }

// Type returns the real type of t, now and after any [Map.Refresh].
func (m *Map) Type(t types.Type) *support.Type {
	t = types.Default(types.Unalias(t))
	e, ok := m.entries.At(t).(*entry)
	if !ok {
		e = &entry{source: t, users: map[*entry]bool{}}
		m.entries.Set(t, e)
		m.recent = append(m.recent, e)
	}
	if len(m.building) > 0 {
		e.users[m.building[len(m.building)-1]] = true
	}
	if !e.built {
		m.building = append(m.building, e)
		m.build(e)
		m.building = m.building[:len(m.building)-1]
		for len(m.building) == 0 && len(m.methods) > 0 {
			fill := m.methods[0]
			m.methods = m.methods[1:]
			fill()
		}
	}
	return &e.Type
}

// Interface returns t, which is an interface type, as helpers take it.
func (m *Map) Interface(t types.Type) support.Interface {
	real := m.Type(t)
	return support.Interface{Type: real, HasMethods: real.Get().NumMethod() > 0}
}

// set gives e its descriptor, unless building its parts has led back to it and done so.
func (e *entry) set(t reflect.Type) {
	if !e.built {
		e.built = true
		e.Set(t)
	}
}

func (m *Map) build(e *entry) {
	switch t := e.source.(type) {
	case *types.Named:
		if compiled, ok := bindings.Type(t); ok {
			e.set(compiled)
			return
		}
		pkg := t.Obj().Pkg()
		m.define(e, pkg.Name()+"."+m.instanceName(t), pkg.Path())
	case *types.Struct:
		if structure := m.structure(t); len(methodSet(types.NewPointer(t))) == 0 {
			e.set(structure)
		} else {
			m.define(e, structure.String(), "")
		}
	default:
		e.set(m.structure(t))
	}
}

// define builds a type that may refer to itself or have methods.
func (m *Map) define(e *entry, str, pkgPath string) {
	if e.built {
		return
	}
	t := e.source
	var onValue, onPointer []*types.Func
	if !types.IsInterface(t) {
		onValue, onPointer = methodSet(t), methodSet(types.NewPointer(t))
	}
	definition := abi.Declare(abi.Declaration{
		String: str, PkgPath: pkgPath, Layout: layout(t),
		ValueMethods: len(onValue), PointerMethods: len(onPointer),
	})
	e.set(definition.Type())
	definition.SetUnderlying(m.structure(t.Underlying()))
	methods := m.signatures(onPointer)
	m.methods = append(m.methods, func() {
		for i, fn := range onPointer {
			methods[i].OnPointer = m.MethodFunc(types.NewPointer(t), fn)
			methods[i].Sooner = support.MethodEntry(methods[i].OnPointer)
			if slices.ContainsFunc(onValue, func(other *types.Func) bool { return other.Id() == fn.Id() }) {
				methods[i].OnValue = m.MethodFunc(t, fn)
			}
		}
		if err := definition.SetMethods(methods); err != nil {
			panic(Refusal(err.Error()))
		}
	})
}

func methodSet(t types.Type) []*types.Func {
	var methods []*types.Func
	for selection := range types.NewMethodSet(t).Methods() {
		methods = append(methods, selection.Obj().(*types.Func))
	}
	return methods
}

func (m *Map) signatures(funcs []*types.Func) []abi.Method {
	methods := make([]abi.Method, len(funcs))
	for i, fn := range funcs {
		methods[i] = abi.Method{Name: fn.Name(), Signature: m.structure(fn.Signature())}
		if !fn.Exported() {
			methods[i].PkgPath = fn.Pkg().Path()
		}
	}
	return methods
}

// instanceName is a type's name with its arguments, as the compiler spells them.
func (m *Map) instanceName(t *types.Named) string {
	if t.TypeArgs().Len() == 0 {
		return t.Obj().Name()
	}
	var args []string
	for arg := range t.TypeArgs().Types() {
		real := m.Real(arg)
		if real.PkgPath() != "" {
			args = append(args, real.PkgPath()+"."+real.Name())
		} else {
			args = append(args, real.String())
		}
	}
	return t.Obj().Name() + "[" + strings.Join(args, ",") + "]"
}
