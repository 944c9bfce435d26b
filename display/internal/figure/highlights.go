package figure

import (
	"fmt"
	"math"
	"strings"
)

// Highlights is running text, some of whose pieces are marked as being for or against something.
type Highlights []Piece

// A Piece is a word, or what lies between two.
type Piece struct {
	Text     string
	Strength float64 // from −1 (against) to 1 (for)
}

// A piece is tinted from faintStrength up. From clearStrength it is also marked
// in a way that needs no colour.
const (
	faintStrength = 0.08
	clearStrength = 0.3
)

func (p Piece) reaches(strength float64) bool { return math.Abs(p.Strength) >= strength }

func (p Piece) hue() Color {
	if p.Strength < 0 {
		return Orange
	}
	return Sky
}

func (p Piece) opacity() float64 { return 0.1 + 0.7*min(math.Abs(p.Strength), 1) }

// wrapped returns the pieces in lines, of which measure gives each one's width.
func (h Highlights) wrapped(room float64, measure func(Piece) float64) (lines []Highlights) {
	used := math.Inf(1)
	for _, p := range h {
		p.Text = Clean(p.Text)
		width := measure(p)
		if used += width; used > room {
			if strings.TrimSpace(p.Text) == "" {
				continue
			}
			lines, used = append(lines, nil), width
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], p)
	}
	return lines
}

func (h Highlights) layout() box {
	const pitch = 21
	face := typeface{size: 13}
	var boxes []box
	for _, line := range h.wrapped(sentenceWidth, func(p Piece) float64 { return face.width(p.Text) }) {
		edges := []float64{0}
		for i, piece := range line {
			edges = append(edges, edges[i]+face.width(piece.Text))
		}
		boxes = append(boxes, box{edges[len(line)], pitch, func(p painter, x, y float64) {
			for i, piece := range line {
				r := rect{x + edges[i], y + 1, edges[i+1] - edges[i], pitch - 2}
				if piece.reaches(faintStrength) {
					p.fill(piece.hue().Tint(piece.opacity()), 1, r.outline())
				}
				if piece.Strength <= -clearStrength {
					p.stroke(Ink, 1, true, r.outline()[2:4])
				}
				p.text(piece.Text, face, point{r.x, y + pitch/2}, 0, 0)
			}
		}})
	}
	return flow(boxes, 0, 0, 0)
}

func (h Highlights) lines(t Terminal) (lines []string) {
	draw := func(p Piece) string {
		switch {
		case t.Color && p.reaches(faintStrength):
			return t.on(p.hue().Tint(0.2+p.opacity()), p.Text)
		case p.Strength >= clearStrength:
			return "[+" + p.Text + "]"
		case p.Strength <= -clearStrength:
			return "[−" + p.Text + "]"
		}
		return p.Text
	}
	for _, line := range h.wrapped(float64(t.Width), func(p Piece) float64 { return float64(columns(draw(p))) }) {
		var text strings.Builder
		for _, p := range line {
			text.WriteString(draw(p))
		}
		lines = append(lines, text.String())
	}
	return lines
}

// writeHTML leaves the text the colour of the page's theme, over a translucent tint.
func (h Highlights) writeHTML(page *strings.Builder) {
	page.WriteString(`<div dir="auto" style="margin:6px 0;line-height:1.7;max-width:60em">`)
	for _, p := range h {
		if !p.reaches(faintStrength) {
			page.WriteString(escape(p.Text))
			continue
		}
		c, line := p.hue().rgb(), ""
		if p.Strength <= -clearStrength {
			line = ";text-decoration:underline dashed"
		}
		fmt.Fprintf(page, `<span style="background-color:rgba(%d,%d,%d,%.2f);border-radius:3px;padding:1px 0%s">%s</span>`,
			c.R, c.G, c.B, 0.85*p.opacity(), line, escape(p.Text))
	}
	page.WriteString("</div>")
}
