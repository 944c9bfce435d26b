package results

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/structpred/structpred/display/internal/figure"
	"github.com/structpred/structpred/lib/sp"
)

const (
	maxStems  = 1200 // beyond this, only the extremes of each stretch are drawn
	maxTipped = 150  // more stems than this have no tips
)

func weights(alpha sp.Weights) figure.Block {
	plot := stems(nil, alpha)
	plot.X.Label, plot.Width, plot.Height = "training row i", 520, 220
	var top []string
	for _, i := range largest(magnitudes(alpha), 3) {
		top = append(top, fmt.Sprintf("%s (row %d)", figure.Number(alpha[i]), i))
	}
	c := figure.Caption{Title: "Weights α(x)", Subtitle: describeWeights(alpha), Body: plot}
	if top != nil {
		c.Notes = []string{"Largest: " + strings.Join(top, ", ")}
	}
	return c
}

func describeWeights(alpha []float64) string {
	sum, negative := 0.0, 0
	for _, a := range alpha {
		if sum += a; a < 0 {
			negative++
		}
	}
	return fmt.Sprintf("%s, %d negative, with sum %s", figure.Count(len(alpha), "weight"), negative, figure.Number(sum))
}

func magnitudes(values []float64) []float64 {
	sizes := make([]float64, len(values))
	for i, v := range values {
		sizes[i] = math.Abs(v)
	}
	return sizes
}

// stems plots each weight at its x, or if x is nil at its index.
func stems(x, alpha []float64) figure.Plot {
	if x == nil {
		x = Indices(len(alpha))
	}
	lines := [2]figure.Segments{{Color: figure.Blue, Width: 1.2}, {Color: figure.Red, Width: 1.2}}
	tips := [2]figure.Points{{Color: figure.Blue, Shape: figure.Dot, Radius: 2.2}, {Color: figure.Red, Shape: figure.Dot, Radius: 2.2}}
	for _, i := range visibleStems(x, alpha) {
		sign := 0
		if alpha[i] < 0 {
			sign = 1
		}
		lines[sign].Add(x[i], 0, x[i], alpha[i])
		if len(alpha) <= maxTipped && figure.Finite(alpha[i]) {
			tips[sign].X, tips[sign].Y = append(tips[sign].X, x[i]), append(tips[sign].Y, alpha[i])
		}
	}
	return figure.Plot{Y: figure.Axis{Label: "α"}, Marks: []figure.Mark{lines[0], lines[1], tips[0], tips[1]}}
}

// visibleStems leaves out the stems that lie behind longer ones.
func visibleStems(x, alpha []float64) []int {
	var kept []int
	slots := map[int]int{} // by stretch of x and sign, a place in kept
	span := figure.ScaleOf("", x)
	for i, a := range alpha {
		slot := i
		if len(alpha) > maxStems && figure.Finite(a) {
			if slot = -2 - 2*int(maxStems*(x[i]-span.Min)/(span.Max-span.Min)/2); a < 0 {
				slot++
			}
		}
		if k, ok := slots[slot]; !ok {
			slots[slot], kept = len(kept), append(kept, i)
		} else if math.Abs(a) > math.Abs(alpha[kept[k]]) {
			kept[k] = i
		}
	}
	return kept
}

// Indices returns 0, 1, …, n−1.
func Indices(n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = float64(i)
	}
	return x
}

func explanation(e sp.Explanation) (figure.Block, error) {
	rows := len(e.X)
	if len(e.Reasons) > 0 { // they are shown without the training rows
		rows = len(e.Alpha)
	}
	if err := agree(size{"weights", len(e.Alpha)}, size{"training rows", rows}, size{"labels", len(e.Labels)}); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(e.Influential, func(i int) bool { return i < 0 || i >= len(e.Alpha) }); i >= 0 {
		return nil, fmt.Errorf("the influential row %d is not among the %d training rows", e.Influential[i], len(e.Alpha))
	}
	if len(e.Reasons) > 0 {
		return reasons(e)
	}
	e.Influential, e.Candidates = head(e.Influential, 12), head(e.Candidates, 24)
	body := figure.Row{weightsOnData(e), figure.Column{candidates(e.Candidates), influentialBars(e)}}
	if e.ImageWidth > 0 {
		body = figure.Row{weightsOnData(e), influentialImages(e), candidates(e.Candidates)}
	}
	return figure.Caption{
		Title:    "Why the prediction is " + figure.Shorten(e.Prediction, 80),
		Subtitle: e.Loss + "; " + describeWeights(e.Alpha),
		Body:     body,
	}, nil
}

