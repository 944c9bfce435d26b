package loss

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/spec"
	"github.com/structpred/structpred/lib/internal/transport"
)

// The limits of exact transport, off a line.
const (
	maxExactBins    = 1024
	maxExactDecoded = 64  // bins
	maxExactLabels  = 128 // with a weight that is not 0
)

// A Ground is the cost of moving a unit of mass between two bins.
type Ground struct {
	spec    groundSpec
	name    string
	err     error
	cost    *transport.Ground
	columns int // of an image
}

type groundSpec struct {
	Rows, Columns int
	Costs         [][]float64 // nil for a grid
}

// MarshalCBOR lets a ground be a field of a loss's spec.
func (g Ground) MarshalCBOR() ([]byte, error) { return spec.Marshal(g.spec) }

// UnmarshalCBOR undoes MarshalCBOR.
func (g *Ground) UnmarshalCBOR(data []byte) error {
	var s groundSpec
	err := spec.Unmarshal(data, &s)
	if *g = GridGround(s.Rows, s.Columns); s.Costs != nil {
		*g = MatrixGround(s.Costs)
	}
	return err
}

// GridGround is the squared distance, in pixels, between the pixels of an image
// that is stored row by row. Bins on a line are a grid of one row. Sinkhorn's
// kernel is then separable, so a pass takes rows + columns operations a bin.
func GridGround(rows, columns int) Ground {
	g := Ground{spec: groundSpec{Rows: rows, Columns: columns}, name: fmt.Sprintf("%d×%d grid", rows, columns)}
	if g.err = cmp.Or(limit.Count("rows", rows), limit.Count("columns", columns)); g.err != nil {
		return g
	}
	if held := float64(rows) * float64(columns) * float64(rows+columns); held > limit.MaxTable {
		g.err = fmt.Errorf("the kernel of a %s has %.3g values, and the limit is %d", g.name, held, limit.MaxTable)
		return g
	}
	if g.cost = transport.Grid(rows, columns); rows > 1 {
		g.columns = columns
	}
	return g
}

// MatrixGround has the given square matrix of costs, which need not be symmetric.
func MatrixGround(cost [][]float64) Ground {
	g := Ground{name: fmt.Sprintf("%d×%d costs", len(cost), len(cost))}
	if g.err = cmp.Or(limit.Count("bins", len(cost)), limit.Table(len(cost), len(cost))); g.err != nil {
		return g
	}
	for i, row := range cost {
		if len(row) != len(cost) {
			g.err = fmt.Errorf("the costs have %d rows, but row %d has %d columns", len(cost), i, len(row))
			return g
		}
		for j, c := range row {
			if err := output.CheckReal(c); err != nil {
				g.err = fmt.Errorf("the cost from bin %d to bin %d: %w", i, j, err)
				return g
			}
		}
	}
	costs := linalg.FromRows(cost)
	g.cost, g.spec.Costs = transport.Dense(costs), costs.ToRows()
	return g
}

// String describes the ground.
func (g Ground) String() string { return g.name }

func (g Ground) histograms() output.Space {
	if g.cost == nil {
		return output.Space{Type: output.Histogram, Err: cmp.Or(g.err, errors.New("the ground is empty: make one with GridGround or MatrixGround"))}
	}
	space := output.Histograms(g.cost.Bins())
	space.Shape.Columns = g.columns
	return space
}

func (g Ground) checkEpsilon(epsilon float64) error {
	const least = 1e-7
	if err := checkScale("ε", epsilon); err != nil || g.cost == nil {
		return err
	}
	if epsilon < least*g.cost.Spread() {
		return fmt.Errorf("ε is %v, want at least %v of the costs' range, %v: Wasserstein is the limit as ε falls to 0", epsilon, least, g.cost.Spread())
	}
	return nil
}

func (g Ground) checkExact(limit int) error {
	if g.cost != nil && g.cost.Bins() > limit {
		return fmt.Errorf("got %d bins, and the limit for exact transport is %d: use SharpSinkhorn", g.cost.Bins(), limit)
	}
	return nil
}

// Plan returns the matrix T of the mass to move from each bin of one histogram
// to each bin of another, which minimises ⟨T, C⟩ + ε Σ T log T. With ε = 0 it is
// the cheapest plan, for up to 1024 bins.
func (g Ground) Plan(ctx context.Context, from, to []float64, epsilon float64) (*mat.Dense, error) {
	space := g.histograms()
	if err := space.Valid(); err != nil {
		return nil, err
	}
	if err := cmp.Or(space.CheckAll("histogram", []any{from, to}), limit.Table(len(from), len(to))); err != nil {
		return nil, err
	}
	var plan linalg.Matrix
	var early error
	if epsilon == 0 {
		if err := g.checkExact(maxExactBins); err != nil {
			return nil, err
		}
		plan = g.cost.Exact(ctx, output.Normalized(from), output.Normalized(to)).Plan
	} else {
		if err := g.checkEpsilon(epsilon); err != nil {
			return nil, err
		}
		solver := transport.NewSolver(g.cost, epsilon)
		if _, converged := solver.Solve(ctx, output.Normalized(from), output.Normalized(to), nil, 1e-10); !converged {
			early = fmt.Errorf("the plan %w", minimize.ErrNotConverged)
		}
		plan = solver.Plan()
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return mat.NewDense(plan.Rows, plan.Cols, plan.Data), early
}
