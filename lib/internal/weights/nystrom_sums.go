package weights

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/cluster"
	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/rows"
)

// A Nyström fit needs its rows only through sums, so any number of processes can each take some.

// Features are a Nyström fit's, as plain data.
type Features struct {
	Kernel    kernel.Spec
	Centers   rows.Portable
	Whitening [][]float64 // sent and not made again, since another processor would round it otherwise
}

// Moments are the sums over some rows. The last column of U is all ones.
type Moments struct {
	Second [][]float64 // the rows of ΦᵀΦ's lower triangle
	Cross  []float64   // ΦᵀU
	Total  []float64   // 1ᵀU
}

// A Summer adds up the Moments of blocks of rows.
type Summer struct {
	features featureMap
	second   linalg.Matrix
	sums     Moments
}

// Summer returns one that has been given no row.
func (f Features) Summer() (*Summer, error) {
	r := &nystromRidge{ridge: Ridge{Kernel: f.Kernel}, centers: f.Centers.Rows()}
	r.whitening, _ = fromLowerRows(f.Whitening)
	m := r.centers.Len()
	if err := checkCenterCount(m); err != nil {
		return nil, err
	}
	_, err := r.connect(nil)
	return &Summer{features: r.features, second: linalg.New(m, m)}, err
}

// Add takes some rows, and their labels' embedding.
func (s *Summer) Add(ctx context.Context, x rows.Rows, u *embedding.Embedding) error {
	withOnes := embedding.New(u.Rows, u.Width+1, func(theta []float64, weight float64, i int) {
		u.Add(theta[:u.Width], weight, i)
		theta[u.Width] += weight
	})
	cross, err := s.features.moments(progress.Quiet(ctx), x, s.second.Rows, s.second, withOnes)
	if err == nil {
		s.sums.add(Moments{Cross: cross.Data, Total: withOnes.Sum(slices.Repeat([]float64{1}, u.Rows))})
	}
	return err
}

// Moments returns the sums. No more rows may be added.
func (s *Summer) Moments() Moments { return Moments{lowerRows(s.second), s.sums.Cross, s.sums.Total} }

func (m *Moments) add(more Moments) {
	if m.Cross == nil {
		m.Cross, m.Total = more.Cross, more.Total
		return
	}
	floats.Add(m.Cross, more.Cross)
	floats.Add(m.Total, more.Total)
}

// A System gathers the Moments of all the rows, and solves for the coefficients.
type System struct {
	fit    *nystromRidge
	matrix linalg.Matrix // the penalty, and ΦᵀΦ so far
	sums   Moments
}

// System begins a fit to n rows.
func (s Nystrom) System(ctx context.Context, centers rows.Rows, n int) (*System, error) {
	r := &nystromRidge{ridge: Ridge{s.Kernel, s.Lambda}, centers: kernel.Distinct(centers)}
	penalty, err := r.prepare(ctx, n)
	return &System{fit: r, matrix: penalty}, ExplainFactorization(err, s.Lambda)
}

// Features returns what the rows must be summed on.
func (s *System) Features() Features {
	return Features{s.fit.ridge.Kernel, rows.PortableOf(s.fit.centers), lowerRows(s.fit.whitening)}
}

// Add takes the sums over some of the rows.
func (s *System) Add(m Moments) {
	for i, row := range m.Second {
		floats.Add(s.matrix.Row(i)[:i+1], row)
	}
	s.sums.add(m)
}

func (s *System) cross() linalg.Matrix {
	return linalg.View(s.matrix.Rows, len(s.sums.Total), s.sums.Cross)
}

// Solve returns the regression, with the constant term of Intercept if that is asked for.
func (s *System) Solve(ctx context.Context, intercept bool) (Coefficients, Description, error) {
	m, width := s.matrix.Rows, len(s.sums.Total)-1
	solved := linalg.View(m, width+1, slices.Clone(s.sums.Cross))
	err := linalg.Cholesky(ctx, s.matrix)
	if err == nil {
		err = linalg.CholeskySolve(ctx, s.matrix, solved)
	}
	if err != nil {
		return Coefficients{}, Description{}, ExplainFactorization(err, s.fit.ridge.Lambda)
	}
	constant := make([]float64, width)
	if intercept {
		constant = s.constant(solved)
	}
	w := linalg.New(m, width)
	for i := range m {
		floats.AddScaledTo(w.Row(i), solved.Row(i)[:width], -solved.At(i, width), constant)
	}
	c, err := s.fit.expansion(ctx, w)
	if err == nil {
		floats.Add(c.Bias, constant)
	}
	d := s.fit.Describe()
	d.Linear = d.Linear && !intercept
	return c, d, err
}

// constant is the mean of U under the residuals of the regression on ones.
func (s *System) constant(solved linalg.Matrix) []float64 {
	last, cross, sums := solved.Cols-1, s.cross(), slices.Clone(s.sums.Total)
	for i := range solved.Rows {
		linalg.Axpy(-solved.At(i, last), cross.Row(i), sums)
	}
	if sums[last] <= leastResidual*s.sums.Total[last] {
		sums = s.sums.Total
	}
	return floats.ScaleTo(make([]float64, last), 1/sums[last], sums[:last])
}

// A shard is some rows, with their embedding.
type shard struct{ X, U rows.Portable }

var shards = cluster.Define("nystrom", func(_ context.Context, f Features) (func(context.Context, shard) (Moments, error), error) {
	return func(ctx context.Context, s shard) (Moments, error) {
		summer, err := f.Summer()
		if err != nil {
			return Moments{}, err
		}
		x, u := s.X.Rows(), s.U.Rows()
		err = summer.Add(ctx, x, embedding.New(x.Len(), u.Width(), func(theta []float64, weight float64, i int) { u.At(i).AddTo(theta, weight) }))
		return summer.Moments(), err
	}, nil
})

// shardedMoments is the pass of featureMap.moments, on the workers of ctx.
func (r *nystromRidge) shardedMoments(ctx context.Context, second linalg.Matrix, u *embedding.Embedding) (linalg.Matrix, error) {
	const shardValues = 1 << 23 // which a worker holds at once
	system, n := &System{fit: r, matrix: second}, r.x.Len()
	job, err := shards.Open(ctx, system.Features())
	if err != nil {
		return linalg.Matrix{}, err
	}
	if u == nil {
		u = embedding.Groups(make([]int, n), 1) // its sums are not used
	}
	values := 0
	for i := range n {
		values += len(r.x.At(i).Value) + u.Width
	}
	count := min(max(cluster.Size(ctx), values/shardValues+1), n)
	ctx, bar := progress.Start(ctx, "fitting", count)
	defer bar.Finish()
	err = job.Run(ctx, count, func(k int) shard {
		from, to := k*n/count, (k+1)*n/count
		return shard{rows.PortableOf(rows.Range(r.x, from, to)), rows.PortableOf(u.Range(from, to).AsRows())}
	}, func(_ int, m Moments) error {
		system.Add(m)
		bar.Add(1)
		return nil
	})
	if err != nil {
		return linalg.Matrix{}, err
	}
	return linalg.FromRows(system.cross().Slice(0, second.Rows, 0, u.Width).ToRows()), nil
}
