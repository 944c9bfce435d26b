package online

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
)

// The minimum of (1/n) Σ (w − y_i)² + λw² is at mean(y)/(1 + λ).
func TestRunNearsTheMinimum(t *testing.T) {
	for _, lambda := range []float64{0, 0.5, 2} {
		w := []float32{0}
		d := NewDescent(w, 0.2)
		err := d.Run(t.Context(), Settings{Lambda: lambda, Passes: 3000}, 16, func(i int) { d.Step(0, 2*(w[0]-float32(i)/5)) }, nil)
		if want := 1.5 / (1 + lambda); err != nil || math.Abs(float64(w[0])-want) > 0.01 {
			t.Errorf("λ = %v: got %v, %v, want %v", lambda, w[0], err, want)
		}
	}
}

func TestRunStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	visits := 0
	err := NewDescent(nil, 1).Run(ctx, Settings{Passes: 5}, 100, func(int) { visits++; cancel() }, nil)
	if !errors.Is(err, context.Canceled) || visits != 1 {
		t.Errorf("got %v after %d visits", err, visits)
	}
}

func TestRareFeaturesKeepTheirOwnClasses(t *testing.T) {
	const classes, common = 100, 7
	table := Table{Classes: classes}
	var items []Item
	for i := range 1000 {
		items = append(items, table.Add([]uint64{common, uint64(1+i/2) << 5}, i%classes))
	}
	if err := table.Allot([][]Item{items}, 3); err != nil || len(table.Weights) != classes+1000+3 {
		t.Fatalf("got %d weights, %v", len(table.Weights), err)
	}
	table.Step(NewDescent(table.Weights, 1), items[5].Features, slices.Repeat([]float64{-1e3}, classes))
	table.Index.slots = nil
	if err := table.Restore(3); err != nil {
		t.Fatal(err)
	}
	got, want := make([]float64, classes), slices.Repeat([]float64{1}, classes)
	want[4], want[5] = 2, 2
	if table.Score(got, table.Known(nil, []uint64{3 << 5, 9, common})); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if table.Listed = table.Listed[:10]; table.Restore(3) == nil {
		t.Error("a table that was cut short is accepted")
	}
}
