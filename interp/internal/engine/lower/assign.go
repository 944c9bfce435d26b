package lower

import (
	"go/ast"
	"go/token"
	"go/types"
)

// yaegi's assignments of several values see their own writes, and its comma-ok
// forms keep stale values. So it is given one assignment at a time, after every
// operand on both sides has been pinned in a temporary.

// A destination assigns to one expression on the left. It checks an index or a
// pointer only then.
type destination func(value)

func (f *function) assignment(s *ast.AssignStmt) {
	switch s.Tok {
	case token.ASSIGN, token.DEFINE:
		f.assign(s.Lhs, s.Rhs)
	default:
		f.prepare(s.Lhs[0], s.Rhs[0])
		f.update(s.Lhs[0], s.Tok-token.ADD_ASSIGN+token.ADD, f.expr(s.Rhs[0]), s.TokPos)
	}
}

func (f *function) assign(lhs, rhs []ast.Expr) {
	if len(lhs) == 2 && len(rhs) == 1 {
		if _, isCall := ast.Unparen(rhs[0]).(*ast.CallExpr); !isCall {
			f.commaOK(lhs, ast.Unparen(rhs[0]))
			return
		}
	}
	f.prepare(append(lhs[:len(lhs):len(lhs)], rhs...)...)
	f.assignValues(lhs, f.prepared(rhs))
}

// assignValues assigns to prepared expressions.
func (f *function) assignValues(lhs []ast.Expr, values []value) {
	if len(lhs) == 1 {
		f.destination(lhs[0], f.nested)(values[0])
		return
	}
	destinations := make([]destination, len(lhs))
	for i, e := range lhs {
		destinations[i] = f.destination(e, f.pinned)
	}
	pinned := make([]value, len(values))
	for i, v := range values {
		pinned[i] = f.pinned(v)
	}
	for i, assign := range destinations {
		assign(pinned[i])
	}
}

// destination evaluates the operands of e, passing each through hold.
func (f *function) destination(e ast.Expr, hold func(value) value) destination {
	e = ast.Unparen(e)
	if name, ok := e.(*ast.Ident); ok {
		if name.Name == "_" {
			return f.discard
		}
		if v, ok := f.info.Defs[name].(*types.Var); ok {
			return func(x value) { f.initialize(v, x) }
		}
	}
	if index, ok := e.(*ast.IndexExpr); ok && is[*types.Map](f.typeOf(index.X)) {
		m := hold(f.expr(index.X))
		key := hold(f.key(m, f.expr(index.Index)))
		return func(v value) {
			v = f.varying(f.convert(v, elemOf(m.typ))) // given a constant, yaegi reads the entry first
			f.store(f.entry(m, key, index.Lbrack), v)
		}
	}
	locate := f.location(e, hold)
	return func(v value) {
		v = f.convert(v, f.typeOf(e))
		f.store(locate(), v)
	}
}

// location evaluates the operands of the addressable e now, and finds its place later.
func (f *function) location(e ast.Expr, hold func(value) value) func() value {
	whole := func(x ast.Expr) func() value {
		if t := f.typeOf(x); is[*types.Array](t) || is[*types.Struct](t) {
			return f.location(x, hold)
		}
		v := hold(f.expr(x))
		return func() value { return v }
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.StarExpr:
		p := hold(f.expr(e.X))
		return func() value { return f.indirect(p, e.Pos()) }
	case *ast.IndexExpr:
		if !is[*types.Map](f.typeOf(e.X)) {
			x, i := whole(e.X), hold(f.expr(e.Index))
			return func() value { return f.element(x(), i, e.Lbrack) }
		}
	case *ast.SelectorExpr:
		if selection := f.info.Selections[e]; selection != nil {
			x, member := whole(e.X), f.types.Member(f.typeOf(e.X), selection.Obj())
			path := member.Path
			for i := len(path) - 1; i > 0; i-- {
				if path[i].Indirect { // an embedded pointer is an operand too
					p := hold(f.walk(x(), path[:i], e.Pos()))
					x, path = func() value { return p }, path[i:]
					break
				}
			}
			return func() value { return f.walk(x(), path, e.Sel.Pos()).as(member.Type) }
		}
	}
	v := f.expr(e)
	return func() value { return v }
}

// initialize declares v with the value x.
func (f *function) initialize(v *types.Var, x value) {
	x = f.convert(x, f.concrete(v.Type()))
	f.store(f.declare(v), x)
}

// discard evaluates v for the panics that it may cause.
func (f *function) discard(v value) { f.simple(v) }

// update is e op= y.
func (f *function) update(e ast.Expr, op token.Token, y value, pos token.Pos) {
	y = f.nested(y)
	if index, ok := ast.Unparen(e).(*ast.IndexExpr); ok && is[*types.Map](f.typeOf(index.X)) {
		m := f.simple(f.expr(index.X))
		entry := f.entry(m, f.simple(f.key(m, f.expr(index.Index))), pos)
		f.store(entry, f.nested(f.binary(op, entry, y, pos)))
		if op == token.ADD {
			f.code[len(f.code)-2].both = entry.text + " += " + y.text
		}
		return
	}
	x := f.expr(e)
	if op == token.ADD || op == token.SUB || op == token.MUL {
		f.emit("%s %s= %s", x, op, y)
	} else {
		f.store(x, f.binary(op, x, y, pos))
	}
}

func (f *function) commaOK(lhs []ast.Expr, e ast.Expr) {
	var v, ok value
	switch e := e.(type) {
	case *ast.IndexExpr:
		f.prepare(lhs[0], lhs[1], e.X, e.Index)
		m := f.expr(e.X)
		entry := f.entry(m, f.key(m, f.expr(e.Index)), e.Lbrack)
		v, ok = f.copied(f.zero(entry.typ)), f.temporary(boolTwin).as(boolType)
		f.emit("%s, %s = %s", v, ok, entry)
	case *ast.TypeAssertExpr:
		f.prepare(lhs[0], lhs[1], e.X)
		v, ok = f.assert(f.expr(e.X), f.typeOf(e.Type), false, e.Lparen)
	case *ast.UnaryExpr:
		f.prepare(lhs[0], lhs[1], e.X)
		v, ok = f.receive(f.expr(e.X))
	}
	f.assignValues(lhs, []value{v, ok})
}

func (f *function) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		names := make([]ast.Expr, len(spec.Names))
		for i, name := range spec.Names {
			names[i] = name
			if v, _ := f.info.Defs[name].(*types.Var); len(spec.Values) == 0 && name.Name != "_" {
				if place := f.declare(v); !f.boxed(v) || f.globals[v].IsValid() {
					f.store(place, f.zero(place.typ))
				}
			}
		}
		if len(spec.Values) > 0 {
			f.releaseAfter(func() { f.assign(names, spec.Values) })
		}
	}
}
