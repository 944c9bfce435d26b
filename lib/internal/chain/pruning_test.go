package chain

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestPruningKeepsTheBest(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for trial := range 400 {
		n, k := 1+rng.IntN(90), 1+rng.IntN(4)
		c, y := Chain{Classes: k, Unary: make([]float64, n*k), Pairs: make([]float64, PairCount(k))}, make([]int, n)
		size := []float64{0, 0.003, 0.05, 1}[trial%4]
		for _, scores := range [][]float64{c.Unary, c.Pairs} {
			for i := range scores {
				if scores[i] = size * rng.NormFloat64(); trial%5 == 0 { // many ties
					scores[i] = size * float64(rng.IntN(2))
				}
			}
		}
		for t := range y {
			y[t] = rng.IntN(k)
			c.at(t)[y[t]] += 2 * size
		}
		truth := c.Score(y)
		for name, value := range map[string]Value{
			"rescaled": func(d int, score float64) float64 { return float64(d) / float64(n) * (1 + score - truth) },
			"squared":  func(d int, score float64) float64 { return math.Sqrt(float64(d)/float64(n)) + score },
			"wavy":     func(d int, score float64) float64 { return math.Sin(float64(d)) + score },
		} {
			s := distanceSearch{Chain: c, y: y, limit: n, stride: n}
			_, want := s.best(value)
			z, distance := s.pruned(value), 0
			for t, class := range z {
				distance = s.step(t, distance, class)
			}
			if got := value(distance, c.Score(z)); math.Abs(got-want) > 1e-8 {
				t.Fatalf("trial %d, %s: got the value %v, want %v", trial, name, got, want)
			}
		}
	}
}
