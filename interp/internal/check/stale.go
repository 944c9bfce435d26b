package check

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// When a name takes a meaning that earlier code cannot follow, that code keeps
// the old one. This file finds such code, so that the user is told.

// needsOf returns the definitions that n mentions, methods included.
func (c *Cell) needsOf(n ast.Node, pkg *types.Package) map[key]types.Object {
	needs := map[key]types.Object{}
	add := func(obj types.Object) {
		if _, isImport := obj.(*types.PkgName); !isImport && obj.Pkg() == pkg && isDefined(obj) {
			needs[keyOf(obj)] = cmp.Or(c.Replaces[obj], obj)
		}
	}
	for _, obj := range c.freeNames(n) {
		add(obj)
	}
	for n := range ast.Preorder(n) {
		if sel, ok := n.(*ast.SelectorExpr); ok {
			if method, ok := c.Info.Uses[sel.Sel].(*types.Func); ok && receiverType(method.Signature()) != nil {
				add(method.Origin())
			}
		}
	}
	return needs
}

// noteLiterals makes a variable need what the func literals in its value need.
func (s *Session) noteLiterals(cell *Cell) {
	for _, stmt := range cell.Body {
		ast.Inspect(stmt, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.AssignStmt:
				for _, target := range n.Lhs {
					s.noteAssignment(cell, target, n.Rhs)
				}
			case *ast.ValueSpec:
				for _, target := range n.Names {
					s.noteAssignment(cell, target, n.Values)
				}
			}
			_, isExpr := n.(ast.Expr)
			return !isExpr
		})
	}
}

func (s *Session) noteAssignment(cell *Cell, target ast.Expr, values []ast.Expr) {
	id := rootName(target)
	obj := cell.Info.ObjectOf(id)
	if obj == nil || !mayHoldFunc(obj.Type()) {
		return
	}
	k := key{name: id.Name}
	if s.defs[k] == nil || s.defs[k].obj != cmp.Or(cell.Replaces[obj], obj) {
		return
	}
	def := *s.defs[k]
	def.needs = map[key]types.Object{}
	if _, keepsSome := mentions(values...)[id.Name]; keepsSome || target != ast.Expr(id) {
		maps.Copy(def.needs, s.defs[k].needs)
	}
	for _, value := range values {
		ast.Inspect(value, func(n ast.Node) bool {
			literal, ok := n.(*ast.FuncLit)
			if !ok {
				return true
			}
			for name, used := range cell.needsOf(literal, s.pkg) {
				if now := s.defs[name]; now != nil && now.obj == used { // and so not local
					def.needs[name] = used
				}
			}
			return false
		})
	}
	s.setDefinition(k, &def)
}

// rootName returns the x of x, x.f, x[i] and the like, or nil.
func rootName(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return rootName(e.X)
	case *ast.IndexExpr:
		return rootName(e.X)
	case *ast.Ident:
		return e
	}
	return nil
}

func mayHoldFunc(t types.Type) bool {
	for range maxBrackets { // a type may be its own element
		container, ok := t.Underlying().(interface{ Elem() types.Type })
		if !ok {
			break
		}
		t = container.Elem()
	}
	_, isBasic := t.Underlying().(*types.Basic)
	return !isBasic && t != errorType
}

// usersOf names what needs an object that match accepts as the meaning of k.
func (s *Session) usersOf(k key, match func(types.Object) bool) []string {
	var names []string
	for _, user := range s.users[k] {
		def := s.defs[user]
		if needed := def.needs[k]; needed == nil || !match(needed) || !s.isCurrent(user) {
			continue
		}
		if _, isVar := def.obj.(*types.Var); isVar {
			names = append(names, "the func literal in "+user.name)
		} else {
			names = append(names, user.String())
		}
	}
	slices.Sort(names)
	return names
}

// isCurrent reports whether k is anything but a method of a type that has lost its name.
func (s *Session) isCurrent(k key) bool {
	return k.recv == nil || (environment{Session: s}).object(k.recv.Name()) == k.recv
}

// warnings says what a cell that has just been committed leaves behind. before
// holds the definitions that it replaced.
func (s *Session) warnings(cell *Cell, before map[key]*definition) (warnings []string) {
	for k, def := range cell.defs {
		if users := s.usersOf(k, func(was types.Object) bool { return was != def.obj && was != s.awaited[k.name] }); len(users) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s has changed, and the earlier %[1]s is still used by %s; declare %s again",
				k, sentence(users), itOrThem(users)))
		}
		if lost := lostMethods(before[k], def); len(lost) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s has changed, and has lost %s; declare %s again", k, sentence(lost), itOrThem(lost)))
		}
	}
	for name, v := range s.awaited {
		users := s.usersOf(key{name: name}, func(used types.Object) bool { return used == v })
		if len(users) > 0 && slices.Contains(cell.awaited, v) {
			warnings = append(warnings, fmt.Sprintf("the cell stopped before it declared %s, which is zero in %s until it is declared", name, sentence(users)))
		}
	}
	slices.Sort(warnings)
	return warnings
}

func lostMethods(before, now *definition) (lost []string) {
	if before == nil || before.obj == now.obj {
		return nil
	}
	old, wasType := before.obj.Type().(*types.Named)
	if _, isType := now.obj.(*types.TypeName); !isType || !wasType || old.Obj() != before.obj || old.Obj().Pkg() != now.obj.Pkg() {
		return nil
	}
	for method := range old.Methods() {
		if found, _, _ := types.LookupFieldOrMethod(now.obj.Type(), true, method.Pkg(), method.Name()); found == nil {
			lost = append(lost, "the method "+method.Name())
		}
	}
	return lost
}

// sentence joins words as "a, b and c".
func sentence(words []string) string {
	last := len(words) - 1
	if last == 0 {
		return words[0]
	}
	return strings.Join(words[:last], ", ") + " and " + words[last]
}

func itOrThem(words []string) string {
	if len(words) == 1 {
		return "it"
	}
	return "them"
}
