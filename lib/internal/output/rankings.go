package output

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/order"
)

// AnyLength stands for the size of outputs that differ in it from row to row.
const AnyLength = -1

// maxGrade keeps the gain 2^grade − 1 and its sums finite.
const maxGrade = 1000

// Rankings is the space of the m! orders of m items, listed as in a dictionary.
func Rankings(m int) Space {
	return Space{
		Spec: sized("rankings", m), Type: Ranking,
		Name: fmt.Sprintf("rankings of %d items", m), Shape: Shape{Kind: "ranking", Size: m},
		Err: limit.Count("items", m), Size: math.Round(math.Gamma(float64(m) + 1)),
		Each: func(yield func(any) bool) {
			for r := order.UpTo(m); yield(slices.Clone(r)) && advance(r); {
			}
		},
		Member: func(v any) error { return checkRanking(v.([]int), m) },
		Format: formatRanking,
		Random: func(rng *rand.Rand) any { return rng.Perm(m) },
	}
}

// Ranked is Rankings, but for AnyLength too.
func Ranked(m int) Space {
	if m != AnyLength {
		return Rankings(m)
	}
	return Space{
		Spec: sized("rankings", m), Type: Ranking, Name: "rankings of any length", Shape: Shape{Kind: "ranking"}, Size: math.Inf(1),
		Member: func(v any) error { return checkRanking(v.([]int), len(v.([]int))) }, Format: formatRanking,
	}
}

func checkRanking(r []int, m int) error {
	if len(r) != m {
		return fmt.Errorf("the ranking has %d items, want %d", len(r), m)
	}
	seen := make([]bool, m)
	for _, item := range r {
		if item < 0 || item >= m {
			return fmt.Errorf("the ranking holds item %d, want 0 to %d", item, m-1)
		}
		if seen[item] {
			return fmt.Errorf("the ranking holds item %d twice", item)
		}
		seen[item] = true
	}
	return nil
}

// advance moves r to the next permutation, and reports whether there was one.
func advance(r []int) bool {
	i := len(r) - 2
	for i >= 0 && r[i] > r[i+1] {
		i--
	}
	if i < 0 {
		return false
	}
	j := len(r) - 1
	for r[j] < r[i] {
		j--
	}
	r[i], r[j] = r[j], r[i]
	slices.Reverse(r[i+1:])
	return true
}

func formatRanking(v any, names []string) string { return JoinNames(v.([]int), names, ">") }

// Positions returns the inverse of r: the position of each item, from 0.
func Positions(r []int) []int {
	positions := make([]int, len(r))
	for p, item := range r {
		positions[item] = p
	}
	return positions
}

// Relevant is the space of the sets of relevant items among m, which may be AnyLength.
func Relevant(m int) Space {
	if m != AnyLength {
		return Subsets(m)
	}
	return Space{
		Spec: sized("subsets", m), Type: Set, Name: "sets of relevant items", Shape: Shape{Kind: "set"}, Size: math.Inf(1),
		Member: func(any) error { return nil }, Format: formatSet,
	}
}

// Graded is the space of the grades of m items, which may be AnyLength.
func Graded(m int) Space {
	space := Space{Spec: sized("grades", m), Type: Grades, Name: "grades of any number of items", Shape: Shape{Kind: "grades"}, Size: math.Inf(1)}
	if m != AnyLength {
		space.Name, space.Shape.Size, space.Err = fmt.Sprintf("grades of %d items", m), m, limit.Count("items", m)
		space.Random = func(rng *rand.Rand) any {
			grades := make([]float64, m)
			for j := range grades {
				grades[j] = float64(rng.IntN(4))
			}
			return grades
		}
	}
	space.Member = func(v any) error {
		grades := v.([]float64)
		if m != AnyLength && len(grades) != m {
			return fmt.Errorf("got %d grades, but the loss is on %d items", len(grades), m)
		}
		for j, g := range grades {
			if !(g >= 0 && g <= maxGrade) {
				return fmt.Errorf("item %d has grade %v, want 0 to %d", j, g, maxGrade)
			}
		}
		return nil
	}
	return space
}

// Ratings is the space of the ratings of m items, with NaN for those not rated.
func Ratings(m int) Space {
	return Space{
		Spec: sized("ratings", m), Type: Grades,
		Name: fmt.Sprintf("ratings of %d items", m), Shape: Shape{Kind: "ratings", Size: m}, Size: math.Inf(1),
		Member: func(y any) error { return CheckCoordinates(y.([]float64), m, true) },
		Format: formatRatings,
		Random: func(rng *rand.Rand) any {
			y := Unobserved(m)
			for range m {
				y[rng.IntN(m)] = float64(1 + rng.IntN(5))
			}
			return y
		},
	}
}

func formatRatings(v any, names []string) string {
	y := v.([]float64)
	var parts []string
	for _, j := range Observed(y) {
		parts = append(parts, fmt.Sprintf("%s: %.3g", NameOf(j, names), y[j]))
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
