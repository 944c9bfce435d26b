package check

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/structpred/structpred/interp/internal/bindings"
)

// A plan is a part, sorted for go/types and settled with what the session has already.
type plan struct {
	imports  map[key]*definition
	problems []problem
	decls    []ast.Decl     // types, constants, functions and methods
	kept     []*ast.GenDecl // types and constants that the session has already, just so
	vars     []ast.Stmt     // declarations of package-level variables
	stmts    []ast.Stmt
	last     *ast.ExprStmt // the last statement of the cell, if it is an expression
	reparsed map[*token.File][]ast.Node
}

// An origin locates a declaration.
type origin struct {
	source *source
	pos    token.Pos
}

func (e environment) plan(source *source, part part) *plan {
	p := &plan{reparsed: map[*token.File][]ast.Node{}}
	p.imports, p.problems = e.resolveImports(part.items)
	var stmts []ast.Stmt
	var inits []*ast.FuncDecl
	for _, item := range part.items {
		switch item := item.(type) {
		case ast.Stmt:
			stmts = append(stmts, item)
		case *ast.GenDecl:
			if item.Tok != token.IMPORT {
				p.decls = append(p.decls, item)
			}
		case *ast.FuncDecl:
			switch {
			case item.Body == nil:
				p.problems = append(p.problems, problem{pos: item.Name.Pos(), msg: "missing function body"})
			case item.Recv == nil && item.Name.Name == "init":
				inits = append(inits, item)
			default:
				p.decls = append(p.decls, item)
			}
		}
	}
	n := e.packageVars(source, stmts)
	p.vars, p.stmts = stmts[:n], slices.Clone(stmts[n:])
	if part.last && len(p.stmts) > 0 {
		p.last, _ = p.stmts[len(p.stmts)-1].(*ast.ExprStmt)
	}
	if stmt := deferOrReturn(stmts); stmt != nil && !part.last {
		p.problems = append(p.problems, problem{
			stmt.Pos(),
			"a defer or return cannot reach past the point where its cell declares a function, type, constant or import again",
			"split the cell, or use another name",
		})
	}
	p.callInitAndMain(inits)
	e.keepUnchanged(source, p)
	e.carryUsers(p)
	return p
}

// keepUnchanged sets aside the types and constants that are declared just as
// before, so that running a cell again does not orphan the values made so far.
func (e environment) keepUnchanged(source *source, p *plan) {
	methods := map[string]map[string]string{}
	for _, decl := range p.decls {
		if recv := receiverName(decl); recv != "" {
			if methods[recv] == nil {
				methods[recv] = map[string]string{}
			}
			methods[recv][decl.(*ast.FuncDecl).Name.Name] = signatureText(decl.(*ast.FuncDecl))
		}
	}
	changed := map[string]bool{}
	change := func(item ast.Node) {
		for _, id := range declaredNames(item) {
			changed[id.Name] = true
		}
	}
	for k := range p.imports {
		changed[k.name] = true
	}
	for _, stmt := range p.vars {
		change(stmt)
	}
	candidates := map[*ast.GenDecl]*definition{}
	for _, decl := range p.decls {
		if def := e.sameDeclaration(source, decl, methods); def != nil {
			candidates[decl.(*ast.GenDecl)] = def
		} else {
			change(decl)
		}
	}
	for settled := false; !settled; {
		settled = true
		for decl, def := range candidates {
			if !e.meansTheSame(def, changed) {
				change(decl)
				delete(candidates, decl)
				settled = false
			}
		}
	}
	p.decls = slices.DeleteFunc(p.decls, func(decl ast.Decl) bool {
		general, _ := decl.(*ast.GenDecl)
		if candidates[general] != nil {
			p.kept = append(p.kept, general)
		}
		return candidates[general] != nil
	})
}

// sameDeclaration returns the session's definition if decl repeats it, along with the methods that it came with.
func (e environment) sameDeclaration(source *source, decl ast.Decl, methods map[string]map[string]string) (def *definition) {
	general, ok := decl.(*ast.GenDecl)
	if !ok {
		return nil
	}
	text := general.Tok.String() + source.tokensOf(general)
	for _, id := range declaredNames(decl) {
		if def = e.find(key{name: id.Name}); def == nil || def.text != text {
			return nil
		}
		for name, signature := range def.methods {
			if methods[id.Name][name] != signature {
				return nil
			}
		}
	}
	return def
}

