package abi

import (
	"fmt"
	"reflect"
	"runtime"
	"testing"
	"unsafe"
	"weak"
)

func TestCheck(t *testing.T) {
	if err := Check(); err != nil {
		t.Fatal(err)
	}
}

func pointerTo(f any) unsafe.Pointer { return FuncPointer(reflect.ValueOf(f)) }

func stringer(t *testing.T, text string) reflect.Type {
	d := Declare(Declaration{String: "main.Tag", PkgPath: "main", Layout: reflect.TypeFor[int](), ValueMethods: 1, PointerMethods: 1})
	err := d.SetMethods([]Method{{
		Name:      "String",
		Signature: reflect.TypeFor[func() string](),
		OnPointer: pointerTo(func(n *int) string { return fmt.Sprint(text, *n) }),
		OnValue:   pointerTo(func(n int) string { return fmt.Sprint(text, n) }),
	}})
	if err != nil {
		t.Fatal(err)
	}
	return d.Type()
}

func TestMethodsAreSeenByCompiledCode(t *testing.T) {
	tag := stringer(t, "tag")
	runtime.GC()
	tags := reflect.MakeSlice(reflect.SliceOf(tag), 2, 2)
	tags.Index(1).SetInt(7)
	direct := tag.Method(0).Func.Call([]reflect.Value{tags.Index(1)})[0]
	got := fmt.Sprintf("%v %[1]T %v %v", tags.Interface(), tags.Index(1).Addr().Interface(), direct)
	if want := "[tag0 tag7] []main.Tag tag7 tag7"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLastTrampolineWorksAndThenTheyRunOut(t *testing.T) {
	defer trampolinesUsed.Store(trampolinesUsed.Swap(trampolineCount - 2))
	if got := fmt.Sprint(Retype(1, stringer(t, "last"))); got != "last1" {
		t.Errorf("got %q, want last1", got)
	}
	if _, err := entryPoint(nil, nil); err == nil {
		t.Error("got a trampoline beyond the last")
	}
}

func TestRecursiveStructWithEmbeddedField(t *testing.T) {
	layout := reflect.TypeFor[struct {
		n    int
		next *byte
	}]()
	d := Declare(Declaration{String: "main.Node", PkgPath: "main", Layout: layout})
	d.SetUnderlying(StructOf("", []reflect.StructField{
		{Name: "int", PkgPath: "main", Type: reflect.TypeFor[int](), Anonymous: true},
		{Name: "next", PkgPath: "main", Type: reflect.PointerTo(d.Type())},
	}))
	if got, want := fmt.Sprintf("%#v", reflect.Zero(d.Type())), "main.Node{int:0, next:(*main.Node)(nil)}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !d.Type().Field(0).Anonymous {
		t.Error("the first field is not embedded")
	}
}

func TestLocalIsInherited(t *testing.T) {
	got := make(chan string)
	go func() {
		(&Local[string]{Value: "parent"}).Install()
		go func() { got <- Installed[string]().Value }()
	}()
	if value := <-got; value != "parent" {
		t.Errorf("got %q, want parent", value)
	}
	if Installed[string]() != nil {
		t.Error("an unrelated goroutine has a Local")
	}
}

// The runtime works out where a large type's pointers are from its descriptor.
func TestCollectorFollowsALargeType(t *testing.T) {
	const n = 20_000
	large := reflect.ArrayOf(n, reflect.TypeFor[*int]())
	v := reflect.New(Declare(Declaration{String: "main.Large", PkgPath: "main", Layout: large}).Type()).Elem()
	last := new([64]int)
	v.Index(n - 1).Set(reflect.ValueOf(&last[0]))
	alive := weak.Make(last)
	runtime.GC()
	if alive.Value() == nil {
		t.Error("a value was collected while a defined type pointed to it")
	}
	runtime.KeepAlive(v)
}
