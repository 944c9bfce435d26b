package fast

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"
)

type translator struct {
	*Source
	*Func

	fields   []reflect.StructField // of the frame
	size     uintptr
	operands map[string]operand
	layouts  map[reflect.Type]*layout
	busy     []operand // the temporaries of the present statement
	free     map[reflect.Type][]operand

	parsed []ast.Stmt  // by statement, as are the next two
	lines  []token.Pos // the last note before it
	starts []int       // its first instruction
	labels map[int]int // the statement of each
	jumps  []jump
	pos    token.Pos
}

// A jump is an instruction, and the statements that it leads to.
type jump struct{ from, then, otherwise int }

// tooLarge is the panic by which a translation is given up.
type tooLarge struct{}

var translated atomic.Uint32

// Translate returns nil if the function's variables are too large for its offsets.
func Translate(source *Source) *Func {
	defer func() {
		if r := recover(); r != nil && r != (tooLarge{}) {
			panic(r)
		}
	}()
	t := &translator{
		Source: source, Func: &Func{name: source.Name, leaf: true, shelf: translated.Add(1)},
		operands: map[string]operand{}, layouts: map[reflect.Type]*layout{}, free: map[reflect.Type][]operand{}, labels: map[int]int{},
	}
	t.newField(reflect.TypeFor[Frame]())
	t.inputs, t.outputs, t.captures, t.deferred = t.variables(t.Inputs), t.variables(t.Outputs), t.variables(t.Captures), t.variables(t.Deferred)
	t.parse()
	t.emit(instruction{op: opNote}) // never run: see Run
	for i := range t.Statements {
		t.starts = append(t.starts, len(t.code))
		t.statement(i)
		for _, v := range t.busy {
			t.free[v.t] = append(t.free[v.t], v)
		}
		t.busy = t.busy[:0]
	}
	t.starts = append(t.starts, len(t.code))
	t.emit(instruction{op: opReturn})
	t.link()
	t.frameType, t.cost = reflect.StructOf(t.fields), t.size+baseCost
	for i, field := range t.fields {
		if t.frameType.Field(i).Offset != field.Offset {
			panic("fast: a frame is not laid out as expected")
		}
	}
	return t.Func
}

