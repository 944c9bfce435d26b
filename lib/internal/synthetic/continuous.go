// Package synthetic makes up data for the continuous and the structured losses.
// A seed fixes only the rows and their noise, never the function behind them, so
// two seeds give a training and a test set.
package synthetic

import (
	"cmp"
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/histogram"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/manifold"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/rows"
)

// synthesize draws n rows.
func synthesize(name string, features []string, n int, noise float64, seed uint64, row func(*rand.Rand) ([]float64, any)) (dataset.Data, error) {
	if n < 1 || n > maxSynthetic {
		return dataset.Data{}, fmt.Errorf("the number of rows is %d, want 1 to %d", n, maxSynthetic)
	}
	if !(noise >= 0 && noise <= 1e6) {
		return dataset.Data{}, fmt.Errorf("the noise is %v, want 0 to 1e6", noise)
	}
	x, ys := make(rows.Dense, n), make([]any, n)
	rng := random.New(seed)
	for i := range n {
		x[i], ys[i] = row(rng)
	}
	return labelled(x, ys, dataset.Header{Name: "synthetic " + name, FeatureNames: features}), nil
}

func labelled(x rows.Dense, ys []any, header dataset.Header) dataset.Data {
	return dataset.Data{Inputs: dataset.Inputs{X: x}, Y: ys, Header: header}
}

func checkShare(name string, share float64) error {
	if !(share >= 0 && share <= 1) {
		return fmt.Errorf("the share of %s is %v, want 0 to 1", name, share)
	}
	return nil
}

func withNoise(rng *rand.Rand, noise float64, v []float64) []float64 {
	floats.AddScaled(v, noise, random.Normal(rng, len(v)))
	return v
}

// Curve draws n points of y = sin(2πx), for x from −1 to 1, with
// Gaussian noise of the given deviation. The given share of them are outliers,
// uniform from −3 to 9.
func Curve(n int, noise, outliers float64, seed uint64) (dataset.Data, error) {
	if err := checkShare("outliers", outliers); err != nil {
		return dataset.Data{}, err
	}
	return synthesize("curve", []string{"x"}, n, noise, seed, func(rng *rand.Rand) ([]float64, any) {
		x := random.Uniform(rng, -1, 1)
		y, outlier := math.Sin(2*math.Pi*x)+noise*rng.NormFloat64(), random.Uniform(rng, -3, 9)
		if rng.Float64() < outliers {
			y = outlier
		}
		return []float64{x}, y
	})
}

// Histograms draws n histograms of a bump that moves across the bins
// as x goes from −1 to 1. Gaussian noise is added to x to place each bump.
func Histograms(n, bins int, noise float64, seed uint64) (dataset.Data, error) {
	if err := cmp.Or(limit.Count("bins", bins), limit.Table(n, bins)); err != nil {
		return dataset.Data{}, err
	}
	return synthesize("bumps", []string{"x"}, n, noise, seed, func(rng *rand.Rand) ([]float64, any) {
		x := random.Uniform(rng, -1, 1)
		centre := min(max(0.5+0.3*(x+noise*rng.NormFloat64()), 0), 1)
		h := make([]float64, bins)
		for j := range h {
			gap := ((float64(j)+0.5)/float64(bins) - centre) / 0.05
			h[j] = math.Exp(-gap * gap / 2)
		}
		return []float64{x}, histogram.Clip(h)
	})
}

// Circle draws n points of the Circle at the angle πx + sin(πx), for x
// from −1 to 1, with Gaussian noise on the angle.
func Circle(n int, noise float64, seed uint64) (dataset.Data, error) {
	return synthesize("directions", []string{"x"}, n, noise, seed, func(rng *rand.Rand) ([]float64, any) {
		x := random.Uniform(rng, -1, 1)
		return []float64{x}, output.OnCircle(math.Pi*x + math.Sin(math.Pi*x) + noise*rng.NormFloat64())
	})
}

