package output

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/structpred/structpred/lib/internal/limit"
)

// Classes is the space of the classes 0 to k−1.
func Classes(k int) Space {
	return Space{
		Spec: sized("classes", k), Type: Class,
		Name:  fmt.Sprintf("classes 0 to %d", k-1),
		Shape: Shape{Kind: "class", Size: k},
		Err:   limit.Count("classes", k),
		Size:  float64(k),
		Each: func(yield func(any) bool) {
			for c := 0; c < k && yield(c); c++ {
			}
		},
		Member: func(v any) error {
			if c := v.(int); c < 0 || c >= k {
				return fmt.Errorf("got class %d, want 0 to %d", c, k-1)
			}
			return nil
		},
		Format: func(v any, names []string) string { return NameOf(v.(int), names) },
		Key:    func(v any) string { return strconv.Itoa(v.(int)) },
	}
}

// Subsets is the space of the 2^m sets of m labels. They are listed as binary
// numbers count, with label 0 as the lowest bit.
func Subsets(m int) Space {
	return Space{
		Spec: sized("subsets", m), Type: Set,
		Name: fmt.Sprintf("sets of %d labels", m), Shape: Shape{Kind: "set", Size: m},
		Err: limit.Count("labels", m), Size: math.Ldexp(1, m),
		Each: func(yield func(any) bool) {
			for s := make([]bool, m); yield(slices.Clone(s)) && increment(s); {
			}
		},
		Member: func(v any) error {
			if s := v.([]bool); len(s) != m {
				return fmt.Errorf("the set has %d labels, but the loss is on %d", len(s), m)
			}
			return nil
		},
		Format: formatSet,
		Key:    func(v any) string { return setKey(v.([]bool)) },
		Random: func(rng *rand.Rand) any { return SetOf(m, rng.Perm(m)[:rng.IntN(m+1)]) },
	}
}

// increment moves s to the next set, and reports whether there was one.
func increment(s []bool) bool {
	for j := range s {
		if s[j] = !s[j]; s[j] {
			return true
		}
	}
	return false
}

func formatSet(v any, names []string) string {
	return "{" + JoinNames(Members(v.([]bool)), names, ", ") + "}"
}

func setKey(s []bool) string {
	bits := make([]byte, (len(s)+7)/8)
	for j, in := range s {
		if in {
			bits[j/8] |= 1 << (j % 8)
		}
	}
	return string(bits)
}

// SubsetsOfSize is the space of the sets that hold exactly k of m labels.
func SubsetsOfSize(k, m int) Space {
	space := Subsets(m)
	if space.Err == nil && (k < 1 || k > m) {
		space.Err = fmt.Errorf("k is %d, want 1 to %d, the number of labels", k, m)
	}
	if space.Err != nil {
		return space
	}
	space.Spec = sized("subsets of a size", k, m)
	space.Name = fmt.Sprintf("sets of exactly %d of %d labels", k, m)
	space.Size = math.Round(combin.GeneralizedBinomial(float64(m), float64(k)))
	space.Each = func(yield func(any) bool) {
		for gen := combin.NewCombinationGenerator(m, k); gen.Next() && yield(SetOf(m, gen.Combination(nil))); {
		}
	}
	space.Random = func(rng *rand.Rand) any { return SetOf(m, rng.Perm(m)[:k]) }
	anySize := space.Member
	space.Member = func(s any) error {
		if err := anySize(s); err != nil {
			return err
		}
		if size := SizeOf(s.([]bool)); size != k {
			return fmt.Errorf("the set holds %d labels, want exactly %d", size, k)
		}
		return nil
	}
	return space
}

// SetOf returns the set of the given labels, out of m.
func SetOf(m int, labels []int) []bool {
	s := make([]bool, m)
	for _, j := range labels {
		s[j] = true
	}
	return s
}

// Members lists the labels that are in s, in increasing order.
func Members(s []bool) []int {
	labels := []int{}
	for j, in := range s {
		if in {
			labels = append(labels, j)
		}
	}
	return labels
}

// SizeOf counts the labels that are in s.
func SizeOf(s []bool) int {
	size := 0
	for _, in := range s {
		if in {
			size++
		}
	}
	return size
}

// AddSigns does dst += weight·(2s − 1).
func AddSigns(dst []float64, weight float64, s []bool) {
	for j, in := range s {
		if in {
			dst[j] += weight
		} else {
			dst[j] -= weight
		}
	}
}

// AddMembers does dst += weight·s.
func AddMembers(dst []float64, weight float64, s []bool) {
	for j, in := range s {
		if in {
			dst[j] += weight
		}
	}
}

// Indicators returns a set as zeros and ones.
func Indicators(s []bool) []float64 {
	numbers := make([]float64, len(s))
	AddMembers(numbers, 1, s)
	return numbers
}
