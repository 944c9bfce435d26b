package check

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
)

// Export returns a Go program that does what the cells do when run in order,
// and prints their results as text.
//
// The statements become the body of main. A variable stays there unless a
// function needs it, a name that has had several meanings gets a suffix for the
// earlier ones, and a function that was edited keeps all its versions.
func Export(cells []Source) ([]byte, error) {
	s := NewSession()
	x := &exporter{
		Session: s,
		first:   map[types.Object]types.Object{},
		hoisted: map[types.Object]bool{},
		names:   map[types.Object]string{},
		imports: map[[2]string]string{},
		helpers: map[string]string{},
		taken:   map[string]bool{"main": true, "init": true},
		spelled: map[string]bool{},
	}
	defer func() {
		for _, source := range s.sources {
			s.removeSource(source)
		}
	}()
	for i, src := range cells {
		units := map[*Cell]*unit{}
		cell, err := s.check(s.addSource(fmt.Sprint("cell", i+1), src.Text), func(u *unit) { units[u.cell] = u })
		if err != nil {
			return nil, err
		}
		for cell.cut(src.Steps); cell != nil; cell = cell.Next {
			x.units = append(x.units, units[cell])
			s.commit(cell)
			maps.Copy(x.first, cell.Replaces)
		}
	}
	x.hoist()
	x.assignNames()
	return finish(x.program())
}

type exporter struct {
	*Session
	units    []*unit
	first    map[types.Object]types.Object // every cell's Replaces
	hoisted  map[types.Object]bool         // the variables that move to package level
	names    map[types.Object]string
	imports  map[[2]string]string      // the name in the program, by name in the cells and path
	helpers  map[string]string         // the name in the program, by usual name
	versions map[types.Object][]string // the declarations of each function, with versionMark after its name
	edited   map[types.Object]edition  // the functions that have several versions
	taken    map[string]bool           // package-level names
	spelled  map[string]bool           // every identifier of the cells
}

func (x *exporter) root(obj types.Object) types.Object {
	if fn, ok := obj.(*types.Func); ok {
		obj = fn.Origin()
	}
	return cmp.Or(x.first[obj], obj)
}

// hoist decides which variables cannot be local to main.
func (x *exporter) hoist() {
	var groups [][]types.Object // declared together
	for _, u := range x.units {
		for _, decl := range u.decls {
			for _, obj := range u.cell.freeNames(decl) {
				x.hoisted[x.root(obj)] = true
			}
		}
		inOwnFunc := deferOrReturn(u.cell.Body) != nil
		for _, stmt := range u.cell.Body {
			var group []types.Object
			_, isDecl := unlabeled(stmt).(*ast.DeclStmt)
			for _, id := range declaredNames(stmt) {
				group = append(group, x.root(u.cell.Info.ObjectOf(id)))
			}
			for _, id := range declaredNames(stmt) {
				if inOwnFunc || isDecl && len(group) > 1 && x.first[u.cell.Info.Defs[id]] != nil {
					x.hoisted[x.root(u.cell.Info.ObjectOf(id))] = true
				}
			}
			groups = append(groups, group)
		}
	}
	// One statement cannot both assign to a package's variable and declare a local one.
	for changed := true; changed; {
		changed = false
		for _, group := range groups {
			for _, obj := range group {
				if !x.hoisted[obj] && slices.ContainsFunc(group, func(other types.Object) bool { return x.hoisted[other] }) {
					x.hoisted[obj], changed = true, true
				}
			}
		}
	}
}

func unlabeled(stmt ast.Stmt) ast.Stmt {
	if labeled, ok := stmt.(*ast.LabeledStmt); ok {
		return unlabeled(labeled.Stmt)
	}
	return stmt
}

func (x *exporter) program() string {
	x.collectVersions()
	var decls, body strings.Builder
	for _, u := range x.units {
		for _, v := range u.cell.Globals {
			if x.hoisted[v] {
				fmt.Fprintf(&decls, "var %s %s\n\n", x.names[v], x.spell(v.Type()))
			}
		}
		for _, decl := range u.decls {
			fn, isFunc := decl.(*ast.FuncDecl)
			if !isFunc {
				decls.WriteString(x.declaration(u, decl) + "\n\n")
			} else if slices.Contains(u.cell.Funcs, fn) {
				x.function(u, fn, &decls, &body)
			}
		}
		x.statements(u, &body)
	}
	if name := x.names[x.ctx()]; name != "" {
		fmt.Fprintf(&decls, "var %s = %s.Background()\n\n", name, x.importName("context", "context"))
	}
	setup, helpers := x.setup(), x.helperSource()

	var standard, others []string
	for key, name := range x.imports {
		spec := fmt.Sprintf("%q\n", key[1])
		if name != packageName(key[1]) {
			spec = name + " " + spec
		}
		if isStandard(key[1]) {
			standard = append(standard, spec)
		} else {
			others = append(others, spec)
		}
	}
	imports := ""
	if len(x.imports) > 0 {
		imports = "import (\n" + strings.Join(standard, "") + "\n" + strings.Join(others, "") + ")\n\n"
	}
	return fmt.Sprintf("package main\n\n%s%sfunc main() {\n%s\n}\n%s", imports, &decls, strings.TrimSpace(setup+body.String()), helpers)
}

