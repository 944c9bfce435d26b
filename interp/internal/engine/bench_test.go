package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}

// BenchmarkLoops runs the cells that "make bench-loops" times, for profiling.
func BenchmarkLoops(b *testing.B) {
	files, _ := filepath.Glob("../../../install/bench/loops/*.txt")
	for _, file := range files {
		b.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(b *testing.B) {
			text, err := os.ReadFile(file)
			if err != nil {
				b.Fatal(err)
			}
			cell, _, _ := strings.Cut(string(text), "\n----\n")
			s := newSession(b)
			for b.Loop() {
				s.must(cell)
			}
		})
	}
}

// BenchmarkLongSession compares a session's 1,000th cell with its 10th. Each
// cell adds a type, a method, a function and a variable.
func BenchmarkLongSession(b *testing.B) {
	var tenth, thousandth []time.Duration
	for b.Loop() {
		e := newEngine(b)
		for n := 1; n <= 1005; n++ {
			cell := fmt.Sprintf(`
				type T%[1]d struct{ n int }
				func (t T%[1]d) N() int { return t.n }
				func f%[1]d(x int) int { return T%[1]d{x}.N() + 1 }
				x%[1]d := f%[1]d(%[1]d)
				x%[1]d`, n)
			took := timed(func() {
				if _, err := e.Run(b.Context(), "cell", cell); err != nil {
					b.Fatal(err)
				}
			})
			if 5 <= n && n <= 15 {
				tenth = append(tenth, took)
			} else if n >= 995 {
				thousandth = append(thousandth, took)
			}
		}
	}
	b.ReportMetric(median(tenth), "ns/op")
	b.ReportMetric(median(thousandth)/median(tenth), "1000th/10th")
}

func BenchmarkTrivialCell(b *testing.B) {
	e := newEngine(b)
	for b.Loop() {
		if _, err := e.Run(b.Context(), "cell", "1 + 1"); err != nil {
			b.Fatal(err)
		}
	}
}
