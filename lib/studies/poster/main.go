// Poster prints the multilabel table of the poster on the quadratic surrogate,
// from fresh fits on Mulan's data sets, beside the published figures.
//
//	go run ./lib/studies/poster [-sets birds,scene] [-methods THBM,SSVM,QS] [-pooled] [-slurm 2]
//
// The data come from $SP_DATA, or are fetched. Every setting is chosen on the
// training rows.
package main

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/sp"
	"github.com/structpred/structpred/lib/studies/internal/study"
)

type (
	setLoss    = sp.Loss[sp.Set, sp.Set]
	setLearner = sp.Learner[sp.Set, sp.Set]
)

// methods holds each of the poster's learners, by its name in published.
var methods = map[string]method{
	"QS":   selfTuning(setLoss.QS),
	"THBM": selfTuning(setLoss.Threshold),
	"SSVM": tunedSVM,
}

// A method returns its learner for a loss, and may look at the training rows to choose it.
type method func(ctx context.Context, loss setLoss, train sp.Data[sp.Set]) (setLearner, error)

func selfTuning(learner func(setLoss, sp.Weighting) setLearner) method {
	return func(_ context.Context, loss setLoss, _ sp.Data[sp.Set]) (setLearner, error) {
		return learner(loss, sp.AutoRidge()), nil
	}
}

// A measure is a row of the table. A score is one minus its loss.
type measure struct {
	name  string
	loss  func(m int) setLoss
	score bool
}

// The poster seems to give two empty sets an F-score of 0. That matters only
// for data with empty label sets, which get the library's default as well.
var (
	measures = []measure{
		{"0-1", sp.ZeroOne, false},
		{"Hamming", sp.Hamming, false},
		{"F-score", func(m int) setLoss { return sp.FScore(m, sp.BothEmpty(0)) }, true},
	}
	defaultFScore = measure{"F-score, F(∅, ∅) = 1", func(m int) setLoss { return sp.FScore(m) }, true}
)

var (
	setsFlag    = flag.String("sets", strings.Join(sets, ","), "the data sets, separated by commas")
	methodsFlag = flag.String("methods", "QS", "the methods, separated by commas")
	pooled      = flag.Bool("pooled", false, "join Mulan's training and test rows, and test on every fifth")
)

func main() { study.Main(run) }

func run(ctx context.Context) error {
	names := strings.Split(*methodsFlag, ",")
	for _, name := range names {
		if methods[name] == nil {
			return fmt.Errorf("unknown method %q", name)
		}
	}
	verdicts := map[string]int{}
	study.Header("set", "measure", "method", "here", "poster", "verdict", "chosen")
	for _, set := range strings.Split(*setsFlag, ",") {
		train, test, err := load(ctx, set)
		if err != nil {
			return err
		}
		rows := slices.Clone(measures)
		if slices.ContainsFunc(train.Y, func(y sp.Set) bool { return y.Size() == 0 }) {
			rows = append(rows, defaultFScore)
		}
		for _, m := range rows {
			for _, name := range names {
				mean, stdErr, chosen, err := evaluate(ctx, methods[name], m.loss(len(train.Y[0])), train, test)
				if err != nil {
					return fmt.Errorf("%s, %s, %s: %w", set, m.name, name, err)
				}
				if m.score {
					mean = 1 - mean
				}
				figure := publishedFigure(name, m.name, set)
				v := verdict(mean, figure, m.score)
				verdicts[v]++
				study.Row(set, m.name, name, fmt.Sprintf("%#.3g ± %#.2g", mean, stdErr), figure, v, chosen)
			}
		}
	}
	fmt.Printf("\n%d of %d published figures met.\n", verdicts["met"], verdicts["met"]+verdicts["missed"])
	return nil
}

func load(ctx context.Context, set string) (train, test sp.Data[sp.Set], err error) {
	if train, test, err = sp.Fetch(ctx, set); err != nil || !*pooled {
		return train, test, err
	}
	x, y := slices.Concat(train.X, test.X), slices.Concat(train.Y, test.Y)
	train.X, train.Y, test.X, test.Y = nil, nil, nil, nil
	for i := range x {
		part := &train
		if i%5 == 4 {
			part = &test
		}
		part.X, part.Y = append(part.X, x[i]), append(part.Y, y[i])
	}
	return train, test, nil
}

// evaluate returns the test risk with its standard error, and what the learner chose for itself.
func evaluate(ctx context.Context, m method, loss setLoss, train, test sp.Data[sp.Set]) (risk, stdErr float64, chosen string, err error) {
	learner, err := m(ctx, loss, train)
	if err != nil {
		return 0, 0, "", err
	}
	model, err := learner.Fit(ctx, train)
	if err != nil {
		return 0, 0, "", err
	}
	decoded, err := model.Decoded(ctx, test)
	if err != nil {
		return 0, 0, "", err
	}
	if t, err := model.Tuning(); err == nil {
		chosen = fmt.Sprintf("%v, %v, λ = %.2g", t.Scaling, t.Kernel, t.Lambda)
	} else if c, err := model.Convergence(); err == nil {
		chosen = fmt.Sprintf("%v; %v", learner, c)
	}
	return decoded.Risk, stat.StdErr(stat.StdDev(decoded.Losses, nil), float64(test.Len())), chosen, nil
}

// verdict compares at the precision of the published figure, if there is one.
func verdict(value float64, figure string, higherIsBetter bool) string {
	target, err := strconv.ParseFloat(figure, 64)
	if err != nil {
		return ""
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'f', len(figure)-len("0."), 64), 64)
	if rounded == target || rounded > target == higherIsBetter {
		return "met"
	}
	return "missed"
}
