package loss

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/joint"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/ssvm"
)

func init() { register("sequence", Sequence{}) }

// Sequence is the share of positions at which two sequences differ or, with
// ZeroOne, whether any does.
type Sequence struct {
	Classes, Length int // the length may be output.AnyLength
	ZeroOne         bool
}

func (s Sequence) Define() (Info, Rule) {
	info := on(output.Sequences(s.Classes, s.Length), "Hamming", "(1/|y|) Σ_t 1(z_t ≠ y_t)")
	if s.ZeroOne {
		info.Name, info.Formula, info.ByMode = "0-1", "1(z ≠ y)", true
	}
	return info, s
}

func (s Sequence) Of(z, y any) float64 {
	wrong := mismatches(z.([]int), y.([]int))
	if s.ZeroOne {
		return min(wrong, 1)
	}
	return wrong / float64(len(y.([]int)))
}

func (Sequence) Agree(z, y any) error {
	if predicted, want := len(z.([]int)), len(y.([]int)); predicted != want {
		return fmt.Errorf("the prediction has %d positions, but the label has %d", predicted, want)
	}
	return nil
}

func (s Sequence) classes(row []float64, weight float64, v any) {
	for t, class := range v.([]int) {
		row[t*s.Classes+class] += weight
	}
}

func (s Sequence) Bind(ctx context.Context, ys []any) (Decoder, error) {
	length := len(ys[0].([]int))
	for i, y := range output.As[[]int](ys) {
		if len(y) != length {
			return Decoder{}, fmt.Errorf("row %d has %d positions, but row 0 has %d: for rows of different lengths, set the data's PartWidth", i, len(y), length)
		}
	}
	if s.ZeroOne {
		return zeroOne{new(output.Sequences(s.Classes, length))}.Bind(ctx, ys)
	}
	return direct(embed(ys, length*s.Classes, s.classes), s.best), nil
}

func (s Sequence) best(scores []float64) any { return BestClasses(s.Classes, scores) }

// BestClasses returns the class of the highest score at each position, among k.
func BestClasses(k int, scores []float64) (z []int) {
	for position := range slices.Chunk(scores, k) {
		z = append(z, floats.MaxIdx(position))
	}
	return z
}

// BindParts estimates the probability of each class at each part.
func (s Sequence) BindParts(_ context.Context, ys []any, parts []int) (Decoder, error) {
	if parts == nil {
		return Decoder{}, errWholeSequence
	}
	sequences := output.As[[]int](ys)
	for i, y := range sequences {
		if err := checkPositions(y, parts[i]); err != nil {
			return Decoder{}, fmt.Errorf("row %d: %w", i, err)
		}
	}
	d := direct(embedding.Groups(slices.Concat(sequences...), s.Classes), s.best)
	if s.ZeroOne {
		d.Note = "each position is decoded alone, which is right for the 0-1 loss only if they are independent: see ChainQS"
	}
	return d, nil
}

func (s Sequence) Affine() (Affine, error) {
	switch {
	case s.Length == output.AnyLength:
		return Affine{}, errAbsent
	case s.ZeroOne:
		return zeroOne{new(output.Sequences(s.Classes, s.Length))}.Affine()
	}
	n := float64(s.Length)
	return Affine{Rank: n * float64(s.Classes), C: 1, MaxF: 1 / math.Sqrt(n), MaxU: 1, F: times(-1/n, s.classes), U: times(1, s.classes)}, nil
}

func (s Sequence) Oracle(need Need) (Oracle, error) {
	if !need.Structured {
		return Oracle{}, errWholeSequence
	}
	c := joint.Chain{Classes: s.Classes, ZeroOne: s.ZeroOne}
	return Oracle{
		Layout: Layout{Name: "a chain", Outputs: s.Classes, Shared: c.Shared(), Parts: max(s.Length, 0)},
		Example: func(y any, parts int) (ssvm.Example, error) {
			return c.Example(y.([]int)), checkPositions(y.([]int), parts)
		},
		Best: func(scores []float64) any { return c.View(scores).Best() },
	}, nil
}

var errWholeSequence = errors.New("each position of a chain must be a part: set the data's PartWidth")

func checkPositions(y []int, parts int) error {
	if len(y) != parts {
		return fmt.Errorf("it has %d parts, but its label has %d positions", parts, len(y))
	}
	return nil
}
