package deptree

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// lists returns every list of heads for n words.
func lists(n int) [][]int {
	all := [][]int{{}}
	for range n {
		var longer [][]int
		for _, heads := range all {
			for head := Root; head < n; head++ {
				longer = append(longer, append(slices.Clone(heads), head))
			}
		}
		all = longer
	}
	return all
}

func trees(n int) [][]int {
	return slices.DeleteFunc(lists(n), func(heads []int) bool { return Check(heads) != nil })
}

// projective is the definition: a head governs every word between it and its dependent.
func projective(heads []int) bool {
	for word, head := range heads {
		for between := min(word, head) + 1; between < max(word, head); between++ {
			above := between
			for above != head && above != Root {
				above = heads[above]
			}
			if above != head {
				return false
			}
		}
	}
	return true
}

func TestCountsOfTrees(t *testing.T) {
	// Cayley's n^(n−1), and C(3n−2, n−1)/n.
	for i, want := range [][2]int{{1, 1}, {2, 2}, {9, 7}, {64, 30}, {625, 143}} {
		all, uncrossed := trees(i+1), 0
		for _, heads := range all {
			if crosses(heads) == projective(heads) {
				t.Fatalf("crosses(%v) = %v", heads, crosses(heads))
			}
			if projective(heads) {
				uncrossed++
			}
		}
		if got := [2]int{len(all), uncrossed}; got != want {
			t.Errorf("%d words: got %v trees and projective trees, want %v", i+1, got, want)
		}
	}
}

func TestCheckNamesTheWord(t *testing.T) {
	for word, heads := range [][]int{{3, -1, 0}, {-1, 2, 1}, {-1, 0, -1}, {-1, 3, 0, 3}} {
		if fault, ok := errors.AsType[*Fault](Check(heads)); !ok || fault.Word != word {
			t.Errorf("Check(%v) = %v, want a fault at word %d", heads, fault, word)
		}
	}
}

func entries(a Arcs, s *Siblings) [][]float64 {
	if s == nil {
		return [][]float64{a.Values}
	}
	return [][]float64{a.Values, s.Pairs.Values, s.Last.Values, s.Bare[0], s.Bare[1], s.Triples}
}

func flat(a Arcs, s *Siblings) []float64 { return slices.Concat(entries(a, s)...) }

// embed returns the entries that a tree's score is the sum of.
func embed(heads []int, like *Siblings) []float64 {
	arcs := NewArcs(len(heads))
	arcs.Add(heads, 1)
	if like == nil {
		return arcs.Values
	}
	s := NewSiblings(like.Class, like.Classes)
	s.Add(heads, 1)
	return flat(arcs, s)
}

func TestAgainstEnumeration(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := 1; n <= 5; n++ {
		all := trees(n)
		uncrossed := slices.DeleteFunc(slices.Clone(all), func(heads []int) bool { return !projective(heads) })
		for trial := range 90 {
			arcs, scale := NewArcs(n), []float64{1, 5, 30}[trial/3%3]
			var siblings *Siblings
			if trial%3 == 2 {
				siblings = NewSiblings(rng.Perm(n), n)
			}
			for _, values := range entries(arcs, siblings) {
				for i := range values {
					if values[i] = scale * rng.NormFloat64(); trial%2 == 0 { // with ties
						values[i] = math.Round(values[i])
					}
				}
			}
			candidates, best := all, arcs.Best()
			marginals, logSum := arcs.Marginals()
			got := marginals.Values
			if trial%3 > 0 {
				var counts *Siblings
				candidates, best = uncrossed, arcs.BestProjective(t.Context(), siblings)
				marginals, counts, logSum = arcs.ProjectiveMarginals(t.Context(), siblings)
				got = flat(marginals, counts)[:len(flat(arcs, siblings))]
			}

			scores, want := make([]float64, len(candidates)), make([]float64, len(got))
			for i, heads := range candidates {
				scores[i] = floats.Dot(embed(heads, siblings), flat(arcs, siblings))
			}
			wantSum := floats.LogSumExp(scores)
			for i, heads := range candidates {
				floats.AddScaled(want, math.Exp(scores[i]-wantSum), embed(heads, siblings))
			}
			at := slices.IndexFunc(candidates, func(heads []int) bool { return slices.Equal(heads, best) })
			if at < 0 || scores[at] < floats.Max(scores)-1e-9 {
				t.Fatalf("%d words, trial %d: got %v, want %v", n, trial, best, candidates[floats.MaxIdx(scores)])
			}
			if !(math.Abs(logSum-wantSum) < 1e-9) || !floats.EqualApprox(got, want, 1e-9) {
				t.Fatalf("%d words, trial %d: got log Z = %v and %v, want %v and %v", n, trial, logSum, got, wantSum, want)
			}
		}
	}
}

func TestSiblingsOfOneTree(t *testing.T) {
	s := NewSiblings([]int{0, 1, 2, 0}, 3)
	s.Add([]int{2, 2, -1, 2}, 1)
	marked := []float64{*s.Pairs.At(1, 0), s.Triple(0, 2, 0)[1], *s.Last.At(2, 0), *s.Last.At(2, 3),
		s.Bare[0][0], s.Bare[0][1], s.Bare[0][3], s.Bare[1][0], s.Bare[1][1], s.Bare[1][3]}
	if floats.Min(marked) != 1 || floats.Sum(flat(NewArcs(4), s)) != float64(len(marked)) {
		t.Errorf("got %+v", s)
	}
}

func TestLongSentences(t *testing.T) {
	const n = 120
	rng := rand.New(rand.NewPCG(3, 4))
	for _, scale := range []float64{0, 10, 1000} {
		arcs := NewArcs(n)
		for i := range arcs.Values {
			arcs.Values[i] = scale * rng.NormFloat64()
		}
		if err := errors.Join(Check(arcs.Best()), Check(arcs.BestProjective(t.Context(), nil))); err != nil {
			t.Error(err)
		}
		free, logSum := arcs.Marginals()
		if want := (n - 1) * math.Log(n); scale == 0 && math.Abs(logSum-want) > 1e-9 {
			t.Errorf("got log Z = %v, want Cayley's %v", logSum, want)
		}
		uncrossed, _, _ := arcs.ProjectiveMarginals(t.Context(), nil)
		for _, p := range []Arcs{free, uncrossed} {
			roots := 0.0
			for word := range n {
				roots += *p.At(Root, word)
				if sum := floats.Sum(p.into(word)); !(math.Abs(sum-1) < 1e-8) {
					t.Fatalf("scale %v: word %d has %v heads", scale, word, sum)
				}
			}
			if math.Abs(roots-1) > 1e-8 {
				t.Errorf("scale %v: got %v roots", scale, roots)
			}
		}
	}
}

func TestProjectivizeLifts(t *testing.T) {
	// A hearing is scheduled on the issue: "issue" depends on "hearing", across the root.
	if got, want := Projectivize(t.Context(), []int{1, 3, 3, -1, 6, 6, 1}), []int{1, 3, 3, -1, 6, 6, 3}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkLongestSentence(b *testing.B) {
	arcs, rng := NewArcs(MaxWords), rand.New(rand.NewPCG(1, 2))
	for i := range arcs.Values {
		arcs.Values[i] = 3 * rng.NormFloat64()
	}
	for name, run := range map[string]func(){
		"Best": func() { arcs.Best() }, "Marginals": func() { arcs.Marginals() },
		"BestProjective": func() { arcs.BestProjective(b.Context(), nil) }, "ProjectiveMarginals": func() { arcs.ProjectiveMarginals(b.Context(), nil) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}
