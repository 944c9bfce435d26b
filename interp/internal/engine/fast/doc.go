// Package fast runs the hot part of a session, its functions and its loops,
// without yaegi's steps and the reflect.Values that they work on.
//
// It is given the same flat code that yaegi has compiled (see package lower), and
// translates it once for each function:
//
//	s += a[i] * x      →      element  t1 ← a, i
//	                          multiply t2 ← t1, x
//	                          add      s  ← s, t2
//
// The variables, temporaries and constants of one call are the fields of one struct, its
// [Frame], which reflect builds so that the collector knows it. An instruction names
// them by offset. One switch runs the instructions on words and float64s, and the rest
// are closures. A call from one such function to another only links a new frame.
//
//	translate.go   statements and jumps
//	operands.go    variables, constants and the places that expressions name
//	operators.go   arithmetic, comparison and conversion
//	containers.go  maps and append
//	calls.go       the func values that can be called directly
//	sites.go       calls
//	frames.go      frames, and a goroutine's stack of them
//	layout.go      copying a value, pointers and all
//	run.go         the switch
//
// Defers, panics and everything to do with goroutines stay with package support.
package fast

import (
	"go/token"
	"os"
	"reflect"
)

// Setting names the environment variable that turns the fast path off, if it is "off".
const Setting = "STRUCTPRED_FAST_PATH"

// Enabled reports whether code that is compiled now should be translated.
func Enabled() bool { return os.Getenv(Setting) != "off" }

// A Source is a flat function.
type Source struct {
	Name       string
	Statements []Statement

	Registers map[string]reflect.Type
	Aliases   map[string]string        // registers that have the memory of another, or of a symbol
	Symbols   map[string]reflect.Value // addressable if it may change; a nil pointer for a type

	Captures, Inputs, Outputs []string
	Deferred                  []string // registers that the caller sets, in a function that has a defer
}

// A Statement is a label, a note of the line, a call, an assignment or a jump.
type Statement struct {
	Label int
	Note  token.Pos
	Call  *Call

	Text            string // an assignment or, if Then is set, a condition; none for a plain jump
	Then, Otherwise int    // labels; 0 for the next statement
}

// A Call names its func value, and then its arguments and results.
type Call struct {
	Signature reflect.Type
	Operands  []string
}
