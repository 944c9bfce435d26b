package check

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/doc/comment"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/structpred/structpred/interp/internal/bindings"
)

// Help describes a name.
type Help struct {
	Signature string
	Doc       string
}

// String returns the signature, and the documentation below it.
func (h Help) String() string { return strings.TrimSpace(h.Signature + "\n\n" + h.Doc) }

// builtins holds the parameters and results of Go's built-in functions, and what they do.
var builtins = map[string]Help{
	"append":  {"(s []T, values ...T) []T", "append returns s with the values added at its end, in a new array if s has no room."},
	"cap":     {"(v T) int", "cap returns how many elements a slice, array or channel has room for."},
	"clear":   {"(v T)", "clear empties a map, or zeroes the elements of a slice."},
	"close":   {"(c chan<- T)", "close says that no more will be sent on c."},
	"complex": {"(re, im F) C", "complex returns re + im·i."},
	"copy":    {"(dst, src []T) int", "copy copies as many elements as the shorter slice has, and returns that number."},
	"delete":  {"(m map[K]V, key K)", "delete removes key from m, if it is there."},
	"imag":    {"(z C) F", "imag returns the imaginary part of z."},
	"len":     {"(v T) int", "len returns the number of elements of a slice, array, map or channel, or of bytes of a string."},
	"make":    {"(T, size ...int) T", "make returns a new slice of a length and perhaps a capacity, or a new map or channel."},
	"max":     {"(x T, more ...T) T", "max returns its greatest argument, or NaN if one is NaN."},
	"min":     {"(x T, more ...T) T", "min returns its least argument, or NaN if one is NaN."},
	"new":     {"(T) *T", "new returns a pointer to a new zero value of a type, or to a copy of a value."},
	"panic":   {"(v any)", "panic unwinds the calls, and fails the cell unless a deferred function recovers."},
	"print":   {"(values ...T)", "print writes the values to standard error."},
	"println": {"(values ...T)", "println writes the values to standard error, with spaces and a newline."},
	"real":    {"(z C) F", "real returns the real part of z."},
	"recover": {"() any", "recover, in a deferred function, stops a panic and returns its value; otherwise it returns nil."},
}

const ctxDoc = "ctx is the context of the running cell. An interrupt cancels it, and long calls report their progress through it.\n"

// Describe returns help on the name or selector that is all of expr.
func (s *Session) Describe(expr string) (Help, bool) {
	expr = strings.TrimSpace(expr)
	if help, ok := s.Inspect(expr, len(expr)); ok || strings.ContainsAny(expr, "( ") {
		return help, ok
	}
	// The package need not be imported.
	name, _, _ := strings.Cut(expr, ".")
	for _, path := range packagesNamed(name) {
		src := "import " + path + "\n" + expr
		if help, ok := s.Inspect(src, len(src)); ok {
			return help, true
		}
	}
	return Help{}, false
}

// Suggest says what may have been meant by a name or selector that [Session.Describe]
// does not find, or returns "".
func (s *Session) Suggest(expr string) (hint string) {
	s.probe(expr, "", len(expr), func(u *unit, _ token.Pos) {
		if len(u.errs) > 0 && strings.Contains(u.errs[0].msg, "undefined") {
			p := u.errs[0]
			p.msg, _, _ = strings.Cut(p.msg, "but ") // or the hint would be left to the message
			hint = u.hint(p)
		}
	})
	return hint
}

// Inspect returns help on the name at a byte offset of src, or else on the
// function or type whose brackets are around it.
func (s *Session) Inspect(src string, cursor int) (help Help, found bool) {
	cursor = min(max(cursor, 0), len(src))
	_, end := wordAround(src, cursor)
	before, after := src[:end], src[end:]
	if literal, ok := tokenAround(src[:cursor]); ok && syntaxError(src) != nil {
		before, after, cursor = src[:literal.offset], "", literal.offset
	}
	s.probe(before, after, cursor, func(u *unit, pos token.Pos) {
		if obj := u.objectAt(pos); obj != nil {
			help, found = u.help(obj), true
		}
	})
	return help, found
}

func (u *unit) objectAt(pos token.Pos) types.Object {
	var named, enclosing, ended types.Object
	for _, file := range u.files {
		for n := range ast.Preorder(file) {
			var head ast.Expr
			var opening, closing token.Pos
			switch n := n.(type) {
			case *ast.Ident:
				if n.Pos() <= pos && pos <= n.End() && u.source.slice(n.Pos(), n.End()) == n.Name {
					named = cmp.Or(named, u.denoted(n))
				}
			case *ast.SelectorExpr:
				if n.Sel.Pos() <= pos && pos <= n.End() {
					named = cmp.Or(named, u.denoted(n))
				}
			case *ast.CallExpr:
				head, opening, closing = n.Fun, n.Lparen, n.Rparen
			case *ast.CompositeLit:
				head, opening, closing = n.Type, n.Lbrace, n.Rbrace
			}
			switch {
			case head == nil:
			case opening < pos && pos <= closing:
				enclosing = cmp.Or(u.denoted(head), enclosing)
			case pos == closing+1:
				ended = u.denoted(head)
			}
		}
	}
	return cmp.Or(named, enclosing, ended)
}

// denoted returns the object that e names, even where e is out of place; or nil.
func (u *unit) denoted(e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		obj := u.cell.Info.ObjectOf(e)
		if obj == nil && u.object(e.Name) == nil {
			obj = u.predeclared(e.Name, mention{selected: "_"})
		}
		return obj
	case *ast.SelectorExpr:
		if obj := u.cell.Info.Uses[e.Sel]; obj != nil && u.cell.Info.Selections[e] != nil {
			return obj
		}
		members := u.members(e.X)
		if i := slices.IndexFunc(members, func(m types.Object) bool { return m.Name() == e.Sel.Name }); i >= 0 {
			return members[i]
		}
	case *ast.IndexExpr:
		return u.denoted(e.X)
	case *ast.IndexListExpr:
		return u.denoted(e.X)
	}
	return nil
}

