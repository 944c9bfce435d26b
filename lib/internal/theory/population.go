package theory

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/learner"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/surrogate"
)

// Limits on the outputs, on either side, of a framework that is studied, and on
// the dimension of a minimiser that has to be searched for.
const (
	maxStudied    = 256
	maxCalibrated = 16
	maxSearched   = 16
)

// A population is a loss on finite spaces, and perhaps a framework.
type population struct {
	surrogate.Population
	name                string
	predictions, labels []string
	err                 error // the first that Decode or the surrogate met
}

func populationOf(ctx context.Context, l *loss.Loss) (p *population, zs, ys []any, err error) {
	if err := l.Err(); err != nil {
		return nil, nil, nil, err
	}
	if max(l.Predictions.Size, l.Labels.Size) > maxStudied {
		return nil, nil, nil, fmt.Errorf("%s predicts %s from %s, and at most %d of each can be studied", l.Name, l.Predictions.Name, l.Labels.Name, maxStudied)
	}
	zs, ys = slices.Collect(l.Predictions.Each), slices.Collect(l.Labels.Each)
	table, err := l.Tabulate(ctx, zs, ys)
	p = &population{name: l.Name, predictions: l.Predictions.Texts(zs, l.LabelNames), labels: l.Labels.Texts(ys, l.LabelNames)}
	p.Costs = table.ToRows()
	return p, zs, ys, err
}

// A Study is a framework for a loss.
type Study struct {
	Loss      *loss.Loss
	Framework learner.Framework
}

func (s Study) String() string { return s.Framework.String() }

func (s Study) population(ctx context.Context) (*population, error) {
	p, zs, ys, err := populationOf(ctx, s.Loss)
	if err != nil {
		return nil, err
	}
	c, err := s.Framework.Bind(ctx, s.Loss, ys)
	if err != nil {
		return nil, err
	}
	index := s.Loss.Predictions.Index(zs)
	p.name = s.Framework.String()
	p.Decode = func(g []float64) int {
		z, err := c.Decode(ctx, g)
		if p.err = cmp.Or(p.err, err); minimize.Failed(err) {
			return 0
		}
		return index[s.Loss.Predictions.KeyOf(z)]
	}
	if p.Codes, err = c.Codes(ys); err != nil {
		return nil, err
	}
	return p, p.setLoss(c.Loss)
}

func (p *population) setLoss(loss surrogate.Loss) error {
	if p.Loss = loss; loss.Minimizer != nil {
		return nil
	}
	p.Value = func(grad, g, code []float64) float64 {
		v := loss.Value(grad, g, code)
		if math.IsNaN(v) && p.err == nil {
			p.err = fmt.Errorf("the surrogate is NaN at g = %.4g", g)
		}
		return v
	}
	if dim := len(p.Codes[0]); dim > maxSearched {
		return fmt.Errorf("the minimiser of a surrogate of your own is searched for in at most %d dimensions, and this one has %d", maxSearched, dim)
	}
	return nil
}

// effort returns how many distributions to try, of so many if each is cheap.
func (p *population) effort(n int) int {
	if p.Decode != nil && p.Minimizer == nil && len(p.Codes[0]) > 1 {
		return n / 4
	}
	return n
}

// spread returns the largest excess risk that any distribution allows.
func (p *population) spread() (spread float64) {
	for _, a := range p.Costs {
		for _, b := range p.Costs {
			for y := range a {
				spread = max(spread, a[y]-b[y])
			}
		}
	}
	return spread
}
