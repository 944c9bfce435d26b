package check

import (
	"go/ast"
	"go/token"
)

// This file serves a worker that takes over from another.

// Imports returns the paths that a cell imports.
func Imports(text string) (paths []string) {
	items, _ := newSource(token.NewFileSet(), "", text).parse() // what can be made out will do
	for spec := range importSpecs(items) {
		paths = append(paths, importPath(spec))
	}
	return paths
}

// A Piece is one declaration of a cell, or the line of one import.
type Piece struct {
	Names  []string
	IsFunc bool
	Text   string // the cell, with all the rest blanked out
}

// Pieces returns the imports, types, constants and functions of a cell.
func Pieces(text string) (pieces []Piece) {
	s := newSource(token.NewFileSet(), "", text)
	items, _ := s.parse() // it has parsed before
	for spec := range importSpecs(items) {
		pieces = append(pieces, Piece{Names: []string{importName(spec)}, Text: "import " + s.slice(spec.Pos(), spec.End())})
	}
	for _, item := range items {
		piece, keyword := Piece{}, ""
		for _, id := range declaredNames(item) {
			piece.Names = append(piece.Names, id.Name)
		}
		switch decl := item.(type) {
		case ast.Stmt:
			continue
		case *ast.FuncDecl:
			if piece.IsFunc = true; decl.Recv != nil {
				piece.Names = []string{receiverName(decl) + "." + decl.Name.Name}
			}
		case *ast.GenDecl:
			if decl.Tok == token.IMPORT {
				continue
			}
			if decl.Pos() == decl.Specs[0].Pos() { // one of a group
				keyword = "type "
			}
		}
		before := []byte(s.text[:s.offset(item.Pos())])
		blank(before)
		piece.Text = keyword + string(before[min(len(keyword), len(before)):]) + s.slice(item.Pos(), item.End())
		pieces = append(pieces, piece)
	}
	return pieces
}

// Declarations returns a cell with its statements blanked out.
func Declarations(text string) string {
	decls, _, _ := newSource(token.NewFileSet(), "", text).separate() // it has parsed before
	return string(decls)
}

// Undefine takes away the name of a variable. The functions that use it keep it,
// and see the next variable that is declared with that name and type.
func (s *Session) Undefine(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if def := s.defs[key{name: name}]; def != nil {
		s.awaited[name] = def.obj
		delete(s.defs, key{name: name})
	}
}
