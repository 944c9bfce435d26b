package main

import (
	"slices"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/sp"
)

// coverage makes conformal sets for each order of the rows, whose first part
// trains, whose second calibrates and whose third tests. Its answer has a row
// for each: the share of the sets that hold the truth, and their mean size.
func coverage(j *job) {
	data, orders, ends := sp.Data[int]{X: j.read("x").ToRows(), Y: whole(j.read("classes").Data)}, j.read("orders"), whole(j.read("ends").Data)
	loss, level, answer := sp.Classes(slices.Max(data.Y)+1).ZeroOne(), j.read("level").At(0, 0), linalg.New(orders.Rows, 2)
	for k := range orders.Rows {
		order := whole(orders.Row(k))
		train, held, test := must(data.Rows(order[:ends[0]]...)), must(data.Rows(order[ends[0]:ends[1]]...)), must(data.Rows(order[ends[1]:]...))
		model := must(loss.Auto().Fit(j.ctx, train))
		for i, set := range must(must(model.Conformal(j.ctx, held, level)).Sets(j.ctx, test)) {
			answer.Row(k)[0] += linalg.Indicator(slices.Contains(set, test.Y[i])) / float64(test.Len())
			answer.Row(k)[1] += float64(len(set)) / float64(test.Len())
		}
	}
	j.write("answer", answer)
}

func whole(values []float64) []int {
	numbers := make([]int, len(values))
	for i, v := range values {
		numbers[i] = int(v)
	}
	return numbers
}
