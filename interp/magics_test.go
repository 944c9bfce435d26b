package interp

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// inTempDir moves the session to an empty directory that holds the given files.
func (u *user) inTempDir(files map[string]string) string {
	u.t.Helper()
	dir, err := filepath.EvalSymlinks(u.t.TempDir())
	if err != nil {
		u.t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			u.t.Fatal(err)
		}
	}
	u.t.Cleanup(u.Close) // before the directory goes
	u.expect("%cd "+dir, dir+"\n")
	return dir
}

func TestHelpAndWho(t *testing.T) {
	u := newUser(t, Options{})
	u.expectPart("%help", "%replay", "%export FILE.go", "! COMMAND")
	u.expectPart("?sp.FScore", "func", "FScore(")
	u.expectPart("strings.Cut?", "func", "sep string")
	u.expectPart("%help timeit", "%timeit CODE")
	u.expectFailure("?nothing", Failed, "nothing is called nothing")
	u.expectFailure("x := 1\n%whom", Failed, "cell 6:2", "no magic %whom")
	u.expectFailure("%load", Failed, "usage: %load FILE")
	u.expectPart("func half(x float64) float64 { return x / 2 }\n%who", "half", "int")
}

func TestTiming(t *testing.T) {
	u := newUser(t, Options{})
	if got := u.run("%time x := 6\n%time x * 7"); !regexp.MustCompile(`^(wall time [\d.]+ \S*s, CPU time [\d.]+ \S*s\n){2}42$`).MatchString(got) {
		t.Errorf("%%time: got %q", got)
	}
	u.expectFailure("x = 1\n%time x + nope", CompileError, "cell 2:2:11")
	u.expectFailure(`%timeit strconv.Atoi("x")`, Failed, "invalid syntax")
	u.expectPart("%timeit x := 2; time.Sleep(time.Duration(x) * 60 * time.Millisecond)", "ms ± ", "1 loop each")
	u.expect("x", "1")
	u.expectFailure("%timeit y := nope", CompileError, ":1:14: undefined: nope\n    y := nope\n")
	if os.Getenv("SP_SLOW") != "" {
		u.expectPart("%timeit math.Sqrt(float64(x))", "per loop", "0 loops each")
	}
}

func TestLoadCdAndEnv(t *testing.T) {
	u := newUser(t, Options{})
	dir := u.inTempDir(map[string]string{"two words.go": "x := 6\nx * 7", "bad.go": "\ny := nope", "loop.go": "%load loop.go"})
	u.expect(`%load "two words.go"`, "42")
	u.expectFailure("%load bad.go", CompileError, "bad.go:2:6")
	u.expectFailure("%load loop.go", Failed, "deep")
	u.expectFailure("%load missing.go", Failed, "missing.go")
	u.expectFailure("%cd missing", Failed, "missing")

	u.run("%env API_TOKEN = hunter2")
	u.expectPart("%env", "API_TOKEN=<hidden>\n")
	u.expectFailure("%env NO_SUCH_VARIABLE", Failed, "not set")
	u.run("%reset")
	u.expectFailure("x", CompileError, "undefined: x")
	u.expect("%cd\n%env API_TOKEN", dir+"\nhunter2\n")
	u.expectFailure("%replay", Failed, "no cell")
}

func TestHistory(t *testing.T) {
	u := newUser(t, Options{})
	u.run("x := 1")
	u.run("x++\nx")
	u.expect("%history 1", "   2: x++\n      x\n")
	u.expect("%history 1-1", "   1: x := 1\n")
	u.expectFailure("%history all", Failed, "want a count")
	if got := u.History()[1]; got != (Entry{2, "x++\nx", "2"}) || u.Count() != 5 {
		t.Errorf("got %+v of %d", got, u.Count())
	}
}

func TestExportPrintsWhatTheSessionDid(t *testing.T) {
	u := newUser(t, Options{})
	dir := u.inTempDir(map[string]string{"mine.go": "package mine"})
	var want string
	for _, cell := range []string{`n := strconv.Atoi("20")`, "func double() int { return 2 * n }", "n++\n%env A=b\nfmt.Println(double())"} {
		want += u.run(cell)
	}
	u.expectFailure("n = nope", CompileError)
	u.expectFailure("m := n + 1\npanic(m)\nfmt.Println(m)", Panic)
	want += u.run("fmt.Println(m)")
	u.expectFailure("%export mine.go", Failed, "not an earlier export")
	u.run("%export main.go\n%export main.go")
	if os.Getenv("SP_SLOW") == "" {
		return
	}
	got, err := exec.Command("go", "run", filepath.Join(dir, "main.go")).CombinedOutput()
	if err != nil || string(got) != want || want != "42\n22\n" {
		t.Errorf("the program printed %q, %v; the session %q", got, err, want)
	}
}

func TestCompleteAndInspect(t *testing.T) {
	u := newUser(t, Options{})
	u.inTempDir(map[string]string{"train.arff": ""})
	u.run("αlpha := 1")
	for typed, want := range map[string]string{
		"αl": "αlpha", "%tim": "%timeit", "%who\nstrings.ToUp": "%who\nstrings.ToUpper", "%time sp.FSc": "%time sp.FScore",
		"?sp.FSc": "?sp.FScore", "%load tr": "%load train.arff", "!wc -l tr": "!wc -l train.arff", `os.Open("tr`: `os.Open("train.arff`,
	} {
		c := u.Complete(typed, len(typed))
		if !slices.ContainsFunc(c.Matches, func(m Match) bool { return typed[:c.Start]+m.Text+typed[c.End:] == want }) {
			t.Errorf("%q: got %+v, want %q", typed, c, want)
		}
	}
	for typed, want := range map[string]string{"strings.Repeat(": "count int", "%replay": "new worker", "%time sp.FScore": "FScore("} {
		if got := u.Inspect(typed, len(typed)); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
