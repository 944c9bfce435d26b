// Package ridgepath gives ridge regression's leave-one-out predictions for many
// regularisers from one reduction of the kernel matrix.
package ridgepath

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/linalg"
)

// bandWidth weighs the reduction, which is faster when it is wide, against the
// work for each shift, which grows with it.
const bandWidth = 32

// A Problem holds what all kernels have in common, with their workspace.
type Problem struct {
	Targets linalg.Matrix // a row for each training row
	HeldOut []int         // the rows to predict, each from all the others; increasing

	// Constant, if not nil, is a feature whose coefficient is not penalised: an
	// intercept. With q its unit vector, the fit is qqᵀ·Targets plus a ridge
	// regression on what is left when q is projected out of everything.
	Constant []float64

	gram, probes linalg.Matrix
}

// A Path holds one kernel's reduction A = Q·B·Qᵀ, where A is K, or XᵀX in the
// primal. It is valid until its Problem makes another.
type Path struct {
	problem     *Problem
	primal      bool
	probes      linalg.Matrix // Qᵀ times a column for each held-out row: its indicator, or in the primal its features
	targets     linalg.Matrix // Qᵀ·Targets, or in the primal Qᵀ·Xᵀ·Targets
	factors     []linalg.BandFactor
	forms       linalg.Matrix // probeᵀ·(B + shift·I)⁻¹·probe, a row for each factor
	shifts      []float64
	unit, along []float64 // q and qᵀ·Targets; nil without an intercept
	slot        []int     // of each shift among the factors; −1 if it has none

	batch      linalg.Matrix // probesᵀ·(B + shift·I)⁻¹·targets for a run of the factors, side by side
	batchStart int
}

// Gram returns the n×n matrix whose lower triangle Dual reads.
func (p *Problem) Gram() linalg.Matrix {
	if n := p.Targets.Rows; p.gram.Rows == 0 {
		p.gram, p.probes = linalg.New(n, n), linalg.New(n, len(p.HeldOut))
		linalg.PreferHugePages(p.gram)
		linalg.PreferHugePages(p.probes)
	}
	return p.gram
}

// Dual prepares the given shifts of the kernel matrix in p.Gram(), which it overwrites.
func (p *Problem) Dual(ctx context.Context, shifts []float64) (*Path, error) {
	q := p.unit()
	projectGram(p.Gram(), q)
	r, err := linalg.Reduce(ctx, p.Gram(), bandWidth)
	if err != nil {
		return nil, err
	}
	if len(p.HeldOut) == p.Targets.Rows {
		err = r.Rotation(ctx, p.probes)
	} else {
		clear(p.probes.Data)
		for k, row := range p.HeldOut {
			p.probes.Set(row, k, 1)
		}
		err = r.Rotate(ctx, p.probes)
	}
	if err != nil {
		return nil, err
	}
	path := &Path{problem: p, probes: p.probes, targets: p.Targets.Clone(), unit: q}
	project(path.targets, q)
	return path, path.prepare(ctx, r, shifts)
}

// Primal prepares the given shifts of the linear kernel on the rows of x,
// which it may overwrite.
func (p *Problem) Primal(ctx context.Context, x linalg.Matrix, shifts []float64) (*Path, error) {
	path := &Path{problem: p, primal: true, probes: linalg.New(x.Cols, len(p.HeldOut)), unit: p.unit()}
	project(x, path.unit)
	path.along = along(p.Targets, path.unit)
	for k, row := range p.HeldOut {
		path.probes.Slice(0, x.Cols, k, k+1).CopyTransposed(x.RowSlice(row, row+1))
	}
	second := linalg.New(x.Cols, x.Cols)
	path.targets = linalg.New(x.Cols, p.Targets.Cols)
	// These fail only when ctx is cancelled, which Reduce reports.
	_ = linalg.AddGram(ctx, x, second)
	_ = linalg.AddCross(ctx, x, p.Targets, path.targets)
	r, err := linalg.Reduce(ctx, second, bandWidth)
	if err != nil {
		return nil, err
	}
	if err := r.Rotate(ctx, path.probes); err != nil {
		return nil, err
	}
	return path, path.prepare(ctx, r, shifts)
}

