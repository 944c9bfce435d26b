// Package figure describes a picture once, and draws it either on a canvas or
// in characters.
//
// A figure is a tree of blocks. Its leaves are plots, tables and paragraphs,
// and rows, columns and captions arrange them. Every string in it is taken as
// plain text: nothing that a user names can become markup or a terminal's command.
package figure

import (
	"image"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/structpred/structpred/display/internal/canvas"
)

// A Block is a rectangular part of a figure.
type Block interface {
	// layout measures the block, in the pixels of a web page.
	layout() box
	// lines draws the block in characters.
	lines(t Terminal) []string
}

// A box is a measured block, ready to be painted with its top left at (x, y).
type box struct {
	width, height float64
	paint         func(p painter, x, y float64)
}

const (
	pageMargin    = 12
	pageWidth     = 940 // rows wrap here, which is about the width of a notebook's output
	sentenceWidth = 660 // words wrap here, so that their picture shrinks to a narrow window and need not scroll
	blockGap      = 20
)

// Draw lays b out on a page.
func Draw(b Block) canvas.Drawing {
	if page, ok := b.(Page); ok {
		return page.drawing()
	}
	content := b.layout()
	width, height := math.Ceil(content.width+2*pageMargin), math.Ceil(content.height+2*pageMargin)
	return canvas.Drawing{Width: width, Height: height, Paint: func(c vg.Canvas) {
		content.paint(painter{c, height}, pageMargin, pageMargin)
	}}
}

// PNG encodes the image, with no page around it, at density pixels for each of the
// page's. It also gives its size on the page.
func (m Image) PNG(density int) (data []byte, size image.Point, err error) {
	area := m.layout()
	size = image.Pt(int(area.width), int(area.height))
	large := canvas.Pixels{Image: m.fitted(density * maxImageSide)}.Enlarged(density*size.X, density*size.Y)
	data, err = canvas.EncodePNGAt(large, canvas.WebResolution*float64(large.Bounds().Dx())/float64(max(1, size.X)))
	return data, size, err
}

// Pictorial reports whether b holds anything but words and tables.
func Pictorial(b Block) bool {
	switch b := b.(type) {
	case nil, Table, Highlights, Paragraph:
		return false
	case Caption:
		return Pictorial(b.Body)
	case Either:
		return Pictorial(b.Picture)
	case Row:
		return slices.ContainsFunc(b, Pictorial)
	case Column:
		return slices.ContainsFunc(b, Pictorial)
	}
	return true
}

// Text draws b in characters.
func Text(b Block, t Terminal) string {
	lines := b.lines(t)
	for i, line := range lines {
		lines[i] = strings.TrimRight(t.fit(line), " ")
	}
	return strings.Join(lines, "\n")
}

// A Row sets blocks side by side, and wraps when it runs out of room.
type Row []Block

func (r Row) layout() box {
	boxes := make([]box, len(r))
	for i, b := range r {
		boxes[i] = b.layout()
	}
	return flow(boxes, pageWidth, blockGap, 0.8*blockGap)
}

func (r Row) lines(t Terminal) []string {
	const gap = 3
	var done, band []string
	used := 0
	for _, b := range r {
		part := b.lines(t)
		if used > 0 && used+widest(part) > t.Width {
			done, band, used = append(append(done, band...), ""), nil, 0
		}
		for i, line := range part {
			if i == len(band) {
				band = append(band, "")
			}
			band[i] = padRight(band[i], used) + line
		}
		used += widest(part) + gap
	}
	return append(done, band...)
}

// A Column stacks blocks.
type Column []Block

func (c Column) layout() box {
	boxes := make([]box, len(c))
	for i, b := range c {
		boxes[i] = b.layout()
	}
	return flow(boxes, 0, 0, blockGap/2)
}

func (c Column) lines(t Terminal) []string {
	var lines []string
	for _, b := range c {
		part := b.lines(t)
		if len(lines) > 0 && len(part) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, part...)
	}
	return lines
}

// flow sets boxes as words are set in a paragraph of the given width.
func flow(boxes []box, width, gapX, gapY float64) box {
	var all box
	var x, y float64
	corners := make([]point, len(boxes))
	for i, b := range boxes {
		if b.height == 0 {
			continue
		}
		if x > 0 && x+b.width > width {
			x, y = 0, all.height+gapY
		}
		corners[i] = point{x, y}
		all.width, all.height = max(all.width, x+b.width), max(all.height, y+b.height)
		x += b.width + gapX
	}
	all.paint = func(p painter, x, y float64) {
		for i, b := range boxes {
			if b.height > 0 {
				b.paint(p, x+corners[i].x, y+corners[i].y)
			}
		}
	}
	return all
}

