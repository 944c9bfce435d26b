package fast

import (
	"cmp"
	"go/ast"
	"go/token"
	"reflect"
	"unsafe"
)

// The switch has instructions for what loops do most. Each other operation is a
// closure, which the compiler has made for each type from one generic function.

var (
	onWords = map[token.Token]op{
		token.ADD: opAdd, token.SUB: opSubtract, token.MUL: opMultiply, token.AND: opAnd, token.OR: opOr, token.XOR: opXor,
	}
	onInts   = map[token.Token]op{token.QUO: opDivide, token.REM: opRemainder, token.LSS: opLess}
	onFloats = map[token.Token]op{token.ADD: opAddFloat, token.SUB: opSubtractFloat, token.MUL: opMultiplyFloat, token.QUO: opDivideFloat, token.LSS: opLessFloat}
	ifEqual  = map[reflect.Kind]op{
		reflect.Int64: opIfEqual, reflect.Uint64: opIfEqual, reflect.Uint8: opIfEqualByte, reflect.Bool: opIfEqualByte, reflect.Int32: opIfEqualRune,
	}
)

// kindOf has one kind for the integers of each sign that fill a word, and takes a pointer for one.
func kindOf(t reflect.Type) reflect.Kind {
	switch t.Kind() {
	case reflect.Int:
		return reflect.Int64
	case reflect.Uint, reflect.Uintptr, reflect.UnsafePointer:
		return reflect.Uint64
	}
	return t.Kind()
}

func isWord(k reflect.Kind) bool { return k == reflect.Int64 || k == reflect.Uint64 }

// sides returns the values on each side of an operator. A slice or an interface is
// compared only with nil, so its first word stands for it.
func (t *translator) sides(e *ast.BinaryExpr) (x, y operand) {
	x = t.expr(e.X)
	if kind := x.t.Kind(); kind == reflect.Slice || kind == reflect.Struct {
		null := t.constant(reflect.Zero(reflect.TypeFor[unsafe.Pointer]()))
		return t.direct(x.part(null.t, 0)), null
	}
	x = t.direct(x)
	return x, t.value(e.Y)
}

// ascending turns > into <, and >= into <=.
func ascending(x operand, op token.Token, y operand) (operand, token.Token, operand) {
	switch op {
	case token.GTR:
		return y, token.LSS, x
	case token.GEQ:
		return y, token.LEQ, x
	}
	return x, op, y
}

// test returns the instruction that jumps on a condition, or on its opposite.
func (t *translator) test(e ast.Expr) (_ instruction, negated bool) {
	switch e := e.(type) {
	case *ast.UnaryExpr:
		return instruction{op: opIf, b: t.value(e.X).slot}, true
	case *ast.BinaryExpr:
		x, y := t.sides(e)
		x, op, y := ascending(x, e.Op, y)
		switch kind := kindOf(x.t); {
		case ifEqual[kind] != 0 && (op == token.EQL || op == token.NEQ):
			return instruction{op: ifEqual[kind], b: x.slot, c: y.slot}, op == token.NEQ
		case kind == reflect.Int64 && op == token.LSS:
			return instruction{op: opIfLess, b: x.slot, c: y.slot}, false
		case kind == reflect.Int64:
			return instruction{op: opIfLess, b: y.slot, c: x.slot}, true
		case kind == reflect.Float64 && op == token.LSS:
			return instruction{op: opIfLessFloat, b: x.slot, c: y.slot}, false
		case kind == reflect.Float64 && op == token.LEQ:
			return instruction{op: opIfAtMostFloat, b: x.slot, c: y.slot}, false
		}
		return instruction{op: opIf, b: t.binary(x, op, y, operand{}).slot}, false
	}
	return instruction{op: opIf, b: t.value(e).slot}, false
}

func (t *translator) binary(x operand, tok token.Token, y, into operand) operand {
	typ := x.t
	switch x, tok, y = ascending(x, tok, y); tok {
	case token.EQL, token.NEQ, token.LSS, token.LEQ:
		typ = reflect.TypeFor[bool]()
	case token.SHL, token.SHR: // lowering has checked the sign
		y = t.convert(y, reflect.TypeFor[uint64](), operand{})
	}
	z := t.result(typ, into)
	in := instruction{a: z.slot, b: x.slot, c: y.slot}
	switch kind := kindOf(x.t); kind {
	case reflect.Int64:
		in.op = cmp.Or(onWords[tok], onInts[tok])
	case reflect.Uint64:
		in.op = onWords[tok]
	case reflect.Float64:
		in.op = onFloats[tok]
	}
	if in.op == opRun {
		if in.run = operators[kindOf(x.t)](tok, z.slot, x.slot, y.slot); in.run == nil {
			panic(unknown(tok))
		}
	}
	t.emit(in)
	return z
}

