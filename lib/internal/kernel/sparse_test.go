package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/rows"
)

func dense(x [][]float64) rows.Rows { return rows.Dense(x) }

func TestSparseRowsGiveTheValuesOfTheirDenseForm(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, density := range []float64{0.03, 0.6} {
		x := make(rows.Dense, 30)
		for i := range x {
			x[i] = make([]float64, 50)
			for j := range x[i] {
				if rng.Float64() < density {
					x[i][j] = rng.NormFloat64()
				}
			}
		}
		sparse := rows.Compact(x)
		for _, s := range []Spec{
			{Kind: Linear}, {Kind: Cosine}, {Kind: Polynomial, Degree: 2, Gamma: 1, Offset: 1}, {Kind: Func, Func: floats.Dot},
			Spec{Kind: Gaussian, Gamma: 0.1}.Join(Sum, Spec{Kind: Laplacian, Gamma: 0.1}),
		} {
			want, err := s.Matrix(t.Context(), x, x)
			if err != nil {
				t.Fatal(err)
			}
			for _, pair := range [][2]rows.Rows{{sparse, sparse}, {sparse, x}, {x, sparse}} {
				basis, err := NewBasis(s, pair[0])
				if err != nil {
					t.Fatal(err)
				}
				if got, err := basis.Cross(t.Context(), pair[1]); err != nil || !floats.EqualApprox(got.Data, want.RawMatrix().Data, 1e-12) {
					t.Errorf("%v from %T to %T at density %v differs (error %v)", s, pair[0], pair[1], density, err)
				}
			}
		}
		var squared, manhattan float64
		for i := range x {
			for j := range x {
				squared += rows.SquaredDistance(sparse.At(i), x.At(j)) / 900
				manhattan += floats.Distance(x[i], x[j], 1) / 900
			}
		}
		if s, m, err := MeanDistances(t.Context(), sparse); err != nil || math.Abs(s-squared)+math.Abs(m-manhattan) > 1e-11 {
			t.Errorf("got the mean distances %v and %v (error %v), want %v and %v", s, m, err, squared, manhattan)
		}
	}
}
