package check

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// TestExport runs the exported sessions of testdata/export with the Go compiler.
// Cells are separated by "----", and "//= " starts a line of output.
func TestExport(t *testing.T) {
	if os.Getenv("SP_SLOW") == "" {
		t.Skip("runs the compiler")
	}
	for _, name := range []string{"language", "library"} {
		t.Run(name, func(t *testing.T) {
			session, err := os.ReadFile("testdata/export/" + name + ".cells")
			if err != nil {
				t.Fatal(err)
			}
			var want strings.Builder
			for line := range strings.Lines(string(session)) {
				if output, ok := strings.CutPrefix(line, "//= "); ok {
					want.WriteString(output)
				}
			}
			program, err := Export(sources(strings.Split(string(session), "----\n")...))
			if err != nil {
				t.Fatal(err)
			}
			file := filepath.Join(t.TempDir(), "main.go")
			if err := os.WriteFile(file, program, 0o644); err != nil {
				t.Fatal(err)
			}
			if got, err := exec.Command("go", "run", file).CombinedOutput(); err != nil || string(got) != want.String() {
				t.Errorf("%v: got\n%s\nwant\n%s\nfrom\n%s", err, got, &want, program)
			}
		})
	}
}

// sources takes a cell that ends in "// stops after N" to have failed after N steps.
func sources(cells ...string) []Source {
	all := make([]Source, len(cells))
	for i, text := range cells {
		_, steps, _ := strings.Cut(text, "// stops after ")
		all[i].Text = text
		all[i].Steps, _ = strconv.Atoi(strings.TrimSpace(steps))
	}
	return all
}

func TestExportReadsLikeTheSession(t *testing.T) {
	got, err := Export(sources("// n is the size.\nn := strconv.Atoi(\"1\")", "// twice doubles.\nfunc twice(x int) int { return 2 * x }", "n := 2\ntwice(n)"))
	want := `
// twice doubles.
func twice(x int) int { return 2 * x }

func main() {
	// n is the size.
	n := must(strconv.Atoi("1"))

	n = 2
	fmt.Println(twice(n))
}
`
	if err != nil || !strings.Contains(string(got), want) {
		t.Errorf("got %s (%v), want it to contain %s", got, err, want)
	}
}
