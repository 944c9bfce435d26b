package order

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"
)

func TestTopEqualsAStableSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		scores := make([]float64, 1+rng.IntN(30))
		for i := range scores {
			scores[i] = float64(rng.IntN(8) - 4)
		}
		k := rng.IntN(len(scores) + 1)
		want := UpTo(len(scores))
		slices.SortStableFunc(want, func(a, b int) int { return int(scores[b] - scores[a]) })
		sum := 0.0
		for _, i := range want[:k] {
			sum += scores[i]
		}
		if got := Top(scores, k); !slices.Equal(got, want[:k]) {
			t.Fatalf("Top(%v, %d) = %v, want %v", scores, k, got, want[:k])
		}
		if got := SumTop(slices.Clone(scores), k); got != sum {
			t.Fatalf("SumTop(%v, %d) = %v, want %v", scores, k, got, sum)
		}
	}
}

func randomProblem(rng *rand.Rand, m int, discounted bool) Problem {
	p := Problem{M: m, After: make([]float64, m*m)}
	for i := range p.After {
		if i/m != i%m {
			p.After[i] = rng.NormFloat64()
		}
	}
	for at := 0; at < m && discounted; at++ {
		p.Own, p.Discount = append(p.Own, rng.NormFloat64()), append(p.Discount, 1/float64(at+1))
	}
	return p
}

func TestExactEqualsEnumeration(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for trial := range 56 {
		p := randomProblem(rng, 1+trial%7, trial%2 == 0)
		want := math.Inf(-1)
		for _, r := range combin.Permutations(p.M, p.M) {
			want = max(want, p.Value(r))
		}
		if got := p.Value(p.exact()); math.Abs(got-want) > 1e-12 {
			t.Errorf("m = %d: got %v, want %v", p.M, got, want)
		}
	}
}

func TestSearchNearlyAlwaysFindsTheOptimum(t *testing.T) {
	const trials = 40
	rng, found := rand.New(rand.NewPCG(3, 3)), 0
	for trial := range trials {
		p := randomProblem(rng, 15, trial%2 == 0)
		r, err := p.Search(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if p.Value(r) > p.Value(p.exact())-1e-9 {
			found++
		}
	}
	t.Logf("the search found %d of %d optima", found, trials)
	if found < trials*9/10 {
		t.Fail()
	}
}

func TestNoSingleMoveImprovesASearch(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for _, discounted := range []bool{false, true} {
		p := randomProblem(rng, 30, discounted)
		r, err := p.Best(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for from := range r {
			for to := range r {
				moved := slices.Insert(slices.Delete(slices.Clone(r), from, from+1), to, r[from])
				if p.Value(moved) > p.Value(r)+1e-9 {
					t.Fatalf("moving position %d to %d improves %v", from, to, r)
				}
			}
		}
	}
}