func (u *unit) help(obj types.Object) Help {
	doc := u.doc(obj)
	if def := u.find(keyOf(obj)); def != nil && def.obj == obj {
		obj = def.latest
	}
	help := Help{types.ObjectString(obj, u.qualifier), doc}
	switch obj := obj.(type) {
	case *types.Builtin:
		return Help{"func " + obj.Name() + builtins[obj.Name()].Signature, builtins[obj.Name()].Doc}
	case *types.PkgName:
		help.Signature = fmt.Sprintf("package %s // import %q", obj.Imported().Name(), obj.Imported().Path())
	case *types.Const:
		help.Signature += " = " + obj.Val().String()
	case *types.TypeName:
		help.Signature, _, _ = strings.Cut(help.Signature, " struct{")
		if fields, ok := obj.Type().Underlying().(*types.Struct); ok && !obj.IsAlias() {
			help.Signature += " struct" + u.fieldList(fields)
		}
		if iface, ok := obj.Type().Underlying().(*types.Interface); ok && iface.IsMethodSet() && iface.NumMethods() > 0 && !obj.IsAlias() {
			help.Signature = strings.TrimSuffix(help.Signature, u.typeString(iface)) + "interface" // its methods are listed below
		}
		help.Doc += u.makerList(obj) + u.methodList(obj.Type())
	case *types.Var:
		t := types.Unalias(obj.Type())
		if pointer, ok := t.(*types.Pointer); ok {
			t = types.Unalias(pointer.Elem())
		}
		if named, ok := t.(*types.Named); ok && obj != u.ctx() {
			help.Doc = strings.TrimLeft(help.Doc+"\n"+u.doc(named.Obj()), "\n") + u.methodList(named)
		}
	}
	help.Doc = strings.TrimSpace(help.Doc)
	return help
}

func (u *unit) doc(obj types.Object) string {
	if obj == u.ctx() {
		return ctxDoc
	}
	if _, isPackage := obj.(*types.PkgName); isPackage || obj.Pkg() != u.pkg {
		return bindings.Doc(obj)
	}
	if def := u.find(keyOf(obj)); def != nil && def.obj.Pos() == obj.Pos() {
		return def.doc
	}
	if source := u.sources[bindings.Fset.File(obj.Pos())]; source != nil {
		return source.docBefore(obj.Pos())
	}
	return ""
}

func (u *unit) fieldList(fields *types.Struct) string {
	var lines strings.Builder
	for field := range fields.Fields() {
		switch {
		case !field.Exported() && field.Pkg() != u.pkg:
			lines.WriteString("\n    // unexported fields")
		case field.Embedded():
			fmt.Fprintf(&lines, "\n    %s", u.typeString(field.Type()))
		default:
			fmt.Fprintf(&lines, "\n    %s %s", field.Name(), u.typeString(field.Type()))
		}
	}
	if lines.Len() == 0 {
		return "{}"
	}
	return " {" + lines.String() + "\n}"
}

// makerList names what gives a value of type t in its package: the way to find
// every loss, every kernel, or every option of a function.
func (u *unit) makerList(t *types.TypeName) string {
	if t.Pkg() == nil || t.Pkg() == u.pkg {
		return ""
	}
	iface, _ := t.Type().Underlying().(*types.Interface)
	fits := func(other types.Type) bool {
		if iface != nil && !iface.Empty() && !mentionsType(t.Type(), isTypeParam) && types.Implements(other, iface) {
			return true
		}
		if pointer, ok := other.(*types.Pointer); ok {
			other = pointer.Elem()
		}
		named, ok := types.Unalias(other).(*types.Named)
		return ok && named.Obj() == t
	}
	var names []string
	for _, member := range exportedMembers(t.Pkg()) {
		made := member.Type()
		if fn, ok := member.(*types.Func); ok && fn.Signature().Results().Len() > 0 {
			made = fn.Signature().Results().At(0).Type()
		}
		if _, isType := member.(*types.TypeName); fits(made) && (!isType || iface != nil && !types.IsInterface(made)) {
			names = append(names, member.Name())
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "\nGiven by:\n" + string((&comment.Printer{TextPrefix: "    ", TextWidth: 76}).Text(new(comment.Parser).Parse(strings.Join(names, ", "))))
}

func (u *unit) methodList(t types.Type) string {
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	var lines strings.Builder
	for method := range types.NewMethodSet(t).Methods() {
		if obj := method.Obj(); obj.Exported() || obj.Pkg() == u.pkg {
			fmt.Fprintf(&lines, "    %s%s\n", obj.Name(), strings.TrimPrefix(u.typeString(obj.Type()), "func"))
		}
	}
	if lines.Len() == 0 {
		return ""
	}
	return "\nMethods:\n" + lines.String()
}

// A Definition is a name that the cells have defined.
type Definition struct {
	Name string // Type.Name for a method
	Kind string // variable, constant, function, method or type
	Type string
}

// Definitions lists the session's definitions by name, without its imports.
func (s *Session) Definitions() []Definition {
	s.mu.Lock()
	defer s.mu.Unlock()
	var list []Definition
	for k, def := range s.defs {
		if _, isImport := def.obj.(*types.PkgName); !isImport && def.obj.Pkg() == s.pkg && s.isCurrent(k) {
			list = append(list, Definition{k.String(), kindOf(def.obj), s.typeOf(def.latest)})
		}
	}
	slices.SortFunc(list, func(a, b Definition) int { return cmp.Compare(a.Name, b.Name) })
	return list
}