// A Caption puts a title above a block and notes below it. Any part may be absent.
type Caption struct {
	Title, Subtitle string
	Heading         string // a lesser title, for a part of a figure
	Body            Block
	Notes           []string
}

func (c Caption) layout() box {
	var body box
	if c.Body != nil {
		body = c.Body.layout()
	}
	width := max(body.width, 260)
	if c.Body == nil {
		width = pageWidth / 2
	}
	return c.around(body, width)
}

// around sets the caption's words, wrapped at width, around its body.
func (c Caption) around(body box, width float64) box {
	head := flow([]box{paragraph(c.Title, titleType, width), paragraph(c.Heading, headingType, width), paragraph(c.Subtitle, noteType, width)}, 0, 0, 1)
	notes := make([]box, len(c.Notes))
	for i, note := range c.Notes {
		notes[i] = paragraph(note, noteType, width)
	}
	return flow([]box{head, body, flow(notes, 0, 0, 1)}, 0, 0, 8)
}

func (c Caption) lines(t Terminal) []string {
	var lines []string
	for _, line := range append(t.wrap(c.Title), t.wrap(c.Heading)...) {
		lines = append(lines, t.bold(line))
	}
	lines = append(lines, t.wrap(c.Subtitle)...)
	if c.Body != nil {
		lines = append(lines, c.Body.lines(t)...)
	}
	for _, note := range c.Notes {
		lines = append(lines, t.wrap(note)...)
	}
	return lines
}

// A Paragraph is text that keeps its line breaks.
type Paragraph string

func (s Paragraph) layout() box {
	var boxes []box
	for line := range strings.Lines(string(s)) {
		boxes = append(boxes, paragraph(strings.TrimRight(line, "\r\n")+" ", labelType, pageWidth/2))
	}
	return flow(boxes, 0, 0, 0)
}

func (s Paragraph) lines(t Terminal) []string {
	var lines []string
	for line := range strings.Lines(string(s)) {
		lines = append(lines, t.wrap(strings.TrimRight(line, "\r\n")+" ")...)
	}
	return lines
}

// Either is one block in a picture and another in characters, for what reads
// better in words. A nil block is left out.
type Either struct{ Picture, Text Block }

func (e Either) layout() box {
	if e.Picture == nil {
		return box{}
	}
	return e.Picture.layout()
}

func (e Either) lines(t Terminal) []string {
	if e.Text == nil {
		return nil
	}
	return e.Text.lines(t)
}

// Beside returns the blocks in a row, with their plots shrunk so that up to three fit across.
func Beside(blocks []Block) Row {
	across := min(len(blocks), 3)
	if len(blocks) == 4 {
		across = 2
	}
	room := (pageWidth+blockGap)/float64(across) - blockGap
	row := make(Row, len(blocks))
	for i, b := range blocks {
		row[i] = b // as it is, if shrinking does not help
		for _, factor := range []float64{1, 0.9, 0.8, 0.7, 0.6, 0.52, 0.45, 0.38} {
			if small := scaled(b, factor); small.layout().width <= room {
				row[i] = small
				break
			}
		}
	}
	return row
}

func scaled(b Block, factor float64) Block {
	each := func(blocks []Block) []Block {
		all := make([]Block, len(blocks))
		for i, b := range blocks {
			all[i] = scaled(b, factor)
		}
		return all
	}
	switch b := b.(type) {
	case Plot:
		if b.Rigid {
			return b
		}
		width, height := b.size()
		b.Width, b.Height = math.Round(factor*width), math.Round(factor*height)
		switch {
		case b.Equal || len(b.X.Names) > 0: // its squares stay square
		case len(b.Y.Names) > 0: // each bar needs its line of text
			b.Height = height
		default:
			b.Height = math.Round(math.Sqrt(factor) * height)
		}
		return b
	case Gonum:
		b.shrink = 1 - factor
		return b
	case Caption:
		b.Body = scaled(b.Body, factor)
		return b
	case Either:
		return Either{scaled(b.Picture, factor), b.Text}
	case Row:
		return Row(each(b))
	case Column:
		return Column(each(b))
	}
	return b
}
