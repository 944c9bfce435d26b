package engine_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first generated program")
	programs  = flag.Uint64("programs", 30, "how many programs to generate")
)

// A program is a file of package main, and the function in it to call.
type program struct{ entry, source string }

// compiledOutputs builds the programs and the shared source as one binary, and returns what each prints.
func compiledOutputs(t *testing.T, shared string, all []program) []string {
	const separator = "\x00end\n"
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	calls := ""
	for _, p := range all {
		write(p.entry+"_program.go", p.source)
		calls += fmt.Sprintf("%s()\nfmt.Print(%q)\n", p.entry, separator)
	}
	write("go.mod", "module programs\ngo 1.26\n")
	write("main.go", "package main\nimport \"fmt\"\nfunc main() {\n"+calls+"}\n"+shared)
	var complaints strings.Builder
	cmd := exec.Command("go", "run", "-gcflags=-N -l", ".") // unoptimized, to build sooner
	cmd.Dir, cmd.Stderr = dir, &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("the compiled programs failed: %v\n%.2000s", err, &complaints)
	}
	return strings.Split(string(out), separator)
}

// compiled keeps the outputs of each batch, by its first entry, for the tests' second run.
var compiled = map[string][]string{}

func compareWithCompiler(t *testing.T, shared string, all []program) {
	if compiled[all[0].entry] == nil {
		compiled[all[0].entry] = compiledOutputs(t, shared, all)
	}
	for i, want := range compiled[all[0].entry][:len(all)] {
		t.Run(all[i].entry, func(t *testing.T) {
			s := newSession(t)
			for _, cell := range []string{shared, all[i].source, all[i].entry + "()"} {
				if _, err := s.run(t.Context(), cell); err != nil {
					t.Fatal(err)
				}
			}
			got, want := strings.Split(s.stdout.news()+"(end)", "\n"), strings.Split(want+"(end)", "\n")
			for line := range min(len(got), len(want)) {
				if got[line] != want[line] {
					t.Fatalf("line %d of the output:\n got %s\nwant %s", line+1, got[line], want[line])
				}
			}
		})
	}
}

// TestPasses runs the programs that test each pass of package lower.
func TestPasses(t *testing.T) {
	files, _ := filepath.Glob("testdata/passes/*.go")
	var all []program
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, program{strings.TrimSuffix(filepath.Base(file), ".go"), string(source)})
	}
	if len(all) == 0 {
		t.Fatal("found no programs")
	}
	compareWithCompiler(t, attempt, all)
}

// attempt is shared by the programs of TestPasses.
const attempt = `
func attempt(f func()) {
	defer func() {
		r := recover()
		_, fromRuntime := r.(interface{ RuntimeError() })
		fmt.Println(r, fromRuntime)
	}()
	f()
}
`

func TestGeneratedPrograms(t *testing.T) {
	const batch = 100
	count := *programs
	if os.Getenv("SP_SLOW") == "" {
		count = 5
	}
	for start := uint64(0); start < count; start += batch {
		var all []program
		for i := start; i < min(start+batch, count); i++ {
			entry := fmt.Sprint("seed", *firstSeed+i)
			const header = "package main\nimport (\"fmt\"; \"math\")\nvar _ = math.Abs\n"
			all = append(all, program{entry, header + generate(*firstSeed+i, entry)})
		}
		compareWithCompiler(t, prelude, all)
	}
}
