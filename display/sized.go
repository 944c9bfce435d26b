package display

import (
	"fmt"

	"gonum.org/v1/plot/vg"

	"github.com/structpred/structpred/display/internal/figure"
)

// A Picture is a value with a size on paper.
type Picture struct {
	value                   any
	width, height, fontSize float64 // in points
}

// Sized lays the picture of v out in the given width and height, with its labels
// in a font of fontSize points. A height of 0 follows from the width.
//
//	display.Save("curve.pdf", display.Sized(curve, 8.5*vg.Centimeter, 0, 8))
//
// A PDF or an SVG has just that size, so a paper includes it without scaling, and
// a PNG has at least 300 pixels to the inch. What cannot fit is an error.
func Sized(v any, width, height vg.Length, fontSize float64) Picture {
	return Picture{v, width.Points(), height.Points(), fontSize}
}

func (p Picture) view(depth int) (_ view, err error) {
	const least, most = 36, 50 * 72
	if !(p.width >= least && p.width <= most) || p.height != 0 && !(p.height >= least && p.height <= most) {
		return view{}, fmt.Errorf("got a size of %g×%g points, want sides of ½ to 50 inches, written as in 3.3*vg.Inch or 85*vg.Millimeter", p.width, p.height)
	}
	if !(p.fontSize >= 3 && p.fontSize <= 72) {
		return view{}, fmt.Errorf("got a font size of %g, want 3 to 72 points", p.fontSize)
	}
	v, err := viewOf(p.value, depth+1)
	if err != nil {
		return view{}, err
	}
	if v.forms != nil {
		return view{}, fmt.Errorf("a value of type %T has no picture", p.value)
	}
	defer catch(&err)
	page := figure.NewPage(v.block, p.width, p.height, p.fontSize)
	switch width, height := page.Size(); {
	case width > p.width+1e-6:
		return view{}, tooSmall("wide", width, p.width, p.fontSize)
	case p.height > 0 && height > p.height+1e-6:
		return view{}, tooSmall("high", height, p.height, p.fontSize)
	}
	return view{block: page}, nil
}

func tooSmall(side string, need, have, fontSize float64) error {
	return fmt.Errorf("in a font of %g points the picture is at least %.2f inches %s, and has %.2f: give it more room, a smaller font or shorter names",
		fontSize, need/72, side, have/72)
}
