package main

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/structpred/structpred/lib/internal/kernel"
	"github.com/structpred/structpred/lib/internal/rows"
)

const height, columns = 16, 8

// blurred returns the words with each letter smoothed by a Gaussian whose standard
// deviation is width pixels, so that strokes that nearly meet count as alike.
func blurred(data words, width float64) words {
	if width == 0 {
		return data
	}
	weights := make([]float64, height)
	for d := range weights {
		weights[d] = math.Exp(-float64(d*d)/(2*width*width)) / (width * math.Sqrt(2*math.Pi))
	}
	data.X = slices.Clone(data.X)
	across := make([]float64, height*columns)
	for i, word := range data.X {
		data.X[i] = make([]float64, len(word))
		for from := 0; from < len(word); from += height * columns {
			clear(across)
			for p, ink := range word[from:][:height*columns] {
				for c := 0; c < columns && ink != 0; c++ {
					across[p-p%columns+c] += ink * weights[max(c-p%columns, p%columns-c)]
				}
			}
			for r := range height {
				for other := range height {
					floats.AddScaled(data.X[i][from+r*columns:][:columns], weights[max(r-other, other-r)], across[other*columns:][:columns])
				}
			}
		}
	}
	return data
}

func meanSquaredDistance(ctx context.Context, data words) (float64, error) {
	squared, _, err := kernel.MeanDistances(ctx, rows.Dense(slices.Collect(slices.Chunk(slices.Concat(data.X...), data.PartWidth))))
	return squared, err
}