// setup gives gonum the kernels that it has in a session, so that it rounds alike.
func (x *exporter) setup() string {
	for key := range x.imports {
		if strings.HasPrefix(key[1], "gonum.org/v1/gonum/") {
			return fmt.Sprintf("%s.Use(%s.BLAS())\n\n", x.importName("blas64", "gonum.org/v1/gonum/blas/blas64"), x.importName("sp", module+"/lib/sp"))
		}
	}
	return ""
}

func (x *exporter) statements(u *unit, body *strings.Builder) {
	var lines []string
	comment := func(pos token.Pos) {
		for line := range strings.Lines(u.source.docBefore(pos)) {
			lines = append(lines, "// "+strings.TrimSuffix(line, "\n"))
		}
	}
	for _, stmt := range u.cell.Body {
		if call, ok := stmt.(*ast.ExprStmt); !ok || !isImplicit(call) {
			comment(stmt.Pos())
		}
		lines = append(lines, x.statement(u, stmt))
	}
	if result := u.cell.Result; result != nil {
		comment(result.Pos())
		lines = append(lines, x.result(u, result))
	}
	if len(lines) == 0 {
		return
	}
	if deferOrReturn(u.cell.Body) != nil {
		lines = slices.Concat([]string{"func() {"}, lines, []string{"}()"})
	}
	body.WriteString(strings.Join(lines, "\n") + "\n\n")
}

// isImplicit reports whether stmt is a call that callInitAndMain made up.
func isImplicit(stmt *ast.ExprStmt) bool {
	call, ok := stmt.X.(*ast.CallExpr)
	return ok && call.Lparen == call.Rparen
}

func (x *exporter) statement(u *unit, stmt ast.Stmt) string {
	declares := func(names []*ast.Ident) bool {
		return slices.ContainsFunc(names, func(id *ast.Ident) bool {
			obj := u.cell.Info.Defs[id]
			return id.Name != "_" && obj != nil && x.root(obj) == obj && !x.hoisted[obj]
		})
	}
	switch stmt := stmt.(type) {
	case *ast.LabeledStmt:
		return x.text(u, stmt.Label) + ":\n" + x.statement(u, stmt.Stmt)
	case *ast.ExprStmt:
		if !isImplicit(stmt) {
			break
		}
		if init, ok := stmt.X.(*ast.CallExpr).Fun.(*ast.FuncLit); ok {
			return "func() " + x.text(u, init.Body) + "()"
		}
		return x.identifier(u, stmt.X.(*ast.CallExpr).Fun.(*ast.Ident), nil) + "()"
	case *ast.AssignStmt:
		if stmt.Tok == token.DEFINE && !declares(declaredNames(stmt)) {
			return list(x, u, stmt.Lhs) + " = " + list(x, u, stmt.Rhs)
		}
	case *ast.DeclStmt:
		decl := stmt.Decl.(*ast.GenDecl)
		if decl.Tok != token.VAR {
			break
		}
		var lines []string
		for _, spec := range decl.Specs {
			spec := spec.(*ast.ValueSpec)
			lines = append(lines, x.valueSpec(u, spec, declares(spec.Names) || spec.Names[0].Name == "_" && len(spec.Names) == 1)...)
		}
		return strings.Join(lines, "\n")
	}
	return x.text(u, stmt)
}

// valueSpec writes a declaration of variables, or else the assignments that have its effect.
func (x *exporter) valueSpec(u *unit, spec *ast.ValueSpec, declare bool) (lines []string) {
	names, values := list(x, u, spec.Names), ""
	if len(spec.Values) > 0 {
		values = " = " + list(x, u, spec.Values)
	}
	switch {
	case declare && spec.Type != nil:
		return []string{"var " + names + " " + x.text(u, spec.Type) + values}
	case declare:
		return []string{"var " + names + values}
	case values != "":
		return []string{names + values}
	}
	for _, id := range spec.Names {
		if x.first[u.cell.Info.Defs[id]] != nil {
			lines = append(lines, fmt.Sprintf("%s = *new(%s)", x.text(u, id), x.text(u, spec.Type)))
		}
	}
	return lines
}

func (x *exporter) result(u *unit, result ast.Expr) string {
	t := u.cell.Info.TypeOf(result)
	if call, ok := result.(*ast.CallExpr); ok && u.cell.Dropped[call] {
		tuple, ok := t.(*types.Tuple)
		if !ok {
			return x.text(u, result)
		}
		if tuple.Len() == 2 {
			t = tuple.At(0).Type()
		}
	}
	// Numbers look the same either way, and the program may then need no module.
	if basic, ok := t.(*types.Basic); ok && basic.Info()&(types.IsNumeric|types.IsBoolean) != 0 {
		return x.importName("fmt", "fmt") + ".Println(" + x.text(u, result) + ")"
	}
	return x.helper("show", "show") + "(" + x.text(u, result) + ")"
}
