package loss

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/result"
)

// The sizes of the tests in Check.
const (
	checkTrials      = 200
	checkLabels      = 24
	checkSamples     = 500     // random predictions, when there are too many to enumerate
	checkEnumeration = 1 << 16 // the most predictions to enumerate
	checkRank        = 1 << 18
	checkTolerance   = 1e-9
)

// Check tests the loss against its own values: its decomposition, and its decoder
// on seeded weights of both signs. With no labels, it draws some.
func (l *Loss) Check(ctx context.Context, labels []any) (result.Summary, error) {
	s := result.Summary{Title: "Check of " + l.Name}
	if err := l.Err(); err != nil {
		return s, err
	}
	rng := random.New(0)
	if len(labels) == 0 {
		if labels = l.Labels.Sample(rng, checkLabels); labels == nil {
			return s, fmt.Errorf("cannot draw random %s: give Check some labels", l.Labels.Name)
		}
	}
	if err := l.CheckLabels(labels); err != nil {
		return s, err
	}
	rivals, exhaustive := l.Predictions.Sample(rng, checkSamples), l.Predictions.Size <= checkEnumeration
	if exhaustive {
		rivals = slices.Collect(l.Predictions.Each)
	}
	if l.SameType() && !exhaustive {
		for i := 0; i < len(rivals) && l.Predictions.Among != nil; i++ {
			rivals[i] = l.Predictions.Among(rng, labels)
		}
		for _, z := range labels {
			if l.Predictions.Member(z) == nil {
				rivals = append(rivals, z)
			}
		}
	}
	if len(rivals) == 0 {
		return s, fmt.Errorf("cannot draw random %s to test the decoder against: check the loss at a fixed size", l.Predictions.Name)
	}
	if err := l.checkDecomposition(ctx, &s, rivals, labels); err != nil {
		return s, fmt.Errorf("%s: %w", l.Name, err)
	}
	if err := l.checkDecoder(ctx, &s, rng, rivals, labels, exhaustive); err != nil {
		return s, fmt.Errorf("%s: %w", l.Name, err)
	}
	return s, nil
}

func (l *Loss) checkDecomposition(ctx context.Context, s *result.Summary, zs, ys []any) error {
	a, err := l.Decompose(ctx)
	if err == nil && a.Rank > checkRank {
		err = fmt.Errorf("r is %s", limit.Text(a.Rank))
	}
	if err != nil {
		s.Notes = append(s.Notes, "L = F Uᵀ + c was not tested: "+err.Error())
		return nil
	}
	whole := l.Predictions.Size == float64(len(zs)) && l.Predictions.Size*l.Labels.Size*a.Rank <= limit.MaxTable
	if whole {
		ys = slices.Collect(l.Labels.Each)
	} else {
		zs = zs[:min(len(zs), checkSamples)]
	}
	if err := limit.Table(len(ys), int(a.Rank)); err != nil {
		return err
	}
	f, u := make([]float64, int(a.Rank)), linalg.New(len(ys), int(a.Rank))
	for j, y := range ys {
		a.U(u.Row(j), y)
	}
	maxF, maxU := 0.0, floats.Norm(u.Data, math.Inf(1))
	for _, z := range zs {
		if err := ctx.Err(); err != nil {
			return err
		}
		clear(f)
		a.F(f, z)
		maxF = max(maxF, floats.Norm(f, 2))
		for j, y := range ys {
			want, err := l.FiniteValue(z, y)
			if err != nil {
				return err
			}
			if got := floats.Dot(f, u.Row(j)) + a.C; !(math.Abs(got-want) <= checkTolerance*(a.MaxF*a.MaxU+math.Abs(a.C))) {
				return fmt.Errorf("at z = %s and y = %s, F·U + c is %v, but the loss is %v",
					l.Predictions.Text(z, l.LabelNames), l.Labels.Text(y, l.LabelNames), got, want)
			}
		}
	}
	// A part of the rows can only bound the maxima from below.
	if gap := a.MaxF*a.MaxU - maxF*maxU; gap < -checkTolerance*maxF*maxU || whole && gap > checkTolerance*maxF*maxU {
		return fmt.Errorf("the constant A is given as %v, but F and U give %v", a.A(), math.Sqrt(a.Rank)*maxF*maxU)
	}
	s.Add("L = F Uᵀ + c", "holds on %d×%d values, with r = %s", len(zs), len(ys), limit.Text(a.Rank))
	return nil
}

func (l *Loss) checkDecoder(ctx context.Context, s *result.Summary, rng *rand.Rand, zs, ys []any, exhaustive bool) error {
	ctx, bar := progress.Start(ctx, "checking the decoder", checkTrials)
	defer bar.Finish()
	if err := limit.Table(len(zs), len(ys)); err != nil {
		return err
	}
	table, err := l.Tabulate(ctx, zs, ys)
	if err != nil {
		return err
	}
	d, err := l.Bind(ctx, ys, nil)
	if err != nil {
		return err
	}
	Enumeration := tableDecoder(nil, zs, table)
	// A continuous decoder stops at a tolerance of its own.
	tolerance := checkTolerance * floats.Norm(table.Data, math.Inf(1))
	if l.Predictions.Each == nil {
		tolerance *= 1000
	}
	misses, worst := 0, 0.0
	for trial := range checkTrials {
		if err := ctx.Err(); err != nil {
			return err
		}
		alpha := trialWeights(rng, trial, len(ys))
		got, err := d.Decode(ctx, d.U.Sum(alpha))
		if !minimize.Failed(err) {
			err = l.Predictions.Member(got)
		}
		if err != nil {
			return fmt.Errorf("on the weights %.3g: %w", alpha, err)
		}
		want, _ := Enumeration.Decode(ctx, alpha)
		gotRisk, wantRisk := l.Objective(got, alpha, ys), l.Objective(want, alpha, ys)
		if gap := gotRisk - wantRisk; !(gap <= tolerance*floats.Norm(alpha, 1)) {
			if l.Approximate == "" {
				return fmt.Errorf("the decoder gave %s, of weighted loss %.6g, but %s has %.6g, for %s",
					l.Predictions.Text(got, l.LabelNames), gotRisk, l.Predictions.Text(want, l.LabelNames), wantRisk, l.weightedLabels(alpha, ys))
			}
			misses, worst = misses+1, max(worst, gap)
		}
		bar.Add(1)
	}
	against := fmt.Sprintf("the best of %d sampled predictions", len(zs))
	if exhaustive {
		against = fmt.Sprintf("the best of all %d predictions", len(zs))
	}
	s.Add("decoder", "as good as %s on %d of %d draws of signed weights", against, checkTrials-misses, checkTrials)
	if misses > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("the decoder is approximate, and missed by at most %.3g", worst))
	}
	return nil
}

// trialWeights starts with few weights, so that a counter-example is short, and
// makes every fourth draw wholly negative.
func trialWeights(rng *rand.Rand, trial, n int) []float64 {
	alpha := make([]float64, n)
	for _, i := range rng.Perm(n)[:min(n, 1+trial/8)] {
		if alpha[i] = rng.NormFloat64(); trial%4 == 3 {
			alpha[i] = -math.Abs(alpha[i])
		}
	}
	return alpha
}

func (l *Loss) weightedLabels(alpha []float64, ys []any) string {
	var weights []float64
	var labels []string
	for i, a := range alpha {
		if a != 0 {
			weights, labels = append(weights, a), append(labels, l.Labels.Text(ys[i], l.LabelNames))
		}
	}
	return fmt.Sprintf("the weights %.3g on the labels %v", weights, labels)
}
