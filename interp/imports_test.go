package interp

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
)

// offline gives a test the files of testdata/imports.txtar in its working directory,
// those under proxy/ as a module proxy, and no other source of modules.
func offline(t *testing.T) {
	info, _ := debug.ReadBuildInfo()
	if os.Getenv("SP_SLOW") == "" || !slices.Contains(info.Settings, debug.BuildSetting{Key: "-trimpath", Value: "true"}) {
		t.Skip("builds workers, which find their packages compiled only under -trimpath, as in make test")
	}
	archive, err := txtar.ParseFile("testdata/imports.txtar")
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	write := func(name string, content []byte) {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, name), content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	modules, lists := map[string][]txtar.File{}, map[string]string{}
	for _, file := range archive.Files {
		if module, name, ok := strings.Cut(strings.TrimPrefix(file.Name, "proxy/"), "//"); ok {
			modules[module] = append(modules[module], txtar.File{Name: name, Data: file.Data})
		} else {
			write(file.Name, file.Data)
		}
	}
	for module, files := range modules {
		path, version, _ := strings.Cut(module, "@")
		stem := "proxy/" + path + "/@v/" + version
		var zipped bytes.Buffer
		z := zip.NewWriter(&zipped)
		for _, file := range files {
			w, _ := z.Create(module + "/" + file.Name)
			_, _ = w.Write(file.Data)
			if file.Name == "go.mod" {
				write(stem+".mod", file.Data)
			}
		}
		z.Close()
		lists[path] += version + "\n"
		write(stem+".zip", zipped.Bytes())
		write(stem+".info", fmt.Appendf(nil, `{"Version": %q}`, version))
		write("proxy/"+path+"/@v/list", []byte(lists[path]))
	}

	// The test has a module cache of its own, which gets our requirements from the real one.
	if out, err := exec.Command("go", "mod", "graph").CombinedOutput(); err != nil { // so that it has every go.mod
		t.Fatalf("%v: %s", err, out)
	}
	out, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	real := strings.Split(string(out), "\n")
	for name, value := range map[string]string{
		"GOPROXY": "file://" + filepath.ToSlash(filepath.Join(root, "proxy")) + ",file://" + filepath.ToSlash(filepath.Join(real[1], "cache", "download")),
		"GOSUMDB": "off", "GOPRIVATE": "", "GONOPROXY": "", "GOWORK": "", "GOTOOLCHAIN": "local",
		"GOCACHE": real[0], "GOMODCACHE": filepath.Join(sharedDir(), "modules"), "GOFLAGS": real[2] + " -modcacherw",
		"PATH":           filepath.Join(real[3], "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"XDG_CACHE_HOME": filepath.Join(sharedDir(), "cache"), "HOME": sharedDir(), "LocalAppData": sharedDir(),
	} {
		t.Setenv(name, value)
	}
	t.Chdir(root)
}

// sharedDir holds the caches of all these tests. TestMain removes it.
var sharedDir = sync.OnceValue(func() string {
	dir, err := os.MkdirTemp("", "imports")
	if err != nil {
		panic(err)
	}
	return dir
})

// sees runs a cell, which must succeed and show each of the texts. It returns all
// that the cell shows but its progress bar.
func (u *user) sees(source string, texts ...string) string {
	u.t.Helper()
	shown, err := u.try(source)
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			u.t.Errorf("%s\nshows %q, want it to have %q", source, shown, text)
		}
	}
	if err != nil {
		u.t.Fatalf("%s\nfailed: %v", source, err)
	}
	return shown
}

func editFile(t *testing.T, name, old, new string) {
	text, err := os.ReadFile(name)
	if err != nil || !bytes.Contains(text, []byte(old)) {
		t.Fatalf("%s has no %q: %v", name, old, err)
	}
	if err := os.WriteFile(name, bytes.Replace(text, []byte(old), []byte(new), 1), 0o644); err != nil {
		t.Fatal(err)
	}
}

