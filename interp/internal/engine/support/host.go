package support

import (
	"context"
	"go/types"
	"io"
	"os"
	"reflect"

	"github.com/structpred/structpred/interp/internal/engine/abi"
)

// A Host stands between cells and the streams and files of their process.
type Host interface {
	// Wrap returns what cells call in place of a compiled function or method.
	Wrap(fn *types.Func, code reflect.Value) reflect.Value
	// Stderr returns standard error, for the calling goroutine.
	Stderr() io.Writer
}

// TheHost is set before the first cell, if at all.
var TheHost Host = noHost{}

type noHost struct{}

func (noHost) Wrap(_ *types.Func, code reflect.Value) reflect.Value { return code }
func (noHost) Stderr() io.Writer                                    { return os.Stderr }

// Context returns the context of the cell that started the calling goroutine,
// however long ago. It is empty for a goroutine that no cell started.
func Context() context.Context {
	if local := abi.Installed[goroutine](); local != nil {
		return local.Value.run.ctx
	}
	return context.Background()
}
