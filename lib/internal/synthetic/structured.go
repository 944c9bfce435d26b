package synthetic

import (
	"cmp"
	"fmt"
	"math"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/memory"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/random"
	"github.com/structpred/structpred/lib/internal/rows"
)

// maxSynthetic bounds the rows of the data that is made up.
const maxSynthetic = 1 << 20

func checkStructured(n int, valuesPerRow, noise float64) error {
	if n < 1 || n > maxSynthetic {
		return fmt.Errorf("the number of rows is %d, want 1 to %d", n, maxSynthetic)
	}
	if !(noise >= 0 && linalg.Finite(noise)) {
		return fmt.Errorf("the noise is %v, want 0 or more", noise)
	}
	return memory.Check("the data", float64(n)*valuesPerRow)
}

// Sequences returns n seeded sequences of 4 to 10 positions over 2 to 26
// classes, named by letters. Four times in five a class is followed by the next in
// a cycle. A position's part is its class's unit vector plus Gaussian noise, so
// that its neighbours help to read it.
func Sequences(n, classes int, noise float64, seed uint64) (dataset.Data, error) {
	if classes < 2 || classes > 26 {
		return dataset.Data{}, fmt.Errorf("the number of classes is %d, want 2 to 26", classes)
	}
	if err := checkStructured(n, 10*float64(classes), noise); err != nil {
		return dataset.Data{}, err
	}
	xs, ys := make(rows.Dense, n), make([]any, n)
	header, rng := dataset.Header{Name: "noisy cycles", PartWidth: classes}, random.New(seed)
	for class := range classes {
		header.LabelNames = append(header.LabelNames, string(rune('a'+class)))
	}
	for i := range n {
		var x []float64
		y := make([]int, 4+rng.IntN(7))
		for t := range y {
			if y[t] = rng.IntN(classes); t > 0 && rng.Float64() < 0.8 {
				y[t] = (y[t-1] + 1) % classes
			}
			for class := range classes {
				x = append(x, linalg.Indicator(class == y[t])+noise*rng.NormFloat64())
			}
		}
		xs[i], ys[i] = x, y
	}
	return labelled(xs, ys, header), nil
}

// Grids returns n seeded images of side×side pixels, each showing two
// discs, for GridHamming(side, side). A pixel's part is one number: 1 in the
// foreground and −1 outside it, plus Gaussian noise.
func Grids(n, side int, noise float64, seed uint64) (dataset.Data, error) {
	size := float64(side)
	if err := cmp.Or(output.CheckImage(side, side), checkStructured(n, size*size, noise)); err != nil {
		return dataset.Data{}, err
	}
	xs, ys := make(rows.Dense, n), make([]any, n)
	header, rng := dataset.Header{Name: "noisy discs", PartWidth: 1}, random.New(seed)
	for i := range n {
		x, pixels := make([]float64, side*side), make([]bool, side*side)
		for range 2 {
			row, column, radius := size*rng.Float64(), size*rng.Float64(), size*(0.2+0.15*rng.Float64())
			for p := range pixels {
				pixels[p] = pixels[p] || math.Hypot(float64(p/side)+0.5-row, float64(p%side)+0.5-column) < radius
			}
		}
		for p, in := range pixels {
			x[p] = 2*linalg.Indicator(in) - 1 + noise*rng.NormFloat64()
		}
		xs[i], ys[i] = x, output.GridOf(pixels, side)
	}
	return labelled(xs, ys, header), nil
}

// Poses returns n seeded stick figures on side×side pixels, with a side of
// at least 8, for MissedJoints(side, side, data.Y[0].Parents(), radius). A pixel's
// part holds the responses of four detectors, for a body, a head, a hand and a foot,
// plus Gaussian noise. Left and right look alike: only the tree tells them apart.
func Poses(n, side int, noise float64, seed uint64) (dataset.Data, error) {
	const detectors, reach = 4, 3
	figure := []struct {
		name                  string
		detector, down, right int
	}{
		{"body", 0, 0, 0}, {"head", 1, -2, 0}, {"left hand", 2, 0, -2}, {"right hand", 2, 0, 2},
		{"left foot", 3, 2, -2}, {"right foot", 3, 2, 2},
	}
	if side < 2*reach+2 {
		return dataset.Data{}, fmt.Errorf("the side is %d, want %d or more", side, 2*reach+2)
	}
	if err := cmp.Or(output.CheckImage(side, side), checkStructured(n, detectors*float64(side)*float64(side), noise)); err != nil {
		return dataset.Data{}, err
	}
	xs, ys := make(rows.Dense, n), make([]any, n)
	header, rng := dataset.Header{Name: "stick figures", PartWidth: detectors, FeatureNames: []string{"body", "head", "hand", "foot"}}, random.New(seed)
	for i := range n {
		x := make([]float64, side*side*detectors)
		for j := range x {
			x[j] = noise * rng.NormFloat64()
		}
		pose := []output.Joint{{Row: reach + rng.IntN(side-2*reach), Column: reach + rng.IntN(side-2*reach), Parent: -1}}
		for _, part := range figure[1:] {
			pose = append(pose, output.Joint{Row: pose[0].Row + part.down + rng.IntN(3) - 1, Column: pose[0].Column + part.right + rng.IntN(3) - 1})
		}
		for j, at := range pose {
			x[(at.Row*side+at.Column)*detectors+figure[j].detector]++
		}
		xs[i], ys[i] = x, pose
	}
	for _, part := range figure {
		header.LabelNames = append(header.LabelNames, part.name)
	}
	return labelled(xs, ys, header), nil
}
