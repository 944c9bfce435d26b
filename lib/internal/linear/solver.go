package linear

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/rows"
)

// A solver holds a fit, from which the fit at another penalty starts.
type solver struct {
	*design
	link      Link
	u         rows.Rows
	low, span []float64
	scaled    bool // some low is not 0, or some span not 1
	panels    []*panel
	factor    linalg.Matrix // the primal method's preconditioner
}

// A panel is up to linalg.LineWidth columns of the targets, and a problem by
// itself. Softmax ties all columns into one.
type panel struct {
	*solver
	from, to  int
	bias      []float64
	method    method
	converged bool
}

// A method holds a panel's weights, and improves them and the bias.
type method interface {
	// solve reports whether it converged. If ctx is cancelled, the weights are undefined.
	solve(ctx context.Context, penalty, tolerance float64) bool
	scores(f []float64, x rows.Row)
	copyTo(w linalg.Matrix)
}

func newSolver(d *design, u rows.Rows, link Link) (*solver, error) {
	n, features, m := d.x.Len(), d.x.Width(), u.Width()
	if u.Len() != n || m == 0 {
		return nil, fmt.Errorf("got %d rows of %d targets for %d rows", u.Len(), m, n)
	}
	values := float64(features+1) * float64(m+linalg.LineWidth) * 1.5
	if !d.narrow() {
		values += float64(n) * float64(m) / 2
	}
	if err := memory.Check(fmt.Sprintf("a linear fit of %d outputs to %d rows of %d features", m, n, features), values); err != nil {
		return nil, err
	}
	s := &solver{design: d, link: link, u: u}
	means, err := s.scaleTargets()
	if err != nil {
		return nil, err
	}
	width := linalg.LineWidth
	if link == Softmax {
		width = m
	}
	for from := 0; from < m; from += width {
		p := &panel{solver: s, from: from, to: min(from+width, m)}
		for _, mean := range means[p.from:p.to] {
			p.bias = append(p.bias, link.constant(mean, float64(n)))
		}
		if d.narrow() {
			p.method = newPrimal(p)
		} else {
			p.method = newDual(p)
		}
		s.panels = append(s.panels, p)
	}
	return s, nil
}

// scaleTargets brings the targets into the link's range, and returns their means there.
func (s *solver) scaleTargets() ([]float64, error) {
	m := s.u.Width()
	low, high, means := make([]float64, m), make([]float64, m), make([]float64, m)
	for i := range s.u.Len() {
		row, sum := s.u.At(i), 0.0
		for k, v := range row.Value {
			c := row.Column(k)
			low[c], high[c] = min(low[c], v), max(high[c], v)
			means[c] += v / float64(s.u.Len())
			sum += math.Abs(v)
		}
		if s.link == Softmax && (!(math.Abs(sum-1) < 1e-6) || slices.Min(row.Value) < 0) {
			return nil, fmt.Errorf("the targets of row %d are not a distribution", i)
		}
	}
	if !linalg.AllFinite(means) {
		return nil, errors.New("the targets are not finite")
	}
	s.low, s.span = make([]float64, m), slices.Repeat([]float64{1}, m)
	for c := range m {
		if s.link != Identity {
			s.low[c] = low[c]
		}
		if s.link == Logistic && high[c] > low[c] {
			s.span[c] = high[c] - low[c]
		}
		s.scaled = s.scaled || s.low[c] != 0 || s.span[c] != 1
		means[c] = (means[c] - s.low[c]) / s.span[c]
	}
	return means, nil
}

func (p *panel) width() int { return p.to - p.from }

// targets sets u to the panel's part of a row of targets, in the link's range.
func (p *panel) targets(u []float64, row rows.Row) {
	if row.Index == nil && len(row.Value) > 0 {
		copy(u, row.Value[p.from:])
	} else {
		clear(u)
		for k, c := range row.Index {
			if p.from <= int(c) && int(c) < p.to {
				u[int(c)-p.from] = row.Value[k]
			}
		}
	}
	if p.scaled {
		for c := range u {
			u[c] = (u[c] - p.low[p.from+c]) / p.span[p.from+c]
		}
	}
}

func (s *solver) solve(ctx context.Context, penalty, tolerance float64) error {
	if s.narrow() {
		if err := s.precondition(ctx, penalty); err != nil {
			return err
		}
	}
	return linalg.For(ctx, len(s.panels), 1, func(k, _ int) {
		s.panels[k].converged = s.panels[k].method.solve(ctx, penalty, tolerance)
	})
}

// estimate is Model.Estimate on the fit as it stands.
func (s *solver) estimate(dst []float64, x rows.Row) {
	for _, p := range s.panels {
		p.method.scores(dst[p.from:p.to], x)
	}
	s.link.estimate(dst, s.low, s.span)
}

func (s *solver) converged() bool {
	return !slices.ContainsFunc(s.panels, func(p *panel) bool { return !p.converged })
}

func (s *solver) model(penalty float64) Model {
	w := linalg.New(s.x.Width(), s.u.Width())
	m := Model{Link: s.link, Penalty: penalty, Weights: w.Data, Low: s.low, Span: s.span, Converged: s.converged()}
	for _, p := range s.panels {
		if m.Bias = append(m.Bias, p.bias...); w.Rows > 0 {
			p.method.copyTo(w.Slice(0, w.Rows, p.from, p.to))
		}
	}
	return m
}
