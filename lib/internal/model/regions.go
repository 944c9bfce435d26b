package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/structpred/structpred/lib/internal/dataset"
	"github.com/structpred/structpred/lib/internal/loss"
)

const (
	regionCells   = 96 // along each axis
	regionOutputs = 64
)

// Regions holds a model's decisions on a grid over a plane of inputs, and the
// data that lie in that plane.
type Regions struct {
	Title          string
	XLabel, YLabel string
	Outputs        []string // every output that is decided or is a point's label

	GridX, GridY []float64 // the centres of the grid's cells, increasing
	Decisions    [][]int   // Outputs[Decisions[i][j]] is decided at (GridX[j], GridY[i])

	Points [][]float64
	Labels []int // Outputs[Labels[i]] is the label of Points[i]
}

// Regions returns the model's decisions over the part of the plane that holds
// data, whose rows must have two features.
func (m *Model) Regions(ctx context.Context, data dataset.Data) (Regions, error) {
	err := m.checkTest(data)
	if err == nil {
		_, _, err = m.Encode(ctx, data)
	}
	if err != nil {
		return Regions{}, err
	}
	points := data.Dense()
	if points == nil {
		return Regions{}, errors.New("regions lie in a plane, and these inputs are not rows of numbers")
	}
	if data.PartWidth > 0 || data.Width() != 2 {
		return Regions{}, fmt.Errorf("regions lie in a plane: the rows have %d features, want 2 (see Data.Features)", len(points[0]))
	}
	r := Regions{Title: m.Learner.Name + ", for " + m.Loss.Name, XLabel: "feature 0", YLabel: "feature 1",
		GridX: gridOver(points, 0), GridY: gridOver(points, 1), Points: points}
	if len(data.FeatureNames) == 2 {
		r.XLabel, r.YLabel = data.FeatureNames[0], data.FeatureNames[1]
	}
	var cells [][]float64
	for _, y := range r.GridY {
		for _, x := range r.GridX {
			cells = append(cells, []float64{x, y})
		}
	}
	p, err := m.PredictRows(ctx, cells)
	if err != nil {
		return Regions{}, err
	}
	texts := slices.Concat(m.Loss.Labels.Texts(data.Y, m.Loss.LabelNames), m.Loss.Predictions.Texts(p.Outputs, m.Loss.LabelNames))
	if r.Outputs = inOrder(m.Loss, texts); len(r.Outputs) > regionOutputs {
		return Regions{}, fmt.Errorf("there are %d different outputs, and regions can show %d", len(r.Outputs), regionOutputs)
	}
	indices := make([]int, len(texts))
	for i, text := range texts {
		indices[i] = slices.Index(r.Outputs, text)
	}
	r.Labels, r.Decisions = indices[:data.Len()], slices.Collect(slices.Chunk(indices[data.Len():], regionCells))
	return r, nil
}

// inOrder returns the distinct texts of outputs, in the order of the space if it
// is small, so that an output keeps its colour from one picture to the next.
func inOrder(l *loss.Loss, texts []string) []string {
	texts = slices.Compact(slices.Sorted(slices.Values(texts)))
	if l.Predictions.Size <= regionOutputs {
		all := l.Predictions.Texts(slices.Collect(l.Predictions.Each), l.LabelNames)
		slices.SortStableFunc(texts, func(a, b string) int { return slices.Index(all, a) - slices.Index(all, b) })
	}
	return texts
}

// gridOver returns the centres of cells that span a column, with a margin.
func gridOver(x [][]float64, column int) []float64 {
	low, high := math.Inf(1), math.Inf(-1)
	for _, row := range x {
		low, high = min(low, row[column]), max(high, row[column])
	}
	margin := cmp.Or(0.08*(high-low), 1)
	grid := make([]float64, regionCells)
	for k := range grid {
		grid[k] = low - margin + (high-low+2*margin)*(float64(k)+0.5)/regionCells
	}
	return grid
}
