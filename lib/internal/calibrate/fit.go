package calibrate

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/minimize"
)

// Classes fits a map to the scores of held-out rows, which have one class each.
func Classes(ctx context.Context, scores [][]float64, classes []int) (Map, error) {
	m := Map{Classes: len(scores[0])}
	return m.fit(ctx, scores, func(i, j int) bool { return classes[i] == j+m.firstClass() })
}

// firstClass is the class of the first logit.
func (m Map) firstClass() int {
	if m.Classes == 2 {
		return 1
	}
	return 0
}

// Labels fits a map to the scores of held-out rows, which have a set of labels each.
func Labels(ctx context.Context, scores [][]float64, sets [][]bool) (Map, error) {
	return Map{}.fit(ctx, scores, func(i, j int) bool { return sets[i][j] })
}

// The standard deviations of the normal priors, which keep a map plain until the
// rows show otherwise.
const (
	sharedPrior = 5   // of the parameters that all labels share
	bendPrior   = 0.4 // of the log of the ratio of neighbouring slopes
	scalePrior  = 0.2 // of the log of a label's own scale
	biasPrior   = 0.5 // of a label's own bias
)

// A problem is the penalised log loss of a map on held-out rows. Its parameters are
//
//	the log of the mean slope, a common bias, the weight of a label's base rate in its bias,
//	the bend of each piece of h, the log scale of each label, the bias of each label.
type problem struct {
	Map
	cells []cell    // row by row
	rates []float64 // each label's logit if scores said nothing
	span  float64   // the unit of scores
	doubt float64   // the chance, by Laplace's rule, that the next row belies all the others
	units []float64 // of the parameters, in which the curvature is about 1
}

type cell struct {
	piece int
	along float64
	truth bool
}

const shared = 3

func (m Map) fit(ctx context.Context, scores [][]float64, truth func(i, j int) bool) (Map, error) {
	var all []float64
	for _, row := range scores {
		all = append(all, m.inputs(row)...)
	}
	if !finite(all) {
		return Map{}, errors.New("the scores are not finite: the features may be too large")
	}
	n, width := float64(len(scores)), len(all)/len(scores)
	p := &problem{Map: m, cells: make([]cell, len(all)), doubt: 1 / (n + 2)}
	counts := make([]float64, width)
	var sides [2][]float64
	for c, s := range all {
		if p.cells[c].truth = truth(c/width, c%width); p.cells[c].truth {
			counts[c%width]++
			sides[1] = append(sides[1], s)
		} else {
			sides[0] = append(sides[0], s)
		}
	}
	p.Knots = knots(sides)
	for c, s := range all {
		p.cells[c].piece, p.cells[c].along = p.locate(s)
	}
	p.span = (p.Knots[len(p.Knots)-1] - p.Knots[0]) / 4
	p.Heights, p.Scales, p.Biases = make([]float64, len(p.Knots)), make([]float64, width), make([]float64, width)

	var own []float64 // what the rows can tell of each label
	for _, count := range counts {
		rate := math.Log(count + 0.5)
		if !m.softmax() {
			rate -= math.Log(n - count + 0.5)
		}
		p.rates, own = append(p.rates, rate), append(own, count*(n-count)/n/2)
	}
	if m.softmax() {
		floats.AddConst(-floats.Sum(p.rates)/float64(width), p.rates)
	}
	unit := func(prior, information float64) { p.units = append(p.units, 1/math.Sqrt(1/(prior*prior)+information)) }
	for range shared {
		unit(1, 4*floats.Sum(own))
	}
	for range len(p.Knots) - 1 {
		unit(bendPrior, floats.Sum(own)/float64(len(p.Knots)))
	}
	for _, prior := range []float64{scalePrior, biasPrior} {
		for _, information := range own {
			unit(prior, information)
		}
	}

	d := minimize.NewDescent(p.objective, make([]float64, len(p.units)), minimize.Steps{First: 1, Longest: math.Inf(1), Remembered: 30})
	// The objective is a log likelihood, so a gradient this small is far within the noise.
	for step := 0; step < 300 && floats.Norm(d.Gradient, 2) > 0.02; step++ {
		if stuck, _ := d.Step(ctx, 1e-14*d.Value); stuck {
			break
		}
	}
	p.set(floats.MulTo(d.X, d.X, p.units))
	return p.Map, ctx.Err()
}

