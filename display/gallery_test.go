package display_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"flag"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/structpred/structpred/display"
	"github.com/structpred/structpred/lib/sp"
)

var galleryDir = flag.String("gallery", "", "write every picture and text form into this `folder`, to be looked at")

var (
	ctx       = context.Background()
	notebook  = display.Device{Notebook: true}
	live      = display.Device{Notebook: true, Live: true}
	colorCode = regexp.MustCompile("\x1b\\[[0-9;]*m")
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// An exhibit is a value, and words that both its picture and its text must hold.
type exhibit struct {
	name  string
	value func() any
	words []string
}

func fit[Z, Y any](loss sp.Loss[Z, Y], gamma, lambda float64, train sp.Data[Y]) sp.Model[Z, Y] {
	return must(loss.QS(sp.Ridge(sp.Gaussian(gamma), lambda)).Fit(ctx, train))
}

// decode fits to the first n rows of data and decodes the others, at most 400.
func decode[Z, Y any](loss sp.Loss[Z, Y], gamma, lambda float64, data sp.Data[Y], n int) sp.Decoded {
	test := data
	test.X, test.Y = data.X[n:], data.Y[n:]
	return must(fit(loss, gamma, lambda, data.Head(n)).Decoded(ctx, test.Head(min(400, test.Len()))))
}

func petals() sp.Data[int] { return must(sp.Iris().Features(2, 3)) }

func normals(n int, seed uint64) []float64 {
	r := rand.New(rand.NewPCG(seed, 0))
	values := make([]float64, n)
	for i := range values {
		values[i] = r.NormFloat64()
	}
	return values
}

func preferences() sp.Data[sp.Ranking] {
	d := sp.Data[sp.Ranking]{LabelNames: []string{"tuna", "eel", "shrimp", "squid", "egg"}}
	noise := normals(5*80, 2)
	for x := range slices.Chunk(normals(5*80, 1), 5) {
		order, offsets := sp.Ranking{0, 1, 2, 3, 4}, noise[5*len(d.X):]
		slices.SortFunc(order, func(a, b int) int { return int(1e6 * (x[b] - x[a] + 0.3*(offsets[b]-offsets[a]))) })
		d.X, d.Y = append(d.X, x), append(d.Y, order)
	}
	return d
}

func wineLearners() sp.Comparison[int, int] {
	loss := sp.Classes(3).ZeroOne()
	return loss.Compare(
		loss.QS(sp.Ridge(sp.Gaussian(0.05), 1e-3)).Standardized().Named("Gaussian"),
		loss.QS(sp.Ridge(sp.Linear(), 1e-3)).Standardized().Named("linear"),
		loss.QS(sp.Ridge(sp.Gaussian(1e-4), 1e-3)).Named("not standardised"),
	)
}

var discreteExhibits = []exhibit{
	{"loss-matrix", func() any { return must(sp.FScore(3).WithLabelNames("sea", "sun", "town").Matrix()) }, []string{"{sea, sun}", "prediction z", "0.33"}},
	{"loss-matrix-large", func() any { return must(sp.FScore(8).Matrix()) }, []string{"256×256", "L(z, y)"}},
	{"three-losses", func() any {
		return display.SideBySide(must(sp.ZeroOne(4).Matrix()), must(sp.Hamming(4).Matrix()), must(sp.FScore(4).Matrix()))
	}, []string{"Hamming"}},
	{"decomposition", func() any { return must(sp.Hamming(4).Decomposition()) }, []string{"r = 4", "A = 0.5", "of rank 5"}},
	{"weights", func() any {
		d := sp.DigitSegments()
		return must(fit(sp.Hamming(7), 1e-3, 1e-4, d.Head(500)).Alpha(d.X[900]))
	}, []string{"500 weights", "training row i"}},
	{"explain-images", func() any {
		d := sp.DigitSegments()
		return must(fit(sp.FScore(7), 1e-3, 1e-4, d.Head(300)).Explain(d.X[900]))
	}, []string{"Most influential", "Estimated risk"}},
	{"explain-plane", func() any { return must(fit(sp.Classes(3).ZeroOne(), 2, 1e-3, petals()).Explain([]float64{4.9, 1.6})) }, []string{"versicolor", "petal", "the input x"}},
	{"explain-line", func() any {
		return must(fit(sp.Classes(3).ZeroOne(), 1, 1e-3, must(sp.Wine().Features(0))).Explain([]float64{12.9}))
	}, []string{"the input x"}},
	{"confusion-images", func() any { return decode(sp.Classes(10).ZeroOne(), 1e-3, 1e-4, sp.Digits(), 150) }, []string{"Confusion matrix", "decoded"}},
	{"confusion", func() any { return decode(sp.Classes(3).ZeroOne(), 1, 1e-3, must(petals().Shuffle(1)), 30) }, []string{"setosa", "virginica"}},
	{"sets", func() any { return decode(sp.FScore(7), 1e-3, 1e-4, sp.DigitSegments(), 100) }, []string{"missed", "decoded"}},
	{"rankings", func() any { return decode(sp.Kendall(5), 0.1, 1e-3, preferences(), 60) }, []string{"shrimp"}},
	{"rankings-of-sets", func() any { return decode(sp.NDCG(7), 1e-3, 1e-2, sp.DigitSegments(), 25) }, []string{"NDCG"}},
	{"regions", func() any { return must(fit(sp.Classes(3).ZeroOne(), 1, 1e-3, petals()).Regions(ctx, petals())) }, []string{"setosa", "petal"}},
	{"learning-curve", func() any {
		train, test, _ := sp.Wine().Split(0.3, 1)
		return must(wineLearners().LearningCurve(ctx, train, test))
	}, []string{"Gaussian", "training rows"}},
	{"curve-with-bound", func() any {
		n := []float64{30, 100, 300, 1000, 3000}
		return sp.Curve{Title: "Excess risk", XLabel: "n", YLabel: "excess risk", LogX: true, LogY: true, Series: []sp.Series{
			{Name: "QS", X: n, Y: []float64{0.1, 0.03, 0.004, 0.0002, 0}, StdErr: []float64{0.02, 0.01, 0.002, 0.0003, 0}},
			{Name: "bound ∝ n⁻¹ᐟ⁴", X: n, Y: []float64{1.28, 0.95, 0.72, 0.53, 0.41}, Reference: true},
		}}
	}, []string{"bound", "Not drawn: 1 value"}},
	{"tuning", func() any {
		return must(must(sp.Classes(3).ZeroOne().QS(sp.AutoRidge()).Fit(ctx, sp.Wine())).Tuning())
	}, []string{"leave-one-out risk", "is the choice"}},
	{"comparison", func() any { return must(wineLearners().AlsoUnder(sp.Ordinal(3)).CrossValidate(ctx, sp.Wine())) }, []string{"not standardised", "±"}},
	{"model", func() any { return fit(sp.Classes(3).ZeroOne(), 1, 1e-3, petals()) }, []string{"150 rows"}},
	{"data-images", func() any { return sp.Digits() }, []string{"1797"}},
	{"data-plane", func() any { return petals() }, []string{"setosa"}},
	{"data-counts", func() any { return sp.Wine() }, []string{"178"}},
}

var toolExhibits = []exhibit{
	{"functions", func() any {
		return display.Function(func(u float64) float64 { return max(0, 1-u) }, -2, 3).Named("hinge").With(
			display.Function(func(u float64) float64 { return math.Log2(1 + math.Exp(-u)) }, -2, 3).Named("logistic"),
			display.Function(func(u float64) float64 { return (1 - u) * (1 - u) }, -2, 3).Named("squared"),
			display.Line([]float64{-2, 0, 0, 3}, []float64{1, 1, 0, 0}).Named("0-1").Dashed(),
		).Title("Surrogate losses").XLabel("margin y·⟨w, x⟩").YLabel("loss").YRange(0, 4)
	}, []string{"hinge", "⟨w, x⟩"}},
	{"charts", func() any {
		return display.SideBySide(
			display.Scatter(normals(300, 1), normals(300, 2)), display.Histogram(normals(2000, 3), 30),
			display.Bar([]string{"sea", "sun", "town"}, []float64{0.4, -0.15, 0.72}),
		).Titles("scatter", "histogram", "bars")
	}, []string{"histogram", "town", "0.72"}},
	{"heat-map", func() any {
		return display.HeatMap(mat.NewDense(2, 3, []float64{1, -2, 0.5, math.NaN(), 0, 3}), []string{"up", "down"}, []string{"a", "b", "c"})
	}, []string{"down", "NaN"}},
	{"images", func() any { return display.Images(sp.Digits().X[:3], 8, "zero", "one", "two") }, []string{"zero"}},
	{"table", func() any {
		table := display.Table{Title: "Constants", Columns: []string{"loss", "r", "A"}}
		table.Add(sp.Hamming(6), 6, 0.5)
		table.Add(sp.FScore(6), 37, 9.061839)
		return table
	}, []string{"9.0618"}},
	{"matrix", func() any { return mat.NewDense(3, 4, normals(12, 1)) }, []string{"3×4"}},
	{"matrix-large", func() any { return mat.NewDense(30, 50, normals(1500, 1)) }, []string{"30×50"}},
	{"gonum-plot", func() any {
		p := plot.New()
		p.Title.Text, p.X.Label.Text, p.Y.Label.Text = "A gonum plot of αᵢ", "time", "level"
		xys := plotter.XYs{{X: 0, Y: 1}, {X: 1, Y: 3}, {X: 2, Y: 2}, {X: 3, Y: 5}}
		line := must(plotter.NewLine(xys))
		line.Color = color.RGBA{R: 200, A: 255}
		p.Add(line, must(plotter.NewScatter(xys)))
		p.Legend.Add("level", line)
		return p
	}, []string{"A gonum plot", "time"}},
	{"image", func() any {
		img := image.NewRGBA(image.Rect(0, 0, 24, 12))
		for k := range 24 * 12 {
			img.Set(k%24, k/24, color.RGBA{R: uint8(10 * (k % 24)), G: uint8(20 * (k / 24)), B: 90, A: 255})
		}
		return img
	}, nil},
}

// wordsOf returns the text that a browser would show for SVG or HTML, which must be well formed.
func wordsOf(t *testing.T, markup string) string {
	t.Helper()
	var words strings.Builder
	for decoder := xml.NewDecoder(strings.NewReader(markup)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return words.String()
		} else if err != nil {
			t.Fatalf("not well formed: %v", err)
		}
		if text, ok := token.(xml.CharData); ok {
			words.Write(text)
		}
	}
}

