package check

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// A call that has one result too many, the last an error, may leave that out.
// To check it, f(x) is for a while rewritten as ·omit1(f(x)), where
//
//	func ·omit1[T any](T, error) T

var errorType = types.Universe.Lookup("error").Type()

func endsInError(t types.Type) bool {
	if tuple, ok := t.(*types.Tuple); ok && tuple.Len() > 0 {
		t = tuple.At(tuple.Len() - 1).Type()
	}
	return t != nil && types.Identical(t, errorType)
}

// DiscardsLibraryError reports whether s calls sp or display and ignores an error.
// Go allows that, but a model that was not saved should not go unnoticed.
func DiscardsLibraryError(info *types.Info, s *ast.ExprStmt) bool {
	call, ok := ast.Unparen(s.X).(*ast.CallExpr)
	if !ok {
		return false
	}
	fn := calledFunc(info, call)
	return fn != nil && IsLibrary(fn.Pkg()) && endsInError(info.TypeOf(call))
}

// guessOmissions finds more calls that omit their error, and reports whether there were any.
func (u *unit) guessOmissions() (found bool) {
	for _, file := range u.files {
		ast.PreorderStack(file, nil, func(n ast.Node, stack []ast.Node) bool {
			call, ok := n.(*ast.CallExpr)
			if !ok || u.guesses.omitted[call] > 0 {
				return true
			}
			if results, ok := u.cell.Info.TypeOf(call).(*types.Tuple); ok && endsInError(results) && u.takesOnly(results.Len()-1, stack) {
				u.guesses.omitted[call], found = results.Len()-1, true
			}
			return true
		})
	}
	return found
}

// takesOnly reports whether the place of a call, which is below the last node
// of stack, takes n values and not an error after them.
func (u *unit) takesOnly(n int, stack []ast.Node) bool {
	// exactly is for a list of expressions that together give want values.
	exactly := func(list []ast.Expr, want int) bool { return len(list) > 1 && n == 1 || len(list) == 1 && n == want }
	switch parent := stack[len(stack)-1].(type) {
	case *ast.ParenExpr:
		return u.takesOnly(n, stack[:len(stack)-1])
	case *ast.ExprStmt, *ast.GoStmt, *ast.DeferStmt:
		return false
	case *ast.AssignStmt:
		return exactly(parent.Rhs, len(parent.Lhs))
	case *ast.ValueSpec:
		return exactly(parent.Values, len(parent.Names))
	case *ast.ReturnStmt:
		for _, outer := range slices.Backward(stack) {
			switch fn := outer.(type) {
			case *ast.FuncLit:
				return exactly(parent.Results, fn.Type.Results.NumFields())
			case *ast.FuncDecl:
				return exactly(parent.Results, fn.Type.Results.NumFields())
			}
		}
	case *ast.CallExpr:
		if _, isCallee := u.cell.Info.TypeOf(parent.Fun).(*types.Tuple); !isCallee && len(parent.Args) == 1 && !parent.Ellipsis.IsValid() {
			return u.acceptsOnly(n, parent)
		}
	}
	return n == 1
}

// acceptsOnly is takesOnly for the sole argument of call.
func (u *unit) acceptsOnly(n int, call *ast.CallExpr) bool {
	callee := u.cell.Info.Types[call.Fun]
	if callee.IsType() {
		return n == 1
	}
	if id, ok := ast.Unparen(call.Fun).(*ast.Ident); ok {
		if _, ok := u.cell.Info.Uses[id].(*types.Builtin); ok {
			// A builtin is given a signature once its arguments are found to fit.
			_, fits := callee.Type.(*types.Signature)
			return !fits
		}
	}
	if callee.Type == nil {
		return false // not known until another attempt
	}
	sig, ok := callee.Type.Underlying().(*types.Signature)
	if !ok {
		return false
	}
	params := sig.Params()
	if !sig.Variadic() {
		return params.Len() == n
	}
	rest, ok := params.At(params.Len() - 1).Type().(*types.Slice)
	return ok && n >= params.Len()-1 && !types.AssignableTo(errorType, rest.Elem())
}

// wrapOmissions rewrites the calls that omit their error, and returns a
// function that restores them, in the syntax and in the Info.
func (u *unit) wrapOmissions() (restore func()) {
	inner := map[*ast.CallExpr]*ast.CallExpr{}
	for call, n := range u.guesses.omitted {
		name := fmt.Sprint("·omit", n)
		if u.pkg.Scope().Lookup(name) == nil {
			u.pkg.Scope().Insert(types.NewFunc(token.NoPos, u.pkg, name, omitSignature(u.pkg, n)))
		}
		original := *call
		inner[call] = &original
		*call = ast.CallExpr{
			Fun:  &ast.Ident{NamePos: call.Pos(), Name: name},
			Args: []ast.Expr{&original}, Lparen: call.Lparen, Rparen: call.Rparen,
		}
	}
	return func() {
		info := u.cell.Info
		for call, original := range inner {
			wrapper := call.Fun.(*ast.Ident)
			delete(info.Uses, wrapper)
			delete(info.Instances, wrapper)
			delete(info.Types, wrapper)
			*call = *original
			info.Types[call] = info.Types[original]
			delete(info.Types, original)
			u.cell.Dropped[call] = true
		}
	}
}

// withoutWrappers turns each "·omit1(x)" in msg into "x".
func withoutWrappers(msg string) string {
	before, rest, found := strings.Cut(msg, "·omit")
	if !found {
		return msg
	}
	rest = strings.TrimLeft(rest, "0123456789")
	lexemes, _ := scan(rest, 0)
	depth := 0
	for _, l := range lexemes {
		switch {
		case l.opens():
			depth++
		case l.closes() && depth == 1:
			return before + withoutWrappers(rest[1:l.offset]+rest[l.offset+1:])
		case l.closes():
			depth--
		}
		if depth == 0 {
			break
		}
	}
	return before + "the call" + withoutWrappers(rest)
}

func omitSignature(pkg *types.Package, n int) *types.Signature {
	var typeParams []*types.TypeParam
	var values []*types.Var
	for i := range n {
		name := types.NewTypeName(token.NoPos, pkg, fmt.Sprint("T", i), nil)
		typeParams = append(typeParams, types.NewTypeParam(name, types.Universe.Lookup("any").Type()))
		values = append(values, types.NewParam(token.NoPos, pkg, "", typeParams[i]))
	}
	params := append(slices.Clone(values), types.NewParam(token.NoPos, pkg, "", errorType))
	return types.NewSignatureType(nil, nil, typeParams, types.NewTuple(params...), types.NewTuple(values...), false)
}
