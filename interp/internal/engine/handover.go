package engine

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"go/types"
	"io"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/bindings"
	"github.com/structpred/structpred/interp/internal/check"
	"github.com/structpred/structpred/interp/internal/engine/carry"
	"github.com/structpred/structpred/interp/internal/engine/lower"
	"github.com/structpred/structpred/interp/internal/engine/support"
	"github.com/structpred/structpred/lib"
)

// An engine hands its session over to one in a worker with more packages. That
// one checks and compiles the same cells, runs none of them, and has package carry
// fill the variables.

// A handover comes before the values.
type handover struct {
	Cells      []pastCell
	Names      map[string]string // of the variables, by label
	Earlier    map[string]bool   // the labels of those that only earlier functions still have
	Goroutines bool              // some were running
}

// HandOver stops the cells' goroutines, and writes the session for [Engine.TakeOver].
func (e *Engine) HandOver(w io.Writer) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	h := handover{Cells: e.past.cells, Names: map[string]string{}, Earlier: map[string]bool{}, Goroutines: e.stopAll()}
	runtime.GC() // so that the variables which nothing can reach are gone
	var variables []carry.Variable
	for storage, known := range e.past.variables {
		if p := storage.Value(); p != nil {
			variables = append(variables, carry.Variable{Label: known.label, Value: reflect.NewAt(e.program.Types().Real(known.v.Type()), unsafe.Pointer(p)).Elem()})
			now, ok := e.session.Lookup(known.v.Name()).(*types.Var)
			h.Names[known.label], h.Earlier[known.label] = known.v.Name(), !ok || e.program.Variable(now).Addr().UnsafePointer() != unsafe.Pointer(p)
		}
	}
	for name, v := range e.assignedVariables() {
		variables, h.Names[name] = append(variables, carry.Variable{Label: name, Value: v}), name[strings.LastIndex(name, "/")+1:]
	}
	if err := gob.NewEncoder(w).Encode(h); err != nil {
		return err
	}
	return carry.Save(w, e.carrier(), variables)
}

// stopAll stops every run, and reports whether any had a goroutine.
func (e *Engine) stopAll() (some bool) {
	e.past.runsMu.Lock()
	defer e.past.runsMu.Unlock()
	deadline := time.Now().Add(250 * time.Millisecond)
	for _, r := range e.past.runs {
		if run := r.Value(); run != nil {
			some = some || run.Live()
			for run.Stop(&support.Failure{Cause: support.Interrupted}); run.Live() && time.Now().Before(deadline); {
				time.Sleep(time.Millisecond)
			}
		}
	}
	return some
}

func (e *Engine) assignedVariables() map[string]reflect.Value {
	variables := map[string]reflect.Value{}
	for name := range e.past.assigned {
		dot := strings.LastIndex(name, ".")
		variables[name], _ = bindings.Symbol(name[:dot], name[dot+1:])
	}
	return variables
}

func (e *Engine) carrier() *carry.Program {
	labels := map[reflect.Type]string{}
	for source, real := range e.program.Types().All() {
		if named, ok := source.(*types.Named); ok {
			labels[real] = e.past.label(named.Obj().Pos())
		} else {
			labels[real] = ""
		}
	}
	return &carry.Program{
		Types:   maps.Keys(labels),
		Label:   func(t reflect.Type) string { return labels[support.Successor(t)] },
		Symbols: bindings.Symbols,
		Shared: func(name string) bool {
			dot := strings.LastIndex(name, ".")
			v, _ := bindings.Symbol(name[:dot], name[dot+1:])
			return !e.past.assigned[name] && (!bindings.IsExtension(name[:dot]) || v.Kind() == reflect.Interface)
		},
		Open: func(f unsafe.Pointer) (string, []reflect.Value, bool) {
			fn, captured, ok := support.ClosureOf(f)
			if !ok || fn.Label == "" {
				return "", nil, false
			}
			for i, capture := range fn.Captured {
				captured[i] = reflect.NewAt(capture.Real.Get(), captured[i].Addr().UnsafePointer()).Elem()
			}
			return fn.Label, captured, true
		},
		Closure:   e.closure,
		Dismantle: lib.Dismantle,
		Assemble: func(p, parts any) error {
			done := make(chan error, 1)
			if err := e.Do(context.Background(), func() { done <- lib.Assemble(context.Background(), p, parts) }); err != nil {
				return err
			}
			return <-done
		},
	}
}

func (e *Engine) closure(label string) (_ func([]reflect.Value) unsafe.Pointer, types []reflect.Type) {
	fn := e.past.funcs[label]
	if fn == nil {
		return nil, nil
	}
	for _, capture := range fn.Captured {
		types = append(types, capture.Real.Get())
	}
	return func(captured []reflect.Value) unsafe.Pointer {
		for i, capture := range fn.Captured {
			captured[i] = reflect.NewAt(capture.Twin, captured[i].Addr().UnsafePointer()).Elem()
		}
		return fn.Closure(captured)
	}, types
}

