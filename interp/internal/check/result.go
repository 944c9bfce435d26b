package check

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// callInitAndMain adds the calls that Go makes by itself: of each init after
// the package's variables, and of main at the end unless a statement uses it.
func (p *plan) callInitAndMain(inits []*ast.FuncDecl) {
	_, callsMain := mentions(p.stmts...)["main"]
	call := func(fun ast.Expr, pos token.Pos) ast.Stmt {
		return &ast.ExprStmt{X: &ast.CallExpr{Fun: fun, Lparen: pos, Rparen: pos}}
	}
	for _, fn := range inits {
		if fn.Type.TypeParams.NumFields()+fn.Type.Params.NumFields()+fn.Type.Results.NumFields() > 0 {
			p.problems = append(p.problems, problem{pos: fn.Name.Pos(), msg: "func init must have no arguments and no return values"})
			continue
		}
		p.stmts = append(p.stmts, call(&ast.FuncLit{Type: fn.Type, Body: fn.Body}, fn.Body.Rbrace))
	}
	slices.SortStableFunc(p.stmts, func(a, b ast.Stmt) int { return cmp.Compare(a.Pos(), b.Pos()) })
	for _, decl := range p.decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name == "main" && !callsMain {
			p.stmts = append(p.stmts, call(&ast.Ident{NamePos: fn.Name.Pos(), Name: "main"}, fn.Name.Pos()))
		}
	}
	if len(p.stmts) > 0 && p.stmts[len(p.stmts)-1] != ast.Stmt(p.last) {
		p.last = nil
	}
}

// statements returns the statements to check. A last expression that Go would
// call unused becomes "_ = x", which also gives a constant its default type.
func (u *unit) statements() []ast.Stmt {
	if u.last == nil {
		return u.stmts
	}
	if _, isCall := ast.Unparen(u.last.X).(*ast.CallExpr); isCall && !u.guesses.lastUnused {
		return u.stmts
	}
	return append(slices.Clone(u.stmts[:len(u.stmts)-1]), &ast.AssignStmt{
		Lhs: []ast.Expr{&ast.Ident{NamePos: u.last.Pos(), Name: "_"}},
		Tok: token.ASSIGN, TokPos: u.last.Pos(),
		Rhs: []ast.Expr{u.last.X},
	})
}

// guessLastUnused reports whether the last call turned out to be a conversion or a builtin such as len.
func (u *unit) guessLastUnused() bool {
	if u.last == nil || u.guesses.lastUnused {
		return false
	}
	u.guesses.lastUnused = slices.ContainsFunc(u.errs, func(p problem) bool {
		return p.pos == u.last.Pos() && strings.HasSuffix(p.msg, " is not used")
	})
	return u.guesses.lastUnused
}

// fillBody sets the Body and Result of the cell.
func (u *unit) fillBody() {
	cell := u.cell
	cell.Body = append(u.initializers(), ungrouped(u.stmts)...)
	if u.last == nil {
		return
	}
	if call, ok := ast.Unparen(u.last.X).(*ast.CallExpr); ok {
		if cell.Info.Types[call].IsVoid() || u.prints(call) {
			return
		}
		if !cell.Info.Types[call.Fun].IsType() && endsInError(cell.Info.TypeOf(call)) {
			cell.Dropped[call] = true
		}
	}
	cell.Body, cell.Result = cell.Body[:len(cell.Body)-1], ast.Unparen(u.last.X)
}

// prints reports whether call is of fmt.Print, fmt.Fprint or one of their kin.
func (u *unit) prints(call *ast.CallExpr) bool {
	fn := calledFunc(u.cell.Info, call)
	return fn != nil && fn.Pkg() != nil && fn.Pkg().Path() == "fmt" &&
		(strings.HasPrefix(fn.Name(), "Print") || strings.HasPrefix(fn.Name(), "Fprint"))
}

// calledFunc returns the function or method that call names, or nil.
func calledFunc(info *types.Info, call *ast.CallExpr) *types.Func {
	fun := ast.Unparen(call.Fun)
	if sel, ok := fun.(*ast.SelectorExpr); ok {
		fun = sel.Sel
	}
	id, _ := fun.(*ast.Ident)
	fn, _ := info.Uses[id].(*types.Func)
	return fn
}

// initializers declares the package-level variables in the order that Go initializes them.
func (u *unit) initializers() []ast.Stmt {
	var stmts []ast.Stmt
	declare := func(spec *ast.ValueSpec) {
		stmts = append(stmts, &ast.DeclStmt{Decl: &ast.GenDecl{TokPos: spec.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}}})
	}
	specs := map[ast.Expr]*ast.ValueSpec{} // by initializer
	for _, stmt := range u.vars {
		for _, spec := range stmt.(*ast.DeclStmt).Decl.(*ast.GenDecl).Specs {
			switch spec := spec.(*ast.ValueSpec); len(spec.Values) {
			case 0:
				declare(spec)
			case 1:
				specs[spec.Values[0]] = spec
			default:
				for i, value := range spec.Values {
					specs[value] = &ast.ValueSpec{Names: spec.Names[i : i+1], Type: spec.Type, Values: spec.Values[i : i+1]}
				}
			}
		}
	}
	for _, initializer := range u.cell.Info.InitOrder {
		if spec := specs[initializer.Rhs]; spec != nil {
			declare(spec)
		}
	}
	return stmts
}
