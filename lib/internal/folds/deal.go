package folds

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// A unit is a group of rows, or a row that belongs to none.
type unit struct {
	rows   []int
	labels []int // of all its rows, with repeats
	rank   float64
	dealt  bool
}

// units are in random order. The large tend to come first, which leaves the small to even out the folds.
func (r Rows) units(rng *rand.Rand) []*unit {
	var units []*unit
	byGroup := map[int]*unit{}
	for i := range r.Len {
		var u *unit
		if r.Groups != nil {
			u = byGroup[r.Groups[i]]
		}
		if u == nil {
			u = new(unit)
			if units = append(units, u); r.Groups != nil {
				byGroup[r.Groups[i]] = u
			}
		}
		if u.rows = append(u.rows, i); r.Labels != nil {
			u.labels = append(u.labels, r.Labels[i]...)
		}
	}
	for _, u := range units {
		u.rank = float64(len(u.rows)) * (0.5 + rng.Float64())
	}
	slices.SortFunc(units, func(a, b *unit) int { return cmp.Compare(b.rank, a.rank) })
	return units
}

// A dealer hands units to folds.
type dealer struct {
	shares       []float64 // of each fold
	wanted, size []int     // rows of each fold
	total, left  []int     // rows with each label: all, and those not dealt
	need         [][]float64
	fold         []int // of each row
	units, empty int   // the units not dealt, and the folds that have none
	rows         int   // dealt
}

// deal returns the fold of each row, by the iterative stratification of Sechidis,
// Tsoumakas and Vlahavas: the label with the fewest rows left goes first, each of
// its rows to the fold that needs that label most. Here a full fold takes no more,
// and what rounding owes a fold is carried on to the next label. Groups hold many
// labels at once, so they go in one pass, by the need for all of those.
func deal(units []*unit, shares []float64, sizes []int) []int {
	d := dealer{shares: shares, wanted: sizes, size: make([]int, len(sizes)), units: len(units), empty: len(sizes)}
	var having [][]*unit
	rows := 0
	for _, u := range units {
		rows += len(u.rows)
		for _, label := range u.labels {
			for label >= len(having) {
				having = append(having, nil)
			}
			having[label] = append(having[label], u)
		}
	}
	for _, with := range having {
		need := make([]float64, len(shares))
		for f, share := range shares {
			need[f] = share * float64(len(with))
		}
		d.need, d.total = append(d.need, need), append(d.total, len(with))
	}
	d.fold, d.left = make([]int, rows), slices.Clone(d.total)
	for label := d.rarest(); label >= 0 && len(units) == rows; label = d.rarest() {
		owed := make([]float64, len(shares))
		for f, share := range shares {
			owed[f] = min(max(share*float64(d.rows)-float64(d.size[f]), -0.499), 0.499)
		}
		for _, u := range having[label] {
			d.give(u, func(f int) float64 { return d.need[label][f] + owed[f] })
		}
	}
	// This choice lowers Σ need²/total the most, with all rows as one more label.
	for _, u := range units {
		d.give(u, func(f int) float64 {
			gain := float64(len(u.rows)*(sizes[f]-d.size[f])) / float64(rows)
			for _, label := range u.labels {
				gain += d.need[label][f] / float64(d.total[label])
			}
			return gain
		})
	}
	return d.fold
}

// rarest returns the label with the fewest rows left, or −1 if none has any.
func (d *dealer) rarest() int {
	rarest := -1
	for label, left := range d.left {
		if left > 0 && (rarest < 0 || left < d.left[rarest]) {
			rarest = label
		}
	}
	return rarest
}

// give puts u, unless it has a fold, in the open fold of the highest claim.
func (d *dealer) give(u *unit, claim func(fold int) float64) {
	if u.dealt {
		return
	}
	best, highest := -1, math.Inf(-1)
	for f, size := range d.size {
		if size >= d.wanted[f] || size > 0 && d.units == d.empty {
			continue
		}
		if c := claim(f); c > highest+1e-9 || c > highest-1e-9 && d.wanted[f]-size > d.wanted[best]-d.size[best] {
			best, highest = f, c
		}
	}
	if d.size[best] == 0 {
		d.empty--
	}
	u.dealt, d.units, d.rows, d.size[best] = true, d.units-1, d.rows+len(u.rows), d.size[best]+len(u.rows)
	for _, i := range u.rows {
		d.fold[i] = best
	}
	for _, label := range u.labels {
		d.need[label][best]--
		d.left[label]--
	}
}
