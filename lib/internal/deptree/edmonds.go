package deptree

import "slices"

// An entry is the best arc from some head into a group of words.
type entry struct {
	score      float64 // less the scores of the arcs that it would displace
	head, word int32
}

// A group is a word, or a cycle of groups that has been contracted.
type group struct {
	entries []entry // from the root, and then from each word
	chosen  entry
	members []*group
	parent  *group
	onPath  bool
}

// Best returns the tree of the highest score, by Chu, Liu and Edmonds's algorithm
// in Tarjan's form, in time n².
//
// It follows best incoming arcs backwards, and contracts each cycle that it closes.
// No arc from the root is taken until one group is left. That is the same as an
// infinite cost on each of them, so the tree has just one, and nothing is rounded.
func (a Arcs) Best() []int {
	leaves := make([]*group, a.N)
	for word := range leaves {
		leaves[word] = &group{entries: make([]entry, a.N+1)}
		for from, score := range a.into(word) {
			leaves[word].entries[from] = entry{score, int32(from - 1), int32(word)}
		}
	}
	top := slices.Clone(leaves) // the outermost group of each word
	path := []*group{leaves[0]}
	for {
		g := path[len(path)-1]
		best := -1
		for head, e := range g.entries[1:] {
			if top[head] != g && (best < 0 || e.score > g.entries[1+best].score) {
				best = head
			}
		}
		if best < 0 {
			heads := make([]int, a.N)
			g.expand(g.entries[0], leaves, heads)
			return heads
		}
		g.chosen, g.onPath = g.entries[1+best], true
		next := top[best]
		if next.onPath {
			from := slices.Index(path, next)
			next, path = contract(slices.Clone(path[from:])), path[:from]
			for word, g := range top {
				if g.parent == next {
					top[word] = next
				}
			}
		}
		path = append(path, next)
	}
}

func contract(cycle []*group) *group {
	whole := &group{members: cycle, entries: cycle[0].entries}
	for k, g := range cycle {
		for from, e := range g.entries {
			if e.score -= g.chosen.score; k == 0 || e.score > whole.entries[from].score {
				whole.entries[from] = e
			}
		}
		g.parent, g.entries = whole, nil
	}
	return whole
}

// expand sets the heads of g's words, given the arc that enters it. That arc breaks
// each cycle that holds its word, and the other members keep the arcs they chose.
func (g *group) expand(e entry, leaves []*group, heads []int) {
	heads[e.word] = int(e.head)
	for inner := leaves[e.word]; inner != g; inner = inner.parent {
		for _, member := range inner.parent.members {
			if member != inner {
				member.expand(member.chosen, leaves, heads)
			}
		}
	}
}
