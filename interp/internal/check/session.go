// Package check parses and type-checks cells against the definitions of a session.
//
// A cell is Go with a few conveniences, each resolved in its own file:
//
//	parse.go      imports, declarations and statements mix freely
//	imports.go    common packages need no import
//	parts.go      a name can be declared again within a cell
//	redeclare.go  and in a later one
//	methods.go    a type of an earlier cell can gain and change methods
//	omit.go       a trailing error result may be left out
//	result.go     the last expression is the cell's value
//	steps.go      a cell that fails keeps what it finished
//	stale.go      a warning names what keeps an earlier meaning
//
// unit.go puts a cell before go/types. Only the definitions that the cell
// mentions are in scope there, so the cost does not grow with the session.
//
// The same machinery serves completion, help and export.
package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sync"

	"github.com/structpred/structpred/interp/internal/bindings"
)

// A Session holds the definitions of the cells that have run.
// It is safe for concurrent use.
type Session struct {
	mu        sync.Mutex
	pkg       *types.Package
	ctx       func() *types.Var
	defs      map[key]*definition
	users     map[key][]key           // the definitions that need each one, or once did
	awaited   map[string]types.Object // variables that functions use, and whose declarations did not run
	sources   map[*token.File]*source
	instances []types.Type // of generic types and functions; see changeMethods
	pending   *Cell        // checked, but neither committed nor discarded
}

// A Cell is checked Go, ready to run: Body, then Result.
type Cell struct {
	File *token.File
	Info *types.Info
	// Funcs holds the functions and methods.
	Funcs []*ast.FuncDecl
	// Types holds the types that are new. One declared again unchanged is not.
	Types []*types.TypeName
	// Globals holds the variables that Body declares at its top level.
	Globals []*types.Var
	// Body holds the statements, with variable declarations and the calls of init and main.
	Body []ast.Stmt
	// Result is the expression to show, or nil. It may have several values.
	Result ast.Expr
	// Dropped marks the calls whose trailing error is not among their values,
	// and fails the cell unless it is nil. Info holds their full types.
	Dropped map[*ast.CallExpr]bool
	// Replaces maps a variable, function or method that is declared again with
	// the same type to the first of its line, which may be of this cell.
	// The two are one thing, and later cells refer to the first.
	Replaces map[types.Object]types.Object
	// Next is the rest of a cell that declares a function, type or constant twice.
	// It runs after this part is committed.
	Next *Cell

	defs             map[key]*definition
	variables        []*definition  // of Globals
	dropped, awaited []types.Object // see dropVariables
	undo             []func()       // of changes to the method sets of earlier types
}

// A key names a definition. A method's has the type of its receiver.
type key struct {
	recv *types.TypeName
	name string
}

func (k key) String() string {
	if k.recv == nil {
		return k.name
	}
	return k.recv.Name() + "." + k.name
}

// A definition is what a session knows of a name.
type definition struct {
	obj    types.Object // what cells resolve the name to
	latest types.Object // obj, or the last that replaced it
	doc    string
	needs  map[key]types.Object // see stale.go

	// For a function, method, type or constant:
	origin  origin
	text    string                  // the declaration's tokens; of a function, the types in its signature
	uses    map[string]types.Object // what its free names meant; nil for one that the session did not define
	methods map[string]string       // the text of the methods that were declared with the type
}

// An environment is a session's definitions, under those of the parts of a cell checked so far.
type environment struct {
	*Session
	recent map[key]*definition
}

func (e environment) find(k key) *definition {
	if def := e.recent[k]; def != nil {
		return def
	}
	return e.defs[k]
}

// object returns what name is defined as, or nil.
func (e environment) object(name string) types.Object {
	if def := e.find(key{name: name}); def != nil {
		return def.obj
	}
	return nil
}

// NewSession returns a session with no definitions.
func NewSession() *Session {
	s := &Session{
		pkg:     types.NewPackage("main", "main"),
		defs:    map[key]*definition{},
		users:   map[key][]key{},
		awaited: map[string]types.Object{},
		sources: map[*token.File]*source{},
	}
	s.ctx = sync.OnceValue(func() *types.Var {
		return types.NewVar(token.NoPos, s.pkg, "ctx", mustImport("context").Scope().Lookup("Context").Type())
	})
	return s
}

