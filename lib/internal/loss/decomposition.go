package loss

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/output"
)

// An Affine writes a loss as L = F Uᵀ + C.
type Affine struct {
	Rank, C float64 // the rank is a float because it is 2^m for the 0-1 loss
	MaxF    float64 // max ‖F_z‖₂
	MaxU    float64 // max |U_yj|

	// F and U fill a row that is given to them zeroed.
	F, U func(row []float64, v any)
}

// A returns the loss's constant in the bound on excess risk.
func (a Affine) A() float64 { return math.Sqrt(a.Rank) * a.MaxF * a.MaxU }

// ClosedForm returns the decomposition, if the loss has one without an SVD.
func (l *Loss) ClosedForm() (a Affine, ok bool, err error) {
	if a, err = l.rule.Affine(); errors.Is(err, errAbsent) {
		return a, false, nil
	}
	return a, true, err
}

// Decompose returns the closed form, or else one from the SVD of the loss's matrix.
func (l *Loss) Decompose(ctx context.Context) (Affine, error) {
	if err := l.Err(); err != nil {
		return Affine{}, err
	}
	if a, ok, err := l.ClosedForm(); ok {
		return a, err
	}
	return l.decomposeBySVD(ctx)
}

// Factor returns F or U, with a row for each output of a space.
func Factor(name string, space *output.Space, rank float64, fill func([]float64, any)) (*mat.Dense, error) {
	if space.Each != nil && space.Size*rank > limit.MaxTable {
		return nil, fmt.Errorf("%s is too large to hold: it is %s×%s, and the limit is %d values", name, limit.Text(space.Size), limit.Text(rank), limit.MaxTable)
	}
	values, err := space.All()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	factor := linalg.New(len(values), int(rank))
	for i, v := range values {
		fill(factor.Row(i), v)
	}
	return denseOf(factor), nil
}

func (l *Loss) decomposeBySVD(ctx context.Context) (Affine, error) {
	zs, ys, err := l.enumerate(maxSVDValues)
	if err != nil {
		return Affine{}, fmt.Errorf("no decomposition: %w", err)
	}
	table, err := l.Tabulate(ctx, zs, ys)
	if err != nil {
		return Affine{}, err
	}
	f, u, c, err := lowRankFactors(denseOf(table))
	if err != nil {
		return Affine{}, err
	}
	_, rank := f.Dims()
	return Affine{
		Rank: float64(rank), C: c, MaxF: largestRow(f, 2), MaxU: largestRow(u, math.Inf(1)),
		F: rowLookup(&l.Predictions, zs, f), U: rowLookup(&l.Labels, ys, u),
	}, nil
}

// largestRow returns the largest p-norm of a row of m.
func largestRow(m *mat.Dense, p float64) float64 {
	largest := 0.0
	for i := range m.RawMatrix().Rows {
		largest = max(largest, floats.Norm(m.RawRowView(i), p))
	}
	return largest
}

func rowLookup(space *output.Space, values []any, factor *mat.Dense) func([]float64, any) {
	index := space.Index(values)
	return func(row []float64, v any) { copy(row, factor.RawRowView(index[space.KeyOf(v)])) }
}

// lowRankFactors returns F, U and c with loss = F Uᵀ + c and the fewest columns,
// though at least one.
func lowRankFactors(loss *mat.Dense) (f, u *mat.Dense, c float64, err error) {
	svd, err := factorSVD(loss, mat.SVDThin)
	if err != nil {
		return nil, nil, 0, err
	}
	rank := numericalRank(svd.Values(nil))
	if c = rankReducingConstant(svd, rank); c != 0 {
		var shifted mat.Dense
		shifted.Apply(func(_, _ int, v float64) float64 { return v - c }, loss)
		if svd, err = factorSVD(&shifted, mat.SVDThin); err != nil {
			return nil, nil, 0, err
		}
		rank--
	}
	rank = max(rank, 1)
	var left, right mat.Dense
	svd.UTo(&left)
	svd.VTo(&right)
	rows, columns := loss.Dims()
	f, u = mat.NewDense(rows, rank, nil), mat.DenseCopyOf(right.Slice(0, columns, 0, rank))
	f.Mul(left.Slice(0, rows, 0, rank), mat.NewDiagDense(rank, svd.Values(nil)[:rank]))
	return f, u, c, nil
}

// rankReducingConstant returns the c for which L − c has a lower rank than L,
// or 0 if there is none. By Wedderburn's formula there is one exactly when the
// vectors of ones lie in L's row and column spaces, and it is 1 / (1ᵀL⁺1).
func rankReducingConstant(svd *mat.SVD, rank int) float64 {
	var left, right mat.Dense
	svd.UTo(&left)
	svd.VTo(&right)
	var inLeft, inRight, form, size float64
	for k, sigma := range svd.Values(nil)[:rank] {
		a, b := mat.Sum(left.ColView(k)), mat.Sum(right.ColView(k))
		inLeft, inRight = inLeft+a*a, inRight+b*b
		form, size = form+a*b/sigma, size+math.Abs(a*b/sigma)
	}
	spans := func(m *mat.Dense, squares float64) bool {
		rows, _ := m.Dims()
		return squares > float64(rows)*(1-1e-13)
	}
	if !spans(&left, inLeft) || !spans(&right, inRight) || math.Abs(form) <= 1e-6*size {
		return 0
	}
	return 1 / form
}