func render(t *testing.T, v any, dev display.Device) map[string]string {
	t.Helper()
	bundle, err := display.Render(v, dev)
	if err != nil {
		t.Fatal(err)
	}
	return bundle.Data
}

// svgOf returns the first SVG in the forms of a live picture.
func svgOf(forms map[string]string) string {
	_, rest, _ := strings.Cut(forms["text/html"], "data:image/svg+xml;base64,")
	encoded, _, _ := strings.Cut(rest, `"`)
	return string(must(base64.StdEncoding.DecodeString(encoded)))
}

func text(t *testing.T, v any) string {
	t.Helper()
	return render(t, v, display.Device{})["text/plain"]
}

func decodePNG(data string) image.Image {
	return must(png.Decode(bytes.NewReader(must(base64.StdEncoding.DecodeString(data)))))
}

func TestGallery(t *testing.T) {
	const maxBytes = 110 << 10 // of a bundle, since notebooks are kept with their outputs
	exhibits := slices.Concat(toolExhibits, discreteExhibits, structuredExhibits, continuousExhibits, assessmentExhibits)
	if os.Getenv("SP_SLOW") == "" {
		exhibits = toolExhibits
	}
	for _, e := range exhibits {
		t.Run(e.name, func(t *testing.T) {
			v := e.value()
			forms, size := render(t, v, notebook), 0
			for _, content := range forms {
				size += len(content)
			}
			if size > maxBytes {
				t.Errorf("the bundle has %d bytes, want at most %d", size, maxBytes)
			}
			seen := []string{forms["text/plain"]}
			if page, ok := forms["text/html"]; ok {
				seen = append(seen, wordsOf(t, page))
			} else if decodePNG(forms["image/png"]); len(e.words) > 0 {
				seen = append(seen, wordsOf(t, string(saved(t, "a.svg", v))))
			}
			for _, form := range seen {
				for _, word := range e.words {
					if !strings.Contains(form, word) {
						t.Errorf("%q is missing from:\n%s", word, form)
					}
				}
			}
			for _, dev := range []display.Device{{Width: 20}, {Width: 47, Color: true}, {Width: 80}, {Width: 200, Color: true}} {
				form := render(t, v, dev)["text/plain"]
				if !dev.Color && strings.Contains(form, "\x1b") {
					t.Errorf("%+v: there are escape codes", dev)
				}
				for line := range strings.Lines(form) {
					if uniseg.StringWidth(colorCode.ReplaceAllString(line, "")) > dev.Width {
						t.Errorf("%+v: this line is too long: %s", dev, line)
					}
				}
			}
			if *galleryDir != "" {
				t.Logf("%d bytes", size)
				exhibitIn(t, filepath.Join(*galleryDir, e.name), v)
			}
		})
	}
}

func exhibitIn(t *testing.T, stem string, v any) {
	for _, extension := range []string{".png", ".svg", ".pdf"} {
		if err := display.Save(stem+extension, v); err != nil {
			t.Error(err)
		}
	}
	for extension, content := range map[string]string{
		".txt": text(t, v), ".ansi": render(t, v, display.Device{Color: true, Width: 100})["text/plain"], ".html": render(t, v, notebook)["text/html"],
	} {
		if err := os.WriteFile(stem+extension, []byte(content+"\n"), 0o666); err != nil {
			t.Error(err)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	for _, e := range discreteExhibits {
		b.Run(e.name, func(b *testing.B) {
			for v := e.value(); b.Loop(); {
				must(display.Render(v, notebook))
			}
		})
	}
}
