package target

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
)

const maxLandmarks = 64

// Targets are the training labels under a Coding.
type Targets struct {
	*Coding
	U       rows.Rows // the Columns of each label's code
	Dropped int       // columns that vary, but were too many to regress
}

// Fit returns the codings that are worth trying for the labels ys, to which the
// decoder d is bound. None regresses more than so many columns.
func Fit(ctx context.Context, l *loss.Loss, d loss.Decoder, ys []any, maxColumns int) ([]Targets, error) {
	var all []Targets
	add := func(s State, labels []any, u *embedding.Embedding) (err error) {
		s.Labels = output.Stored{Type: l.Labels.Type, Values: output.Map(labels, output.Clone)}
		t := Targets{}
		t.U, t.Dropped = s.chooseColumns(u, maxColumns)
		t.Coding, err = New(ctx, l, s)
		all = append(all, t)
		return err
	}
	var err error
	if f, ok := l.Spec().(loss.FScore); ok {
		size := typicalSize(ys)
		err = add(State{Kind: FScore, Size: size}, []any{make([]bool, f.Labels)}, embedFScore(ys, f.Labels, size))
		return all, err
	}
	if l.Labels.Type != output.Class && !d.U.Identity && !d.U.Groups {
		err = add(State{Kind: Embedding}, Witnesses(ctx, l, d.U, ys), d.U)
		return all, err
	}
	kind, known := OneHot, []any(nil)
	if l.Labels.Type == output.Class {
		known, _ = l.Labels.All() // so that a class has the column of its number
	}
	marks, group := l.Labels.Distinct(slices.Concat(known, ys))
	if group = group[len(known):]; l.Labels.Type == output.Real && len(marks) > 2 {
		reals := output.As[float64](ys)
		u := embedding.New(len(ys), 1, func(code []float64, weight float64, i int) { code[0] += weight * reals[i] })
		if err := add(State{Kind: Mean}, []any{slices.Min(reals), slices.Max(reals)}, u); err != nil {
			return nil, err
		}
	}
	finite := l.Labels.Each != nil && (d.U.Groups || known != nil)
	if count := min(maxLandmarks, max(len(ys)/4, 2)); len(marks) > count && !finite {
		kind = Landmarks
		if marks, group, err = landmarks(ctx, l, ys, count); err != nil {
			return nil, err
		}
	}
	err = add(State{Kind: kind}, marks, embedding.Groups(group, len(marks)))
	return all, err
}

// chooseColumns sets Means, and Columns to those that vary most. It returns them.
func (s *State) chooseColumns(u *embedding.Embedding, limit int) (_ rows.Rows, dropped int) {
	first, row, squares := u.Block(0, 1).Data, make([]float64, u.Width), make([]float64, u.Width)
	s.Means = make([]float64, u.Width)
	n := float64(u.Rows)
	for i := range u.Rows { // as offsets from the first row, which makes a constant column exact
		u.Add(floats.ScaleTo(row, -1, first), 1, i)
		for j, v := range row {
			s.Means[j], squares[j] = s.Means[j]+v/n, squares[j]+v*v/n
		}
	}
	varying := 0
	for j, mean := range s.Means {
		if s.Means[j], squares[j] = first[j]+mean, squares[j]-mean*mean; squares[j] > 0 {
			varying++
		}
	}
	s.Columns = slices.Sorted(slices.Values(order.Top(squares, max(min(varying, limit), 1))))
	chosen := embedding.New(u.Rows, len(s.Columns), func(code []float64, weight float64, i int) {
		clear(row)
		u.Add(row, weight, i)
		for k, j := range s.Columns {
			code[k] += row[j]
		}
	})
	return chosen.AsRows(), max(varying-limit, 0)
}

// Witnesses returns a few labels to which the loss binds the same decoder as to
// all of them. Those that reach the least and the greatest value of each column
// of u show it every column, and the span of any coordinate.
func Witnesses(ctx context.Context, l *loss.Loss, u *embedding.Embedding, ys []any) []any {
	low, high, row := u.Block(0, 1).Data, u.Block(0, 1).Data, make([]float64, u.Width)
	extremes := make([]int, 2*u.Width+1)
	for i := range u.Rows {
		clear(row)
		u.Add(row, 1, i)
		for j, v := range row {
			if v < low[j] {
				low[j], extremes[2*j] = v, i
			} else if v > high[j] {
				high[j], extremes[2*j+1] = v, i
			}
		}
	}
	slices.Sort(extremes)
	extremes = slices.Compact(extremes)
	few := order.Pick(ys, extremes)
	d, err := l.Bind(ctx, few, nil)
	for k, i := range extremes {
		if err != nil || !slices.Equal(d.U.Block(k, k+1).Data, u.Block(i, i+1).Data) {
			return ys
		}
	}
	return few
}

// landmarks returns up to count of the labels, and the nearest of them to each.
// They lie at even quantiles of the labels' first coordinate.
func landmarks(ctx context.Context, l *loss.Loss, ys []any, count int) (marks []any, nearest []int, err error) {
	points := make([][]float64, len(ys))
	if l.Labels.Type.HasCoordinates() {
		for i, y := range ys {
			points[i] = l.Labels.Type.Coordinates(y)
		}
	} else if u, err := l.Profile(ctx, ys); err == nil {
		points = u.Block(0, u.Rows).ToRows()
	} else {
		return nil, nil, err
	}
	sorted := order.UpTo(len(ys))
	slices.SortStableFunc(sorted, func(i, j int) int { return slices.Compare(points[i], points[j]) })
	chosen := make([]int, count)
	for k := range chosen {
		chosen[k] = sorted[(2*k+1)*len(ys)/(2*count)]
	}
	chosen = slices.CompactFunc(chosen, func(i, j int) bool { return slices.Equal(points[i], points[j]) })
	nearest = make([]int, len(ys))
	return order.Pick(ys, chosen), nearest, linalg.For(ctx, len(ys), 256, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			least := math.Inf(1)
			for k, mark := range chosen {
				if len(points[mark]) != len(points[i]) {
					continue
				}
				if distance := linalg.SquaredDistance(points[i], points[mark]); distance < least {
					least, nearest[i] = distance, k
				}
			}
		}
	})
}
