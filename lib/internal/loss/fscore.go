package loss

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/fscore"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/output"
)

func init() { register("f-score", FScore{}) }

// FScore is 1 − 2|z ∩ y| / (|z| + |y|), where two empty sets score BothEmpty.
type FScore struct {
	Labels    int
	BothEmpty float64
}

func (f FScore) Define() (Info, Rule) {
	info := on(output.Subsets(f.Labels), "1 − F-score", "1 − 2|z ∩ y| / (|z| + |y|)")
	if f.BothEmpty != 1 {
		info.Name += fmt.Sprintf(" (both empty: %v)", f.BothEmpty)
	}
	if !(f.BothEmpty >= 0 && f.BothEmpty <= 1) {
		info.Fault = fmt.Errorf("BothEmpty is %v, want 0 to 1", f.BothEmpty)
	}
	return info, f
}

func (f FScore) Of(z, y any) float64 {
	hits := overlap(z.([]bool), y.([]bool))
	return f.ofCounts(output.SizeOf(y.([]bool)), hits, output.SizeOf(z.([]bool))-hits)
}

// ofCounts is the loss of a prediction with so many of a label's members, and so many others.
func (f FScore) ofCounts(size, hits, extras int) float64 {
	if size+extras == 0 {
		return 1 - f.BothEmpty
	}
	return 1 - float64(2*hits)/float64(size+hits+extras)
}

func (f FScore) Bind(_ context.Context, ys []any) (Decoder, error) {
	d := fscore.New(f.Labels, output.As[[]bool](ys), f.BothEmpty)
	return direct(embedding.New(len(ys), d.Width(), d.Add), func(theta []float64) any { return output.SetOf(f.Labels, d.Decode(theta)) }), nil
}

func (f FScore) Oracle(need Need) (Oracle, error) { return countOracle(need, f.Labels, f.ofCounts) }

// Affine has a column for each label j and size l, and one for the empty set.
func (f FScore) Affine() (Affine, error) {
	m, bothEmpty := f.Labels, f.BothEmpty
	// ‖F_z‖² = k Σ_l (2/(k+l))² for a set of size k, by a sliding sum.
	maxF, window := bothEmpty, 0.0
	term := func(n int) float64 { return 4 / (float64(n) * float64(n)) }
	for l := 1; l <= m; l++ {
		window += term(m + l)
	}
	for k := m; k >= 1; k-- {
		maxF = max(maxF, math.Sqrt(float64(k)*window))
		window += term(k) - term(k+m)
	}
	return Affine{
		Rank: float64(m)*float64(m) + 1, C: 1, MaxF: maxF, MaxU: 1,
		F: func(row []float64, v any) {
			z := v.([]bool)
			k := output.SizeOf(z)
			for l := 1; l <= m; l++ {
				output.AddMembers(row[(l-1)*m:], -2/float64(k+l), z)
			}
			row[m*m] = -bothEmpty * linalg.Indicator(k == 0)
		},
		U: func(row []float64, v any) {
			if y := v.([]bool); slices.Contains(y, true) {
				output.AddMembers(row[(output.SizeOf(y)-1)*m:], 1, y)
			} else {
				row[m*m] = 1
			}
		},
	}, nil
}