func goRun(t *testing.T, dir string, args ...string) string {
	cmd := exec.Command("go", append([]string{"run"}, args...)...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go run %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func TestLossFromALocalPackageAndAFetchedModule(t *testing.T) {
	offline(t)
	theirs, _ := os.ReadFile("thesis/go.mod")
	u := newUser(t, Options{})
	u.sees("%cd thesis/notes")
	u.sees(`d := sp.DigitSegments().Head(60); first := sp.Hamming(7).QS(sp.Ridge(sp.Linear(), 0.1)).Fit(ctx, d); before := first.Risk(ctx, d)
		spare := make(chan int)`)
	u.sees("%get example.com/tally.v2", "%get example.com/tally.v2@v1.1.0\n", "spare could not be carried over: it holds a channel")
	u.sees(`import ("thesis/costs"; "example.com/tally.v2")
		loss := sp.Subsets(7).Loss("priced", func(z, y sp.Set) float64 { return costs.Miss * tally.Count(costs.Missed(z, y), true).Float() })
		model := loss.Reuse(first.Fitted()); prices := costs.Prices{Miss: 1}; rates := costs.Rates{2}; costs.Bonus = 4`)
	u.sees("func old() float64 { return costs.Old() }\nkept := []float64{costs.Old()}\nfunc fine() float64 { return kept[0] }")
	u.sees("none, all := make(sp.Set, 7), slices.Repeat(sp.Set{true}, 7)\nfmt.Println(loss.Of(none, all), first.Risk(ctx, d) == before)", "35 true")
	if result, _ := u.Run(t.Context(), Cell{Source: "?tally.Count"}); !strings.Contains(result.Help, "Count counts") {
		t.Errorf("the help is %q", result.Help)
	}
	if c := u.Complete("costs.Misse", 11); len(c.Matches) != 1 || c.Matches[0].Text != "Missed" {
		t.Errorf("the completions are %v", c)
	}

	u.sees("%export ../main.go", "go run -modfile=main.mod main.go")
	u.sees("%export main.go", filepath.Join("notes", "go.mod"))
	if got := goRun(t, "thesis/notes", "."); got != "35 true\n" {
		t.Errorf("the exported program prints %q", got)
	}

	editFile(t, "thesis/costs/costs.go", "Miss = 5", "Miss = five")
	u.expectFailure("loss.Of(none, all)", Failed, filepath.Join("thesis", "costs", "costs.go")+":6:14: undefined: five")
	u.sees("loss.Of(none, all)", "35", "does not compile")
	editFile(t, "thesis/costs/costs.go", "Miss = five", "Miss = 6")
	editFile(t, "thesis/costs/costs.go", "Miss float64", "Hit, Miss float64")
	editFile(t, "thesis/costs/costs.go", "func Old", "func New")
	u.sees("fmt.Println(loss.Of(none, all), len(model.Predict(d.X[0])), rates, costs.Bonus, fine())", "42 7 [2] 4 1",
		"prices could not be carried over: its type has changed", "old no longer compiles: cell 5:1:35: undefined: costs.Old")

	if now, _ := os.ReadFile("thesis/go.mod"); !bytes.Equal(now, theirs) {
		t.Errorf("their go.mod has become\n%s", now)
	}
	if _, err := os.Stat("thesis/go.sum"); err == nil {
		t.Error("their module has gained a go.sum")
	}
}

// The program in testdata exercises generic code that leans on private names.
func TestGenericsOfAModuleMatchTheCompiler(t *testing.T) {
	offline(t)
	program, _ := os.ReadFile("generics/main.go")
	want := goRun(t, "generics", "-mod=mod", ".")
	want = want[strings.Index(want, "start"):]
	var sessions sync.WaitGroup
	for range 2 { // at once, on one cache
		u := newUser(t, Options{})
		sessions.Go(func() {
			if shown, err := u.try("%get example.com/tally.v2@v1.1.0\n" + string(program)); err != nil || !strings.HasSuffix(shown, want) {
				t.Errorf("%v\ngot  %s\nwant %s", err, shown, want)
			}
		})
	}
	sessions.Wait()

	// A pinned line now needs neither the proxy nor the compiler.
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOCACHE", "off")
	u := newUser(t, Options{})
	u.sees("%get example.com/tally.v2@v1.1.0\nimport \"example.com/tally.v2\"\ntally.Version", "1.1")
	u.sees("%get", "%get example.com/tally.v2@v1.1.0\nBuilt workers take")
	u.sees("%get --clear\n%get\ntally.Version", "take 0 MB", "1.1")
}

func TestVersionsWorkspacesAndOurOwnModules(t *testing.T) {
	offline(t)
	u := newUser(t, Options{})
	u.sees("%cd work/a")
	u.sees(`import ("example.com/b"; "example.com/tally.v2"; "gonum.org/v1/gonum/unit"; "crypto/tls")
		fmt.Println(b.Name(), tally.Version, 3*unit.Metre, tls.VersionName(tls.VersionTLS13), mat.Sum(b.Ones()))`, "replaced 1.0 3 m TLS 1.3 2")
	u.sees("%get example.com/tally.v2", "go.mod provides it")
	u.sees("%get example.com/tally.v2@v1.1.0\ntally.Version", "1.1")
	u.expectFailure("%get gonum.org/v1/gonum@v0.1.0", Failed, "is compiled in")
}

func TestFailedImportsLoseNothing(t *testing.T) {
	offline(t)
	u := newUser(t, Options{})
	u.sees("%cd thesis\nc := make(chan int, 3)")
	u.expectFailure(`import "example.com/unnamed"`, CompileError, "%get example.com/unnamed")
	u.expectFailure(`import "thesis/needy"`, Failed, "no go.mod names the module of example.com/unnamed")
	if _, err := os.Stat(filepath.Join(sharedDir(), "modules", "cache", "download", "example.com", "unnamed")); err == nil {
		t.Error("an import has looked for a module that no go.mod names")
	}
	u.expectFailure(`import "strngs"`, CompileError, `did you mean "strings"?`)
	u.expectFailure(`import "thesis/nothing"`, Failed, "thesis/nothing")
	u.expectFailure(`import "github.com/structpred/structpred/lib/absent"`, Failed, "the module github.com/structpred/structpred has no package")
	u.expectFailure(`import "thesis/internal/secret"`, Failed, "is internal")
	u.expectFailure(`import "thesis/dies"`, Failed, "dies in init")
	u.expectFailure("%get example.com/absent", Failed, "example.com/absent")
	u.expectFailure("%get -u", Failed, "want a module's path")

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := u.Run(ctx, Cell{Source: `import "thesis/stalls"`}); err == nil || err.(*Error).Kind != Interrupt { //nolint:errorlint // Run promises the type
		t.Errorf("an interrupted import gives %v", err)
	}

	editFile(t, "thesis/go.mod", "module", "nonsense")
	u.sees(`import "gonum.org/v1/gonum/stat/distuv"`)
	u.sees("%env PATH=" + t.TempDir())
	u.expectFailure("%get example.com/tally.v2", Failed, "the go command is not on PATH")
	u.expectFailure(`import "expvar"`, CompileError, "the go command is not on PATH")
	u.sees("cap(c)", "3")
}
