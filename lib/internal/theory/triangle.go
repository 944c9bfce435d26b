package theory

import (
	"context"
	"fmt"
	"slices"

	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/surrogate"
)

// A Triangle holds a decision for each distribution ρ on three labels.
type Triangle struct {
	Title   string
	Corners [3]string // the labels
	Outputs []string  // the decisions, in words

	// Outputs[Decisions[i][j]] is decided at ρ = (i, j, n−i−j)/n, where n+1 is
	// len(Decisions) and row i has n+1−i entries. Undecided marks a tie.
	Decisions [][]int

	Notes []string
}

// Undecided marks the distributions at which a surrogate's minimiser leaves a tie.
const Undecided = -1

// BayesTriangle returns the Bayes decision, argmin_z Σ_y L(z, y) ρ(y), for every
// distribution ρ on the loss's three labels.
func BayesTriangle(ctx context.Context, l *loss.Loss) (Triangle, error) {
	p, _, _, err := populationOf(ctx, l)
	if err != nil {
		return Triangle{}, err
	}
	rounding := 1e-12 * p.spread() // ties go to the first, or a boundary would be ragged
	return p.triangle(ctx, func(rho []float64) int {
		return slices.IndexFunc(surrogate.Excesses(p.Costs, rho), func(excess float64) bool { return excess <= rounding })
	})
}

// Triangle returns the decoded minimiser for every distribution on three labels.
// It is Undecided where the minimiser leaves a tie that could end badly.
func (s Study) Triangle(ctx context.Context) (Triangle, error) {
	p, err := s.population(ctx)
	if err != nil {
		return Triangle{}, err
	}
	tolerance := slight * p.spread()
	return p.triangle(ctx, func(rho []float64) int {
		v, decisions := p.verdict(rho)
		if len(decisions) > 1 && v.Excess > tolerance {
			return Undecided
		}
		return decisions[0]
	})
}

func (p *population) triangle(ctx context.Context, decide func(rho []float64) int) (Triangle, error) {
	if len(p.labels) != 3 {
		return Triangle{}, fmt.Errorf("the triangle is for 3 labels, and there are %d", len(p.labels))
	}
	n := p.effort(100)
	ctx, bar := progress.Start(ctx, "deciding", n+1)
	defer bar.Finish()
	t := Triangle{Title: p.name, Corners: [3]string(p.labels), Outputs: p.predictions, Decisions: make([][]int, n+1)}
	for i := range t.Decisions {
		for j := range n + 1 - i {
			if err := ctx.Err(); err != nil {
				return Triangle{}, err
			}
			t.Decisions[i] = append(t.Decisions[i], decide([]float64{float64(i) / float64(n), float64(j) / float64(n), float64(n-i-j) / float64(n)}))
		}
		bar.Add(1)
	}
	return t, p.err
}
