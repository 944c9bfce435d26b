package canvas

import (
	"image"
	"image/color"
	"slices"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// Frozen returns a drawing that paints what d does now, whatever becomes of d's data.
func (d Drawing) Frozen() Drawing {
	var t tape
	d.Paint(&t)
	d.Paint = func(c vg.Canvas) {
		for _, step := range t {
			step(c)
		}
	}
	return d
}

// A tape is a vg.Canvas that records.
type tape []func(vg.Canvas)

func (t *tape) add(step func(vg.Canvas)) { *t = append(*t, step) }

func (t *tape) SetLineWidth(w vg.Length)   { t.add(func(c vg.Canvas) { c.SetLineWidth(w) }) }
func (t *tape) SetColor(paint color.Color) { t.add(func(c vg.Canvas) { c.SetColor(paint) }) }
func (t *tape) Rotate(angle float64)       { t.add(func(c vg.Canvas) { c.Rotate(angle) }) }
func (t *tape) Translate(by vg.Point)      { t.add(func(c vg.Canvas) { c.Translate(by) }) }
func (t *tape) Scale(x, y float64)         { t.add(func(c vg.Canvas) { c.Scale(x, y) }) }
func (t *tape) Push()                      { t.add(vg.Canvas.Push) }
func (t *tape) Pop()                       { t.add(vg.Canvas.Pop) }

func (t *tape) SetLineDash(dashes []vg.Length, offset vg.Length) {
	t.add(func(c vg.Canvas) { c.SetLineDash(dashes, offset) })
}

func (t *tape) Stroke(path vg.Path) {
	path = slices.Clone(path)
	t.add(func(c vg.Canvas) { c.Stroke(path) })
}

func (t *tape) Fill(path vg.Path) {
	path = slices.Clone(path)
	t.add(func(c vg.Canvas) { c.Fill(path) })
}

func (t *tape) FillString(face font.Face, at vg.Point, text string) {
	t.add(func(c vg.Canvas) { c.FillString(face, at, text) })
}

func (t *tape) DrawImage(r vg.Rectangle, img image.Image) {
	t.add(func(c vg.Canvas) { c.DrawImage(r, img) })
}
