package display

import "embed"

// Source is this package's source, from which a program that hosts cells builds a
// worker with more packages. A program that does not mention it does not contain it.
//
//go:embed *.go internal
var Source embed.FS
