package abi

import (
	"cmp"
	"go/token"
	"math/rand/v2"
	"reflect"
	"slices"
	"unsafe"
)

// A Definition is a new type T, and its pointer type, under construction.
type Definition struct{ value, pointer *descriptor }

// A Declaration is what must be known of a type before anything can refer to it.
type Declaration struct {
	String  string // as %T prints it
	PkgPath string // empty for a type literal

	// Layout has the kind, size, pointers and comparability of the type and, for
	// a func, as many parameters and results.
	Layout reflect.Type

	ValueMethods, PointerMethods int // the sizes of the two method sets
}

// Declare starts a type. Other types may be built from it at once, which is how
// recursive types are made, but it has no values before it is complete.
func Declare(d Declaration) Definition {
	value := clone(d.Layout, d.String, d.ValueMethods)
	pointer := clone(reflect.TypeFor[*byte](), "*"+d.String, d.PointerMethods)
	as[elemType](pointer).elem = value
	value.ptrToThis = offsetOf(pointer)
	if d.PkgPath != "" {
		value.flags |= flagNamed
		value.uncommon().pkgPath = name{text: d.PkgPath}.offset()
	}
	return Definition{value, pointer}
}

// clone returns a distinct, unnamed type like t with room for a method table.
func clone(t reflect.Type, str string, methods int) *descriptor {
	table := unsafe.Sizeof(uncommon{})
	if t.Kind() == reflect.Func {
		table += uintptr(t.NumIn()+t.NumOut()) * unsafe.Sizeof(uintptr(0))
	}
	size := bodySize(t.Kind()) + table + uintptr(methods)*unsafe.Sizeof(methodEntry{})
	d := (*descriptor)(unsafe.Pointer(&make([]uint64, size/8+1)[0]))
	keep(d)
	*d = *descriptorOf(t)
	d.hash, d.str, d.ptrToThis = rand.Uint32(), name{text: str}.offset(), 0
	d.flags = d.flags&^(flagExtraStar|flagNamed) | flagUncommon
	d.uncommon().methodsAt = uint32(table)
	d.adopt(t)
	return d
}

// adopt gives d the elements, fields or parameters of t.
func (d *descriptor) adopt(t reflect.Type) {
	keep(t)
	body := func(d *descriptor) []byte {
		return unsafe.Slice(as[byte](d), bodySize(t.Kind()))[unsafe.Sizeof(*d):]
	}
	from := descriptorOf(t)
	copy(body(d), body(from))
	d.equal = from.equal
	if t.Kind() == reflect.Func {
		copy(d.parameters(), from.parameters())
	}
}

// Type returns the type being defined.
func (d Definition) Type() reflect.Type { return d.value.reflect() }

// SetUnderlying replaces the declared layout with the real structure.
func (d Definition) SetUnderlying(t reflect.Type) { d.value.adopt(t) }

// A Method is one entry of a method set.
type Method struct {
	Name, PkgPath string
	Signature     reflect.Type // without the receiver

	// OnPointer is a func value that takes a *T and then the parameters.
	// OnValue takes a T, and is nil if only *T has the method.
	// Interface methods have neither.
	OnPointer, OnValue unsafe.Pointer
	// Sooner, if it is not nil, is what compiled code calls in place of OnPointer.
	Sooner unsafe.Pointer
}

func (m Method) name() name {
	if token.IsExported(m.Name) {
		return name{text: m.Name, exported: true}
	}
	return name{text: m.Name, pkgPath: m.PkgPath}
}

// SortMethods puts methods in the order of the runtime's tables.
func SortMethods(methods []Method) {
	slices.SortFunc(methods, func(a, b Method) int {
		x, y := a.name(), b.name()
		switch {
		case x.exported && !y.exported:
			return -1
		case y.exported && !x.exported:
			return 1
		}
		return cmp.Or(cmp.Compare(x.text, y.text), cmp.Compare(x.pkgPath, y.pkgPath))
	})
}

// SetMethods fills the method tables, with as many methods as were declared.
func (d Definition) SetMethods(methods []Method) error {
	SortMethods(methods)
	for _, m := range methods {
		onPointer, err := entryPoint(m.OnPointer, m.Sooner)
		if err != nil {
			return err
		}
		entry := methodEntry{m.name().offset(), offsetOf(descriptorOf(m.Signature)), onPointer, onPointer}
		d.pointer.addMethod(entry, m.name().exported)
		if m.OnValue == nil {
			continue
		}
		if entry.valueCode, err = entryPoint(m.OnValue, nil); err != nil {
			return err
		}
		if d.value.flags&flagDirect != 0 {
			entry.wordCode = entry.valueCode
		}
		d.value.addMethod(entry, m.name().exported)
	}
	return nil
}

func (d *descriptor) addMethod(entry methodEntry, exported bool) {
	u := d.uncommon()
	at := uintptr(u.methodsAt) + uintptr(u.methodCount)*unsafe.Sizeof(entry)
	*(*methodEntry)(unsafe.Add(unsafe.Pointer(u), at)) = entry
	u.methodCount++
	if exported {
		u.exported++
	}
}

// InterfaceOf returns a new interface type with at least one method.
func InterfaceOf(str string, methods []Method) reflect.Type {
	SortMethods(methods)
	table := make([]interfaceMethod, len(methods))
	for i, m := range methods {
		table[i] = interfaceMethod{m.name().offset(), offsetOf(descriptorOf(m.Signature))}
	}
	keep(table)
	d := clone(reflect.TypeFor[error](), str, 0)
	as[interfaceType](d).methods = table
	return d.reflect()
}

// StructOf is reflect.StructOf with any field allowed to be embedded. It promotes no methods.
func StructOf(str string, fields []reflect.StructField) reflect.Type {
	plain := slices.Clone(fields)
	for i := range plain {
		plain[i].Anonymous = false
	}
	t := reflect.StructOf(plain)
	if !slices.ContainsFunc(fields, func(f reflect.StructField) bool { return f.Anonymous }) {
		return t
	}
	d := clone(t, str, 0)
	marked := slices.Clone(as[structType](d).fields)
	for i, f := range fields {
		marked[i].name = name{text: f.Name, tag: string(f.Tag), exported: f.IsExported(), embedded: f.Anonymous}.encode()
	}
	keep(marked)
	as[structType](d).fields = marked
	return d.reflect()
}

// MapView returns a type through which maps of type t can be used as if their
// keys and elements had other types of the same layouts. It hashes as t does.
func MapView(t, key, elem reflect.Type) reflect.Type {
	if t.Name() == "" && t.Key() == key && t.Elem() == elem {
		return t
	}
	keep(key, elem)
	d := clone(t, "map["+key.String()+"]"+elem.String(), 0)
	as[mapType](d).key, as[mapType](d).elem = descriptorOf(key), descriptorOf(elem)
	return d.reflect()
}
