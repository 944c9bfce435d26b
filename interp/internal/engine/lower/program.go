package lower

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/bindings"
	"github.com/structpred/structpred/interp/internal/check"
	"github.com/structpred/structpred/interp/internal/engine/abi"
	"github.com/structpred/structpred/interp/internal/engine/support"
	"github.com/structpred/structpred/interp/internal/engine/typemap"
)

// A Program is the variables, functions and types of one session.
type Program struct {
	// Context is the predeclared variable ctx.
	Context context.Context
	// Lowered is told of each function that can become a value, with where it is declared.
	Lowered func(fn *support.Func, pos token.Pos, typeArguments []types.Type)

	session *check.Session
	types   *typemap.Map
	named   references // what a new cell may mention, and every method

	pending []*instance // waiting to be lowered
	created []*instance // by the cell being compiled
	pos     token.Pos   // of what is being lowered, for refusals
}

// references lead from the checker's objects to their storage and code. Each
// function has its own, so that a variable or function which has lost its name
// lives only as long as what uses it.
type references struct {
	globals map[*types.Var]reflect.Value // pointers to twins
	funcs   map[*types.Func]*definition
}

func newReferences() references {
	return references{map[*types.Var]reflect.Value{}, map[*types.Func]*definition{}}
}

// A source is a checked piece of syntax.
type source struct {
	references
	info    *types.Info
	dropped map[*ast.CallExpr]bool // calls whose error is left out
	library bool                   // not from a cell
}

// A definition is a declared function or method. Declaring it again with the
// same type changes decl, and so the code of every instance.
type definition struct {
	source
	decl      *ast.FuncDecl
	instances []*instance
}

// An instance is a definition with its type arguments, if it has any.
type instance struct {
	of   *definition
	args []types.Type
	code unsafe.Pointer // callers read this at each call

	methods []methodUse // that its code calls
}

type methodUse struct {
	receiver types.Type
	method   *types.Func
}

// outdated reports whether a method that the instance calls has been hidden by
// a newer one, and none in a way that would need it to be checked again.
func (in *instance) outdated() (hidden bool) {
	for _, use := range in.methods {
		found, _, _ := types.LookupFieldOrMethod(use.receiver, true, use.method.Pkg(), use.method.Name())
		if now, ok := found.(*types.Func); ok && now.Origin() == use.method.Origin() {
			continue
		}
		if hidden = typemap.Successor(use.receiver, use.method) != nil; !hidden {
			break
		}
	}
	return hidden
}

// NewProgram returns an empty program.
func NewProgram(session *check.Session) *Program {
	p := &Program{Lowered: func(*support.Func, token.Pos, []types.Type) {}, session: session, named: newReferences()}
	p.types = typemap.New(func(receiver *types.Named, method *types.Func) *unsafe.Pointer {
		return &p.instance(p.definition(method), slices.Collect(receiver.TypeArgs().Types())).code
	})
	return p
}

// Types returns the run-time types that the program has made.
func (p *Program) Types() *typemap.Map { return p.types }

// Variable returns the top-level variable v, which is settable. It creates v if it is new.
func (p *Program) Variable(v *types.Var) reflect.Value {
	if _, ok := p.named.globals[v]; !ok {
		p.named.globals[v] = reflect.New(p.types.Twin(v.Type()))
	}
	return reflect.NewAt(p.types.Real(v.Type()), p.named.globals[v].UnsafePointer()).Elem()
}

// Forget lets go of variables and functions that no later cell can mention.
func (p *Program) Forget(objects []types.Object) {
	for _, obj := range objects {
		switch obj := obj.(type) {
		case *types.Var:
			delete(p.named.globals, obj)
		case *types.Func:
			delete(p.named.funcs, obj)
		}
	}
}

// An Error says why a cell that is valid Go cannot be run.
type Error struct {
	Pos    token.Pos
	Reason string
}

func (e *Error) Error() string { return e.Reason }

func refuse(format string, args ...any) { panic(typemap.Refusal(fmt.Sprintf(format, args...))) }

// A Unit is a compiled cell, whose definitions are in force until it is undone.
type Unit struct {
	// Run runs the statements, and returns the values of the last expression.
	Run func() []any
	// Finished counts the statements of the cell's Body that have run to their end.
	Finished *atomic.Int64

	program   *Program
	undo      []func()
	receivers []*types.Named // the older types that gained methods
}

// Compile lowers a cell and puts its definitions in force. After an error the
// Unit must still be undone.
func (p *Program) Compile(cell *check.Cell) (unit *Unit, err error) {
	unit = &Unit{program: p, Finished: new(atomic.Int64)}
	err = p.transact(func() {
		for _, decl := range cell.Funcs {
			unit.declareFunc(cell, decl)
		}
		unit.refreshReceivers()
		for _, v := range cell.Globals {
			unit.declareVariable(cell, v)
		}
		for _, decl := range cell.Funcs {
			p.bind(p.named.funcs[cell.Info.Defs[decl.Name].(*types.Func)])
		}
		body := p.lowerCell(cell, unit.Finished).Closure(nil)
		unit.Run = abi.FuncAt(reflect.TypeFor[func() []any](), body).Interface().(func() []any)
		unit.lowerPending()
	})
	return unit, err
}

// bind gives a function the references that its body needs.
func (p *Program) bind(def *definition) {
	for n := range ast.Preorder(def.decl.Body) {
		id, _ := n.(*ast.Ident)
		switch obj := def.info.Uses[id].(type) {
		case *types.Var:
			if storage, ok := p.named.globals[obj]; ok {
				def.globals[obj] = storage
			}
		case *types.Func:
			def.funcs[obj] = p.named.funcs[obj]
		}
	}
}

