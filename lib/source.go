// Package lib holds what a program that hosts cells needs of the library, in order to
// move a session to a worker with more packages. Everyone else wants package sp.
package lib

import "embed"

// Source is the library's source, from which a program that hosts cells builds a
// worker with more packages. A program that does not mention it does not contain it.
//
//go:embed *.go atomicfile internal slurm sp
var Source embed.FS
