package check

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/structpred/structpred/interp/internal/bindings"
)

// maxAttempts bounds how often a part is checked. Each attempt settles one more
// link of a chain of calls that omit their errors.
const maxAttempts = 200

// A unit is one attempt to check a part. It is put to go/types as this package:
//
//	func _() { statements; _ = _cueToPublish }
//	methods of earlier types
//	var _ = _cueToAttach
//	types, constants and leading variables
//	each function, in a file of its own
//
// Two things must happen while go/types is at work, and its only callback is
// for errors, so two undefined names serve as cues. At _cueToAttach the signatures
// of the methods are known, and they join their types. At _cueToPublish the
// variables of the statements have types, and they enter the scope of the
// functions, whose bodies are checked next.
type unit struct {
	environment
	*plan
	source  *source
	guesses *guesses
	cell    *Cell
	errs    []problem

	checker *types.Checker
	files   []*ast.File
	foreign map[*ast.FuncDecl]*ast.Ident // methods of earlier types, with the blank names they are checked under
	fileOf  map[*ast.FuncDecl]*ast.File
	reusing []ast.Stmt // see guessRedeclarations
}

const (
	attachCue  = "_cueToAttach"
	publishCue = "_cueToPublish"
)

// guesses are the conveniences that earlier attempts showed to be in use.
type guesses struct {
	omitted    map[*ast.CallExpr]int // the number of values that remain
	redeclares map[ast.Stmt]bool
	lastUnused bool // the last call is not allowed as a statement
}

// checkPart checks p until no convenience explains an error, and returns the last attempt.
func (e environment) checkPart(source *source, p part) *unit {
	plan := e.plan(source, p)
	g := &guesses{omitted: map[*ast.CallExpr]int{}, redeclares: map[ast.Stmt]bool{}}
	for attempt := 1; ; attempt++ {
		u := &unit{environment: e, plan: plan, source: source, guesses: g}
		u.run()
		if len(u.errs) == 0 {
			if !u.dropRetyped() {
				if u.checkInterfaceCycles() {
					u.checkInstances()
				}
				return u
			}
		} else if !u.guessOmissions() && !u.guessLastUnused() && !u.guessRedeclarations() && !u.dropCarried() {
			return u
		}
		if attempt >= maxAttempts && len(u.errs) > 0 {
			u.errs = []problem{{
				u.errs[0].pos,
				fmt.Sprintf("more than %d calls that omit an error depend on one another", maxAttempts),
				"split the cell",
			}}
			return u
		}
		u.cell.rollBack()
	}
}

func (u *unit) run() {
	u.cell = &Cell{
		File:     u.source.file,
		Info:     bindings.NewInfo(),
		Dropped:  map[*ast.CallExpr]bool{},
		Replaces: map[types.Object]types.Object{},
		defs:     maps.Clone(u.imports),
	}
	u.errs = slices.Clone(u.problems)
	u.assemble()
	u.fillScope()
	defer u.wrapOmissions()()
	config := &types.Config{Error: u.handle, GoVersion: bindings.Language}
	u.checker = types.NewChecker(config, bindings.Fset, u.pkg, u.cell.Info)
	_ = u.checker.Files(u.files) // handle has seen every error
}

func (u *unit) assemble() {
	start := u.source.file.Pos(0)
	ident := func(name string) *ast.Ident { return &ast.Ident{NamePos: start, Name: name} }
	addFile := func(decls ...ast.Decl) *ast.File {
		u.files = append(u.files, &ast.File{Package: start, Name: ident("main"), Decls: decls})
		return u.files[len(u.files)-1]
	}
	addFile(&ast.FuncDecl{
		Name: ident("_"),
		Type: &ast.FuncType{Func: start, Params: &ast.FieldList{}},
		Body: u.nest(u.statements(), &ast.AssignStmt{Lhs: []ast.Expr{ident("_")}, Tok: token.ASSIGN, Rhs: []ast.Expr{ident(publishCue)}}),
	})

	u.foreign, u.fileOf = map[*ast.FuncDecl]*ast.Ident{}, map[*ast.FuncDecl]*ast.File{}
	isNew := u.newTypes()
	for _, decl := range u.decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv != nil && !isNew[receiverName(fn)] {
			u.foreign[fn] = &ast.Ident{NamePos: fn.Name.NamePos, Name: "_"}
			u.fileOf[fn] = addFile(&ast.FuncDecl{Recv: fn.Recv, Name: u.foreign[fn], Type: fn.Type, Body: fn.Body})
		}
	}
	general := addFile(&ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{
		&ast.ValueSpec{Names: []*ast.Ident{ident("_")}, Values: []ast.Expr{ident(attachCue)}},
	}})
	for _, decl := range u.decls {
		if fn, ok := decl.(*ast.FuncDecl); !ok {
			general.Decls = append(general.Decls, decl)
		} else if u.foreign[fn] == nil {
			u.fileOf[fn] = addFile(fn)
		}
	}
	for _, stmt := range u.vars {
		general.Decls = append(general.Decls, stmt.(*ast.DeclStmt).Decl)
	}
}

