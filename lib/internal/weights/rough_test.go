package weights

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

func TestFloat32IsUsedOnlyWhereItIsHarmless(t *testing.T) {
	const n, m = leastRoughRows + 77, 520
	if !linalg.RoughIsFaster(m) {
		t.Skip("this processor always uses float64")
	}
	ctx, rng := t.Context(), rand.New(rand.NewPCG(1, 2))
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		features        int
		lambda          float64
		whitened, rough bool
	}{{60, 1e-3, false, true}, {60, 1e-7, false, false}, {2, 1e-3, true, true}, {2, 1e-9, true, false}} {
		x, classes := linalg.New(n, c.features), make([]int, n)
		for i := range x.Data {
			x.Data[i] = rng.NormFloat64()
		}
		for i := range classes {
			classes[i] = int(linalg.Indicator(x.At(i, 0) > rng.NormFloat64()))
		}
		inputs, u := rows.Dense(x.ToRows()), embedding.Groups(classes, 2)
		r := &nystromRidge{ridge: Ridge{kernel.Spec{Kind: kernel.Gaussian, Gamma: 1 / float64(c.features)}, c.lambda}, centers: inputs[:m]}
		basis, err := r.connect(inputs)
		check(err)
		penalty, err := basis.Gram(ctx)
		check(err)
		check(r.whiten(ctx, penalty))
		if c.whitened {
			clear(penalty.Data)
			penalty.AddDiagonal(1)
		}
		floats.Scale(n*c.lambda, penalty.Data)
		if _, err := r.roughSums(ctx, inputs, penalty.Clone(), nil); errors.Is(err, errNotRough) == c.rough || r.whitening.Rows > 0 != c.whitened {
			t.Errorf("%+v: got the error %v, and a whitening of %d rows", c, err, r.whitening.Rows)
		}

		estimates := func(f featureRidge) []float64 {
			check(f.solve(ctx, penalty.Clone(), u, f.ownMoments))
			theta, err := linearIn(f.features, f.coefficients)(ctx, inputs[n-200:])
			check(err)
			return theta.Data
		}
		got, want := estimates(r.featureRidge), estimates(featureRidge{x: inputs, features: r.features})
		if miss := floats.Distance(got, want, math.Inf(1)); !(miss < 1e-5) || slices.Equal(got, want) == c.rough {
			t.Errorf("%+v: θ is %v from that of float64", c, miss)
		}
	}
}
