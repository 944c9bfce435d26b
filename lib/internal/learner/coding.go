package learner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/embedding"
	"github.com/structpred/structpred/lib/internal/joint"
	"github.com/structpred/structpred/lib/internal/limit"
	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/loss"
	"github.com/structpred/structpred/lib/internal/output"
	"github.com/structpred/structpred/lib/internal/rows"
	"github.com/structpred/structpred/lib/internal/surrogate"
)

const (
	// maxCoded is the most labels that get one-hot or simplex codes.
	maxCoded = 1 << 12

	// LossCoding covers all labels if there are at most this many, and otherwise
	// those seen in training.
	maxCodedUnseen = 1 << 8
)

// A Coder is a framework made ready for some labels.
type Coder struct {
	Loss   surrogate.Loss
	Decode func(ctx context.Context, g []float64) (any, error)
	ByItem bool                           // g_j is the score of class j, or of label j of a set
	code   func(y any) ([]float64, error) // must not be changed
	bound  []any                          // the labels that Bind needs to make it again; nil if any will do
}

// Codes returns the code of each label.
func (c *Coder) Codes(ys []any) ([][]float64, error) {
	codes := make([][]float64, len(ys))
	for i, y := range ys {
		var err error
		if codes[i], err = c.code(y); err == nil {
			err = rows.Check(codes[i], max(len(codes[0]), 1), false, "the first code has")
		}
		if err != nil {
			return nil, fmt.Errorf("the code of label %d: %w", i, err)
		}
	}
	return codes, nil
}

// Bind prepares the framework for a loss and its training labels.
func (f Framework) Bind(ctx context.Context, l *loss.Loss, ys []any) (*Coder, error) {
	if err := f.check(l); err != nil {
		return nil, err
	}
	if f.usesDecoder() {
		return f.bindDecoder(ctx, l, ys)
	}
	encode, decode := f.Encode, f.Decode
	if !f.Own {
		if encode, decode = signCoding(&l.Labels); encode == nil || l.Predictions.Name != l.Labels.Name {
			return nil, fmt.Errorf("sign coding serves two classes or label sets, but %s predicts %s from %s", l.Name, l.Predictions.Name, l.Labels.Name)
		}
	}
	objective, err := f.Surrogate.On(SignCoding, 2)
	return &Coder{
		Loss: objective, ByItem: !f.Own,
		code: func(y any) ([]float64, error) {
			code := slices.Clone(encode(y))
			return code, f.Surrogate.checkSigns(code)
		},
		Decode: func(_ context.Context, g []float64) (any, error) {
			z := decode(slices.Clone(g))
			if err := l.Predictions.Member(z); err != nil {
				return z, fmt.Errorf("the decoding left its space: %w", err)
			}
			return output.Clone(z), nil
		},
	}, err
}

// signCoding returns the functions for two classes or for sets, and otherwise nils.
func signCoding(labels *output.Space) (encode func(any) []float64, decode func([]float64) any) {
	switch size := labels.Shape.Size; {
	case labels.Type == output.Class && size == 2:
		return func(y any) []float64 { return []float64{float64(2*y.(int) - 1)} }, func(g []float64) any { return int(linalg.Indicator(g[0] > 0)) }
	case labels.Type == output.Set && size > 0:
		return func(y any) []float64 {
			code := make([]float64, size)
			output.AddSigns(code, 1, y.([]bool))
			return code
		}, func(g []float64) any { return joint.BestSet(g) }
	}
	return nil, nil
}

// bindDecoder binds the codings that end in the loss's own decoder.
func (f Framework) bindDecoder(ctx context.Context, l *loss.Loss, ys []any) (*Coder, error) {
	c, labels := new(Coder), &l.Labels
	switch {
	case f.Coding == LossCoding && labels.Size > maxCodedUnseen:
		c.bound, _ = labels.Distinct(ys)
		ys = c.bound
	case labels.Size < 2 || labels.Size > maxCoded:
		return c, fmt.Errorf("%v serves 2 to %d labels, which the %s are not: see LossCoding", f.Coding, maxCoded, labels.Name)
	default:
		ys = slices.Collect(labels.Each)
	}
	d, err := l.Bind(ctx, ys, nil)
	if err != nil {
		return c, err
	}
	if c.Loss, err = f.Surrogate.On(f.Coding, len(ys)); err != nil {
		return c, err
	}
	codes, link, err := linkTo(d.U, f.Coding, c.Loss)
	if err != nil {
		return c, err
	}
	c.ByItem = f.Coding == OneHotCoding && labels.Type == output.Class
	index := labels.Index(ys)
	c.code = func(y any) ([]float64, error) {
		i, ok := index[labels.KeyOf(y)]
		if !ok {
			return nil, fmt.Errorf("%s was not seen in training, and has no code", labels.Text(y, l.LabelNames))
		}
		return codes[i], nil
	}
	c.Decode = func(ctx context.Context, g []float64) (any, error) { return d.Decode(ctx, link(g)) }
	return c, nil
}

// linkTo returns the code of each row of u, and the map from g to the θ that it estimates.
func linkTo(u *embedding.Embedding, coding Coding, loss surrogate.Loss) (codes [][]float64, link func(g []float64) []float64, err error) {
	if coding == LossCoding {
		return linkByCoordinate(u, loss)
	}
	same := func(v []float64) []float64 { return v }
	scores, probabilities := same, same
	if coding == SimplexCoding {
		simplex := surrogate.NewSimplex(u.Rows)
		codes, scores, probabilities = simplex, simplex.Scores, simplex.Probabilities
	} else {
		codes = slices.Collect(slices.Chunk(embedding.Identity(u.Rows).Block(0, u.Rows).Data, u.Rows))
	}
	return codes, func(g []float64) []float64 {
		if loss.Mean != nil {
			return u.Sum(probabilities(loss.Mean(g)))
		}
		theta := make([]float64, u.Width)
		u.Add(theta, 1, floats.MaxIdx(scores(g)))
		return theta
	}, nil
}

func linkByCoordinate(u *embedding.Embedding, loss surrogate.Loss) ([][]float64, func([]float64) []float64, error) {
	if loss.Mean == nil {
		return nil, nil, errors.New("LossCoding needs a surrogate that estimates a mean: the squared or the logistic")
	}
	if err := limit.Table(u.Rows, u.Width); err != nil {
		return nil, nil, err
	}
	codes := slices.Collect(slices.Chunk(u.Block(0, u.Rows).Data, max(u.Width, 1)))
	if loss.Quadratic {
		return codes, loss.Mean, nil
	}
	middle, half := make([]float64, u.Width), make([]float64, u.Width)
	for j := range middle {
		low, high := codes[0][j], codes[0][j]
		for _, code := range codes {
			low, high = min(low, code[j]), max(high, code[j])
		}
		middle[j], half[j] = (low+high)/2, (high-low)/2
		for _, code := range codes {
			if code[j] -= middle[j]; half[j] > 0 {
				code[j] = min(max(code[j]/half[j], -1), 1)
			}
		}
	}
	return codes, func(g []float64) []float64 {
		theta := loss.Mean(g)
		floats.Mul(theta, half)
		floats.Add(theta, middle)
		return theta
	}, nil
}
