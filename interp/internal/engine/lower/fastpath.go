package lower

import (
	"cmp"
	"go/token"
	"go/types"

	"github.com/structpred/structpred/interp/internal/engine/fast"
	"github.com/structpred/structpred/interp/internal/engine/support"
	"github.com/structpred/structpred/interp/internal/engine/typemap"
)

// yaegi has compiled the function, and can run it. What may run more than once is
// also translated for the fast path, which does its own bounds checks and polls.

// translate returns nil for a cell's own statements if they have no loop.
func (f *function) translate(code []instruction) *fast.Func {
	if !fast.Enabled() {
		return nil
	}
	code = tidyJumps(code)
	if isCell := f.name == "" && f.outer == nil; isCell && len(loopStarts(code)) == 0 {
		return nil
	}
	source := &fast.Source{
		Name: f.name, Registers: f.registers, Aliases: map[string]string{}, Symbols: f.symbols,
		Captures: f.captures, Inputs: f.inputs, Outputs: f.outputs, Deferred: f.deferred,
	}
	for _, alias := range f.aliases {
		source.Aliases[alias.Name] = alias.Of
	}
	for i, in := range code {
		if i > 0 && code[i-1].both != "" {
			continue
		}
		s := fast.Statement{Label: int(in.label), Note: token.Pos(in.note), Call: in.call, Then: int(in.then), Otherwise: int(in.otherwise)}
		if in.note == 0 && in.call == nil {
			s.Text = cmp.Or(in.both, in.text)
		}
		source.Statements = append(source.Statements, s)
	}
	return fast.Translate(source)
}

// callback returns an argument of compiled code, in the form that such code calls soonest.
func (f *function) callback(v value) value {
	if signature, ok := v.typ.Underlying().(*types.Signature); ok && fast.Enabled() {
		if helper := support.Callback(f.types.FuncView(signature)); helper != nil {
			return f.compute(helper, typemap.Pointer, v).as(v.typ)
		}
	}
	return v
}
