package canvas

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"math"
	"strconv"
	"strings"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// svgUnits to the point let every coordinate be a short integer.
const svgUnits = 10

// SVG encodes d with its text as text.
func (d Drawing) SVG() ([]byte, error) {
	c := &svgCanvas{state: svgState{
		color: straight(nil), width: 1,
		matrix: matrix{a: svgUnits, d: -svgUnits, f: svgUnits * d.Height},
	}}
	size := fmt.Sprintf(`width="%g" height="%g"`, d.Width, d.Height)
	if d.Printed > 0 {
		size = fmt.Sprintf(`width="%.6gpt" height="%.6gpt"`, d.Printed*d.Width, d.Printed*d.Height)
	}
	fmt.Fprintf(&c.out, `<svg xmlns="http://www.w3.org/2000/svg" %s viewBox="0 0 %g %g" `+
		`font-family="Liberation Sans,Arial,Helvetica,sans-serif" stroke-linejoin="round" xml:space="preserve">`+
		`<rect width="100%%" height="100%%" rx="%d" fill="#fff"/>`,
		size, svgUnits*d.Width, svgUnits*d.Height, 6*svgUnits)
	d.Paint(c)
	c.begin("", "")
	c.out.WriteString("</svg>")
	return c.out.Bytes(), c.err
}

// An svgCanvas is a vg.Canvas. Consecutive shapes of one style share an element.
type svgCanvas struct {
	out   bytes.Buffer
	err   error
	state svgState
	stack []svgState

	opening, closing string      // of the element that is being written
	pen              image.Point // in its path
}

type svgState struct {
	matrix
	color  color.NRGBA
	width  vg.Length
	dashes []vg.Length
	offset vg.Length
}

// A matrix maps (x, y) to (ax + cy + e, bx + dy + f).
type matrix struct{ a, b, c, d, e, f float64 }

func (m matrix) times(n matrix) matrix {
	return matrix{
		m.a*n.a + m.c*n.b, m.b*n.a + m.d*n.b,
		m.a*n.c + m.c*n.d, m.b*n.c + m.d*n.d,
		m.a*n.e + m.c*n.f + m.e, m.b*n.e + m.d*n.f + m.f,
	}
}

func (m matrix) point(p vg.Point) image.Point {
	x, y := p.X.Points(), p.Y.Points()
	return image.Pt(int(math.Round(m.a*x+m.c*y+m.e)), int(math.Round(m.b*x+m.d*y+m.f)))
}

func (m matrix) length(l vg.Length) int {
	return int(math.Round(l.Points() * math.Sqrt(math.Abs(m.a*m.d-m.b*m.c))))
}

func (c *svgCanvas) SetLineWidth(w vg.Length)   { c.state.width = w }
func (c *svgCanvas) SetColor(paint color.Color) { c.state.color = straight(paint) }
func (c *svgCanvas) SetLineDash(dashes []vg.Length, offset vg.Length) {
	c.state.dashes, c.state.offset = dashes, offset
}

func (c *svgCanvas) transform(m matrix) { c.state.matrix = c.state.times(m) }
func (c *svgCanvas) Scale(x, y float64) { c.transform(matrix{a: x, d: y}) }
func (c *svgCanvas) Translate(p vg.Point) {
	c.transform(matrix{a: 1, d: 1, e: p.X.Points(), f: p.Y.Points()})
}

func (c *svgCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.transform(matrix{a: cos, b: sin, c: -sin, d: cos})
}

func (c *svgCanvas) Push() { c.stack = append(c.stack, c.state) }
func (c *svgCanvas) Pop()  { c.state, c.stack = c.stack[len(c.stack)-1], c.stack[:len(c.stack)-1] }

// begin opens an element, unless the same one is open already.
func (c *svgCanvas) begin(opening, closing string) {
	if opening != c.opening {
		c.out.WriteString(c.closing + opening)
		c.opening, c.closing, c.pen = opening, closing, image.Point{}
	}
}

// paint returns the attributes that give the current colour to "fill" or "stroke".
func (c *svgCanvas) paint(property string) string {
	rgb := c.state.color
	attributes := fmt.Sprintf(`%s="#%02x%02x%02x"`, property, rgb.R, rgb.G, rgb.B)
	if rgb.A < 255 {
		attributes += fmt.Sprintf(` %s-opacity="%.2g"`, property, float64(rgb.A)/255)
	}
	return attributes
}

func (c *svgCanvas) Stroke(path vg.Path) {
	if c.state.width <= 0 {
		return
	}
	style := fmt.Sprintf(`fill="none" %s stroke-width="%d"`, c.paint("stroke"), max(1, c.state.length(c.state.width)))
	if len(c.state.dashes) > 0 {
		var dashes []string
		for _, d := range c.state.dashes {
			dashes = append(dashes, strconv.Itoa(c.state.length(d)))
		}
		style += fmt.Sprintf(` stroke-dasharray="%s" stroke-dashoffset="%d"`, strings.Join(dashes, " "), c.state.length(c.state.offset))
	}
	c.begin(`<path `+style+` d="`, `"/>`)
	c.trace(path)
}

