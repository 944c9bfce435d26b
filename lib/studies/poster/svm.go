package main

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/sp"
	"github.com/structpred/structpred/lib/studies/internal/study"
)

// The SVM has no closed form for leaving a row out. Its search holds out a third
// of at most searchRows rows, and each third in turn if there are fewer than fewRows.
const (
	searchRows = 1800
	fewRows    = 450
	maxSteps   = 5 // of a walk in one direction
)

// An svmSetting is a point of the search, with its held-out risk.
type svmSetting struct {
	scaling sp.Scaling
	kernel  func(gamma float64) sp.Kernel
	gamma   float64 // 0 for the linear kernel
	cost    float64 // C/n, which carries over from one n to another
	risk    float64
}

func (s svmSetting) learner(loss setLoss, n int, options ...sp.SVMOption) setLearner {
	return loss.SVM(s.kernel(s.gamma), s.cost*float64(n), options...).Scaled(s.scaling)
}

func byRisk(a, b svmSetting) int { return cmp.Compare(a.risk, b.risk) }

// tunedSVM searches as AutoRidge does, on the task loss: the linear, Gaussian and
// Laplacian kernels on each scaling of the features, each at its best C, and
// then the bandwidth of the best kernel that has one.
func tunedSVM(ctx context.Context, loss setLoss, train sp.Data[sp.Set]) (setLearner, error) {
	sample, err := train.Shuffle(0)
	if err != nil {
		return setLearner{}, err
	}
	s := &svmSearch{loss: loss, data: sample.Head(searchRows)}
	settings := s.starts(ctx)
	for i, start := range settings {
		settings[i] = s.walk(ctx, s.score(ctx, start), 3, scaleCost)
	}
	slices.SortStableFunc(settings, byRisk)
	i := slices.IndexFunc(settings, func(s svmSetting) bool { return s.gamma > 0 })
	if moved := s.walk(ctx, settings[i], 2, scaleGamma); moved.gamma != settings[i].gamma {
		settings[i] = s.walk(ctx, moved, 3, scaleCost)
	}
	return slices.MinFunc(settings, byRisk).learner(loss, train.Len(), sp.Tolerance(0.01), sp.MaxIterations(200)), s.err
}

func scaleCost(s *svmSetting, factor float64)  { s.cost *= factor }
func scaleGamma(s *svmSetting, factor float64) { s.gamma *= factor }

type svmSearch struct {
	loss setLoss
	data sp.Data[sp.Set]
	err  error // the first; after it every risk is +Inf
}

// starts returns each kernel and scaling at a cost that suits its size and the loss's.
func (s *svmSearch) starts(ctx context.Context) (settings []svmSetting) {
	var emptyLoss, labels float64
	for _, y := range s.data.Y {
		emptyLoss, labels = emptyLoss+s.loss.Of(make(sp.Set, len(y)), y), labels+float64(y.Size())
	}
	cost := 3 * emptyLoss / labels
	binary := !slices.ContainsFunc(slices.Concat(s.data.X...), func(v float64) bool { return v != 0 && v != 1 })
	standardized, err := s.data.Standardize(s.data)
	s.err = cmp.Or(s.err, err)
	for i, scaled := range []rows.Dense{sp.Unscaled: s.data.X, sp.ZScores: standardized.X, sp.UnitRange: unitRange(s.data.X)} {
		scaling := sp.Scaling(i)
		squared, manhattan, err := kernel.MeanDistances(ctx, scaled)
		s.err = cmp.Or(s.err, err)
		norm := 0.0
		for _, x := range scaled {
			norm += floats.Dot(x, x) / float64(len(scaled))
		}
		settings = append(settings,
			svmSetting{scaling, func(float64) sp.Kernel { return sp.Linear() }, 0, cost / norm, 0},
			svmSetting{scaling, sp.Gaussian, 1 / squared, cost, 0})
		if binary { // the Laplacian kernel is then the Gaussian, and z-scores blow up rare features
			break
		}
		settings = append(settings, svmSetting{scaling, sp.Laplacian, 1 / manhattan, cost, 0})
	}
	return settings
}

// unitRange returns x with each feature running from 0 to 1.
func unitRange(x [][]float64) [][]float64 {
	m := linalg.FromRows(x)
	dense := mat.NewDense(m.Rows, m.Cols, m.Data)
	for j := range m.Cols {
		column := mat.Col(nil, j, dense)
		floats.AddConst(-floats.Min(column), column)
		floats.Scale(1/cmp.Or(floats.Max(column), 1), column)
		dense.SetCol(j, column)
	}
	return m.ToRows()
}

// walk scales one setting up, or else down, for as long as the risk falls.
func (s *svmSearch) walk(ctx context.Context, start svmSetting, factor float64, scale func(*svmSetting, float64)) svmSetting {
	best := start
	for _, factor := range []float64{factor, 1 / factor} {
		for range maxSteps {
			next := best
			scale(&next, factor)
			if next = s.score(ctx, next); !(next.risk < best.risk) {
				break
			}
			best = next
		}
		if best.risk < start.risk {
			break
		}
	}
	return best
}

func (s *svmSearch) score(ctx context.Context, setting svmSetting) svmSetting {
	folds := 1
	if s.data.Len() < fewRows {
		folds = 3
	}
	setting.risk = 0
	for fold := 0; fold < folds && s.err == nil; fold++ {
		fit, heldOut := study.HoldOut(s.data, 3, fold)
		var model sp.Model[sp.Set, sp.Set]
		var risk float64
		if model, s.err = setting.learner(s.loss, fit.Len(), sp.Tolerance(0.03), sp.MaxIterations(20)).Fit(ctx, fit); s.err == nil {
			risk, s.err = model.Risk(ctx, heldOut)
		}
		setting.risk += risk / float64(folds)
	}
	if s.err != nil {
		setting.risk = math.Inf(1)
	}
	return setting
}
