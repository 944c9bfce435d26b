package check

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A cell that fails keeps the steps that it finished. The first step of each of
// its parts declares the functions, types and constants, and each statement of
// the Body is one more.

// A Source is the text of a cell, and how much of it counts.
type Source struct {
	Text  string
	Steps int // those that it finished before it failed, or 0 for a cell that ran to its end
}

// Steps returns the number of steps of this part.
func (c *Cell) Steps() int { return 1 + len(c.Body) }

// Cut drops all but the first steps of a cell, which has not been committed.
// It leaves the cell whole if steps is 0.
func (s *Session) Cut(cell *Cell, steps int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cell.cut(steps)
}

func (c *Cell) cut(steps int) {
	if steps <= 0 {
		return
	}
	if steps > c.Steps() && c.Next != nil {
		c.Next.cut(steps - c.Steps())
		return
	}
	c.Next.rollBack()
	finished := min(steps-1, len(c.Body))
	rest := c.Body[finished:]
	c.Body, c.Result, c.Next = slices.Clip(c.Body[:finished]), nil, nil
	undeclared := map[types.Object]bool{}
	for _, stmt := range rest {
		for _, id := range declaredNames(stmt) {
			undeclared[c.Info.Defs[id]] = true
		}
		if labeled, ok := stmt.(*ast.LabeledStmt); ok { // a finished statement may have a goto
			empty := &ast.EmptyStmt{Semicolon: labeled.Colon, Implicit: true}
			c.Body = append(c.Body, &ast.LabeledStmt{Label: labeled.Label, Colon: labeled.Colon, Stmt: empty})
		}
	}
	c.dropVariables(undeclared)
}

// dropVariables takes back the declarations of some variables. One that a
// function of the cell uses stays in Globals, though its name does not lead to it.
func (c *Cell) dropVariables(dropped map[types.Object]bool) {
	used := map[types.Object]bool{}
	for _, def := range c.defs {
		for _, obj := range def.uses {
			used[obj] = true
		}
	}
	for _, def := range c.variables {
		delete(c.defs, keyOf(def.obj))
	}
	var declared []*definition
	for _, def := range c.variables {
		if !dropped[def.latest] {
			declared, c.defs[keyOf(def.obj)] = append(declared, def), def
			continue
		}
		if c.dropped = append(c.dropped, def.latest); used[def.obj] {
			c.awaited = append(c.awaited, def.obj)
		} else {
			c.Globals = slices.DeleteFunc(c.Globals, func(v *types.Var) bool { return v == def.latest })
		}
	}
	c.variables = declared
}

// ungrouped gives each line of a "var ( … )" a statement of its own, and so a step.
func ungrouped(stmts []ast.Stmt) []ast.Stmt {
	var all []ast.Stmt
	for _, stmt := range stmts {
		group, ok := stmt.(*ast.DeclStmt)
		if !ok || len(group.Decl.(*ast.GenDecl).Specs) < 2 {
			all = append(all, stmt)
			continue
		}
		for _, spec := range group.Decl.(*ast.GenDecl).Specs {
			all = append(all, &ast.DeclStmt{Decl: &ast.GenDecl{TokPos: spec.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}}})
		}
	}
	return all
}