func (c *svgCanvas) Fill(path vg.Path) {
	if isDisc(path) && c.state.color.A == 255 {
		// The shortest way to write a disc is as a line of no length with round ends.
		c.begin(fmt.Sprintf(`<path %s stroke-width="%d" stroke-linecap="round" d="`, c.paint("stroke"), c.state.length(2*path[1].Radius)), `"/>`)
		c.step('m', path[1].Pos)
		c.out.WriteString("h0")
		return
	}
	c.begin("", "") // where shapes of one path overlap they can cancel, so fills stay apart
	c.begin(`<path `+c.paint("fill")+` d="`, `"/>`)
	c.trace(path)
}

func isDisc(path vg.Path) bool {
	return len(path) == 3 && path[1].Type == vg.ArcComp && path[1].Angle >= 2*math.Pi && path[2].Type == vg.CloseComp
}

// trace writes path in relative coordinates.
func (c *svgCanvas) trace(path vg.Path) {
	var start image.Point
	for i, part := range path {
		switch part.Type {
		case vg.MoveComp:
			c.step('m', part.Pos)
			start = c.pen
		case vg.LineComp:
			c.step('l', part.Pos)
		case vg.CurveComp:
			c.step("qc"[len(part.Control)-1], append(part.Control[:len(part.Control):len(part.Control)], part.Pos)...)
		case vg.ArcComp:
			c.arc(part, i == 0)
		case vg.CloseComp:
			c.out.WriteByte('z')
			c.pen = start
		}
	}
}

// step writes a command that takes the pen to the last of the points.
func (c *svgCanvas) step(command byte, points ...vg.Point) {
	c.out.WriteByte(command)
	from := c.pen
	for i, p := range points {
		c.pen = c.state.point(p)
		c.number(c.pen.X-from.X, i == 0)
		c.number(c.pen.Y-from.Y, false)
	}
}

func (c *svgCanvas) number(n int, first bool) {
	if !first && n >= 0 {
		c.out.WriteByte(' ')
	}
	c.out.Write(strconv.AppendInt(c.out.AvailableBuffer(), int64(n), 10))
}

// arc writes an arc in two halves, since SVG cannot write a full turn as one.
func (c *svgCanvas) arc(part vg.PathComp, first bool) {
	at := func(angle float64) vg.Point {
		sin, cos := math.Sincos(angle)
		return part.Pos.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(part.Radius))
	}
	if first {
		c.step('m', at(part.Start))
	} else if c.state.point(at(part.Start)) != c.pen {
		c.step('l', at(part.Start))
	}
	m, radius, sweep := c.state.matrix, c.state.length(part.Radius), 0
	if (part.Angle > 0) == (m.a*m.d > m.b*m.c) {
		sweep = 1
	}
	angle := max(-2*math.Pi, min(part.Angle, 2*math.Pi))
	for _, share := range []float64{0.5, 1} {
		end := m.point(at(part.Start + share*angle))
		fmt.Fprintf(&c.out, "a%d %d 0 0 %d %d %d", radius, radius, sweep, end.X-c.pen.X, end.Y-c.pen.Y)
		c.pen = end
	}
}

func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	style := fmt.Sprintf(`%s font-size="%d"`, c.paint("fill"), c.state.length(face.Font.Size))
	switch face.Font.Variant {
	case "Serif":
		style += ` font-family="Liberation Serif,Times New Roman,Times,serif"`
	case "Mono":
		style += ` font-family="Liberation Mono,Courier New,monospace"`
	}
	if face.Font.Weight >= xfont.WeightSemiBold {
		style += ` font-weight="bold"`
	}
	if face.Font.Style != xfont.StyleNormal {
		style += ` font-style="italic"`
	}
	c.begin("<g "+style+">", "</g>")
	p := c.state.point(at)
	if degrees := math.Round(math.Atan2(c.state.b, c.state.a) * 180 / math.Pi); degrees != 0 {
		fmt.Fprintf(&c.out, `<text transform="translate(%d %d)rotate(%g)">`, p.X, p.Y, degrees)
	} else {
		fmt.Fprintf(&c.out, `<text x="%d" y="%d">`, p.X, p.Y)
	}
	_ = xml.EscapeText(&c.out, []byte(text)) // a Buffer does not fail
	c.out.WriteString("</text>")
}

func (c *svgCanvas) DrawImage(r vg.Rectangle, img image.Image) {
	style := ""
	if pixels, ok := img.(Pixels); ok {
		img, style = pixels.Enlarged(int(r.Size().X), int(r.Size().Y)), ` style="image-rendering:pixelated"`
	}
	encoded, err := EncodePNG(img)
	if err != nil {
		c.err = err
		return
	}
	box := image.Rectangle{Min: c.state.point(r.Min), Max: c.state.point(r.Max)}.Canon()
	c.begin("", "")
	fmt.Fprintf(&c.out, `<image x="%d" y="%d" width="%d" height="%d" preserveAspectRatio="none"%s href="data:image/png;base64,%s"/>`,
		box.Min.X, box.Min.Y, box.Dx(), box.Dy(), style, base64.StdEncoding.EncodeToString(encoded))
}
