package display_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/structpred/structpred/display"
)

// numberIn returns the number that the pattern's group matches.
func numberIn(t *testing.T, data []byte, pattern string) float64 {
	t.Helper()
	match := regexp.MustCompile(pattern).FindSubmatch(data)
	if match == nil {
		t.Fatalf("%q is not in %.400q", pattern, data)
	}
	return must(strconv.ParseFloat(string(match[1]), 64))
}

// inked returns the smallest rectangle that holds all but the white.
func inked(img image.Image) (r image.Rectangle) {
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if color.GrayModel.Convert(img.At(x, y)).(color.Gray).Y < 240 {
				r = r.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return r
}

func waves() display.Chart {
	return display.Function(math.Sin, 0, 7).Named("sine").With(display.Function(math.Cos, 0, 7).Named("cosine")).XLabel("angle").YLabel("height")
}

func TestSizedPicturesFillTheirPage(t *testing.T) {
	own := plot.New()
	own.X.Label.Text = "angle"
	own.Add(must(plotter.NewLine(plotter.XYs{{X: 0, Y: 0}, {X: 1, Y: 2}})))
	for name, v := range map[string]any{
		"lines": waves().Title("A title that is much too long for one line of a narrow column in a paper"),
		"bars":  display.Bar([]string{"first", "second"}, []float64{1, 2}),
		"heat":  display.HeatMap(mat.NewDense(2, 3, []float64{1, 2, 3, 4, 5, 6}), nil, nil),
		"two":   display.SideBySide(waves(), waves()),
		"gonum": own,
	} {
		for _, c := range []struct{ width, height, font float64 }{{240, 0, 8}, {240, 260, 7}, {480, 150, 9}} {
			sized := display.Sized(v, vg.Length(c.width), vg.Length(c.height), c.font)
			pdf := saved(t, "a.pdf", sized)
			width, height := numberIn(t, pdf, `/MediaBox \[0 0 ([\d.]+) `), numberIn(t, pdf, `/MediaBox \[0 0 [\d.]+ ([\d.]+)`)
			if width != c.width || c.height > 0 && height != c.height {
				t.Errorf("%s: the page is %v×%v, want %v", name, width, height, c)
			}
			img := must(png.Decode(bytes.NewReader(saved(t, "a.png", sized))))
			ink, page := inked(img), img.Bounds()
			if !ink.In(page.Inset(1)) || max(float64(ink.Dx())/float64(page.Dx()), float64(ink.Dy())/float64(page.Dy())) < 0.85 || float64(page.Dx()) < c.width/72*300 {
				t.Errorf("%s at %v: the picture takes %v of %v", name, c, ink, page)
			}
			if *galleryDir != "" {
				_ = os.WriteFile(filepath.Join(*galleryDir, "sized-"+name+strconv.Itoa(int(c.font))+".pdf"), pdf, 0o666)
			}
		}
	}
}

func TestAPNGStatesItsSizeOnPaper(t *testing.T) {
	inches := func(data []byte) float64 {
		_, chunk, found := bytes.Cut(data, []byte("pHYs"))
		if !found || chunk[8] != 1 {
			t.Fatal("the PNG has no resolution in metres")
		}
		return float64(must(png.Decode(bytes.NewReader(data))).Bounds().Dx()) / float64(binary.BigEndian.Uint32(chunk)) / 0.0254
	}
	if got := inches(saved(t, "a.png", display.Sized(waves(), 3*vg.Inch, 0, 8))); math.Abs(got-3) > 0.01 {
		t.Errorf("got %v inches, want 3", got)
	}
	for _, v := range []any{waves(), image.NewGray(image.Rect(0, 0, 8, 8))} {
		b := must(display.Render(v, display.Device{Notebook: true}))
		want := float64(b.Metadata["image/png"].(map[string]any)["width"].(int)) / 96
		if got := inches(must(base64.StdEncoding.DecodeString(b.Data["image/png"]))); math.Abs(got-want) > 0.02 {
			t.Errorf("%T: got %v inches, want the %v that it has on a page", v, got, want)
		}
	}
}

func TestLabelsHaveTheFontSizeOnPaper(t *testing.T) {
	svg := saved(t, "a.svg", display.Sized(waves().XLabel("").YLabel(""), 8.5*vg.Centimeter, 0, 9))
	unit := numberIn(t, svg, ` width="([\d.]+)pt"`) / numberIn(t, svg, `viewBox="0 0 ([\d.]+)`)
	before, _, _ := bytes.Cut(svg, []byte(">sine<"))
	if got := unit * numberIn(t, before, `(?s).*font-size="([\d.]+)"`); math.Abs(got-9) > 1e-3 {
		t.Errorf("the legend's font has %v points, want 9", got)
	}
}

func TestSizesThatCannotBeAreRefused(t *testing.T) {
	for want, v := range map[string]any{
		"3.3*vg.Inch":    display.Sized(waves(), 3.3, 2, 8),
		"font size of 0": display.Sized(waves(), 200, 0, 0),
		"inches wide":    display.Sized(display.Table{Rows: [][]any{{strings.Repeat("wide ", 12)}}}, 100, 0, 10),
		"inches high":    display.Sized(waves(), 200, 40, 10),
		"has no picture": display.Sized(1, 200, 0, 10),
	} {
		if _, err := display.Render(v, notebook); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}
