package fast

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"unsafe"
)

// An operand is memory: in the frame or, if indirect, past a pointer that is in the frame.
// The zero operand is none.
type operand struct {
	t        reflect.Type
	slot     uint32
	indirect bool
	offset   uint32

	field     int           // of the frame, if it is a whole one and has its type
	known     reflect.Value // of a constant
	unchecked bool          // it is a pointer whose conversion must panic if it is nil
	once      bool          // it is an element, whose address nothing else will use
}

// as returns the same memory as another type.
func (x operand) as(t reflect.Type) operand {
	return operand{t: t, slot: x.slot, indirect: x.indirect, offset: x.offset, once: x.once}
}

// part returns the memory so many bytes into x.
func (x operand) part(t reflect.Type, offset uintptr) operand {
	if x = x.as(t); x.indirect {
		x.offset = narrow(uintptr(x.offset) + offset)
	} else {
		x.slot += uint32(offset)
	}
	x.once = false
	return x
}

func (t *translator) layout(typ reflect.Type) *layout {
	if t.layouts[typ] == nil {
		t.layouts[typ] = layoutOf(typ)
	}
	return t.layouts[typ]
}

func (t *translator) variable(x operand) variable { return variable{x.slot, x.field, t.layout(x.t)} }

func (t *translator) variables(names []string) (all []variable) {
	for _, name := range names {
		all = append(all, t.variable(t.named(name)))
	}
	return all
}

// temporary returns a field that is the caller's until the statement ends.
func (t *translator) temporary(typ reflect.Type) operand {
	var x operand
	if free := t.free[typ]; len(free) > 0 {
		x, t.free[typ] = free[len(free)-1], free[:len(free)-1]
	} else {
		x = t.newField(typ)
	}
	t.busy = append(t.busy, x)
	return x
}

// result returns where the last instruction of an expression should write: into, if it can.
func (t *translator) result(typ reflect.Type, into operand) operand {
	if into.t == nil || into.indirect {
		return t.temporary(typ)
	}
	return into
}

// named returns a register or a symbol.
func (t *translator) named(name string) operand {
	x, ok := t.operands[name]
	switch symbol := t.Symbols[name]; {
	case ok:
	case t.Aliases[name] != "":
		x = t.named(t.Aliases[name]).as(t.Registers[name])
	case !symbol.IsValid():
		x = t.newField(t.Registers[name])
	case symbol.CanAddr():
		x = t.follow(t.constant(symbol.Addr()))
	default:
		x = t.constant(symbol)
	}
	t.operands[name] = x
	return x
}

// largestConstant is the size of the largest constant that each frame has a copy of.
const largestConstant = 32

func (t *translator) constant(v reflect.Value) operand {
	kept := reflect.New(v.Type())
	if kept.Elem().Set(v); v.Type().Size() > largestConstant {
		return t.follow(t.constant(kept))
	}
	x := t.newField(v.Type())
	t.constants, x.known = append(t.constants, constant{t.variable(x), kept.UnsafePointer()}), v
	return x
}

// follow returns what a typed pointer points to. Whatever uses that checks for nil.
func (t *translator) follow(p operand) operand {
	p.unchecked = false
	return operand{t: p.t.Elem(), slot: t.direct(p).slot, indirect: true}
}

func (t *translator) address(x, into operand) operand {
	p := t.result(reflect.PointerTo(x.t), into)
	if x.indirect {
		t.emit(instruction{op: opOffset, a: p.slot, b: x.slot, d: x.offset})
	} else {
		t.emit(instruction{op: opAddress, a: p.slot, b: x.slot})
	}
	return p
}

// checked returns x, having panicked if it should.
func (t *translator) checked(x operand) operand {
	if x.unchecked {
		return t.address(t.follow(x), operand{})
	}
	return x
}

// direct returns the value of x in the frame.
func (t *translator) direct(x operand) operand {
	if x = t.checked(x); x.indirect {
		return t.copied(x)
	}
	return x
}

// whole returns the value of x in a field of its own type, which reflect can reach.
func (t *translator) whole(x operand) operand {
	if x.field == 0 {
		return t.copied(x)
	}
	return x
}

func (t *translator) copied(x operand) operand {
	v := t.temporary(x.t)
	t.move(v, x)
	return v
}

func (t *translator) move(to, from operand) {
	from = t.checked(from)
	l := t.layout(to.t)
	switch {
	case to.indirect && from.indirect && (l.class == plain || l.class == large):
		p, q := t.address(to, operand{}).slot, t.address(from, operand{}).slot
		t.emitFunc(func(fr *Frame) { l.copy(*fr.pointer(p), *fr.pointer(q)) })
	case to.indirect:
		t.emit(instruction{op: pick(l, opStoreWord, opStore), b: to.slot, c: t.direct(from).slot, d: to.offset, layout: l})
	case from.indirect:
		t.load(to, from, l)
	case to.slot != from.slot:
		t.emit(instruction{op: pick(l, opMoveWord, opMove), a: to.slot, b: from.slot, layout: l})
	}
}

