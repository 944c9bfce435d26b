package loss

import "github.com/structpred/structpred/lib/internal/embedding"

// A features adds a multiple of an output's features to a row. One usually
// serves as a loss's embedding and as both factors of its decomposition.
type features func(row []float64, weight float64, v any)

// embed returns the embedding whose rows are the labels' features.
func embed(ys []any, width int, add features) *embedding.Embedding {
	return embedding.New(len(ys), width, func(theta []float64, weight float64, i int) { add(theta, weight, ys[i]) })
}

// times returns a factor of a decomposition: a multiple of the features.
func times(weight float64, add features) func(row []float64, v any) {
	return func(row []float64, v any) { add(row, weight, v) }
}
