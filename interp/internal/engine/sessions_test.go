package engine_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/structpred/structpred/interp/internal/check"
)

var recompile = flag.Bool("recompile", false, "take the answers in testdata/sessions from the Go compiler again")

// TestSessions runs notebook sessions, whose cells are separated by "----".
// Each must print what its exported program printed when compiled.
func TestSessions(t *testing.T) {
	files, err := filepath.Glob("testdata/sessions/*.cells")
	if err != nil || len(files) == 0 {
		t.Fatal("no sessions", err)
	}
	for _, file := range files {
		stem := strings.TrimSuffix(file, ".cells")
		t.Run(filepath.Base(stem), func(t *testing.T) {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			cells := strings.Split(string(text), "\n----\n")
			if *recompile {
				recordCompiledOutput(t, cells, stem+".out")
			}
			answers, err := os.ReadFile(stem + ".out")
			if err != nil {
				t.Fatal(err)
			}
			s := newSession(t)
			for i, want := range strings.Split(string(answers), "----\n")[:len(cells)] {
				_, err := s.run(t.Context(), cells[i])
				if got := s.stdout.news(); err != nil || got != want {
					t.Errorf("cell %d (%v): got\n%s\nwant\n%s", i+1, err, got, want)
				}
			}
		})
	}
}

func recordCompiledOutput(t *testing.T, cells []string, answers string) {
	var separated []check.Source
	for _, cell := range cells {
		separated = append(separated, check.Source{Text: cell}, check.Source{Text: `fmt.Println("----")`})
	}
	program, err := check.Export(separated)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(file, program, 0o644); err != nil {
		t.Fatal(err)
	}
	output, err := exec.Command("go", "run", file).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if err := os.WriteFile(answers, output, 0o644); err != nil {
		t.Fatal(err)
	}
}
