package fast

import (
	"go/token"
	"math"
	"runtime"
	"unicode/utf8"
	"unsafe"
)

// An instruction's a, b and c are offsets in the frame, and a is the one it writes.
type instruction struct {
	op       op
	unsigned bool // of the index, for the words of a panic
	a, b, c  uint32
	d, size  uint32
	pos      token.Pos

	then, otherwise *instruction // those before the targets
	layout          *layout
	run             func(*Frame)
	site            *site
}

type op uint8

// In the comments, b→d is the memory d bytes past the pointer in b, which must not be nil.
const (
	opRun  op = iota // run(frame)
	opNote           // only sets the frame's position

	opMoveWord    // a = b
	opMove        // a = b, by its layout
	opLoadWord    // a = b→d
	opLoadPointer // a = b→d
	opLoad        // a = b→d, by its layout
	opStoreWord   // b→d = c
	opStore       // b→d = c, by its layout
	opAddress     // a = &b
	opOffset      // a = &b→d

	opElement        // a = &b[c]
	opElementWord    // a = b[c]
	opElementVia     // a = &b→d[c]
	opElementViaWord // a = b→d[c]
	opArrayElement   // a = &(*b)[c], of d elements
	opByte           // a = b[c], of a string
	opRune           // a, d = RuneAt(b, c)

	opAdd // a = b + c, on words; and so on
	opSubtract
	opMultiply
	opDivide
	opRemainder
	opAnd
	opOr
	opXor
	opAddFloat
	opSubtractFloat
	opMultiplyFloat
	opDivideFloat
	opToFloat // a = float64(b)
	opSqrt
	opAbs
	opLess // a = b < c
	opLessFloat

	opJump
	opIf // then if b, else otherwise
	opIfLess
	opIfEqual
	opIfEqualByte
	opIfEqualRune
	opIfLessFloat
	opIfAtMostFloat

	opShortcut // calls compiled code
	opCall     // calls any func value
	opReturn

	opAddIfLess // see pairs
	opMultiplyAddFloat
	opElementOfElement
	opTwoElementWords
	opTwoLoadWords
	opTwoMoveWords
)

func (fr *Frame) int(offset uint32) *int                { return (*int)(fr.at(offset)) }
func (fr *Frame) float(offset uint32) *float64          { return (*float64)(fr.at(offset)) }
func (fr *Frame) pointer(offset uint32) *unsafe.Pointer { return (*unsafe.Pointer)(fr.at(offset)) }

// header is the layout of any slice, and starts with that of a string.
type header struct {
	data     unsafe.Pointer
	len, cap int
}

// next returns the following instruction. There is one, since code ends in a return.
func (in *instruction) next() *instruction {
	return (*instruction)(unsafe.Add(unsafe.Pointer(in), unsafe.Sizeof(*in)))
}