func (p *Path) prepare(ctx context.Context, r *linalg.Reduction, shifts []float64) error {
	if err := r.Rotate(ctx, p.targets); err != nil {
		return err
	}
	p.shifts = shifts
	factors, errs := make([]linalg.BandFactor, len(shifts)), make([]error, len(shifts))
	err := linalg.For(ctx, len(shifts), 1, func(k, _ int) { factors[k], errs[k] = r.Factor(shifts[k]) })
	if err != nil {
		return err
	}
	for k, f := range factors {
		if errs[k] != nil {
			p.slot = append(p.slot, -1)
			continue
		}
		p.slot, p.factors = append(p.slot, len(p.factors)), append(p.factors, f)
	}
	p.forms, err = linalg.QuadraticForms(ctx, p.factors, p.probes)
	return err
}

// Few targets are solved for several shifts at once, because a narrow product spends
// its time in reading the probes. A batch has at most so many columns and values.
const (
	batchCols   = 240
	batchValues = 1 << 20
)

// solve sets out = probesᵀ·(B + shift·I)⁻¹·targets, for the shift of the given factor.
func (p *Path) solve(ctx context.Context, out linalg.Matrix, factor int) error {
	width := p.targets.Cols
	count := min(batchCols, batchValues/max(out.Rows, 1)) / max(width, 1)
	if count < 2 {
		return p.solveAll(ctx, out, p.factors[factor:factor+1])
	}
	if start := factor / count * count; p.batch.Rows == 0 || start != p.batchStart {
		factors := p.factors[start:min(start+count, len(p.factors))]
		batch := linalg.New(out.Rows, len(factors)*width)
		if err := p.solveAll(ctx, batch, factors); err != nil {
			return err
		}
		p.batch, p.batchStart = batch, start
	}
	left := (factor - p.batchStart) * width
	out.CopyFrom(p.batch.Slice(0, out.Rows, left, left+width))
	return nil
}

func (p *Path) solveAll(ctx context.Context, out linalg.Matrix, factors []linalg.BandFactor) error {
	n, width := p.targets.Rows, p.targets.Cols
	solved := linalg.Borrow(n, out.Cols)
	defer linalg.Return(solved)
	err := linalg.Each(ctx, len(factors), false, func(k int) error {
		return factors[k].Solve(ctx, solved.Slice(0, n, k*width, (k+1)*width), p.targets)
	})
	if err != nil {
		return err
	}
	return linalg.Gemm(ctx, linalg.Trans, linalg.NoTrans, 1, p.probes, solved, 0, out)
}

// Predict sets row i of out to the prediction for row HeldOut[i] of a ridge
// regression on all other rows, with the kth shift. It returns
// linalg.ErrNotPositive if that system cannot be solved.
func (p *Path) Predict(ctx context.Context, out linalg.Matrix, k int) error {
	if p.slot[k] < 0 {
		return linalg.ErrNotPositive
	}
	if err := p.solve(ctx, out, p.slot[k]); err != nil {
		return err
	}
	for i, form := range p.forms.Row(p.slot[k]) {
		row, own := out.Row(i), p.problem.Targets.Row(p.problem.HeldOut[i])
		if p.unit != nil {
			if q := p.unit[p.problem.HeldOut[i]]; p.primal {
				linalg.Axpy(q, p.along, row)
				form += q * q
			} else if form -= q * q / p.shifts[k]; !(form > 0) {
				return linalg.ErrNotPositive
			}
		}
		if p.primal { // row holds the fitted values, and form is the leverage
			if !(form < 1) {
				return linalg.ErrNotPositive
			}
			linalg.Axpy(-form, own, row)
			floats.Scale(1/(1-form), row)
		} else { // row holds the coefficients, and form is on the inverse's diagonal
			floats.Scale(-1/form, row)
			floats.Add(row, own)
		}
		// The row's own target has just been cancelled. If only rounding error
		// is left, that error still points at the target, and must not be decoded.
		size := linalg.Dot(row, row)
		if size < 1e-22*linalg.Dot(own, own) {
			clear(row)
		} else if math.IsNaN(size) {
			return linalg.ErrNotPositive
		}
	}
	return nil
}
