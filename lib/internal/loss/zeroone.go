package loss

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/output"
)

func init() { register("zero-one", ZeroOne{}) }

// ZeroOne is 1(z ≠ y) on a finite space.
type ZeroOne struct{ Space output.Space }

func (s ZeroOne) Define() (Info, Rule) {
	info := on(s.Space, "0-1", "1(z ≠ y)")
	if info.Fault = s.Space.Valid(); info.Fault == nil && s.Space.Each == nil {
		info.Fault = s.Space.Enumerable()
	}
	return info, zeroOne{&s.Space}
}

type zeroOne struct{ space *output.Space }

func (r zeroOne) Of(z, y any) float64 { return linalg.Indicator(r.space.KeyOf(z) != r.space.KeyOf(y)) }

// Bind never enumerates the space. If every total is negative, an output that
// was not seen wins.
func (r zeroOne) Bind(_ context.Context, ys []any) (Decoder, error) {
	seen, group := r.space.Distinct(ys)
	unseen, anyUnseen := r.firstOutside(seen)
	return direct(embedding.Groups(group, len(seen)), func(theta []float64) any {
		best := floats.MaxIdx(theta)
		if theta[best] < 0 && anyUnseen {
			return output.Clone(unseen)
		}
		return output.Clone(seen[best])
	}), nil
}

// firstOutside returns the first output of the space that is not among values.
func (r zeroOne) firstOutside(values []any) (any, bool) {
	taken := r.space.Index(values)
	for v := range r.space.Each {
		if _, ok := taken[r.space.KeyOf(v)]; !ok {
			return v, true
		}
	}
	return nil, false
}

func (r zeroOne) Affine() (Affine, error) {
	index := sync.OnceValue(func() map[string]int { return r.space.Index(slices.Collect(r.space.Each)) })
	return Affine{
		Rank: r.space.Size, C: 1, MaxF: 1, MaxU: 1,
		F: func(row []float64, z any) { row[index()[r.space.KeyOf(z)]] = -1 },
		U: func(row []float64, y any) { row[index()[r.space.KeyOf(y)]] = 1 },
	}, nil
}

// Oracle serves the space of all the sets of some labels.
func (r zeroOne) Oracle(need Need) (Oracle, error) {
	m := r.space.Shape.Size
	if r.space.Type != output.Set || r.space.Size != math.Ldexp(1, m) {
		return Oracle{}, errAbsent
	}
	return countOracle(need, m, func(size, hits, extras int) float64 { return linalg.Indicator(hits < size || extras > 0) })
}
