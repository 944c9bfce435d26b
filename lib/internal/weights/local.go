package weights

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/result"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
)

func init() {
	register("nadaraya-watson", NadarayaWatson{}, refit)
	register("neighbors", Neighbors{}, refit)
}

// NadarayaWatson is α_i(x) = k(x, x_i) / Σ_j k(x, x_j).
type NadarayaWatson struct{ Kernel kernel.Spec }

func (s NadarayaWatson) String() string { return fmt.Sprintf("Nadaraya-Watson(%v)", s.Kernel) }
func (s NadarayaWatson) Check() error   { return s.Kernel.Check() }

func (s NadarayaWatson) Fit(_ context.Context, p Problem) (_ Weigher, err error) {
	k := s.Kernel
	w := &localWeights{spec: s, fact: result.Fact{Name: "kernel", Value: k.String()}, weigh: toShares}
	if k.Kind != kernel.Gaussian && k.Kind != kernel.Laplacian {
		w.basis, err = kernel.NewBasis(k, p.X)
		return w, err
	}
	// Shifting the distances keeps the shares right where every value would underflow.
	w.basis = kernel.NewDistances(k.Kind, k.Gamma, p.X)
	w.weigh = func(distances []float64, x rows.Row) error {
		floats.AddConst(-floats.Min(distances), distances)
		linalg.Decay(k.Gamma, distances)
		return toShares(distances, x)
	}
	return w, nil
}

func toShares(values []float64, _ rows.Row) error {
	if i := floats.MinIdx(values); values[i] < 0 {
		return fmt.Errorf("the kernel is %v at training row %d, but Nadaraya-Watson needs one that is never negative", values[i], i)
	}
	sum := floats.Sum(values)
	if sum == 0 {
		return errors.New("the kernel is 0 at every training row, so the Nadaraya-Watson weights are 0/0: widen it")
	}
	for i := range values {
		values[i] /= sum
	}
	return nil
}

// Neighbors gives equal weights to the nearest training rows.
type Neighbors struct{ Neighbors int }

func (s Neighbors) String() string { return fmt.Sprintf("%d nearest neighbours", s.Neighbors) }
func (s Neighbors) Check() error   { return limit.AtLeast("k", s.Neighbors, 1) }

func (s Neighbors) Fit(_ context.Context, p Problem) (Weigher, error) {
	k := s.Neighbors
	if k > p.X.Len() {
		return nil, fmt.Errorf("cannot take %d nearest neighbours from %d training rows", k, p.X.Len())
	}
	train := p.X
	return &localWeights{
		spec: s, fact: result.Fact{Name: "neighbours", Value: fmt.Sprint(k)}, basis: kernel.NewDistances(kernel.Gaussian, 0, train),
		weigh: func(distances []float64, x rows.Row) error {
			nearest := nearestRows(k, distances, x, train)
			clear(distances)
			for _, row := range nearest {
				distances[row] = 1 / float64(k)
			}
			return nil
		},
	}, nil
}

// nearestRows overwrites distances. They came from inner products, so all that
// rounding could have misplaced are measured again.
func nearestRows(k int, distances []float64, x rows.Row, train rows.Rows) []int {
	slack := 1e-10 * max(floats.Max(distances), 0)
	floats.Scale(-1, distances)
	cutoff := 0.0
	for _, i := range order.Top(distances, k) {
		cutoff = min(cutoff, distances[i])
	}
	var near []int
	for i, negated := range distances {
		if negated >= cutoff-slack {
			near, distances[i] = append(near, i), rows.SquaredDistance(train.At(i), x)
		}
	}
	slices.SortStableFunc(near, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	return near[:k]
}

// localWeights come from an input's own kernel values or distances, with no system to solve.
type localWeights struct {
	spec  Spec
	basis *kernel.Basis
	weigh func(values []float64, x rows.Row) error // turns the basis's values at x into weights
	fact  result.Fact
}

func (w *localWeights) Alpha(ctx context.Context, x rows.Rows) (linalg.Matrix, error) {
	values, err := w.basis.Cross(ctx, x)
	if err != nil {
		return linalg.Matrix{}, err
	}
	return values, linalg.Each(ctx, x.Len(), false, func(i int) error { return w.weigh(values.Row(i), x.At(i)) })
}

func (w *localWeights) CheaperToRegress(int, int) bool { return false }

func (w *localWeights) Regress(_ context.Context, u *embedding.Embedding) (Regression, error) {
	return throughAlpha(w, u), nil
}

func (w *localWeights) Describe() Description {
	return Description{Facts: []result.Fact{w.fact}, SumsToOne: true}
}

func (w *localWeights) Save() (spec.Record, error) { return specs.Pack(w.spec) }