// Unary operators, which have no tokens of their own.
const (
	negate     = token.DEC
	complement = token.TILDE
)

func (t *translator) unary(tok token.Token, x, into operand) operand {
	return t.binary(x, map[token.Token]token.Token{token.SUB: negate, token.XOR: complement, token.NOT: token.NOT}[tok], x, into)
}

type (
	integer interface {
		int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
	}
	realNumber interface{ integer | float32 | float64 }
	number     interface {
		realNumber | complex64 | complex128
	}
)

// An operator returns the closure for a = b op c, or nil if it knows no such operation.
type operator func(op token.Token, a, b, c uint32) func(*Frame)

func either(operators ...operator) operator {
	return func(op token.Token, a, b, c uint32) (run func(*Frame)) {
		for i := 0; run == nil && i < len(operators); i++ {
			run = operators[i](op, a, b, c)
		}
		return run
	}
}

var operators = map[reflect.Kind]operator{
	reflect.Int8: ofInteger[int8](), reflect.Int16: ofInteger[int16](), reflect.Int32: ofInteger[int32](), reflect.Int64: ofInteger[int64](),
	reflect.Uint8: ofInteger[uint8](), reflect.Uint16: ofInteger[uint16](), reflect.Uint32: ofInteger[uint32](), reflect.Uint64: ofInteger[uint64](),
	reflect.Float32:    either(arithmetic[float32], equality[float32], order[float32]),
	reflect.Float64:    either(arithmetic[float64], equality[float64], order[float64]),
	reflect.Complex64:  either(arithmetic[complex64], equality[complex64]),
	reflect.Complex128: either(arithmetic[complex128], equality[complex128]),
	reflect.String:     either(concatenation, equality[string], order[string]),
	reflect.Bool:       either(not, equality[bool]),
}

func ofInteger[T integer]() operator { return either(arithmetic[T], bits[T], equality[T], order[T]) }

func arithmetic[T number](op token.Token, a, b, c uint32) func(*Frame) {
	switch op {
	case token.ADD:
		return func(fr *Frame) { *(*T)(fr.at(a)) = *(*T)(fr.at(b)) + *(*T)(fr.at(c)) }
	case token.SUB:
		return func(fr *Frame) { *(*T)(fr.at(a)) = *(*T)(fr.at(b)) - *(*T)(fr.at(c)) }
	case token.MUL:
		return func(fr *Frame) { *(*T)(fr.at(a)) = *(*T)(fr.at(b)) * *(*T)(fr.at(c)) }
	case token.QUO:
		return func(fr *Frame) { *(*T)(fr.at(a)) = *(*T)(fr.at(b)) / *(*T)(fr.at(c)) }
	case negate:
		return func(fr *Frame) { *(*T)(fr.at(a)) = -*(*T)(fr.at(b)) }
	}
	return nil
}

func bits[T integer](op token.Token, a, b, c uint32) func(*Frame) {
	switch op {
	case token.REM:
		return func(fr *Frame) { *(*T)(fr.at(a)) = *(*T)(fr.at(b)) % *(*T)(fr.at(c)) }
	case token.AND:
		return func(fr *Frame) { *(*T)(fr.at(a)) = *(*T)(fr.at(b)) & *(*T)(fr.at(c)) }
	case token.OR:
		return func(fr *Frame) { *(*T)(fr.at(a)) = *(*T)(fr.at(b)) | *(*T)(fr.at(c)) }
	case token.XOR:
		return func(fr *Frame) { *(*T)(fr.at(a)) = *(*T)(fr.at(b)) ^ *(*T)(fr.at(c)) }
	case token.AND_NOT:
		return func(fr *Frame) { *(*T)(fr.at(a)) = *(*T)(fr.at(b)) &^ *(*T)(fr.at(c)) }
	case token.SHL:
		return func(fr *Frame) { *(*T)(fr.at(a)) = *(*T)(fr.at(b)) << *(*uint64)(fr.at(c)) }
	case token.SHR:
		return func(fr *Frame) { *(*T)(fr.at(a)) = *(*T)(fr.at(b)) >> *(*uint64)(fr.at(c)) }
	case complement:
		return func(fr *Frame) { *(*T)(fr.at(a)) = ^*(*T)(fr.at(b)) }
	}
	return nil
}

