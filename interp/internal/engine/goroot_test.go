package engine_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"go/build"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/structpred/structpred/interp/internal/bindings"
	"github.com/structpred/structpred/interp/internal/check"
	"github.com/structpred/structpred/interp/internal/engine"
	"github.com/structpred/structpred/interp/internal/engine/fast"
)

var goroot = flag.Bool("goroot", false, "run the compiler's own test programs, which takes minutes")

// programVariable names the program that a copy of the test binary should run as one cell.
const programVariable = "ENGINE_TEST_PROGRAM"

const refusedStatus = 77

func TestMain(m *testing.M) {
	if path := os.Getenv(programVariable); path != "" {
		os.Exit(runProgram(path))
	}
	// Every test runs both ways, unless the environment picks one.
	if os.Getenv(fast.Setting) != "" {
		os.Exit(m.Run())
	}
	for _, setting := range []string{"on", "off"} {
		os.Setenv(fast.Setting, setting)
		if status := m.Run(); status != 0 {
			fmt.Printf("with %s=%s\n", fast.Setting, setting)
			os.Exit(status)
		}
	}
}

func runProgram(path string) int {
	source, err := os.ReadFile(path)
	e, newErr := engine.New()
	if err = errors.Join(err, newErr); err == nil {
		_, err = e.Run(context.Background(), filepath.Base(path), string(source))
	}
	if failure, ok := errors.AsType[*engine.Error](err); err == nil || ok && failure.Kind == engine.Exit && failure.Status == 0 {
		return 0
	}
	fmt.Fprintln(os.Stderr, err)
	if _, refused := errors.AsType[*check.Error](err); refused {
		return refusedStatus
	}
	return 1
}

// TestGoroot runs, in place, each "// run" program of $GOROOT/test whose imports
// cells have. It must pass, be refused, or be listed with a reason.
func TestGoroot(t *testing.T) {
	if !*goroot {
		t.Skip("needs -goroot")
	}
	out, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(strings.TrimSpace(string(out)), "test")
	known, counts := knownFailures(t), map[string]int{}
	err = filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !runnable(path) {
			return err
		}
		name := filepath.ToSlash(strings.TrimPrefix(path, root)[1:])
		t.Run(name, func(t *testing.T) {
			outcome, output := runGorootProgram(t, path)
			counts[outcome]++
			switch {
			case outcome == "refused":
				t.Skipf("refused: %.300s", output)
			case outcome != "passed" && !known[name]:
				t.Errorf("%.500s", output)
			}
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Log(counts)
}

func knownFailures(t *testing.T) map[string]bool {
	list, err := os.ReadFile("testdata/goroot.txt")
	if err != nil {
		t.Fatal(err)
	}
	known := map[string]bool{}
	for line := range strings.Lines(string(list)) {
		known[strings.TrimSpace(line)] = true
	}
	return known
}

func runnable(path string) bool {
	source, err := os.ReadFile(path)
	if err != nil || filepath.Ext(path) != ".go" || !bytes.HasPrefix(source, []byte("// run\n")) {
		return false
	}
	file, err := parser.ParseFile(token.NewFileSet(), path, source, parser.ImportsOnly)
	if match, _ := build.Default.MatchFile(filepath.Split(path)); err != nil || !match {
		return false
	}
	for _, spec := range file.Imports {
		// Programs that use os/exec test the go command, not the language.
		if imported, _ := strconv.Unquote(spec.Path.Value); imported == "os/exec" || !slices.Contains(bindings.Paths(), imported) {
			return false
		}
	}
	return true
}

func runGorootProgram(t *testing.T, path string) (outcome, output string) {
	const limit = 20 * time.Second
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(ctx, self)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), programVariable+"="+path)
	got, err := cmd.CombinedOutput()
	want, _ := os.ReadFile(strings.TrimSuffix(path, ".go") + ".out") // none means no output
	switch {
	case cmd.ProcessState.ExitCode() == refusedStatus:
		return "refused", string(got)
	case ctx.Err() != nil:
		return "unfinished", "no end after " + limit.String()
	case err != nil || !bytes.Equal(got, want):
		return "failed", fmt.Sprintf("%v: %s", err, got)
	}
	return "passed", ""
}