// Package returns the package that everything declared in a cell belongs to.
// Its scope is scratch space: use [Session.Lookup].
func (s *Session) Package() *types.Package { return s.pkg }

// Lookup returns what the committed cells define name as, or nil.
func (s *Session) Lookup(name string) types.Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return environment{Session: s}.object(name)
}

// Check parses and checks a cell, which positions will call name. An error is an [*Error].
// The cell must be committed or discarded; the next Check discards it if it is neither.
func (s *Session) Check(name, src string) (*Cell, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.discard()
	source := s.addSource(name, src)
	cell, err := s.check(source, nil)
	if err != nil {
		s.removeSource(source)
		return nil, err
	}
	s.pending = cell
	return cell, nil
}

// check checks the parts of source in turn, and shows each to visit if that is not nil.
func (s *Session) check(source *source, visit func(*unit)) (*Cell, *Error) {
	items, err := source.parse()
	if err != nil {
		return nil, err
	}
	if err := source.checkDirectives(); err != nil {
		return nil, err
	}
	env := environment{s, map[key]*definition{}}
	var first *Cell
	link := &first
	for _, part := range split(items) {
		u := env.checkPart(source, part)
		*link, link = u.cell, &u.cell.Next
		if err := u.report(); err != nil {
			first.rollBack()
			return nil, err
		}
		u.define()
		if visit != nil {
			visit(u)
		}
	}
	return first, nil
}

// An Outcome is what follows from committing a cell.
type Outcome struct {
	Warnings []string
	// Unreachable holds the variables and functions that no later cell can mention.
	Unreachable []types.Object
}

// Commit makes the definitions of a cell, or of one part of it, those of the session.
func (s *Session) Commit(cell *Cell) Outcome {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = cell.Next
	return s.commit(cell)
}

func (s *Session) commit(cell *Cell) Outcome {
	var named []types.Object // before, or at some point in the cell
	before := map[key]*definition{}
	for k, def := range cell.defs {
		if before[k] = s.defs[k]; k.recv == nil {
			named = append(named, def.latest, s.awaited[k.name])
			if before[k] != nil {
				named = append(named, before[k].obj)
			}
			delete(s.awaited, k.name)
		}
		s.setDefinition(k, def)
	}
	for _, def := range cell.variables {
		named = append(named, def.latest)
	}
	env := environment{Session: s}
	for _, v := range cell.awaited {
		if env.object(v.Name()) != v {
			s.awaited[v.Name()] = v
		}
	}
	named = append(named, cell.dropped...)
	s.noteLiterals(cell)
	return Outcome{s.warnings(cell, before), slices.DeleteFunc(named, func(obj types.Object) bool {
		return obj == nil || obj == env.object(obj.Name()) || obj == s.awaited[obj.Name()]
	})}
}

func (s *Session) setDefinition(k key, def *definition) {
	s.defs[k] = def
	for needed := range def.needs {
		if !slices.Contains(s.users[needed], k) {
			s.users[needed] = append(s.users[needed], k)
		}
	}
}

// Discard forgets what is not committed of the last cell checked.
func (s *Session) Discard() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.discard()
}

func (s *Session) discard() {
	s.pending.rollBack()
	s.pending = nil
}

func (c *Cell) rollBack() {
	if c == nil {
		return
	}
	c.Next.rollBack()
	for _, undo := range slices.Backward(c.undo) {
		undo()
	}
	c.undo = nil
}

// Position locates pos and returns its line of source, if pos is in a cell of the session.
func (s *Session) Position(pos token.Pos) (position token.Position, line string, inCell bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	source := s.sources[bindings.Fset.File(pos)]
	if source == nil {
		return bindings.Fset.Position(pos), "", false
	}
	position, line = source.locate(pos)
	return position, line, true
}

func (s *Session) addSource(name, text string) *source {
	source := newSource(bindings.Fset, name, text)
	s.sources[source.file] = source
	return source
}

func (s *Session) removeSource(source *source) {
	delete(s.sources, source.file)
	bindings.Fset.RemoveFile(source.file)
}