// transact runs compile. If that fails, it forgets the instances and types that
// were begun, since they may be incomplete.
func (p *Program) transact(compile func()) (err error) {
	p.types.Commit()
	p.created, p.pos = nil, token.NoPos
	defer func() {
		switch r := recover().(type) {
		case nil:
			return
		case typemap.Refusal:
			err = &Error{p.pos, string(r)}
		default:
			err = &Error{p.pos, fmt.Sprintf("the interpreter cannot run this, which is its own fault: %v", r)}
		}
		p.types.Rollback()
		for _, in := range p.created {
			isThis := func(other *instance) bool { return other == in }
			in.of.instances = slices.DeleteFunc(in.of.instances, isThis)
			p.pending = slices.DeleteFunc(p.pending, isThis)
		}
	}()
	compile()
	return nil
}

// Undo restores the definitions that a cell which did not compile has replaced.
// The checker must have discarded the cell first.
func (u *Unit) Undo() error {
	for _, undo := range slices.Backward(u.undo) {
		undo()
	}
	return u.program.transact(func() {
		u.refreshReceivers()
		u.lowerPending()
	})
}

func (u *Unit) refreshReceivers() {
	p := u.program
	if len(u.receivers) == 0 {
		return
	}
	for _, named := range u.receivers {
		p.types.Refresh(named)
	}
	for _, def := range p.named.funcs {
		for _, in := range def.instances {
			if in.outdated() {
				p.lowerAgain(in)
			}
		}
	}
}

func (u *Unit) declareFunc(cell *check.Cell, decl *ast.FuncDecl) {
	p, fn := u.program, cell.Info.Defs[decl.Name].(*types.Func)
	if p.pos = decl.Pos(); decl.Body == nil {
		refuse("missing function body")
	}
	src := source{references: newReferences(), info: cell.Info, dropped: cell.Dropped}
	if first, ok := cell.Replaces[fn].(*types.Func); ok {
		def := p.named.funcs[first]
		oldSource, oldDecl := def.source, def.decl
		u.undo = append(u.undo, func() { p.redefine(def, oldSource, oldDecl) })
		p.named.funcs[fn] = def
		p.redefine(def, src, decl)
		return
	}
	p.named.funcs[fn] = &definition{source: src, decl: decl}
	signature := fn.Signature()
	if signature.TypeParams().Len()+signature.RecvTypeParams().Len() == 0 {
		p.instance(p.named.funcs[fn], nil)
	}
	if recv := signature.Recv(); recv != nil {
		named := types.Unalias(pointee(recv.Type())).(*types.Named).Origin()
		if !slices.Contains(u.receivers, named) && !slices.Contains(cell.Types, named.Obj()) {
			u.receivers = append(u.receivers, named)
		}
	}
}

func (p *Program) redefine(def *definition, src source, decl *ast.FuncDecl) {
	def.source, def.decl = src, decl
	for _, in := range def.instances {
		p.lowerAgain(in)
	}
}

func (p *Program) lowerAgain(in *instance) {
	if !slices.Contains(p.pending, in) {
		p.pending = append(p.pending, in)
	}
}

// declareVariable gives v storage: that of the variable it replaces, if any, so
// that earlier functions see it.
func (u *Unit) declareVariable(cell *check.Cell, v *types.Var) {
	p := u.program
	p.pos = v.Pos()
	if first, ok := cell.Replaces[v].(*types.Var); ok {
		p.Variable(first)
		p.named.globals[v] = p.named.globals[first]
	} else {
		p.Variable(v)
	}
	u.undo = append(u.undo, func() { delete(p.named.globals, v) })
}

// definition finds a method, or a function that has a name.
func (p *Program) definition(fn *types.Func) *definition {
	fn = fn.Origin()
	if p.named.funcs[fn] == nil {
		decl, info := bindings.Source(fn)
		if decl == nil {
			refuse("%s is generic and is not compiled for these type arguments", shortName(fn))
		}
		p.named.funcs[fn] = &definition{source: source{info: info, library: true}, decl: decl}
	}
	return p.named.funcs[fn]
}

// instance returns def with the given type arguments, and has it lowered if it is new.
func (p *Program) instance(def *definition, args []types.Type) *instance {
	for _, in := range def.instances {
		if slices.EqualFunc(in.args, args, types.Identical) {
			return in
		}
	}
	in := &instance{of: def, args: args}
	def.instances = append(def.instances, in)
	p.pending, p.created = append(p.pending, in), append(p.created, in)
	return in
}

// lowerPending lowers every instance that has been asked for. None is put in
// force until all have compiled.
func (u *Unit) lowerPending() {
	p := u.program
	var lowered []*support.Func
	for i := 0; i < len(p.pending); i++ { // lowering one may ask for more
		lowered = append(lowered, p.lowerInstance(p.pending[i]))
	}
	for i, in := range p.pending {
		in.code = lowered[i].Closure(nil)
	}
	p.pending = nil
}

// shortName is how a traceback or a refusal names a function.
func shortName(fn *types.Func) string {
	if recv := fn.Signature().Recv(); recv != nil {
		if named, ok := types.Unalias(pointee(recv.Type())).(*types.Named); ok {
			return named.Obj().Name() + "." + fn.Name()
		}
	}
	if fn.Pkg().Name() != "main" {
		return fn.Pkg().Name() + "." + fn.Name()
	}
	return fn.Name()
}

// pointee returns what t points to or, if it is not a pointer, t.
func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}
