//go:build go1.27 && goexperiment.jsonv2

package bindings

import "github.com/structpred/structpred/interp/internal/bindings/std127"

// laterGo holds the standard packages that have changed since Go 1.26.
var laterGo = []Group{{std127.Packages, std127.Files, std127.Instances}}
