package check

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// The limits on a cell, far above real use.
const (
	maxCellBytes = 4 << 20
	maxBrackets  = 200    // open at once
	maxDepth     = 10_000 // of the syntax tree, which a+b+c+… deepens without brackets
)

// go/parser reads only whole files. So a cell is parsed twice, once as the
// declarations of a file with its statements blanked out, and once the other
// way round as the body of a function. Blanking keeps every position.
const (
	filePrefix = "package p\n"
	bodyPrefix = "package p\nfunc _() {\n"
	bodySuffix = "\n}"
)

// reservePrefix makes room below the next file of fset for the positions of a prefix.
func reservePrefix(fset *token.FileSet) {
	if fset.Base() < 2*len(bodyPrefix) {
		fset.AddFile("", -1, 2*len(bodyPrefix))
	}
}

// A source is the text of a cell.
type source struct {
	file *token.File
	text string

	// Set by parse.
	hasPackageClause bool
	comments         []*ast.CommentGroup
}

func newSource(fset *token.FileSet, name, text string) *source {
	reservePrefix(fset)
	if rest, ok := strings.CutPrefix(text, "\uFEFF"); ok {
		text = "   " + rest // a byte order mark, which only a file may start with
	}
	file := fset.AddFile(name, -1, len(text)+len(bodySuffix))
	file.SetLinesForContent([]byte(text + bodySuffix))
	return &source{file: file, text: text}
}

func (s *source) offset(pos token.Pos) int { return min(max(int(pos)-s.file.Base(), 0), len(s.text)) }

func (s *source) contains(pos token.Pos) bool {
	return s.file.Base() <= int(pos) && int(pos) <= s.file.Base()+s.file.Size()
}

func (s *source) slice(from, to token.Pos) string { return s.text[s.offset(from):s.offset(to)] }

// locate returns the position of pos and the line that holds it.
func (s *source) locate(pos token.Pos) (token.Position, string) {
	position := s.file.Position(s.file.Pos(s.offset(pos)))
	line, _, _ := strings.Cut(s.text[position.Offset-position.Column+1:], "\n")
	return position, strings.TrimSuffix(line, "\r")
}

// A lexeme is a token with its place in some text.
type lexeme struct {
	tok    token.Token
	offset int
	text   string // "\n" for a semicolon that the scanner inserted
}

func (l lexeme) opens() bool {
	return l.tok == token.LPAREN || l.tok == token.LBRACK || l.tok == token.LBRACE
}

func (l lexeme) closes() bool {
	return l.tok == token.RPAREN || l.tok == token.RBRACK || l.tok == token.RBRACE
}

// scan returns the tokens of text, comments included if the mode says so, and the lexical errors.
func scan(text string, mode scanner.Mode) ([]lexeme, scanner.ErrorList) {
	var errs scanner.ErrorList
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, []byte(text), func(pos token.Position, msg string) {
		if len(errs) < 10 {
			errs.Add(pos, msg)
		}
	}, mode)
	var lexemes []lexeme
	for {
		pos, tok, lit := s.Scan()
		if tok == token.EOF {
			return lexemes, errs
		}
		lexemes = append(lexemes, lexeme{tok, file.Offset(pos), cmp.Or(lit, tok.String())})
	}
}

// withoutShebang turns a first line of "#!…" into a comment.
func withoutShebang(text string) string {
	if rest, ok := strings.CutPrefix(text, "#!"); ok {
		return "//" + rest
	}
	return text
}

