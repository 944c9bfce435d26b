package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/structpred/structpred/interp/internal/check"
	"github.com/structpred/structpred/interp/internal/engine/backend"
	"github.com/structpred/structpred/interp/internal/engine/support"
	"github.com/structpred/structpred/interp/internal/engine/typemap"
)

// A scope is what a declared function shares with the func literals inside it.
type scope struct {
	*Program
	source
	*substitution
	usage
	methods []methodUse
}

// A function is one flat function in the making: a cell's statements, a declared
// function, a func literal, or the body of a loop that ranges over a func.
type function struct {
	*scope
	assembly
	name  string
	outer *function // that it was lifted out of

	variables map[*types.Var]value
	captured  []*types.Var
	hoisted   map[ast.Expr][]value // see order.go

	recovers bool

	*exits
	loopBody *loopBody // see rangefunc.go
}

// exits are the ways out of a statement. The body of a loop over a func shares
// them with the function around it.
type exits struct {
	results   []*types.Var
	deferList *types.Var // holds the *support.Deferred, if there is a defer
	end       target
	labels    map[string]target
	enclosing []breakable
}

func (s *scope) newFunction(name string) *function {
	return &function{scope: s, name: name, variables: map[*types.Var]value{}, hoisted: map[ast.Expr][]value{}}
}

func (p *Program) lowerInstance(in *instance) *support.Func {
	def := in.of
	fn := def.info.Defs[def.decl.Name].(*types.Func)
	s := &scope{Program: p, source: def.source, substitution: p.substitute(fn.Signature(), in.args, def.decl)}
	s.findEscapes(def.decl.Body)
	lowered := s.newFunction(shortName(fn)).lowerFunc(fn.Signature(), def.decl.Body)
	in.methods = s.methods
	p.Lowered(lowered, def.decl.Pos(), in.args)
	return lowered
}

var anyType = types.Universe.Lookup("any").Type()

// lowerCell makes a func() []any of a cell's statements and last expression. It
// counts in finished the statements that it has got past.
func (p *Program) lowerCell(cell *check.Cell, finished *atomic.Int64) *support.Func {
	s := &scope{Program: p, source: source{references: p.named, info: cell.Info, dropped: cell.Dropped}}
	body := &ast.BlockStmt{List: cell.Body}
	s.findEscapes(body)
	shown := types.NewVar(token.NoPos, nil, "shown", types.NewSlice(anyType))
	signature := types.NewSignatureType(nil, nil, nil, nil, types.NewTuple(shown), false)
	f := s.newFunction("")
	if cell.Result != nil {
		s.findEscapes(cell.Result)
	}
	pass := func(n int) { finished.Store(max(finished.Load(), int64(n))) } // a goto may have gone back
	return f.lowerBody(signature, body, func() {
		for i, stmt := range cell.Body {
			f.statement(stmt)
			f.help(pass, nil, f.integer(i+1))
		}
		if cell.Result != nil {
			f.pos = cell.Result.Pos()
			f.store(f.variable(shown), f.sliceOf(shown.Type(), f.operands(cell.Result)))
		}
	})
}

func (f *function) lowerFunc(signature *types.Signature, body *ast.BlockStmt) *support.Func {
	return f.lowerBody(signature, body, func() { f.statements(body.List) })
}

// lowerBody lowers a function with its signature, and has statements lower what is in its body.
//
// Results are plain variables. With a defer they live outside the function, which
// has returned by the time deferred calls change them.
func (f *function) lowerBody(signature *types.Signature, body *ast.BlockStmt, statements func()) *support.Func {
	f.exits = &exits{results: slices.Collect(signature.Results().Variables()), end: f.newTarget(), labels: map[string]target{}}
	defers, rangesOverFunc := f.survey(body)
	f.declareLabels(body)
	if defers {
		f.deferList = hiddenVariable(types.Typ[types.UnsafePointer])
		f.variables[f.deferList] = f.parameter(&f.deferred, typemap.Pointer)
	}
	var returned []value
	for _, v := range f.results {
		t := f.concrete(v.Type())
		if defers {
			f.variables[v] = f.follow(f.parameter(&f.deferred, reflect.PointerTo(f.twin(t)))).as(t)
			continue
		}
		returned = append(returned, f.parameter(&f.outputs, f.twin(t)).as(t))
		if f.variables[v] = returned[len(returned)-1]; rangesOverFunc || f.addressed[v] || f.shared[v] {
			f.variables[v] = f.newBox(t, f.local)
		} else if v.Name() != "" {
			f.store(f.variables[v], f.zero(t))
		}
	}
	var inputs []reflect.Type
	for _, v := range slices.Concat(receiverOf(signature), slices.Collect(signature.Params().Variables())) {
		inputs = append(inputs, f.declareParameter(v).twin)
	}

	statements()
	f.place(f.end.label)
	var outputs []reflect.Type
	for i, v := range f.results {
		if outputs = append(outputs, f.variables[v].twin); !defers {
			f.store(returned[i], f.variables[v])
		}
	}
	return f.compile(typemap.FuncOf(inputs, outputs, false))
}

