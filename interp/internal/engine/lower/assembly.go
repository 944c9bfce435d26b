package lower

import (
	"fmt"
	"go/token"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/structpred/structpred/interp/internal/bindings"
	"github.com/structpred/structpred/interp/internal/engine/fast"
	"github.com/structpred/structpred/interp/internal/engine/support"
)

// An assembly is the text of a flat function, and the symbols that the text uses.
type assembly struct {
	code   []instruction
	faults []instruction // out of the way of the code; each block ends in a panic

	aliases                                           []support.Alias
	declarations                                      []string
	registers                                         map[string]reflect.Type
	deferred, captures, inputs, outputs, operandNames []string // see [support.Func]

	symbols map[string]reflect.Value
	names   map[any]string // of types and basic constants among the symbols
	count   int            // of the names given out

	busy []value // temporaries, in the order taken
	free map[reflect.Type][]value

	line token.Pos // the start of the line that "at" is known to be on
}

// A label is a place in the code. The zero label is none.
type label int

// An instruction is a label, a statement, a jump, or a jump one of two ways.
type instruction struct {
	label           label
	text            string // a statement or, with then and otherwise, a condition
	then, otherwise label
	note            int // what the statement stores in "at", if that is all it does

	// For the fast path:
	call *fast.Call // that the statement makes
	both string     // one statement that does this one and the next
}

func (a *assembly) newName(prefix string) string {
	a.count++
	return prefix + strconv.Itoa(a.count)
}

func (a *assembly) newLabel() label {
	a.count++
	return label(a.count)
}

func (a *assembly) emit(format string, args ...any) {
	a.code = append(a.code, instruction{text: fmt.Sprintf(format, args...)})
}

func (a *assembly) place(l label) {
	a.code = append(a.code, instruction{label: l})
	a.line = token.NoPos
}

func (a *assembly) jump(to label) { a.code = append(a.code, instruction{then: to}) }

func (a *assembly) branch(condition value, then, otherwise label) {
	switch {
	case condition.class != constant:
		a.code = append(a.code, instruction{text: condition.text, then: then, otherwise: otherwise})
	case condition.known.Bool():
		a.jump(then)
	default:
		a.jump(otherwise)
	}
}

// when emits code that runs only if a condition holds.
func (a *assembly) when(condition value, body func()) {
	then, after := a.newLabel(), a.newLabel()
	a.branch(condition, then, after)
	a.place(then)
	body()
	a.place(after)
}

// fault emits code that panics if any of the conditions holds.
func (a *assembly) fault(pos token.Pos, panics func(), conditions ...value) {
	if len(conditions) == 0 {
		return
	}
	line, failed := a.line, a.newLabel()
	for _, condition := range conditions {
		passed := a.newLabel()
		a.branch(condition, failed, passed)
		a.place(passed)
	}
	a.code, a.faults = a.faults, a.code
	a.place(failed)
	a.note(pos)
	panics()
	a.code, a.faults = a.faults, a.code
	a.line = line
}

// note records the line for the traceback of whatever is emitted next.
func (a *assembly) note(pos token.Pos) {
	file := bindings.Fset.File(pos)
	if file == nil {
		return
	}
	if line := file.LineStart(file.PositionFor(pos, false).Line); line != a.line {
		a.line = line
		a.code = append(a.code, a.noting(int(pos)))
	}
}

func (a *assembly) noting(at int) instruction {
	return instruction{text: "at = " + a.integer(at).text, note: at}
}

// linked returns the code with its fault blocks.
func (a *assembly) linked() []instruction {
	end := a.newLabel()
	return slices.Concat(a.code, []instruction{{then: end}}, a.faults, []instruction{{label: end}})
}

// symbol makes v available to the code.
func (a *assembly) symbol(v reflect.Value) value {
	name := a.newName("K")
	a.define(name, v)
	return value{text: name, twin: v.Type(), class: constant, known: v}
}

func (a *assembly) define(name string, v reflect.Value) {
	if a.symbols == nil {
		a.symbols, a.names = map[string]reflect.Value{}, map[any]string{}
	}
	a.symbols[name] = v
}

func (a *assembly) typeName(t reflect.Type) string {
	name, ok := a.names[t]
	if !ok {
		name = a.newName("T")
		a.define(name, reflect.Zero(reflect.PointerTo(t)))
		a.names[t] = name
	}
	return name
}

// local declares a register. It holds whatever the last call left in it.
func (a *assembly) local(t reflect.Type) value {
	name := a.newName("v")
	if a.registers == nil {
		a.registers = map[string]reflect.Type{}
	}
	a.registers[name] = t
	a.declarations = append(a.declarations, name+" "+a.typeName(t))
	return value{text: name, twin: t, class: local}
}

// parameter declares a register and adds it to one of the lists that a call uses.
func (a *assembly) parameter(list *[]string, t reflect.Type) value {
	v := a.local(t)
	*list = append(*list, v.text)
	return v
}

// temporary returns a register that is the caller's until the statement ends.
func (a *assembly) temporary(t reflect.Type) value {
	var v value
	if free := a.free[t]; len(free) > 0 {
		v, a.free[t] = free[len(free)-1], free[:len(free)-1]
	} else {
		v = a.local(t)
		v.class = temporary
	}
	a.busy = append(a.busy, v)
	return v
}

// releaseAfter frees the temporaries that emit takes.
func (a *assembly) releaseAfter(emit func()) {
	mark := len(a.busy)
	emit()
	if a.free == nil {
		a.free = map[reflect.Type][]value{}
	}
	for _, v := range a.busy[mark:] {
		a.free[v.twin] = append(a.free[v.twin], v)
	}
	a.busy = a.busy[:mark]
}

func (a *assembly) render() string {
	var b strings.Builder
	// Running a declaration would replace the variable that the frame has for it.
	fmt.Fprintf(&b, "func F() {\ngoto start\nvar at %s\n", a.typeName(intTwin))
	for _, declaration := range a.declarations {
		fmt.Fprintf(&b, "var %s\n", declaration)
	}
	b.WriteString("start:\n")
	labeled := true
	for _, in := range a.code {
		switch {
		case in.label != 0 && labeled:
			fmt.Fprintf(&b, "{}\nL%d:\n", in.label)
		case in.label != 0:
			fmt.Fprintf(&b, "L%d:\n", in.label)
		case in.then == 0:
			fmt.Fprintln(&b, in.text)
		case in.text == "":
			fmt.Fprintf(&b, "goto L%d\n", in.then)
		case in.otherwise == 0:
			fmt.Fprintf(&b, "if %s { goto L%d }\n", in.text, in.then)
		default:
			fmt.Fprintf(&b, "if %s { goto L%d } else { goto L%d }\n", in.text, in.then, in.otherwise)
		}
		labeled = in.label != 0
	}
	b.WriteString("{}\n}\n")
	return b.String()
}
