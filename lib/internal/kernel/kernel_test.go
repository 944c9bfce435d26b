package kernel

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/rows"
)

func randomRows(rng *rand.Rand, n, d int, density, offset float64) rows.Dense {
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = make([]float64, d)
		for j := range d {
			if rng.Float64() < density {
				rows[i][j] = rng.NormFloat64()
			}
		}
		rows[i][0] += offset
	}
	return rows
}

// formula is each kernel as a textbook writes it.
func formula(s Spec, x, y []float64) float64 {
	switch s.Kind {
	case Linear:
		return floats.Dot(x, y)
	case Polynomial:
		return math.Pow(s.Gamma*floats.Dot(x, y)+s.Offset, float64(s.Degree))
	case Gaussian:
		return math.Exp(-s.Gamma * math.Pow(floats.Distance(x, y, 2), 2))
	case Laplacian:
		return math.Exp(-s.Gamma * floats.Distance(x, y, 1))
	case Cosine:
		return floats.Dot(x, y) / max(floats.Norm(x, 2)*floats.Norm(y, 2), 1e-300)
	case Sum:
		return formula(s.Parts[0], x, y) + formula(s.Parts[1], x, y)
	case Product:
		return formula(s.Parts[0], x, y) * formula(s.Parts[1], x, y)
	case Scaled:
		return s.Factor * formula(s.Parts[0], x, y)
	}
	return s.Func(x, y)
}

func TestBlocksFollowTheFormulas(t *testing.T) {
	gaussian, laplacian := Spec{Kind: Gaussian, Gamma: 0.05}, Spec{Kind: Laplacian, Gamma: 0.1}
	user := Spec{Kind: Func, Func: func(x, y []float64) float64 { return min(x[1], y[1]) }}
	specs := []Spec{
		{Kind: Linear}, {Kind: Cosine}, {Kind: Polynomial, Degree: 3, Gamma: 0.1, Offset: 1}, gaussian, laplacian,
		{Kind: Sum, Parts: []Spec{gaussian, {Kind: Scaled, Factor: 3, Parts: []Spec{user}}}},
		{Kind: Product, Parts: []Spec{laplacian, {Kind: Cosine}}},
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		name            string
		density, offset float64
	}{{"dense", 1, 0}, {"sparse", 0.05, 0}, {"timestamps", 1, 1.7e9}, {"sparse timestamps", 0.05, 1.7e9}} {
		rows, x := randomRows(rng, 251, 37, c.density, c.offset), randomRows(rng, 9, 37, c.density, c.offset)
		if sparse := sparseIndex(dense(rows)) != nil; c.offset == 0 && sparse != (c.density < 1) {
			t.Errorf("%s: sparse is %v", c.name, sparse)
		}
		for _, s := range specs {
			b, err := NewBasis(s, rows)
			if err != nil {
				t.Fatal(err)
			}
			gram, gramErr := b.Gram(t.Context())
			cross, crossErr := b.Cross(t.Context(), x)
			if gramErr != nil || crossErr != nil {
				t.Fatal(gramErr, crossErr)
			}
			gram.MirrorLower()
			inputs := slices.Concat(rows, x)
			for i, values := range slices.Concat(gram.ToRows(), cross.ToRows()) {
				for j, got := range values {
					if want := formula(s, inputs[i], rows[j]); !(math.Abs(got-want) <= 1e-12*(1+math.Abs(want))) {
						t.Fatalf("%s, %v: got %v at (%d, %d), want %v", c.name, s, got, i, j, want)
					}
				}
			}
		}
	}
}

func TestValuesDependOnNeitherThreadsNorBatch(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	rows := randomRows(rand.New(rand.NewPCG(2, 2)), 301, 11, 1, 0)
	for _, kind := range []Kind{Gaussian, Laplacian} {
		b, _ := NewBasis(Spec{Kind: kind, Gamma: 0.1}, rows)
		runtime.GOMAXPROCS(1)
		gram, _ := b.Gram(t.Context())
		runtime.GOMAXPROCS(7)
		again, _ := b.Gram(t.Context())
		all, _ := b.Cross(t.Context(), rows)
		for i := range rows {
			one, _ := b.Cross(t.Context(), rows[i:i+1])
			if !slices.Equal(gram.Row(i)[:i+1], again.Row(i)[:i+1]) || !slices.Equal(one.Data, all.Row(i)) {
				t.Fatalf("%s: row %d changed", kind, i)
			}
		}
	}
}

func TestMeanDistancesEqualTheMeanOverPairs(t *testing.T) {
	rows := randomRows(rand.New(rand.NewPCG(3, 3)), 20, 4, 0.7, 100)
	var squared, manhattan float64
	for _, x := range rows {
		for _, y := range rows {
			squared += math.Pow(floats.Distance(x, y, 2), 2) / 400
			manhattan += floats.Distance(x, y, 1) / 400
		}
	}
	if s, m, err := MeanDistances(t.Context(), dense(rows)); err != nil || math.Abs(s-squared)+math.Abs(m-manhattan) > 1e-11 {
		t.Errorf("got %v and %v, want %v and %v", s, m, squared, manhattan)
	}
}

func TestOnlyIllConditionedCentersAreWhitened(t *testing.T) {
	for d, want := range map[int]bool{2: true, 60: false} {
		b, _ := NewBasis(Spec{Kind: Gaussian, Gamma: 1 / float64(d)}, randomRows(rand.New(rand.NewPCG(4, 4)), 150, d, 1, 0))
		k, _ := b.Gram(t.Context())
		if _, needed, err := Whitening(t.Context(), k, 1e-4); err != nil || needed != want {
			t.Errorf("d = %d: got %v, and the error %v", d, needed, err)
		}
	}
}
