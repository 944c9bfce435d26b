package display_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/lib/sp"
)

type inner struct {
	A  int
	b  time.Duration
	D  time.Duration
	P  *int
	M  map[[2]int]any
	In any
}

type broken struct{}

func (broken) String() string { panic("no") }

func TestPlainValuesPrintAsFmtDoes(t *testing.T) {
	n := 3
	nested := inner{1, time.Second, time.Minute, &n, map[[2]int]any{{2, 1}: nil, {1, 9}: "x", {1, 2}: 1.5}, []error{errors.New("e")}}
	for _, v := range []any{
		nil, 42, -0.1, 1e21, float32(0.1), 2i, true, 'a', "two\nlines", []byte("hi"), []int{1, 2, 3}, []int(nil), [2]string{"a", "b"},
		[][]float64{{1, 2}, {math.NaN()}}, map[string]int{"b": 1, "a": 2}, map[bool]int{true: 1, false: 0}, map[float64]int{2: 1, -1: 0},
		nested, &nested, []*inner{nil, &nested}, &n, &[]int{1}, (*inner)(nil), (*mat.Dense)(nil), (*sp.Curve)(nil), struct{}{}, make(chan int),
		time.Unix(0, 0).UTC(), big.NewFloat(1.5), errors.New("bad"), broken{}, reflect.ValueOf(7), image.Rect(0, 0, 2, 2),
		sp.Set{true, false}, sp.Ranking{1, 0},
	} {
		forms := render(t, v, notebook)
		if want := fmt.Sprint(v); forms["text/plain"] != want || len(forms) != 1 {
			t.Errorf("%T: got %q, want only the text %q", v, forms, want)
		}
	}
}

