package carry

import (
	"reflect"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/structpred/structpred/interp/internal/engine/abi"
)

// codeName names the compiled function that starts at an address, in a way that
// only the same code has in another program. It returns "" for code that may have been edited.
func codeName(entry uintptr) string {
	fn := runtime.FuncForPC(entry)
	if fn == nil || fn.Entry() != entry {
		return ""
	}
	name, owner, sum := strings.ReplaceAll(fn.Name(), "%2e", "."), "", ""
	for _, dep := range dependencies() {
		if rest, ok := strings.CutPrefix(name, dep.Path); ok && len(dep.Path) > len(owner) && strings.IndexAny(rest, "./") == 0 {
			if owner, sum = dep.Path, dep.Sum; dep.Replace != nil {
				sum = dep.Replace.Sum
			}
		}
	}
	if owner != "" && sum == "" {
		return ""
	}
	return name + " " + sum
}

var methodValueName = regexp.MustCompile(`^(.+)\.\(\*(\w+)\)\.\w+-fm `)

// receiverType returns *T for the [codeName] of the method value of a *T, and nil for any other.
func (w *walker) receiverType(code string) reflect.Type {
	match := methodValueName.FindStringSubmatch(code)
	if match == nil {
		return nil
	}
	if w.receivers == nil {
		w.receivers = map[string]reflect.Type{}
		for t := range abi.LinkedTypes() {
			if t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct {
				w.receivers[t.Elem().PkgPath()+"."+t.Elem().Name()] = t
			}
		}
	}
	return w.receivers[match[1]+"."+match[2]]
}

var dependencies = sync.OnceValue(func() []*debug.Module {
	info, _ := debug.ReadBuildInfo()
	if info == nil {
		return nil
	}
	return info.Deps
})

// codeByName holds the start of each compiled function, by [codeName]. It holds 0
// for a name that several have, as the instances of a generic function do.
var codeByName = sync.OnceValue(func() map[string]uintptr {
	const alignment = 16
	last := reflect.ValueOf(codeName).Pointer()
	for step := uintptr(1 << 20); step >= alignment; step /= 2 {
		for runtime.FuncForPC(last+step) != nil {
			last += step
		}
	}
	entries := map[string]uintptr{}
	for fn := runtime.FuncForPC(last); fn != nil; fn = runtime.FuncForPC(fn.Entry() - 1) {
		name := codeName(fn.Entry())
		if _, taken := entries[name]; taken {
			entries[name] = 0
		} else {
			entries[name] = fn.Entry()
		}
	}
	return entries
})