func pick(l *layout, onWords, onOthers op) op {
	if l.class == word {
		return onWords
	}
	return onOthers
}

var loadsWord = map[op]op{opElement: opElementWord, opElementVia: opElementViaWord}

func (t *translator) load(to, from operand, l *layout) {
	if from.once && l.class == word {
		if last := &t.code[len(t.code)-1]; loadsWord[last.op] != 0 && last.a == from.slot {
			last.op, last.a = loadsWord[last.op], to.slot
			return
		}
	}
	op := pick(l, opLoadWord, opLoad)
	if l.class == pointer {
		op = opLoadPointer
	}
	t.emit(instruction{op: op, a: to.slot, b: from.slot, d: from.offset, layout: l})
}

func (t *translator) expr(e ast.Expr) operand  { return t.exprInto(e, operand{}) }
func (t *translator) value(e ast.Expr) operand { return t.direct(t.expr(e)) }

// exprInto returns the place that e names, or computes e, perhaps in into.
func (t *translator) exprInto(e ast.Expr, into operand) operand {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return t.named(e.Name)
	case *ast.StarExpr:
		return t.follow(t.expr(e.X))
	case *ast.SelectorExpr:
		x := t.expr(e.X)
		if x.t.Kind() == reflect.Pointer {
			x = t.follow(x)
		}
		field, _ := x.t.FieldByName(e.Sel.Name)
		return x.part(field.Type, field.Offset)
	case *ast.IndexExpr:
		return t.index(t.expr(e.X), e.Index)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return t.address(t.expr(e.X), into)
		}
		return t.unary(e.Op, t.value(e.X), into)
	case *ast.BinaryExpr:
		x, y := t.sides(e)
		return t.binary(x, e.Op, y, into)
	case *ast.CallExpr:
		return t.builtin(e, into)
	}
	panic(unknown(types.ExprString(e)))
}

var intType = reflect.TypeFor[int]()

func (t *translator) index(x operand, index ast.Expr) operand {
	switch x.t.Kind() {
	case reflect.Map:
		v, _ := t.lookUp(x, t.value(index))
		return v
	case reflect.Pointer:
		x = t.follow(x)
	}
	i := t.value(index)
	if x.t.Kind() == reflect.Array && i.known.CanInt() && uint64(i.known.Int()) < uint64(x.t.Len()) {
		return x.part(x.t.Elem(), uintptr(i.known.Int())*x.t.Elem().Size())
	}
	in := instruction{c: t.convert(i, intType, operand{}).slot, unsigned: reflect.Zero(i.t).CanUint()}
	switch {
	case x.t.Kind() == reflect.String:
		v := t.temporary(reflect.TypeFor[byte]())
		in.op, in.a, in.b = opByte, v.slot, t.direct(x).slot
		t.emit(in)
		return v
	case x.t.Kind() == reflect.Array:
		in.op, in.b, in.d = opArrayElement, t.address(x, operand{}).slot, narrow(uintptr(x.t.Len()))
	case x.indirect:
		in.op, in.b, in.d = opElementVia, x.slot, x.offset
	default:
		in.op, in.b = opElement, x.slot
	}
	p := t.temporary(reflect.TypeFor[unsafe.Pointer]())
	in.a, in.size = p.slot, narrow(x.t.Elem().Size())
	t.emit(in)
	return operand{t: x.t.Elem(), slot: p.slot, indirect: true, once: true}
}

// builtin translates a conversion, or one of the built-ins that flat code has.
func (t *translator) builtin(e *ast.CallExpr, into operand) operand {
	name, _ := e.Fun.(*ast.Ident)
	if name == nil || t.Symbols[name.Name].IsValid() {
		return t.convert(t.expr(e.Args[0]), t.typeOf(e.Fun), into)
	}
	switch name.Name {
	case "new":
		typ := t.typeOf(e.Args[0])
		p := t.result(reflect.PointerTo(typ), into)
		a, allocate := p.slot, t.layout(typ).allocator(typ)
		t.emitFunc(func(fr *Frame) { *fr.pointer(a) = allocate() })
		return p
	case "append":
		return t.append(e, into)
	case "cap":
		return t.expr(e.Args[0]).part(intType, unsafe.Offsetof(header{}.cap))
	case "len":
		x := t.expr(e.Args[0])
		if x.t.Kind() == reflect.Map {
			return t.mapLength(x, into)
		}
		return x.part(intType, unsafe.Offsetof(header{}.len))
	}
	panic(unknown(name.Name))
}

func (t *translator) typeOf(e ast.Expr) reflect.Type {
	if star, ok := ast.Unparen(e).(*ast.StarExpr); ok {
		return reflect.PointerTo(t.typeOf(star.X))
	}
	return t.Symbols[e.(*ast.Ident).Name].Type().Elem()
}
