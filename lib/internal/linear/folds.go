package linear

import (
	"math/rand/v2"
	"slices"
)

// A Fold is rows to fit, and rows to score the fit on.
type Fold struct{ Train, Held []int }

const (
	enoughHeld = 2000 // rows to score on
	maxFolds   = 5

	// A search fits no more rows than this. Its penalty carries over to all rows,
	// as the weight of a prior does not depend on their number.
	enoughTrained = 1 << 17
)

// Folds splits n ≥ 2 rows at random: five folds if they are few, fewer as they
// grow, and in the end a single tenth.
func Folds(n int) []Fold {
	order := rand.New(rand.NewPCG(1, 2)).Perm(n)[:min(n, enoughTrained)]
	n = len(order)
	parts := min(max(n/enoughHeld, maxFolds), 10, n)
	var folds []Fold
	for k := 0; k < parts && k*n/parts < enoughHeld; k++ {
		from, to := k*n/parts, (k+1)*n/parts
		fold := Fold{Train: slices.Concat(order[:from], order[to:]), Held: slices.Clone(order[from:to])}
		slices.Sort(fold.Train)
		slices.Sort(fold.Held)
		folds = append(folds, fold)
	}
	return folds
}
