package interp

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReplayLeavesChangedFilesAlone(t *testing.T) {
	cells := map[string]string{
		"whole.txt":    `os.WriteFile("whole.txt", []byte("old"), 0o666)`,
		"created.txt":  "f := os.Create(\"created.txt\")\n%who\nfmt.Fprint(f, \"old\")",
		"appended.txt": `g := os.OpenFile("appended.txt", os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o666); g.WriteString("old"); g.Close()`,
		"renamed.txt":  `h := os.CreateTemp(".", ""); h.WriteString("old"); h.Close(); os.Rename(h.Name(), "renamed.txt")`,
		"removed.txt":  `os.WriteFile("removed.txt", nil, 0o666); os.Remove("removed.txt")`,
		"out/a.txt":    `os.RemoveAll("out"); os.MkdirAll("out", 0o777); os.WriteFile("out/a.txt", nil, 0o666)`,
		"rooted.txt":   `os.OpenRoot(".").WriteFile("rooted.txt", nil, 0o666)`,
		"value.txt":    `write := os.WriteFile; write("value.txt", nil, 0o666)`,
		"chart.svg":    `display.Save("chart.svg", display.Line(nil, []float64{1, 2}))`,
		"plot.svg":     `plot.New().Save(100, 100, "plot.svg")`,
		"iris.model":   `sp.Classes(3).ZeroOne().QS(sp.NearestNeighbors(1)).Fit(ctx, sp.Iris()).Save("iris.model")`,
	}
	u := newUser(t, Options{})
	dir := u.inTempDir(nil)
	for _, cell := range cells {
		u.run(cell)
	}
	for range 2 { // what a replay wrote is the cells' own too
		if got := u.run("%replay"); strings.Contains(got, "alone") {
			t.Errorf("with no file changed: %s", got)
		}
	}
	for name := range cells {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("new"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	u.run("_ = f") // a file that is still open does not become the next cell's
	for range 2 {
		got := u.run("%replay")
		for name := range cells {
			path := filepath.Join(dir, name)
			if text, _ := os.ReadFile(path); string(text) != "new" || !strings.Contains(got, path+" alone") {
				t.Errorf("%s holds %.20q after %s", name, text, got)
			}
		}
	}
	u.expect(`os.WriteFile("whole.txt", []byte("mine"), 0o666); string(os.ReadFile("whole.txt"))`, "mine")
}

func TestReplayOfARangeKeepsWhatLaterCellsWrote(t *testing.T) {
	u := newUser(t, Options{})
	u.inTempDir(nil)
	const read = `string(os.ReadFile("a"))`
	u.run(`os.WriteFile("a", []byte("first"), 0o666)`)
	u.run(`os.WriteFile("a", []byte("later"), 0o666)`)
	u.expectPart("%replay 2", "alone")
	u.expect(read, "later")
	u.run("!rm a")
	u.expect("%replay 2", "Replayed 1 cell.\n")
	u.expect(read, "first")
}

func TestReplayNamesTheCellsThatDiffer(t *testing.T) {
	u := newUser(t, Options{})
	for _, cell := range []string{
		"%time x := 1", "fmt.Println(os.Getpid())", "sp.FScore(2).Matrix()", "os.Getpid()", "display.Show(os.Getpid())", "fmt.Println(x); x",
	} {
		u.run(cell)
	}
	got := u.run("%replay")
	u.contains("%replay", got, []string{"cell 2 differs", "cell 4 differs", "cell 5 differs"})
	if strings.Count(got, "differs") != 3 {
		t.Errorf("got %q", got)
	}
}

func TestAnInterruptedReplayNamesTheCellsThatDiffered(t *testing.T) {
	u := newUser(t, Options{})
	u.run("os.Getpid()")
	u.run(`if os.Getenv("STALL") != "" { fmt.Println("stalled"); for {} }`)
	u.run("%env STALL=1")
	u.interruptAt("stalled", 1)
	u.expectFailure("%replay", Interrupt, "stopped in cell 2")
	u.contains("%replay", u.seen(), []string{"cell 1 differs"})
}

func TestReplayTakesRangesAndGetsPastACrash(t *testing.T) {
	u := newUser(t, Options{})
	u.run(`s := ""`)
	u.run(`s += "2"`)
	u.run(`s += "3"; if os.Getenv("BREAK") != "" { ` + fatalFault + ` }`)
	u.run(`s += "4"`)
	u.expect("%replay 1-2, 4", "Replayed 3 cells.\n")
	u.expect("s", "24")
	u.run("%env BREAK=1")
	u.expectFailure("%replay", Crash, "cell 3, which later replays will leave out")
	u.expect("%replay", "Replayed 4 cells.\n")
	u.expectFailure("%replay 4-2", Failed, "such as 1-4,6")
	u.expectFailure("%replay 90", Failed, "no cell among 90")
	u.expect("s", "24")
}

func TestLateOutputGoesToTheCellThatStartedIt(t *testing.T) {
	u := newUser(t, Options{})
	first := &user{t: t}
	_, err := u.Run(context.Background(), Cell{Frontend: first, Source: `
		start, done := make(chan bool), make(chan bool)
		log.SetFlags(0)
		go func() {
			<-start
			fmt.Print("a"); fmt.Fprint(os.Stdout, "b"); os.Stdout.WriteString("c"); json.NewEncoder(os.Stdout).Encode(1)
			display.Show(2)
			log.Print("d"); display.Show(3); print("e"); display.Show(4)
			close(done)
		}()`})
	if err != nil {
		t.Fatal(err)
	}
	u.expect(`fmt.Print("mine "); close(start); <-done; fmt.Print("alone")`, "mine alone")
	first.await("<display 4>")
	if got, want := first.seen(), "abc1\n<display 2><stderr d\n><display 3><stderr e><display 4>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReplayRedoesTheFinishedStatementsOfAFailedCell(t *testing.T) {
	u := newUser(t, Options{})
	u.expectFailure("x := 6\nx *= 7\npanic(x)\nx = 0", Panic)
	u.expectFailure(fatalFault, Crash, "1 cell")
	u.expect("%replay", "Replayed 1 cell.\n")
	u.expect("x", "42")
}
