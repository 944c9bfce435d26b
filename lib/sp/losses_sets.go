package sp

import (
	"slices"

	"github.com/structpred/structpred/lib/internal/loss"
)

// ZeroOne is the subset 0-1 loss on m labels:
//
//	L(z, y) = 1 if z ≠ y, and 0 otherwise
//
// The decoder picks the training label set of largest total weight, the first
// of them in a tie. If every total is negative, a set not seen in training wins.
func ZeroOne(m int) Loss[Set, Set] { return Subsets(m).ZeroOne() }

// Hamming is the share of the m labels on which two sets differ:
//
//	L(z, y) = (1/m) Σ_j 1(z_j ≠ y_j)
//
// The decoder takes label j if Σ α_i (2 y_ij − 1) > 0.
func Hamming(m int) Loss[Set, Set] { return Loss[Set, Set]{loss.New(loss.Hamming{Labels: m})} }

// PrecisionAt is one minus the precision of a prediction of exactly k of m labels:
//
//	L(z, y) = 1 − |z ∩ y| / k
//
// The decoder takes the k labels of largest Σ α_i y_ij.
func PrecisionAt(k, m int) Loss[Set, Set] {
	return Loss[Set, Set]{loss.New(loss.Precision{K: k, Labels: m})}
}

// BlockZeroOne is the 0-1 loss on a partition of the sets of m labels:
//
//	L(z, y) = 1 if block(z) ≠ block(y), and 0 otherwise
//
// block numbers the blocks from 0, and members[b] is the set that is predicted
// for block b. To count only a wrong number of labels, for instance, pass
// Set.Size and one set of each size.
func BlockZeroOne(block func(Set) int, members ...Set) Loss[Set, Set] {
	return Loss[Set, Set]{loss.New(loss.Blocks{Block: from(block), Members: plainList(members)})}
}

// An FScoreOption changes the definition of FScore.
type FScoreOption interface{ applyToFScore(bothEmpty *float64) }

// BothEmpty is the F-score of an empty prediction for an empty label set,
// between 0 and 1. The default is 1; some papers use 0.
type BothEmpty float64

func (b BothEmpty) applyToFScore(bothEmpty *float64) { *bothEmpty = float64(b) }

// FScore is one minus the F-score (the Dice coefficient) on m labels:
//
//	L(z, y) = 1 − 2|z ∩ y| / (|z| + |y|)
//
// Two empty sets score 1 unless BothEmpty says otherwise. The decoder finds the
// best set of each size and then the best size; a tie goes to the smaller set,
// and then to the lower labels.
func FScore(m int, options ...FScoreOption) Loss[Set, Set] {
	f := loss.FScore{Labels: m, BothEmpty: 1}
	for _, o := range options {
		o.applyToFScore(&f.BothEmpty)
	}
	return Loss[Set, Set]{loss.New(f)}
}

// CostMatrix is the loss on classes that a table gives:
//
//	L(z, y) = costs[z][y]
//
// A row is a prediction and a column is a true class. The table need not be
// square: an extra row can stand for declining to answer. In a tie the decoder
// takes the lowest class.
func CostMatrix(costs [][]float64) Loss[int, int] {
	return Loss[int, int]{loss.New(loss.CostMatrix{Costs: each(costs, slices.Clone)})}
}

// Ordinal is the loss on k ordered classes that counts the steps between them:
//
//	L(z, y) = |z − y|
//
// The decoder is the weighted median, found in a way that is right for signed weights.
func Ordinal(k int) Loss[int, int] { return Loss[int, int]{loss.New(loss.Ordinal{Classes: k})} }
