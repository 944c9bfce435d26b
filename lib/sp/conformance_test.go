package sp_test

import (
	"context"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/sp"
)

// A suite runs every wrapper over every loss and learner, and notes the
// registered kinds that it has met.
type suite struct {
	*testing.T
	met     *sync.Map
	cluster context.Context
}

// A wrapping is a loss made from another.
type wrapping[Z, Y any] struct {
	loss   sp.Loss[Z, Y]
	factor float64 // of its values
	keeps  bool    // it can do all that the other can
}

func wrappings[Z, Y any](l sp.Loss[Z, Y]) map[string]wrapping[Z, Y] {
	sameZ, sameY := func(z Z) Z { return z }, func(y Y) Y { return y }
	return map[string]wrapping[Z, Y]{
		"Named":         {l.Named("other"), 1, true},
		"Scale":         {l.Scale(2), 2, true},
		"Reweight":      {l.Reweight("twice", nil, func(Y) float64 { return 2 }), 2, true},
		"Reparametrize": {l.Reparametrize("same", sameZ, sameZ, sameY), 1, true},
		"all of those":  {l.Scale(4).Reparametrize("same", nil, nil, sameY).Reweight("half", nil, func(Y) float64 { return 0.5 }), 2, true},
		"Plus":          {l.Plus(l), 2, false},
		"Restrict":      {l.Restrict(func(Z) bool { return true }), 1, false},
		"WithValues":    {l.WithValues("own", l.Of), 1, false},
		"WithDecoder":   {l.WithDecoder(func(alpha sp.Weights, ys []Y) Z { z, _ := l.Decode(alpha, ys); return z }), 1, false},
	}
}

// learners returns learners whose fits do not depend on the factor by which the loss was scaled.
func learners[Z, Y any](l sp.Loss[Z, Y], factor float64) map[string]sp.Learner[Z, Y] {
	k := sp.Gaussian(0.5)
	ridge := sp.Ridge(k, 0.05)
	return map[string]sp.Learner[Z, Y]{
		"QS":        l.QS(ridge),
		"tuned":     l.QS(sp.AutoRidge(sp.Kernels{k}, sp.Lambdas{0.05}, sp.ScoredRows(2))),
		"SVM":       l.SVM(sp.Linear(), factor, sp.Tolerance(1e-4)),
		"Auto":      l.Auto(),
		"CRF":       l.CRF(sp.Linear(), 0.1, sp.ByMarginals),
		"ChainQS":   l.ChainQS(ridge),
		"Threshold": l.Threshold(ridge),
		"Framework": l.Framework(sp.LossCoding, sp.SquaredSurrogate()).Learner(k, 0.05),
	}
}

// conforms tests a loss on a few rows of data.
func conforms[Z, Y any](s suite, l sp.Loss[Z, Y], data sp.Data[Y]) {
	s.Run(fmt.Sprintf("%v on %v, parts of %d", l, l.Labels(), data.PartWidth), func(t *testing.T) {
		t.Parallel()
		train, test := data.Head(data.Len()-2), must(data.Rows(data.Len()-2, data.Len()-1))
		plain := map[string]sp.Model[Z, Y]{}
		for name, learner := range learners(l, 1) {
			if model, err := learner.Fit(t.Context(), train); err == nil {
				plain[name] = model
				s.met.Store(sp.LearnerKind(learner), true)
				modelConforms(t, model, test)
			} else if name == "QS" {
				t.Fatal(err)
			}
		}
		lossConforms(s, t, l, plain["QS"], test)
		travels(t, s.cluster, l, sp.LossKind(l) == "" && l.Labels().Size() > 64, slices.Sorted(maps.Keys(plain)), train, test)
		for name, w := range wrappings(l) {
			if !w.keeps && w.loss.Err() != nil { // its predictions cannot be listed
				continue
			}
			lossConforms(s, t, w.loss.Named(name), plain["QS"], test)
			wrappingConforms(t, name, w, plain, train, test)
			if l.Labels().Size() <= 64 {
				travels(t, s.cluster, w.loss, name == "WithDecoder" || sp.LossKind(l) == "", []string{"tuned", "SVM"}, train, test)
			}
		}
	})
}