func weightsOnData(e sp.Explanation) figure.Plot {
	var plot figure.Plot
	here := figure.Points{Name: "the input x", Shape: figure.Star, Radius: 5.5, Halo: true}
	switch features := width(e.X); {
	case features == 1 && len(e.Input) == 1:
		plot, here.X, here.Y = stems(column(e.X, 0), e.Alpha), e.Input, []float64{0}
		plot.X.Label, plot.Marks = featureName(0, e.FeatureNames), append(plot.Marks, here)
		plot.Height = 290
	case features == 2 && len(e.Input) == 2:
		here.X, here.Y = e.Input[:1], e.Input[1:]
		plot.Marks, plot.Height = append(bubbles(e.X, e.Alpha), here), 320
		plot.X.Label, plot.Y.Label = featureName(0, e.FeatureNames), featureName(1, e.FeatureNames)
	default:
		plot = stems(nil, e.Alpha)
		plot.X.Label, plot.Height = "training row i", 176
	}
	plot.Title, plot.Width = "Weights α(x) on the training data", 380
	return plot
}

// bubbles gives each point an area in proportion to its weight.
func bubbles(x [][]float64, alpha []float64) []figure.Mark {
	const largestRadius, smallestRadius = 9, 1.6
	most := figure.ScaleOf("", magnitudes(alpha)).Max
	groups := []figure.Points{
		{Name: "α ≈ 0", Color: figure.Faint, Shape: figure.Dot},
		{Name: "α > 0 (area ∝ |α|)", Color: figure.Blue, Halo: true},
		{Name: "α < 0", Color: figure.Red, Shape: figure.Ring},
	}
	for i, a := range alpha {
		radius, g := largestRadius*math.Sqrt(math.Abs(a)/most), &groups[1]
		if !(radius > smallestRadius && radius <= largestRadius) {
			radius, g = smallestRadius, &groups[0]
		} else if a < 0 {
			g = &groups[2]
		}
		g.X, g.Y, g.Radii = append(g.X, x[i][0]), append(g.Y, x[i][1]), append(g.Radii, math.Round(4*radius)/4)
	}
	return []figure.Mark{groups[0], groups[1], groups[2]}
}

func candidates(all []sp.Candidate) figure.Plot {
	var names []string
	var bars figure.Bars
	for i, c := range all {
		color := figure.Faint
		if i == 0 {
			color = figure.Green
		}
		names, bars.Values, bars.Colors = append(names, c.Output), append(bars.Values, c.Risk), append(bars.Colors, color)
	}
	plot := figure.BarPlot(names, bars)
	plot.Title, plot.X.Label, plot.Width, plot.Height = "Estimated risk of the best outputs", "Σ αᵢ L(z, yᵢ)", 230, 19*float64(max(len(all), 2))
	return plot
}

func signColor(v float64) figure.Color {
	if v < 0 {
		return figure.Red
	}
	return figure.Blue
}

func influentialBars(e sp.Explanation) figure.Plot {
	var names []string
	var bars figure.Bars
	for _, i := range e.Influential {
		names = append(names, fmt.Sprintf("row %d: %s", i, e.Labels[i]))
		bars.Values, bars.Colors = append(bars.Values, e.Alpha[i]), append(bars.Colors, signColor(e.Alpha[i]))
	}
	plot := figure.BarPlot(names, bars)
	plot.Title, plot.X.Label, plot.Width, plot.Height = "Most influential training rows", "α", 230, 19*float64(max(len(names), 2))
	return plot
}

func influentialImages(e sp.Explanation) figure.Block {
	rows := head(e.Influential, 5)
	images := [][]float64{e.Input}
	for _, i := range rows {
		images = append(images, e.X[i])
	}
	grays := figure.Grays(images...)
	gallery := figure.Gallery{Names: []string{"", "row", "label", "α"}, Size: 56, Gap: 10}
	gallery.Columns = [][]figure.Tile{{figure.ImageOf(e.Input, e.ImageWidth, grays), figure.Ink.Label("input x"), {}, {}}}
	for _, i := range rows {
		gallery.Columns = append(gallery.Columns, []figure.Tile{
			figure.ImageOf(e.X[i], e.ImageWidth, grays), figure.Gray.Label(fmt.Sprint(i)),
			figure.Ink.Label(e.Labels[i]), signColor(e.Alpha[i]).Label(figure.Number(e.Alpha[i])),
		})
	}
	if slices.ContainsFunc(rows, func(i int) bool { return len(e.Labels[i]) > maxCaption }) {
		gallery.Names = slices.Delete(gallery.Names, 2, 3)
		for j, tiles := range gallery.Columns {
			gallery.Columns[j] = slices.Delete(tiles, 2, 3)
		}
	}
	return figure.Either{Picture: figure.Caption{Heading: "Most influential training rows", Body: gallery}, Text: influentialBars(e)}
}