func receiverOf(s *types.Signature) []*types.Var {
	if s.Recv() == nil {
		return nil
	}
	return []*types.Var{s.Recv()}
}

func hiddenVariable(t types.Type) *types.Var { return types.NewVar(token.NoPos, nil, "", t) }

// survey looks at the statements of one function, and not those of its literals.
func (f *function) survey(body ast.Node) (defers, rangesOverFunc bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.DeferStmt:
			defers = true
		case *ast.RangeStmt:
			rangesOverFunc = rangesOverFunc || f.isFunc(n.X)
		}
		_, isExpr := n.(ast.Expr)
		return !isExpr
	})
	return defers, rangesOverFunc
}

func (f *function) declareParameter(v *types.Var) value {
	t := f.concrete(v.Type())
	param := f.parameter(&f.inputs, f.twin(t)).as(t)
	if f.variables[v] = param; f.boxed(v) {
		f.store(f.declare(v), param)
	}
	return param
}

// declare returns a new variable, which the caller must initialize.
func (f *function) declare(v *types.Var) value {
	if _, ok := f.globals[v]; ok {
		return f.variable(v)
	}
	t := f.concrete(v.Type())
	if f.boxed(v) {
		f.variables[v] = f.newBox(t, f.local)
	} else {
		f.variables[v] = f.local(f.twin(t)).as(t)
	}
	return f.variables[v]
}

// newBox allocates a zero variable, and keeps its address in a register.
func (f *function) newBox(t types.Type, register func(reflect.Type) value) value {
	box := register(reflect.PointerTo(f.twin(t)))
	f.emit("%s = new(%s)", box, f.typeName(f.twin(t)))
	return f.follow(box).as(t)
}

// variable returns a declared variable, wherever it lives.
func (f *function) variable(v *types.Var) value {
	if known, ok := f.variables[v]; ok {
		return known
	}
	if storage, ok := f.globals[v]; ok {
		f.variables[v] = f.external(storage).as(v.Type())
		return f.variables[v]
	}
	return f.capture(v)
}

// external returns the variable that pointer leads to, which outlives the call.
// Given the variable as a symbol, yaegi would fold it as if it were constant.
func (f *function) external(pointer reflect.Value) value {
	if t := pointer.Type().Elem(); t.Size() < largePlace {
		return f.alias(f.symbol(pointer.Elem()), t)
	}
	return f.follow(f.symbol(pointer))
}

// compile runs the last passes and has yaegi compile the result.
func (f *function) compile(signature reflect.Type) *support.Func {
	flat := f.linked()
	code, sites := f.addIndexSites(flat)
	f.code = f.addPolls(hoistNotes(tidyJumps(code)))
	compiled, err := backend.Compile(f.render(), f.symbols, support.Conversion)
	if err != nil {
		panic(err)
	}
	return &support.Func{
		Name: f.name, Signature: signature, Code: compiled, Symbols: f.symbols, Sites: sites, Aliases: f.aliases,
		Captures: f.captures, Inputs: f.inputs, Outputs: f.outputs, Operands: f.operandNames, Deferred: f.deferred,
		Fast: f.translate(flat), Recovers: f.recovers,
	}
}

// typeOf returns the type of an expression, after specialization.
func (s *scope) typeOf(e ast.Expr) types.Type {
	t := s.info.TypeOf(e)
	if tuple, ok := t.(*types.Tuple); ok && tuple.Len() > 0 {
		t = tuple.At(0).Type() // the rest is an ok, or an error that is left out
	}
	return s.concrete(t)
}

func (s *scope) twin(t types.Type) reflect.Type { return s.types.Twin(t) }

func (s *scope) isFunc(e ast.Expr) bool { return is[*types.Signature](s.typeOf(e)) }

// is reports whether the underlying type of t is a T.
func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// has reports whether t is a basic type with one of the given properties.
func has(t types.Type, properties types.BasicInfo) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&properties != 0
}