// lossConforms checks that a spec gives the same loss again, and only that loss.
func lossConforms[Z, Y any](s suite, t *testing.T, l sp.Loss[Z, Y], model sp.Model[Z, Y], test sp.Data[Y]) {
	if sp.LossKind(l) == "" {
		return
	}
	s.met.Store(sp.LossKind(l), true)
	zs, _ := model.PredictData(t.Context(), test)
	if again, err := sp.FromSpec(l); err != nil || must(again.Mean(zs, test.Y)) != must(l.Mean(zs, test.Y)) || again.Exact() != l.Exact() {
		t.Errorf("%v: its spec gives %v, and the error %v", l, again, err)
	}
}

func wrappingConforms[Z, Y any](t *testing.T, wrapper string, w wrapping[Z, Y], plain map[string]sp.Model[Z, Y], train, test sp.Data[Y]) {
	for name, learner := range learners(w.loss, w.factor) {
		want, served := plain[name]
		searched := !w.keeps && math.IsInf(w.loss.Predictions().Size(), 1)
		slow := searched && (name != "QS" || !want.Loss().Exact()) || name == "Auto" && (wrapper != "all of those" || !want.Loss().Exact())
		if !served || slow {
			continue
		}
		what := wrapper + ", " + name
		got, err := learner.Fit(t.Context(), train)
		if err != nil {
			if w.keeps {
				t.Errorf("%s: %v", what, err)
			}
			continue
		}
		if name == "Auto" { // its choice may rest on what a wrapper cannot keep, such as a closed form
			reloads(t, got, test)
			continue
		}
		if _, err := got.Tuning(); (err == nil) != (name == "tuned") {
			t.Errorf("%s: Tuning gave the error %v", what, err)
		}
		if !w.keeps && (name != "QS" || searched) {
			continue
		}
		// An SVM for f·L at f·C has f times the weights, and so f² times the objective.
		if name == "SVM" {
			objective := func(m sp.Model[Z, Y]) float64 {
				passes := must(m.Convergence()).Passes
				return passes[len(passes)-1].Primal
			}
			if got.Summary().Facts[3] == want.Summary().Facts[3] || wrapper == "Scale" { // Ψ is the same
				wantNear(t, what, objective(got)/objective(want), w.factor*w.factor, 0.01)
			}
		} else {
			sameLosses(t, what, got, want, test)
		}
		if name == "QS" || name == "SVM" {
			reloads(t, got, test)
		}
	}
}

// sameLosses compares two models by the losses of their predictions.
func sameLosses[Z, Y any](t *testing.T, what string, got, want sp.Model[Z, Y], test sp.Data[Y]) {
	for i, x := range test.X {
		a, _ := got.Predict(x)
		b, _ := want.Predict(x)
		wantNear(t, what, want.Loss().Of(a, test.Y[i]), want.Loss().Of(b, test.Y[i]), 1e-4)
	}
}

// modelConforms checks that one row is predicted as many are, and that the model can be saved.
func modelConforms[Z, Y any](t *testing.T, m sp.Model[Z, Y], test sp.Data[Y]) {
	all, _ := m.PredictData(t.Context(), test)
	for i, x := range test.X {
		one, _ := m.Predict(x)
		wantNear(t, fmt.Sprint(m.Fitted()), m.Loss().Of(one, test.Y[i]), m.Loss().Of(all[i], test.Y[i]), 1e-6)
	}
	reloads(t, m, test)
}

func reloads[Z, Y any](t *testing.T, m sp.Model[Z, Y], test sp.Data[Y]) {
	path := filepath.Join(t.TempDir(), "model")
	if err := m.Save(path); err != nil {
		t.Fatalf("%v: %v", m.Fitted(), err)
	}
	loaded, err := m.Loss().Load(path)
	if err != nil {
		t.Fatalf("%v, for %v: %v", m.Fitted(), m.Loss(), err)
	}
	got, _ := loaded.Risk(t.Context(), test)
	want, _ := m.Risk(t.Context(), test)
	if wantNear(t, fmt.Sprint("the loaded ", m.Fitted()), got, want, 1e-7); loaded.String() != m.String() {
		t.Errorf("loaded\n%v\nbut saved\n%v", loaded, m)
	}
}

// inParts cuts each row into parts of one feature.
func inParts[Y any](d sp.Data[Y]) sp.Data[Y] {
	d.PartWidth = 1
	return d
}

func whole[Y any](d sp.Data[Y]) sp.Data[Y] {
	d.PartWidth = 0
	return d
}

