package sp

import (
	"fmt"

	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/output"
)

// A Set is a set of labels: element j says whether label j is in it.
type Set []bool

// A Ranking lists items, numbered from 0, best first.
type Ranking []int

// Grades holds each item's relevance: 0 for none, and higher for more.
type Grades []float64

// A Sequence holds a class, numbered from 0, for each position.
type Sequence []int

// A Histogram holds masses that are not negative and sum to 1.
type Histogram []float64

// A Vector is a point given by its coordinates.
type Vector []float64

// Weights are the α_i(x) of one input x, one for each training row. They can
// be negative, and need not sum to 1.
type Weights []float64

// A Grid is a binary image, such as a segmentation: element [r][c] says whether
// the pixel in row r and column c is in the foreground.
type Grid [][]bool

// A Pose places each joint of a tree of parts on a pixel.
type Pose []Joint

// A Joint is the place of one part of a Pose.
type Joint struct {
	Row, Column int
	Parent      int // the joint that it hangs from, or −1 for the root
}

// Labels lists the labels that are in s, in increasing order.
func (s Set) Labels() []int { return output.Members(s) }

// Size counts the labels that are in s.
func (s Set) Size() int { return output.SizeOf(s) }

// Positions returns the inverse of r: the position of each item, from 0.
func (r Ranking) Positions() []int { return output.Positions(r) }

// String draws the grid, with # for the foreground.
func (g Grid) String() string { return output.DrawGrid(g) }

// Parents lists each joint's parent.
func (p Pose) Parents() []int {
	parents := make([]int, len(p))
	for j, at := range p {
		parents[j] = at.Parent
	}
	return parents
}

// SetOf returns the set of the given labels, out of m.
func SetOf(m int, labels ...int) (Set, error) {
	if err := limit.Count("labels", m); err != nil {
		return nil, err
	}
	for _, j := range labels {
		if j < 0 || j >= m {
			return nil, fmt.Errorf("got label %d, want 0 to %d", j, m-1)
		}
	}
	return output.SetOf(m, labels), nil
}

// HistogramOf returns the given masses, such as counts, scaled to sum to 1.
func HistogramOf(masses ...float64) (Histogram, error) { return output.HistogramOf(masses) }

// OnCircle returns the point (cos θ, sin θ) of the Circle, for an angle in radians.
func OnCircle(angle float64) Vector { return output.OnCircle(angle) }

// Orientation returns the point (cos 2θ, sin 2θ) that stands for the line at an
// angle θ, in radians.
func Orientation(angle float64) Vector { return OnCircle(2 * angle) }

// OnSphere returns the unit vector in the direction of the given coordinates.
func OnSphere(coordinates ...float64) (Vector, error) { return output.OnSphere(coordinates) }

// Prefer returns the label, for PairwiseComparisons on m items, which says only
// that the winner beat the loser.
func Prefer(m, winner, loser int) (Grades, error) { return loss.Prefer(m, winner, loser) }
