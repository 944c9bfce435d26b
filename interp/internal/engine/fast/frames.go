package fast

import (
	"go/token"
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Func is a translated function.
type Func struct {
	name      string
	code      []instruction
	frameType reflect.Type
	constants []constant
	cost      uintptr // of a frame, against the limit
	leaf      bool    // it has no opCall

	captures, inputs, outputs, deferred []variable

	shelf uint32    // where a Stack keeps its idle frames
	idle  sync.Pool // of lists of frames that no Stack has room for
}

// A variable is a field of a frame.
type variable struct {
	offset uint32
	field  int
	*layout
}

type constant struct {
	variable
	value unsafe.Pointer
}

// A Frame is the start of the struct that holds the variables of one call at a
// time: first its parameters, then its results. They keep whatever the last call left in them.
//
// A frame keeps those of its callees for their next calls: one at each site if the
// callee is a leaf, and else only the last, or recursion would keep its whole tree.
type Frame struct {
	fn     *Func
	start  *instruction   // of fn
	value  unsafe.Pointer // the func value whose captures it holds
	child  *Frame         // of the last callee that is no leaf
	caller *Frame         // or, while it is idle, the next such frame
	resume *instruction   // the call that it waits for
	pos    token.Pos      // set before anything that may panic
	cost   uintptr        // of this frame and its callers'
	fields reflect.Value
}

func (f *Func) newFrame() *Frame {
	whole := reflect.New(f.frameType)
	fr := (*Frame)(whole.UnsafePointer())
	fr.fn, fr.start, fr.fields = f, &f.code[0], whole.Elem()
	for _, c := range f.constants {
		c.copy(fr.at(c.offset), c.value)
	}
	return fr
}

func (fr *Frame) at(offset uint32) unsafe.Pointer { return unsafe.Add(unsafe.Pointer(fr), offset) }

// Input returns the address of a parameter.
func (fr *Frame) Input(i int) unsafe.Pointer { return fr.at(fr.fn.inputs[i].offset) }

// Output returns the address of a result.
func (fr *Frame) Output(i int) unsafe.Pointer { return fr.at(fr.fn.outputs[i].offset) }

// SetInputs sets the parameters, and forgets the line that the last call reached.
func (fr *Frame) SetInputs(args []reflect.Value) {
	fr.pos = token.NoPos
	for i, v := range fr.fn.inputs {
		fr.fields.Field(v.field).Set(args[i])
	}
}

// Outputs returns the results, which last until the goroutine's next call.
func (fr *Frame) Outputs() []reflect.Value { return fr.values(fr.fn.outputs) }

// Deferred returns the registers of [Source.Deferred].
func (fr *Frame) Deferred() []reflect.Value { return fr.values(fr.fn.deferred) }

func (fr *Frame) values(variables []variable) []reflect.Value {
	values := make([]reflect.Value, len(variables))
	for i, v := range variables {
		values[i] = fr.fields.Field(v.field)
	}
	return values
}

// reflected is [Frame.values], kept for the next time in the []reflect.Value at cache.
func (fr *Frame) reflected(cache uint32, variables []variable) []reflect.Value {
	values := (*[]reflect.Value)(fr.at(cache))
	if *values == nil {
		*values = fr.values(variables)
	}
	return *values
}

// Caller returns the frame below.
func (fr *Frame) Caller() *Frame { return fr.caller }

// Position returns the name of the function, and the line that it has reached.
func (fr *Frame) Position() (string, token.Pos) { return fr.fn.name, fr.pos }

// The frames of one goroutine may cost this much. Each costs its size and a
// fixed amount, so that recursion without end stops at about 500,000 calls.
const (
	costLimit = 1 << 30
	baseCost  = 2 << 10
)

// shelves is the number of functions whose idle frames a Stack can keep.
const shelves = 32

// A Stack is the calls of translated functions that are in progress on one goroutine.
type Stack struct {
	// Top is the innermost. Whoever recovers a panic sets it back.
	Top *Frame
	// Stopped makes the goroutine exit at its next jump or call.
	Stopped *atomic.Bool
	// Returned is set whenever a call of other code returns.
	Returned bool
	// Host is told when the frames cost too much, and does not return.
	Host interface{ Overflow() }

	last     *Frame          // that was popped, since compiled code tends to call one func many times
	idle     [shelves]*Frame // each list is of one function
	question question
}

func (s *Stack) poll() {
	if s.Stopped.Load() {
		runtime.Goexit()
	}
}

// Push begins a call from outside. The parameters are still to be set.
func (s *Stack) Push(c *Closure) *Frame {
	fr := s.last
	if fr == nil || fr.value != c.value || fr.caller != s.Top {
		fr = s.prepare(c)
	}
	s.Top, s.last = fr, nil
	return fr
}

func (s *Stack) prepare(c *Closure) *Frame {
	if s.shelveLast(); s.Top != nil {
		s.shelveChildren(s.Top)
	}
	fr := s.take(c.Func, s.Top)
	if fr.value != c.value {
		fr.capture(c)
	}
	return fr
}

// Pop ends the call that Push began. Its results can be read until the goroutine's next call.
func (s *Stack) Pop(fr *Frame) {
	if s.last != nil {
		s.shelveLast()
	}
	s.Top, s.last = fr.caller, fr
}

func (s *Stack) shelveLast() {
	if fr := s.last; fr != nil {
		s.last = nil
		s.shelveChildren(fr)
		s.shelve(fr)
	}
}

// capture sets the captured variables, which the function never assigns to.
func (fr *Frame) capture(c *Closure) {
	fr.value = c.value
	for i := range c.Captured {
		v := &fr.fn.captures[i]
		v.transfer(fr.at(v.offset), unsafe.Pointer(c.Captured[i].UnsafeAddr()))
	}
}

// take returns an idle frame of f.
func (s *Stack) take(f *Func, caller *Frame) *Frame {
	cost := f.cost
	if caller != nil {
		if cost += caller.cost; cost > costLimit {
			s.Host.Overflow()
		}
	}
	shelf := &s.idle[f.shelf%shelves]
	fr := *shelf
	if fr == nil || fr.fn != f {
		fr = s.restock(f)
	}
	*shelf, fr.caller, fr.cost = fr.caller, caller, cost
	return fr
}

// restock clears f's shelf, and returns a list of at least one frame for it.
func (s *Stack) restock(f *Func) *Frame {
	s.clear(f.shelf % shelves)
	if fr, ok := f.idle.Get().(*Frame); ok {
		return fr
	}
	return f.newFrame()
}

func (s *Stack) clear(shelf uint32) {
	if list := s.idle[shelf]; list != nil {
		s.idle[shelf] = nil
		list.fn.idle.Put(list)
	}
}

func (s *Stack) shelve(fr *Frame) {
	shelf := fr.fn.shelf % shelves
	if other := s.idle[shelf]; other != nil && other.fn != fr.fn {
		s.clear(shelf)
	}
	fr.caller, s.idle[shelf] = s.idle[shelf], fr
}

func (s *Stack) shelveChildren(fr *Frame) {
	child := fr.child
	for fr.child = nil; child != nil; {
		fr, child = child, child.child
		fr.child = nil
		s.shelve(fr) // another goroutine may have it after the next one
	}
}

// Release hands the idle frames on to other goroutines.
func (s *Stack) Release() {
	s.shelveLast()
	for shelf := range uint32(shelves) {
		s.clear(shelf)
	}
}
