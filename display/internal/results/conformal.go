package results

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/lib/sp"
)

// A conformal is an sp.Conformal of any types.
type conformal interface {
	Summary() sp.Summary
	Curve() sp.Curve
}

func radii(c conformal) (figure.Block, error) {
	caption := summary(c.Summary())
	plot, _, err := curvePlot(c.Curve())
	if plot.Width, plot.Height = 360, 180; len(plot.Marks) > 0 {
		caption.Body = figure.Column{caption.Body, plot}
	}
	return caption, err
}

func coverage(c sp.Coverage) (figure.Block, error) {
	var plots figure.Row
	if c.Sizes != nil {
		if err := agree(size{"losses", len(c.Losses)}, size{"sizes", len(c.Sizes)}, size{"sizes from the first example on", max(len(c.Sizes), len(c.Examples))}); err != nil {
			return nil, err
		}
		plots = append(plots, setSizes(c.Sizes))
	}
	if plots = append(plots, withinRadius(c)); c.Truth != nil {
		if err := agree(size{"losses", len(c.Losses)}, size{"predictions", len(c.Predicted)}, size{"truths", len(c.Truth)}); err != nil {
			return nil, err
		}
		plots = append(plots, aroundPredictions(c))
	}
	caption := summary(c.Summary())
	body := figure.Column{caption.Body, plots}
	if c.Sizes != nil && c.Examples != nil {
		body = append(body, setExamples(c))
	}
	caption.Body = body
	return caption, nil
}

// setSizes counts the sets of each size, or if those vary widely of each power of two.
func setSizes(sizes []int) figure.Plot {
	doubling := len(sizes) > 0 && slices.Max(sizes) > 12
	var names []string
	var bars figure.Bars
	high := -1
	for _, size := range slices.Sorted(slices.Values(sizes)) {
		if size > high {
			name := strconv.Itoa(size)
			if high = size; doubling && size > 2 {
				high = 1 << bits.Len(uint(size-1))
				name = fmt.Sprintf("%d–%d", high/2+1, high)
			}
			names, bars.Values = append(names, name), append(bars.Values, 0)
		}
		if len(bars.Values) > 0 {
			bars.Values[len(bars.Values)-1]++
		}
	}
	plot := figure.BarPlot(names, bars)
	plot.Title, plot.X.Label, plot.Width = "Sizes of the sets", "rows", 240
	return plot
}

// withinRadius draws the share of the rows whose loss is at most each value.
func withinRadius(c sp.Coverage) figure.Plot {
	losses, steps := slices.Sorted(slices.Values(c.Losses)), figure.Line{Color: figure.Blue}
	below := 0.0
	for i, v := range losses {
		if share := float64(i+1) / float64(len(losses)); i+1 == len(losses) || losses[i+1] > v {
			steps.X, steps.Y, below = append(steps.X, v, v), append(steps.Y, below, share), share
		}
	}
	radius := figure.Line{Name: "radius", X: []float64{c.Radius, c.Radius}, Y: []float64{0, 1}, Color: figure.Red, Dashed: true}
	asked := figure.Line{Name: "asked for", X: []float64{min(0, c.Radius), c.Radius}, Y: []float64{c.Level, c.Level}, Color: figure.Gray, Dashed: true}
	if len(losses) > 0 {
		asked.X = []float64{min(losses[0], c.Radius), max(losses[len(losses)-1], c.Radius)}
	}
	return figure.Plot{
		Title: "Rows within each loss", X: figure.Axis{Label: "loss: " + c.Loss}, Y: figure.Axis{Label: "share of rows"},
		Marks: []figure.Mark{steps, radius, asked}, Width: 280, Height: 170,
	}
}

func aroundPredictions(c sp.Coverage) figure.Plot {
	const shown = 2000
	sides := []figure.Points{{Name: "within the radius", Color: figure.Blue, Shape: figure.Dot}, {Name: "beyond it", Color: figure.Red, Shape: figure.Cross}}
	for i, v := range head(c.Losses, shown) {
		side := &sides[0]
		if v > c.Radius {
			side = &sides[1]
		}
		side.X, side.Y = append(side.X, c.Predicted[i]), append(side.Y, c.Truth[i])
	}
	title := "Each row"
	if len(c.Losses) > shown {
		title = fmt.Sprintf("The first %d rows", shown)
	}
	return figure.Plot{Title: title, X: figure.Axis{Label: "prediction"}, Y: figure.Axis{Label: "truth"}, Marks: []figure.Mark{sides[0], sides[1]}, Width: 280, Height: 170}
}

func setExamples(c sp.Coverage) figure.Block {
	table := figure.Table{Header: []string{"row", "truth", "in", "set"}, Right: []bool{true, false, false, false}, Squeeze: true}
	for i, e := range head(c.Examples, MaxRows) {
		members, verdict := strings.Join(e.Members, "; "), figure.Entry{Text: "yes"}
		if more := c.Sizes[i] - len(e.Members); more > 0 {
			members += fmt.Sprintf(" and %d more", more)
		}
		if !e.Covered {
			verdict = figure.Entry{Text: "no", Color: figure.Red}
		}
		table.Rows = append(table.Rows, []figure.Entry{{Text: strconv.Itoa(i)}, {Text: e.Truth}, verdict, {Text: members}})
	}
	return table
}
