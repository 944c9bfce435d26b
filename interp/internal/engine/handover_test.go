package engine_test

import (
	"bufio"
	"bytes"
	"slices"
	"strings"
	"testing"
)

// handedOver returns a new session that has taken over from s, and what it could not carry.
func (s *session) handedOver() (*session, []string) {
	s.t.Helper()
	var state bytes.Buffer
	if err := s.HandOver(&state); err != nil {
		s.t.Fatal(err)
	}
	next := &session{Engine: newEngine(s.t), t: s.t, stdout: s.stdout, stderr: s.stderr, cells: s.cells}
	losses, err := next.TakeOver(bufio.NewReader(&state))
	if err != nil {
		s.t.Fatal(err)
	}
	return next, losses
}

// Each probe must give, after two handovers, what it gives in a session that has had none.
func TestHandoverChangesNothing(t *testing.T) {
	const digits = "d := sp.DigitSegments().Head(60)\nx := d.X[3]\n"
	for name, c := range map[string]struct {
		cells []string
		probe string
	}{
		"numbers and text": {
			[]string{`a, b, c, s, empty, none := 1.5, complex(1, 2), [3]int8{1, 2, 3}, "héllo"[1:], []int{}, []int(nil)`},
			`fmt.Sprint(a, b, c, s, empty == nil, none == nil)`,
		},
		"shared memory": {
			[]string{`all := []string{"a", "b", "c", "d"}; head, tail := all[:2], all[1:]; n := 1; p := &n
				type pair struct{ a, b [2]int }; q := &pair{}; inner := q.b[:]; m := map[string][]string{"t": tail}; same := m`},
			`tail[0], *p, inner[1], same["u"] = "B", 7, 9, nil; _ = append(head, "C"); fmt.Sprint(all, m, n, *q, head[:3])`,
		},
		"cycles and keys": {
			[]string{`type node struct{ next *node; seen map[*node]any }
				a := &node{}; a.next = &node{next: a}; a.seen = map[*node]any{a: a.next, a.next: [2]string{"x", "y"}}
				var long *node; for range 100_000 { long = &node{next: long} }`},
			`n := 0; for p := long; p != nil; p = p.next { n++ }; fmt.Sprint(a.next.next == a, a.seen[a] == a.next, a.seen[a.next], n)`,
		},
		"methods and generics": {
			[]string{
				"type tag int\ntype box[T any] struct{ v T }\nfunc (b box[T]) String() string { return fmt.Sprint(\"box \", b.v) }",
				`things := []any{tag(1), box[tag]{2}, &box[string]{"s"}}; var s fmt.Stringer = box[int]{3}`,
				`func (t tag) String() string { return "tag" }`,
			},
			`_, ok := things[0].(tag); fmt.Sprintf("%v %v %T %v %v", things[0], things[2], things[1], s, ok)`,
		},
		"a type declared again": {
			[]string{"type T struct{ n int }\nfunc (T) M() int { return 1 }\nvar old any = T{1}", "type T struct{ n int }\nfunc (T) M() string { return \"\" }\nvar now any = T{2}"},
			`_, a := old.(T); _, b := now.(T); fmt.Sprint(a, b)`,
		},
		"functions": {
			[]string{
				"func counter(step int) (func() int, func()) { n := 0; return func() int { n += step; return n }, func() { n = 100 } }",
				"next, jump := counter(2); next()\nfunc twice[T any](x T) []T { return []T{x, x} }",
				"fs := map[string]func(float64) float64{\"root\": math.Sqrt, \"own\": func(x float64) float64 { return x + float64(next()) }}; g, h := twice[int], counter",
			},
			`a := next(); jump(); k, _ := h(5); fmt.Sprint(a, fs["own"](1), fs["root"](9), g(1), k())`,
		},
		"a variable that only a function still has": {
			[]string{"miss := 2", "func cost() int { return miss }", "miss := 0.5"},
			`fmt.Sprint(cost(), miss)`,
		},
		"a failed cell": {
			[]string{"kept := 1", "kept := 2\nlater := []int{}[kept]"},
			`kept`,
		},
		"values of packages": {
			[]string{`err := fmt.Errorf("at: %w", io.EOF); when := time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC); started := time.Now(); out := os.Stdout
				var b strings.Builder; b.WriteString("a"); re := regexp.MustCompile("a+b"); n := big.NewInt(7); r := rand.New(rand.NewPCG(1, 2)); r.Int()
				dense := mat.NewDense(2, 2, []float64{1, 2, 3, 4}); row := dense.RowView(1); var p atomic.Pointer[int]; p.Store(new(3))`},
			`b.WriteString("b"); dense.Set(1, 0, 9)
			fmt.Sprint(errors.Is(err, io.EOF), when.Location() == time.UTC, time.Since(started) >= 0, out == os.Stdout, b.String(), re.FindString("caab"), n, r.IntN(1000), row.AtVec(0), *p.Load())`,
		},
		"losses and learners": {
			[]string{digits + `loss := sp.FScore(7).Named("F"); space := sp.Subsets(3); ws := map[string]sp.Weighting{"r": sp.Ridge(sp.Gaussian(0.01), 0.1)}; learner := loss.QS(ws["r"])
				given := sp.Outputs("a", 2).Loss("unequal", func(z, y any) float64 { if z == y { return 0 }; return 1 }); grounds := map[int]sp.Ground{1: sp.GridGround(2, 2)}`},
			`fmt.Sprint(loss, loss.Of(d.Y[0], d.Y[1]), space, ws["r"], learner.Fit(ctx, d).Predict(x), given.Of("a", 2), grounds[1])`,
		},
		"models": {
			[]string{digits + `loss := sp.Hamming(7); qs := loss.QS(sp.Ridge(sp.Gaussian(0.01), 0.1)).Fit(ctx, d); fitted := qs.Fitted()
				models := map[string]sp.Model[sp.Set, sp.Set]{"near": loss.QS(sp.NearestNeighbors(3)).Fit(ctx, d), "threshold": loss.Threshold(sp.Ridge(sp.Linear(), 0.1)).Fit(ctx, d)}
				sure, split := qs.Conformal(ctx, d.Head(30), 0.9), sp.Stratified()`},
			`fmt.Sprint(qs.Alpha(x)[:3], qs.Summary(), sp.FScore(7).Reuse(fitted).Predict(x), models["near"].Risk(ctx, d), models["threshold"].Risk(ctx, d),
				sure.Sets(ctx, d)[0], models["threshold"].Probabilities(ctx, d)[0], d.Folds(split)[0].Test)`,
		},
		"a model with a loss of one's own": {
			[]string{digits + `base, miss := sp.Hamming(7), 5.0
				costly := sp.Subsets(7).Loss("costly", func(z, y sp.Set) float64 { if y[0] && !z[0] { return miss }; return base.Of(z, y) })
				model := costly.QS(sp.Ridge(sp.Gaussian(0.01), 0.1)).Fit(ctx, d); few := costly.Restrict(func(z sp.Set) bool { return z[1] })`},
			`fmt.Sprint(model.Risk(ctx, d), model.Predict(x), few.Reuse(model.Fitted()).Predict(x))`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			still, moved := newSession(t), newSession(t)
			for _, cell := range c.cells {
				for _, s := range []*session{still, moved} {
					if _, err := s.run(t.Context(), cell); err != nil && name != "a failed cell" {
						t.Fatal(err)
					}
				}
			}
			for range 2 {
				var losses []string
				if moved, losses = moved.handedOver(); losses != nil {
					t.Fatal(losses)
				}
			}
			if got, want := moved.must(c.probe), still.must(c.probe); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}

func TestHandoverNamesWhatItCannotCarry(t *testing.T) {
	s := newSession(t)
	s.must(`fmt.Println("once"); c := make(chan int, 1); file := os.Open("."); holder := []any{1, &c}; once := sync.OnceFunc(func() {}); kept := 3
		go func() { c <- 1; for { time.Sleep(time.Millisecond) } }(); _ = <-c`)
	s.must("func room() int { return cap(c) }")
	s.stdout.news()
	s, losses := s.handedOver()
	want := []string{
		"c could not be carried over: it holds a channel",
		"file could not be carried over: it holds an open file",
		"holder could not be carried over: it holds a channel",
		"once could not be carried over: it holds a closure that compiled code made",
		"the goroutines of earlier cells have been stopped",
	}
	if !slices.Equal(losses, want) || s.stdout.news() != "" {
		t.Errorf("got losses %q, want %q, and no cell run again", losses, want)
	}
	if s, losses = s.handedOver(); losses != nil {
		t.Errorf("a second handover reports %q", losses)
	}
	if _, err := s.run(t.Context(), "holder"); err == nil || !strings.Contains(err.Error(), "undefined: holder") {
		t.Errorf("a lost variable gives %v, want it undefined", err)
	}
	if got := s.must("c := make(chan int, 4)\nroom() + kept"); got != "7" {
		t.Errorf("got %s, want 7: a function must see a lost variable once it is declared again", got)
	}
}
