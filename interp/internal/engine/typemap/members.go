package typemap

import (
	"fmt"
	"go/types"
	"reflect"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/bindings"
	"github.com/structpred/structpred/interp/internal/engine/abi"
	"github.com/structpred/structpred/interp/internal/engine/fast"
	"github.com/structpred/structpred/interp/internal/engine/support"
)

// A Step selects one field.
type Step struct {
	Struct   reflect.Type // the twin that has the field
	Index    int
	Indirect bool // the step starts at a pointer to the struct
}

// A Member is a field or a method, and the way to it.
type Member struct {
	Path []Step
	Type types.Type // of the value at the end of Path: the field, or what has the method

	// A method's code is in one of three places.
	Method         *types.Func
	WantsPointer   bool
	Declared       *unsafe.Pointer // a cell's, which a later cell may replace
	Compiled       unsafe.Pointer
	InterfaceIndex int
}

// InInterface reports whether the method is found at run time, by its InterfaceIndex.
func (m Member) InInterface() bool { return m.Declared == nil && m.Compiled == nil }

// pointee returns what t points to or, if it is not a pointer, t.
func pointee(t types.Type) (_ types.Type, isPointer bool) {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem(), true
	}
	return t, false
}

// Member finds the field or method of t that has the name of obj.
func (m *Map) Member(t types.Type, obj types.Object) Member {
	found, path, _ := types.LookupFieldOrMethod(t, true, obj.Pkg(), obj.Name())
	method, isMethod := found.(*types.Func)
	if isMethod {
		path = path[:len(path)-1]
	}
	member := Member{Type: t}
	for _, i := range path {
		owner, indirect := pointee(member.Type)
		member.Path = append(member.Path, m.Field(owner, i, indirect)...)
		member.Type = owner.Underlying().(*types.Struct).Field(i).Type()
	}
	if isMethod {
		m.locate(&member, method)
	}
	return member
}

// Field returns the way to the i-th field that the checker knows in a struct.
// The real struct may have hidden fields, some of them on that way.
func (m *Map) Field(owner types.Type, i int, indirect bool) []Step {
	real, indices := m.Real(owner), []int{i}
	if name := owner.Underlying().(*types.Struct).Field(i).Name(); name != "_" {
		field, _ := real.FieldByName(name)
		indices = field.Index
	}
	var path []Step
	for _, index := range indices {
		path = append(path, Step{m.twin(real), index, indirect})
		real = real.Field(index).Type
		if indirect = real.Kind() == reflect.Pointer; indirect {
			real = real.Elem()
		}
	}
	return path
}

// locate finds the code of a method that member.Type declares.
func (m *Map) locate(member *Member, method *types.Func) {
	member.Method = method
	owner, _ := pointee(member.Type)
	if types.IsInterface(owner) {
		entry, _ := m.Real(owner).MethodByName(method.Name())
		member.InterfaceIndex = entry.Index
		return
	}
	_, member.WantsPointer = types.Unalias(method.Signature().Recv().Type()).(*types.Pointer)
	named := types.Unalias(owner).(*types.Named)
	real, ok := bindings.Type(named)
	if !ok || !method.Exported() && bindings.CanInstantiate(named.Origin()) {
		member.Declared = m.declared(named, method)
		return
	}
	if member.WantsPointer {
		real = reflect.PointerTo(real)
	}
	code, ok := Compiled(method, real)
	if !ok {
		code, ok = bindings.Symbol(method.Pkg().Path(), named.Obj().Name()+"."+method.Name())
	}
	if !ok {
		code = reflect.ValueOf(func() {
			panic(fmt.Sprintf("the unexported method %s of %s cannot be called through a cell's type", method.Name(), real))
		})
	}
	member.Compiled = abi.FuncPointer(code)
}

// A promotion is a method that t has from an embedded field, until a later cell hides it.
type promotion struct {
	t    types.Type
	fn   *types.Func
	code unsafe.Pointer
}

// Successor returns the method that has taken the place of t's method fn, and can
// be called as fn was. It returns nil if there is none.
func Successor(t types.Type, fn *types.Func) *types.Func {
	found, _, _ := types.LookupFieldOrMethod(t, false, fn.Pkg(), fn.Name())
	if next, ok := found.(*types.Func); ok && next.Origin() != fn.Origin() && types.Identical(next.Type(), fn.Type()) {
		return next
	}
	return nil
}

func (m *Map) refreshPromotions() {
	for _, p := range m.promotions {
		if next := Successor(p.t, p.fn); next != nil {
			p.fn, p.code = next, m.forwarder(p.t, m.Member(p.t, next))
		}
	}
}

// MethodFunc returns the func value of the method expression t.fn.
func (m *Map) MethodFunc(t types.Type, fn *types.Func) unsafe.Pointer {
	member := m.Member(t, fn)
	code := m.forwarder(t, member)
	if len(member.Path) == 0 {
		return code
	}
	p, view := &promotion{t, member.Method, code}, m.FuncView(member.Method.Signature(), m.Twin(t))
	m.promotions = append(m.promotions, p)
	return support.Forward(view, view, func(v reflect.Value) (unsafe.Pointer, reflect.Value) { return p.code, v })
}

func (m *Map) forwarder(t types.Type, member Member) unsafe.Pointer {
	owner, held := pointee(member.Type)
	receiver := m.Twin(owner)
	if member.WantsPointer || member.InInterface() {
		receiver = Pointer
	}
	name := types.TypeString(owner, (*types.Package).Name)
	offsets := make([]uintptr, len(member.Path))
	for i, step := range member.Path {
		offsets[i] = step.Struct.Field(step.Index).Offset
	}
	outer, inner := m.FuncView(member.Method.Signature(), m.Twin(t)), m.FuncView(member.Method.Signature(), receiver)
	forward := support.Forward(outer, inner, func(v reflect.Value) (unsafe.Pointer, reflect.Value) {
		if !v.CanAddr() {
			copied := reflect.New(v.Type()).Elem()
			copied.Set(v)
			v = copied
		}
		p := unsafe.Pointer(v.UnsafeAddr())
		for i, step := range member.Path {
			if step.Indirect {
				p = support.Follow(p)
			}
			p = unsafe.Add(p, offsets[i])
		}
		code := member.Compiled
		switch {
		case member.InInterface():
			code, p = support.Method(member.InterfaceIndex)(*(*abi.Words)(p))
			return code, reflect.ValueOf(p)
		case member.Declared != nil:
			code = *member.Declared
		}
		switch {
		case member.WantsPointer && !held:
			return code, reflect.ValueOf(p)
		case !member.WantsPointer && held:
			if len(member.Path) == 0 && *(*unsafe.Pointer)(p) == nil {
				support.NilReceiverFault(name, member.Method.Name())
			}
			p = support.Follow(p)
		}
		return code, reflect.NewAt(receiver, p).Elem()
	})
	if member.Declared == nil || len(member.Path) > 0 {
		return forward
	}
	return fast.Forwarder(forward, member.Declared, held && !member.WantsPointer)
}
