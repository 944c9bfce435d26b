package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"

	"github.com/structpred/structpred/interp/internal/engine/fast"
	"github.com/structpred/structpred/interp/internal/engine/support"
	"github.com/structpred/structpred/interp/internal/engine/typemap"
)

// yaegi allocates a loop's variables at every turn, and ranges wrongly over
// strings, arrays and small integers. Here every loop is a test and a jump, and
// only a variable that escapes is made anew.

// loop lowers: while test { body; step }. The test jumps to one of its labels.
func (f *function) loop(name string, test func(body, after label), body, step func()) {
	b := breakable{name, f.newTarget(), f.newTarget()}
	top, start := f.newLabel(), f.newLabel()
	f.place(top)
	test(start, b.after.label)
	f.place(start)
	f.within(b, body)
	f.place(b.next.label)
	if step != nil {
		step()
	}
	f.jump(top)
	f.place(b.after.label)
}

func (f *function) forStatement(s *ast.ForStmt, name string) {
	f.statement(s.Init)
	test := func(body, after label) {
		if s.Cond != nil {
			f.condition(s.Cond, body, after)
		}
	}
	f.loop(name, test, func() { f.statement(s.Body) }, func() {
		if init, ok := s.Init.(*ast.AssignStmt); ok {
			f.renew(init.Lhs)
		}
		f.statement(s.Post)
	})
}

// renew moves the loop variables that have boxes into new ones.
func (f *function) renew(names []ast.Expr) {
	for _, e := range names {
		name, _ := e.(*ast.Ident)
		if v, ok := f.info.Defs[name].(*types.Var); ok && f.variables[v].pointer != nil {
			old := f.variables[v]
			fresh := f.newBox(old.typ, f.temporary)
			f.store(fresh, old)
			f.store(*old.pointer, *fresh.pointer)
		}
	}
}

func (f *function) rangeStatement(s *ast.RangeStmt, name string) {
	switch t := pointee(f.typeOf(s.X)).Underlying().(type) {
	case *types.Signature:
		f.rangeFunc(s, name, t)
	case *types.Map:
		m, key, elem := f.evaluate(s.X), f.temporary(f.twin(t.Key())), f.temporary(f.twin(t.Elem()))
		entries := f.compute(support.RangeMap(f.types.MapView(t)), typemap.Pointer, m, f.addressOf(key), f.addressOf(elem))
		f.loop(name, func(body, after label) {
			f.branch(f.compute((*support.MapLoop).Next, boolTwin, entries), body, after)
		}, func() { f.rangeBody(s, key.as(t.Key()), elem.as(t.Elem())) }, nil)
	case *types.Chan:
		var received, ok value
		ch := f.pinned(f.evaluate(s.X))
		f.loop(name, func(body, after label) {
			received, ok = f.receive(ch)
			f.branch(ok, body, after)
		}, func() { f.rangeBody(s, received) }, nil)
	default:
		if has(t, types.IsString) {
			f.rangeString(s, name)
		} else {
			f.rangeCounting(s, name)
		}
	}
}

func isBlank(e ast.Expr) bool {
	name, ok := e.(*ast.Ident)
	return e == nil || ok && name.Name == "_"
}

// rangeBody assigns one turn's values to the loop's variables, and lowers its body.
func (f *function) rangeBody(s *ast.RangeStmt, values ...value) {
	var lhs []ast.Expr
	var rhs []value
	for i, e := range []ast.Expr{s.Key, s.Value} {
		if isBlank(e) {
			continue
		}
		if s.Tok == token.DEFINE {
			f.initializeTurn(f.info.Defs[e.(*ast.Ident)].(*types.Var), values[i])
		} else {
			lhs, rhs = append(lhs, e), append(rhs, values[i])
		}
	}
	f.releaseAfter(func() {
		f.prepare(lhs...)
		f.assignValues(lhs, rhs)
	})
	f.statement(s.Body)
}

// initializeTurn declares a loop variable. One that never changes can be the
// loop's own register.
func (f *function) initializeTurn(v *types.Var, x value) {
	if x.class != temporary || f.assigned[v] || f.boxed(v) {
		f.initialize(v, x)
		return
	}
	x.class = local
	f.variables[v] = x.as(f.concrete(v.Type()))
}

func (f *function) rangeString(s *ast.RangeStmt, name string) {
	text := f.pinned(f.evaluate(s.X))
	i, n := f.copied(f.integer(0)), f.pinned(f.length(text))
	var decoded []value
	f.loop(name, func(body, after label) { f.branch(f.compare(i, token.LSS, n), body, after) }, func() {
		decoded = f.help(fast.RuneAt, []reflect.Type{reflect.TypeFor[rune](), intTwin}, text, i)
		f.rangeBody(s, i, decoded[0].as(types.Typ[types.Rune]))
	}, func() { f.store(i, decoded[1]) })
}

// rangeCounting ranges over an integer, a slice, an array or a pointer to one.
func (f *function) rangeCounting(s *ast.RangeStmt, name string) {
	var x, n value
	switch t := f.typeOf(s.X); {
	case is[*types.Basic](t):
		n = f.pinned(f.evaluate(s.X))
	case !isBlank(s.Value):
		x = f.pinned(f.evaluate(s.X))
		n = f.pinned(f.length(x))
	case is[*types.Slice](t) || f.hasEffects(s.X):
		n = f.pinned(f.length(f.evaluate(s.X)))
	default: // an array's length is constant, so it is not evaluated
		n = f.length(value{typ: t})
	}
	i := f.copied(f.zero(n.typ))
	f.loop(name, func(body, after label) { f.branch(f.compare(i, token.LSS, n), body, after) }, func() {
		values := []value{i}
		if whole := x; !isBlank(s.Value) {
			if is[*types.Pointer](x.typ) {
				whole = f.indirect(x, s.X.Pos())
			}
			values = append(values, f.element(whole, i, token.NoPos))
		}
		f.rangeBody(s, values...)
	}, func() { f.emit("%s += %s", i, f.one(i.typ)) })
}
