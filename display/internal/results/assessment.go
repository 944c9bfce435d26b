package results

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/lib/sp"
)

func fourDecimals(v float64) string { return strconv.FormatFloat(v, 'f', 4, 64) }

// measureText gives four decimals, or more if a small value needs them.
func measureText(v float64) string { return aligned(v, min(cmp.Or(math.Abs(v), 0.1), 0.1)) }

func report(r sp.Report) figure.Block {
	measures := figure.Table{Right: []bool{false, true}}
	for _, m := range r.Measures {
		measures.Add(m.Name, measureText(m.Value))
	}
	c := Trimmed(r.Title, measures, warnings(r.Notes))
	if r.Labels != nil {
		c.Body = figure.Column{c.Body, Trimmed("", labelScores(r.Labels, fourDecimals), nil)}
	}
	return c
}

func labelScores(labels []sp.LabelScore, write func(float64) string) figure.Table {
	table := figure.Table{Header: []string{"label", "precision", "recall", "F1", "support"}, Right: []bool{false, true, true, true, true}}
	for _, l := range labels {
		table.Add(l.Name, write(l.Precision), write(l.Recall), write(l.F1), strconv.Itoa(l.Support))
	}
	return table
}

func probabilities(p sp.Probabilities) (figure.Block, error) {
	const shown = 12
	table, err := probabilityTable(head(p, shown), func(v float64) string { return strconv.FormatFloat(v, 'f', 3, 64) })
	c := Trimmed("Probabilities", table, firstOf(shown, len(p), "row"))
	c.Subtitle = "A column for each class or label. The highest of each row is marked."
	return c, err
}

func probabilityTable(p [][]float64, write func(float64) string) (figure.Table, error) {
	columns := width(p)
	if len(p) > 0 && columns == 0 {
		return figure.Table{}, errors.New("its rows are empty or differ in length")
	}
	table := figure.Table{Header: append([]string{"row"}, figure.Numbers(columns)...), Right: slices.Repeat([]bool{true}, 1+columns)}
	for i, row := range p {
		table.Add(strconv.Itoa(i))
		highest := slices.Max(row)
		for _, v := range row {
			table.Rows[i] = append(table.Rows[i], figure.Entry{Text: write(v), Best: v == highest})
		}
	}
	return table, nil
}

func reliability(r sp.Reliability) (figure.Block, error) {
	if err := agree(size{"counts", len(r.Counts)}, size{"predicted", len(r.Predicted)}, size{"observed", len(r.Observed)}); err != nil {
		return nil, err
	}
	observed := Line(0, "observed", r.Predicted, r.Observed)
	perfect := figure.Line{Name: "perfect", X: []float64{0, 1}, Y: []float64{0, 1}, Color: figure.Gray, Dashed: true}
	counts := figure.Columns{Width: 0.09, Color: figure.Sky}
	table := figure.Table{Header: []string{"predicted", "observed", "count"}, Right: []bool{true, true, true}}
	for k, n := range r.Counts {
		counts.X, counts.Y = append(counts.X, (max(math.Ceil(10*r.Predicted[k]), 1)-0.5)/10), append(counts.Y, float64(n))
		table.Add(fourDecimals(r.Predicted[k]), fourDecimals(r.Observed[k]), strconv.Itoa(n))
	}
	x := figure.Axis{Label: "predicted probability", Min: 0, Max: 1}
	diagram := figure.Plot{X: x, Y: figure.Axis{Label: "share that came true", Min: 0, Max: 1}, Marks: []figure.Mark{perfect, observed}, Width: 260, Height: 260}
	sizes := figure.Plot{X: x, Y: figure.Axis{Label: "forecasts"}, Marks: []figure.Mark{counts}, Width: 260, Height: 260}
	return figure.Caption{
		Title:    "Reliability for " + r.Of,
		Subtitle: fmt.Sprintf("The calibration error is %.4f, and the log loss %.4f.", r.Error, r.LogLoss),
		Body:     figure.Either{Picture: figure.Row{diagram, sizes}, Text: figure.Column{diagram, table}},
		Notes:    warnings(r.Notes),
	}, nil
}

func importance(r sp.Importance) (figure.Block, error) {
	const shown = 20
	if err := checkImportance(r); err != nil {
		return nil, err
	}
	var names []string
	var bars figure.Bars
	notes := []string{"Rises of less than two standard errors are marked ?."}
	for _, j := range largest(r.Rises, shown) {
		name, color := r.Columns[j], figure.Blue
		if math.Abs(r.Rises[j]) < 2*r.StdErrs[j] {
			name, color = name+" ?", figure.Faint
		}
		names, bars.Values, bars.Colors = append(names, name), append(bars.Values, r.Rises[j]), append(bars.Colors, color)
	}
	if !slices.Contains(bars.Colors, figure.Faint) {
		notes = nil
	}
	if len(r.Columns) > shown {
		notes = append(notes, fmt.Sprintf("The %d that matter most, of %d columns.", shown, len(r.Columns)))
	}
	plot := figure.BarPlot(names, bars)
	plot.X.Label = "rise in risk"
	return figure.Caption{
		Title: "What shuffling each column costs", Subtitle: fmt.Sprintf("Unshuffled, the risk (%s) is %.4g.", r.Loss, r.Risk),
		Body: plot, Notes: append(notes, warnings(r.Notes)...),
	}, nil
}

func checkImportance(r sp.Importance) error {
	return agree(size{"columns", len(r.Columns)}, size{"rises", len(r.Rises)}, size{"standard errors", len(r.StdErrs)})
}
