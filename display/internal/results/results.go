// Package results describes the figure of each of the library's results.
package results

import (
	"fmt"
	"slices"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/lib/sp"
)

// Figure returns the figure of v, or nil if v is not a result. Results are
// plain values that anyone can build, so it fails for one whose parts disagree.
func Figure(v any) (figure.Block, error) {
	switch v := v.(type) {
	case sp.Convergence:
		return convergence(v)
	case sp.Coverage:
		return coverage(v)
	case sp.Curve:
		return curve(v)
	case sp.Decoded:
		return decoded(v)
	case sp.Decomposition:
		return decomposition(v)
	case sp.Explanation:
		return explanation(v)
	case sp.Importance:
		return importance(v)
	case []sp.LabelScore:
		return Trimmed("", labelScores(v, fourDecimals), nil), nil
	case sp.LossMatrix:
		return lossMatrix(v), nil
	case sp.Probabilities:
		return probabilities(v)
	case sp.Rates:
		return curve(v.Curve)
	case sp.Regions:
		return regions(v)
	case sp.Reliability:
		return reliability(v)
	case sp.Report:
		return report(v), nil
	case sp.Table:
		return comparison(v)
	case sp.Triangle:
		return triangle(v)
	case sp.Tuning:
		return tuning(v)
	case sp.Weights:
		return weights(v), nil
	case sp.Summary:
		return summary(v), nil
	case conformal:
		return radii(v)
	case interface{ Summary() sp.Summary }:
		return withPreview(summary(v.Summary()), v), nil
	}
	return nil, nil
}

// A size is the length of one part of a result.
type size struct {
	what string
	n    int
}

// agree checks that the others have the length of the first.
func agree(first size, others ...size) error {
	for _, other := range others {
		if other.n != first.n {
			return fmt.Errorf("got %d %s and %d %s, want as many of each", first.n, first.what, other.n, other.what)
		}
	}
	return nil
}

func column(rows [][]float64, j int) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = row[j]
	}
	return values
}

// width returns the length that all rows share, or 0.
func width[Row ~[]T, T any](rows []Row) int {
	if len(rows) == 0 || slices.ContainsFunc(rows, func(row Row) bool { return len(row) != len(rows[0]) }) {
		return 0
	}
	return len(rows[0])
}

func nameOf(j int, names []string) string {
	if j >= 0 && j < len(names) {
		return names[j]
	}
	return fmt.Sprint(j)
}

func featureName(j int, names []string) string {
	if j < len(names) {
		return names[j]
	}
	return fmt.Sprint("feature ", j)
}

func head[T any](values []T, n int) []T { return values[:min(n, len(values))] }

// firstOf says how much of something is shown, unless all of it is.
func firstOf(shown, total int, noun string) []string {
	if shown >= total {
		return nil
	}
	return []string{fmt.Sprintf("The first %d of %s.", shown, figure.Count(total, noun))}
}

// largest returns the indices of the n largest values, largest first.
func largest(values []float64, n int) []int {
	var top []int
	for i, v := range values {
		if at := slices.IndexFunc(top, func(j int) bool { return v > values[j] }); at >= 0 {
			top = head(slices.Insert(top, at, i), n)
		} else if len(top) < n && figure.Finite(v) {
			top = append(top, i)
		}
	}
	return top
}
