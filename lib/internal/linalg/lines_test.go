package linalg

import (
	"math/rand/v2"
	"testing"
)

func TestLines(t *testing.T) {
	bothKernels(t, func(t *testing.T, rng *rand.Rand) {
		index, value := []int32{4, 0, 2}, []float64{2, -3, 0.5}
		table := make([]Line, 5)
		var step, sum Line
		for c := range step {
			step[c] = float32(rng.IntN(100))
		}
		ScatterLines(&step, table, index, value)
		GatherLines(&sum, table, index, value)
		for c := range step {
			if sum[c] != 13.25*step[c] || table[0][c] != -3*step[c] || table[1][c] != 0 {
				t.Fatalf("got the table %v and the sum %v from the step %v", table, sum, step)
			}
		}
		for _, kernel := range []func(*Line, []Line, []int32, []float64){GatherLines, ScatterLines} {
			for _, j := range []int32{-1, 5} {
				func() {
					defer func() {
						if recover() == nil {
							t.Errorf("no panic for line %d of 5", j)
						}
					}()
					kernel(&Line{1}, table, []int32{1, j}, value[:2])
				}()
			}
		}
	})
}
