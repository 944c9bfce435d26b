package weights

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/scale"
)

// The default search moves γ by factors of 2 within these multiples of one over
// the mean distance between rows, for the best few families.
const (
	widestBandwidth    = 1.0 / 16
	narrowestBandwidth = 1 << 14
	refinedFamilies    = 2
)

// A kernelFamily is a kernel on scaled features, with the trials of its bandwidths.
type kernelFamily struct {
	kind      scale.Kind
	transform scale.Transform
	x         rows.Rows   // the search's rows, scaled
	kernel    kernel.Spec // at the bandwidth that is tried first
	trials    []kernelTrial
}

// A kernelCandidate is a kernel to try on a family's features.
type kernelCandidate struct {
	family *kernelFamily
	kernel kernel.Spec
}

func (f *kernelFamily) best() kernelTrial { return slices.MinFunc(f.trials, kernelTrial.compare) }

func compareFamilies(a, b *kernelFamily) int { return a.best().compare(b.best()) }

// Search returns the choice of settings, without the final fit.
func (s Auto) Search(ctx context.Context, p Problem) (Tuning, error) {
	loo, err := s.newLeaveOneOut(p)
	if err != nil {
		return Tuning{}, err
	}
	families, err := s.families(ctx, p, loo.distinct())
	if err != nil {
		return Tuning{}, err
	}
	tryAll, err := s.trier(ctx, loo)
	if err != nil {
		return Tuning{}, err
	}
	steps := len(families)
	if s.Kernels == nil {
		steps = 0 // not known in advance
	}
	ctx, bar := progress.Start(ctx, "tuning", steps)
	defer bar.Finish()
	try := func(candidates []kernelCandidate) ([]kernelTrial, error) {
		trials, err := tryAll(ctx, candidates, bar)
		for i, trial := range trials {
			f := candidates[i].family
			f.trials = append(f.trials, trial)
		}
		return trials, err
	}
	var first []kernelCandidate
	for _, f := range families {
		first = append(first, kernelCandidate{f, f.kernel})
	}
	if _, err = try(first); err == nil && s.Kernels == nil {
		err = refineBandwidths(families, try)
	}
	if err != nil {
		return Tuning{}, err
	}
	return s.choose(families, loo)
}

// families lists what is tried first, on the given rows.
func (s Auto) families(ctx context.Context, p Problem, sampled []int) ([]*kernelFamily, error) {
	x, scalings := p.X, s.Scalings
	if scalings == nil && s.Kernels != nil {
		scalings = []scale.Kind{scale.Unscaled}
	} else if scalings == nil {
		scalings = scale.Useful(x)
	}
	sample := x.Pick(sampled)
	var families []*kernelFamily
	for _, kind := range scalings {
		transform := kind.Learn(x)
		scaled, kernels := transform.Apply(sample), s.Kernels
		if kernels == nil {
			var err error
			if kernels, err = defaultKernels(ctx, scaled, kind != scale.ZScores || p.Intercept); err != nil {
				return nil, err
			}
		}
		for _, k := range kernels {
			families = append(families, &kernelFamily{kind: kind, transform: transform, x: scaled, kernel: k})
		}
	}
	return families, nil
}

func defaultKernels(ctx context.Context, x rows.Rows, linear bool) ([]kernel.Spec, error) {
	var kernels []kernel.Spec
	if linear { // on centred features it needs an intercept to learn a mean
		kernels = append(kernels, kernel.Spec{Kind: kernel.Linear})
	}
	squared, manhattan, err := kernel.MeanDistances(ctx, x)
	kernels = append(kernels, kernel.Spec{Kind: kernel.Gaussian, Gamma: 1 / cmp.Or(squared, 1)})
	if !scale.AllBinary(x) { // where the two are the same
		kernels = append(kernels, kernel.Spec{Kind: kernel.Laplacian, Gamma: 1 / cmp.Or(manhattan, 1)})
	}
	return kernels, err
}

// refineBandwidths walks both ways from the first bandwidth of the best
// families. The risk is noisy and often flat, so a fall in the squared error
// also keeps a walk going.
func refineBandwidths(families []*kernelFamily, try func([]kernelCandidate) ([]kernelTrial, error)) error {
	type walk struct {
		family *kernelFamily
		last   kernelTrial
		step   float64
	}
	curved := slices.DeleteFunc(slices.Clone(families), func(f *kernelFamily) bool { return f.kernel.Kind == kernel.Linear })
	slices.SortStableFunc(curved, compareFamilies)
	var walks []walk
	for _, f := range curved[:min(refinedFamilies, len(curved))] {
		walks = append(walks, walk{f, f.trials[0], 0.5}, walk{f, f.trials[0], 2})
	}
	for len(walks) > 0 {
		candidates := make([]kernelCandidate, len(walks))
		for i, w := range walks {
			candidates[i] = kernelCandidate{w.family, w.last.kernel}
			candidates[i].kernel.Gamma *= w.step
		}
		trials, err := try(candidates)
		if err != nil {
			return err
		}
		var going []walk
		for i, w := range walks {
			next := trials[i]
			factor := next.kernel.Gamma / w.family.kernel.Gamma
			better := next.bestScore().risk < w.last.bestScore().risk || next.leastSquares() < 0.998*w.last.leastSquares()
			if better && factor > widestBandwidth && factor < narrowestBandwidth {
				going = append(going, walk{w.family, next, w.step})
			}
		}
		walks = going
	}
	for _, f := range curved {
		slices.SortFunc(f.trials, func(a, b kernelTrial) int { return cmp.Compare(a.kernel.Gamma, b.kernel.Gamma) })
	}
	return nil
}

func (s Auto) choose(families []*kernelFamily, loo *leaveOneOut) (Tuning, error) {
	winner := slices.MinFunc(families, compareFamilies)
	best := winner.best()
	if math.IsInf(best.bestScore().risk, 1) {
		return Tuning{}, errors.New("the matrix K + nλI is not positive definite for any setting: " +
			"either every λ is too small, or no kernel is positive semidefinite")
	}
	state := Tuning{
		Loss: loo.problem.Loss, ColumnLabel: "λ", Columns: s.Lambdas, BestColumn: best.bestColumn(),
		Kernel: best.kernel, Lambda: best.lambdas[best.bestColumn()], Scaling: winner.kind, Transform: winner.transform,
	}
	if s.Lambdas == nil {
		state.ColumnLabel, state.Columns = "nλ / mean k(x, x)", defaultShifts
	}
	for _, f := range families {
		for _, trial := range f.trials {
			if f == winner && &trial.scores[0] == &best.scores[0] {
				state.BestRow = len(state.Rows)
			}
			state.Rows = append(state.Rows, fmt.Sprintf("%v, %v", trial.kernel, f.kind))
			state.Risks = append(state.Risks, trial.risks())
		}
	}
	if n := loo.problem.X.Len(); len(loo.rows) < n {
		state.Notes = append(state.Notes, fmt.Sprintf("searched on %d of %d rows", len(loo.rows), n))
	}
	if len(loo.scored) < len(loo.rows) {
		state.Notes = append(state.Notes, fmt.Sprintf("scored on %d rows", len(loo.scored)))
	}
	if loo.hasCopies() {
		state.Notes = append(state.Notes, "the copies of a row are left out together")
	}
	return state, nil
}