// parse returns the top-level items of the cell in order. Each is an *ast.FuncDecl, an
// *ast.GenDecl of imports, constants or one type, or an ast.Stmt. With a syntax
// error, it also returns what could be made out.
func (s *source) parse() ([]ast.Node, *Error) {
	if len(s.text) > maxCellBytes {
		return nil, &Error{
			Pos:  token.Position{Filename: s.file.Name(), Line: 1, Column: 1},
			Msg:  fmt.Sprintf("the cell has %d bytes, and the limit is %d", len(s.text), maxCellBytes),
			Hint: "keep data in a file, and read it",
		}
	}
	decls, stmts, err := s.separate()
	if decls == nil {
		return nil, err
	}
	file, declErr := s.parseView(filePrefix, decls, "\n")
	wrapper, stmtErr := s.parseView(bodyPrefix, stmts, bodySuffix)
	s.comments = slices.Concat(file.Comments, wrapper.Comments)
	slices.SortStableFunc(s.comments, func(a, b *ast.CommentGroup) int { return cmp.Compare(a.End(), b.End()) })

	var items []ast.Node
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			items = append(items, decl)
		case *ast.GenDecl:
			items = append(items, splitTypeGroup(decl)...)
		}
	}
	if len(wrapper.Decls) > 0 {
		for _, stmt := range wrapper.Decls[0].(*ast.FuncDecl).Body.List {
			if _, empty := stmt.(*ast.EmptyStmt); !empty {
				items = append(items, stmt)
			}
		}
	}
	slices.SortStableFunc(items, func(a, b ast.Node) int { return cmp.Compare(a.Pos(), b.Pos()) })

	for _, other := range []*Error{declErr, stmtErr} {
		if other != nil && (err == nil || other.Pos.Offset < err.Pos.Offset) {
			err = other
		}
	}
	if tooDeep := s.checkDepth(items); tooDeep != nil {
		return nil, tooDeep
	}
	return items, err
}

// separate returns the text with only its declarations, and with only its
// statements. Variable declarations count as statements.
func (s *source) separate() (decls, stmts []byte, err *Error) {
	text := withoutShebang(s.text)
	lexemes, _ := scan(text, 0) // the parser repeats the errors
	decls, stmts = []byte(text+" "), []byte(text+" ")
	var open []lexeme
	start := 0
	for i, l := range lexemes {
		switch {
		case l.opens():
			if open = append(open, l); len(open) > maxBrackets {
				return nil, nil, s.errorf(s.file.Pos(l.offset), "brackets are nested more than %d deep", maxBrackets)
			}
		case l.closes() && len(open) == 0:
			err = cmp.Or(err, s.errorf(s.file.Pos(l.offset), "syntax error: unexpected %s", l.text))
		case l.closes():
			open = open[:len(open)-1]
		}
		if i < len(lexemes)-1 && (l.tok != token.SEMICOLON || len(open) > 0) {
			continue
		}
		item := lexemes[start : i+1]
		from, to := item[0].offset, min(l.offset+len(l.text), len(text))
		if before := item[max(len(item)-2, 0)]; l.text == "\n" {
			to = endOfComment(text, before.offset, to)
		}
		switch {
		case start == 0 && len(item) == 3 && item[0].tok == token.PACKAGE && item[1].tok == token.IDENT:
			s.hasPackageClause = true
			blank(decls[from:to])
			blank(stmts[from:to])
		case isGenericMethod(item):
			refusal := s.errorf(s.file.Pos(from), "a cell cannot declare a generic method")
			refusal.Hint = "write a generic function, with the receiver as a parameter"
			return nil, nil, refusal
		case isDeclaration(item):
			blank(stmts[from:to])
		default:
			blank(decls[from:to])
		}
		start = i + 1
	}
	if len(open) > 0 {
		last := open[len(open)-1]
		unclosed := s.errorf(s.file.Pos(last.offset), "syntax error: this %s is never closed", last.text)
		unclosed.Pos.Offset = len(strings.TrimRight(text, " \t\r\n")) // any error before the end says more
		err = cmp.Or(err, unclosed)
	}
	return decls, stmts, err
}

// endOfComment moves the offset to past the /* comment */ that it is within, if
// there is one. Such a comment ends a statement at its first newline. A token starts at from.
func endOfComment(text string, from, to int) int {
	if !strings.Contains(text[from:to], "/*") {
		return to
	}
	if l, ok := tokenAround(text[from:to]); ok && l.tok == token.COMMENT {
		if end := strings.Index(text[to:], "*/"); end >= 0 {
			return to + end + len("*/")
		}
	}
	return to
}

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

