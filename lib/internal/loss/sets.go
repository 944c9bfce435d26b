package loss

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/joint"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/ssvm"
)

func init() {
	register("hamming", Hamming{})
	register("precision", Precision{})
}

// Hamming is the share of labels on which two sets differ.
type Hamming struct{ Labels int }

func (h Hamming) Define() (Info, Rule) {
	return on(output.Subsets(h.Labels), "Hamming", "(1/m) Σ_j 1(z_j ≠ y_j)"), h
}

func (h Hamming) Of(z, y any) float64 { return mismatches(z.([]bool), y.([]bool)) / float64(h.Labels) }

func (h Hamming) Bind(_ context.Context, ys []any) (Decoder, error) {
	return direct(embed(ys, h.Labels, signs), bestSet), nil
}

func (h Hamming) Affine() (Affine, error) {
	m := float64(h.Labels)
	return Affine{Rank: m, C: 0.5, MaxF: 0.5 / math.Sqrt(m), MaxU: 1, F: times(-0.5/m, signs), U: times(1, signs)}, nil
}

func (h Hamming) Oracle(need Need) (Oracle, error) {
	return setOracle(need, h.Labels, joint.HammingSet)
}

func signs(row []float64, weight float64, s any)   { output.AddSigns(row, weight, s.([]bool)) }
func members(row []float64, weight float64, s any) { output.AddMembers(row, weight, s.([]bool)) }
func bestSet(scores []float64) any                 { return joint.BestSet(scores) }

func mismatches[E bool | int](a, b []E) float64 {
	differ := 0
	for j := range a {
		if a[j] != b[j] {
			differ++
		}
	}
	return float64(differ)
}

func overlap(a, b []bool) int {
	both := 0
	for j, in := range a {
		if in && b[j] {
			both++
		}
	}
	return both
}

// ErrWholeSets is the error for label sets whose rows are made of parts.
var ErrWholeSets = errors.New("label sets are predicted from whole rows: set PartWidth to 0")

// setOracle is the oracle of a loss on the sets of m labels.
func setOracle(need Need, m int, example func(y []bool) ssvm.Example) (Oracle, error) {
	if need.Structured {
		return Oracle{}, ErrWholeSets
	}
	return Oracle{
		Layout:  Layout{Name: "a score for each label", Outputs: m},
		Example: func(y any, _ int) (ssvm.Example, error) { return example(y.([]bool)), nil },
		Best:    bestSet,
	}, nil
}

func countOracle(need Need, m int, loss joint.CountLoss) (Oracle, error) {
	return setOracle(need, m, func(y []bool) ssvm.Example { return joint.Set(y, loss) })
}

// Precision is 1 − |z ∩ y| / K, for predictions of exactly K labels.
type Precision struct{ K, Labels int }

func (p Precision) Define() (Info, Rule) {
	return Info{
		Name: fmt.Sprintf("1 − precision@%d", p.K), Formula: "1 − |z ∩ y| / k",
		Predictions: output.SubsetsOfSize(p.K, p.Labels), Labels: output.Subsets(p.Labels),
	}, p
}

func (p Precision) Of(z, y any) float64 {
	return 1 - float64(overlap(z.([]bool), y.([]bool)))/float64(p.K)
}

func (p Precision) Bind(_ context.Context, ys []any) (Decoder, error) {
	return direct(embed(ys, p.Labels, members), func(theta []float64) any { return output.SetOf(p.Labels, order.Top(theta, p.K)) }), nil
}

func (p Precision) Affine() (Affine, error) {
	k := float64(p.K)
	return Affine{Rank: float64(p.Labels), C: 1, MaxF: 1 / math.Sqrt(k), MaxU: 1, F: times(-1/k, members), U: times(1, members)}, nil
}

// Blocks is the 0-1 loss on a user's partition of the sets. Members[b] is
// predicted for block b.
type Blocks struct {
	Block   func(set any) int
	Members []any
}

func (b Blocks) Define() (Info, Rule) {
	n := len(b.Members)
	info := Info{Name: fmt.Sprintf("block 0-1 (%d blocks)", n), Formula: "1(block(z) ≠ block(y))", Serial: true}
	if n == 0 || b.Block == nil {
		info.Fault = fmt.Errorf("got %d members, want a block function and one member for each block", n)
		return info, nil
	}
	b.Members = output.Map(b.Members, output.Clone)
	sets, blocks := output.Subsets(len(b.Members[0].([]bool))), output.Classes(n)
	for i, member := range b.Members {
		if err := sets.Check(member); err != nil {
			info.Fault = fmt.Errorf("member %d: %w", i, err)
		} else if got := b.Block(member); got != i {
			info.Fault = fmt.Errorf("member %d is in block %d, want block %d", i, got, i)
		}
	}
	info.Labels = sets
	info.Labels.Spec, info.Labels.Member = output.Spec{}, func(s any) error {
		if err := sets.Member(s); err != nil {
			return err
		}
		return blocks.Member(b.Block(s))
	}
	info.Predictions = info.Labels
	return info, b
}

func (b Blocks) Of(z, y any) float64 { return linalg.Indicator(b.Block(z) != b.Block(y)) }

func (b Blocks) Bind(_ context.Context, ys []any) (Decoder, error) {
	group := make([]int, len(ys))
	for i, y := range ys {
		group[i] = b.Block(y)
	}
	return direct(embedding.Groups(group, len(b.Members)), func(theta []float64) any {
		return output.Clone(b.Members[floats.MaxIdx(theta)])
	}), nil
}

func (b Blocks) Affine() (Affine, error) {
	unit := func(row []float64, weight float64, s any) { row[b.Block(s)] = weight }
	return Affine{Rank: float64(len(b.Members)), C: 1, MaxF: 1, MaxU: 1, F: times(-1, unit), U: times(1, unit)}, nil
}
