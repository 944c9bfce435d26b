package interp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/structpred/structpred/display"
)

func TestMain(m *testing.M) {
	ServeIfWorker()
	defer func() { os.RemoveAll(sharedDir()) }()
	m.Run()
}

// A user drives a session, and keeps a transcript of what it shows.
type user struct {
	*Session
	t     *testing.T
	typed chan string // closed for the end of input

	mu         sync.Mutex
	transcript strings.Builder
	calls      int
}

func newUser(t *testing.T, options Options) *user {
	t.Helper()
	u := &user{t: t, typed: make(chan string, 10)}
	var err error
	if u.Session, err = NewSession(u, options); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(u.Close)
	return u
}

func (u *user) Stdout(text string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.transcript.WriteString(text)
	u.calls++
}

func (u *user) Stderr(text string) { u.Stdout("<stderr " + text + ">") }

func (u *user) Display(out display.Output) {
	u.Stdout(fmt.Sprintf("<display %s>", out.Data["text/plain"]))
}

func (u *user) Input(ctx context.Context) (string, error) {
	u.Stdout("<input>")
	select {
	case line, ok := <-u.typed:
		if !ok {
			return "", io.EOF
		}
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (u *user) seen() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.transcript.String()
}

// try returns all that a cell shows, with its values last.
func (u *user) try(source string) (string, *Error) {
	u.mu.Lock()
	u.transcript.Reset()
	u.mu.Unlock()
	result, err := u.Run(context.Background(), Cell{Source: source})
	shown := u.seen() + result.Help
	for _, value := range result.Values {
		shown += value.Data["text/plain"]
	}
	failure, _ := errors.AsType[*Error](err)
	return shown, failure
}

func (u *user) run(source string) string {
	u.t.Helper()
	shown, err := u.try(source)
	if err != nil {
		u.t.Fatalf("%s\nfailed: %v", source, err)
	}
	return shown
}

func (u *user) expect(source, want string) {
	u.t.Helper()
	if got := u.run(source); got != want {
		u.t.Errorf("%s\n got %.300q\nwant %.300q", source, got, want)
	}
}

func (u *user) expectPart(source string, parts ...string) {
	u.t.Helper()
	u.contains(source, u.run(source), parts)
}

func (u *user) expectFailure(source string, kind ErrorKind, parts ...string) {
	u.t.Helper()
	_, err := u.try(source)
	if err == nil || err.Kind != kind {
		u.t.Fatalf("%s\ngot %#v, want a %s", source, err, kind)
	}
	u.contains(source, err.Report, parts)
}

func (u *user) contains(source, text string, parts []string) {
	u.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.t.Errorf("%s\ngot %q, want it to have %q", source, text, part)
		}
	}
}

func (u *user) await(text string) {
	for deadline := time.Now().Add(time.Minute); !strings.Contains(u.seen(), text); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.t.Errorf("never saw %q in %.300q", text, u.seen())
			return
		}
	}
}

// interruptAt interrupts so many times once the next cell has shown some text.
func (u *user) interruptAt(text string, times int) {
	u.run("")
	go func() {
		u.await(text)
		for range times {
			u.Interrupt()
		}
	}()
}

func TestPrintsAndDisplaysKeepTheirOrder(t *testing.T) {
	u := newUser(t, Options{})
	var want strings.Builder
	for i := range 200 {
		fmt.Fprintf(&want, "%d<display %d><stderr %d><display 0>", i, i, i)
	}
	u.expect("for i := range 200 { fmt.Print(i); display.Show(i); fmt.Fprint(os.Stderr, i); display.Show(0) }", want.String())
	u.expect(`log.SetFlags(0); log.Print("logged")`, "<stderr logged\n>")
}

func TestOneStreamKeepsTheExactOrder(t *testing.T) {
	u := newUser(t, Options{OneStream: true})
	u.expect(`for range 500 { fmt.Print("o"); fmt.Fprint(os.Stderr, "e") }`, strings.Repeat("oe", 500))
}

func TestBytesPassUnchanged(t *testing.T) {
	u := newUser(t, Options{})
	u.expect(`fmt.Print("a\xff\x00b\xce")`, "a\xff\x00b\xce")
	u.expect(`fmt.Print(strings.Repeat("α€", 100000))`, strings.Repeat("α€", 100000))
}

func TestFloodIsMergedAndWhole(t *testing.T) {
	const lines = 20000
	u := newUser(t, Options{})
	got := strings.Fields(u.run(fmt.Sprintf("for i := range %d { fmt.Println(i) }", lines)))
	if len(got) != lines || got[lines-1] != fmt.Sprint(lines-1) || u.calls > lines/10 {
		t.Errorf("got %d lines in %d calls", len(got), u.calls)
	}
}