func equality[T number | string | bool](op token.Token, a, b, c uint32) func(*Frame) {
	if op != token.EQL && op != token.NEQ {
		return nil
	}
	wanted := op == token.EQL
	return func(fr *Frame) { *(*bool)(fr.at(a)) = (*(*T)(fr.at(b)) == *(*T)(fr.at(c))) == wanted }
}

func order[T realNumber | string](op token.Token, a, b, c uint32) func(*Frame) {
	switch op {
	case token.LSS:
		return func(fr *Frame) { *(*bool)(fr.at(a)) = *(*T)(fr.at(b)) < *(*T)(fr.at(c)) }
	case token.LEQ:
		return func(fr *Frame) { *(*bool)(fr.at(a)) = *(*T)(fr.at(b)) <= *(*T)(fr.at(c)) }
	}
	return nil
}

func concatenation(op token.Token, a, b, c uint32) func(*Frame) {
	if op != token.ADD {
		return nil
	}
	return func(fr *Frame) { *(*string)(fr.at(a)) = *(*string)(fr.at(b)) + *(*string)(fr.at(c)) }
}

func not(op token.Token, a, b, _ uint32) func(*Frame) {
	if op != token.NOT {
		return nil
	}
	return func(fr *Frame) { *(*bool)(fr.at(a)) = !*(*bool)(fr.at(b)) }
}

// convert converts between numbers, or between typed and untyped pointers.
func (t *translator) convert(x operand, to reflect.Type, into operand) operand {
	from := kindOf(x.t)
	switch {
	case to.Kind() == reflect.Pointer: // it is about to be followed
		x = x.as(to)
		x.unchecked = true
		return x
	case from == reflect.Pointer || from == kindOf(to) || isWord(from) && isWord(kindOf(to)):
		return t.checked(x).as(to)
	}
	x, y := t.direct(x), t.result(to, into)
	if from == reflect.Int64 && to.Kind() == reflect.Float64 {
		t.emit(instruction{op: opToFloat, a: y.slot, b: x.slot})
	} else {
		t.emitFunc(conversions[from](kindOf(to), y.slot, x.slot))
	}
	return y
}

var conversions = map[reflect.Kind]func(to reflect.Kind, a, b uint32) func(*Frame){
	reflect.Int8: fromReal[int8], reflect.Int16: fromReal[int16], reflect.Int32: fromReal[int32], reflect.Int64: fromReal[int64],
	reflect.Uint8: fromReal[uint8], reflect.Uint16: fromReal[uint16], reflect.Uint32: fromReal[uint32], reflect.Uint64: fromReal[uint64],
	reflect.Float32: fromReal[float32], reflect.Float64: fromReal[float64],
	reflect.Complex64: func(_ reflect.Kind, a, b uint32) func(*Frame) {
		return func(fr *Frame) { *(*complex128)(fr.at(a)) = complex128(*(*complex64)(fr.at(b))) }
	},
	reflect.Complex128: func(_ reflect.Kind, a, b uint32) func(*Frame) {
		return func(fr *Frame) { *(*complex64)(fr.at(a)) = complex64(*(*complex128)(fr.at(b))) }
	},
}

func fromReal[T realNumber](to reflect.Kind, a, b uint32) func(*Frame) {
	return map[reflect.Kind]func(a, b uint32) func(*Frame){
		reflect.Int8: between[T, int8], reflect.Int16: between[T, int16], reflect.Int32: between[T, int32], reflect.Int64: between[T, int64],
		reflect.Uint8: between[T, uint8], reflect.Uint16: between[T, uint16], reflect.Uint32: between[T, uint32], reflect.Uint64: between[T, uint64],
		reflect.Float32: between[T, float32], reflect.Float64: between[T, float64],
	}[to](a, b)
}

func between[From, To realNumber](a, b uint32) func(*Frame) {
	return func(fr *Frame) { *(*To)(fr.at(a)) = To(*(*From)(fr.at(b))) }
}
