package sp

import (
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/output"
)

// A Space is a set of outputs: the predictions or the labels of a loss.
// Its Loss method turns any function on it into a loss.
type Space[T any] struct{ space *output.Space }

// A Shape says what kind of thing an output is, so that it can be drawn.
type Shape struct {
	Kind    string // "class", "set", "ranking", "grades", "sequence", "histogram", …
	Size    int    // its labels, classes, items, bins or coordinates; 0 if that varies
	Columns int    // the width of an output that is an image or a grid
}

// AnyLength stands for the number of items of a loss whose rows differ in it,
// as queries differ in their numbers of documents. Each item is then a part of
// its row.
const AnyLength = -1

// String describes the space, as in "sets of 6 labels".
func (s Space[T]) String() string { return orZero(s.space).Name }

// Size returns the number of outputs, which is +Inf if there is no end to them.
func (s Space[T]) Size() float64 { return orZero(s.space).Size }

// All lists the outputs. It refuses a space of more than 2²⁰.
func (s Space[T]) All() ([]T, error) {
	all, err := orZero(s.space).All()
	return typedList[T](all), err
}

// Check returns nil if v is in the space, and otherwise says why it is not.
func (s Space[T]) Check(v T) error { return orZero(s.space).Check(plain(v)) }

// Loss returns the loss L(z, y) = of(z, y) on the space. On a finite space it is
// decoded by enumeration, and each fit calls of once for each output and each
// distinct training label. If the space is too large for that, follow it with
// OverCandidates or WithDecoder. of is only called from one goroutine at a time.
func (s Space[T]) Loss(name string, of func(z, y T) float64) Loss[T, T] {
	return Loss[T, T]{lossOn(s.space, name, ofPair(of))}
}

func lossOn(s *output.Space, name string, of func(z, y any) float64) *loss.Loss {
	return loss.New(loss.Func{Name: name, Space: *orZero(s), Value: of})
}

// ZeroOne is the 0-1 loss on a finite space:
//
//	L(z, y) = 1 if z ≠ y, and 0 otherwise
//
// Its decoder never enumerates the space: it picks the training label of
// largest total weight or, if every total is negative, an output not seen in
// training.
func (s Space[T]) ZeroOne() Loss[T, T] {
	return Loss[T, T]{loss.New(loss.ZeroOne{Space: *orZero(s.space)})}
}

// KernelLoss is the loss of kernel dependency estimation, for a kernel on outputs:
//
//	L(z, y) = 1 − k(z, y)
//
// The kernel sees a Set as zeros and ones, and a Ranking as its Positions. On a
// continuous space the decoder searches for a pre-image. To choose among the
// training labels instead, follow it with OverCandidates(train.Y...).
func (s Space[T]) KernelLoss(k Kernel) Loss[T, T] {
	return Loss[T, T]{loss.New(loss.Kernel{Space: *orZero(s.space), Kernel: k.spec})}
}

// Classes is the space of the classes 0 to k−1.
func Classes(k int) Space[int] { return Space[int]{new(output.Classes(k))} }

// Subsets is the space of the 2^m sets of m labels. They are listed as binary
// numbers count, with label 0 as the lowest bit.
func Subsets(m int) Space[Set] { return Space[Set]{new(output.Subsets(m))} }

// Rankings is the space of the m! orders of m items, listed as in a dictionary.
func Rankings(m int) Space[Ranking] { return Space[Ranking]{new(output.Rankings(m))} }

// Sequences is the space of the sequences of the given length, which may be
// AnyLength, over the classes 0 to k−1. None is empty.
func Sequences(k, length int) Space[Sequence] {
	return Space[Sequence]{new(output.Sequences(k, length))}
}

// Grids is the space of the binary images of the given size.
func Grids(rows, columns int) Space[Grid] { return Space[Grid]{new(output.Grids(rows, columns))} }

// Poses is the space of the ways to place a tree of joints on an image of the
// given size. Joint j hangs from joint parents[j], which must come before it;
// joint 0 is the root, and its parent is −1.
func Poses(rows, columns int, parents []int) Space[Pose] {
	return Space[Pose]{new(output.Poses(rows, columns, parents))}
}

// Outputs is the space of the given values, which may be of any type, such as
// strings or structs of your own. Two values are the same output if they print
// alike under %#v.
func Outputs(values ...any) Space[any] { return Space[any]{new(output.Values(values))} }

// Reals is the space of real numbers, up to 1e75 in size. A loss on it is
// decoded within the span of the training labels, since with negative weights
// there may be no minimum on the whole line.
func Reals() Space[float64] { return Space[float64]{new(output.Reals())} }

// Interval is the space of the reals from lo to hi, ends included.
func Interval(lo, hi float64) Space[float64] { return Space[float64]{new(output.Interval(lo, hi))} }

// Vectors is the space of vectors of the given size. A loss on it is decoded
// within the smallest box that holds the training labels.
func Vectors(size int) Space[Vector] { return Space[Vector]{new(output.Vectors(size))} }

// Histograms is the space of histograms with the given number of bins, whose
// masses sum to 1 within 1e-6.
func Histograms(bins int) Space[Histogram] { return Space[Histogram]{new(output.Histograms(bins))} }

// Parametric is the curve or surface that point traces as its parameters range
// from lower to upper: a constraint for Multitask. Its Check tests only the size
// of a vector, and not whether it is on the surface.
func Parametric(name string, lower, upper []float64, point func(t []float64) Vector) Space[Vector] {
	var at func(t []float64) []float64
	if point != nil {
		at = func(t []float64) []float64 { return point(t) }
	}
	return Space[Vector]{new(output.Parametric(name, lower, upper, at))}
}

// Projection is the bounded set of vectors onto which project maps: a constraint
// for Multitask. project returns the set's nearest point, and may change its
// argument.
func Projection(name string, size int, project func(v Vector) Vector) Space[Vector] {
	var onto func(v []float64) []float64
	if project != nil {
		onto = func(v []float64) []float64 { return project(v) }
	}
	return Space[Vector]{new(output.Projection(name, size, onto))}
}