func TestOutputArrivesWhileACellRunsAndAfter(t *testing.T) {
	u := newUser(t, Options{})
	u.run(`kept := 41; go func() { time.Sleep(20 * time.Millisecond); fmt.Print("later") }()`)
	u.await("later")
	u.interruptAt("again", 2) // a second interrupt spares a cell that obeys the first
	u.expectFailure(`for { fmt.Println("again") }`, Interrupt)
	u.expect("kept + 1", "42")
}

func TestInput(t *testing.T) {
	u := newUser(t, Options{})
	u.typed <- "Ada 36\n"
	u.expect(`var name string; var age int; fmt.Print("who? "); fmt.Scanln(&name, &age); fmt.Print(name, age+1)`, "who? <input>Ada37")

	u.run("lines := bufio.NewReader(os.Stdin)")
	u.interruptAt("<input>", 1)
	u.expectFailure("lines.ReadString('\\n')", Interrupt)
	u.typed <- "next\n"
	u.expect("line := lines.ReadString('\\n'); fmt.Print(line)", "<input>next\n")

	close(u.typed)
	u.expectFailure("lines.ReadString('\\n')", Failed, "EOF")
	u.expect("time.Sleep(100 * time.Millisecond)", "")
}

// fatalFault is one that recover cannot catch.
const fatalFault = "var mu sync.Mutex; mu.Unlock()"

func TestCrashAndReplay(t *testing.T) {
	u := newUser(t, Options{})
	u.run("x := 20")
	u.expectFailure("x = undefined", CompileError)
	u.run("x++\n%who\nfunc double() int { return 2 * x }")
	_, err := u.try(fatalFault)
	if err == nil || err.Kind != Crash || !strings.Contains(err.Report, "unlock of unlocked mutex") || !strings.Contains(err.Report, "2 cells") ||
		strings.Contains(err.Report+u.seen(), "goroutine") {
		t.Fatalf("got %#v after %q", err, u.seen())
	}
	u.expectFailure("x", CompileError, "undefined: x")
	u.expect("%replay", "Replayed 2 cells.\n")
	u.expect("double()", "42")
}

func TestCrashBetweenCellsIsReported(t *testing.T) {
	u := newUser(t, Options{})
	_, _ = u.try("go func() { time.Sleep(50 * time.Millisecond); " + fatalFault + " }()") // the fault may come before the reply
	u.await("unlock of unlocked mutex")
	u.expect("1 + 1", "2")
}

func TestWorkerCanBeClosedWhileACellRuns(t *testing.T) {
	u := newUser(t, Options{})
	go func() {
		u.await("running")
		u.Close()
	}()
	u.expectFailure(`fmt.Print("running"); for {}`, Failed, "closed")
}

func TestKindsOfFailure(t *testing.T) {
	u := newUser(t, Options{Args: []string{"script.go", "-n"}})
	u.expect("os.Args[1]", "-n")
	u.expectFailure(`strconv.Atoi("x")`, Failed, "invalid syntax")
	u.expectFailure(`panic("boom")`, Panic, "boom", "cell 3:1")
	if _, err := u.try("os.Exit(3)"); err == nil || err.Kind != Exit || err.ExitCode != 3 {
		t.Errorf("os.Exit(3): got %#v", err)
	}
	u.expectFailure("x := \"\xff\"", Failed, "not UTF-8")
}

func TestEachReadAsksAndUnreadInputIsDropped(t *testing.T) {
	u := newUser(t, Options{})
	for _, line := range []string{"1\n", "2\n", "3 4\n", "5\n", "6\n"} {
		u.typed <- line
	}
	u.expect("var a, b int; fmt.Scanln(&a); fmt.Scanln(&b); fmt.Print(a, b)", "<input><input>1 2")
	u.expect("fmt.Scan(&a); a", "<input>3")
	u.expect("fmt.Scan(&a); a", "<input>5")
	u.run("os.Stdin.Close()")
	u.expect("fmt.Scan(&a); a", "<input>6")
}

func TestErrorsHaveTheirControlCharactersWrittenOut(t *testing.T) {
	u := newUser(t, Options{})
	u.run(`name := "a\x1b]0;b\a\u202e"`)
	const written = `a\x1b]0;b\a\u202e`
	u.expectFailure("os.Open(name)", Failed, written)
	u.expectFailure("panic(name)", Panic, written)
	u.expectFailure("%load a\x1b]0;b\a\u202e", Failed, written)
	u.run("go func() { panic(name) }()")
	u.await(written)
}
