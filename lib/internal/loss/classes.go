package loss

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/structpred/structpred/lib/internal/linalg"
	"github.com/structpred/structpred/lib/internal/output"
)

func init() {
	register("cost matrix", CostMatrix{})
	register("ordinal", Ordinal{})
}

// CostMatrix is L(z, y) = Costs[z][y].
type CostMatrix struct{ Costs [][]float64 }

func (c CostMatrix) Define() (Info, Rule) {
	info := Info{Name: "cost matrix", Formula: "costs[z][y]"}
	if len(c.Costs) == 0 || len(c.Costs[0]) == 0 {
		info.Fault = errors.New("the table is empty")
		return info, nil
	}
	for z, row := range c.Costs {
		if len(row) != len(c.Costs[0]) {
			info.Fault = fmt.Errorf("row %d has %d costs, but row 0 has %d", z, len(row), len(c.Costs[0]))
		} else if y := slices.IndexFunc(row, func(c float64) bool { return !linalg.Finite(c) }); y >= 0 {
			info.Fault = fmt.Errorf("costs[%d][%d] is %v", z, y, row[y])
		}
	}
	info.Predictions, info.Labels = output.Classes(len(c.Costs)), output.Classes(len(c.Costs[0]))
	info.Digest = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, c.Costs)))
	return info, c
}

func (c CostMatrix) Of(z, y any) float64 { return c.Costs[z.(int)][y.(int)] }

// Ordinal is |z − y|, which counts the thresholds t that lie between z and y.
type Ordinal struct{ Classes int }

func (o Ordinal) Define() (Info, Rule) {
	info := on(output.Classes(o.Classes), "ordinal", "|z − y|")
	if info.Ordered = true; o.Classes < 2 {
		info.Fault = fmt.Errorf("the number of classes is %d, want 2 or more", o.Classes)
	}
	return info, o
}

func (Ordinal) Of(z, y any) float64 { return math.Abs(float64(z.(int) - y.(int))) }

// addSides adds weight·(±1) for the side of each threshold that the class lies on.
func (o Ordinal) addSides(row []float64, weight float64, class any) {
	for t := range o.Classes - 1 {
		row[t] += weight * (2*linalg.Indicator(class.(int) > t) - 1)
	}
}

// Bind walks up the classes; passing threshold t lowers the risk by theta[t].
func (o Ordinal) Bind(_ context.Context, ys []any) (Decoder, error) {
	return direct(embed(ys, o.Classes-1, o.addSides), func(theta []float64) any {
		best, risk, least := 0, 0.0, 0.0
		for t, gain := range theta {
			if risk -= gain; risk < least {
				best, least = t+1, risk
			}
		}
		return best
	}), nil
}

func (o Ordinal) Affine() (Affine, error) {
	r := float64(o.Classes - 1)
	return Affine{Rank: r, C: r / 2, MaxF: math.Sqrt(r) / 2, MaxU: 1, F: times(-0.5, o.addSides), U: times(1, o.addSides)}, nil
}

// Misgivings warns of a loss on ordered classes whose names are in the order of
// the alphabet, as a reader numbers them when it is not told otherwise.
func (l *Loss) Misgivings(names []string) []string {
	if !l.Ordered || len(names) < 3 || !slices.IsSorted(names) && !slices.IsSortedFunc(names, compareFolded) || countsUp(names) {
		return nil
	}
	return []string{fmt.Sprintf("the loss takes the classes to be in the order %s, which is that of the alphabet: "+
		"if that is wrong, read the file with sp.LabelNames(…), lowest first", strings.Join(names[:min(len(names), 8)], " < "))}
}

func compareFolded(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }

var firstNumber = regexp.MustCompile(`-?\d+(\.\d+)?`)

// countsUp reports whether the names give their own order: by single letters,
// or by numbers that rise.
func countsUp(names []string) bool {
	if !slices.ContainsFunc(names, func(name string) bool { return utf8.RuneCountInString(name) > 1 }) {
		return !slices.Contains(names, "L") || !slices.Contains(names, "M") // not low, medium, high, nor small, medium, large
	}
	last := math.Inf(-1)
	for _, name := range names {
		number, err := strconv.ParseFloat(firstNumber.FindString(name), 64)
		if err != nil || number <= last {
			return false
		}
		last = number
	}
	return true
}
