package worker

import (
	"context"
	"fmt"
	"go/types"
	"io"
	"os"
	"reflect"
	"slices"
	"sync"

	"github.com/structpred/structpred/interp/internal/engine/support"
)

// A sorter tells the output of the request in progress from that of goroutines
// which earlier ones left running. The first goes the usual way, and the second is
// sent as [Late].
//
// Bytes in a pipe do not say who wrote them, so cells' calls are wrapped to write
// through a sortedFile. What is not, such as another program's output, passes for
// the request's own.
type sorter struct {
	send func(event)

	mu      sync.RWMutex // read-locked for the whole of a write to a pipe
	present int          // the origin of the request in progress, or 0
}

type originKey struct{}

func withOrigin(ctx context.Context, origin int) context.Context {
	return context.WithValue(ctx, originKey{}, origin)
}

func (s *sorter) turnTo(origin int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.present = origin
}

// sort calls usual, unless the calling goroutine is an earlier request's.
func (s *sorter) sort(late Late, usual func()) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if late.Origin = s.lateOrigin(); late.Origin == 0 {
		usual()
	} else {
		s.send(event{Late: new(late)})
	}
}

// isLate reports whether the calling goroutine is an earlier request's.
func (s *sorter) isLate() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.lateOrigin() != 0
}

func (s *sorter) lateOrigin() int {
	if origin, _ := support.Context().Value(originKey{}).(int); origin != s.present {
		return origin
	}
	return 0
}

// The names of the two streams' files.
const stdoutName, stderrName = "/dev/stdout", "/dev/stderr"

// writer returns w, sorted if it is one of the two streams.
func (s *sorter) writer(w io.Writer) io.Writer {
	if f, ok := w.(*os.File); ok && f != nil && (f.Name() == stdoutName || f.Name() == stderrName) {
		return sortedFile{f, s}
	}
	return w
}

type sortedFile struct {
	file   *os.File
	sorter *sorter
}

func (f sortedFile) Write(p []byte) (n int, err error) {
	late := Late{Stdout: p}
	if f.file.Name() == stderrName {
		late = Late{Stderr: p}
	}
	n = len(p)
	f.sorter.sort(late, func() { n, err = f.file.Write(p) })
	return n, err
}

// wrap sorts what a function prints, or writes to an io.Writer that it is given.
func (s *sorter) wrap(fn *types.Func, code reflect.Value) reflect.Value {
	switch fn.FullName() {
	case "fmt.Print":
		return reflect.ValueOf(func(a ...any) (int, error) { return fmt.Fprint(s.writer(os.Stdout), a...) })
	case "fmt.Println":
		return reflect.ValueOf(func(a ...any) (int, error) { return fmt.Fprintln(s.writer(os.Stdout), a...) })
	case "fmt.Printf":
		return reflect.ValueOf(func(format string, a ...any) (int, error) { return fmt.Fprintf(s.writer(os.Stdout), format, a...) })
	case "(*os.File).Write":
		return reflect.ValueOf(func(f *os.File, p []byte) (int, error) { return s.writer(f).Write(p) })
	case "(*os.File).WriteString":
		return reflect.ValueOf(func(f *os.File, text string) (int, error) { return io.WriteString(s.writer(f), text) })
	}
	at := slices.Index(slices.Collect(code.Type().Ins()), reflect.TypeFor[io.Writer]())
	if at < 0 {
		return code
	}
	return reflect.MakeFunc(code.Type(), func(args []reflect.Value) []reflect.Value {
		if f, ok := args[at].Interface().(*os.File); ok {
			args = slices.Clone(args) // they may be the caller's variables
			args[at] = reflect.ValueOf(new(s.writer(f))).Elem()
		}
		return passOn(code, args)
	})
}

// passOn calls a func with the arguments that reflect.MakeFunc got for its type.
func passOn(code reflect.Value, args []reflect.Value) []reflect.Value {
	if code.Type().IsVariadic() {
		return code.CallSlice(args)
	}
	return code.Call(args)
}
