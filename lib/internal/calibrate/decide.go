package calibrate

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// Decide returns for each row of class probabilities the z of least expected
// cost Σ_y costs[z][y]·p[y], the first in a tie.
func Decide(p, costs [][]float64) ([]int, error) {
	if err := checkCosts(costs); err != nil {
		return nil, err
	}
	decisions := make([]int, len(p))
	for i, row := range p {
		if len(row) != len(costs[0]) {
			return nil, fmt.Errorf("row %d has %d probabilities, but the costs have %d columns: costs[z][y] is the cost of deciding z when the class is y", i, len(row), len(costs[0]))
		}
		if err := checkRow(i, row); err != nil {
			return nil, err
		}
		if sum := floats.Sum(row); math.Abs(sum-1) > 1e-3 {
			return nil, fmt.Errorf("the probabilities of row %d sum to %.4g, not 1: for sets of labels use DecideLabels", i, sum)
		}
		decisions[i] = cheapest(row, costs)
	}
	return decisions, nil
}

// DecideLabels decides each label by itself, as one of the classes absent (0) and present (1).
func DecideLabels(p, costs [][]float64) ([][]bool, error) {
	if err := checkCosts(costs); err != nil {
		return nil, err
	}
	if len(costs) != 2 || len(costs[0]) != 2 {
		return nil, fmt.Errorf("the costs are %d×%d, want 2×2: a label is absent (0) or present (1)", len(costs), len(costs[0]))
	}
	sets := make([][]bool, len(p))
	for i, row := range p {
		if err := checkRow(i, row); err != nil {
			return nil, err
		}
		sets[i] = make([]bool, len(row))
		for j, v := range row {
			sets[i][j] = cheapest([]float64{1 - v, v}, costs) == 1
		}
	}
	return sets, nil
}

func cheapest(p []float64, costs [][]float64) (best int) {
	least := math.Inf(1)
	for z, row := range costs {
		if cost := floats.Dot(row, p); cost < least {
			best, least = z, cost
		}
	}
	return best
}

func checkCosts(costs [][]float64) error {
	if len(costs) == 0 {
		return errors.New("there are no costs")
	}
	for z, row := range costs {
		if len(row) != len(costs[0]) {
			return fmt.Errorf("row %d has %d costs, but row 0 has %d", z, len(row), len(costs[0]))
		}
		if !finite(row) {
			return fmt.Errorf("row %d of the costs is %v, want finite numbers", z, row)
		}
	}
	return nil
}

func checkRow(i int, p []float64) error {
	for _, v := range p {
		if !(v >= 0 && v <= 1) {
			return fmt.Errorf("row %d holds %v, which is no probability", i, v)
		}
	}
	return nil
}
