package display

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/structpred/structpred/lib/sp"
)

func record(t *testing.T, dev Device) *[]Output {
	var outputs []Output
	Connect(dev, func(out Output) { outputs = append(outputs, out) })
	t.Cleanup(func() { Connect(Device{}, nil) })
	return &outputs
}

func TestSlotsUpdateInPlace(t *testing.T) {
	outputs := record(t, Device{})
	var first, second Slot
	for _, err := range []error{first.Show(1), Show(2), second.Show(3), first.Show(4)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	Clear()
	got := *outputs
	if len(got) != 5 || got[0].ID == "" || got[1].ID != "" || got[2].ID == got[0].ID || got[3].ID != got[0].ID ||
		got[0].Update || got[2].Update || !got[3].Update || got[3].Data[mimeText] != "4" || !got[4].Clear {
		t.Errorf("got %+v", got)
	}
}

// run reports a task of 1000 steps that each take the given time.
func run(m *meter, step time.Duration, live any) {
	var clock time.Time
	m.now = func() time.Time { return clock }
	for done := range 1000 {
		clock = clock.Add(step)
		m.report(sp.Progress{Task: "fit <1>", Done: done, Total: 1000, Live: live})
	}
	m.report(sp.Progress{Finished: true})
}

func TestQuickTasksShowNoBar(t *testing.T) {
	outputs := record(t, Device{})
	var m meter
	run(&m, 100*time.Microsecond, nil)
	m.report(sp.Progress{Warning: "careful\x1b"})
	if got := *outputs; len(got) != 1 || !got[0].Warning || got[0].Data[mimeText] != `warning: careful\x1b` {
		t.Errorf("got %+v, want only the warning", got)
	}
}

func TestLongTasksShareOneBar(t *testing.T) {
	outputs := record(t, Device{Width: 60})
	var m meter
	run(&m, 10*time.Millisecond, nil)
	run(&m, 10*time.Millisecond, nil)
	got := *outputs
	if most := int(20 * time.Second / progressInterval); len(got) < most/2 || len(got) > most {
		t.Fatalf("got %d updates in 20 s, want nearly %d", len(got), most)
	}
	for i, out := range got {
		if !out.Progress || out.ID != got[0].ID || out.Update != (i > 0) {
			t.Fatalf("update %d is %+v", i, out)
		}
	}
	if got, want := got[24].Data[mimeText], "fit <1> ████████░░░░░░░░░░░░ 40%, 4s, about 6s left"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if last := got[len(got)-1].Data[mimeText]; last != "" {
		t.Errorf("the bar ends as %q, want it erased", last)
	}
}

func TestSolversAreDrawnLive(t *testing.T) {
	outputs := record(t, Device{Notebook: true})
	run(new(meter), time.Millisecond, sp.Convergence{Passes: []sp.Pass{{Primal: 4, Dual: 1}, {Primal: 2, Dual: 1.5}}})
	forms := (*outputs)[0].Data
	if !strings.HasSuffix(forms[mimeText], "gap 0.25") {
		t.Errorf("got the text %q", forms[mimeText])
	}
	for _, want := range []string{"fit &lt;1&gt;", `<progress max="1000" value="400">`, `<img alt="Convergence"`} {
		if !strings.Contains(forms[mimeHTML], want) {
			t.Errorf("%s is missing from %.300s", want, forms[mimeHTML])
		}
	}
}

func TestShowTakesACallsResultsAsTheyCome(t *testing.T) {
	outputs := record(t, Device{})
	good, bad := Show(strconv.Atoi("7")), Show(strconv.Atoi("x"))
	got := *outputs
	if good != nil || !errors.Is(bad, strconv.ErrSyntax) || len(got) != 2 || got[0].Data[mimeText] != "7" || got[1].Data[mimeText] != bad.Error() {
		t.Errorf("got %v and %v, and showed %+v", good, bad, got)
	}
}

func TestProgressKeepsSlurmsReasonInANarrowTerminal(t *testing.T) {
	p := sp.Progress{Task: "cross-validating", Total: 40, Status: "40 queued, 0 running, 0 done (PartitionConfig)"}
	if got := progressBundle(p, time.Minute, Device{}).Data[mimeText]; !strings.Contains(got, p.Status) {
		t.Errorf("got %q", got)
	}
}
