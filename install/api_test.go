package install_test

import (
	"bytes"
	"flag"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
)

var (
	release  = flag.String("record", "", "record the API of the checkout in -from as that of this `release`")
	checkout = flag.String("from", "..", "the `directory` of the checkout to record")
)

const module = "github.com/structpred/structpred/"

// publicPackages returns the packages of the checkout in dir that other modules can import, by path.
func publicPackages(t *testing.T, dir string) map[string]*types.Package {
	list := func(args ...string) string {
		cmd := exec.Command("go", append([]string{"list"}, args...)...)
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	var paths []string
	for path := range strings.FieldsSeq(list("-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`, "./...")) {
		if !strings.Contains(path+"/", "/internal/") {
			paths = append(paths, path)
		}
	}
	exports := map[string]string{}
	for line := range strings.Lines(list(append([]string{"-export", "-f", "{{.ImportPath}} {{.Export}}"}, paths...)...)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	compiled := importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	packages := map[string]*types.Package{}
	for _, path := range paths {
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages[path] = pkg
	}
	return packages
}

var positions = token.NewFileSet()

// TestAPIIsCompatible compares every public package with its recorded self in each release.
// The records, in testdata/api, are never rewritten.
func TestAPIIsCompatible(t *testing.T) {
	if os.Getenv("SP_SLOW") == "" {
		t.Skip("compiles every public package")
	}
	if *release != "" {
		record(t, filepath.Join("testdata", "api", *release), publicPackages(t, *checkout))
	}
	records, _ := filepath.Glob("testdata/api/*/*.export")
	if len(records) == 0 {
		t.Fatal("found no recorded API")
	}
	now := publicPackages(t, "..")
	for _, name := range records {
		path := module + strings.ReplaceAll(strings.TrimSuffix(filepath.Base(name), ".export"), "-", "/")
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		old, err := gcexportdata.Read(bytes.NewReader(data), positions, map[string]*types.Package{}, path)
		if err != nil || now[path] == nil {
			t.Fatalf("%s cannot be read (%v), or its package is gone", name, err)
		}
		for _, change := range apidiff.Changes(old, now[path]).Changes {
			if !change.Compatible {
				t.Errorf("since %s: %s", name, change.Message)
			}
		}
	}
}

func record(t *testing.T, dir string, packages map[string]*types.Package) {
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for path, pkg := range packages {
		var data bytes.Buffer
		if err := gcexportdata.Write(&data, nil, pkg); err != nil {
			t.Fatal(err)
		}
		name := strings.ReplaceAll(strings.TrimPrefix(path, module), "/", "-") + ".export"
		if err := os.WriteFile(filepath.Join(dir, name), data.Bytes(), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
