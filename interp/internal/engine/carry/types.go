package carry

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/structpred/structpred/interp/internal/engine/abi"
)

// A typeRecord lets the other program find a type, or build it if it is a literal.
type typeRecord struct {
	String, Shape  string
	Kind           reflect.Kind // invalid for a type that must be found
	Elem, Key, Len int
}

// A typeTable numbers types.
type typeTable struct {
	*Program
	records []typeRecord
	numbers map[reflect.Type]int
}

func (tt *typeTable) number(t reflect.Type) int {
	if n, ok := tt.numbers[t]; ok {
		return n
	}
	record := typeRecord{String: t.String(), Shape: tt.shape(t)}
	if t.Name() == "" {
		switch t.Kind() {
		case reflect.Pointer, reflect.Slice:
			record.Kind, record.Elem = t.Kind(), tt.number(t.Elem())
		case reflect.Array:
			record.Kind, record.Elem, record.Len = t.Kind(), tt.number(t.Elem()), t.Len()
		case reflect.Map:
			record.Kind, record.Elem, record.Key = t.Kind(), tt.number(t.Elem()), tt.number(t.Key())
		}
	}
	tt.numbers[t], tt.records = len(tt.records), append(tt.records, record)
	return tt.numbers[t]
}

// name spells t so that different types differ.
func (p *Program) name(t reflect.Type) string {
	if t.Name() != "" {
		return t.PkgPath() + "." + t.Name() + p.Label(t)
	}
	return p.structure(t)
}

// shape is the name of t with all that decides its layout and what its words lead
// to. It changes when an edit to a package changes one of its types.
func (p *Program) shape(t reflect.Type) string {
	if t.Name() == "" {
		return p.structure(t)
	}
	return p.name(t) + " " + p.structure(t)
}

func (p *Program) structure(t reflect.Type) string {
	var parts []string
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Name+" "+p.shape(field.Type))
		}
	case reflect.Array:
		parts = []string{fmt.Sprint(t.Len()), p.shape(t.Elem())}
	case reflect.Map:
		parts = []string{p.name(t.Key()), p.name(t.Elem())}
	case reflect.Pointer, reflect.Slice, reflect.Chan:
		parts = []string{p.name(t.Elem())}
	case reflect.Func:
		for param := range t.Ins() {
			parts = append(parts, p.name(param))
		}
		parts = append(parts, "→")
		for result := range t.Outs() {
			parts = append(parts, p.name(result))
		}
	case reflect.Interface:
		for method := range t.Methods() {
			parts = append(parts, method.Name)
		}
	}
	return t.Kind().String() + "(" + strings.Join(parts, ", ") + ")"
}

// resolve returns this program's type for each record, or nil.
func (p *Program) resolve(records []typeRecord) []reflect.Type {
	candidates := map[string][]reflect.Type{}
	for _, record := range records {
		candidates[record.String] = nil
	}
	seen := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		if others, wanted := candidates[t.String()]; wanted {
			candidates[t.String()] = append(others, t)
		}
		switch t.Kind() {
		case reflect.Struct:
			for field := range t.Fields() {
				visit(field.Type)
			}
		case reflect.Map:
			visit(t.Key())
			fallthrough
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
			visit(t.Elem())
		}
	}
	for t := range p.Types {
		visit(t)
	}
	searched := false // the compiled types, which takes some milliseconds
	types := make([]reflect.Type, len(records))
	for i, record := range records {
		if types[i] = p.find(record, types, candidates); types[i] == nil && !searched {
			for t := range abi.LinkedTypes() {
				visit(t)
			}
			searched, types[i] = true, p.find(record, types, candidates)
		}
	}
	return types
}

func (p *Program) find(r typeRecord, earlier []reflect.Type, candidates map[string][]reflect.Type) reflect.Type {
	if r.Kind == reflect.Invalid {
		for _, t := range candidates[r.String] {
			if p.shape(t) == r.Shape {
				return t
			}
		}
		return nil
	}
	switch elem := earlier[r.Elem]; {
	case elem == nil:
	case r.Kind == reflect.Pointer:
		return reflect.PointerTo(elem)
	case r.Kind == reflect.Slice:
		return reflect.SliceOf(elem)
	case r.Kind == reflect.Array:
		return reflect.ArrayOf(r.Len, elem)
	case earlier[r.Key] != nil:
		return reflect.MapOf(earlier[r.Key], elem)
	}
	return nil
}
