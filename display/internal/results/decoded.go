package results

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/lib/sp"
)

const (
	listedRows = 10
	maxClasses = 128 // of a confusion matrix
)

func decoded(d sp.Decoded) (figure.Block, error) {
	length := func(outputs any) int {
		if v := reflect.ValueOf(outputs); v.Kind() == reflect.Slice {
			return v.Len()
		}
		return 0
	}
	rows := len(d.Losses)
	err := agree(size{"losses", rows}, size{"predictions", length(d.Predicted)}, size{"labels", length(d.Truth)},
		size{"predictions in words", len(d.PredictedText)}, size{"labels in words", len(d.TruthText)})
	if err == nil && d.X != nil {
		err = agree(size{"losses", rows}, size{"inputs", len(d.X)})
	}
	if err == nil && d.Texts != nil {
		err = agree(size{"losses", rows}, size{"texts", len(d.Texts)})
	}
	if err != nil {
		return nil, err
	}
	if rows == 0 {
		return figure.Caption{Title: "Nothing was decoded"}, nil
	}
	body := outputsBesideTruth(d)
	if body == nil {
		body = listing(d, nil)
	}
	if d.Texts != nil {
		body = figure.Column{body, worstTexts(d)}
	}
	return figure.Caption{
		Title:    "Decoded for " + d.Loss,
		Subtitle: fmt.Sprintf("risk %.4g on %s", d.Risk, figure.Count(rows, "row")),
		Body:     body, Notes: warnings(d.Notes),
	}, nil
}

// both returns the predictions and the labels if they are of type T.
func both[T any](d sp.Decoded) (predicted, truth []T, ok bool) {
	predicted, _ = d.Predicted.([]T)
	truth, _ = d.Truth.([]T)
	return predicted, truth, predicted != nil && truth != nil
}

// outputsBesideTruth returns the picture for the outputs' kind, or nil if there is none.
func outputsBesideTruth(d sp.Decoded) figure.Block {
	if d.Sentences != nil {
		return sentences(d)
	}
	if z, y, ok := both[int](d); ok {
		return classes(d, z, y)
	}
	if z, y, ok := both[sp.Set](d); ok {
		return sets(d, z, y)
	}
	if z, y, ok := both[sp.Sequence](d); ok {
		return sequences(d, z, y)
	}
	if z, y, ok := both[sp.Grid](d); ok {
		return grids(d, z, y)
	}
	if z, y, ok := both[sp.Pose](d); ok {
		return poses(d, z, y)
	}
	if z, y, ok := both[float64](d); ok {
		return reals(d, z, y)
	}
	if z, y, ok := both[sp.Histogram](d); ok {
		return histograms(d, floatRows(z), floatRows(y))
	}
	if z, y, ok := both[sp.Vector](d); ok {
		return vectors(d, floatRows(z), floatRows(y))
	}
	if z, ok := d.Predicted.([]sp.Ranking); ok {
		return rankings(d, z)
	}
	return nil
}

func floatRows[T ~[]float64](outputs []T) [][]float64 {
	rows := make([][]float64, len(outputs))
	for i, output := range outputs {
		rows[i] = output
	}
	return rows
}

// sample picks up to n rows to show, and says which they are. They are the first
// rows, so that pictures of two models can be compared, and then the worst, so
// that there are errors to see.
func sample(d sp.Decoded, n int) (rows []int, notes []string) {
	total, first := len(d.Losses), n-n/3
	if total > n {
		for _, i := range largest(d.Losses[first:], n-first) {
			if d.Losses[first+i] > roundingError {
				rows = append(rows, first+i)
			}
		}
	}
	if rows == nil {
		return upTo(min(n, total)), firstOf(n, total, "row")
	}
	note := fmt.Sprintf("The first %d of %d rows, then the %d worst of the others.", first, total, len(rows))
	return append(upTo(first), rows...), []string{note}
}

func upTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

func pick[T any](values []T, indices []int) []T {
	picked := make([]T, len(indices))
	for k, i := range indices {
		picked[k] = values[i]
	}
	return picked
}

func rowNames(rows []int) []string {
	names := make([]string, len(rows))
	for k, i := range rows {
		names[k] = fmt.Sprint(i)
	}
	return names
}

// roundingError is what a loss such as 1 − NDCG can give for a perfect prediction.
const roundingError = 1e-15