// Sphere draws n points of a spiral on Sphere(3), for x from −1 to 1.
// Gaussian noise is added to each coordinate before the point is scaled back.
func Sphere(n int, noise float64, seed uint64) (dataset.Data, error) {
	return synthesize("spiral", []string{"x"}, n, noise, seed, func(rng *rand.Rand) ([]float64, any) {
		x := random.Uniform(rng, -1, 1)
		height, radius := math.Sincos(1.2 * x)
		y := []float64{radius * math.Cos(2*math.Pi*x), radius * math.Sin(2*math.Pi*x), height}
		return []float64{x}, manifold.Unit(withNoise(rng, noise, y))
	})
}

// Orientations draws n positions in the square from −1 to 1, each with
// the Orientation of a field like a fingerprint's loop: it has one core and one
// delta. Gaussian noise is added to the angle.
func Orientations(n int, noise float64, seed uint64) (dataset.Data, error) {
	const core, delta = complex(-0.1, 0.3), complex(0.4, -0.6)
	return synthesize("orientation field", []string{"x", "y"}, n, noise, seed, func(rng *rand.Rand) ([]float64, any) {
		p := complex(random.Uniform(rng, -1, 1), random.Uniform(rng, -1, 1))
		angle := (cmplx.Phase(p-core) - cmplx.Phase(p-delta)) / 2
		return []float64{real(p), imag(p)}, output.OnCircle(2 * (angle + noise*rng.NormFloat64()))
	})
}

// Tasks draws n rows of two tasks, cos(πx) and sin(πx) for x from −1 to
// 1, which together lie on the Circle. Each value gets Gaussian noise. The given
// share of the rows observe only one task, and have NaN for the other.
func Tasks(n int, noise, partial float64, seed uint64) (dataset.Data, error) {
	if err := checkShare("partial rows", partial); err != nil {
		return dataset.Data{}, err
	}
	return synthesize("tasks", []string{"x"}, n, noise, seed, func(rng *rand.Rand) ([]float64, any) {
		x := random.Uniform(rng, -1, 1)
		y, hidden := withNoise(rng, noise, output.OnCircle(math.Pi*x)), rng.IntN(2)
		if rng.Float64() < partial {
			y[hidden] = math.NaN()
		}
		return []float64{x}, y
	})
}

// LowRank draws n rows of 20 Gaussian features, with outputs of the
// given size that are a linear map of the given rank, plus Gaussian noise.
// Without the noise, an output's coordinates have a variance of about 1.
func LowRank(n, size, rank int, noise float64, seed uint64) (dataset.Data, error) {
	const features = 20
	if err := cmp.Or(limit.Count("coordinates", size), limit.Table(max(n, features), size)); err != nil {
		return dataset.Data{}, err
	}
	if rank < 1 || rank > min(size, features) {
		return dataset.Data{}, fmt.Errorf("the rank is %d, want 1 to %d", rank, min(size, features))
	}
	fixed := rand.New(rand.NewPCG(1, 1))
	var in, out [][]float64
	for range rank {
		in, out = append(in, manifold.Unit(random.Normal(fixed, features))), append(out, random.Normal(fixed, size))
	}
	return synthesize("low-rank outputs", nil, n, noise, seed, func(rng *rand.Rand) ([]float64, any) {
		x, y := random.Normal(rng, features), make([]float64, size)
		for k := range rank {
			floats.AddScaled(y, floats.Dot(in[k], x)/math.Sqrt(float64(rank)), out[k])
		}
		return x, withNoise(rng, noise, y)
	})
}

// Ratings draws n users, each with two features of taste, who rate m
// items from 1 to 5. Gaussian noise is added before a rating is rounded, and the
// given share of the ratings are missing, as NaN.
func Ratings(n, m int, noise, missing float64, seed uint64) (dataset.Data, error) {
	if err := cmp.Or(limit.Count("items", m), limit.Table(n, m), checkShare("missing ratings", missing)); err != nil {
		return dataset.Data{}, err
	}
	return synthesize("ratings", []string{"taste 1", "taste 2"}, n, noise, seed, func(rng *rand.Rand) ([]float64, any) {
		x, y := random.Normal(rng, 2), make([]float64, m)
		for j := range y {
			appeal := floats.Dot(x, output.OnCircle(2*math.Pi*float64(j)/float64(m)))
			y[j] = min(max(math.Round(3+2*math.Tanh(appeal)+noise*rng.NormFloat64()), 1), 5)
			if rng.Float64() < missing {
				y[j] = math.NaN()
			}
		}
		return x, y
	})
}
