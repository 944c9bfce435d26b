package weights

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/ridgepath"
	"github.com/structpred/structpred/lib/internal/rows"
)

const (
	defaultSearchRows = 3000
	leastScoredRows   = 800
	maxLanes          = 4       // kernels that are reduced at once
	scoredValues      = 1 << 20 // in the held-out θ of one setting, beyond which fewer rows are scored
)

// defaultShifts are the values of nλ that are tried, over the mean of k(x, x).
var defaultShifts = []float64{1e-6, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100}

// A looScore says how well one setting predicts the rows that it leaves out.
// Both are +Inf for a setting that cannot be solved.
type looScore struct{ risk, squares float64 }

// compare lets the squared error of θ settle a tie in the risk.
func (a looScore) compare(b looScore) int {
	if math.Abs(a.risk-b.risk) <= 1e-12*min(math.Abs(a.risk), math.Abs(b.risk)) {
		return cmp.Compare(a.squares, b.squares)
	}
	return cmp.Compare(a.risk, b.risk)
}

// A kernelTrial holds one kernel's score at each λ.
type kernelTrial struct {
	kernel  kernel.Spec
	lambdas []float64
	scores  []looScore
}

func (t kernelTrial) bestScore() looScore { return slices.MinFunc(t.scores, looScore.compare) }

func (t kernelTrial) bestColumn() int { return max(slices.Index(t.scores, t.bestScore()), 0) }

func (t kernelTrial) compare(other kernelTrial) int { return t.bestScore().compare(other.bestScore()) }

func (t kernelTrial) leastSquares() float64 {
	return slices.MinFunc(t.scores, func(a, b looScore) int { return cmp.Compare(a.squares, b.squares) }).squares
}

func (t kernelTrial) risks() []float64 {
	risks := make([]float64, len(t.scores))
	for i, s := range t.scores {
		if risks[i] = s.risk; math.IsInf(s.risk, 1) {
			risks[i] = math.NaN()
		}
	}
	return risks
}

// leaveOneOut scores kernels on a problem. The m copies of a row are left out
// together, or each would predict the others. They are merged for that into one
// row, whose features and mean target are multiplied by √m.
type leaveOneOut struct {
	problem      Problem
	lambdas      []float64 // nil for defaultShifts
	rows, scored []int     // of the problem; the second are among the first
	copies       [][]int   // the rows that each merged row stands for
	roots        []float64 // √m of each merged row
	slots        []int     // the place among path.HeldOut of each scored row
	path         ridgepath.Problem
	lanes        []ridgepath.Problem // copies of path, each with its own workspace

	// With throughAlpha the targets are the identity, so that the held-out
	// predictions are the weights, from which θ is then summed.
	throughAlpha     bool
	predicted, theta linalg.Matrix
}

func (s Auto) newLeaveOneOut(p Problem) (*leaveOneOut, error) {
	limit := cmp.Or(s.SearchRows, defaultSearchRows)
	if s.SearchRows == 0 && s.allPrimal(p.X.Len(), p.X.Width()) && !p.U.Identity {
		limit = max(limit, maxCoefficients/max(p.U.Width, p.X.Width()))
	}
	l := &leaveOneOut{problem: p, lambdas: s.Lambdas, rows: p.Sample(s.Seed, limit)}
	l.scored = p.Sample(s.Seed, min(limit, cmp.Or(s.ScoredRows, max(leastScoredRows, scoredValues/max(p.U.Width, 1)))))
	l.merge()
	n, width := len(l.copies), p.U.Width
	if l.throughAlpha = p.U.Identity || width > n; l.throughAlpha {
		width = n
	}
	values := 3*float64(n)*float64(width) + float64(len(l.scored))*float64(width+p.U.Width)
	if !s.allPrimal(p.X.Len(), p.X.Width()) {
		values += float64(n) * float64(n+len(l.scored))
	}
	if err := memory.Check(fmt.Sprintf("a search on %d rows", n), values); err != nil {
		return nil, fmt.Errorf("%w; lower SearchRows or ScoredRows", err)
	}
	l.path.Targets, l.predicted, l.theta = linalg.New(n, width), linalg.New(len(l.path.HeldOut), width), linalg.New(len(l.scored), p.U.Width)
	if l.throughAlpha {
		l.path.Targets.AddDiagonal(1)
	} else {
		for k := range l.copies {
			l.addTarget(l.path.Targets.Row(k), 1, k)
		}
	}
	if p.Intercept {
		l.path.Constant = l.roots
	}
	lanes := min(runtime.GOMAXPROCS(0), maxLanes)
	if memory.Check("lanes", float64(4*lanes)*values) != nil {
		lanes = 1
	}
	l.lanes = slices.Repeat([]ridgepath.Problem{l.path}, lanes)
	return l, nil
}

// merge finds the copies among the rows, and which of the merged rows are scored.
func (l *leaveOneOut) merge() {
	slot := make(map[int]int, len(l.scored))
	for k, places := range rows.Copies(l.problem.X.Pick(l.rows)) {
		copies, held := order.Pick(l.rows, places), len(l.path.HeldOut)
		l.copies, l.roots = append(l.copies, copies), append(l.roots, math.Sqrt(float64(len(copies))))
		for _, row := range copies {
			if _, scored := slices.BinarySearch(l.scored, row); scored {
				slot[row], l.path.HeldOut = held, append(l.path.HeldOut[:held], k)
			}
		}
	}
	for _, row := range l.scored {
		l.slots = append(l.slots, slot[row])
	}
}

