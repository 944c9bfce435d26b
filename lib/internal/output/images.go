package output

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/structpred/structpred/lib/internal/joint"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/random"
)

// CheckImage refuses the size of an image that has no pixels, or too many.
func CheckImage(rows, columns int) error {
	if rows < 1 || columns < 1 || rows > limit.MaxCount/columns {
		return fmt.Errorf("the image is %d×%d, want 1 to %d pixels", rows, columns, limit.MaxCount)
	}
	return nil
}

// GridOf cuts pixels into rows, without copying.
func GridOf(pixels []bool, columns int) [][]bool {
	return slices.Collect(slices.Chunk(pixels, columns))
}

// Pixels lays a grid's rows end to end.
func Pixels(grid any) []bool { return slices.Concat(grid.([][]bool)...) }

// Grids is the space of the binary images of the given size.
func Grids(rows, columns int) Space {
	sets := Subsets(rows * columns)
	return Space{
		Spec: sized("grids", rows, columns), Type: Grid,
		Name:  fmt.Sprintf("grids of %d×%d pixels", rows, columns),
		Shape: Shape{Kind: "grid", Size: rows * columns, Columns: columns},
		Err:   CheckImage(rows, columns),
		Size:  sets.Size,
		Each: func(yield func(any) bool) {
			sets.Each(func(s any) bool { return yield(GridOf(s.([]bool), columns)) })
		},
		Member: func(v any) error {
			g := v.([][]bool)
			if len(g) != rows {
				return fmt.Errorf("the grid has %d rows, want %d", len(g), rows)
			}
			if r := slices.IndexFunc(g, func(row []bool) bool { return len(row) != columns }); r >= 0 {
				return fmt.Errorf("row %d of the grid has %d columns, want %d", r, len(g[r]), columns)
			}
			return nil
		},
		Format: func(g any, _ []string) string { return strings.ReplaceAll(DrawGrid(g.([][]bool)), "\n", "/") },
		Key:    func(g any) string { return setKey(Pixels(g)) },
		Random: func(rng *rand.Rand) any { return GridOf(sets.Random(rng).([]bool), columns) },
	}
}

// DrawGrid draws the grid, with # for the foreground.
func DrawGrid(g [][]bool) string {
	lines := make([]string, len(g))
	for r, row := range g {
		line := []byte(strings.Repeat(".", len(row)))
		for _, c := range Members(row) {
			line[c] = '#'
		}
		lines[r] = string(line)
	}
	return strings.Join(lines, "\n")
}

// A Joint is the place of one part of a Pose.
type Joint struct {
	Row, Column int
	Parent      int // the joint that it hangs from, or −1 for the root
}

// A Skeleton is a tree of parts on an image.
type Skeleton struct{ joint.Tree }

// Pose returns the pose whose joints are at the given pixels.
func (s Skeleton) Pose(pixels []int) []Joint {
	pose := make([]Joint, len(pixels))
	for j, p := range pixels {
		pose[j] = Joint{Row: p / s.Columns, Column: p % s.Columns, Parent: s.Parents[j]}
	}
	return pose
}

// Pixels undoes Pose.
func (s Skeleton) Pixels(pose []Joint) []int {
	pixels := make([]int, len(pose))
	for j, at := range pose {
		pixels[j] = at.Row*s.Columns + at.Column
	}
	return pixels
}

// Poses is the space of the ways to place a tree of joints on an image of the
// given size. Joint j hangs from joint parents[j], which must come before it;
// joint 0 is the root, and its parent is −1.
func Poses(rows, columns int, parents []int) Space {
	s, n := Skeleton{joint.Tree{Rows: rows, Columns: columns, Parents: slices.Clone(parents)}}, rows*columns
	space := Space{
		Spec: sized("poses", append([]int{rows, columns}, parents...)...), Type: Pose,
		Name:  fmt.Sprintf("poses of the tree %v on %d×%d pixels", parents, rows, columns),
		Shape: Shape{Kind: "pose", Size: n, Columns: columns},
		Err:   cmp.Or(CheckImage(rows, columns), limit.Count("joints", len(parents))),
		Size:  math.Pow(float64(n), float64(len(parents))),
		Each: func(yield func(any) bool) {
			for pixels := make([]int, len(s.Parents)); yield(s.Pose(pixels)) && countUp(pixels, n); {
			}
		},
		Member: s.checkPose,
		Format: func(v any, names []string) string {
			pose := v.([]Joint)
			texts := make([]string, len(pose))
			for j, at := range pose {
				texts[j] = fmt.Sprintf("%s (%d, %d)", NameOf(j, names), at.Row, at.Column)
			}
			return strings.Join(texts, ", ")
		},
		Random: func(rng *rand.Rand) any { return s.Pose(random.Digits(rng, len(s.Parents), n)) },
	}
	for j, parent := range parents {
		if parent >= j || parent < min(j-1, 0) {
			space.Err = fmt.Errorf("the parent of joint %d is %d, want −1 for joint 0 and otherwise an earlier joint", j, parent)
		}
	}
	return space
}

func (s Skeleton) checkPose(v any) error {
	pose := v.([]Joint)
	if len(pose) != len(s.Parents) {
		return fmt.Errorf("the pose has %d joints, want %d", len(pose), len(s.Parents))
	}
	for j, at := range pose {
		if at.Row < 0 || at.Row >= s.Rows || at.Column < 0 || at.Column >= s.Columns {
			return fmt.Errorf("joint %d is at (%d, %d), outside the %d×%d image", j, at.Row, at.Column, s.Rows, s.Columns)
		}
		if at.Parent != s.Parents[j] {
			return fmt.Errorf("the parent of joint %d is %d, want %d", j, at.Parent, s.Parents[j])
		}
	}
	return nil
}
