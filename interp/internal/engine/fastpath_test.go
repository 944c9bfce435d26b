package engine_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/structpred/structpred/interp/internal/engine/abi"
	"github.com/structpred/structpred/interp/internal/engine/fast"
	"github.com/structpred/structpred/interp/internal/engine/support"
)

func TestSettingChoosesThePath(t *testing.T) {
	s := newSession(t)
	s.must("k := 3\nvar direct func(float64) float64\n{ k := k + 1; direct = func(x float64) float64 { return x * float64(k) } }")
	v, _ := s.Value("direct")
	f := abi.FuncPointer(reflect.ValueOf(v))
	for _, f := range []any{v, abi.FuncAt(reflect.TypeOf(v), support.Callback(reflect.TypeOf(v))(f)).Interface()} {
		fn, captured, ok := support.ClosureOf(abi.FuncPointer(reflect.ValueOf(f)))
		if !ok || len(captured) != 1 || captured[0].Int() != 4 || f.(func(float64) float64)(2) != 8 {
			t.Fatalf("got %v, %v; want the closure over 4", captured, ok)
		}
		if translated := fn.Fast != nil; translated != fast.Enabled() {
			t.Errorf("translated: %v, want %v", translated, fast.Enabled())
		}
	}
	if _, _, ok := support.ClosureOf(abi.FuncPointer(reflect.ValueOf(fmt.Sprint))); ok {
		t.Error("fmt.Sprint was taken for a cell's function")
	}
}

// TestTracebacksAreAlikeBothWays has each kind of fault happen below each kind of call.
func TestTracebacksAreAlikeBothWays(t *testing.T) {
	const declarations = `
type T struct{ n int; next *T }
type I interface{ M() }
var fault func()
func (T) M() {
	fault()
}
func deferring() {
	defer func() {
		fault()
	}()
	_ = strconv.Itoa(1)
}
func recursive(n int) {
	if n == 0 {
		fault()
	}
	recursive(n - 1)
}
xs, zero, table, none := []int{1}, 0, [][]float64{{1}}, (*T)(nil)`
	faults := []string{
		"_ = xs[2]", "xs[zero-1]++", "table[0][1] = 1", "_ = table[1][0]", "_ = \"s\"[zero+1]", "_ = 1 / zero", "_ = uint8(1) % uint8(zero)",
		"none.n = 1", "_ = none.next.n", "map[int]int(nil)[0]++", "_ = xs[2:]", "panic(1)", "_ = strconv.Atoi(\"x\")", "I(nil).M()", "I(none).M()",
		"var f func(); f()", "_ = 1 << (zero - 1)", "os.Exit(1)", "fmt.Print(string(debug.Stack())); panic(2)",
	}
	calls := []string{
		"fault()", "I(T{}).M()", "deferring()", "recursive(3)", "for range 2 {\nfault()\n}", "for range slices.Values(xs) {\nfault()\n}",
		"sort.Search(2, func(int) bool {\nfault()\nreturn true\n})", "for range 1 {\nfunc() {\ndefer func() { panic(recover()) }()\nfault()\n}()\n}",
	}
	if !fast.Enabled() {
		t.Skip("it sets the path itself")
	}
	reports := func(setting string) (all []string) {
		t.Setenv(fast.Setting, setting)
		s := newSession(t)
		s.must(declarations)
		for _, fault := range faults {
			s.must("fault = func() {\nfor range 2 {\n_ = xs[0]\n" + fault + "\n}\n}")
			for _, call := range calls {
				_, err := s.run(t.Context(), call)
				if err == nil {
					t.Fatalf("%s under %s did not fail", fault, call)
				}
				all = append(all, s.stdout.news()+err.Error())
			}
		}
		return all
	}
	on, off := reports("on"), reports("off")
	for i := range on {
		if on[i] != off[i] {
			t.Errorf("on the fast path:\n%s\non yaegi:\n%s", on[i], off[i])
		}
	}
}

// Frames are kept for the next call, which must not keep a whole tree of calls.
func TestFramesOfFinishedCallsAreFew(t *testing.T) {
	s := newSession(t)
	s.must(`
func a(n int) int { var wide [100]int; if n == 0 { return wide[0] }; return a(n-1) + b(n-1) }
func b(n int) int { var wide [100]int; if n == 0 { return wide[0] }; return b(n-1) + a(n-1) }
func heap() int { runtime.GC(); var m runtime.MemStats; runtime.ReadMemStats(&m); return int(m.HeapAlloc) }
func growth() int { before := heap(); a(16); return heap() - before }`)
	s.want("growth() < 10<<20", "true")
}
