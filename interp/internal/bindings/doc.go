package bindings

import (
	"encoding/json"
	"go/types"
)

// Doc returns the doc comment of an imported package, or of one of its
// constants, variables, functions, types, fields or methods.
func Doc(obj types.Object) string {
	pkg, key := obj.Pkg(), ""
	if name, ok := obj.(*types.PkgName); ok {
		pkg = name.Imported()
	} else if key = docKey(obj); key == "" {
		return ""
	}
	b := all()[pkg.Path()]
	if b == nil {
		return ""
	}
	var docs map[string]string
	data, err := b.read("doc", ".json")
	if err != nil || json.Unmarshal(data, &docs) != nil {
		return "" // a package that cannot be imported has no file
	}
	return docs[key]
}

// docKey returns "Name" or "Type.Member", or "" if obj is neither.
func docKey(obj types.Object) string {
	if obj.Pkg() == nil {
		return ""
	}
	scope := obj.Pkg().Scope()
	if obj.Parent() == scope {
		return obj.Name()
	}
	// A field does not know its struct. Positions also match members of instances.
	for _, name := range scope.Names() {
		if t, ok := scope.Lookup(name).(*types.TypeName); ok && !t.IsAlias() {
			member, index, _ := types.LookupFieldOrMethod(t.Type(), true, obj.Pkg(), obj.Name())
			if member != nil && member.Pos() == obj.Pos() && len(index) == 1 && declaresMember(t, obj) {
				return name + "." + obj.Name()
			}
		}
	}
	return ""
}

// declaresMember tells an interface's own methods from those that it embeds.
func declaresMember(t *types.TypeName, member types.Object) bool {
	iface, ok := t.Type().Underlying().(*types.Interface)
	if !ok {
		return true
	}
	for method := range iface.ExplicitMethods() {
		if method.Pos() == member.Pos() {
			return true
		}
	}
	return false
}
