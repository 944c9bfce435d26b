package support

import (
	"reflect"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/engine/abi"
	"github.com/structpred/structpred/interp/internal/engine/funcs"
)

// A Call is a call in lowered code, which writes it as the conversion (*Call)(c).
// yaegi's own calls go through reflect.Value.Call, which costs as much as twenty
// other steps. Here only a compiled function of an uncommon signature does.
type Call struct {
	signature reflect.Type
	direct    funcs.Shortcut

	// The func value, the arguments and the results are consecutive operands.
	first, args, results int
}

// NewCall returns a call whose func value is the given one of [Func.Operands].
func NewCall(signature reflect.Type, first int) *Call {
	return &Call{signature, funcs.ShortcutFor(signature), first, signature.NumIn(), signature.NumOut()}
}

func (c *Call) run() {
	g := current()
	a := g.top
	code := notNil(*(*unsafe.Pointer)(a.addresses[c.first]))
	args := a.operands[c.first+1:][:c.args:c.args]
	if c.direct != nil && abi.BodyOf(code) == nil {
		at := a.addresses[c.first+1:]
		c.direct(code, at[0], at[1], at[2], at[3], at[4])
	} else {
		for i, result := range invoke(c.signature, code, args) {
			a.operands[c.first+1+c.args+i].Set(result)
		}
	}
	g.unwinding = nil // if there was a panic, the callee recovered it
	g.poll()          // the callee may have blocked for as long as it took to abandon the cell
}

// invoke calls the func value f, which has the given signature. The results last
// until the goroutine's next call.
func invoke(signature reflect.Type, f unsafe.Pointer, args []reflect.Value) []reflect.Value {
	return funcs.Call(signature, notNil(f), args)
}
