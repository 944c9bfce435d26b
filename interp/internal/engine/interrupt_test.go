package engine_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/structpred/structpred/interp/internal/engine"
)

// interrupt runs a cell, and interrupts it once it has sent on started.
func (s *session) interrupt(code string) {
	s.t.Helper()
	s.must("started := make(chan bool)")
	started, _ := s.Value("started")
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	go func() {
		<-started.(chan bool)
		time.Sleep(5 * time.Millisecond)
		cancel()
	}()
	_, err := s.run(ctx, code)
	if failure, ok := errors.AsType[*engine.Error](err); !ok || failure.Kind != engine.Interrupt {
		s.t.Fatalf("got %v, want an interrupt", err)
	}
}

func (s *session) want(code, want string) {
	s.t.Helper()
	if got := s.must(code); got != want {
		s.t.Errorf("%s is %s, want %s", code, got, want)
	}
}

func TestInterruptStops(t *testing.T) {
	for name, code := range map[string]string{
		"loop":       "for {}",
		"goto":       "again: goto again",
		"recursion":  "func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }; fib(90)",
		"sleep":      "time.Sleep(time.Hour)",
		"receive":    "<-make(chan int)",
		"send":       "make(chan int) <- 1",
		"select":     "select {}",
		"iterator":   "for range func(yield func() bool) { for yield() {} } {}",
		"context":    "<-ctx.Done()",
		"callback":   "sort.Slice([]int{1, 2}, func(i, j int) bool { for {} })",
		"recovering": "for { func() { defer func() { recover() }(); for {} }() }",
		"deferred":   "func() { defer func() { for {} }(); for {} }()",
		"goroutines": "var wg sync.WaitGroup; for range 3 { wg.Go(func() { for {} }) }; wg.Wait()",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			s.must("k, resumed := 2, false; double := func(n int) int { return k * n }")
			s.interrupt("k := 100; started <- true\n" + code + "\nresumed = true")
			s.want("double(21)", "2100")
			s.want("resumed", "false")
		})
	}
}

func TestBlockedCellNeverResumes(t *testing.T) {
	s := newSession(t)
	s.must("var mu sync.Mutex; mu.Lock(); resumed := false")
	s.interrupt("func() { started <- true; mu.Lock(); resumed = true }()")
	s.want("mu.Unlock(); time.Sleep(50 * time.Millisecond); mu.Lock(); resumed", "false")
}

func TestInterruptRunsDeferredCalls(t *testing.T) {
	s := newSession(t)
	s.must("var mu sync.Mutex; cleaned := false")
	s.interrupt("func() { mu.Lock(); defer mu.Unlock(); defer func() { cleaned = true }(); started <- true; for {} }()")
	s.want("mu.TryLock() && cleaned", "true")
}

func TestInterruptRunsDeferredCallsOfGoroutines(t *testing.T) {
	s := newSession(t)
	s.must("var cleaned atomic.Bool")
	s.interrupt("go func() { defer func() { time.Sleep(time.Millisecond); cleaned.Store(true) }(); started <- true; for {} }(); select {}")
	s.want("cleaned.Load()", "true")
}

func TestInterruptSparesEarlierGoroutines(t *testing.T) {
	s := newSession(t)
	s.must("in, out := make(chan int), make(chan int); go func() { for n := range in { out <- n + 1 } }()")
	s.interrupt("started <- true; for {}")
	s.want("in <- 1; close(in); <-out", "2")
}

func TestDoGuardsMethodsOfValues(t *testing.T) {
	s := newSession(t)
	s.must("type T int; func (T) String() string { os.Exit(3); return \"\" }; v := T(1)")
	v, _ := s.Value("v")
	err := s.Do(t.Context(), func() { _ = v.(interface{ String() string }).String() })
	if failure, ok := errors.AsType[*engine.Error](err); !ok || failure.Kind != engine.Exit || failure.Status != 3 {
		t.Errorf("got %v, want exit status 3", err)
	}
}
