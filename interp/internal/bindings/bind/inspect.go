package bind

import (
	"go/types"
	"slices"
)

// mentions calls f for each declared type whose name occurs in the spelling of t.
func mentions(t types.Type, f func(*types.TypeName)) {
	switch t := t.(type) {
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		if isPackageLevel(t.Obj()) {
			f(t.Obj())
		}
		for arg := range t.TypeArgs().Types() {
			mentions(arg, f)
		}
	case *types.Map:
		mentions(t.Key(), f)
		mentions(t.Elem(), f)
	case interface{ Elem() types.Type }:
		mentions(t.Elem(), f)
	case *types.Signature:
		for param := range t.TypeParams().TypeParams() {
			mentions(param.Constraint(), f)
		}
		mentions(t.Params(), f)
		mentions(t.Results(), f)
	case *types.Tuple:
		for v := range t.Variables() {
			mentions(v.Type(), f)
		}
	case *types.Struct:
		for field := range t.Fields() {
			mentions(field.Type(), f)
		}
	case *types.Interface:
		for method := range t.ExplicitMethods() {
			mentions(method.Type(), f)
		}
		for embedded := range t.EmbeddedTypes() {
			mentions(embedded, f)
		}
	case *types.Union:
		for term := range t.Terms() {
			mentions(term.Type(), f)
		}
	}
}

// visibleFields returns the exported fields of t, with those promoted from its
// unexported embedded structs.
func visibleFields(t *types.Struct) []*types.Var {
	var fields []*types.Var
	for field := range t.Fields() {
		if field.Exported() {
			fields = append(fields, field)
			continue
		}
		if inner, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() {
			for _, promoted := range visibleFields(inner) {
				if obj, _, _ := types.LookupFieldOrMethod(t, true, nil, promoted.Name()); obj == promoted {
					fields = append(fields, promoted)
				}
			}
		}
	}
	return fields
}

// methodSet returns the methods of t and *t, sorted, without those that have type parameters of their own.
func methodSet(t types.Type) []*types.Selection {
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	return slices.DeleteFunc(slices.Collect(types.NewMethodSet(t).Methods()), func(m *types.Selection) bool { return isGeneric(m.Obj()) })
}

func exported(pkg *types.Package) []types.Object {
	var objects []types.Object
	for _, name := range pkg.Scope().Names() {
		if obj := pkg.Scope().Lookup(name); obj.Exported() {
			objects = append(objects, obj)
		}
	}
	return objects
}

func isGeneric(obj types.Object) bool {
	switch t := obj.Type().(type) {
	case *types.Signature:
		return t.TypeParams().Len() > 0
	case *types.Named:
		return t.TypeParams().Len() > t.TypeArgs().Len()
	case *types.Alias:
		return t.TypeParams().Len() > t.TypeArgs().Len()
	}
	return false
}

func isConstraint(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	return ok && !iface.IsMethodSet()
}
