package engine_test

import (
	"context"
	"errors"
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/structpred/structpred/interp/internal/bindings"
	"github.com/structpred/structpred/interp/internal/engine/support"
)

// The calls are made here, for a cell whose context has ended, since a cell that
// is interrupted itself never sees what they return.
func TestLibraryCallsFollowTheCell(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "data.csv"), []byte("x,y\n1,a\n2,b\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	s := newSession(t)
	s.must(fmt.Sprintf(`
		csv, saved, data := filepath.Join(%[1]q, "data.csv"), filepath.Join(%[1]q, "model"), sp.Iris()
		loss := sp.Classes(3).ZeroOne()
		model := loss.QS(sp.Ridge(sp.Gaussian(1), 1e-3)).Fit(ctx, data)
		model.Save(saved)`, dir))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, call := range []string{
		"sp.ReadClasses(csv)", "loss.Load(saved)", "model.Predict(data.X[0])", "model.Explain(data.X[0])", "model.Alpha(data.X[0])",
		"sp.Hamming(5).Matrix()", "(model.Predict)(data.X[0])", "model.Risk(context.Background(), data)",
	} {
		s.must("call := func() error { _, err := " + call + "; return err }")
		f, _ := s.Value("call")
		for _, ctx := range []context.Context{ended, t.Context()} {
			var err error
			if support.NewRun(ctx, nil).Do(func() { err = f.(func() error)() }); !errors.Is(err, ctx.Err()) {
				t.Errorf("%s: got %v, want %v", call, err, ctx.Err())
			}
		}
	}
}

// A context form whose other arguments or results differ would be passed over in silence.
func TestEveryContextFormIsUsed(t *testing.T) {
	const path = "github.com/structpred/structpred/lib/sp"
	sp, err := bindings.Import(path)
	if err != nil {
		t.Fatal(err)
	}
	pairs := 0
	compare := func(form *types.Func, sibling func(string) types.Object) {
		name, isForm := strings.CutSuffix(form.Name(), "Context")
		plain, _ := sibling(name).(*types.Func)
		if !isForm || plain == nil {
			return
		}
		pairs++
		spell := func(f *types.Func, skip int) (all []string) {
			for _, list := range []*types.Tuple{f.Signature().Params(), f.Signature().Results()} {
				for v := range list.Variables() {
					all = append(all, v.Type().String())
				}
			}
			return all[skip:]
		}
		if got, want := spell(form, 1), spell(plain, 0); !reflect.DeepEqual(got, want) && !reflect.DeepEqual(got, append(want, "error")) {
			t.Errorf("%s does not match %s", form, plain)
		}
	}
	for _, name := range sp.Scope().Names() {
		switch obj := sp.Scope().Lookup(name).(type) {
		case *types.Func:
			compare(obj, sp.Scope().Lookup)
		case *types.TypeName:
			for method := range types.NewMethodSet(types.NewPointer(obj.Type())).Methods() {
				compare(method.Obj().(*types.Func), func(name string) types.Object {
					found, _, _ := types.LookupFieldOrMethod(obj.Type(), true, sp, name)
					return found
				})
			}
		}
	}
	if pairs == 0 {
		t.Error("found no context forms")
	}
}
