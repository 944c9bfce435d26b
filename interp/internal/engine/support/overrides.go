package support

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Override returns what cells get in place of a compiled function or method,
// named as by types.Func.FullName, that would end the process, ignore an
// interrupt, show the interpreter's stack, or run a cell's func where nothing
// catches its panic; or that could not be called again when its cell is.
func Override(fullName string) (reflect.Value, bool) {
	if f, ok := overrides[fullName]; ok {
		return reflect.ValueOf(f), true
	}
	return flagDefiner(fullName)
}

var overrides = map[string]any{
	"os.Exit":               exit,
	"flag.Parse":            func() { _ = parseFlags(flag.CommandLine, os.Args[1:]) },
	"(*flag.FlagSet).Parse": parseFlags,

	"time.Sleep": sleep,

	"(*sync.Mutex).Lock":    func(mu *sync.Mutex) { lock(mu) },
	"(*sync.RWMutex).Lock":  func(mu *sync.RWMutex) { lock(mu) },
	"(*sync.RWMutex).RLock": func(mu *sync.RWMutex) { lock(mu.RLocker()) },

	"runtime.Caller":           caller,
	"runtime/debug.Stack":      stack,
	"runtime/debug.PrintStack": printStack,

	"time.AfterFunc":       func(d time.Duration, f func()) *time.Timer { return time.AfterFunc(d, current().run.guard(f)) },
	"context.AfterFunc":    func(c context.Context, f func()) func() bool { return context.AfterFunc(c, current().run.guard(f)) },
	"(*sync.WaitGroup).Go": func(wg *sync.WaitGroup, f func()) { wg.Go(current().spawn(f)) },
}

func exit(status int) { current().abort(Exited, status) }

func parseFlags(flags *flag.FlagSet, args []string) error {
	if flags.ErrorHandling() != flag.ExitOnError {
		return flags.Parse(args)
	}
	flags.Init(flags.Name(), flag.ContinueOnError)
	defer flags.Init(flags.Name(), flag.ExitOnError)
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		exit(0)
	} else if err != nil {
		exit(2)
	}
	return nil
}

func sleep(d time.Duration) {
	g, timer := current(), time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-g.run.done:
	}
	g.poll()
}

// lock does not let a goroutine that was stopped while it waited end with the lock held.
func lock(mu sync.Locker) {
	mu.Lock()
	if current().run.stopped.Load() {
		mu.Unlock()
		runtime.Goexit()
	}
}

// Print returns the built-in print or println.
func Print(separator, end string) func(args []any) {
	return func(args []any) {
		words := make([]string, len(args))
		for i, arg := range args {
			words[i] = printed(reflect.ValueOf(arg))
		}
		fmt.Fprint(TheHost.Stderr(), strings.Join(words, separator)+end)
	}
}

// printed writes v as the runtime does, which calls no method.
func printed(v reflect.Value) string {
	switch {
	case !v.IsValid():
		return "(0x0,0x0)"
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	case v.CanComplex():
		return strconv.FormatComplex(v.Complex(), 'g', -1, v.Type().Bits())
	}
	switch v.Kind() {
	case reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case reflect.String:
		return v.String()
	case reflect.Slice:
		return fmt.Sprintf("[%d/%d]%#x", v.Len(), v.Cap(), v.Pointer())
	case reflect.Struct, reflect.Array:
		return fmt.Sprint(v)
	}
	return fmt.Sprintf("%#x", v.Pointer())
}
