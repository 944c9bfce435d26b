package output

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/random"
)

// maxChainClasses bounds the table of pairs of classes.
const maxChainClasses = 1 << 12

// Sequences is the space of the sequences of the given length, which may be
// AnyLength, over the classes 0 to k−1. None is empty.
func Sequences(k, length int) Space {
	space := Space{
		Spec: sized("sequences", k, length), Type: Sequence,
		Name:  fmt.Sprintf("sequences of any length over %d classes", k),
		Shape: Shape{Kind: "sequence", Size: k},
		Size:  math.Inf(1),
		Member: func(v any) error {
			s := v.([]int)
			if len(s) == 0 {
				return errors.New("the sequence is empty")
			}
			if length != AnyLength && len(s) != length {
				return fmt.Errorf("the sequence has %d positions, want %d", len(s), length)
			}
			if t := slices.IndexFunc(s, func(c int) bool { return c < 0 || c >= k }); t >= 0 {
				return fmt.Errorf("position %d has class %d, want 0 to %d", t, s[t], k-1)
			}
			return nil
		},
		Format: formatSequence,
	}
	if k < 1 || k > maxChainClasses {
		space.Err = fmt.Errorf("the number of classes is %d, want 1 to %d", k, maxChainClasses)
	}
	if length == AnyLength || space.Err != nil {
		return space
	}
	space.Name, space.Err = fmt.Sprintf("sequences of length %d over %d classes", length, k), limit.Count("positions", length)
	space.Size = math.Pow(float64(k), float64(length))
	space.Each = func(yield func(any) bool) {
		for s := make([]int, length); yield(slices.Clone(s)) && countUp(s, k); {
		}
	}
	space.Random = func(rng *rand.Rand) any { return random.Digits(rng, length, k) }
	return space
}

// countUp moves digits in the given base to the next number, and reports whether there was one.
func countUp(digits []int, base int) bool {
	for t := len(digits) - 1; t >= 0; t-- {
		if digits[t] = (digits[t] + 1) % base; digits[t] > 0 {
			return true
		}
	}
	return false
}

// formatSequence spells a word if every class is named by one letter.
func formatSequence(v any, names []string) string {
	s := v.([]int)
	if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return len([]rune(name)) != 1 }) {
		return JoinNames(s, names, "")
	}
	return JoinNames(s, names, " ")
}
