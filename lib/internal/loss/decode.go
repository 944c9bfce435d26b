package loss

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/minimize"
	"github.com/structpred/structpred/lib/internal/order"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/progress"
	"github.com/structpred/structpred/lib/internal/random"
)

// A Decoder minimises Σ α_i L(z, y_i) for fixed labels, from θ = Σ α_i U_i.
// For a structured input, θ holds each part's sum in turn.
type Decoder struct {
	U *embedding.Embedding

	// Decode must neither change nor keep theta, and returns a fresh value. If it
	// stops early it returns its best z and an error that wraps minimize.ErrNotConverged.
	Decode func(ctx context.Context, theta []float64) (any, error)

	Sorts bool   // θ has a score for each item, and the best ranking sorts them
	Note  string // what a model that decodes part by part should be warned of
}

// direct returns the decoder whose decode cannot fail and is quick.
func direct(u *embedding.Embedding, decode func(theta []float64) any) Decoder {
	return Decoder{U: u, Decode: func(_ context.Context, theta []float64) (any, error) { return decode(theta), nil }}
}

// Bind checks the labels and binds the decoder to them. parts is nil unless the
// inputs are structured.
func (l *Loss) Bind(ctx context.Context, ys []any, parts []int) (Decoder, error) {
	if err := l.CheckLabels(ys); err != nil {
		return Decoder{}, err
	}
	if parts != nil {
		d, err := l.rule.BindParts(ctx, ys, parts)
		if errors.Is(err, errAbsent) {
			err = fmt.Errorf("the rows are made of parts, but %s cannot be decoded part by part; "+
				"if all rows have one length, set PartWidth to 0 to treat each as a whole", l.Name)
		}
		return d, err
	}
	if d, err := l.rule.Bind(ctx, ys); !errors.Is(err, errAbsent) {
		return d, err
	}
	return l.bindSearch(ctx, ys)
}

// Decode returns the z that minimises Σ alpha[i]·L(z, labels[i]). The weights
// may have either sign.
func (l *Loss) Decode(ctx context.Context, alpha []float64, labels []any) (any, error) {
	if len(alpha) != len(labels) {
		return nil, fmt.Errorf("got %d weights for %d labels", len(alpha), len(labels))
	}
	for i, a := range alpha {
		if !linalg.Finite(a) {
			return nil, fmt.Errorf("weight %d is %v", i, a)
		}
	}
	d, err := l.Bind(ctx, labels, nil)
	if err != nil {
		return nil, err
	}
	return d.Decode(ctx, d.U.Sum(alpha))
}

// bindSearch is the decoder of a loss that has none of its own. It knows only
// the loss's values, which it needs once for each distinct label.
func (l *Loss) bindSearch(ctx context.Context, ys []any) (Decoder, error) {
	unique, group := l.Labels.Distinct(ys)
	u := embedding.Groups(group, len(unique))
	zs, err := l.Predictions.All()
	if err != nil && l.Predictions.Minimize != nil {
		var starts []any
		if l.SameType() {
			starts = unique
		}
		return Decoder{U: u, Decode: func(ctx context.Context, theta []float64) (any, error) {
			theta = minimize.UnitWeights(theta)
			return l.Predictions.Minimize(ctx, func(z any) float64 { return l.Objective(z, theta, unique) }, starts)
		}}, nil
	}
	var table linalg.Matrix
	if err == nil {
		err = limit.Table(len(zs), len(unique))
	}
	if err != nil {
		return Decoder{}, fmt.Errorf("%s has no fast decoder: %w; use OverCandidates or WithDecoder", l.Name, err)
	}
	if table, err = l.Tabulate(ctx, zs, unique); err != nil {
		return Decoder{}, err
	}
	return tableDecoder(u, zs, table), nil
}

// tableDecoder picks the z whose row of the table has the least product with θ.
func tableDecoder(u *embedding.Embedding, zs []any, table linalg.Matrix) Decoder {
	return direct(u, func(theta []float64) any {
		best, least := 0, floats.Dot(table.Row(0), theta)
		for i := 1; i < len(zs); i++ {
			if risk := floats.Dot(table.Row(i), theta); risk < least {
				best, least = i, risk
			}
		}
		return output.Clone(zs[best])
	})
}

// Objective returns Σ alpha[i]·L(z, ys[i]).
func (l *Loss) Objective(z any, alpha []float64, ys []any) float64 {
	sum := 0.0
	for i, a := range alpha {
		if a != 0 {
			sum += a * l.rule.Of(z, ys[i])
		}
	}
	return sum
}

// Tabulate returns the matrix of L(zs[i], ys[j]).
func (l *Loss) Tabulate(ctx context.Context, zs []any, ys []any) (linalg.Matrix, error) {
	ctx, bar := progress.Start(ctx, "tabulating the loss", len(zs))
	defer bar.Finish()
	table := linalg.New(len(zs), len(ys))
	return table, linalg.Each(ctx, len(zs), l.Serial, func(i int) (err error) {
		for j, y := range ys {
			if table.Data[i*table.Stride+j], err = l.FiniteValue(zs[i], y); err != nil {
				return fmt.Errorf("%s: %w", l.Name, err)
			}
		}
		bar.Add(1)
		return nil
	})
}

// Profile embeds each label by its losses at a few of the labels.
func (l *Loss) Profile(ctx context.Context, ys []any) (*embedding.Embedding, error) {
	const size = 64
	var candidates, zs []any
	if l.SameType() {
		candidates = ys
	}
	for _, z := range order.Pick(candidates, random.Sample(0, len(candidates), size)) {
		if l.Predictions.Member(z) == nil {
			zs = append(zs, z)
		}
	}
	if len(zs) == 0 {
		zs = l.Predictions.Sample(random.New(0), size)
	}
	if len(zs) == 0 {
		return nil, fmt.Errorf("cannot embed the labels of %s: there is no way to draw %s", l.Name, l.Predictions.Name)
	}
	table, err := l.Tabulate(ctx, zs, ys)
	floats.Scale(1/math.Sqrt(float64(len(zs))), table.Data)
	return embedding.Dense(table.Transpose().ToRows()), err
}