func conformingDiscrete(s suite) {
	const n = 14
	classes, sets := must(sp.ClassProblem(3, 2, 1, 1).Sample(n, 1)), noisySets(1, n, 3, 3)
	for _, l := range []sp.Loss[int, int]{sp.Classes(3).ZeroOne(), sp.Ordinal(3), sp.CostMatrix([][]float64{{0, 1, 4}, {2, 0, 1}, {1, 3, 0}})} {
		conforms(s, l, classes)
	}
	for _, l := range []sp.Loss[sp.Set, sp.Set]{
		sp.ZeroOne(3), sp.Hamming(3), sp.FScore(3), sp.PrecisionAt(2, 3), sp.Subsets(3).KernelLoss(sp.Gaussian(1)),
		sp.BlockZeroOne(sp.Set.Size, sp.Set{false, false, false}, sp.Set{true, false, false}, sp.Set{true, true, false}, sp.Set{true, true, true}),
	} {
		conforms(s, l, sets)
	}
	conforms(s, sp.Hamming(21), noisySets(1, n, 3, 21)) // too many sets to enumerate
	for _, l := range []sp.Loss[sp.Ranking, sp.Set]{sp.NDCG(3), sp.MAP(3), sp.PairwiseDisagreement(3)} {
		conforms(s, l, sets)
		conforms(s, l, inParts(sets))
	}
	grades := must(sp.GradesProblem(3, 3, 1, 1).Sample(n, 1))
	conforms(s, sp.GradedPairwiseDisagreement(3), grades)
	conforms(s, sp.GradedNDCGAt(2, sp.AnyLength), inParts(grades))
	conforms(s, sp.PairwiseComparisons(3), must(sp.SyntheticRatings(n, 3, 0.5, 0, 1)))
	for _, l := range []sp.Loss[sp.Ranking, sp.Ranking]{sp.Kendall(3), sp.RankingHamming(3), sp.Lehmer(3)} {
		conforms(s, l, must(sp.RankingProblem(3, 2, 1, 1).Sample(n, 1)))
	}
	words := must(sp.SyntheticSequences(8, 3, 0.8, 1))
	conforms(s, sp.SequenceHamming(3, sp.AnyLength), words)
	conforms(s, sp.SequenceZeroOne(3, sp.AnyLength), words)
	grids, poses := must(sp.SyntheticGrids(8, 3, 0.5, 1)), must(sp.SyntheticPoses(4, 8, 0.2, 1))
	conforms(s, sp.GridHamming(3, 3), grids)
	conforms(s, sp.GridHamming(3, 3), whole(grids))
	conforms(s, sp.MissedJoints(8, 8, poses.Y[0].Parents(), 1), poses)
	conforms(s, sp.Outputs(0, 1, 2).ZeroOne(), classes.AsAny())
}

// conformingSparse tests the linear fit that Auto chooses for many sparse rows.
func conformingSparse(s suite) {
	dense := noisySets(1, 3000, 3, 3)
	named := make([]map[string]float64, dense.Len())
	for i, x := range dense.X {
		named[i] = map[string]float64{"a": x[0], "b": x[1], fmt.Sprint("word ", i%1500): 1}
	}
	data := must(dense.WithFeatures(named))
	for name, w := range wrappings(sp.Hamming(3)) {
		if !w.keeps {
			continue
		}
		model := must(w.loss.Auto().Fit(s.Context(), data))
		if reloads(s.T, model, data.Head(9)); must(model.Risk(s.Context(), data)) > 0.3*w.factor {
			s.Errorf("%s: %v", name, model)
		}
		s.met.Store(sp.PredictorKind(model), true)
	}
}

// conformsOnSentences tests a loss whose inputs are words, and so are not rows.
func conformsOnSentences[Y any](s suite, l sp.Loss[Y, Y], data sp.Data[Y]) {
	for name, w := range wrappings(l) {
		if !w.keeps {
			continue
		}
		model, err := w.loss.Auto().Fit(s.Context(), data)
		if err != nil {
			s.Errorf("%v under %s: %v", l, name, err)
			continue
		}
		wantNear(s.T, name, must(model.Risk(s.Context(), data)), 0, 0)
		reloads(s.T, model, data)
		lossConforms(s, s.T, w.loss, model, data)
		s.met.Store(sp.PredictorKind(model), true)
	}
}

func conformingSentences(s suite) {
	path := toyTreebank(s.T, 40, 1)
	spans := must(sp.ReadTagged(path, sp.LabelColumns("XPOS"), sp.FeatureColumns("UPOS")))
	conformsOnSentences(s, sp.SpanFScore(spans.LabelNames), spans)
	conformsOnSentences(s, sp.Attachment(), must(sp.ReadTrees(path)))
}