// meansTheSame reports whether the types, constants and packages that def
// mentions still are what they were.
func (e environment) meansTheSame(def *definition, changed map[string]bool) bool {
	_, ofFunc := def.obj.(*types.Func)
	for name, was := range def.uses {
		if _, isType := was.(*types.TypeName); (isType || !ofFunc) && (changed[name] || e.object(name) != was) {
			return false
		}
	}
	return true
}

// carryUsers declares again the functions that mention a constant that this
// part changes, since they hold its value, or a variable that it turns into a
// function or constant.
func (e environment) carryUsers(p *plan) {
	declared := map[string]bool{}
	var users []key
	for _, decl := range p.decls {
		if recv := receiverName(decl); recv != "" {
			declared[recv+"."+decl.(*ast.FuncDecl).Name.Name] = true
		}
		for _, id := range declaredNames(decl) {
			declared[id.Name] = true
			old := e.object(id.Name)
			if !isValue(old) {
				continue
			}
			for _, k := range slices.Concat(e.users[key{name: id.Name}], slices.Collect(maps.Keys(e.recent))) {
				_, isFunc := e.find(k).obj.(*types.Func)
				if was := e.find(k).uses[id.Name]; isFunc && (was == old || isConst(was)) && !slices.Contains(users, k) {
					users = append(users, k)
				}
			}
		}
	}
	for _, stmt := range slices.Concat(p.vars, p.stmts) {
		for _, id := range declaredNames(stmt) {
			declared[id.Name] = true
		}
	}
	slices.SortFunc(users, func(a, b key) int { return cmp.Compare(e.find(a).origin.pos, e.find(b).origin.pos) })
	for _, k := range users {
		if !declared[k.String()] && e.meansTheSame(e.find(k), declared) {
			p.carry(e.find(k))
		}
	}
}

func isValue(obj types.Object) bool {
	switch obj.(type) {
	case *types.Const, *types.Var:
		return true
	}
	return false
}

func isConst(obj types.Object) bool {
	_, ok := obj.(*types.Const)
	return ok
}

// carry adds the declaration of an earlier cell to the plan.
func (p *plan) carry(def *definition) {
	items := p.reparsed[def.origin.source.file]
	if items == nil {
		again := *def.origin.source
		items, _ = again.parse() // it has parsed before
		p.reparsed[def.origin.source.file] = items
	}
	i := slices.IndexFunc(items, func(item ast.Node) bool { return item.Pos() == def.origin.pos })
	p.decls = append(p.decls, items[i].(ast.Decl))
}

// dropCarried leaves as they were the functions of earlier cells that no
// longer compile. It reports whether there were any.
func (u *unit) dropCarried() bool {
	before := len(u.decls)
	u.decls = slices.DeleteFunc(u.decls, func(decl ast.Decl) bool {
		_, isFunc := decl.(*ast.FuncDecl)
		return isFunc && !u.source.contains(decl.Pos()) &&
			slices.ContainsFunc(u.errs, func(p problem) bool { return within(p.pos, decl) })
	})
	return len(u.decls) < before
}

// dropRetyped leaves as they were the functions of earlier cells that mention
// a name whose type has changed, unless it is still a constant. It reports whether there were any.
func (u *unit) dropRetyped() bool {
	before := len(u.decls)
	u.decls = slices.DeleteFunc(u.decls, func(decl ast.Decl) bool {
		fn, isFunc := decl.(*ast.FuncDecl)
		if !isFunc || u.source.contains(fn.Pos()) {
			return false
		}
		def := u.find(keyOf(u.cell.Info.Defs[fn.Name]))
		for name, now := range u.cell.freeNames(fn) {
			was := def.uses[name]
			if isConst(was) && isConst(now) {
				continue
			}
			if was != nil && !types.Identical(was.Type(), now.Type()) || was == nil && isDefined(now) {
				return true
			}
		}
		return false
	})
	return len(u.decls) < before
}

// isDefined tells what cells define from what is predeclared.
func isDefined(obj types.Object) bool { return obj.Pos().IsValid() }

func keyOf(obj types.Object) key {
	if fn, ok := obj.(*types.Func); ok && receiverType(fn.Signature()) != nil {
		return key{receiverType(fn.Signature()).Obj(), fn.Name()}
	}
	return key{name: obj.Name()}
}

