// Package lower rewrites checked cells into the small part of Go that yaegi
// evaluates correctly.
//
// In that part a function is flat: one list of simple assignments, calls and
// conditional jumps, over variables whose types are twins (see package typemap).
// It has no constant expressions, declarations, closures, methods, interfaces,
// generics, loops, switches or defers. What those need is in package support.
//
// Each function goes through these passes, which have a file each:
//
//	specialize  substitutes type arguments into a generic function
//	escape      decides which variables live in boxes
//	order       fixes the order of evaluation with temporaries
//	constants   takes the values of constants from the type checker
//	closures    lifts func literals out, passing what they capture
//	convert     makes every conversion explicit
//	bounds      lets an index out of range be reported in the runtime's words
//	calls       turns methods and variadic calls into plain ones
//	deferred    hands defer and go statements to the run-time support
//	assign, literals, builtins, operators, places, statements, loops,
//	rangefunc, switches and channels flatten what they are named for
//	jumps       removes needless jumps and dead code
//	notes       keeps the cost of tracebacks out of tight loops
//	polls       makes every loop interruptible
//	fastpath    hands functions and loops to package fast as well
//
// The programs in ../testdata/passes test them against the compiler.
package lower
