package typemap

import (
	"go/types"
	"reflect"

	"github.com/structpred/structpred/interp/internal/bindings"
	"github.com/structpred/structpred/interp/internal/check"
	"github.com/structpred/structpred/interp/internal/engine/support"
)

// Compiled returns what cells call for a compiled function, or for an exported
// method of receiver if that is not nil. It reports whether there is one.
//
// In the library, F stands for FContext, and a reader is given ReadContext.
func Compiled(fn *types.Func, receiver reflect.Type) (reflect.Value, bool) {
	if override, ok := support.Override(fn.FullName()); ok {
		return support.TheHost.Wrap(fn, override), true
	}
	symbol := func(name string) reflect.Value {
		f, _ := bindings.Symbol(fn.Pkg().Path(), name)
		return f
	}
	sibling, receivers := symbol, 0
	if receiver != nil {
		receivers, sibling = 1, func(name string) reflect.Value {
			method, _ := receiver.MethodByName(name)
			return method.Func
		}
	}
	f := sibling(fn.Name())
	if !f.IsValid() {
		return f, false
	}
	if check.IsLibrary(fn.Pkg()) {
		f = support.Interruptible(f, sibling(fn.Name()+"Context"), symbol("ReadContext"), receivers)
	}
	return support.TheHost.Wrap(fn, f), true
}