// fillScope empties the package's scope, and puts around it one with just the
// earlier definitions that the part mentions.
func (u *unit) fillScope() {
	scope := types.NewScope(types.Universe, token.NoPos, token.NoPos, "session")
	*u.pkg.Scope() = *types.NewScope(scope, token.NoPos, token.NoPos, "cell")
	inTurn := map[string]bool{}
	for _, stmt := range u.stmts {
		for _, id := range declaredNames(stmt) {
			inTurn[id.Name] = true
		}
	}
	for name, use := range mentions(u.files...) {
		obj := u.object(name)
		if def := u.imports[key{name: name}]; def != nil {
			obj = def.obj
		}
		if obj == nil || inTurn[name] && u.meansPredeclared(obj, use) {
			obj = u.predeclared(name, use)
		}
		if obj != nil && obj.Pkg() != nil {
			scope.Insert(obj)
		}
	}
}

// meansPredeclared reports whether use makes sense for the predeclared meaning
// of a variable's name, and not for the variable. It lets "max := max(a, b)"
// and "plot := plot.New()" run a second time.
func (u *unit) meansPredeclared(obj types.Object, use mention) bool {
	if _, ok := obj.(*types.Var); !ok {
		return false
	}
	switch other := u.predeclared(obj.Name(), use).(type) {
	case *types.PkgName:
		member, _, _ := types.LookupFieldOrMethod(obj.Type(), true, u.pkg, use.selected)
		return member == nil && other.Imported().Scope().Lookup(use.selected) != nil
	case *types.Builtin, *types.TypeName:
		_, isFunc := obj.Type().Underlying().(*types.Signature)
		return use.called && !isFunc
	}
	return false
}

// publish lets each function see the variables of the statements: of each
// name the last before the function, or else the first after it.
func (u *unit) publish() {
	byName := map[string][]*types.Var{}
	for _, v := range u.variables(u.stmts) {
		byName[v.Name()] = append(byName[v.Name()], v)
	}
	for fn, file := range u.fileOf {
		if len(byName) == 0 || !u.source.contains(fn.Pos()) {
			continue
		}
		for name, use := range mentions(fn) {
			vars := byName[name]
			after, _ := slices.BinarySearchFunc(vars, fn.Pos(), func(v *types.Var, pos token.Pos) int { return int(v.Pos() - pos) })
			switch {
			case after > 0:
				u.cell.Info.Scopes[file].Insert(vars[after-1])
			case len(vars) > 0 && !u.meansPredeclared(vars[0], use):
				u.cell.Info.Scopes[file].Insert(vars[0])
			}
		}
	}
}

// variables returns the variables that stmts declare at their top level, in order.
func (u *unit) variables(stmts []ast.Stmt) []*types.Var {
	var vars []*types.Var
	for _, stmt := range stmts {
		for _, id := range declaredNames(stmt) {
			if v, ok := u.cell.Info.Defs[id].(*types.Var); ok {
				vars = append(vars, v)
			}
		}
	}
	return vars
}

var unusedName = regexp.MustCompile(`^(declared and not used: \S+|(label )?\S+ declared and not used)$`)

// handle receives the errors of go/types.
func (u *unit) handle(reported error) {
	var err types.Error
	errors.As(reported, &err)
	switch {
	case err.Msg == "undefined: "+attachCue:
		u.attachMethods()
	case err.Msg == "undefined: "+publishCue:
		u.publish()
	case unusedName.MatchString(err.Msg):
	case strings.HasPrefix(err.Msg, "\t") && len(u.errs) > 0:
		u.errs[len(u.errs)-1].msg += fmt.Sprintf("\n\t%s: %s", bindings.Fset.Position(err.Pos), err.Msg[1:])
	default:
		u.errs = append(u.errs, problem{pos: err.Pos, msg: err.Msg})
	}
	if len(u.errs) == 0 {
		forgetErrors(u.checker)
	}
}

func (s *Session) qualifier(pkg *types.Package) string {
	if pkg == s.pkg {
		return ""
	}
	return pkg.Name()
}

func (s *Session) typeString(t types.Type) string { return types.TypeString(t, s.qualifier) }