func lossText(loss float64) string {
	if math.Abs(loss) < roundingError {
		return "0"
	}
	return figure.Number(loss)
}

// listing returns some rows in words, with the errors of row i if errors is not nil.
func listing(d sp.Decoded, errors func(i int) string) figure.Caption {
	table := figure.Table{Header: []string{"row", "true", "decoded", "loss"}, Right: []bool{true, false, false, true}, Squeeze: true}
	if errors != nil {
		table.Header, table.Right = append(table.Header, "errors"), append(table.Right, false)
	}
	rows, notes := sample(d, listedRows)
	for _, i := range rows {
		row := []figure.Entry{{Text: fmt.Sprint(i)}, {Text: d.TruthText[i]}, {Text: d.PredictedText[i]}, {Text: lossText(d.Losses[i])}}
		if errors != nil {
			row = append(row, figure.Entry{Text: errors(i), Color: figure.Red})
		} else if d.Losses[i] > roundingError {
			row[3].Color = figure.Red
		}
		table.Rows = append(table.Rows, row)
	}
	return figure.Caption{Body: table, Notes: notes}
}

// classes returns a confusion matrix, and for images the first mistakes.
func classes(d sp.Decoded, predicted, truth []int) figure.Block {
	names := map[int]string{}
	for i := range truth {
		names[predicted[i]] = d.PredictedText[i]
	}
	for i := range truth {
		names[truth[i]] = d.TruthText[i]
	}
	rows := slices.Compact(slices.Sorted(slices.Values(truth)))
	columns := slices.Compact(slices.Sorted(slices.Values(slices.Concat(rows, predicted))))
	if len(columns) > maxClasses {
		return nil
	}
	counts := make([]float64, len(rows)*len(columns))
	var mistakes []int
	for i := range truth {
		row, _ := slices.BinarySearch(rows, truth[i])
		column, _ := slices.BinarySearch(columns, predicted[i])
		if counts[row*len(columns)+column]++; truth[i] != predicted[i] {
			mistakes = append(mistakes, i)
		}
	}
	// Square roots keep a few mistakes visible beside many right answers.
	shades, most := make([]float64, len(counts)), slices.Max(counts)
	for k, n := range counts {
		if n > 0 {
			shades[k] = 0.15 + 0.85*math.Sqrt(n/most)
		}
		if rows[k/len(columns)] != columns[k%len(columns)] {
			shades[k] *= -1
		}
	}
	cells := figure.Cells{Rows: len(rows), Columns: len(columns), Values: shades, Scale: figure.Scale{Max: 1}.Signed(), Tiled: true}
	cells.Text = func(i, j int) string {
		if n := counts[i*len(columns)+j]; n > 0 {
			return figure.Number(n)
		}
		return "·"
	}
	named := func(classes []int) []string {
		texts := make([]string, len(classes))
		for i, k := range classes {
			texts[i] = names[k]
		}
		return texts
	}
	plot := figure.MatrixPlot(cells, named(rows), named(columns), min(max(300, 20*float64(len(columns))), 540))
	plot.Title = fmt.Sprintf("Confusion matrix: %d of %d differ", len(mistakes), len(truth))
	plot.X.Label, plot.Y.Label, plot.NoLegend = "decoded", "true", true
	if len(columns) <= 5 { // there is room to write names level
		plot.Width = 72 * float64(len(columns))
	}
	if d.ImageWidth == 0 || d.X == nil || mistakes == nil {
		return plot
	}
	return figure.Row{plot, figure.Either{Picture: mistakenImages(d, head(mistakes, 15))}}
}

func mistakenImages(d sp.Decoded, rows []int) figure.Block {
	var galleries figure.Column
	grays := figure.Grays(head(d.X, 200)...)
	for chunk := range slices.Chunk(rows, 5) {
		gallery := figure.Gallery{Names: []string{"", "true", "decoded"}, Size: 56, Gap: 8}
		for _, i := range chunk {
			gallery.Columns = append(gallery.Columns, []figure.Tile{
				figure.ImageOf(d.X[i], d.ImageWidth, grays), figure.Ink.Label(d.TruthText[i]), figure.Red.Label(d.PredictedText[i]),
			})
		}
		galleries = append(galleries, gallery)
	}
	return figure.Caption{Heading: "The first mistakes", Body: galleries}
}
