package span

import "github.com/structpred/structpred/lib/internal/measures"

// A Tally holds the counts of each type, summed over sentences. A predicted span is
// right if a true one has its start, its end and its type.
type Tally []measures.Counts

// Add counts one sentence, whose spans are in order.
func (t Tally) Add(predicted, truth []Span) {
	for _, s := range truth {
		t[s.Type].True++
	}
	for _, s := range predicted {
		t[s.Type].Predicted++
		for len(truth) > 0 && truth[0].Start < s.Start {
			truth = truth[1:]
		}
		if len(truth) > 0 && truth[0] == s {
			t[s.Type].Right++
		}
	}
}

// Total returns the counts of all types together.
func (t Tally) Total() (sum measures.Counts) {
	for _, c := range t {
		sum.Add(c)
	}
	return sum
}

// Loss is 1 − F1 of one sentence's tags, and 0 if neither has a span.
func (s *Scheme) Loss(predicted, truth []int) float64 {
	tally := make(Tally, len(s.Types))
	tally.Add(s.Spans(predicted), s.Spans(truth))
	if total := tally.Total(); total.Predicted+total.True > 0 {
		return 1 - total.F1()
	}
	return 0
}
