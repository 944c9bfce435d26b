package order

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// ExactUpTo is the largest number of items for which Best is exact.
const ExactUpTo = 16

// A Problem values an order r of M items at
//
//	Σ_p Discount[p] · (Own[r_p] + Σ_{q<p} After[r_p·M + r_q])
//
// With no discount this is the linear ordering problem, or minimum feedback arc
// set. With Discount[p] = 1/(p+1) it is expected average precision.
type Problem struct {
	M        int
	Own      []float64 // nil for zeros
	After    []float64 // M×M: what the row's item gains by following the column's; zero diagonal
	Discount []float64 // nil for ones
}

// Value returns the value of an order.
func (p Problem) Value(r []int) float64 {
	total := 0.0
	for at, gain := range p.gains(r) {
		total += p.discount(at) * gain
	}
	return total
}

// gains returns the undiscounted term of each position.
func (p Problem) gains(r []int) []float64 {
	gains := make([]float64, p.M)
	for at, item := range r {
		gains[at] = p.own(item)
		for _, earlier := range r[:at] {
			gains[at] += p.after(item, earlier)
		}
	}
	return gains
}

func (p Problem) after(item, earlier int) float64 { return p.After[item*p.M+earlier] }

func (p Problem) own(item int) float64 {
	if p.Own == nil {
		return 0
	}
	return p.Own[item]
}

func (p Problem) discount(at int) float64 {
	if p.Discount == nil {
		return 1
	}
	return p.Discount[at]
}

// Best returns the order of highest value for up to ExactUpTo items, and the
// result of Search for more.
func (p Problem) Best(ctx context.Context) ([]int, error) {
	if p.M > ExactUpTo {
		return p.Search(ctx)
	}
	return p.exact(), nil
}

// exact runs dynamic programming over the set of items placed so far, on which
// alone the next term depends. It takes O(2^M·M) time.
func (p Problem) exact() []int {
	m := p.M
	// A term is read from two tables, over the low and the high half of the set.
	half := m / 2
	low, high := p.subsetSums(0, half), p.subsetSums(half, m)
	value, last := make([]float64, 1<<m), make([]uint8, 1<<m)
	for set := 1; set < 1<<m; set++ {
		discount := p.discount(bits.OnesCount(uint(set)) - 1)
		lows, highs := low[(set&(1<<half-1))*m:], high[(set>>half)*m:]
		best, bestItem := math.Inf(-1), bits.TrailingZeros(uint(set))
		for rest := uint(set); rest != 0; rest &= rest - 1 {
			item := bits.TrailingZeros(rest)
			// With ≥, a tie puts the higher item last.
			if v := value[set&^(1<<item)] + discount*(p.own(item)+lows[item]+highs[item]); v >= best {
				best, bestItem = v, item
			}
		}
		value[set], last[set] = best, uint8(bestItem)
	}
	r := make([]int, m)
	for at, set := m-1, 1<<m-1; at >= 0; at-- {
		r[at] = int(last[set])
		set &^= 1 << r[at]
	}
	return r
}

// subsetSums returns, for each subset of the items from to to, what each item
// gains by following all of it.
func (p Problem) subsetSums(from, to int) []float64 {
	sums := make([]float64, p.M<<(to-from))
	for set := 1; set < 1<<(to-from); set++ {
		earlier, rest := from+bits.TrailingZeros(uint(set)), set&(set-1)
		for item := range p.M {
			sums[set*p.M+item] = sums[rest*p.M+item] + p.after(item, earlier)
		}
	}
	return sums
}

// Search returns an order that no move of a single item improves: the best
// found from a greedy start and from repeated, seeded shakes of the best so far.
func (p Problem) Search(ctx context.Context) ([]int, error) {
	rng := rand.New(rand.NewPCG(1, 1))
	best, bestValue := p.greedy(), math.Inf(-1)
	// A descent costs O(M²), so large problems get fewer.
	shakes := min(max(200_000/(p.M*p.M), 2), 100)
	for r := slices.Clone(best); shakes >= 0; shakes-- {
		if err := p.descend(ctx, r); err != nil {
			return nil, err
		}
		if v := p.Value(r); v > bestValue {
			bestValue = v
			copy(best, r)
		}
		copy(r, best)
		for range 1 + p.M/3 {
			i, j := rng.IntN(p.M), rng.IntN(p.M)
			r[i], r[j] = r[j], r[i]
		}
	}
	return best, nil
}

// greedy fills the order from the front. An item is worth its term there, plus,
// without a discount, what the items still to come gain by following it.
func (p Problem) greedy() []int {
	worth := make([]float64, p.M)
	for item := range worth {
		worth[item] = p.own(item)
		for other := 0; other < p.M && p.Discount == nil; other++ {
			worth[item] += p.after(other, item) - p.after(item, other)
		}
	}
	r := UpTo(p.M)
	for at := range r {
		best := at
		for k := at; k < p.M; k++ {
			if worth[r[k]] > worth[r[best]] {
				best = k
			}
		}
		r[at], r[best] = r[best], r[at]
		for _, item := range r[at+1:] {
			worth[item] += p.after(item, r[at])
			if p.Discount == nil {
				worth[item] -= p.after(r[at], item)
			}
		}
	}
	return r
}

// descend moves items to their best positions until none gains.
func (p Problem) descend(ctx context.Context, r []int) error {
	gains := p.gains(r)
	scale := 0.0
	for _, v := range slices.Concat(p.Own, p.After) {
		scale = max(scale, math.Abs(v))
	}
	for moved := true; moved; {
		if err := ctx.Err(); err != nil {
			return err
		}
		moved = false
		for from := range r {
			to, gain := p.bestMove(r, gains, from)
			if !(gain > 1e-12*scale*float64(p.M)) {
				continue
			}
			moved = true
			for at := min(from, to); at < max(from, to); at++ {
				k := at
				if to < from {
					k = from + to - 1 - at
				}
				a, b := r[k], r[k+1]
				r[k], r[k+1] = b, a
				gains[k], gains[k+1] = gains[k+1]-p.after(b, a), gains[k]+p.after(a, b)
			}
		}
	}
	return nil
}

// bestMove returns where the item at from does best, and what that gains, by
// passing its neighbours one at a time.
func (p Problem) bestMove(r []int, gains []float64, from int) (to int, best float64) {
	item, to := r[from], from
	for _, step := range [2]int{1, -1} {
		total, term, sign := 0.0, gains[from], float64(step)
		for at := from + step; at >= 0 && at < p.M; at += step {
			other, here, there := r[at], p.discount(at-step), p.discount(at)
			total -= here*term + there*gains[at]
			term += sign * p.after(item, other)
			total += there*term + here*(gains[at]-sign*p.after(other, item))
			if total > best {
				to, best = at, total
			}
		}
	}
	return to, best
}
