package output

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/structpred/structpred/lib/internal/deptree"
)

// A Dependency is a word's head in a tree, with the number of their relation.
type Dependency struct{ Head, Relation int }

// Trees is the space of the dependency trees with one root, on any number of words.
func Trees() Space {
	return Space{
		Spec: sized("trees"), Type: Tree, Name: "trees", Shape: Shape{Kind: "tree"}, Size: math.Inf(1),
		Member: func(v any) error { return deptree.Check(v.([]int)) },
		Format: func(v any, _ []string) string { return JoinNames(v.([]int), nil, " ") },
	}
}

// LabeledTrees is Trees with a relation on each arc. Their number is open, because
// a test file often has a rare relation that the training file lacks.
func LabeledTrees() Space {
	return Space{
		Spec: sized("labelled trees"), Type: LabeledTree, Name: "labelled trees", Shape: Shape{Kind: "labelled tree"}, Size: math.Inf(1),
		Member: func(v any) error {
			heads, relations := SplitTree(v)
			if t := slices.IndexFunc(relations, func(r int) bool { return r < 0 }); t >= 0 {
				return fmt.Errorf("word %d has the relation %d, want 0 or more", t, relations[t])
			}
			return deptree.Check(heads)
		},
		Format: func(v any, names []string) string {
			var arcs []string
			for _, d := range v.([]Dependency) {
				arcs = append(arcs, fmt.Sprintf("%d:%s", d.Head, NameOf(d.Relation, names)))
			}
			return strings.Join(arcs, " ")
		},
	}
}

// SplitTree returns the heads of a tree of either type, and its relations if it has any.
func SplitTree(v any) (heads, relations []int) {
	if heads, ok := v.([]int); ok {
		return heads, nil
	}
	for _, d := range v.([]Dependency) {
		heads, relations = append(heads, d.Head), append(relations, d.Relation)
	}
	return heads, relations
}

// JoinTree undoes SplitTree.
func JoinTree(heads, relations []int) any {
	if relations == nil {
		return heads
	}
	tree := make([]Dependency, len(heads))
	for t := range tree {
		tree[t] = Dependency{heads[t], relations[t]}
	}
	return tree
}