// knots spreads the knots evenly over the quantiles of the scores, with the true
// cells weighing as much as the far more numerous false ones. No piece is so short
// that rounding sets its slope.
func knots(sides [2][]float64) []float64 {
	const pieces, sampled = 8, 400
	var sample []float64
	for _, side := range sides {
		slices.Sort(side)
		for k := 0; k < sampled && len(side) > 0; k++ {
			sample = append(sample, side[(2*k+1)*len(side)/(2*sampled)])
		}
	}
	slices.Sort(sample)
	knots, last := []float64{sample[0]}, sample[len(sample)-1]
	shortest := max(1e-3*(last-sample[0]), 1e-9*math.Abs(last), 1e-12)
	for k := 1; k <= pieces; k++ {
		if at := sample[k*(len(sample)-1)/pieces]; at > knots[len(knots)-1]+shortest {
			knots = append(knots, at)
		}
	}
	if len(knots) == 1 {
		knots = append(knots, knots[0]+max(1, math.Abs(knots[0])))
	}
	return knots
}

func (p *problem) parts(theta []float64) (bends, scales, biases []float64) {
	pieces, width := len(p.Knots)-1, len(p.Biases)
	return theta[shared:][:pieces], theta[shared+pieces:][:width], theta[shared+pieces+width:]
}

// set makes the map of the parameters. h is 0 at its middle knot.
func (p *problem) set(theta []float64) {
	bends, scales, biases := p.parts(theta)
	p.Heights[0] = 0
	for k, bend := range bends {
		p.Heights[k+1] = p.Heights[k] + math.Exp(theta[0]+bend)*(p.Knots[k+1]-p.Knots[k])/p.span
	}
	floats.AddConst(-p.Heights[len(p.Knots)/2], p.Heights)
	for j := range biases {
		p.Scales[j], p.Biases[j] = math.Exp(scales[j]), theta[1]+theta[2]*p.rates[j]+biases[j]
	}
}

func (p *problem) objective(x, gradient []float64) (value float64) {
	theta, width := floats.MulTo(make([]float64, len(x)), x, p.units), len(p.Biases)
	p.set(theta)
	clear(gradient)
	byBend, byScale, byBias := p.parts(gradient)
	byHeight, z, slopes := make([]float64, len(p.Heights)), make([]float64, width), make([]float64, width)
	for row := range slices.Chunk(p.cells, width) {
		for j, c := range row {
			z[j] = p.Scales[j]*p.height(c.piece, c.along) + p.Biases[j]
		}
		value += p.loss(slopes, z, row)
		for j, c := range row {
			byBias[j] += slopes[j]
			byScale[j] += slopes[j] * (z[j] - p.Biases[j])
			byHeight[c.piece] += slopes[j] * p.Scales[j] * (1 - c.along)
			byHeight[c.piece+1] += slopes[j] * p.Scales[j] * c.along
		}
	}
	byHeight[len(p.Knots)/2] -= floats.Sum(byHeight)
	for k := range byBend {
		byBend[k] = floats.Sum(byHeight[k+1:]) * (p.Heights[k+1] - p.Heights[k])
	}
	gradient[0], gradient[1], gradient[2] = floats.Sum(byBend), floats.Sum(byBias), floats.Dot(byBias, p.rates)

	prior := func(v, deviation float64) (slope float64) {
		value += v * v / (2 * deviation * deviation)
		return v / (deviation * deviation)
	}
	for k := range shared {
		gradient[k] += prior(theta[k], sharedPrior)
	}
	bends, scales, biases := p.parts(theta)
	byBend[len(bends)/2] += prior(bends[len(bends)/2], bendPrior)
	for k := 1; k < len(bends); k++ {
		slope := prior(bends[k]-bends[k-1], bendPrior)
		byBend[k], byBend[k-1] = byBend[k]+slope, byBend[k-1]-slope
	}
	for j := range width {
		byScale[j] += prior(scales[j], scalePrior)
		byBias[j] += prior(biases[j], biasPrior)
	}
	floats.Mul(gradient, p.units)
	return value
}

// loss returns the log loss of a row's logits, and sets its slopes. The truth is
// doubted a little, as in Platt's method, so that rows without a mistake do not
// lead to certainty.
func (p *problem) loss(slopes, z []float64, row []cell) (sum float64) {
	doubt := p.doubt / float64(len(z))
	if p.softmax() {
		highest := floats.Max(z)
		for j, v := range z {
			slopes[j] = math.Exp(v - highest)
		}
		total := floats.Sum(slopes)
		sum = highest + math.Log(total)
		for j, c := range row {
			target := doubt
			if c.truth {
				target += 1 - p.doubt
			}
			slopes[j], sum = slopes[j]/total-target, sum-target*z[j]
		}
		return sum
	}
	for j, c := range row {
		target, e := doubt, math.Exp(-math.Abs(z[j]))
		if c.truth {
			target = 1 - doubt
		}
		sum += math.Log(1+e) + max(z[j], 0) - target*z[j]
		slopes[j] = 0.5 + math.Copysign((1-e)/(1+e), z[j])/2 - target
	}
	return sum
}
