package learner

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/random"
)

// Ties lists the runs of positions, in a ranking, whose items have equal scores.
// Their order is then the file's, which may be that of their relevance, so it
// must not count.
type Ties [][]int

// tiesOf returns the ties in a prediction, or nil if it has none. If the decoder
// sorts they are the items of equal scores; any other has only the tie of all
// items, where θ is 0.
func tiesOf(l *loss.Loss, sorts bool, prediction any, scores []float64) (ties Ties) {
	if l.Predictions.Spec.Kind != "rankings" { // or another order might not be allowed
		return nil
	}
	z := prediction.([]int)
	if !sorts || len(scores) != len(z) {
		if len(z) > 1 && isZero(scores) {
			return Ties{order.UpTo(len(z))}
		}
		return nil
	}
	// Equal features can give scores that differ in their last digits.
	equal := func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*math.Abs(a) }
	for from, to := 0, 1; from < len(z); from, to = to, to+1 {
		run := []int{from}
		for ; to < len(z) && equal(scores[z[from]], scores[z[to]]); to++ {
			run = append(run, to)
		}
		if len(run) > 1 {
			ties = append(ties, run)
		}
	}
	return ties
}

func isZero(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return v != 0 })
}

// shuffled returns a copy of the ranking with each tie in a seeded order.
func (ties Ties) shuffled(ranking any, seed uint64) []int {
	z, rng := slices.Clone(ranking.([]int)), random.New(seed)
	for _, run := range ties {
		items := z[run[0]:][:len(run)]
		rng.Shuffle(len(items), func(a, b int) { items[a], items[b] = items[b], items[a] })
	}
	return z
}

// meanLoss averages the loss over up to 120 orders of the ties, all changing at
// once. A tie of up to 5 items takes each of its orders equally often, which is
// exact for every built-in loss that is a sum over ties. A larger one is shuffled,
// and takes evenly spaced rotations, forwards and backwards, which has no bias.
func (ties Ties) meanLoss(l *loss.Loss, ranking, y any, seed uint64) (float64, error) {
	const listed, most = 5, 120 // 5!
	largest := len(slices.MaxFunc(ties, func(a, b []int) int { return len(a) - len(b) }))
	trials := most
	if largest < listed {
		trials = combin.NumPermutations(largest, largest)
	}
	start, sum := ties.shuffled(ranking, seed), 0.0
	for trial := range trials {
		z := slices.Clone(start)
		for _, run := range ties {
			n, items := len(run), z[run[0]:][:len(run)]
			if n <= listed {
				copy(items, order.Pick(items, combin.IndexToPermutation(nil, trial%combin.NumPermutations(n, n), n, n)))
				continue
			}
			shift := trial / 2 * n / (most / 2)
			if copy(items, slices.Concat(items[shift:], items[:shift])); trial%2 == 1 {
				slices.Reverse(items)
			}
		}
		value, err := l.Value(z, y)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", l.Name, err)
		}
		sum += value
	}
	return sum / float64(trials), nil
}
