package sp_test

import (
	"cmp"
	"context"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/structpred/structpred/lib/sp"
)

// TestEveryCallHeedsItsContext calls each method that takes a context, with one
// that is nil and one that has ended.
func TestEveryCallHeedsItsContext(t *testing.T) {
	loss, data, problem := sp.Classes(3).ZeroOne(), must(sp.Iris().Features(0, 1)), sp.ClassProblem(3, 2, 1, 1)
	own, learner := loss.WithValues("own", loss.Of), loss.QS(sp.Ridge(sp.Gaussian(1), 0.01))
	model, path := must(learner.Fit(t.Context(), data)), filepath.Join(t.TempDir(), "model")
	if err := model.Save(path); err != nil {
		t.Fatal(err)
	}
	arguments := map[reflect.Type]reflect.Value{}
	for _, v := range []any{
		data, data.X, data.X[0], []int{0, 1}, sp.Weights{1, 1}, model, model.Fitted(), problem, path, 0.5, sp.Histogram{0.5, 0.5},
		func(float64) sp.Learner[int, int] { return learner },
	} {
		arguments[reflect.TypeOf(v)] = reflect.ValueOf(v)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	contextType, called := reflect.TypeFor[context.Context](), 0
	for _, receiver := range []any{
		own, learner, model, loss.Compare(learner), must(loss.Theory(t.Context(), problem)), loss.Framework(sp.OneHotCoding, sp.SquaredSurrogate()),
		must(loss.Decomposition()), sp.Gaussian(1), sp.GridGround(1, 2),
	} {
		for method, call := range reflect.ValueOf(receiver).Methods() {
			if call.Type().NumIn() == 0 || call.Type().In(0) != contextType {
				continue
			}
			in, required := []reflect.Value{{}}, call.Type().NumIn()
			if call.Type().IsVariadic() {
				required--
			}
			for i := 1; i < required; i++ {
				in = append(in, cmp.Or(arguments[call.Type().In(i)], reflect.Zero(call.Type().In(i))))
			}
			for want, ctx := range map[string]reflect.Value{"the context is nil": reflect.Zero(contextType), "canceled": reflect.ValueOf(ended)} {
				in[0] = ctx
				out := call.Call(in)
				if err, _ := out[len(out)-1].Interface().(error); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("%T.%s gave the error %v, want %q", receiver, method.Name, err, want)
				}
			}
			called++
		}
	}
	if called < 30 {
		t.Errorf("only %d methods were called", called)
	}
}

func TestProgressMayGoToNobody(t *testing.T) {
	if _, err := sp.Classes(3).ZeroOne().Auto().Fit(sp.WithProgress(t.Context(), nil), sp.Iris().Head(60)); err != nil {
		t.Error(err)
	}
}
