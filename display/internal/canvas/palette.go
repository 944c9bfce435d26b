package canvas

import (
	"cmp"
	"encoding/binary"
	"image"
	"image/color"
	"maps"
	"slices"
)

const (
	maxColors = 20_000 // more make a photograph, which a palette would spoil

	// A colour gets an entry of its own if its squared distance to the nearest entry,
	// times one more than its pixels that lie within areas, exceeds farthest. So an area
	// keeps its colour, and smoothed edges share a few shades, which compress well.
	farthest = 40 * 40
)

// paletted returns an opaque image in at most 256 colours, or as it is if it has too many.
func paletted(img *image.RGBA) image.Image {
	counts := map[uint32]int{} // of the pixels within areas
	eachRun(img, func(c uint32, from, to int) { counts[c] += within(img, c, from, to) })
	if len(counts) > maxColors {
		return img
	}
	colors := slices.SortedFunc(maps.Keys(counts), func(a, b uint32) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	var entries []uint32
	for tolerance := farthest; entries == nil || len(entries) > 256; tolerance *= 2 {
		entries = []uint32{colors[0]}
		for _, c := range colors {
			if _, d := nearest(entries, c); d*(1+counts[c]) > tolerance {
				if entries = append(entries, c); len(entries) > 256 {
					break
				}
			}
		}
	}

	out := image.NewPaletted(img.Rect, nil)
	for _, c := range entries {
		out.Palette = append(out.Palette, color.RGBA{uint8(c), uint8(c >> 8), uint8(c >> 16), 255})
	}
	index := make(map[uint32]uint8, len(colors))
	for _, c := range colors {
		index[c], _ = nearest(entries, c)
	}
	eachRun(img, func(c uint32, from, to int) {
		if i := index[c]; i != 0 {
			for at := from; at < to; at++ {
				out.Pix[at] = i
			}
		}
	})
	return out
}

// within returns how many pixels of a run lie within an area: all but its ends, if the
// colour goes on for two rows above its middle, as that of a smoothed edge does not.
func within(img *image.RGBA, c uint32, from, to int) int {
	for up := 1; up <= 2; up++ {
		if above := (from+to)/2*4 - up*img.Stride; above >= 0 && binary.LittleEndian.Uint32(img.Pix[above:]) != c {
			return 0
		}
	}
	return max(0, to-from-2)
}

// eachRun visits the stretches of pixels of one colour, whose lowest byte is red.
func eachRun(img *image.RGBA, visit func(c uint32, from, to int)) {
	for pix, from := img.Pix, 0; len(pix) > 0; {
		c, to := binary.LittleEndian.Uint32(pix), from
		for pair := uint64(c)<<32 | uint64(c); len(pix) >= 8 && binary.LittleEndian.Uint64(pix) == pair; pix = pix[8:] {
			to += 2
		}
		for ; len(pix) >= 4 && binary.LittleEndian.Uint32(pix) == c; pix = pix[4:] {
			to++
		}
		visit(c, from, to)
		from = to
	}
}

func nearest(entries []uint32, c uint32) (index uint8, squaredDistance int) {
	squaredDistance = 1 << 30
	for i, e := range entries {
		r, g, b := int(uint8(c))-int(uint8(e)), int(uint8(c>>8))-int(uint8(e>>8)), int(uint8(c>>16))-int(uint8(e>>16))
		if d := r*r + g*g + b*b; d < squaredDistance {
			index, squaredDistance = uint8(i), d
		}
	}
	return index, squaredDistance
}
