// Package bind writes bindings: for each package, its declarations, its doc
// comments, and a table of its compiled symbols. It serves both go generate, for
// the packages that are compiled in, and a session that imports others.
//
//	load.go      checks the packages from source
//	reach.go     finds the types that their API leads to
//	generics.go  finds what the bodies of their generic code need
//	declare.go   writes what the type checker is told
//	render.go    lays out the files
//
// It imports nothing that it writes, so it works when its old output no longer compiles.
package bind

import (
	"go/types"
	"slices"
	"strings"

	"github.com/structpred/structpred/interp/internal/bindings/table"
)

// Module is the path of this module.
const Module = "github.com/structpred/structpred"

// A Plan says what to bind, and where the result goes.
type Plan struct {
	Importable []string // the packages that cells may import

	// Group names the Go package that gets the bindings of a path, and
	// Constraints gives the build constraint of each group that has one.
	Group       func(path string) string
	Constraints map[string]string

	// Restated holds the generic functions and types that have been written again
	// for the evaluator, as from [table.Restated].
	Restated map[string]bool

	// Platform lists the constants, as "path.Name", whose values are left to the
	// compiler of the final program.
	Platform []string

	// Base is set when the bindings extend a program that has some already. They
	// are then for this system alone, and generic code is taken from its source.
	Base Base
}

// A Base is the bindings that a program has.
type Base interface {
	// Binds reports whether there are bindings of the package, and whether cells may import it.
	Binds(path string) (bound, importable bool)
	// Declares reports whether they have the whole of one declaration.
	Declares(path, name string) bool
}

// Bindings are generated files.
type Bindings struct {
	// Files holds the groups' files, by slash-separated path.
	Files map[string][]byte
	// Exposures holds, by import path, a file that must be compiled as part of that
	// package. It hands over the private names that generic code uses.
	Exposures map[string][]byte
}

// A binder carries out a plan.
type binder struct {
	Plan
	*Program
	whole []string // the packages whose every exported name is bound

	reached *closure
	apis    map[string]*api
	sealing map[string]bool // the ids of the unexported methods of reachable interfaces
}

// Bind carries out a plan.
func (p *Program) Bind(plan Plan) (*Bindings, error) {
	b := &binder{Plan: plan, Program: p, whole: slices.Clone(plan.Importable)}
	// A package of the base that lacks something is bound again, whole, which may lead further.
	for b.reach(); len(b.reached.lacking) > 0; b.reach() {
		b.whole = append(b.whole, b.reached.lacking...)
	}
	b.declare()
	return b.render()
}

// inBase reports whether the base's bindings of a package stay in force.
func (b *binder) inBase(path string) bool {
	if b.Base == nil || slices.Contains(b.whole, path) {
		return false
	}
	bound, _ := b.Base.Binds(path)
	return bound
}

func (b *binder) isImportable(path string) bool {
	if b.Base != nil {
		if _, importable := b.Base.Binds(path); importable {
			return true
		}
	}
	return slices.Contains(b.Importable, path)
}

// alias is what generated code calls a package, and the stem of the names of its files.
func (b *binder) alias(path string) string {
	if b.Base == nil || path == "reflect" {
		return table.Slug(path)
	}
	return table.UniqueSlug(path)
}

func (b *binder) isRestated(obj types.Object) bool {
	return b.Restated[table.Slug(obj.Pkg().Path())+"."+obj.Name()]
}

// isOpaque reports whether the insides of t are left out because they differ between systems.
func (b *binder) isOpaque(t *types.Named) bool {
	return b.Base == nil && t.Obj().Pkg().Path() == "syscall" && !types.IsInterface(t)
}

// isPrivate reports whether only some packages may import path.
func isPrivate(path string) bool {
	elems := strings.Split(path, "/")
	return slices.Contains(elems, "internal") || slices.Contains(elems, "vendor")
}
