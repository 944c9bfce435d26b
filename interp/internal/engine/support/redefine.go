package support

import (
	"encoding/gob"
	"flag"
	"fmt"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Some packages keep a table of names for the life of the process, and panic at
// a name that they have seen. A cell that adds to one must be able to run again.

func init() {
	overrides["encoding/gob.Register"] = func(v any) { registerGob(v, func() { gob.Register(v) }) }
	overrides["encoding/gob.RegisterName"] = func(name string, v any) { registerGob(v, func() { gob.RegisterName(name, v) }) }
	overrides["net/http.Handle"] = handle
	overrides["net/http.HandleFunc"] = func(pattern string, f func(http.ResponseWriter, *http.Request)) {
		handle(pattern, http.HandlerFunc(f))
	}
}

// claim reports whether this is the first time that the running cell defines a name.
func claim(name any) bool {
	_, again := current().run.claimed.LoadOrStore(name, true)
	return !again
}

// flagDefiner returns the override of a function or method of package flag, if it defines a flag.
func flagDefiner(fullName string) (reflect.Value, bool) {
	name, isMethod := strings.CutPrefix(fullName, "(*flag.FlagSet).")
	name, isFunc := strings.CutPrefix(name, "flag.")
	if !isMethod && !isFunc {
		return reflect.Value{}, false
	}
	// Those that define one take its name first of their strings, its usage last, and something else.
	method, ok := reflect.TypeFor[*flag.FlagSet]().MethodByName(name)
	if !ok || method.Type.NumIn() < 4 {
		return reflect.Value{}, false
	}
	params := slices.Collect(method.Type.Ins())
	nameAt := slices.Index(params, reflect.TypeFor[string]())
	define := func(args []reflect.Value) []reflect.Value {
		flags, name := args[0].Interface().(*flag.FlagSet), args[nameAt].String()
		old := flags.Lookup(name)
		if first := claim([2]any{flags, name}); old == nil || !first {
			return method.Func.Call(args)
		}
		scratch := new(flag.FlagSet)
		results := method.Func.Call(append([]reflect.Value{reflect.ValueOf(scratch)}, args[1:]...))
		*old = *scratch.Lookup(name)
		return results
	}
	if isMethod {
		return reflect.MakeFunc(method.Type, define), true
	}
	return reflect.MakeFunc(reflect.FuncOf(params[1:], slices.Collect(method.Type.Outs()), false), func(args []reflect.Value) []reflect.Value {
		return define(append([]reflect.Value{reflect.ValueOf(flag.CommandLine)}, args...))
	}), true
}

// registerGob gives a type another name if an earlier version of it has its own,
// which package gob never lets go of.
func registerGob(v any, register func()) {
	name, taken := takenByEarlierVersion(v, register)
	for n := 2; taken; n++ {
		numbered := fmt.Sprintf("%s#%d", name, n)
		if _, taken = takenByEarlierVersion(v, func() { gob.RegisterName(numbered, v) }); !taken {
			_, file, line, _ := caller(0)
			fmt.Fprintf(os.Stderr, "%s:%d: warning: an earlier %T has its name in gob, so this one is written as %q; another session reads that after gob.RegisterName(%[4]q, …)\n",
				file, line, v, numbered)
		}
	}
}

func takenByEarlierVersion(v any, register func()) (name string, taken bool) {
	defer func() {
		if r := recover(); r != nil {
			complaint := fmt.Sprint(r)
			_, err := fmt.Sscanf(complaint, "gob: registering duplicate types for %q", &name)
			if taken = err == nil && strings.HasSuffix(complaint, fmt.Sprintf(": %T != %[1]T", v)); !taken {
				panic(r)
			}
		}
	}()
	register()
	return "", false
}

// handlers holds the latest http.Handler of each route.
var handlers sync.Map

type route struct {
	mux     *http.ServeMux
	pattern string
}

func (r route) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	h, _ := handlers.Load(r)
	h.(http.Handler).ServeHTTP(w, request)
}

func handle(pattern string, h http.Handler) {
	r := route{http.DefaultServeMux, pattern}
	_, known := handlers.Load(r)
	if first := claim(r); !known || !first {
		http.Handle(pattern, r)
	}
	handlers.Store(r, h)
}
