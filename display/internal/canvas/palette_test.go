package canvas

import (
	"image"
	"image/color"
	"testing"
)

func TestAPaletteKeepsAreasAndComesCloseOnEdges(t *testing.T) {
	img := image.NewRGBA(image.Rect(0, 0, 256, 200))
	for y := range 200 {
		for x := range 256 {
			c := color.RGBA{250 + uint8(x/64), 255, 250, 255} // four areas that barely differ
			if y < 40 {
				c = color.RGBA{uint8(x), uint8(6 * y), uint8(x * y), 255} // every pixel its own colour
			}
			img.SetRGBA(x, y, c)
		}
	}
	small, ok := paletted(img).(*image.Paletted)
	if !ok || len(small.Palette) > 256 {
		t.Fatalf("got a %T", small)
	}
	for y := range 200 {
		for x := range 256 {
			got, want, limit := small.At(x, y).(color.RGBA), img.RGBAAt(x, y), map[bool]int{true: 60 * 60, false: 2 * 2}[y < 40]
			if r, g, b := int(got.R)-int(want.R), int(got.G)-int(want.G), int(got.B)-int(want.B); r*r+g*g+b*b > limit {
				t.Fatalf("at (%d, %d): got %v, want %v", x, y, got, want)
			}
		}
	}
}
