package canvas

import (
	"encoding/xml"
	"fmt"
	"image"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
)

// These tests read the SVG back by the rules of SVG 1.1, and compare it with the
// same geometry worked out in complex numbers. Positions are in pixels from the
// page's top left.

const pageWidth, pageHeight = 300, 200

// A frame is a sequence of moves of the canvas, and where they take a point.
type frame struct {
	moves []func(vg.Canvas)
	place func(complex128) complex128
	scale float64
}

func randomFrame(rng *rand.Rand, turns bool) frame {
	f := frame{place: func(z complex128) complex128 { return complex(real(z), pageHeight-imag(z)) }, scale: 1}
	for range 4 {
		outer, by, angle, zoom := f.place, randomPoint(rng), 7*rng.Float64(), 0.7+rng.Float64()
		move, inner := func(c vg.Canvas) { c.Translate(at(by)) }, func(z complex128) complex128 { return z + by }
		switch kind := rng.IntN(4); {
		case kind == 0:
			f.scale *= zoom
			move, inner = func(c vg.Canvas) { c.Scale(zoom, zoom) }, func(z complex128) complex128 { return z * complex(zoom, 0) }
		case kind == 1 && turns:
			move, inner = func(c vg.Canvas) { c.Rotate(angle) }, func(z complex128) complex128 { return z * cmplx.Rect(1, angle) }
		case kind == 2 && turns:
			move, inner = func(c vg.Canvas) { c.Scale(1, -1) }, cmplx.Conj
		}
		f.moves, f.place = append(f.moves, move), func(z complex128) complex128 { return outer(inner(z)) }
	}
	return f
}

func randomPoint(rng *rand.Rand) complex128 { return complex(80*rng.Float64()-40, 80*rng.Float64()-40) }
func at(z complex128) vg.Point              { return vg.Point{X: vg.Length(real(z)), Y: vg.Length(imag(z))} }

type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Children []element  `xml:",any"`
	pixel    float64    // the size of the file's unit
}

var numeral = regexp.MustCompile(`-?[\d.]+`)

func numbers(text string) (all []float64) {
	for _, word := range numeral.FindAllString(text, -1) {
		n, _ := strconv.ParseFloat(word, 64)
		all = append(all, n)
	}
	return all
}

func (e element) attr(name string) string {
	if i := slices.IndexFunc(e.Attrs, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
		return e.Attrs[i].Value
	}
	return ""
}

func (e element) lengths(names ...string) (all []complex128) {
	for _, name := range names {
		for _, n := range numbers(e.attr(name)) {
			all = append(all, complex(n*e.pixel, 0))
		}
	}
	return all
}

// drawn paints in the frame, after a detour that Pop must undo, and returns the one element that makes.
func (f frame) drawn(t *testing.T, paint func(vg.Canvas)) element {
	t.Helper()
	text, err := Drawing{Width: pageWidth, Height: pageHeight, Paint: func(c vg.Canvas) {
		for _, move := range f.moves {
			move(c)
		}
		c.Push()
		c.Rotate(1)
		c.Pop()
		paint(c)
	}}.SVG()
	var page element
	if err == nil {
		err = xml.Unmarshal(text, &page)
	}
	box := numbers(page.attr("viewBox"))
	if err != nil || len(page.Children) != 2 || page.attr("width")+"×"+page.attr("height") != fmt.Sprint(pageWidth, "×", pageHeight) ||
		len(box) != 4 || box[0] != 0 || box[1] != 0 || box[2]*pageHeight != box[3]*pageWidth {
		t.Fatalf("got %s, %v", text, err)
	}
	page.Children[1].pixel = pageWidth / box[2]
	return page.Children[1]
}

// points returns the ends and control points of a path's parts, and the middle of each arc.
func (e element) points() (all []complex128) {
	var pen, start complex128
	for _, part := range regexp.MustCompile(`[a-zA-Z][^a-zA-Z]*`).FindAllString(e.attr("d"), -1) {
		n := numbers(part)
		switch part[0] {
		case 'm', 'l', 'q', 'c':
			for pair := range slices.Chunk(n[:map[byte]int{'m': 2, 'l': 2, 'q': 4, 'c': 6}[part[0]]], 2) {
				all = append(all, pen+complex(pair[0], pair[1]))
			}
		case 'h':
			all = append(all, pen+complex(n[0], 0))
		case 'z':
			all = append(all, start)
		case 'a':
			// An arc that turns by positive angles bulges to the side −i of its chord.
			radius, large, sweep, chord := (n[0]+n[1])/2, n[3], n[4], complex(n[5], n[6])
			half := cmplx.Abs(chord) / 2
			bulge := max(radius, half) - (1-2*large)*math.Sqrt(max(0, radius*radius-half*half))
			all = append(all, pen+chord/2+chord*complex(0, (1-2*sweep)*bulge/(2*half)), pen+chord)
		default:
			return nil
		}
		if pen = all[len(all)-1]; part[0] == 'm' {
			start = pen
		}
	}
	for i := range all {
		all[i] *= complex(e.pixel, 0)
	}
	return all
}

