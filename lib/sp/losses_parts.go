package sp

import (
	"slices"

	"github.com/structpred/structpred/lib/internal/loss"
)

// SequenceHamming is the share of positions at which two sequences over k classes differ:
//
//	L(z, y) = (1/|y|) Σ_t 1(z_t ≠ y_t)
//
// length may be AnyLength. Each position is then a part of its row, and QS
// decodes each alone; ChainQS, CRF and SVM also learn how neighbours go together.
func SequenceHamming(k, length int) Loss[Sequence, Sequence] {
	return Loss[Sequence, Sequence]{loss.New(loss.Sequence{Classes: k, Length: length})}
}

// SequenceZeroOne is the 0-1 loss on sequences over k classes:
//
//	L(z, y) = 1 if z ≠ y, and 0 otherwise
//
// length may be AnyLength, as for SequenceHamming.
func SequenceZeroOne(k, length int) Loss[Sequence, Sequence] {
	return Loss[Sequence, Sequence]{loss.New(loss.Sequence{Classes: k, Length: length, ZeroOne: true})}
}

// GridHamming is the share of pixels at which two binary images differ:
//
//	L(z, y) = (1/pixels) Σ_p 1(z_p ≠ y_p)
//
// If each pixel is a part of its row, QS decodes each alone, and SVM also learns
// what a change between neighbours costs and decodes by a graph cut.
func GridHamming(rows, columns int) Loss[Grid, Grid] {
	return Loss[Grid, Grid]{loss.New(loss.GridHamming{Rows: rows, Columns: columns})}
}

// MissedJoints is the share of a pose's joints that are further than radius, in
// pixels, from their places:
//
//	L(z, y) = (1/joints) Σ_j 1(‖z_j − y_j‖ > radius)
//
// The other arguments are those of Poses. If each pixel is a part of its row, QS
// places each joint alone, and SVM also learns a spring from each joint to its
// parent and decodes by dynamic programming on the tree.
func MissedJoints(rows, columns int, parents []int, radius float64) Loss[Pose, Pose] {
	return Loss[Pose, Pose]{loss.New(loss.MissedJoints{Rows: rows, Columns: columns, Parents: slices.Clone(parents), Radius: radius})}
}
