package fast

import (
	"math"
	"reflect"
	"unicode/utf8"
	"unsafe"

	"github.com/structpred/structpred/interp/internal/engine/abi"
	"github.com/structpred/structpred/interp/internal/engine/funcs"
)

// A site is one call in the code.
type site struct {
	signature     reflect.Type
	args, results []handover
	operands      []variable // the same, as the caller has them

	// The func value is in one of three places.
	constant unsafe.Pointer
	declared *unsafe.Pointer
	slot     uint32

	leaf, cache uint32 // fields for the frame of a leaf, and for [Frame.reflected]

	shortcut funcs.Shortcut
	slots    [funcs.Operands]uint32
}

// A handover is an argument or a result, with its offsets in two frames.
type handover struct {
	caller, callee uint32
	*layout
}

// RuneAt returns the rune that starts at s[i], and where the next one starts.
func RuneAt(s string, i int) (rune, int) {
	r, size := utf8.DecodeRuneInString(s[i:])
	return r, i + size
}

// intrinsics are the compiled functions that have instructions of their own.
var intrinsics = map[unsafe.Pointer]op{
	abi.FuncPointer(reflect.ValueOf(RuneAt)):    opRune,
	abi.FuncPointer(reflect.ValueOf(math.Sqrt)): opSqrt,
	abi.FuncPointer(reflect.ValueOf(math.Abs)):  opAbs,
}

func (t *translator) call(c *Call) {
	s := &site{signature: c.Signature, shortcut: funcs.ShortcutFor(c.Signature)}
	switch symbol := t.Symbols[c.Operands[0]]; {
	case symbol.CanAddr():
		s.declared = (*unsafe.Pointer)(symbol.Addr().UnsafePointer())
	case symbol.IsValid() && !symbol.IsNil():
		s.constant = symbol.UnsafePointer()
	default:
		s.slot = t.direct(t.named(c.Operands[0])).slot
	}
	in := instruction{op: opCall, site: s}
	if s.constant != nil && abi.BodyOf(s.constant) == nil && s.shortcut != nil {
		in.op = opShortcut
	}
	end := unsafe.Sizeof(Frame{})
	for i, name := range c.Operands[1:] {
		v := t.direct(t.named(name))
		if in.op == opCall {
			v = t.whole(v)
		}
		offset := aligned(end, v.t)
		end = offset + v.t.Size()
		list := &s.args
		if i >= c.Signature.NumIn() {
			list = &s.results
		}
		*list, s.operands = append(*list, handover{v.slot, narrow(offset), t.layout(v.t)}), append(s.operands, t.variable(v))
		if s.shortcut != nil {
			s.slots[i] = v.slot
		}
	}
	switch op := intrinsics[s.constant]; {
	case op == opRune:
		in = instruction{op: op, b: s.slots[0], c: s.slots[1], a: s.slots[2], d: s.slots[3]}
	case op != 0:
		in = instruction{op: op, b: s.slots[0], a: s.slots[1]}
	case in.op == opCall:
		if s.constant != nil {
			s.declared = &s.constant
		}
		s.leaf, s.cache, t.leaf = t.newField(reflect.TypeFor[*Frame]()).slot, t.newCache(), false
	}
	t.emit(in)
}

func (t *translator) newCache() uint32 { return t.newField(reflect.TypeFor[[]reflect.Value]()).slot }

// call is for a func value that fr keeps no frame for. It returns the callee's frame,
// with the arguments in it, if that is translated. Otherwise it makes the whole call, and returns nil.
func (s *Stack) call(fr *Frame, site *site, f unsafe.Pointer) *Frame {
	c := s.ClosureOf(notNil(f))
	forwarder := c
	if c != nil && c.method != nil {
		var receiver unsafe.Pointer
		if c.byPointer {
			receiver = *fr.pointer(site.args[0].caller)
		}
		c = s.Method(forwarder, receiver)
	}
	if c == nil || !c.Direct {
		s.callOther(fr, site, f)
		return nil
	}
	callee := s.frameFor(c.Func, fr, site)
	if callee.value != c.value {
		callee.capture(c)
	}
	for i := range site.args {
		from, to := fr.at(site.args[i].caller), &c.Func.inputs[i]
		if i == 0 && forwarder.byPointer {
			from = *(*unsafe.Pointer)(from)
		}
		to.transfer(callee.at(to.offset), from)
	}
	return callee
}

// frameFor returns a frame of f that caller will keep.
func (s *Stack) frameFor(f *Func, caller *Frame, site *site) *Frame {
	kept := &caller.child
	if f.leaf {
		kept = (**Frame)(caller.at(site.leaf))
	}
	switch old := *kept; {
	case old == nil:
	case old.fn == f:
		return old
	case f.leaf:
		*kept = nil
		s.shelve(old)
	default:
		s.shelveChildren(caller)
	}
	*kept = s.take(f, caller)
	return *kept
}

func (s *Stack) callOther(fr *Frame, site *site, f unsafe.Pointer) {
	if site.shortcut != nil && abi.BodyOf(f) == nil {
		s.takeShortcut(fr, site, f)
		return
	}
	values, n := fr.reflected(site.cache, site.operands), len(site.args)
	for i, result := range funcs.Call(site.signature, f, values[:n:n]) {
		values[n+i].Set(result)
	}
	s.Returned = true
	s.poll() // the callee may have blocked for as long as it took to abandon the cell
}

func (s *Stack) takeShortcut(fr *Frame, site *site, f unsafe.Pointer) {
	at := &site.slots
	site.shortcut(f, fr.at(at[0]), fr.at(at[1]), fr.at(at[2]), fr.at(at[3]), fr.at(at[4]))
	s.Returned = true
	s.poll()
}