// freeNames returns what the names that decl takes from outside itself resolved to.
func (c *Cell) freeNames(decl ast.Node) map[string]types.Object {
	free := map[string]types.Object{}
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			ast.Inspect(n.X, visit)
			return false
		case *ast.Ident:
			if obj := c.Info.Uses[n]; obj != nil && obj.Parent() != nil && !within(obj.Pos(), decl) {
				free[n.Name] = obj
			}
		}
		return true
	}
	ast.Inspect(decl, visit)
	return free
}

// define completes the cell of a unit that has no errors, and adds its definitions to the environment.
func (u *unit) define() {
	cell := u.cell
	u.fillBody()
	maps.Copy(u.recent, u.imports)
	for _, instance := range cell.Info.Instances {
		u.instances = append(u.instances, instance.Type)
	}
	add := func(obj types.Object, doc string) *definition {
		k := keyOf(obj)
		if old := u.find(k); old != nil && k.recv == nil && u.replaces(obj, old.obj) {
			cell.Replaces[obj] = old.obj
		} else if awaited := u.awaited[k.name]; awaited != nil && u.replaces(obj, awaited) {
			cell.Replaces[obj] = awaited
		}
		def := &definition{obj: cmp.Or(cell.Replaces[obj], obj), latest: obj, doc: doc}
		cell.defs[k], u.recent[k] = def, def
		return def
	}
	for _, decl := range u.kept {
		for _, id := range declaredNames(decl) {
			def := *u.find(key{name: id.Name})
			def.doc = decl.Doc.Text()
			cell.defs[key{name: id.Name}] = &def
		}
	}
	for _, stmt := range slices.Concat(u.vars, u.stmts) {
		for _, v := range u.variables([]ast.Stmt{stmt}) {
			v.SetKind(types.PackageVar)
			cell.Globals = append(cell.Globals, v)
			cell.variables = append(cell.variables, add(v, u.source.docBefore(stmt.Pos())))
		}
	}
	for _, decl := range u.decls {
		u.defineDeclaration(decl, add)
	}
	for _, def := range cell.defs { // only now is Replaces complete
		for k, obj := range def.needs {
			def.needs[k] = cmp.Or(cell.Replaces[obj], obj)
		}
	}
	for _, fn := range cell.Funcs {
		if def := cell.defs[key{name: receiverName(fn)}]; def != nil && def.methods != nil && u.source.contains(def.origin.pos) {
			def.methods[fn.Name.Name] = signatureText(fn)
		}
	}
}

func (u *unit) defineDeclaration(decl ast.Decl, add func(types.Object, string) *definition) {
	source := u.sources[bindings.Fset.File(decl.Pos())]
	uses := u.cell.freeNames(decl)
	for name, obj := range uses {
		if uses[name] = cmp.Or(u.cell.Replaces[obj], obj); !isDefined(obj) {
			uses[name] = nil
		}
	}
	names := declaredNames(decl)
	var doc, text string
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Name.Name == "_" {
			return
		}
		u.cell.Funcs = append(u.cell.Funcs, decl)
		names, doc, text = []*ast.Ident{decl.Name}, decl.Doc.Text(), signatureText(decl)
	case *ast.GenDecl:
		doc, text = decl.Doc.Text(), decl.Tok.String()+source.tokensOf(decl)
	}
	needs := u.cell.needsOf(decl, u.pkg)
	for _, id := range names {
		obj := u.cell.Info.Defs[id]
		def := add(obj, doc)
		def.origin, def.text, def.uses, def.needs = origin{source, decl.Pos()}, text, uses, needs
		if typeName, ok := obj.(*types.TypeName); ok {
			u.cell.Types = append(u.cell.Types, typeName)
			def.methods = map[string]string{}
		}
	}
}

// replaces reports whether obj takes the place of old, so that earlier functions see it.
func (u *unit) replaces(obj, old types.Object) bool {
	_, isVar := obj.(*types.Var)
	_, wasVar := old.(*types.Var)
	_, isFunc := obj.(*types.Func)
	_, wasFunc := old.(*types.Func)
	return (isVar && wasVar || isFunc && wasFunc) && old.Pkg() == u.pkg && types.Identical(obj.Type(), old.Type())
}
