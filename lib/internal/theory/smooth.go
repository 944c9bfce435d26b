package theory

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/random"
)

// randomField returns a smooth function on the cube, with mean 0 and variance 1.
func randomField(rng *rand.Rand, points [][]float64) func(x []float64) float64 {
	const waves, frequency = 4, 2.5
	dim := len(points[0])
	directions, phases := linalg.New(waves, dim), make([]float64, waves)
	for j := range directions.Data {
		directions.Data[j] = frequency * rng.NormFloat64() / math.Sqrt(float64(dim))
		phases[j/dim] = 2 * math.Pi * rng.Float64()
	}
	raw := func(x []float64) (sum float64) {
		for w, phase := range phases {
			sum += math.Cos(floats.Dot(directions.Row(w), x) + phase)
		}
		return sum
	}
	values := make([]float64, len(points))
	for i, x := range points {
		values[i] = raw(x)
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	return func(x []float64) float64 { return (raw(x) - mean) / deviation }
}

// smoothProblem returns the problem with ρ(y|x) ∝ exp(score(y, s(x))/noise), for
// the given number of random fields s.
func smoothProblem(space output.Space, fields, dim int, noise float64, seed uint64, score func(y any, s []float64) float64) *Problem {
	var s []func([]float64) float64
	var p *Problem
	p = NewProblem(&space, dim, func(x []float64) []float64 {
		values, rho := make([]float64, fields), make([]float64, len(p.Labels))
		for j := range values {
			values[j] = s[j](x)
		}
		for i, y := range p.Labels {
			rho[i] = score(y, values)
		}
		top := floats.Max(rho)
		for i, v := range rho {
			rho[i] = math.Exp((v - top) / max(noise, 1e-300))
		}
		floats.Scale(1/floats.Sum(rho), rho)
		return rho
	})
	p.Name = fmt.Sprintf("%s, noise %v", space.Name, noise)
	if p.err == nil && !(noise >= 0 && linalg.Finite(noise)) {
		p.err = fmt.Errorf("the noise is %v, want 0 or more", noise)
	}
	if p.err == nil {
		// The fields' stream is apart from that of a Sample with the same seed.
		rng, points := random.New(^seed), evenPoints(256, dim)
		for range fields {
			s = append(s, randomField(rng, points))
		}
	}
	return p
}

// ClassProblem is a seeded problem on k classes, of which two make it binary. Each
// class has a smooth random score s_y(x) of variance 1, and ρ(y|x) ∝ exp(s_y(x)/noise).
// With no noise the label is a function of x; at 1 the classes overlap a good deal.
func ClassProblem(k, dim int, noise float64, seed uint64) *Problem {
	return smoothProblem(output.Classes(k), k, dim, noise, seed, func(y any, s []float64) float64 { return s[y.(int)] })
}

// SetProblem is ClassProblem for sets of at most 12 labels. A set scores
// Σ_j y_j (s_j(x) − ½), and 1 more for each of the pairs of labels (0, 1), (2, 3), …
// that it holds. Labels thus depend on each other, and different losses call for
// different predictions.
func SetProblem(m, dim int, noise float64, seed uint64) *Problem {
	return smoothProblem(output.Subsets(m), m, dim, noise, seed, func(v any, s []float64) (score float64) {
		y := v.([]bool)
		for j, in := range y {
			if in {
				score += s[j] - 0.5 + linalg.Indicator(j%2 == 1 && y[j-1])
			}
		}
		return score
	})
}

// RankingProblem is ClassProblem for rankings of at most 6 items. A ranking scores
// −Σ_j σ(j) s_j(x), where σ(j) is the position of item j.
func RankingProblem(m, dim int, noise float64, seed uint64) *Problem {
	return smoothProblem(output.Rankings(m), m, dim, noise, seed, func(y any, s []float64) (score float64) {
		for position, item := range y.([]int) {
			score -= float64(position) * s[item]
		}
		return score
	})
}

// GradesProblem is ClassProblem for the grades 0, 1 and 2 of at most 7 items. They
// score −Σ_j (y_j − s_j(x) − ½)².
func GradesProblem(m, dim int, noise float64, seed uint64) *Problem {
	space := output.Graded(m)
	space.Err, space.Size = limit.Count("items", m), math.Pow(3, float64(m))
	space.Each = func(yield func(any) bool) {
		for s := range output.Sequences(3, m).Each {
			grades := make([]float64, m)
			for j, g := range s.([]int) {
				grades[j] = float64(g)
			}
			if !yield(grades) {
				return
			}
		}
	}
	return smoothProblem(space, m, dim, noise, seed, func(y any, s []float64) (score float64) {
		for j, g := range y.([]float64) {
			score -= (g - s[j] - 0.5) * (g - s[j] - 0.5)
		}
		return score
	})
}
