// Package canvas encodes drawings as SVG, PNG and PDF.
//
// It mends gonum's canvases where they fall short for us: their SVG is many
// times larger than it need be and misplaces images, their PNG blurs a matrix's
// cells, their PDF has no Greek, and their font lacks much of mathematics.
package canvas

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"sync"

	xdraw "golang.org/x/image/draw"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// A Drawing paints on a white page. One point is one pixel of a web page.
type Drawing struct {
	Width, Height float64
	Paint         func(vg.Canvas)
	Printed       float64 // if not 0, the length of one point on paper, in printer's points
}

// Pixels is an image whose pixels are to be drawn as sharp rectangles. It must
// be drawn on a canvas that has not been transformed.
type Pixels struct{ image.Image }

// Enlarged repeats each pixel until the image is about as large as is asked. Not
// every viewer honours a request not to smooth.
func (p Pixels) Enlarged(width, height int) image.Image {
	b := p.Bounds()
	kx, ky := max(1, width/b.Dx()), max(1, height/b.Dy())
	bounds := image.Rect(0, 0, kx*b.Dx(), ky*b.Dy())
	small, ok := p.Image.(*image.Paletted)
	if !ok {
		large := image.NewNRGBA(bounds)
		xdraw.NearestNeighbor.Scale(large, bounds, p.Image, b, xdraw.Src, nil)
		return large
	}
	large := image.NewPaletted(bounds, small.Palette)
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			large.Pix[y*large.Stride+x] = small.Pix[y/ky*small.Stride+x/kx]
		}
	}
	return large
}

// PNG encodes d with density pixels to the point.
func (d Drawing) PNG(density int) ([]byte, error) {
	return EncodePNGAt(d.raster(density), d.resolution(density))
}

// SmallPNG is PNG in at most 256 colours, which takes about a third of the space.
func (d Drawing) SmallPNG(density int) ([]byte, error) {
	return EncodePNGAt(paletted(d.raster(density)), d.resolution(density))
}

// WebResolution is the number of a web page's pixels in an inch.
const WebResolution = 96

func (d Drawing) resolution(density int) float64 {
	if d.Printed > 0 {
		return 72 * float64(density) / d.Printed
	}
	return WebResolution * float64(density)
}

func (d Drawing) raster(density int) *image.RGBA {
	c := vgimg.NewWith(vgimg.UseWH(vg.Length(d.Width), vg.Length(d.Height)), vgimg.UseDPI(72*density))
	d.Paint(&pngCanvas{Canvas: c})
	return c.Image().(*image.RGBA)
}

// EncodePNG returns img as a PNG file.
func EncodePNG(img image.Image) ([]byte, error) {
	var out bytes.Buffer
	err := (&png.Encoder{BufferPool: &encoders}).Encode(&out, img)
	return out.Bytes(), err
}

// EncodePNGAt is EncodePNG with a pHYs chunk, which image/png does not write. Without
// one, TeX takes 72 pixels to the inch, and a small picture fills a page.
func EncodePNGAt(img image.Image, pixelsPerInch float64) ([]byte, error) {
	data, err := EncodePNG(img)
	if err != nil {
		return nil, err
	}
	const afterHeader, metres, metresPerInch = 33, 1, 0.0254
	be, perMetre := binary.BigEndian, uint32(math.Round(pixelsPerInch/metresPerInch))
	chunk := append(be.AppendUint32(be.AppendUint32([]byte("\x00\x00\x00\x09pHYs"), perMetre), perMetre), metres)
	return slices.Insert(data, afterHeader, be.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))...), nil
}

// encoders are reused because each holds a megabyte, and a figure can have dozens of small images.
var encoders encoderPool

type encoderPool struct{ pool sync.Pool }

func (p *encoderPool) Put(b *png.EncoderBuffer) { p.pool.Put(b) }
func (p *encoderPool) Get() *png.EncoderBuffer {
	b, _ := p.pool.Get().(*png.EncoderBuffer)
	return b
}

type pngCanvas struct {
	*vgimg.Canvas
	dashed bool
}

func (c *pngCanvas) SetLineDash(dashes []vg.Length, offset vg.Length) {
	c.dashed = len(dashes) > 0
	c.Canvas.SetLineDash(dashes, offset)
}

// Stroke draws a long solid line in overlapping stretches, because the
// rasteriser's time is quadratic in the length of a path.
func (c *pngCanvas) Stroke(path vg.Path) {
	const stretch = 200
	for !c.dashed && len(path) > 2*stretch && !slices.ContainsFunc(path[:stretch], bent) && path[len(path)-1].Type != vg.CloseComp {
		c.Canvas.Stroke(path[:stretch])
		path = path[stretch-2:] // gg starts a path that begins with a line at the line's end
	}
	c.Canvas.Stroke(path)
}

func bent(part vg.PathComp) bool { return part.Type != vg.MoveComp && part.Type != vg.LineComp }

func (c *pngCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.Fill(outline(face, at, text))
}

func (c *pngCanvas) DrawImage(r vg.Rectangle, img image.Image) {
	pixels, ok := img.(Pixels)
	if !ok {
		c.Canvas.DrawImage(r, img)
		return
	}
	dots := func(l vg.Length) int { return int(math.Round(l.Dots(c.DPI()))) }
	_, height := c.Size()
	to := image.Rect(dots(r.Min.X), dots(height-r.Max.Y), dots(r.Max.X), dots(height-r.Min.Y))
	source := image.NewRGBA(img.Bounds()) // the one kind that is scaled quickly
	xdraw.Copy(source, source.Rect.Min, pixels.Image, source.Rect, xdraw.Src, nil)
	xdraw.NearestNeighbor.Scale(c.Image(), to, source, source.Rect, xdraw.Over, nil)
}

// PDF encodes d as one page, with its text as outlines.
func (d Drawing) PDF() ([]byte, error) {
	zoom := cmp.Or(d.Printed, 1)
	c := vgpdf.New(vg.Length(zoom*d.Width), vg.Length(zoom*d.Height))
	c.Scale(zoom, zoom)
	d.Paint(pdfCanvas{c})
	var out bytes.Buffer
	_, err := c.WriteTo(&out)
	return out.Bytes(), err
}

type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	if path := outline(face, at, text); len(path) > 0 {
		c.Fill(path)
	}
}

// SetColor keeps vgpdf from multiplying by the opacity a second time.
func (c pdfCanvas) SetColor(paint color.Color) {
	c.Canvas.SetColor(color.RGBA(straight(paint)))
}

func (c pdfCanvas) DrawImage(r vg.Rectangle, img image.Image) {
	if pixels, ok := img.(Pixels); ok {
		img = pixels.Enlarged(3*int(r.Size().X), 3*int(r.Size().Y))
	}
	// vgpdf draws images upside down, and cannot embed 16 bits a channel.
	flat := image.NewNRGBA(img.Bounds())
	xdraw.Copy(flat, flat.Rect.Min, img, flat.Rect, xdraw.Src, nil)
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: r.Min.Y + r.Max.Y})
	c.Scale(1, -1)
	c.Canvas.DrawImage(r, flat)
}

// straight returns c not multiplied by its opacity. On a vg.Canvas, nil is black.
func straight(c color.Color) color.NRGBA {
	if c == nil {
		c = color.Black
	}
	return color.NRGBAModel.Convert(c).(color.NRGBA)
}
