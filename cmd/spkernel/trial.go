package main

import (
	"context"
	"errors"
	"io"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/interp"
)

// knownGo is the Go under which all the tests run.
const knownGo = "go1.26.8"

// trialCells lean on what the engine knows of the runtime: a named type, its method
// called by compiled code, a map, a closure and a goroutine. That the method comes in a
// later cell than its type leans on what the checker knows of go/types.
var trialCells = []string{"type tally map[string]int", `
func (t tally) String() string { return strconv.Itoa(t["n"]) }

counts, done := tally{}, make(chan bool)
go func() { counts["n"] = 42; close(done) }()
<-done
if got := fmt.Sprint([]tally{counts}); got != "[42]" {
	panic("got " + got + ", want [42]")
}`}

// tryCell runs them in a worker, as the kernel would.
func tryCell() error {
	session, err := interp.NewSession(nobody{}, interp.Options{})
	if err != nil {
		return err
	}
	defer session.Close()
	defer time.AfterFunc(time.Minute, session.Close).Stop()
	for _, source := range trialCells {
		_, err = session.Run(context.Background(), interp.Cell{Source: source})
		if failure, ok := errors.AsType[*interp.Error](err); ok {
			return errors.New(failure.Message)
		}
	}
	return nil
}

// nobody is a front end with no user.
type nobody struct{}

func (nobody) Stdout(string)                         {}
func (nobody) Stderr(string)                         {}
func (nobody) Display(display.Output)                {}
func (nobody) Input(context.Context) (string, error) { return "", io.EOF }

// knownGoCommand returns the command that builds this program with knownGo, and installs it with args.
func knownGoCommand(args []string) string {
	source := "./cmd/spkernel"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" { // it came from a module proxy
		source = info.Path + "@" + info.Main.Version
	}
	command := "GOTOOLCHAIN=" + knownGo + " go run " + source + " install"
	if runtime.GOOS == "windows" {
		command = "$env:GOTOOLCHAIN='" + knownGo + "'; go run " + source + " install"
	}
	for _, arg := range args {
		if !regexp.MustCompile(`^[\w./=-]+$`).MatchString(arg) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		command += " " + arg
	}
	return command
}