func TestAFunctionShowsItsType(t *testing.T) {
	if got, want := text(t, strings.ToUpper), "func(string) string"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestHugeAndCyclicValuesAreSummarized(t *testing.T) {
	ring, table := []any{1, nil}, map[string]any{}
	ring[1], table["self"] = ring, table
	var deep, doubling any
	for range 100_000 {
		deep = []any{deep}
	}
	for range 60 { // 2⁶⁰ leaves
		doubling = [2]any{doubling, doubling}
	}
	counts, squares := make([]int, 1_000_000), map[int]int{}
	for i := range counts {
		counts[i], squares[i%5000] = i, i%5000
	}
	for _, c := range []struct {
		v    any
		want string
	}{
		{ring, "[1 <cycle>]"},
		{table, "map[self:<cycle>]"},
		{deep, "…"},
		{doubling, "…"},
		{counts, "8 9 … 999980 more … 999990 999991"},
		{squares, "9:9 … 4980 more … 4990:4990"},
		{strings.Repeat("é", 1<<20), "é… (1048576 characters)"},
		{sp.Digits().X, "… 1791 more …"},
		{mat.NewDiagDense(100_000, nil), "100000×100000"},
		{display.Table{Rows: slices.Repeat([][]any{make([]any, 1000)}, 1000)}, "The first 60 of 1000 rows."},
	} {
		if got := text(t, c.v); !strings.Contains(got, c.want) || len(got) > 50_000 {
			t.Errorf("%T: got %d bytes, %.200q, want few and with %q", c.v, len(got), got, c.want)
		}
	}
}

func TestManyPointsMakeASmallPicture(t *testing.T) {
	x, y := normals(50_000, 1), normals(50_000, 2)
	for _, v := range []any{display.Line(nil, y), display.Line(x, y), display.Scatter(x, y), sp.Weights(y)} {
		size := 0
		for _, content := range render(t, v, notebook) {
			size += len(content)
		}
		if size > 500<<10 {
			t.Errorf("%T: got %d bytes", v, size)
		}
	}
}

// everyPicture returns one of each kind of figure, made from the given name and numbers.
func everyPicture(name string, v []float64) []any {
	names, rows, vectors := make([]string, len(v)), make([][]float64, len(v)), make([]sp.Vector, len(v))
	cells, histograms, triples := make([]sp.Estimate, len(v)), make([]sp.Histogram, len(v)), make([]sp.Vector, len(v))
	var candidates []sp.Candidate
	var passes []sp.Pass
	for i, x := range v {
		names[i], rows[i], cells[i] = name, []float64{x, -x}, sp.Estimate{Mean: x, StdErr: x}
		vectors[i], histograms[i], triples[i] = rows[i], rows[i], sp.Vector{x, 1, x}
		candidates, passes = append(candidates, sp.Candidate{Output: name, Risk: x}), append(passes, sp.Pass{Primal: x})
	}
	named := func(d sp.Decoded, kind string) sp.Decoded {
		d.Loss, d.Losses, d.TruthShape.Kind, d.Notes = name, v, kind, []string{name}
		d.PredictedText, d.TruthText, d.LabelNames, d.FeatureNames = names, names, names, names
		return d
	}
	curve := sp.Curve{Title: name, XLabel: name, YLabel: name, Series: []sp.Series{{Name: name, X: v, Y: v, StdErr: v}}}
	logarithmic := curve
	logarithmic.LogX, logarithmic.LogY = true, true
	sets, orders := slices.Repeat([]sp.Set{{true, false}}, len(v)), slices.Repeat([]sp.Ranking{{1, 0}}, len(v))
	all := []any{
		curve, logarithmic, sp.Convergence{Solver: name, Passes: passes},
		display.Line(nil, v).Title(name), display.Scatter(v, v).Named(name).LogY(), display.Histogram(v, 5).XLabel(name),
		display.Bar(names, v).Title(name), display.Bar(nil, v).LogX().Title(name), display.Images(rows, 1, names...),
		display.SideBySide(name, curve).Titles(name, name),
		display.Table{Title: name, Columns: []string{name}, Rows: [][]any{{name}}},
		sp.Table{Title: name, Rows: []string{name, name}, Columns: names, Cells: [][]sp.Estimate{cells, cells}},
		sp.Summary{Title: name, Facts: []sp.Fact{{Name: name, Value: name}}, Notes: []string{name}},
		sp.Explanation{Prediction: name, Input: []float64{0, 0}, Alpha: v, X: rows, Labels: names, Influential: make([]int, len(v)), Candidates: candidates},
		sp.Regions{Title: name, Outputs: []string{name}, GridX: v, GridY: []float64{1}, Decisions: [][]int{make([]int, len(v))}, Points: rows, Labels: make([]int, len(v))},
		sp.Triangle{Corners: [3]string{name, name, name}, Outputs: []string{name}, Decisions: [][]int{{0, 0}, {0}}},
		named(decodedOf(v, v, rows), ""), named(decodedOf(histograms, histograms, rows), ""), named(decodedOf(triples, triples, rows), "sphere"),
		named(decodedOf(vectors, vectors, rows), "circle"), named(decodedOf(vectors, vectors, rows), "orientation"),
		named(decodedOf(sets, sets, rows), ""), named(decodedOf(orders, orders, rows), ""), named(decodedOf(names, names, rows), ""),
		named(decodedOf(make([]int, len(v)), make([]int, len(v)), rows), ""),
	}
	if len(v) > 0 {
		m := mat.NewDense(1, len(v), v)
		all = append(all, display.HeatMap(m, []string{name}, names), sp.LossMatrix{Loss: name, Values: m, Labels: names},
			sp.Tuning{Loss: name, Rows: []string{name}, Columns: v, Risks: [][]float64{v}})
	}
	return all
}

func TestAwkwardNumbersAreDrawn(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for _, numbers := range [][]float64{
		{}, {0}, {0, 0}, {7, 7, 7}, {nan}, {nan, nan}, {1, nan, 3}, {inf, -inf, 1}, {-1, -2}, {0, 1, 10},
		{-math.MaxFloat64, math.MaxFloat64}, {math.MaxFloat64}, {5e-324, 1e-323}, {1e-300, 1e300}, {1, 1 + 2e-16}, {1e15, 1e15 + 1000},
	} {
		for i, v := range append(everyPicture("a", numbers), sp.Weights(numbers)) {
			bundle, err := display.Render(v, live)
			if err == nil && bundle.Data["text/html"] != "" {
				_, err = display.Render(v, notebook)
			}
			if err != nil {
				t.Errorf("%v in picture %d, %T: %v", numbers, i, v, err)
			}
			// A NaN on the page would become a coordinate of 19 digits.
			if svg := svgOf(bundle.Data); strings.Contains(svg, "92233720368") || strings.Contains(svg, `"NaN`) {
				t.Errorf("%v in picture %d, %T: a coordinate is not a number", numbers, i, v)
			}
		}
	}
}

func TestZeroResultsAreDrawn(t *testing.T) {
	for _, v := range []any{
		sp.Curve{}, sp.Convergence{}, sp.Decoded{}, sp.Decomposition{}, sp.Explanation{}, sp.LossMatrix{}, sp.Rates{}, sp.Regions{},
		sp.Summary{}, sp.Table{}, sp.Triangle{}, sp.Tuning{}, sp.Data[int]{}, sp.Data[sp.Set]{}, sp.Model[int, int]{}, sp.Loss[int, int]{},
		display.Chart{}, display.Table{}, display.Layout{}, display.Gallery{}, mat.Dense{}, &mat.VecDense{}, &image.RGBA{}, plot.New(),
	} {
		for _, dev := range []display.Device{notebook, {Pictures: true, Color: true}} {
			if _, err := display.Render(v, dev); err != nil {
				t.Errorf("%T: %v", v, err)
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const name = "<i>&$x$\x1b[2J\r\u202e\xff"
	const want = `<i>&$x$\x1b`
	for i, v := range everyPicture(name, []float64{1, 2}) {
		forms := render(t, v, live)
		markup := cmp.Or(svgOf(forms), forms["text/html"])
		if words := wordsOf(t, strings.ReplaceAll(markup, `"></div>`, `"/></div>`)); !strings.Contains(words, want) {
			t.Errorf("picture %d, %T: the name is missing from %q", i, v, words)
		}
		forms["colored"] = colorCode.ReplaceAllString(render(t, v, display.Device{Color: true})["text/plain"], "")
		for mime, content := range forms {
			if strings.ContainsAny(content, "\x1b\r\u202e\ufffd") || strings.Contains(mime, "ml") && strings.Contains(content, "<i>") {
				t.Errorf("picture %d, %T: the name is not escaped in %s: %q", i, v, mime, content)
			}
		}
	}
	if got, want := text(t, []string{name}), `[<i>&$x$\x1b[2J\r\u202e\xff]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

type endless struct{}

func (e endless) Display() any { return e }

func TestErrorsNameTheCause(t *testing.T) {
	logarithmic := plot.New()
	logarithmic.Add(must(plotter.NewLine(plotter.XYs{{X: 1, Y: 0}, {X: 2, Y: 5}})))
	logarithmic.Y.Scale = plot.LogScale{}
	one, two := []float64{1}, []float64{1, 2}
	for want, v := range map[string]any{
		"1 values of x and 2 of y":          display.Line(one, one).With(display.Scatter(one, two)),
		"1 names for 2 values":              display.Bar([]string{"a"}, two),
		"cannot share its axes":             display.Bar(nil, two).With(display.Line(nil, one)),
		"got 0 bins":                        display.Histogram(two, 0),
		"from 2 to 1":                       display.Function(math.Sin, 2, 1),
		"cannot start at 0":                 display.Line(nil, two).LogY().YRange(0, 1),
		"3 row names and 0 column names":    display.HeatMap(mat.NewDense(1, 2, two), make([]string, 3), nil),
		"row 0 has 2 values":                display.Images([][]float64{two}, 3),
		"row 1 has 1 cells, want 2":         display.Table{Rows: [][]any{{1, 2}, {3}}},
		"1 titles for 2 values":             display.SideBySide(1, 2).Titles("a"),
		`series "s": got 1 values of X`:     sp.Curve{Series: []sp.Series{{Name: "s", X: one, Y: two}}},
		"2 losses and 0 predictions":        sp.Decoded{Losses: two},
		"y axis is logarithmic":             logarithmic,
		"nested more than 16 deep":          endless{},
		"decision 4 is not one of the 0":    sp.Triangle{Decisions: [][]int{{4, 4}, {4}}},
		"bytes of text/markdown: the limit": display.Markdown(strings.Repeat("a", 5<<20)),
	} {
		if _, err := display.Render(v, notebook); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func TestEachDeviceGetsWhatItCanShow(t *testing.T) {
	chart, table, pictures := display.Line(nil, []float64{1, 2}), display.Table{Rows: [][]any{{1}}}, display.Device{Pictures: true}
	for _, c := range []struct {
		v    any
		dev  display.Device
		want []string // besides text/plain
	}{
		{chart, display.Device{}, nil},
		{chart, pictures, []string{"image/png"}},
		{&chart, notebook, []string{"image/png"}},
		{chart, live, []string{"text/html"}},
		{table, pictures, nil},
		{table, notebook, []string{"text/html"}},
		{display.SideBySide(chart, table), notebook, []string{"image/png"}},
		{display.SideBySide(table, table), notebook, []string{"text/html"}},
		{display.SideBySide(chart, display.LaTeX("x")), notebook, []string{"text/html", "image/png"}},
		{display.SideBySide(chart, table), pictures, []string{"image/png"}},
		{display.Markdown("*a*"), notebook, []string{"text/markdown"}},
		{display.Markdown("*a*"), pictures, nil},
		{display.LaTeX("x^2"), notebook, []string{"text/latex"}},
		{image.NewGray(image.Rect(3, 3, 9, 9)), notebook, []string{"image/png"}},
	} {
		forms := render(t, c.v, c.dev)
		for _, mime := range append(c.want, "text/plain") {
			if forms[mime] == "" || len(forms) != len(c.want)+1 {
				t.Errorf("%T on %+v: got %.20q, want text/plain and %v", c.v, c.dev, forms, c.want)
			}
		}
	}
}

func TestPNGIsTwiceItsSizeOnThePage(t *testing.T) {
	var sent struct {
		Data     map[string]string
		Metadata map[string]struct{ Width, Height int }
	}
	if err := json.Unmarshal(must(json.Marshal(must(display.Render(sp.Weights{1, -1}, display.Device{Pictures: true})))), &sent); err != nil {
		t.Fatal(err)
	}
	page := sent.Metadata["image/png"]
	if got := decodePNG(sent.Data["image/png"]).Bounds().Size(); got != image.Pt(2*page.Width, 2*page.Height) {
		t.Errorf("got %v pixels for %+v on the page", got, page)
	}
}

func TestMarkup(t *testing.T) {
	page := display.HTML("<style>b{}</style><h1>Fish &amp; chips</h1><ul><li>one<br>two</li></ul>")
	if got, want := text(t, page), "Fish & chips\none\ntwo"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for formula, want := range map[display.LaTeX]string{`\alpha_i`: `$$\alpha_i$$`, `$x$`: `$x$`} {
		if got := render(t, formula, notebook)["text/latex"]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