// Run runs a call to its end. Its frame is at the top of the stack, and stays there.
//
// The calls that it makes of translated functions do not deepen the Go stack. A
// panic leaves their frames in place, for the traceback.
func (s *Stack) Run(base *Frame) {
	fr, in := base, base.start
	var length int // that an index has exceeded
	for {
		switch in = in.next(); in.op { // stepping here, and not after each case, saves a jump
		case opRun:
			fr.pos = in.pos
			in.run(fr)
		case opNote:
			fr.pos = in.pos

		case opTwoMoveWords:
			*fr.int(in.a) = *fr.int(in.b)
			in = in.next()
			fallthrough
		case opMoveWord:
			*fr.int(in.a) = *fr.int(in.b)
		case opMove:
			in.layout.copy(fr.at(in.a), fr.at(in.b))
		case opTwoLoadWords:
			p := *fr.pointer(in.b)
			if p == nil {
				goto nilFault
			}
			*fr.int(in.a) = *(*int)(unsafe.Add(p, in.d))
			in = in.next()
			fallthrough
		case opLoadWord:
			p := *fr.pointer(in.b)
			if p == nil {
				goto nilFault
			}
			*fr.int(in.a) = *(*int)(unsafe.Add(p, in.d))
		case opLoadPointer:
			p := *fr.pointer(in.b)
			if p == nil {
				goto nilFault
			}
			*fr.pointer(in.a) = *(*unsafe.Pointer)(unsafe.Add(p, in.d))
		case opLoad:
			p := *fr.pointer(in.b)
			if p == nil {
				goto nilFault
			}
			in.layout.copy(fr.at(in.a), unsafe.Add(p, in.d))
		case opStoreWord:
			p := *fr.pointer(in.b)
			if p == nil {
				goto nilFault
			}
			*(*int)(unsafe.Add(p, in.d)) = *fr.int(in.c)
		case opStore:
			p := *fr.pointer(in.b)
			if p == nil {
				goto nilFault
			}
			in.layout.copy(unsafe.Add(p, in.d), fr.at(in.c))
		case opAddress:
			*fr.pointer(in.a) = fr.at(in.b)
		case opOffset:
			p := *fr.pointer(in.b)
			if p == nil {
				goto nilFault
			}
			*fr.pointer(in.a) = unsafe.Add(p, in.d)

		case opElement:
			h, i := (*header)(fr.at(in.b)), *fr.int(in.c)
			if length = h.len; uint(i) >= uint(length) {
				goto indexFault
			}
			*fr.pointer(in.a) = unsafe.Add(h.data, i*int(in.size))
		case opTwoElementWords:
			h, i := (*header)(fr.at(in.b)), *fr.int(in.c)
			if length = h.len; uint(i) >= uint(length) {
				goto indexFault
			}
			*fr.int(in.a) = *(*int)(unsafe.Add(h.data, i*8))
			in = in.next()
			fallthrough
		case opElementWord:
			h, i := (*header)(fr.at(in.b)), *fr.int(in.c)
			if length = h.len; uint(i) >= uint(length) {
				goto indexFault
			}
			*fr.int(in.a) = *(*int)(unsafe.Add(h.data, i*8))
		case opElementVia:
			p, i := *fr.pointer(in.b), *fr.int(in.c)
			if p == nil {
				goto nilFault
			}
			h := (*header)(unsafe.Add(p, in.d))
			if length = h.len; uint(i) >= uint(length) {
				goto indexFault
			}
			*fr.pointer(in.a) = unsafe.Add(h.data, i*int(in.size))
		case opElementOfElement:
			h, i := (*header)(fr.at(in.b)), *fr.int(in.c)
			if length = h.len; uint(i) >= uint(length) {
				goto indexFault
			}
			*fr.pointer(in.a) = unsafe.Add(h.data, i*int(in.size))
			in = in.next()
			fallthrough
		case opElementViaWord:
			p, i := *fr.pointer(in.b), *fr.int(in.c)
			if p == nil {
				goto nilFault
			}
			h := (*header)(unsafe.Add(p, in.d))
			if length = h.len; uint(i) >= uint(length) {
				goto indexFault
			}
			*fr.int(in.a) = *(*int)(unsafe.Add(h.data, i*8))
		case opArrayElement:
			i := *fr.int(in.c)
			if length = int(in.d); uint(i) >= uint(length) {
				goto indexFault
			}
			*fr.pointer(in.a) = unsafe.Add(*fr.pointer(in.b), i*int(in.size))
		case opByte:
			text, i := *(*string)(fr.at(in.b)), *fr.int(in.c)
			if length = len(text); uint(i) >= uint(length) {
				goto indexFault
			}
			*(*byte)(fr.at(in.a)) = text[i]
		case opRune:
			text, i := *(*string)(fr.at(in.b)), *fr.int(in.c)
			r, next := rune(text[i]), i+1
			if r >= utf8.RuneSelf {
				r, next = RuneAt(text, i)
			}
			*(*rune)(fr.at(in.a)), *fr.int(in.d) = r, next

		case opAdd:
			*fr.int(in.a) = *fr.int(in.b) + *fr.int(in.c)
		case opSubtract:
			*fr.int(in.a) = *fr.int(in.b) - *fr.int(in.c)
		case opMultiply:
			*fr.int(in.a) = *fr.int(in.b) * *fr.int(in.c)
		case opDivide:
			fr.pos = in.pos
			*fr.int(in.a) = *fr.int(in.b) / *fr.int(in.c)
		case opRemainder:
			fr.pos = in.pos
			*fr.int(in.a) = *fr.int(in.b) % *fr.int(in.c)
		case opAnd:
			*fr.int(in.a) = *fr.int(in.b) & *fr.int(in.c)
		case opOr:
			*fr.int(in.a) = *fr.int(in.b) | *fr.int(in.c)
		case opXor:
			*fr.int(in.a) = *fr.int(in.b) ^ *fr.int(in.c)
		case opMultiplyAddFloat:
			*fr.float(in.a) = float64(*fr.float(in.b) * *fr.float(in.c)) // rounded, and so never fused
			in = in.next()
			fallthrough
		case opAddFloat:
			*fr.float(in.a) = *fr.float(in.b) + *fr.float(in.c)
		case opSubtractFloat:
			*fr.float(in.a) = *fr.float(in.b) - *fr.float(in.c)
		case opMultiplyFloat:
			*fr.float(in.a) = *fr.float(in.b) * *fr.float(in.c)
		case opDivideFloat:
			*fr.float(in.a) = *fr.float(in.b) / *fr.float(in.c)
		case opToFloat:
			*fr.float(in.a) = float64(*fr.int(in.b))
		case opSqrt:
			*fr.float(in.a) = math.Sqrt(*fr.float(in.b))
		case opAbs:
			*fr.float(in.a) = math.Abs(*fr.float(in.b))
		case opLess:
			*(*bool)(fr.at(in.a)) = *fr.int(in.b) < *fr.int(in.c)
		case opLessFloat:
			*(*bool)(fr.at(in.a)) = *fr.float(in.b) < *fr.float(in.c)

		case opJump:
			goto then
		case opIf:
			if *(*bool)(fr.at(in.b)) {
				goto then
			}
			goto otherwise
		case opAddIfLess:
			*fr.int(in.a) = *fr.int(in.b) + *fr.int(in.c)
			in = in.next()
			fallthrough
		case opIfLess:
			if *fr.int(in.b) < *fr.int(in.c) {
				goto then
			}
			goto otherwise
		case opIfEqual:
			if *fr.int(in.b) == *fr.int(in.c) {
				goto then
			}
			goto otherwise
		case opIfEqualByte:
			if *(*byte)(fr.at(in.b)) == *(*byte)(fr.at(in.c)) {
				goto then
			}
			goto otherwise
		case opIfEqualRune:
			if *(*rune)(fr.at(in.b)) == *(*rune)(fr.at(in.c)) {
				goto then
			}
			goto otherwise
		case opIfLessFloat:
			if *fr.float(in.b) < *fr.float(in.c) {
				goto then
			}
			goto otherwise
		case opIfAtMostFloat:
			if *fr.float(in.b) <= *fr.float(in.c) {
				goto then
			}
			goto otherwise

		case opShortcut:
			fr.pos = in.pos
			s.takeShortcut(fr, in.site, in.site.constant)
		case opCall:
			fr.pos, fr.resume = in.pos, in
			site := in.site
			f := *fr.pointer(site.slot)
			if site.declared != nil {
				f = *site.declared
			}
			callee := *(**Frame)(fr.at(site.leaf))
			if callee == nil || callee.value != f {
				callee = fr.child
			}
			if callee != nil && callee.value == f {
				for i := range site.args {
					arg := &site.args[i]
					arg.transfer(callee.at(arg.callee), fr.at(arg.caller))
				}
			} else if callee = s.call(fr, site, f); callee == nil {
				continue
			}
			s.poll()
			s.Top, fr, in = callee, callee, callee.start
		case opReturn:
			if fr == base {
				return
			}
			callee := fr
			s.Top, fr, in = fr.caller, fr.caller, fr.caller.resume
			for i := range in.site.results {
				result := &callee.fn.outputs[i]
				result.transfer(fr.at(in.site.results[i].caller), callee.at(result.offset))
			}
		}
		continue

	then:
		if in = in.then; s.Stopped.Load() {
			runtime.Goexit()
		}
		continue
	otherwise:
		if in = in.otherwise; s.Stopped.Load() {
			runtime.Goexit()
		}
	}

	// Each fault is committed, so that the panic is the runtime's own.
nilFault:
	fr.pos = in.pos
	notNil(nil)
	return
indexFault:
	if fr.pos = in.pos; in.unsigned {
		_ = make([]struct{}, length)[uint(*fr.int(in.c))]
	}
	_ = make([]struct{}, length)[*fr.int(in.c)]
}

func notNil(p unsafe.Pointer) unsafe.Pointer {
	if p == nil {
		*(*byte)(p) = 0
	}
	return p
}
