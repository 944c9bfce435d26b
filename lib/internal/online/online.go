// Package online learns sparse linear scores one example at a time, by AdaGrad.
//
// It minimises (1/n) Σ_i loss_i(w) + λ‖w‖² for a fixed number of passes, and not
// to convergence: on the features of words, stopping early is itself the best
// penalty, and far cheaper than a batch solver.
package online

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/structpred/structpred/lib/internal/progress"
)

// A Method is the surrogate loss of one example, whose output is made of parts.
type Method string

// The methods. Their names are stored in models.
const (
	CRF Method = "CRF" // −log ρ(y|x), with ρ ∝ exp(score)
	SVM Method = "SVM" // max_z (wrong parts of z + score(z)) − score(y)
	QS  Method = "QS"  // Σ (score of a part − 1 if y has it)² over all parts
)

// Settings control a fit. Where Passes is 0, the learner chooses.
type Settings struct {
	Method Method
	Lambda float64
	Passes int
	Seed   uint64 // of the order of the examples
}

// Negligible is the size below which an entry of a gradient is skipped. Most
// are, and AdaGrad would blow the first of them up to a full step.
const Negligible = 1e-3

// A Descent moves weights against gradients, each by rate/√(Σ of its squared gradients).
type Descent struct {
	weights, squares []float32
	rate             float32
}

// NewDescent returns the descent that changes weights in place.
func NewDescent(weights []float32, rate float64) *Descent {
	return &Descent{weights, make([]float32, len(weights)), float32(rate)}
}

// Step moves weight i against g, which is not 0.
func (d *Descent) Step(i int, g float32) {
	d.squares[i] += g * g
	d.weights[i] -= d.rate * g / float32(math.Sqrt(float64(d.squares[i]+damping)))
}

// damping makes a weight's first steps follow the size of its gradient.
const damping = 0.01

// shrink takes the proximal step for penalty·‖w‖².
func (d *Descent) shrink(penalty float64) {
	for i, w := range d.weights {
		if w != 0 {
			d.weights[i] = w / float32(1+2*penalty*float64(d.rate)/math.Sqrt(float64(d.squares[i]+damping)))
		}
	}
}

// rounds is the number of times in a pass that the penalty is applied. Doing so
// after every example would touch every weight.
const rounds = 8

// Run makes the passes over n examples. visit takes the steps for one of them.
// shrunk, if not nil, is called when the penalty has changed the weights.
func (d *Descent) Run(ctx context.Context, set Settings, n int, visit func(i int), shrunk func()) error {
	ctx, bar := progress.Start(ctx, "fitting", set.Passes*rounds)
	defer bar.Finish()
	rng := rand.New(rand.NewPCG(set.Seed, 0))
	for range set.Passes {
		order := rng.Perm(n)
		for round := range rounds {
			batch := order[round*n/rounds : (round+1)*n/rounds]
			for _, i := range batch {
				if err := ctx.Err(); err != nil {
					return err
				}
				visit(i)
			}
			if set.Lambda > 0 {
				d.shrink(set.Lambda * float64(len(batch)))
				if shrunk != nil {
					shrunk()
				}
			}
			bar.Add(1)
		}
	}
	return ctx.Err()
}