// distinct returns one row for each merged row.
func (l *leaveOneOut) distinct() (firsts []int) {
	for _, copies := range l.copies {
		firsts = append(firsts, copies[0])
	}
	return firsts
}

func (l *leaveOneOut) hasCopies() bool { return len(l.copies) < len(l.rows) }

// addTarget adds a multiple of merged row k's target to theta.
func (l *leaveOneOut) addTarget(theta []float64, weight float64, k int) {
	for _, row := range l.copies[k] {
		l.problem.U.Add(theta, weight/l.roots[k], row)
	}
}

// tryAll reduces a few kernels side by side, which fills the serial stretches
// of each. Users' kernels and losses are still called from this goroutine.
func (l *leaveOneOut) tryAll(ctx context.Context, candidates []kernelCandidate, bar *progress.Task) ([]kernelTrial, error) {
	var trials []kernelTrial
	for group := range slices.Chunk(candidates, len(l.lanes)) {
		paths, lambdas := make([]*ridgepath.Path, len(group)), make([][]float64, len(group))
		serial := slices.ContainsFunc(group, func(c kernelCandidate) bool { return c.kernel.CallsUser() })
		err := linalg.Each(ctx, len(group), serial, func(i int) (err error) {
			paths[i], lambdas[i], err = l.reduce(ctx, &l.lanes[i], group[i].kernel, group[i].family.x)
			return err
		})
		if err != nil {
			return nil, err
		}
		for i, c := range group {
			trial, err := l.scoreAll(ctx, c.kernel, paths[i], lambdas[i])
			if err != nil {
				return nil, err
			}
			trials = append(trials, trial)
			bar.Add(1)
		}
	}
	return trials, nil
}

func (l *leaveOneOut) scoreAll(ctx context.Context, k kernel.Spec, path *ridgepath.Path, lambdas []float64) (kernelTrial, error) {
	trial := kernelTrial{kernel: k, lambdas: lambdas, scores: make([]looScore, len(lambdas))}
	for i := range lambdas {
		err := path.Predict(ctx, l.predicted, i)
		if errors.Is(err, linalg.ErrNotPositive) {
			trial.scores[i], err = looScore{math.Inf(1), math.Inf(1)}, nil
		} else if err == nil {
			trial.scores[i], err = l.score(ctx)
		}
		if err != nil {
			return kernelTrial{}, err
		}
	}
	return trial, nil
}

// reduce takes nλ with the n of the final fit, even when it searches on fewer rows.
func (l *leaveOneOut) reduce(ctx context.Context, lane *ridgepath.Problem, k kernel.Spec, x rows.Rows) (path *ridgepath.Path, lambdas []float64, err error) {
	n, trace := float64(l.problem.X.Len()), 0.0
	shifts := func() []float64 {
		if lambdas = l.lambdas; lambdas == nil {
			lambdas = slices.Clone(defaultShifts)
			floats.Scale(cmp.Or(math.Abs(trace)/float64(len(l.rows)), 1)/n, lambdas)
		}
		return floats.ScaleTo(make([]float64, len(lambdas)), n, lambdas)
	}
	if primal(k, x.Len(), x.Width()) {
		features := linalg.FromRows(rows.Expand(x))
		for i, root := range l.roots {
			floats.Scale(root, features.Row(i))
		}
		trace = linalg.Dot(features.Data, features.Data)
		path, err = lane.Primal(ctx, features, shifts())
		return path, lambdas, err
	}
	basis, err := kernel.NewBasis(k, x)
	if err != nil {
		return nil, nil, err
	}
	gram := lane.Gram()
	if err := basis.GramInto(ctx, gram); err != nil {
		return nil, nil, err
	}
	for i, root := range l.roots {
		if row := gram.Row(i)[:i+1]; l.hasCopies() {
			floats.Mul(row, l.roots[:i+1])
			floats.Scale(root, row)
		}
		trace += gram.At(i, i)
	}
	path, err = lane.Dual(ctx, shifts())
	return path, lambdas, err
}

// score decodes l.predicted.
func (l *leaveOneOut) score(ctx context.Context) (looScore, error) {
	u, squares := l.problem.U, make([]float64, len(l.scored))
	err := linalg.For(ctx, len(l.scored), 64, func(lo, hi int) {
		residual := make([]float64, u.Width)
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			theta, predicted, own := l.theta.Row(i), l.predicted.Row(l.slots[i]), l.path.HeldOut[l.slots[i]]
			if l.throughAlpha {
				clear(theta)
				for k, alpha := range predicted {
					if k != own {
						l.addTarget(theta, alpha/l.roots[own], k)
					}
				}
			} else {
				floats.ScaleTo(theta, 1/l.roots[own], predicted)
			}
			copy(residual, theta)
			u.Add(residual, -1, l.scored[i])
			squares[i] = linalg.Dot(residual, residual)
		}
	})
	if err != nil {
		return looScore{}, err
	}
	losses, err := l.problem.Losses(ctx, l.scored, l.theta)
	if err != nil {
		return looScore{}, err
	}
	return looScore{stat.Mean(losses, nil), floats.Sum(squares)}, nil
}
