package theory

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/rows"
)

// Limits on a problem's labels and on the dimension of its inputs.
const (
	maxProblemLabels = 1 << 12
	maxProblemDim    = 1 << 10
)

// A Problem is a distribution that is known in full: x is uniform on the cube
// [−1, 1]^dim, and y is drawn from ρ(y|x) on a finite list of labels.
type Problem struct {
	Name   string
	Labels []any
	dim    int
	rho    func(x []float64) []float64
	err    error
}

// NewProblem returns the problem in which rho(x) holds the probability of each
// output of the space.
func NewProblem(s *output.Space, dim int, rho func(x []float64) []float64) *Problem {
	p := &Problem{Name: "your own problem on " + s.Name, dim: dim, rho: rho}
	switch {
	case s.Valid() != nil:
		p.err = s.Valid()
	case s.Size > maxProblemLabels:
		p.err = fmt.Errorf("the %s are too many: a problem has at most %d labels", s.Name, maxProblemLabels)
	case dim < 1 || dim > maxProblemDim:
		p.err = fmt.Errorf("the dimension is %d, want 1 to %d", dim, maxProblemDim)
	case rho == nil:
		p.err = errors.New("the function ρ is nil")
	default:
		p.Labels = slices.Collect(s.Each)
	}
	return p
}

func (p *Problem) valid() error {
	if p.err == nil && p.rho == nil {
		return errors.New("the problem is empty: make one with a function such as ClassProblem")
	}
	return p.err
}

// Rho returns ρ(y|x) for each of the labels.
func (p *Problem) Rho(x []float64) ([]float64, error) {
	if err := cmp.Or(p.valid(), rows.Check(x, p.dim, false, "the problem's inputs have")); err != nil {
		return nil, err
	}
	rho := slices.Clone(p.rho(slices.Clone(x)))
	if err := checkDistribution(rho, len(p.Labels)); err != nil {
		return nil, fmt.Errorf("ρ at x = %.4g: %w", x, err)
	}
	return rho, nil
}

func checkDistribution(rho []float64, n int) error {
	if len(rho) != n {
		return fmt.Errorf("got %d probabilities for %d labels", len(rho), n)
	}
	if y := slices.IndexFunc(rho, func(p float64) bool { return !(p >= 0) }); y >= 0 {
		return fmt.Errorf("probability %d is %v, want 0 to 1", y, rho[y])
	}
	if sum := floats.Sum(rho); !(math.Abs(sum-1) <= 1e-6) {
		return fmt.Errorf("the probabilities sum to %v, want 1", sum)
	}
	return nil
}

// Sample draws n rows. A larger sample with the same seed starts with the same rows.
func (p *Problem) Sample(n int, seed uint64) (dataset.Data, error) {
	if err := cmp.Or(p.valid(), limit.Count("rows", n), memory.Check("the sample", float64(n)*float64(p.dim))); err != nil {
		return dataset.Data{}, err
	}
	x, ys, rng := rows.Dense(linalg.New(n, p.dim).ToRows()), make([]any, n), random.New(seed)
	for i, row := range x {
		for j := range row {
			row[j] = 2*rng.Float64() - 1
		}
		rho, err := p.Rho(row)
		if err != nil {
			return dataset.Data{}, err
		}
		ys[i] = output.Clone(p.Labels[random.Draw(rng, rho)])
	}
	return dataset.Data{Inputs: dataset.Inputs{X: x}, Y: ys, Header: dataset.Header{Name: p.Name}}, nil
}

// evenPoints returns n points that fill the cube evenly: the multiples of the
// inverse powers of the root of φ^(dim+1) = φ + 1, which is the golden ratio in one
// dimension.
func evenPoints(n, dim int) [][]float64 {
	phi := 2.0
	for range 50 {
		phi = math.Pow(1+phi, 1/float64(dim+1))
	}
	points := linalg.New(n, dim).ToRows()
	for i, x := range points {
		for j := range x {
			_, fraction := math.Modf(0.5 + float64(i+1)*math.Pow(phi, -float64(j+1)))
			x[j] = 2*fraction - 1
		}
	}
	return points
}
