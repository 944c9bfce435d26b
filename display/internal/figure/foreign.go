package figure

import (
	"fmt"
	"image"
	"image/color"
	"math"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Gonum is a plot that its user made with gonum/plot.
type Gonum struct {
	Plot   *plot.Plot
	shrink float64 // the share of its size that it gives up
}

func (g Gonum) layout() box {
	// gonum's default sizes are meant for points, which are 4/3 of a pixel.
	return g.sized(540*(1-g.shrink), 340*(1-g.shrink), 4./3)
}

func (g Gonum) sized(width, height, zoom float64) box {
	return box{width, height, func(p painter, x, y float64) {
		p.canvas.Push()
		defer p.canvas.Pop()
		p.canvas.Translate(p.at(point{x, y + height}))
		p.canvas.Scale(zoom, zoom)
		p.pen(Ink, 1, false)
		g.Plot.Draw(draw.NewCanvas(p.canvas, vg.Length(width/zoom), vg.Length(height/zoom)))
	}}
}

// lines lets the plot draw itself on a sheet, since it does not reveal its data.
func (g Gonum) lines(t Terminal) []string {
	p := *g.Plot
	axis := func(a plot.Axis) Axis {
		_, log := a.Scale.(plot.LogScale)
		return Axis{Label: a.Label.Text, Min: a.Min, Max: a.Max, Log: log}
	}
	return Plot{Title: p.Title.Text, X: axis(p.X), Y: axis(p.Y), Marks: []Mark{tracing{p}}}.lines(t)
}

const maxImageSide = 640 // on the page

// An Image is a picture made of pixels.
type Image struct{ image.Image }

// fitted returns the image shrunk, if need be, so that no side exceeds limit.
func (m Image) fitted(limit int) image.Image {
	size := m.Bounds().Size()
	longest := max(size.X, size.Y)
	fitted := image.NewNRGBA(image.Rect(0, 0, max(1, size.X*min(limit, longest)/longest), max(1, size.Y*min(limit, longest)/longest)))
	if longest <= limit {
		xdraw.Copy(fitted, image.Point{}, m.Image, m.Bounds(), xdraw.Src, nil)
	} else {
		xdraw.ApproxBiLinear.Scale(fitted, fitted.Rect, m.Image, m.Bounds(), xdraw.Src, nil)
	}
	return fitted
}

func (m Image) layout() box {
	size := m.Bounds().Size()
	longest := float64(max(size.X, size.Y))
	zoom := min(max(1, math.Floor(160/longest)), maxImageSide/longest)
	return m.zoomed(zoom)
}

func (m Image) zoomed(zoom float64) box {
	size := m.Bounds().Size()
	width, height := max(1, zoom*float64(size.X)), max(1, zoom*float64(size.Y))
	return box{width, height, func(p painter, x, y float64) { p.image(rect{x, y, width, height}, m.fitted(2*maxImageSide)) }}
}

func (m Image) lines(t Terminal) []string {
	size := m.Bounds().Size()
	small := m.fitted(max(1, min(maxTextRows, t.Width/2)))
	lines := []string{fmt.Sprintf("An image of %d×%d pixels", size.X, size.Y)}
	grays := Grays()
	for y := range small.Bounds().Dy() {
		line := ""
		for x := range small.Bounds().Dx() {
			c := color.NRGBAModel.Convert(small.At(x, y)).(color.NRGBA)
			// The lowest bit keeps black from being taken for Ink.
			paint := (Color(c.R)<<16 | Color(c.G)<<8 | Color(c.B) | 1).Tint(float64(c.A) / 255)
			text := "  "
			if !t.Color {
				glyph := string(grays.glyph(1 - float64(color.GrayModel.Convert(paint.rgb()).(color.Gray).Y)/255))
				text = glyph + glyph
			}
			line += t.on(paint, text)
		}
		lines = append(lines, line)
	}
	return lines
}