func near(t *testing.T, what string, got []complex128, tolerance float64, want ...complex128) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b complex128) bool { return cmplx.Abs(a-b) <= tolerance }) {
		t.Fatalf("%s:\n got %.2f\nwant %.2f", what, got, want)
	}
}

func TestSVGPathsGoWhereTheyWereDrawn(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		f := randomFrame(rng, true)
		var want []complex128
		next := func() vg.Point {
			z := randomPoint(rng)
			want = append(want, f.place(z))
			return at(z)
		}
		var paths [2]vg.Path // which share an element
		for i := range paths {
			p, first := &paths[i], len(want)
			p.Move(next())
			p.Line(next())
			p.QuadTo(next(), next())
			p.CubeTo(next(), next(), next())
			centre, radius, from, angle := randomPoint(rng), 10+20*rng.Float64(), 7*rng.Float64(), (1+4*rng.Float64())*float64(1-2*rng.IntN(2))
			p.Arc(at(centre), vg.Length(radius), from, angle)
			for quarter := range 5 {
				want = append(want, f.place(centre+cmplx.Rect(radius, from+angle*float64(quarter)/4)))
			}
			p.Close()
			want = append(want, want[first])
		}
		e := f.drawn(t, func(c vg.Canvas) {
			c.SetLineWidth(3)
			c.SetLineDash([]vg.Length{5, 2}, 1)
			c.Stroke(paths[0])
			c.Stroke(paths[1])
		})
		near(t, "a stroke", e.points(), 0.4, want...)
		s := complex(f.scale, 0)
		near(t, "its pen", e.lengths("stroke-width", "stroke-dasharray", "stroke-dashoffset"), 0.06, 3*s, 5*s, 2*s, s)
		near(t, "a fill", f.drawn(t, func(c vg.Canvas) { c.Fill(paths[0]) }).points(), 0.4, want[:len(want)/2]...)

		var disc vg.Path
		centre := randomPoint(rng)
		disc.Move(at(centre + 4))
		disc.Arc(at(centre), 4, 0, 2*math.Pi)
		disc.Close()
		e = f.drawn(t, func(c vg.Canvas) { c.Fill(disc) })
		if near(t, "a disc", append(e.points(), e.lengths("stroke-width")...), 0.1, f.place(centre), f.place(centre), 8*s); e.attr("stroke-linecap") != "round" {
			t.Fatal("a disc has no round ends")
		}
	}
}

func TestSVGTextAndImagesGoWhereTheyWereDrawn(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for i := range 100 {
		f, z, angle := randomFrame(rng, false), randomPoint(rng), float64(i%4)*0.7
		group := f.drawn(t, func(c vg.Canvas) {
			c.Rotate(angle)
			c.FillString(Sans(12, false), at(z), "a")
		})
		text := group.Children[0]
		n := append(numbers(strings.Join([]string{text.attr("x"), text.attr("y"), text.attr("transform")}, " ")), 0)
		turned := cmplx.Rect(1, angle)
		near(t, "text", []complex128{complex(n[0]*group.pixel, n[1]*group.pixel), group.lengths("font-size")[0], cmplx.Rect(5, n[2]*math.Pi/180)}, 0.1,
			f.place(z*turned), complex(12*f.scale, 0), 5*cmplx.Conj(turned))

		e := f.drawn(t, func(c vg.Canvas) {
			c.DrawImage(vg.Rectangle{Min: at(z), Max: at(z + 30 + 20i)}, image.NewGray(image.Rect(0, 0, 2, 2)))
		})
		corner := f.place(z + 20i)
		near(t, "an image", e.lengths("x", "y", "width", "height"), 0.11,
			complex(real(corner), 0), complex(imag(corner), 0), complex(30*f.scale, 0), complex(20*f.scale, 0))
	}
}