// TakeOver gives a new engine the session that [Engine.HandOver] wrote. It returns
// a sentence on each thing that could not be carried.
func (e *Engine) TakeOver(r *bufio.Reader) (losses []string, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var h handover
	if err := gob.NewDecoder(r).Decode(&h); err != nil {
		return nil, err
	}
	e.past.storage, e.past.funcs = map[string]reflect.Value{}, map[string]*support.Func{}
	defer func() { e.past.storage, e.past.funcs = nil, nil }()
	broken := map[string]string{} // why, by name
	for _, cell := range h.Cells {
		e.redefine(cell, broken)
	}
	maps.Copy(e.past.storage, e.assignedVariables())
	lost, err := carry.Restore(r, e.carrier(), e.past.storage)
	if err != nil {
		return nil, err
	}

	var undefined pastCell
	for label, why := range lost {
		name := h.Names[label]
		if h.Earlier[label] && e.isUndefined(name) {
			continue // it has been lost before, or never had a value
		} else if h.Earlier[label] {
			losses = append(losses, fmt.Sprintf("the earlier %s is now zero in the functions that use it: %s", name, why))
			continue
		}
		losses = append(losses, fmt.Sprintf("%s could not be carried over: %s", name, why))
		undefined.Undefined = append(undefined.Undefined, name)
	}
	for name, why := range broken {
		losses = append(losses, fmt.Sprintf("%s no longer compiles: %s", name, why))
		undefined.Undefined = append(undefined.Undefined, name)
	}
	e.redefine(undefined, broken)
	if slices.Sort(losses); h.Goroutines {
		losses = append(losses, "the goroutines of earlier cells have been stopped")
	}
	return losses, nil
}

func (e *Engine) isUndefined(name string) bool { return e.session.Lookup(name) == nil }

// redefine gives the engine the definitions of a cell. If an edit to a package has
// broken the cell, it makes those that still compile, and adds the others to broken.
func (e *Engine) redefine(cell pastCell, broken map[string]string) {
	index := len(e.past.cells)
	e.past.cells = append(e.past.cells, pastCell{})
	defer func() { e.past.cells[index] = cell }()
	for _, name := range cell.Undefined {
		e.session.Undefine(name)
		delete(broken, name)
	}
	if cell.Source.Text == "" {
		return
	}
	whole := e.define(cell.Name, cell.Source) == nil
	if whole && len(broken) == 0 {
		return
	}
	pieces := check.Pieces(cell.Source.Text)
	for _, piece := range pieces {
		for _, name := range piece.Names {
			delete(broken, name)
		}
	}
	last := map[string]int{}
	for i, v := range cell.Variables {
		last[v.Name] = i
		delete(broken, v.Name)
	}
	if whole {
		return
	}
	var variables []check.Piece
	all := check.Declarations(cell.Source.Text)
	for _, i := range slices.Sorted(maps.Values(last)) {
		variables = append(variables, check.Piece{Text: fmt.Sprint("var ", cell.Variables[i].Name, " ", cell.Variables[i].Type)})
		all += "\n" + variables[len(variables)-1].Text
	}
	if e.define(cell.Name, check.Source{Text: all}) != nil {
		firstFunc := slices.IndexFunc(append(pieces, check.Piece{IsFunc: true}), func(piece check.Piece) bool { return piece.IsFunc })
		e.salvage(cell.Name, slices.Insert(pieces, firstFunc, variables...), broken)
	}
	// The variables take the labels that they had in the whole cell.
	made := e.past.cells[index].Variables
	for i := range made {
		delete(e.past.storage, variableLabel(index, i))
	}
	for _, v := range made {
		if now, ok := e.session.Lookup(v.Name).(*types.Var); ok {
			e.noteVariable(variableLabel(index, last[v.Name]), now)
		}
	}
}

// salvage defines, one by one, as many of the pieces of a cell as compile.
func (e *Engine) salvage(name string, pieces []check.Piece, broken map[string]string) {
	reasons := map[string]string{}
	for before := 0; len(pieces) != before; {
		before = len(pieces)
		clear(reasons)
		pieces = slices.DeleteFunc(pieces, func(piece check.Piece) bool {
			err := e.define(name, check.Source{Text: piece.Text})
			for i := 0; err != nil && i < len(piece.Names); i++ {
				reasons[piece.Names[i]], _, _ = strings.Cut(err.Error(), "\n")
			}
			return err == nil
		})
	}
	maps.Copy(broken, reasons)
}

// define checks and compiles a text as the present cell, and does not run it.
func (e *Engine) define(name string, source check.Source) error {
	cell, err := e.session.Check(name, source.Text)
	if err != nil {
		return err
	}
	e.past.files[cell.File] = len(e.past.cells) - 1
	for e.session.Cut(cell, source.Steps); cell != nil; cell = cell.Next {
		unit, err := e.program.Compile(cell)
		if refusal, ok := errors.AsType[*lower.Error](err); ok {
			e.session.Discard()
			return errors.Join(refusal, unit.Undo())
		}
		e.notePart(cell)
		e.program.Forget(e.session.Commit(cell).Unreachable)
	}
	return nil
}