func isDeclaration(item []lexeme) bool {
	switch item[0].tok {
	case token.IMPORT, token.CONST, token.TYPE:
		return true
	case token.FUNC:
	default:
		return false
	}
	// A method has a name and parameters after the first parentheses, and a literal has not.
	depth := 0
	for i, l := range item[1:] {
		switch {
		case l.opens():
			depth++
		case l.closes():
			depth--
		case depth == 0:
			return l.tok == token.IDENT && (i == 0 || i+2 < len(item) && item[i+2].tok == token.LPAREN)
		}
		if depth == 1 && i > 0 && l.opens() {
			return false
		}
	}
	return false
}

// parseView parses a view of the text, so that its nodes have positions in s.file.
func (s *source) parseView(prefix string, view []byte, suffix string) (*ast.File, *Error) {
	fset := token.NewFileSet()
	fset.AddFile("", s.file.Base()-len(prefix)-1, 0)
	text := prefix + string(view[:len(s.text)]) + suffix
	// Without AllErrors the parser gives up early on garbage, but it counts misplaced imports too.
	mode := parser.ParseComments | parser.SkipObjectResolution
	if prefix == filePrefix {
		mode |= parser.AllErrors
	}
	file, err := parser.ParseFile(fset, "", text, mode)
	var list scanner.ErrorList
	errors.As(err, &list)
	list = slices.DeleteFunc(list, func(e *scanner.Error) bool { return strings.HasPrefix(e.Msg, "imports must appear before") })
	if len(list) == 0 {
		return file, nil
	}
	first := slices.MinFunc(list, func(a, b *scanner.Error) int { return cmp.Compare(a.Pos.Offset, b.Pos.Offset) })
	offset, msg := max(first.Pos.Offset-len(prefix), 0), first.Msg
	if offset > len(s.text) {
		offset = len(strings.TrimRight(s.text, " \t\r\n"))
		if expected, _, ok := strings.Cut(msg, ", found "); ok {
			msg = expected + ", found the end of the cell"
		}
	}
	if strings.HasPrefix(msg, "expected '(', found ") && strings.HasSuffix(strings.TrimSpace(s.text[:offset]), "func") {
		msg = "a function inside another has no name: write name := func(…) {…}"
	}
	syntaxErr := s.errorf(s.file.Pos(offset), "syntax error: %s", msg)
	if msg == "illegal rune literal" {
		syntaxErr.Hint = "single quotes hold one character; a string takes double quotes"
	}
	return file, syntaxErr
}

// splitTypeGroup gives each type of "type ( … )" a declaration of its own.
func splitTypeGroup(decl *ast.GenDecl) []ast.Node {
	if decl.Tok != token.TYPE || !decl.Lparen.IsValid() {
		return []ast.Node{decl}
	}
	var items []ast.Node
	for _, spec := range decl.Specs {
		doc := cmp.Or(spec.(*ast.TypeSpec).Doc, decl.Doc)
		items = append(items, &ast.GenDecl{Doc: doc, TokPos: spec.Pos(), Tok: token.TYPE, Specs: []ast.Spec{spec}})
	}
	return items
}

func (s *source) checkDepth(items []ast.Node) (err *Error) {
	for _, item := range items {
		ast.PreorderStack(item, nil, func(_ ast.Node, stack []ast.Node) bool {
			if len(stack) > maxDepth && err == nil {
				err = s.errorf(item.Pos(), "an expression or statement is nested more than %d deep", maxDepth)
			}
			return err == nil
		})
	}
	return err
}

// docBefore returns the comment that ends on the line above pos.
func (s *source) docBefore(pos token.Pos) string {
	i, _ := slices.BinarySearchFunc(s.comments, pos, func(c *ast.CommentGroup, pos token.Pos) int { return cmp.Compare(c.End(), pos) })
	if i == 0 {
		return ""
	}
	comment := s.comments[i-1]
	at, line := s.locate(comment.Pos())
	if s.file.Line(comment.End()) != s.file.Line(pos)-1 || strings.TrimSpace(line[:at.Column-1]) != "" {
		return ""
	}
	return comment.Text()
}
