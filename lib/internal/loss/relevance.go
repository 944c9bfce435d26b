package loss

import (
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
)

// A Relevance is the labels of a loss that ranks items: a set of the relevant
// ones, or a grade for each.
type Relevance struct {
	Items  int // may be output.AnyLength
	Graded bool
}

func (r Relevance) info(name, formula string) Info {
	info := Info{Name: name, Formula: formula, Predictions: output.Ranked(r.Items), Labels: output.Relevant(r.Items)}
	if r.Graded {
		info.Labels = output.Graded(r.Items)
	}
	return info
}

func (r Relevance) grades(y any) []float64 {
	if r.Graded {
		return y.([]float64)
	}
	return output.Indicators(y.([]bool))
}

func (r Relevance) count(y any) int {
	if r.Graded {
		return len(y.([]float64))
	}
	return len(y.([]bool))
}

func (r Relevance) Agree(z, y any) error {
	if ranked := len(z.([]int)); ranked != r.count(y) {
		return fmt.Errorf("the ranking has %d items, but the label has %d", ranked, r.count(y))
	}
	return nil
}

func bySort(scores []float64) any { return order.Descending(scores) }

// sorting returns the decoder that sorts by the weighted targets.
func sorting(targets [][]float64) Decoder {
	d := direct(embedding.Dense(targets), bySort)
	d.Sorts = true
	return d
}

// sortItems binds a decoder that sorts the items by their weighted targets.
func (r Relevance) sortItems(ys []any, targets func(y any) []float64) (Decoder, error) {
	if _, err := r.commonItems(ys); err != nil {
		return Decoder{}, err
	}
	all := make([][]float64, len(ys))
	for i, y := range ys {
		all[i] = targets(y)
	}
	return sorting(all), nil
}

// commonItems returns the number of items, which whole rows must all share.
func (r Relevance) commonItems(ys []any) (int, error) {
	m := r.count(ys[0])
	for i, y := range ys {
		if got := r.count(y); got != m {
			return 0, fmt.Errorf("row %d has %d items, but row 0 has %d: for rows of different lengths, set the data's PartWidth", i, got, m)
		}
	}
	return m, limit.Count("items", m)
}

// sortParts binds a decoder that regresses each part's target and sorts.
func sortParts(ys []any, parts []int, targets func(y any) []float64, note string) (Decoder, error) {
	var all []float64
	for i, y := range ys {
		t := targets(y)
		if len(t) != parts[i] {
			return Decoder{}, fmt.Errorf("row %d has %d parts, but its label has %d items", i, parts[i], len(t))
		}
		all = append(all, t...)
	}
	d := sorting(slices.Collect(slices.Chunk(all, 1)))
	d.Note = note
	return d, nil
}
