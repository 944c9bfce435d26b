package linear

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
)

// A Search tries penalties on held-out rows.
type Search struct {
	X, U  rows.Rows
	Folds []Fold

	// Through, if positive, is a penalty that the search does not stop above: some
	// features may not begin to count before it.
	Through float64

	// Losses returns the task's loss for each example of a fold's Held, given the
	// estimates of their targets, which it must not keep.
	Losses func(ctx context.Context, held []int, estimates linalg.Matrix) ([]float64, error)
}

// A Trial is how one setting did on the held-out rows of all folds.
type Trial struct {
	Settings
	Losses  []float64
	Risk    float64 // their mean
	Squares float64 // the mean squared distance from the estimates to the targets
}

// A walk starts at firstPenalty times the mean ‖x‖² and the link's curvature,
// and halves or doubles it up to so many times. Small penalties are slow in the dual.
const (
	firstPenalty   = 4.0
	doublings      = 10
	primalHalvings = 24
	dualHalvings   = 8

	leastGain   = 3e-3 // in the squares, as a fraction
	searchSlack = 3    // how much rougher a trial may be than a fit
)

// Run returns the trials of each link in turn, from the greatest penalty down.
func (s Search) Run(ctx context.Context, links ...Link) ([]Trial, error) {
	designs := make([]*design, len(s.Folds))
	for k, fold := range s.Folds {
		var err error
		if designs[k], err = newDesign(ctx, s.X.Pick(fold.Train)); err != nil {
			return nil, err
		}
	}
	var trials []Trial
	for _, link := range links {
		path, err := s.walk(ctx, designs, link)
		if err != nil {
			return nil, err
		}
		trials = append(trials, path...)
	}
	return trials, nil
}

// walk halves the penalty until the risk and the squares both rise, or two steps in
// a row gain next to nothing. If the first penalty was the best, it then doubles that likewise.
func (s Search) walk(ctx context.Context, designs []*design, link Link) ([]Trial, error) {
	solvers := make([]*solver, len(designs))
	for k, d := range designs {
		var err error
		if solvers[k], err = newSolver(d, s.U.Pick(s.Folds[k].Train), link); err != nil {
			return nil, err
		}
	}
	var trials []Trial
	follow := func(penalty, factor float64, steps int) error {
		for idle := 0; idle < 2 && steps > 0 || factor < 1 && s.Through > 0 && penalty >= s.Through; steps, penalty = steps-1, penalty*factor {
			t, err := s.try(ctx, solvers, Settings{Link: link, Penalty: penalty})
			if err != nil {
				return err
			}
			if len(trials) > 0 {
				switch best := trials[Best(trials)]; {
				case t.Beats(best) || t.Squares*(1+leastGain) < best.Squares:
					idle = 0
				case t.Squares > best.Squares && t.Risk >= best.Risk:
					idle = 2
				default:
					idle++
				}
			}
			trials = append(trials, t)
		}
		return nil
	}
	first, halvings := firstPenalty*link.curvature()*designs[0].scale, dualHalvings
	if designs[0].narrow() {
		halvings = primalHalvings
	}
	err := follow(first, 0.5, 1+halvings)
	if err == nil && Best(trials) == 0 {
		err = follow(2*first, 2, doublings)
	}
	slices.SortFunc(trials, func(a, b Trial) int { return cmp.Compare(b.Penalty, a.Penalty) })
	return trials, err
}

func (s Search) try(ctx context.Context, solvers []*solver, set Settings) (Trial, error) {
	errs := make([]error, len(solvers))
	err := linalg.For(ctx, len(solvers), 1, func(k, _ int) { errs[k] = solvers[k].solve(ctx, set.Penalty, searchSlack*solvers[k].tolerance()) })
	if err = cmp.Or(err, cmp.Or(errs...)); err != nil {
		return Trial{}, err
	}
	t, count := Trial{Settings: set}, 0
	for k, fold := range s.Folds {
		estimates := linalg.Borrow(len(fold.Held), s.U.Width())
		err := linalg.For(ctx, len(fold.Held), 256, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				solvers[k].estimate(estimates.Row(i), s.X.At(fold.Held[i]))
			}
		})
		if err != nil {
			return t, err
		}
		losses, err := s.Losses(ctx, fold.Held, estimates)
		if err != nil {
			return t, err
		}
		for i, row := range fold.Held {
			miss := estimates.Row(i)
			s.U.At(row).AddTo(miss, -1)
			t.Squares += floats.Dot(miss, miss)
		}
		t.Losses, count = append(t.Losses, losses...), count+len(fold.Held)
		linalg.Return(estimates)
	}
	t.Risk, t.Squares = stat.Mean(t.Losses, nil), t.Squares/float64(count)
	return t, nil
}

// Beats reports whether t has the lower risk by over a standard error, row against row.
func (t Trial) Beats(other Trial) bool {
	differences := floats.SubTo(make([]float64, len(t.Losses)), t.Losses, other.Losses)
	_, deviation := stat.PopMeanStdDev(differences, nil)
	return t.Risk+stat.StdErr(deviation, float64(len(differences))) < other.Risk
}

// Best returns the index of the trial to keep. A held-out risk is noisy, so all
// within a standard error of the least count as tied. The tie goes to the least squares,
// which are far steadier.
func Best(trials []Trial) int {
	least := slices.MinFunc(trials, func(a, b Trial) int { return cmp.Compare(a.Risk, b.Risk) })
	best := -1
	for k, t := range trials {
		if !least.Beats(t) && (best < 0 || t.Squares < trials[best].Squares) {
			best = k
		}
	}
	return best
}
