package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/structpred/structpred/interp/internal/bindings"
)

// This file refuses what go/types accepts, and that cannot be run.

// checkDirectives refuses go:embed, whose variable would be left empty.
func (s *source) checkDirectives() *Error {
	for _, group := range s.comments {
		for _, comment := range group.List {
			if directive, ok := ast.ParseDirective(comment.Slash, comment.Text); ok && directive.Tool == "go" && directive.Name == "embed" {
				err := s.errorf(comment.Slash, "go:embed is not available in a cell")
				err.Hint = "read the file with os.ReadFile"
				return err
			}
		}
	}
	return nil
}

// checkInterfaceCycles refuses, as the compiler does, an interface literal that
// contains itself. It reports whether there is none.
func (u *unit) checkInterfaceCycles() bool {
	open := map[*types.Interface]bool{} // false once it is known to be finite
	var cyclic func(types.Type) bool
	cyclic = func(t types.Type) bool {
		iface, ok := t.(*types.Interface)
		if isOpen, seen := open[iface]; !ok || seen {
			return isOpen
		}
		open[iface] = true
		open[iface] = slices.ContainsFunc(slices.Collect(iface.Methods()), func(m *types.Func) bool {
			return walkType(m.Type(), cyclic, false)
		})
		return open[iface]
	}
	for expr, tv := range u.cell.Info.Types {
		if _, isLiteral := expr.(*ast.InterfaceType); isLiteral && cyclic(tv.Type) {
			u.errs = append(u.errs, problem{pos: expr.Pos(), msg: "invalid recursive type: anonymous interface refers to itself"})
		}
	}
	return len(u.errs) == 0
}

// checkInstances refuses instances of a compiled generic type that were not compiled.
func (u *unit) checkInstances() {
	for id, instance := range u.cell.Info.Instances {
		named, ok := types.Unalias(instance.Type).(*types.Named)
		if !ok || named.Obj().Pkg() == u.pkg || mentionsType(named, isTypeParam) {
			continue
		}
		if _, isFunc := named.Underlying().(*types.Signature); isFunc && named.NumMethods() == 0 {
			continue // such as iter.Seq, which needs no compiled code
		}
		if _, ok := bindings.Type(named); ok || bindings.CanInstantiate(named.Origin()) {
			continue
		}
		var available []string
		for _, spelled := range bindings.Instances(named.Obj()) {
			available = append(available, importPathPrefix.ReplaceAllString(spelled, ""))
		}
		hint := "available are " + strings.Join(available, ", ")
		if len(available) == 0 {
			hint = "a method of it needs what cells cannot reach; use it in a package of your own, and import that"
		} else if strings.Contains(hint, "any") {
			hint += "; for a type of your own, use any"
		}
		u.errs = append(u.errs, problem{id.Pos(), u.typeString(named) + " is not compiled into this program", hint})
	}
}

func isTypeParam(t types.Type) bool {
	_, ok := t.(*types.TypeParam)
	return ok
}

// mentionsType reports whether match accepts t or a type in the spelling of t.
func mentionsType(t types.Type, match func(types.Type) bool) bool { return walkType(t, match, true) }

func walkType(t types.Type, match func(types.Type) bool, intoInterfaces bool) bool {
	var inner []types.Type
	switch t := t.(type) {
	case *types.Alias:
		inner = []types.Type{t.Rhs()}
	case *types.Named:
		inner = slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		inner = []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		inner = []types.Type{t.Elem()}
	case *types.Signature:
		inner = []types.Type{t.Params(), t.Results()}
	case *types.Tuple:
		for v := range t.Variables() {
			inner = append(inner, v.Type())
		}
	case *types.Interface:
		for method := range t.Methods() {
			if intoInterfaces {
				inner = append(inner, method.Type())
			}
		}
	case *types.Struct:
		for field := range t.Fields() {
			inner = append(inner, field.Type())
		}
	}
	return match(t) || slices.ContainsFunc(inner, func(t types.Type) bool { return walkType(t, match, intoInterfaces) })
}

// isGenericMethod reports whether item starts as "func (…) Name[…](", which Go 1.27 allows.
func isGenericMethod(item []lexeme) bool {
	var outermost []token.Token
	depth := 0
	for _, l := range item {
		if depth == 0 {
			outermost = append(outermost, l.tok)
		}
		if l.opens() {
			depth++
		} else if l.closes() {
			depth--
		}
	}
	start := []token.Token{token.FUNC, token.LPAREN, token.IDENT, token.LBRACK, token.LPAREN}
	return len(outermost) >= len(start) && slices.Equal(outermost[:len(start)], start)
}
