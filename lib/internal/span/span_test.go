package span

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, names string) (*Scheme, func(string) []int) {
	t.Helper()
	s, err := NewScheme(strings.Fields(names))
	if err != nil {
		t.Fatal(err)
	}
	return s, func(text string) (tags []int) {
		for _, name := range strings.Fields(text) {
			tags = append(tags, slices.Index(strings.Fields(names), name))
		}
		return tags
	}
}

func TestReadAndWrite(t *testing.T) {
	const bio, bioes = "O B-a I-a B-b I-b", "O B-a I-a E-a S-a B-b I-b E-b S-b"
	for _, c := range []struct {
		names, tags string
		spans       []Span
		written     string
	}{
		{bio, "B-a I-a B-a O B-b", []Span{{0, 2, 0}, {2, 3, 0}, {4, 5, 1}}, "B-a I-a B-a O B-b"},
		{bio, "I-a I-b I-b O I-b", []Span{{0, 1, 0}, {1, 3, 1}, {4, 5, 1}}, "B-a B-b I-b O B-b"},
		{bioes, "B-a I-a E-a S-a B-b E-b", []Span{{0, 3, 0}, {3, 4, 0}, {4, 6, 1}}, "B-a I-a E-a S-a B-b E-b"},
		{bioes, "E-a I-a E-a E-a S-b I-b", []Span{{0, 1, 0}, {1, 3, 0}, {3, 4, 0}, {4, 5, 1}, {5, 6, 1}}, "S-a B-a E-a S-a S-b S-b"},
		{"o u_x b_x l_x", "u_x o b_x l_x", []Span{{0, 1, 0}, {2, 4, 0}}, "u_x o b_x l_x"},
		{"O I-a", "I-a I-a O I-a", []Span{{0, 2, 0}, {3, 4, 0}}, "I-a I-a O I-a"},
		{"B M E S", "S B M E", []Span{{0, 1, 0}, {1, 4, 0}}, "S B M E"},
	} {
		s, number := parse(t, c.names)
		tags := number(c.tags)
		if got := s.Spans(tags); !slices.Equal(got, c.spans) {
			t.Errorf("%s: got %v, want %v", c.tags, got, c.spans)
		}
		if got := s.Tags(c.spans, len(tags)); !slices.Equal(got, number(c.written)) {
			t.Errorf("%s: wrote %v, want %s", c.tags, got, c.written)
		}
	}
}

func TestCanWrite(t *testing.T) {
	for names, want := range map[string][3]bool{
		"O B-a": {true, false, false}, "O S-a": {true, false, false}, "O B-a E-a": {false, true, false},
		"O B-a I-a": {true, true, true}, "O B-a I-a E-a": {false, true, true},
	} {
		s, _ := parse(t, names)
		if got := [3]bool{s.CanWrite(0, 1), s.CanWrite(0, 2), s.CanWrite(0, 3)}; got != want {
			t.Errorf("%s: got %v for lengths 1 to 3, want %v", names, got, want)
		}
	}
}

func TestRefusedTags(t *testing.T) {
	for names, want := range map[string]string{"O NOUN": `"NOUN"`, "O": "no tag", "B-PER I-per": "case", "O X-a": `"X-a"`} {
		if _, err := NewScheme(strings.Fields(names)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", names, err, want)
		}
	}
}

func TestCorpusMeasures(t *testing.T) {
	s, number := parse(t, "O B-a I-a B-b I-b")
	tally := make(Tally, 2)
	for _, c := range []struct {
		z, y string
		loss float64
	}{{"B-a I-a O B-b", "B-a I-a O B-a", 0.5}, {"B-a O B-b", "B-a I-a B-b", 0.5}, {"O", "O", 0}, {"O", "B-b", 1}} {
		tally.Add(s.Spans(number(c.z)), s.Spans(number(c.y)))
		if got := s.Loss(number(c.z), number(c.y)); got != c.loss {
			t.Errorf("%s for %s: got a loss of %v, want %v", c.z, c.y, got, c.loss)
		}
	}
	total := tally.Total()
	if !slices.Equal(tally, Tally{{Right: 1, Predicted: 2, True: 3}, {Right: 1, Predicted: 2, True: 2}}) || total.Precision() != 0.5 || total.Recall() != 0.4 || total.F1() != 4.0/9 {
		t.Errorf("got %v", tally)
	}
}

func TestChooseAgainstEnumeration(t *testing.T) {
	const n, threshold = 6, 0.3
	rng := rand.New(rand.NewPCG(1, 2))
	s, _ := parse(t, "B E S")
	for trial := range 200 {
		var candidates []Candidate
		for start := range n {
			if rng.IntN(4) > 0 {
				candidates = append(candidates, Candidate{Span{start, start + 1 + rng.IntN(min(3, n-start)), 0}, rng.Float64()})
			}
		}
		cover := trial%2 == 0
		if cover {
			candidates = s.Covering(candidates, n)
		}
		var best func(from int) float64
		best = func(from int) float64 {
			value := 0.0
			if cover && from < n {
				value = math.Inf(-1)
			}
			for _, c := range candidates {
				if c.Start == from || c.Start > from && !cover {
					value = max(value, c.P-threshold+best(c.End))
				}
			}
			return value
		}
		got, end := 0.0, 0
		for _, chosen := range Choose(candidates, n, threshold, cover) {
			if chosen.Start < end {
				t.Fatalf("%v overlaps the span before it", chosen)
			}
			at := slices.IndexFunc(candidates, func(c Candidate) bool { return c.Span == chosen })
			got, end = got+candidates[at].P-threshold, chosen.End
		}
		if want := best(0); math.Abs(got-want) > 1e-12 {
			t.Fatalf("trial %d: got a gain of %v, want %v", trial, got, want)
		}
	}
}

// With true probabilities uniform on [0, 1], F1(t) = (1 − t²)/(3/2 − t), which is
// greatest at t = (3 − √5)/2, where it is 2t.
func TestTuneFindsTheClosedForm(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	trials := make([]Trial, 20000)
	for i := range trials {
		c := Candidate{Span{0, 1, 0}, rng.Float64()}
		if trials[i] = (Trial{Words: 1, Candidates: []Candidate{c}}); rng.Float64() < c.P {
			trials[i].Truth = []Span{c.Span}
		}
	}
	s, _ := parse(t, "O B")
	want := (3 - math.Sqrt(5)) / 2
	threshold, f1 := s.Tune(trials, false)
	if math.Abs(threshold-want) > 0.03 || math.Abs(f1-2*want) > 0.01 {
		t.Errorf("got F1 = %v at %v, want %v at %v", f1, threshold, 2*want, want)
	}
	if lower, f1 := s.Tune(trials, true); lower >= threshold || math.Abs(f1-2*want) > 0.01 {
		t.Errorf("leaning low: got F1 = %v at %v", f1, lower)
	}
}
