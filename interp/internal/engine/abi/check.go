package abi

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"unsafe"
)

// Check reports whether the running program's runtime is laid out as this
// package believes. Nothing else here may be used if it is not.
var Check = sync.OnceValue(func() error {
	if trampolineSize == 0 {
		return fmt.Errorf("cells run on amd64 and arm64, not on %s", runtime.GOARCH)
	}
	// The first checks only read. Each later one relies on those before it.
	for _, c := range []struct {
		what  string
		holds func() bool
	}{
		{"type descriptors", headsMatch},
		{"composite types", bodiesMatch},
		{"func values", closuresMatch},
		{"goroutines", goroutinesMatch},
		{"named types", definitionsWork},
		{"struct fields", embeddingWorks},
		{"maps", mapViewsWork},
		{"method tables", methodsWork},
		{"failed assertions", assertionErrorsWork},
	} {
		if !holds(c.holds) {
			return fmt.Errorf("cells cannot run on %s, which lays out %s in a new way: build with GOTOOLCHAIN=go1.26.8", runtime.Version(), c.what)
		}
	}
	return nil
})

// holds counts a panic as a failure.
func holds(check func() bool) (ok bool) {
	defer func() { ok = recover() == nil && ok }()
	return check()
}

func headsMatch() bool {
	direct := []reflect.Kind{reflect.Chan, reflect.Func, reflect.Map, reflect.Pointer}
	return !slices.ContainsFunc(probes, func(t reflect.Type) bool {
		const named = flagUncommon | flagNamed
		d := descriptorOf(t)
		return bodySize(t.Kind()) == 0 || reflect.Kind(d.kind) != t.Kind() || d.size != t.Size() || int(d.align) != t.Align() ||
			d.flags&named != named || d.flags&flagDirect != 0 != slices.Contains(direct, t.Kind()) || d.equal != nil != t.Comparable()
	})
}

func bodiesMatch() bool {
	key, elem := descriptorOf(reflect.TypeFor[int8]()), descriptorOf(reflect.TypeFor[string]())
	return !slices.ContainsFunc(probes, func(t reflect.Type) bool {
		switch d := descriptorOf(t); t.Kind() {
		case reflect.Array, reflect.Chan, reflect.Pointer, reflect.Slice:
			return as[elemType](d).elem != elem
		case reflect.Func:
			return as[funcType](d).in != 1 || as[funcType](d).out != 1 || !slices.Equal(d.parameters(), []*descriptor{key, elem})
		case reflect.Interface:
			return len(as[interfaceType](d).methods) != 1
		case reflect.Map:
			return as[mapType](d).key != key || as[mapType](d).elem != elem
		case reflect.Struct:
			fields := as[structType](d).fields
			return len(fields) != 2 || fields[1].offset != 4 || fields[1].typ != descriptorOf(reflect.TypeFor[int32]())
		}
		return false
	})
}

func closuresMatch() bool {
	signature := reflect.TypeFor[func(int)]()
	made := (*madeFunc)(FuncPointer(reflect.MakeFunc(signature, nil)))
	return made.signature == descriptorOf(signature) && made.body == nil
}

func goroutinesMatch() bool {
	var onStack byte
	g, here := Current(), uintptr(unsafe.Pointer(&onStack))
	return g.stackLow <= here && here < g.stackHigh
}

// definitionsWork builds a type of each kind, and has reflect compare it with the compiled one.
func definitionsWork() bool {
	return !slices.ContainsFunc(probes, func(compiled reflect.Type) bool {
		layout := compiled
		if compiled.Kind() == reflect.Interface { // its methods' names are relative to the program's image
			layout = InterfaceOf("interface { Len() int }", []Method{{Name: "Len", Signature: compiled.Method(0).Type}})
		}
		t := Declare(Declaration{String: "abi.probe", PkgPath: "abi", Layout: layout}).Type()
		return t.String() != "abi.probe" || t.Name() != "probe" || t.PkgPath() != "abi" ||
			!t.ConvertibleTo(compiled) || reflect.PointerTo(t).Elem() != t
	})
}

func embeddingWorks() bool {
	field := StructOf("struct { Int }", []reflect.StructField{{Name: "Int", Type: reflect.TypeFor[int](), Tag: "tag", Anonymous: true}}).Field(0)
	return field.Name == "Int" && field.Tag == "tag" && field.Anonymous && field.IsExported()
}

func mapViewsWork() bool {
	m := probeMap{}
	view := reflect.ValueOf(Retype(m, MapView(reflect.TypeOf(m), reflect.TypeFor[uint8](), reflect.TypeFor[string]())))
	for key := range uint8(9) { // one more than a small map holds
		view.SetMapIndex(reflect.ValueOf(key), reflect.ValueOf("set"))
	}
	return len(m) == 9 && m[0] == "set" && m[8] == "set"
}

func methodsWork() bool {
	length := Method{
		Name:      "Len",
		Signature: reflect.TypeFor[func() int](),
		OnPointer: FuncPointer(reflect.ValueOf(func(n *int) int { return *n + 1 })),
		OnValue:   FuncPointer(reflect.ValueOf(func(n int) int { return n + 1 })),
	}
	d := Declare(Declaration{String: "abi.probe", PkgPath: "abi", Layout: reflect.TypeFor[int](), ValueMethods: 1, PointerMethods: 1})
	if d.SetMethods([]Method{length}) != nil {
		return false
	}
	value := Retype(41, d.Type())
	words, converts := ToInterface(InterfaceOf("interface { Len() int }", []Method{length}), value, false)
	return converts && MethodOf(words, 0) == length.OnPointer && value.(probeInterface).Len() == 42
}

func assertionErrorsWork() bool {
	err := AssertionError(reflect.TypeFor[error](), reflect.TypeFor[int](), reflect.TypeFor[string]())
	return err.Error() == "interface conversion: error is int, not string"
}
