package figure

import (
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/structpred/structpred/display/internal/canvas"
)

// A Page is a block laid out for paper: its plots stretch or shrink to fill a
// given size, while its text keeps the size that was asked for.
type Page struct {
	Block
	content       box
	width, height float64 // in pixels
	pixel         float64 // in printer's points
}

const (
	trim          = 2  // pixels around a page's content, for what overhangs its box
	leastPlotSide = 50 // below which a plot shows nothing
	leastPart     = 170
)

// NewPage lays b out on a page of the given size, with labels in a font of the
// given size, all in printer's points. A height of 0 follows from the width.
// If the page is too small, its Size is larger than was asked.
func NewPage(b Block, width, height, fontSize float64) Page {
	p := Page{Block: b, pixel: fontSize / labelType.size}
	p.width, p.height = width/p.pixel, height/p.pixel
	tall := 1.0
	if height > 0 {
		low, high := 0.02, 20.0
		for range 14 {
			if tall = math.Sqrt(low * high); within(b, p.width-2*trim, tall).height <= p.height-2*trim {
				low = tall
			} else {
				high = tall
			}
		}
		tall = low
	}
	p.content = within(b, p.width-2*trim, tall)
	p.width, p.height = max(p.width, p.content.width+trim), max(p.height, p.content.height+2*trim)
	return p
}

// Size returns the page's size in printer's points.
func (p Page) Size() (width, height float64) { return p.width * p.pixel, p.height * p.pixel }

func (p Page) layout() box {
	return box{p.width, p.height, func(on painter, x, y float64) {
		p.content.paint(on, x+(p.width-p.content.width)/2, y+(p.height-p.content.height)/2)
	}}
}

func (p Page) drawing() canvas.Drawing {
	return canvas.Drawing{Width: p.width, Height: p.height, Printed: p.pixel, Paint: func(c vg.Canvas) {
		p.layout().paint(painter{c, p.height}, 0, 0)
	}}
}

// within lays b out in the given width, if it can, with its plots tall times as high as usual.
func within(b Block, width, tall float64) box {
	each := func(blocks []Block, width float64) (boxes []box, fit bool) {
		fit = true
		for i, b := range blocks {
			boxes = append(boxes, within(b, width, tall))
			fit = fit && boxes[i].width <= width
		}
		return boxes, fit
	}
	switch b := b.(type) {
	case nil:
		return box{}
	case Plot:
		return b.within(width, tall)
	case Gonum:
		return b.sized(width, max(0.63*width*tall, 2*leastPlotSide), 1)
	case Image:
		return b.zoomed(min(tall, 1) * width / float64(b.Bounds().Dx()))
	case Page:
		return within(b.Block, width, tall)
	case Either:
		return within(b.Picture, width, tall)
	case Caption:
		return b.around(within(b.Body, width, tall), width-titleType.size/3)
	case Column:
		boxes, _ := each(b, width)
		return flow(boxes, 0, 0, blockGap/2)
	case Row:
		for across := max(1, min(len(b), int(width/leastPart))); ; across-- {
			if boxes, fit := each(b, math.Floor((width+blockGap)/float64(across)-blockGap)); fit || across == 1 {
				return flow(boxes, width, blockGap, blockGap/2)
			}
		}
	}
	return b.layout()
}

func (pl Plot) within(room, tall float64) box {
	if pl.Rigid {
		return pl.layout()
	}
	width, height := pl.size()
	square := pl.Equal || len(pl.X.Names) > 0
	at := func(w float64) box {
		switch {
		case square:
			pl.Width = max(w*min(tall, 1), leastPlotSide)
			pl.Height = height * pl.Width / width
		case len(pl.Y.Names) > 0: // each bar needs its line of text
			pl.Width, pl.Height = w, max(height*tall, min(height, 13*float64(len(pl.Y.Names))))
		default:
			pl.Width, pl.Height = w, max(height*tall*math.Sqrt(w/width), leastPlotSide)
		}
		return pl.layout()
	}
	// The margins and the legend's place depend on the width, so it is found by trial.
	for w := room; ; {
		b := at(w)
		if b.width <= room || w <= leastPlotSide {
			return b
		}
		w = max(w-min(max(b.width-room, 1), w/10), leastPlotSide)
	}
}