// conformingTable tests the table that stands for a user's loss in an exported model.
func conformingTable(s suite) {
	own, path := sp.Classes(3).Loss("own", func(z, y int) float64 { return float64(max(z-y, 2*(y-z))) }), filepath.Join(s.TempDir(), "model")
	data := must(sp.ClassProblem(3, 2, 1, 1).Sample(14, 1))
	if err := must(own.QS(sp.Ridge(sp.Linear(), 0.1)).Fit(s.Context(), data)).Export(path); err != nil {
		s.Fatal(err)
	}
	conforms(s, must(sp.SavedLoss[int, int](s.Context(), path)), data)
}

func conformingContinuous(s suite) {
	const n = 8
	for _, l := range []sp.Loss[float64, float64]{
		sp.Squared(), sp.Absolute(), sp.EpsilonInsensitive(0.1), sp.Pinball(0.3), sp.Hinge(), sp.Logistic(), sp.Huber(1), sp.Cauchy(1, sp.Within(-2, 2)),
	} {
		conforms(s, l, must(sp.SyntheticCurve(n, 0.1, 0, 1)))
	}
	line := sp.GridGround(1, 3)
	for _, l := range []sp.Loss[sp.Histogram, sp.Histogram]{
		sp.Hellinger(3), sp.ChiSquared(3), sp.FisherRao(3), sp.Wasserstein(line), sp.Sinkhorn(sp.MatrixGround([][]float64{{0, 1, 2}, {1, 0, 1}, {2, 1, 0}}), 1, sp.Starts(1)),
	} {
		conforms(s, l, must(sp.SyntheticHistograms(n, 3, 0.3, 1)))
	}
	circle := must(sp.SyntheticCircle(n, 0.1, 1))
	for _, l := range []sp.Loss[sp.Vector, sp.Vector]{
		sp.SquaredEuclidean(2), sp.Circle().Geodesic(), sp.Circle().Chordal(), sp.Orientations().Diffusion(0.5),
		must(sp.FisherEmbedding(s.Context(), circle.Y, 1, 1)), sp.Multitask(sp.Squared(), sp.Vectors(2)),
	} {
		conforms(s, l, circle)
	}
}

func TestEveryWrapperOnEveryLossAndLearner(t *testing.T) {
	met, cluster := new(sync.Map), onWorkers(t)
	t.Run("all", func(t *testing.T) {
		conformingDiscrete(suite{t, met, cluster})
		conformingContinuous(suite{t, met, cluster})
		conformingSparse(suite{t, met, cluster})
		conformingTable(suite{t, met, cluster})
		conformingSentences(suite{t, met, cluster})
	})
	for _, kind := range slices.Concat(loss.Kinds(), learner.Kinds()) {
		if _, ok := met.Load(kind); !ok {
			t.Errorf("the suite has no loss or learner of the kind %q", kind)
		}
	}
}

func TestEveryWeightingSavesAndKeepsItsTuning(t *testing.T) {
	k, sets := sp.Gaussian(0.5), noisySets(1, 30, 3, 3)
	auto, tasks := sp.AutoRidge(sp.Kernels{k}, sp.Lambdas{0.01, 0.1}), must(sp.SyntheticTasks(30, 0.1, 0.3, 1))
	for _, w := range []sp.Weighting{
		sp.Ridge(k, 0.01), sp.Ridge(sp.Linear(), 0.01), sp.LinearRidge(0.01), sp.Nystrom(k, 0.01, 9), sp.NadarayaWatson(k), sp.NearestNeighbors(3), sp.TraceNorm(k, 0.01), auto,
	} {
		for _, w := range []sp.Weighting{w, w.WithIntercept()} {
			model := must(sp.FScore(3).Threshold(w).Fit(t.Context(), sets))
			multitask := must(sp.Multitask(sp.Squared(), sp.Vectors(2)).QS(w).Fit(t.Context(), tasks))
			modelConforms(t, must(sp.FScore(3).QS(w).Standardized().Fit(t.Context(), sets)), sets.Head(3))
			modelConforms(t, model, sets.Head(3))
			modelConforms(t, multitask, tasks.Head(3))
			tuned := strings.HasPrefix(w.String(), "auto")
			if tuning, err := multitask.Tuning(); (err == nil) != tuned || tuned && len(tuning.Risks) != 2 || (errorOf(model.Tuning()) == nil) != tuned {
				t.Errorf("%v: got %v, %v", w, tuning, err)
			}
		}
	}
}
