// Package chain does exact inference on sequences whose score is a sum over
// positions and over neighbouring pairs.
package chain

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Chain scores the sequences of one length over Classes classes.
type Chain struct {
	Classes int

	// Unary[t*Classes+c] is the score of class c at position t.
	Unary []float64

	// Pairs[a*(Classes+1)+b] is the score of class b after class a. The extra
	// class, numbered Classes, stands before and after every sequence.
	Pairs []float64
}

// PairCount returns the length of Pairs for a number of classes.
func PairCount(classes int) int { return (classes + 1) * (classes + 1) }

// Len returns the number of positions.
func (c Chain) Len() int { return len(c.Unary) / c.Classes }

func (c Chain) at(t int) []float64    { return c.Unary[t*c.Classes:][:c.Classes] }
func (c Chain) after(a int) []float64 { return c.Pairs[a*(c.Classes+1):][:c.Classes+1] }

// Score returns the score of z.
func (c Chain) Score(z []int) float64 {
	score, previous := 0.0, c.Classes
	for t, class := range z {
		score += c.at(t)[class] + c.after(previous)[class]
		previous = class
	}
	return score + c.after(previous)[c.Classes]
}

// Add adds weight to every entry of c that the score of z is a sum of.
func (c Chain) Add(z []int, weight float64) {
	previous := c.Classes
	for t, class := range z {
		c.at(t)[class] += weight
		c.after(previous)[class] += weight
		previous = class
	}
	c.after(previous)[c.Classes] += weight
}

// extend sets next[b] to the best of prefix[a] + pair(a, b).
func (c Chain) extend(next, prefix []float64) {
	for b := range next {
		next[b] = math.Inf(-1)
	}
	for a, score := range prefix {
		for b, pair := range c.after(a)[:len(next)] {
			if s := score + pair; s > next[b] {
				next[b] = s
			}
		}
	}
}

// before returns the class that ends the best prefix, given that b follows.
// Finding it again on the way back is cheaper than recording it for every b.
func (c Chain) before(prefix []float64, b int) (class int, score float64) {
	score = math.Inf(-1)
	for a, s := range prefix {
		if s += c.after(a)[b]; s > score {
			class, score = a, s
		}
	}
	return class, score
}

// Best returns the sequence of the highest score, by Viterbi's algorithm.
func (c Chain) Best() []int {
	n := c.Len()
	prefix := Chain{Classes: c.Classes, Unary: make([]float64, len(c.Unary))}
	for t := range n {
		if t == 0 {
			copy(prefix.at(0), c.after(c.Classes))
		} else {
			c.extend(prefix.at(t), prefix.at(t-1))
		}
		floats.Add(prefix.at(t), c.at(t))
	}
	z, next := make([]int, n), c.Classes
	for t := n - 1; t >= 0; t-- {
		next, _ = c.before(prefix.at(t), next)
		z[t] = next
	}
	return z
}