func (t *translator) parse() {
	var text strings.Builder
	var line token.Pos
	for i, s := range t.Statements {
		if s.Note.IsValid() {
			line = s.Note
		}
		t.lines, t.labels[s.Label] = append(t.lines, line), i
		switch {
		case s.Text == "":
			text.WriteString("{}\n")
		case s.Then != 0:
			text.WriteString("_ = " + s.Text + "\n")
		default:
			text.WriteString(s.Text + "\n")
		}
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func f() {\n"+text.String()+"}", parser.SkipObjectResolution)
	if err != nil {
		panic(err)
	}
	t.parsed = file.Decls[0].(*ast.FuncDecl).Body.List
}

func (t *translator) emit(in instruction) {
	in.pos = t.pos
	t.code = append(t.code, in)
}

func (t *translator) emitFunc(run func(*Frame)) { t.emit(instruction{op: opRun, run: run}) }

func (t *translator) statement(i int) {
	t.pos = t.lines[i]
	switch s := t.Statements[i]; {
	case s.Label != 0:
	case s.Note.IsValid():
		if len(t.Deferred) > 0 { // its deferred calls may panic, wherever it ended
			t.emit(instruction{op: opNote})
		}
	case s.Call != nil:
		t.call(s.Call)
	case s.Then == 0:
		t.assignment(t.parsed[i].(*ast.AssignStmt))
	case s.Text != "":
		t.branch(i)
	default:
		t.jump(t.labels[s.Then])
	}
}

// jump goes to a statement. If that is a test or the end, it does the same in place,
// which saves a loop one instruction at each turn.
func (t *translator) jump(to int) {
	for to < len(t.Statements) && t.Statements[to].Label != 0 {
		to++
	}
	switch {
	case to == len(t.Statements):
		t.emit(instruction{op: opReturn})
	case t.Statements[to].Then != 0 && t.Statements[to].Text != "":
		t.pos = t.lines[to]
		t.branch(to)
	default:
		t.emitJump(instruction{op: opJump}, to, to)
	}
}

func (t *translator) emitJump(in instruction, then, otherwise int) {
	t.jumps = append(t.jumps, jump{len(t.code), then, otherwise})
	t.emit(in)
}

// pairs has the instructions that do the next one too, which saves a dispatch. That
// stays in the code, for the jumps that land on it.
var pairs = map[[2]op]op{
	{opAdd, opIfLess}:              opAddIfLess,
	{opMultiplyFloat, opAddFloat}:  opMultiplyAddFloat,
	{opElement, opElementViaWord}:  opElementOfElement,
	{opElementWord, opElementWord}: opTwoElementWords,
	{opLoadWord, opLoadWord}:       opTwoLoadWords,
	{opMoveWord, opMoveWord}:       opTwoMoveWords,
}

func (t *translator) link() {
	for i := 1; i < len(t.code); i++ {
		if both, ok := pairs[[2]op{t.code[i-1].op, t.code[i].op}]; ok {
			t.code[i-1].op = both
		}
	}
	for _, j := range t.jumps {
		t.code[j.from].then, t.code[j.from].otherwise = &t.code[t.starts[j.then]-1], &t.code[t.starts[j.otherwise]-1]
	}
}

func (t *translator) branch(i int) {
	s := t.Statements[i]
	then, otherwise := t.labels[s.Then], i+1
	if s.Otherwise != 0 {
		otherwise = t.labels[s.Otherwise]
	}
	in, negated := t.test(t.parsed[i].(*ast.AssignStmt).Rhs[0])
	if negated {
		then, otherwise = otherwise, then
	}
	t.emitJump(in, then, otherwise)
}

func (t *translator) assignment(s *ast.AssignStmt) {
	if len(s.Lhs) == 2 {
		entry := s.Rhs[0].(*ast.IndexExpr)
		v, ok := t.lookUp(t.expr(entry.X), t.value(entry.Index))
		t.move(t.expr(s.Lhs[0]), v)
		t.move(t.expr(s.Lhs[1]), ok)
		return
	}
	var to operand
	if index, ok := s.Lhs[0].(*ast.IndexExpr); !ok {
		to = t.expr(s.Lhs[0])
	} else if x := t.expr(index.X); x.t.Kind() != reflect.Map {
		to = t.index(x, index.Index)
	} else {
		t.setEntry(x, t.value(index.Index), t.value(s.Rhs[0]), s.Tok == token.ADD_ASSIGN)
		return
	}
	to.once = false
	if s.Tok == token.ASSIGN {
		t.move(to, t.exprInto(s.Rhs[0], to))
		return
	}
	y := t.value(s.Rhs[0])
	t.move(to, t.binary(t.direct(to), s.Tok-token.ADD_ASSIGN+token.ADD, y, to))
}

// newField adds to the frame.
func (t *translator) newField(typ reflect.Type) operand {
	offset := aligned(t.size, typ)
	t.size = offset + typ.Size()
	narrow(t.size)
	t.fields = append(t.fields, reflect.StructField{Name: "F" + strconv.Itoa(len(t.fields)), Type: typ, Offset: offset})
	return operand{t: typ, slot: uint32(offset), field: len(t.fields) - 1}
}

func aligned(offset uintptr, t reflect.Type) uintptr {
	align := uintptr(t.Align())
	return (offset + align - 1) / align * align
}

func narrow(n uintptr) uint32 {
	if n >= 1<<31 {
		panic(tooLarge{})
	}
	return uint32(n)
}

func unknown(what any) string { return fmt.Sprintf("fast: cannot translate %v", what) }
