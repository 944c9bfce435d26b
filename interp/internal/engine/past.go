package engine

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"sync"
	"weak"

	"github.com/structpred/structpred/interp/internal/bindings"
	"github.com/structpred/structpred/interp/internal/check"
	"github.com/structpred/structpred/interp/internal/engine/support"
)

// The past of an engine is what another needs in order to have the same
// definitions. Both label a variable, type or function by its place in that past.
// It keeps no value alive.
type past struct {
	cells     []pastCell
	files     map[*token.File]int // the index of each cell
	variables map[weak.Pointer[byte]]pastVariable
	assigned  map[string]bool // the variables of packages that cells set, as "path.Name"

	runsMu sync.Mutex // [Engine.Do] holds no other
	runs   []weak.Pointer[support.Run]

	// While the engine takes over, it holds on to all that may be given a value.
	storage map[string]reflect.Value
	funcs   map[string]*support.Func
}

// A pastCell is a cell that took effect, or the loss of some variables.
type pastCell struct {
	Name      string
	Source    check.Source
	Variables []declared // in the order of their declarations
	Undefined []string
}

type declared struct{ Name, Type string }

type pastVariable struct {
	label string
	v     *types.Var
}

func newPast() past {
	return past{files: map[*token.File]int{}, variables: map[weak.Pointer[byte]]pastVariable{}, assigned: map[string]bool{}}
}

func variableLabel(cell, i int) string { return fmt.Sprint(cell, "/", i) }

// label locates a position in the past, or returns "" for one outside the cells.
func (p *past) label(pos token.Pos) string {
	file := bindings.Fset.File(pos)
	if i, ok := p.files[file]; ok {
		return fmt.Sprint("@", i, ":", file.Offset(pos))
	}
	return ""
}

// noteFunc labels a function that the present cell has caused to be lowered.
func (p *past) noteFunc(fn *support.Func, pos token.Pos, typeArguments []types.Type) {
	if at := p.label(pos); at != "" {
		if fn.Label = fmt.Sprint(len(p.cells), at, typeArguments); p.funcs != nil {
			p.funcs[fn.Label] = fn
		}
	}
}

// notePart records the variables of a part of the present cell, which is compiled.
func (e *Engine) notePart(cell *check.Cell) {
	present := &e.past.cells[len(e.past.cells)-1]
	for _, v := range cell.Globals {
		e.noteVariable(variableLabel(len(e.past.cells)-1, len(present.Variables)), v)
		present.Variables = append(present.Variables, declared{v.Name(), types.TypeString(v.Type(), func(pkg *types.Package) string {
			if pkg == e.session.Package() {
				return ""
			}
			return pkg.Name()
		})})
	}
	e.past.noteAssignments(cell, &ast.BlockStmt{List: cell.Body})
	for _, fn := range cell.Funcs {
		e.past.noteAssignments(cell, fn)
	}
}

func (e *Engine) noteVariable(label string, v *types.Var) {
	if storage := e.program.Variable(v); storage.Type().Size() > 0 {
		if e.past.variables[weak.Make((*byte)(storage.Addr().UnsafePointer()))] = (pastVariable{label, v}); e.past.storage != nil {
			e.past.storage[label] = storage
		}
	}
}

func (p *past) noteAssignments(cell *check.Cell, code ast.Node) {
	for n := range ast.Preorder(code) {
		var targets []ast.Expr
		switch n := n.(type) {
		case *ast.AssignStmt:
			targets = n.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{n.X}
		}
		for _, target := range targets {
			// Each worker has its own standard streams.
			if v := packageVariable(cell.Info, target); v != nil && v.Pkg().Path() != "os" {
				p.assigned[v.Pkg().Path()+"."+v.Name()] = true
			}
		}
	}
}

// packageVariable returns the imported variable that e is, or is a part of.
func packageVariable(info *types.Info, e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v, ok := info.Uses[e].(*types.Var); ok && !v.IsField() && bindings.Owns(v.Pkg()) {
			return v
		}
	case *ast.SelectorExpr:
		if info.Selections[e] == nil {
			return packageVariable(info, e.Sel)
		}
		return packageVariable(info, e.X)
	case *ast.IndexExpr:
		return packageVariable(info, e.X)
	case *ast.StarExpr:
		return packageVariable(info, e.X)
	}
	return nil
}

func (p *past) noteRun(run *support.Run) {
	p.runsMu.Lock()
	defer p.runsMu.Unlock()
	p.runs = append(slices.DeleteFunc(p.runs, func(r weak.Pointer[support.Run]) bool { return r.Value() == nil }), weak.Make(run))
}
