package sp

import "github.com/structpred/structpred/lib/internal/loss"

func relevant(m int) loss.Relevance { return loss.Relevance{Items: m} }
func graded(m int) loss.Relevance   { return loss.Relevance{Items: m, Graded: true} }

// NDCG is one minus the normalised discounted cumulative gain of a ranking of m
// items, of which a set y is relevant:
//
//	L(σ, y) = 1 − Σ_j y_j / log₂(1 + σ(j)) / N(y)
//
// σ(j) is the position of item j, from 1, and N(y) is the best reachable sum.
// With no relevant item the loss is 1. The decoder is a sort, and tied items
// keep their order. m may be AnyLength.
func NDCG(m int) Loss[Ranking, Set] {
	return Loss[Ranking, Set]{loss.New(loss.NDCG{Relevance: relevant(m), K: loss.AllPositions})}
}

// NDCGAt is NDCG over the first k positions only.
func NDCGAt(k, m int) Loss[Ranking, Set] {
	return Loss[Ranking, Set]{loss.New(loss.NDCG{Relevance: relevant(m), K: int64(k)})}
}

// GradedNDCG is NDCG for graded relevance:
//
//	L(σ, y) = 1 − Σ_j (2^y_j − 1) / log₂(1 + σ(j)) / N(y)
func GradedNDCG(m int) Loss[Ranking, Grades] {
	return Loss[Ranking, Grades]{loss.New(loss.NDCG{Relevance: graded(m), K: loss.AllPositions})}
}

// GradedNDCGAt is GradedNDCG over the first k positions only.
func GradedNDCGAt(k, m int) Loss[Ranking, Grades] {
	return Loss[Ranking, Grades]{loss.New(loss.NDCG{Relevance: graded(m), K: int64(k)})}
}

// PairwiseDisagreement is the share of pairs of a relevant and an irrelevant
// item that a ranking of m items puts the wrong way round, or 1 − AUC:
//
//	L(σ, y) = Σ_jl 1(y_j > y_l) 1(σ(j) > σ(l)) / N(y)
//
// σ(j) is the position of item j, and N(y) counts the pairs with y_j > y_l. With
// no such pair the loss is ½. A sort decodes it exactly. m may be AnyLength.
func PairwiseDisagreement(m int) Loss[Ranking, Set] {
	return Loss[Ranking, Set]{loss.New(loss.Pairwise{Relevance: relevant(m)})}
}

// GradedPairwiseDisagreement is PairwiseDisagreement for graded relevance.
// Decoding it is NP-hard: it is exact for up to 16 items, and by local search
// for more.
func GradedPairwiseDisagreement(m int) Loss[Ranking, Grades] {
	return Loss[Ranking, Grades]{loss.New(loss.Pairwise{Relevance: graded(m)})}
}

// MAP is one minus the average precision of a ranking of m items, of which a set
// y is relevant. Its mean over rows is one minus the mean average precision:
//
//	L(σ, y) = 1 − Σ_{l ≤ j} y_j y_l / (|y| · max(σ(j), σ(l)))
//
// σ(j) is the position of item j, from 1. With no relevant item the loss is 1.
// Decoding is NP-hard: it is exact for up to 16 items, and by local search for
// more. m may be AnyLength.
func MAP(m int) Loss[Ranking, Set] {
	return Loss[Ranking, Set]{loss.New(loss.AveragePrecision{Relevance: relevant(m)})}
}

// Kendall is the share of pairs of m items that two rankings order differently:
//
//	L(σ, π) = #{j < l : (σ(j) − σ(l))(π(j) − π(l)) < 0} / (m(m−1)/2)
//
// Kendall's τ is 1 − 2L. Decoding is Kemeny's NP-hard problem: it is exact for
// up to 16 items, and by local search for more.
func Kendall(m int) Loss[Ranking, Ranking] {
	return Loss[Ranking, Ranking]{loss.New(loss.Kendall{Items: m})}
}

// RankingHamming is the share of m items that two rankings put in different positions:
//
//	L(σ, π) = (1/m) Σ_j 1(σ(j) ≠ π(j))
//
// The decoder solves an assignment problem, exactly, in O(m³).
func RankingHamming(m int) Loss[Ranking, Ranking] {
	return Loss[Ranking, Ranking]{loss.New(loss.RankingHamming{Items: m})}
}

// Lehmer is the squared distance between the Lehmer codes of two rankings of m
// items, scaled to at most 1:
//
//	L(σ, π) = Σ_j (c_j(σ) − c_j(π))² / Σ_j j²,  c_j(σ) = #{i < j : σ(i) > σ(j)}
//
// Every code with 0 ≤ c_j ≤ j is a ranking, so the decoder is exact and takes
// one coordinate at a time.
func Lehmer(m int) Loss[Ranking, Ranking] {
	return Loss[Ranking, Ranking]{loss.New(loss.Lehmer{Items: m})}
}

// PairwiseComparisons ranks m items from comparisons of some of them. A label
// rates the items, with NaN for those that it does not rate, and each pair that
// the ranking puts the wrong way round costs the gap between their ratings:
//
//	L(σ, y) = Σ_jl max(y_j − y_l, 0) 1(σ(j) > σ(l))
//
// Prefer makes the label of a single comparison. This is a Multitask problem with
// a task for each pair, and the constraint that their orders have no cycle. The
// decoder is exact for up to 16 items, and a local search for more.
func PairwiseComparisons(m int) Loss[Ranking, Grades] {
	return Loss[Ranking, Grades]{loss.New(loss.Comparisons{Items: m})}
}
