package weights

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/cluster"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/spec"
)

func init() { register("nystrom", Nystrom{}, loadNystrom) }

// Nystrom approximates Ridge through M centres:
//
//	α(x) = K_nM (K_nMᵀ K_nM + nλ K_MM)⁻¹ k_M(x)
type Nystrom struct {
	Kernel  kernel.Spec
	Lambda  float64
	Count   int
	Seed    uint64      // of the draw from the training rows
	Centers [][]float64 // if not nil, these are taken instead
}

func (s Nystrom) String() string {
	return fmt.Sprintf("Nyström(%v, λ = %.4g, %d centres)", s.Kernel, s.Lambda, s.Count)
}

func (s Nystrom) Check() error {
	return errors.Join(Ridge{s.Kernel, s.Lambda}.Check(), limit.AtLeast("the number of centres", s.Count, 1))
}

func (s Nystrom) Fit(ctx context.Context, p Problem) (Weigher, error) {
	var centers rows.Rows = rows.Dense(s.Centers)
	if s.Centers == nil {
		centers = p.X.Pick(random.Sample(s.Seed, p.X.Len(), s.Count))
	} else if err := CheckCenters(s.Centers, p.X.Width()); err != nil {
		return nil, err
	}
	r := &nystromRidge{ridge: Ridge{s.Kernel, s.Lambda}, centers: kernel.Distinct(centers)}
	return r, ExplainFactorization(r.fit(ctx, p), s.Lambda)
}

// CheckCenters refuses centres that do not suit rows of this width.
func CheckCenters(centers [][]float64, width int) error {
	return checkEach("centers", centers, func(c []float64) error { return rows.Check(c, width, false, "the training rows have") })
}

func checkEach[T any](option string, values []T, check func(T) error) error {
	if len(values) == 0 {
		return fmt.Errorf("%s is empty", option)
	}
	for i, v := range values {
		if err := check(v); err != nil {
			return fmt.Errorf("%s[%d]: %w", option, i, err)
		}
	}
	return nil
}

// nystromRidge is ridge regression on the kernel's values at the centres.
type nystromRidge struct {
	featureRidge
	ridge     Ridge
	centers   rows.Rows
	whitening linalg.Matrix // if not empty, the features are multiplied by its inverse
}

func (r *nystromRidge) fit(ctx context.Context, p Problem) error {
	penalty, err := r.prepare(ctx, p.X.Len())
	if err != nil {
		return err
	}
	if r.x = p.X; cluster.Size(ctx) > 0 {
		return r.solve(ctx, penalty, p.U, r.shardedMoments)
	}
	return r.solve(ctx, penalty, p.U, r.ownMoments)
}

// prepare gives r its features, and returns nλ·K_MM in their terms.
func (r *nystromRidge) prepare(ctx context.Context, n int) (penalty linalg.Matrix, err error) {
	if err := checkCenterCount(r.centers.Len()); err != nil {
		return penalty, err
	}
	basis, err := r.connect(nil)
	if err != nil {
		return penalty, err
	}
	if penalty, err = basis.Gram(ctx); err != nil {
		return penalty, err
	}
	if err := r.whiten(ctx, penalty); err != nil {
		return penalty, err
	}
	if r.whitening.Rows > 0 {
		clear(penalty.Data)
		penalty.AddDiagonal(1)
	}
	floats.Scale(float64(n)*r.ridge.Lambda, penalty.Data)
	return penalty, nil
}

func checkCenterCount(m int) error {
	if err := memory.Check(fmt.Sprintf("a Nyström fit with %d centres", m), 2*float64(m)*float64(m)); err != nil {
		return fmt.Errorf("%w; use fewer centres", err)
	}
	return nil
}

// whiten takes the centres' kernel matrix, and settles the features and their penalty.
func (r *nystromRidge) whiten(ctx context.Context, k linalg.Matrix) error {
	l, needed, err := kernel.Whitening(ctx, k, r.ridge.Lambda)
	if r.penalty.lambda = r.ridge.Lambda; needed {
		r.whitening = l
	} else {
		r.penalty.factor = l
	}
	return err
}

// connect gives r its training rows and its features.
func (r *nystromRidge) connect(x rows.Rows) (*kernel.Basis, error) {
	basis, err := kernel.NewBasis(r.ridge.Kernel, r.centers)
	r.x = x
	r.features = func(ctx context.Context, phi linalg.Matrix, x rows.Rows) error {
		if err := basis.CrossInto(ctx, phi, x); err != nil || r.whitening.Rows == 0 {
			return err
		}
		return linalg.SolveRight(ctx, linalg.Trans, r.whitening, phi)
	}
	return basis, err
}

func (r *nystromRidge) Describe() Description {
	return r.ridge.describe(fmt.Sprintf("Nyström approximation, %d distinct centres", r.centers.Len()))
}

// nystromState keeps the factors, which took a pass over all the rows, as the
// rows of their lower triangles.
type nystromState struct {
	Kernel            kernel.Spec
	Lambda            float64
	Centers           [][]float64
	SparseCenters     *rows.Sparse `cbor:",omitempty"` // in place of Centers
	Factor, Whitening [][]float64
}

func (r *nystromRidge) Save() (spec.Record, error) {
	state := nystromState{Kernel: r.ridge.Kernel, Lambda: r.ridge.Lambda, Factor: lowerRows(r.factor), Whitening: lowerRows(r.whitening)}
	state.Centers, state.SparseCenters = rows.Store(r.centers)
	return spec.Pack("nystrom", state)
}

func lowerRows(m linalg.Matrix) [][]float64 {
	rows := m.ToRows()
	for i := range rows {
		rows[i] = rows[i][:i+1]
	}
	return rows
}

func fromLowerRows(rows [][]float64) (linalg.Matrix, bool) {
	for i, row := range rows {
		if len(row) != i+1 {
			return linalg.Matrix{}, false
		}
	}
	m := linalg.New(len(rows), len(rows))
	for i, row := range rows {
		copy(m.Row(i), row)
	}
	return m, true
}

func loadNystrom(_ context.Context, s spec.Record, x rows.Rows) (Weigher, error) {
	var state nystromState
	if err := s.Unpack(&state); err != nil {
		return nil, err
	}
	centers, err := rows.Restore(state.Centers, state.SparseCenters)
	if err != nil || centers.Width() != x.Width() {
		return nil, errors.Join(spec.ErrDamaged, err)
	}
	factor, _ := fromLowerRows(state.Factor)
	whitening, ok := fromLowerRows(state.Whitening)
	if m := centers.Len(); !ok || factor.Rows != m || whitening.Rows != 0 && whitening.Rows != m {
		return nil, errors.Join(spec.ErrDamaged, fmt.Errorf("the factors do not suit %d centres", m))
	}
	r := &nystromRidge{featureRidge{factor: factor}, Ridge{state.Kernel, state.Lambda}, centers, whitening}
	_, err = r.connect(x)
	return r, err
}
