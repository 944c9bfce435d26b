package notebooks

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/structpred/structpred/notebooks/internal/unsolve"
)

func read(t *testing.T, path string) (nb unsolve.Notebook) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &nb)
	}
	if err != nil {
		t.Fatal(err)
	}
	return nb
}

func TestStudentsCopiesComeFromTheSolutions(t *testing.T) {
	names, _ := filepath.Glob("*.ipynb")
	solutions, _ := filepath.Glob("solutions/*.ipynb")
	if len(names) < 12 || len(names) != len(solutions) {
		t.Fatalf("got %d notebooks and %d solutions", len(names), len(solutions))
	}
	for _, name := range names {
		want, err := unsolve.Student(read(t, filepath.Join("solutions", name)))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got, exercises := read(t, name), 0
		if !reflect.DeepEqual(got.Cells, want.Cells) {
			t.Errorf("%s is stale: run go generate ./notebooks", name)
		}
		for _, cell := range got.Cells {
			exercises += strings.Count(strings.Join(cell.Source, ""), "// Your answer goes here.")
		}
		if exercises == 0 {
			t.Errorf("%s has no exercise", name)
		}
	}
}

func TestAnAnswerIsReplacedByItsPlaceholder(t *testing.T) {
	lines := func(text string) unsolve.Notebook {
		return unsolve.Notebook{Cells: []unsolve.Cell{{Source: strings.SplitAfter(text, "\n")}}}
	}
	got, err := unsolve.Student(lines("{\n\t// Solution:\n\tx := 42\n\t// Unsolved:\n\t// x := 0\n\t// Wrong:\n\t// x := 41\n\t// End.\n}"))
	if want := lines("{\n\t// Your answer goes here.\n\tx := 0\n}"); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	for _, broken := range []string{"// Solution:\nx := 42", "// Solution:\nx := 42\n// End."} {
		if _, err := unsolve.Student(lines(broken)); err == nil {
			t.Errorf("%q was accepted", broken)
		}
	}
}
