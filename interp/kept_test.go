package interp

import (
	"strconv"
	"testing"
)

func TestReplayRepeatsFinishedStatements(t *testing.T) {
	u := newUser(t, Options{})
	u.expectFailure("func f() int { return 20 }\nmodel := f()\nmodel++\npanic(\"late\")\nmodel = 0", Panic)
	u.expectFailure("%time twice := 2 * model; os.Exit(1)", Exit)
	for range 2 {
		u.run("%replay")
		u.expect("twice + f()", "62")
	}
}

func TestErrorsWhoseMethodsPanicCostNothing(t *testing.T) {
	u := newUser(t, Options{})
	u.run("keep := 41\ntype E struct{ cause error }\nfunc (e *E) Error() string { return \"step\" }\nfunc (e *E) Unwrap() error { return e.cause }")
	u.expectFailure("func() error { return (*os.PathError)(nil) }()", Failed, "a nil *fs.PathError")
	u.expectFailure("ctx := context.Background()\nfunc() error { return (*E)(nil) }()", Failed, "step")
	u.expect("keep + 1", "42")
}

func TestClosedStreamsAreOpenInTheNextCell(t *testing.T) {
	u := newUser(t, Options{})
	u.expect("out := io.WriteCloser(os.Stdout)\ndefer out.Close()\nfmt.Fprint(out, \"a\")", "a")
	u.expect("fmt.Fprint(out, \"b\")\nos.Stderr.Close()", "b")
	u.expect("println(\"c\")", "<stderr c\n>")
	u.run("_, w := os.Pipe()\nos.Stdout = w\nw.Close()")
	u.expect("fmt.Print(\"d\")", "d")
}

func TestHelpSuggestsAName(t *testing.T) {
	u := newUser(t, Options{})
	u.run("lambda := 1")
	for typed, want := range map[string]string{"sp.Fscore": "FScore", "sp.Haming": "Hamming", "lamda": "lambda", "sp.Iris().rows": "Rows"} {
		u.expectFailure("?"+typed, Failed, "did you mean "+want+"?")
	}
}

func TestMemoryStaysFlat(t *testing.T) {
	const megabytes = 80
	u := newUser(t, Options{})
	for i := range 6 {
		n := strconv.Itoa(i + 1) // a new type each time, for the variable and for a function that uses it
		u.run("big := [" + n + "][]byte{slices.Repeat([]byte{1}, " + strconv.Itoa(megabytes) + "<<20)}\nfunc get() [" + n + "][]byte { return big }\n_ = get()")
		u.run("big := big")
	}
	heap, err := strconv.Atoi(u.run("var m runtime.MemStats\nruntime.ReadMemStats(&m)\nint(m.HeapAlloc >> 20)"))
	if err != nil || heap > 3*megabytes {
		t.Errorf("the heap has %d MB (%v) for a variable of %d MB", heap, err, megabytes)
	}
}
